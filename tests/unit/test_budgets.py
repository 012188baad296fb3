"""`paretoq.knapsack` in groups, with its curve, and on numbers with too many digits, against brute force."""

from fractions import Fraction
from itertools import pairwise, product

import pytest

import paretoq
from paretoq._analysis import running
from paretoq_engine.solvers.context import SolverContext
from tests.oracles import value as exact
from tests.unit.tool_inputs import seeded

PLAIN = [0, 0.1, 0.2, 0.3, 0.7, 1, 2.5]
NOISY = [0.1, 0.2, 0.1 + 0.2, 0.7 - 0.4, 0.1 + 0.7, 1 / 3, 2.9221800000000013, 1e-9 / 3]


def totals(table, positions):
    return tuple(sum((exact(table[name][at]) for at in positions), Fraction(0)) for name in ("cost", "gain"))


@pytest.mark.parametrize("one_per", [None, "task"])
@pytest.mark.parametrize("pool", [PLAIN, NOISY])
def test_the_set_fits_its_gap_holds_and_the_curve_is_whole(pool, one_per):
    for rng in seeded(80):
        count = rng.randint(1, 7)
        table = {"id": list("abcdefg"[:count]), "task": rng.choices("xyz", k=count)}
        table |= {"cost": rng.choices(pool, k=count), "gain": rng.choices([*pool, -1], k=count)}
        capacity = rng.choice([0, 0.3, 0.6, 1, 1.1, 3, 99])
        groups = [[at for at in range(count) if table["task"][at] == task] for task in set(table["task"])]
        options = groups if one_per else [[None, at] for at in range(count)]
        every = sorted({totals(table, [at for at in each if at is not None]) for each in product(*options)})
        steps = [a for a in every if not any(b != a and b[0] <= a[0] and b[1] >= a[1] for b in every)]
        within = [step for step in steps if step[0] <= exact(capacity)]
        result = paretoq.knapsack(table, weight="cost", value="gain", capacity=capacity, one_per=one_per, curve=True)
        assert result.feasible == bool(within)
        if not within:
            assert (exact(result.least_capacity), result.indices, result.curve) == (every[0][0], [], [])
            continue
        weight, worth = totals(table, result.indices)
        assert (exact(result.total_weight), exact(result.optimum_value)) == (weight, worth)
        assert weight <= exact(capacity)
        assert worth <= within[-1][1] <= worth + exact(result.gap)
        assert not one_per or sorted(table["task"][at] for at in result.indices) == sorted(set(table["task"]))
        curve = [(exact(point["weight"]), exact(point["value"])) for point in result.curve]
        following = result.next_step and (exact(result.next_step["weight"]), exact(result.next_step["value"]))
        if pool is PLAIN:
            assert (result.gap, curve, following) == (0, within, [*steps, None][len(within)])
        assert curve[-1][1] >= worth
        assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(curve))
        for cost, gain in filter(None, [*curve, following]):
            assert any(a <= cost and b >= gain for a, b in steps)
        assert following or steps[-1][1] - worth < 1e-9


def test_a_grid_and_its_gap_are_stated():
    table = {"id": ["a", "b", "c"], "cost": [0.1 + 0.2, 0.7, 900], "gain": [5, 4, 1]}
    missed, sure = (paretoq.knapsack(table, weight="cost", value="gain", capacity=room) for room in (1, 2))
    assert (missed.ids, missed.gap, sure.ids, sure.gap) == (["a"], 4, ["a", "b"], 0)
    assert "cost in steps of 1e-10, for the many digits. The set truly fits, and none is worth over 4 more" in repr(
        missed
    )
    assert sure.to_dict()["grid"] == {"weight": 1e-10}


def test_a_curve_on_a_grid_ends_at_the_answer_and_shows_its_steps_apart():
    table = {"id": list("abcd"), "cost": [0.1 + 0.2, 0.1, 0.2, 0.7], "gain": [10, 4, 4, 20]}
    tight, wide = (
        paretoq.knapsack(table, weight="cost", value="gain", capacity=room, curve=True) for room in (0.1 + 0.2, 1)
    )
    assert tight.curve[-2:] == [{"weight": 0.3, "value": 8}, {"weight": 0.1 + 0.2, "value": 10}]
    assert ("0.300000000001" in repr(wide), "The next step: cost 1.000000000001 " in repr(wide)) == (True, True)


def test_a_capacity_in_another_currency_is_refused_and_so_is_a_bare_one_beside_per_cents():
    def solved(costs, capacity):
        return paretoq.knapsack({"cost": costs, "gain": [1, 2]}, weight="cost", value="gain", capacity=capacity)

    with pytest.raises(paretoq.InvalidInput, match=r'"€20" does not fit "cost", which is in \$'):
        solved(["$10", "$15"], "€20")
    assert [solved(["10 USD", "15 USD"], capacity).indices for capacity in ("$20", 20)] == [[1], [1]]
    assert solved(["10%", "55%"], "60%").warnings == []
    with pytest.raises(paretoq.InvalidInput, match=r"6000% or 60%"):
        solved(["10%", "55%"], 60)


def test_a_group_with_no_usable_row_gets_nothing_and_a_row_with_no_group_refused():
    table = {"task": ["x", "y"], "model": ["a", "a"], "cost": [1, None], "gain": [1, 1]}
    ask = {"weight": "cost", "value": "gain", "capacity": 5, "one_per": "task"}
    result = paretoq.knapsack(table, **ask)
    assert (bool(result), result.ids, result.feasible, result.empty_groups) == (False, [], False, ["y"])
    assert paretoq.knapsack(table | {"cost": [1, 9]}, **ask, where="cost < 5").empty_groups == ["y"]
    assert paretoq.knapsack(table, **ask, where="task != y").indices == [0]
    with pytest.raises(paretoq.InvalidInput, match='column "task": it is empty'):
        paretoq.knapsack(table | {"task": ["", "y"]}, **ask)


def test_a_stopped_search_is_told_in_the_tables_own_terms(monkeypatch):
    monkeypatch.setattr(running, "context_here", lambda **_: SolverContext(deadline=0))
    table = {"id": ["gap", "a", "b", "c"], "cost": [None, 4000.001, 3000, 2500], "gain": [1, 0.9, 0.6, 0.5]}
    with pytest.raises(
        paretoq.JobFailed, match=r'time limit. .* is worth 0.9, and none is worth more than 1.2. It takes "a"'
    ):
        paretoq.knapsack(table, weight="cost", value="gain", capacity=6000)
