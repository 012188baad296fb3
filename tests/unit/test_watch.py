"""The night watch, on made-up nights."""

import math
from itertools import product

import pytest

from paretoq_engine.frontiers.watch.state import Measurement, Streak
from paretoq_engine.frontiers.watch.streaks import chance_of
from paretoq_engine.frontiers.watch.thresholds import NoiseThresholds
from tests.nights import Suite, Watch, has_false_alarm, nights_to_find

CLOSE = {"shipped": (0.8, 2), "rival": (0.795, 1)}


def told_over(watch, suite, nights):
    """By night, from 1: the events, where there are any."""
    told = (watch.night(suite.run(models)) for models in nights)
    return {night: types for night, types in enumerate(told, 1) if types}


def values(**by_id):
    return [{"id": id, "values": {"solved": solved, "cost": cost}} for id, (solved, cost) in by_id.items()]


@pytest.mark.slow
@pytest.mark.parametrize(("cases", "by_case"), [(10, True), (200, True), (1000, False)])
def test_ninety_nights_of_noise_seldom_raise_an_alarm(cases, by_case):
    assert sum(has_false_alarm(Suite(seed, cases, by_case=by_case), CLOSE) for seed in range(4)) <= 1


def test_the_noise_of_those_nights_does_move_the_front():
    watch, suite = Watch(), Suite(cases=200)
    crossings = []
    for _ in range(20):
        watch.night(suite.run(CLOSE))
        crossings += [each.beyond_noise for each in watch.latest.changes if each.reason != "new"]
    assert len(crossings) > 5
    assert not any(crossings)


def test_a_fall_of_five_points_is_mostly_found_on_its_first_night_where_most_cases_repeat():
    assert [nights_to_find(Suite(seed, 1000, shared=0.8), 0.05, 3) for seed in range(10)].count(1) >= 8


@pytest.mark.parametrize("by_case", [True, False])
@pytest.mark.parametrize("worse", [(0, 2), (0.8, 6)])
def test_a_regression_is_told_when_it_starts_and_shown_until_it_ends(worse, by_case):
    watch, suite = Watch(), Suite(by_case=by_case)
    good, bad = {"shipped": (0.8, 2)}, {"shipped": worse}
    assert told_over(watch, suite, [good, good, bad, bad, bad]) == {1: ["changed"], 3: ["shipped_regressed"]}
    assert [each.criterion for each in watch.latest.shipped.regressions] == ["cost" if worse[0] else "solved"]
    assert (told_over(watch, suite, [good]), watch.latest.shipped.regressions) == ({}, [])
    assert told_over(watch, suite, [bad]) == {1: ["shipped_regressed"]}


@pytest.mark.parametrize("by_case", [True, False])
def test_a_slow_slide_is_told_once_and_so_is_its_leaving_the_front(by_case):
    nights = [{"shipped": (0.8 - night / 100, 2), "rival": (0.7, 1)} for night in range(36)]
    told = list(told_over(Watch(), Suite(2, 1000, by_case=by_case), nights).values())[1:]
    assert sorted(type for types in told for type in types) == ["changed", "shipped_beaten", "shipped_regressed"]


def test_a_narrow_regression_or_defeat_is_not_told_again_whenever_it_is_sure_again():
    nights = [{"shipped": (0.8, 2), "rival": (0.79, 1)}] + [{"shipped": (0.72, 2), "rival": (0.79, 1)}] * 40
    told = [type for types in told_over(Watch(), Suite(1), nights).values() for type in types]
    assert (told.count("shipped_regressed"), told.count("shipped_beaten")) == (1, 1)


def test_ten_cases_are_enough_after_a_few_nights():
    assert all(nights_to_find(Suite(seed, 10), 0.8, 7) for seed in range(4))


def test_the_same_ten_results_counted_again_are_no_further_evidence():
    watch, suite = Watch(), Suite(cases=10)
    watch.night(suite.run({"shipped": (0.8, 2)}))
    [bad] = suite.run({"shipped": (0, 2)})
    assert [watch.night([bad | {"measured_at": "2026-01-01"}]) for _ in range(10)] == [[]] * 10


def test_a_streaks_chance_is_no_less_than_the_binomial_tail():
    for length, hits, misses in product((1, 2, 9), range(12), range(12)):
        each, count = 1 / (length + 1), hits + misses
        tail = sum(math.comb(count, k) * each**k * (1 - each) ** (count - k) for k in range(hits, count + 1))
        streak = Streak(length=length, always_worse=range(hits), ever_better=range(hits, count))
        assert chance_of(streak) >= tail * (1 - 1e-9)
        assert tail > 0.01 or chance_of(streak) < 2 * tail


