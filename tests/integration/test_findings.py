"""What a generation says changed, and why."""

import json
from collections import Counter

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from paretoq._analysis.generations import changes_to, diff_of
from paretoq_api.frontier_views import frontier_json
from paretoq_specs.errors import InvalidInput
from paretoq_specs.frontier_models import Generation
from paretoq_specs.sentences import change_sentence, moves
from tests.integration.frontiers_by_hand import (
    add,
    put,
    recompute,
    remove,
    viewed,
)
from tests.nights import CRITERIA, Nights

XY = [{"name": "x", "direction": "maximize"}, {"name": "y", "direction": "maximize"}]
IDS, POINTS = st.sampled_from("pqrstu"), st.tuples(st.integers(0, 4), st.integers(-1, 1))


def leaders(point, others, but):
    return {
        id for id, other in others.items() if id != but and other != point and min(map(int.__sub__, other, point)) >= 0
    }


def reason_by_brute_force(id, entered, old, new, aged):
    """And who may be named."""
    if id not in (old if entered else new):
        return ("new" if entered else "aged_out" if id in aged else "removed"), {None}
    better, worse = (any(map(order, new[id], old[id])) for order in (int.__gt__, int.__lt__))
    was, is_now = leaders(old[id], old, id), leaders(new[id], new, id)
    had_it_stayed, had_they_stayed = leaders(old[id], new, id), leaders(new[id], old, id)
    if entered and not was:
        return "improved" if better else "uncovered", {None}
    if entered:
        own = better and (had_it_stayed or not had_they_stayed)
        return (
            ("improved", {None}) if own else ("uncovered", {each for each in was if not leaders(old[each], old, each)})
        )
    if not is_now:
        return "trimmed", {None}
    return "worsened" if worse and (had_they_stayed or not had_it_stayed) else "beaten", is_now


def test_every_reason_agrees_with_brute_force(new_stores, database_kind):
    seen = Counter()

    @seed(database_kind)
    class History(RuleBasedStateMachine):
        @initialize(size=st.sampled_from([2, 100]))
        def create(self, size):
            self.stores, self.points, self.aged, self.before, self.history = new_stores(), {}, set(), {}, []
            put(self.stores, "f", criteria=XY, max_size=size, max_age_days=7, shipped="p")

        @rule(points=st.dictionaries(IDS, POINTS, max_size=4), gone=st.none() | IDS, old=st.none() | IDS)
        def night(self, points, gone, old):
            points = {id: (x, 4 - x + bump) for id, (x, bump) in points.items()}
            when = {old: {"measured_at": "2001-01-01"}}
            add(
                self.stores,
                "f",
                [{"id": id, "values": {"x": x, "y": y}, **when.get(id, {})} for id, (x, y) in points.items()],
            )
            remove(self.stores, "f", gone or "nobody")
            self.aged = (self.aged - points.keys() | {old} & points.keys()) - {gone}
            self.points = {
                id: point for id, point in (self.points | points).items() if id != gone and id not in self.aged
            }
            generation, now = recompute(self.stores, "f"), self.points
            listed = [(each["id"], each["change"]) for each in generation["changes"]]
            assert listed == [(id, change) for change in ("entered", "left") for id in generation[change]]
            for change in generation["changes"]:
                id = change["id"]
                reason, named = reason_by_brute_force(id, change["change"] == "entered", self.before, now, self.aged)
                assert (change["reason"], change.get("by") in named) == (reason, True), change
                assert [change[side] and tuple(change[side].values()) for side in ("old", "new")] == [
                    self.before.get(id),
                    now.get(id),
                ]
                was_on_front = id in self.before and not leaders(self.before[id], self.before, id)
                assert change.get("was_trimmed", False) == (change["change"] == "entered" and was_on_front)
                seen[reason] += 1
            self.check_shipped(generation["shipped"], now)
            self.before, self.history = now, [*self.history, Generation(**generation)]
            first, last = ({each.id for each in self.history[at].solutions} for at in (0, -1))
            explained = [change for each in self.history[1:] for change in changes_to(first ^ last, each)]
            found = diff_of(self.history[0], self.history[-1], explained).changes
            assert {(each.id, each.change) for each in found if each.reason != "unknown"} == {
                (id, "left" if id in first else "entered") for id in first ^ last
            }
            for each in found:
                told = {change.id: change.model_dump() for change in self.history[each.generation - 1].changes}
                assert each.model_dump(exclude={"generation"}) == told[each.id]

        def check_shipped(self, shipped, now):
            rivals = leaders(now["p"], now, "p") if "p" in now else set()
            assert shipped["status"] == ("absent" if "p" not in now else "beaten" if rivals else "on_front")
            assert {each["id"] for each in shipped["beaten_by"]} == rivals
            on_front = [not leaders(now[each["id"]], now, each["id"]) for each in shipped["beaten_by"]]
            assert [each["on_front"] for each in shipped["beaten_by"]] == on_front == sorted(on_front, reverse=True)
            for each in shipped["beaten_by"]:
                assert list(each["differences"].values()) == list(map(int.__sub__, now[each["id"]], now["p"]))

    options = settings(max_examples=14, stateful_step_count=12, deadline=None, database=None)
    run_state_machine_as_test(History, settings=options)
    assert len(seen) == 8, seen


