"""knapsack-01-solve against brute force, through the table and through the expanding core."""

import numpy as np
import pytest

from paretoq_engine.solvers.effort import Effort
from paretoq_engine.solvers.knapsack import bounds, large
from paretoq_engine.solvers.knapsack.history import History
from tests import oracles
from tests.unit.tool_inputs import seeded, solved

TOOL = "knapsack-01-solve"

VALUES = {
    "uncorrelated": lambda rng, weight, top: rng.randint(-top // 4, top),
    "weak": lambda rng, weight, top: weight + rng.randint(-top // 10, top // 10),
    "strong": lambda rng, weight, top: weight + top // 10,
    "inverse": lambda rng, weight, top: weight - top // 10,
    "subset sum": lambda rng, weight, top: weight,
    "nearly subset sum": lambda rng, weight, top: weight + rng.randint(-1, 1),
    "ties": lambda rng, weight, top: rng.randint(-1, 2),
    "steps": lambda rng, weight, top: 3 * -(-weight // 3),
}


def instance(rng, kind, count, top, least=0):
    weights = [rng.randint(least, top) for _ in range(count)]
    values = [VALUES[kind](rng, weight, top) for weight in weights]
    some = sum(weight for weight in weights if rng.random() < 0.5)
    return weights, values, rng.choice([some, max(some - 1, 0), rng.randint(0, sum(weights) + 1)])


def document_of(weights, values, capacity):
    return {"items": [{"weight": w, "value": v} for w, v in zip(weights, values, strict=True)], "capacity": capacity}


def assert_core_finds(expected, weights, values, capacity, effort=None):
    arguments = np.array(weights, np.int64), np.array(values, np.int64), capacity, effort or Effort()
    chosen = large.any_optimum(*arguments).tolist()
    assert sum(values[at] for at in chosen) == expected["optimum_value"], arguments
    assert sum(weights[at] for at in chosen) <= capacity, arguments
    assert large.first_optimum(*arguments).tolist() == expected["selected_indices"], arguments


@pytest.mark.parametrize("kind", VALUES)
def test_small_instances_and_the_tie_break(kind):
    for rng in seeded(35):
        case = instance(rng, kind, rng.randint(0, 9), rng.choice([2, 5, 40]))
        expected = oracles.knapsack(*case)
        assert oracles.knapsack_by_weight(*case) == expected
        assert solved(TOOL, "1.0.0", document_of(*case)) == expected, case
        assert solved(TOOL, "2.0.0", document_of(*case) | {"tie_break": "lexicographic"}) == expected, case
        assert_core_finds(expected, *case)


@pytest.mark.parametrize("kind", VALUES)
def test_weights_whose_rates_doubles_cannot_order(kind):
    for rng in seeded(25):
        top = rng.choice([10**9, 8 * 10**15])
        case = instance(rng, kind, rng.randint(1, 10), top, rng.choice([0, top - 5]))
        expected = oracles.knapsack(*case)
        assert solved(TOOL, "2.0.0", document_of(*case) | {"tie_break": "lexicographic"}) == expected, case
        outputs = [solved(TOOL, "2.0.0", document_of(*case), threads) for threads in (1, 2, 3)]
        assert outputs[0] == outputs[1] == outputs[2]
        assert outputs[0]["optimum_value"] == expected["optimum_value"], case
        assert outputs[0]["total_weight"] <= case[2]


@pytest.mark.parametrize("kind", VALUES)
def test_cores_of_more_than_one_round(kind):
    for rng in seeded(3):
        case = instance(rng, kind, rng.randint(70, 130), rng.choice([10, 60]))
        assert_core_finds(oracles.knapsack_by_weight(*case), *case)


def optimum(weights, values, capacity):
    best = np.zeros(capacity + 1, np.int64)
    for weight, value in zip(weights, values, strict=True):
        if weight <= capacity:
            best[weight:] = np.maximum(best[weight:], best[: capacity + 1 - weight] + value)
    return int(best[-1])


@pytest.mark.parametrize("kind", ["weak", "strong", "inverse", "nearly subset sum", "steps"])
def test_correlated_instances(kind):
    for rng in seeded(5):
        case = instance(rng, kind, 250, 1000)
        output = solved(TOOL, "2.0.0", document_of(*case))
        assert output["optimum_value"] == optimum(*case)
        assert output["total_weight"] <= case[2]


@pytest.mark.parametrize("kind", VALUES)
def test_the_bound_by_item_count_is_never_too_low(kind):
    for rng in seeded(25):
        weights, values, _ = instance(rng, kind, 9, rng.choice([30, 8 * 10**15]), 1)
        values, capacity = [max(value, 1) for value in values], rng.randrange(max(weights), sum(weights))
        fitting = rng.randrange(len(weights))
        bound = bounds.by_item_count(np.array(weights), np.array(values), capacity, fitting)
        assert bound >= oracles.knapsack(weights, values, capacity)["optimum_value"]


def test_forgetting_dead_ends_keeps_the_answer(monkeypatch):
    read_back, freed = History.flipped_by, []

    def forget_first(history, *place):
        held = history.held_bytes
        history.forget_dead_ends()
        freed.append(held - history.held_bytes)
        return read_back(history, *place)

    monkeypatch.setattr(History, "flipped_by", forget_first)
    for rng in seeded(10):
        weights, values, capacity = instance(rng, "strong", 250, 1000)
        case = weights, [value + rng.randint(-2, 2) for value in values], capacity
        assert solved(TOOL, "2.0.0", document_of(*case))["optimum_value"] == optimum(*case)
    assert max(freed) > 0


def test_a_search_beyond_the_memory_budget_says_so():
    rng = next(seeded(1))
    many_states = instance(rng, "subset sum", 60, 10**15)
    # Even weights but one, and an odd capacity, leave a gap that no bound closes, so every item enters the core.
    evens = [2 * rng.randint(1, 4) for _ in range(3000)]
    long_history = [*evens, 1001], [*(1000 * weight for weight in evens), 1], 1501
    for weights, values, capacity in (many_states, long_history):
        with pytest.raises(MemoryError, match="memory"):
            large.any_optimum(np.array(weights), np.array(values), capacity, Effort(memory_bytes=1 << 20))
    chosen = large.any_optimum(np.array(weights), np.array(values), capacity, Effort(memory_bytes=3 << 20))
    assert sum(values[at] for at in chosen) == optimum(*long_history)


def test_sums_at_the_limit_do_not_overflow():
    top = 2**53 - 1
    output = solved(
        TOOL, "2.0.0", document_of([top] * 222, [top] * 222, 221 * top + 5) | {"tie_break": "lexicographic"}
    )
    assert output == {"optimum_value": 221 * top, "total_weight": 221 * top, "selected_indices": list(range(221))}


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
def test_whole_floats_are_integers_and_the_work_cap_is_inclusive(version):
    output = solved(TOOL, version, document_of([50.0] * 100, [1.0] * 100, 4999.0))
    assert output == {"optimum_value": 99, "total_weight": 4950, "selected_indices": list(range(99))}
    assert type(output["optimum_value"]) is int