def test_harder_cases_that_join_the_test_set_are_no_regression_and_hide_none():
    def night(old_passes, new_cases):
        solved = [1] * old_passes + [0] * (200 - old_passes + new_cases)
        results = {"solved": solved, "cost": [1] * len(solved)}
        return watch.night([{"id": "shipped", "cases": {"ids": list(range(len(solved))), "results": results}}])

    watch = Watch()
    assert [night(160, 0), night(160, 150), night(120, 150)] == [["changed"], [], ["shipped_regressed"]]
    assert watch.latest.shipped.regressions[0].model_dump() == {"criterion": "solved", "old": 0.8, "new": 0.6}


@pytest.mark.parametrize(
    ("name", "direction", "settings", "shipped", "within", "beyond"),
    [
        ("accuracy", "maximize", {}, 0.8, 0.73, 0.729),
        ("accuracy", "maximize", {}, 80, 73, 72.9),
        ("accuracy", "maximize", {}, 0.06, 0.03, 0),
        ("throughput", "maximize", {}, 400, 300, 299),
        ("cost", "minimize", {}, 2, 2.5, 2.51),
        ("error_rate", "minimize", {}, 0.01, 0.03, 0.031),
        ("cost", "minimize", {"epsilon": 0}, 2, 2, 2.001),
        ("cost", "minimize", {"epsilon": {"cost": "50%"}}, 2, 3, 3.1),
    ],
)
def test_the_tolerance_without_cases_is_as_stated(name, direction, settings, shipped, within, beyond):
    watch = Watch(criteria=[{"name": name, "direction": direction}], **settings)
    told = [watch.night([{"id": "shipped", "values": {name: value}}]) for value in (shipped, within, beyond)]
    assert told == [["changed"], [], ["shipped_regressed"]]


@pytest.mark.parametrize(("cost", "is_beyond"), [(14.9, False), (15.1, True)])
def test_the_facing_margins_of_two_nights_combine_as_independent_errors(cost, is_beyond):
    thresholds = NoiseThresholds(Watch(criteria=[{"name": "cost", "direction": "minimize"}]).settings)
    low = Measurement(values={"cost": 10}, intervals={"cost": [9, 10 + 3]})
    high = Measurement(values={"cost": cost}, intervals={"cost": [cost - 4, cost + 1]})
    assert thresholds.has_moved(low, high) == is_beyond
    assert thresholds.has_moved(high, low) == is_beyond


def test_a_night_on_which_every_case_is_a_little_slower_is_no_regression():
    def night(factor):
        results = {"latency": [factor * (1 + case % 7) for case in range(500)]}
        return watch.night([{"id": "shipped", "cases": {"ids": list(range(500)), "results": results}}])

    watch = Watch(criteria=[{"name": "latency", "direction": "minimize"}])
    assert [night(1), night(1.08), night(1.3)] == [["changed"], [], ["shipped_regressed"]]


def test_a_new_rival_is_told_at_once_however_narrow_its_lead():
    watch = Watch()
    watch.night(values(shipped=(0.8, 2)))
    assert watch.night(values(shipped=(0.8, 2), new=(0.801, 2))) == ["changed", "shipped_beaten"]


def test_a_plain_defeat_is_told_although_neither_candidate_moved_far():
    watch = Watch()
    watch.night(values(shipped=(0.8, 4), rival=(0.79, 1)))
    assert watch.night(values(shipped=(0.76, 4), rival=(0.85, 1))) == ["changed", "shipped_beaten"]


def test_a_missing_candidate_is_told_once_each_time_and_keeps_its_baseline():
    watch = Watch()
    other, both = values(other=(0.9, 5)), values(other=(0.9, 5), shipped=(0.8, 2))
    told = [watch.night(each) for each in (both, other, other, values(other=(0.9, 5), shipped=(0.5, 2)), other)]
    without_changes = [[type for type in types if type != "changed"] for types in told]
    assert without_changes == [[], ["shipped_missing"], [], ["shipped_regressed"], ["shipped_missing"]]
    assert watch.latest.shipped.troubles == ["missing", "regressed"]


def test_results_by_case_are_judged_unless_that_is_turned_off():
    watches = [Watch(), Watch(confidence=0.8), Watch(confidence=False)]
    for watch in watches:
        watch.night(Suite().run(CLOSE))
    assert [(each.latest.confidence, len(each.latest.verdicts)) for each in watches] == [(0.95, 2), (0.8, 2), (None, 0)]


def test_a_gain_outside_the_reference_is_not_shown_as_none():
    watch = Watch(reference={"solved": 0.5, "cost": 3})
    figures = []
    for far in ((0.9, 9), (0.99, 9), (0.99, 9)):
        watch.night(values(shipped=(0.8, 2), far=far))
        figures.append((watch.latest.improvement, watch.latest.stalled_for, watch.latest.gain_outside_reference))
    assert figures[1:] == [(None, 0, True), (0, 1, False)]
