import math
from itertools import product

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from paretoq_api.frontier_views import candidate_json
from paretoq_specs.frontier_models import Generation
from paretoq_specs.times import stamp
from tests.integration.frontiers_by_hand import (
    add,
    put,
    recompute,
    record_of,
    remove,
    viewed,
)

CRITERIA = [
    {"name": "a", "direction": "maximize"},
    {"name": "b", "direction": "minimize"},
    {"name": "c", "direction": "maximize"},
]
SIDE = 5
IDS = st.sampled_from("pqrstuvwxyz")
REFERENCE = {"a": 0, "b": SIDE, "c": 0}


def candidate(id, gains, **more):
    return {"id": id, "values": {"a": gains[0], "b": SIDE - gains[1], "c": gains[2]}, **more}


def cubes(points):
    """The hypervolume, by counting unit cubes."""
    return len({cube for point in points for cube in product(*map(range, point))})


def ids(generation):
    return sorted(solution["id"] for solution in generation["solutions"])


def test_any_history_agrees_with_brute_force(new_stores, database_kind):
    @seed(database_kind)
    class History(RuleBasedStateMachine):
        @initialize(size=st.sampled_from([3, 4, 100]), trim_by=st.sampled_from(["crowding", "hypervolume"]))
        def create(self, size, trim_by):
            self.stores, self.size, self.points = new_stores(), size, {}
            self.last, self.only_added, self.ever = None, True, {}
            put(self.stores, "f", criteria=CRITERIA, reference=REFERENCE, max_size=size, trim_by=trim_by)

        @rule(points=st.dictionaries(IDS, st.tuples(*[st.integers(0, SIDE)] * 2), min_size=1), bump=st.integers(0, 2))
        def add_or_replace(self, points, bump):
            points = {id: (a, b, max(0, min(SIDE, 6 - a - b + bump))) for id, (a, b) in points.items()}
            self.only_added &= not points.keys() & self.points.keys()
            self.points |= points
            add(self.stores, "f", [candidate(id, gains) for id, gains in points.items()])

        @rule(id=IDS)
        def remove(self, id):
            removed = remove(self.stores, "f", id)
            assert removed == (self.points.pop(id, None) is not None)
            self.only_added &= not removed

        @rule()
        def compute(self):
            new, last, points = recompute(self.stores, "f"), self.last, self.points
            Generation(**new)
            beaten = {
                id for id, p in points.items() for q in points.values() if q != p and min(map(int.__sub__, q, p)) >= 0
            }
            front = points.keys() - beaten
            assert sorted(ids(new) + new["trimmed"]) == sorted(front)
            assert len(ids(new)) == min(len(front), self.size)
            assert new["hypervolume"] == cubes(points.values())
            for solution in new["solutions"]:
                rest = [point for id, point in points.items() if id != solution["id"]]
                assert solution["contribution"] == new["hypervolume"] - cubes(rest)
                self.ever[solution["id"]] = solution["values"]
            for d in range(3 if points else 0):
                assert max(points[id][d] for id in ids(new)) == max(point[d] for point in points.values())
            before = set(ids(last)) if last else set()
            assert (new["entered"], new["left"]) == (sorted(set(ids(new)) - before), sorted(before - set(ids(new))))
            assert new["generation"] == (last["generation"] + 1 if last else 1)
            if last:
                gain = new["hypervolume"] - last["hypervolume"]
                assert gain >= 0 or not self.only_added
                outside = [points[id] for id in front if 0 in points[id]]
                advanced = any(
                    all(min(map(int.__sub__, q, p)) < 0 for q in self.before) for p in outside if self.before
                )
                is_measured = last["hypervolume"] and (gain or not advanced)
                assert new["gain_outside_reference"] == advanced
                assert new["improvement"] == (gain / last["hypervolume"] if is_measured else None)
                assert new["stalled_for"] == (0 if gain > 0 or advanced else last["stalled_for"] + 1)
            archive = viewed(self.stores, candidate_json.archive, "f")["candidates"]
            assert {each["id"]: each["values"] for each in archive} == self.ever
            self.last, self.only_added, self.before = new, True, list(points.values())

    options = settings(max_examples=16, stateful_step_count=20, deadline=None, database=None)
    run_state_machine_as_test(History, settings=options)