def test_a_real_drop_is_told_once_with_its_verdicts(stores):
    nights, steady = Nights(stores, "f", confidence=0.95), {"shipped": (0.8, 2), "rival": (0.795, 1)}
    nights.night(steady)
    (generation, told), (_, later) = (nights.night(steady | {"shipped": (0.6, 2)}) for _ in range(2))
    assert ({"shipped_beaten", "shipped_regressed"} <= set(told), later) == (True, [])
    assert [(each["id"], each["verdict"], each["beaten_by"], each["count"]) for each in generation["verdicts"]] == [
        ("shipped", "beaten", "rival", 500),
        ("rival", "on_front", None, 500),
    ]
    export = viewed(stores, frontier_json.exported, "f")
    assert [
        "cases" in part[0] for part in (export["candidates"], export["standing"]["candidates"], export["archive"])
    ] == [True, False, False]
    assert add(stores, "f", export["candidates"])["replaced"] == 2


def test_a_candidate_that_names_no_clusters_takes_those_of_the_others(stores):
    ids, clusters = list(range(200)), [at // 10 for at in range(200)]
    good = {"ids": ids, "clusters": clusters, "results": {"x": [int(at % 10 < 8) for at in ids]}}
    poor = {"ids": ids, "results": {"x": [int(at % 10 < 4) for at in ids]}}
    put(stores, "f", criteria=XY[:1], confidence=0.95)
    add(stores, "f", [{"id": "good", "cases": good}, {"id": "poor", "cases": poor}])
    generation = recompute(stores, "f")
    assert ([each["verdict"] for each in generation["verdicts"]], generation["warnings"]) == (
        ["on_front", "beaten"],
        [],
    )


def test_a_candidate_without_cases_beats_nobody_surely(stores):
    nights = Nights(stores, "f", confidence=0.95)
    add(stores, "f", [{"id": "claimed", "values": {"solved": 1, "cost": 0.1}}])
    generation, told = nights.night({"shipped": (0.8, 2)})
    assert "shipped_beaten" not in told
    assert (generation["shipped"]["status"], 'such as "claimed", have no verdict' in generation["warnings"][0]) == (
        "undecided",
        True,
    )


def test_one_that_was_only_trimmed_is_no_news_even_with_other_values(stores):
    Nights(stores, "f", criteria=XY, max_size=2, shipped=None)
    for points in ({"a": (9, 1), "b": (5, 5), "c": (1, 9)}, {"b": (10, 0.9999999)}):
        add(stores, "f", [{"id": id, "values": {"x": x, "y": y}} for id, (x, y) in points.items()])
        entered = Generation(**recompute(stores, "f")).changes[0]
    assert change_sentence(entered, str) == "b is no longer trimmed (x 5 to 10, y 5 to 0.9999999)"
    assert [json.loads(each.body)["data"]["generation"] for each in stores.ledger.deliveries.claim(60, {})] == [1]
    assert moves({"x": 0.9}, {"x": 0.90000011}, str) == "x 0.9 to 0.9000001"


def test_gaps_in_results_and_a_shipped_candidate_that_is_too_old_are_warned_of(stores):
    put(stores, "f", criteria=XY, confidence=0.95, max_age_days=5, shipped="old")
    add(stores, "f", [{"id": "old", "values": {"x": 1, "y": 1}, "measured_at": "2001-01-01"}])
    too_old = " was measured longer ago than max_age_days (5), and so does not count"
    assert recompute(stores, "f")["warnings"] == [f"every candidate{too_old}"]
    add(stores, "f", [{"id": "a", "cases": {"results": {"x": [1, None, None], "y": [1, 2, None]}}}])
    assert recompute(stores, "f")["warnings"] == [
        f'the shipped "old"{too_old}',
        '"a" has no "x" in 2 of its 3 rows, and is measured on the rest',
    ]
    add(stores, "f", [{"id": "b", "cases": {"ids": ["q"], "results": {"x": [1], "y": [1]}}}])
    assert '1 of 2 candidates, such as "a", have no ids' in recompute(stores, "f")["warnings"][2]


@pytest.mark.parametrize(
    ("cases", "more", "pointer"),
    [
        ({"results": {"solved": [1]}}, {}, "/cases/results"),
        ({"results": {"solved": [1], "cost": [1, 2]}}, {}, "/cases/results/cost"),
        ({"results": {"solved": [1], "cost": [None]}}, {}, "/cases/results/cost"),
        ({"results": {"solved": [1, 1], "cost": [None, "x"]}}, {}, "/cases/results/cost/1"),
        ({"results": {"solved": [1], "cost": [1]}, "ids": []}, {}, "/cases/ids"),
        ({"results": {"solved": [1], "cost": [1]}, "aggregates": {"cost": "mode"}}, {}, "/cases/aggregates/cost"),
        ({"results": {"solved": [1], "cost": [1]}}, {"values": {"solved": 1, "cost": 2}}, "/values"),
    ],
)
def test_bad_cases_are_refused(stores, cases, more, pointer):
    put(stores, "f", criteria=CRITERIA)
    with pytest.raises(InvalidInput) as refusal:
        add(stores, "f", [{"id": "a", "cases": cases, **more}])
    assert refusal.value.errors[0]["pointer"] == f"/candidates/0{pointer}"