def test_the_first_generation_with_candidates_pins_the_reference(stores):
    put(stores, "f", criteria=CRITERIA)
    assert recompute(stores, "f")["reference"] is None
    add(stores, "f", [candidate("p", (1, 3, 1)), candidate("q", (3, 1, 3))])
    first = recompute(stores, "f")
    assert (first["reference"], first["improvement"]) == ({"a": 0.8, "b": 4.2, "c": 0.8}, None)
    add(stores, "f", [candidate("far", (5, 0, 5))])
    second = recompute(stores, "f")
    assert (second["reference"], second["outside_reference"]) == (first["reference"], ["far"])
    assert (second["improvement"], second["gain_outside_reference"]) == (None, True)


def test_old_candidates_age_out_but_stay_stored(stores):
    put(stores, "f", criteria=CRITERIA, max_age_days=7)
    days_ago = {days: stamp(stores.ledger.store.now_ms() - days * 86_400_000) for days in (6, 8)}
    add(stores, "f", [candidate(f"{days} days", (days,) * 3, measured_at=when) for days, when in days_ago.items()])
    assert ids(recompute(stores, "f")) == ["6 days"]
    assert record_of(stores, "f").candidate_count == 2


def test_an_epsilon_cycle_leaves_a_front(stores):
    put(stores, "f", criteria=CRITERIA, epsilon=1)
    add(stores, "f", [candidate("p", (3, 2, 1)), candidate("q", (1, 3, 2)), candidate("r", (2, 1, 3))])
    generation = recompute(stores, "f")
    assert generation["front_size"] == 3
    assert 0 < len(ids(generation)) < 3


def test_a_full_archive_keeps_the_fittest(stores):
    put(stores, "f", criteria=CRITERIA, archive_size=2)
    for level in (1, 2, 3):
        add(stores, "f", [candidate(f"level {level}", (level,) * 3)])
        recompute(stores, "f")
    assert [each["id"] for each in viewed(stores, candidate_json.archive, "f")["candidates"]] == [
        "level 2",
        "level 3",
    ]


@pytest.mark.parametrize(("trim_by", "gone"), [("crowding", "2"), ("hypervolume", "1")])
def test_trimming_drops_the_least_by_its_measure(stores, trim_by, gone):
    rows = [(1, 100), (40, 61), (50, 60), (60, 50), (100, 1)]
    criteria = [{"name": name, "direction": "maximize"} for name in "xy"]
    put(stores, "f", criteria=criteria, reference={"x": 0, "y": 0}, max_size=4, trim_by=trim_by)
    add(stores, "f", [{"id": str(at), "values": {"x": x, "y": y}} for at, (x, y) in enumerate(rows)])
    generation = recompute(stores, "f")
    assert generation["trimmed"] == [gone]
    assert math.isclose(generation["hypervolume"], 100 + 39 * 61 + 600 + 500 + 40)


def test_a_far_reference_does_not_blur_which_solution_contributes_least(stores):
    points = {"a": (0, 10), "b": (1, 9.9), "knee": (2, 2), "d": (10, 0), "penalty": (1e18, 1e18)}
    criteria = [{"name": name, "direction": "minimize"} for name in "xy"]
    put(stores, "f", criteria=criteria, max_size=3, trim_by="hypervolume")
    add(stores, "f", [{"id": id, "values": {"x": x, "y": y}} for id, (x, y) in points.items()])
    assert recompute(stores, "f")["trimmed"] == ["b"]


def test_a_solution_may_go_if_another_ties_its_best(stores):
    put(stores, "f", criteria=CRITERIA, max_size=2)
    add(stores, "f", [candidate("p", (5, 0, 0)), candidate("q", (4, 5, 1)), candidate("r", (0, 5, 5))])
    assert recompute(stores, "f")["trimmed"] == ["q"]


def test_the_last_copy_of_a_point_is_trimmed_first(stores):
    put(stores, "f", criteria=CRITERIA, max_size=3)
    copies = [candidate(id, (5, 0, 0)) for id in "pqr"]
    add(stores, "f", [*copies, candidate("s", (0, 5, 5))])
    assert recompute(stores, "f")["trimmed"] == ["r"]
