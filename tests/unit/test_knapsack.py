"""knapsack-01-solve against brute force, through the table and through the expanding core."""

import json
from itertools import product

import numpy as np
import pytest

import paretoq
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack import bounds, core, descent, large
from paretoq_engine.solvers.knapsack.history import History
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests import oracles
from tests.unit.tool_inputs import seeded, solved
from tests.workloads import VALUES, halves

TOOL = "knapsack-01-solve"


def instance(rng, kind, count, top, least=0):
    weights = [rng.randint(least, top) for _ in range(count)]
    values = [VALUES[kind](rng, weight, top) for weight in weights]
    some = sum(weight for weight in weights if rng.random() < 0.5)
    return weights, values, rng.choice([some, max(some - 1, 0), rng.randint(0, sum(weights) + 1)])


def document_of(weights, values, capacity):
    return {"items": [{"weight": w, "value": v} for w, v in zip(weights, values, strict=True)], "capacity": capacity}


def assert_core_finds(expected, weights, values, capacity, context=None):
    arguments = np.array(weights, np.int64), np.array(values, np.int64), capacity, context or SolverContext()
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
@pytest.mark.slow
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


@pytest.mark.parametrize("kind", VALUES)
def test_a_descent_of_any_width_brackets_the_optimum(kind):
    for rng in seeded(40):
        top = rng.choice([5, 60, 10**6, 8 * 10**15])
        weights, values, capacity = instance(rng, kind, rng.randint(0, 10), top, rng.choice([1, top - 4]))
        weights, values = np.array(weights, np.int64), np.maximum(np.array(values, np.int64), 1)
        expected = oracles.knapsack(weights.tolist(), values.tolist(), capacity)["optimum_value"]
        for width, best in product((1, 3, 2000), (0, expected - 1, expected)):
            taken, ceiling, _ = descent.descend(weights, values, capacity, best, width, SolverContext())
            found = best if taken is None else values[taken].sum()
            assert taken is None or (weights[taken].sum() <= capacity and found > best)
            assert found <= expected <= max(found, ceiling)
            assert width < 2000 or ceiling <= found == expected


@pytest.mark.parametrize("kind", [*VALUES, "halves"])
@pytest.mark.slow
def test_the_core_and_descents_in_turn(monkeypatch, kind):
    monkeypatch.setattr(core, "_FIRST_WIDTH", 1)
    monkeypatch.setattr(core, "_HEAD_START", 0)
    monkeypatch.setattr(core, "_DESCENT_COST", 0.02)
    for rng in seeded(4):
        case = halves(rng, 80, 4000, 4, 20) if kind == "halves" else instance(rng, kind, 80, 60)
        assert_core_finds(oracles.knapsack_by_weight(*case), *case)


def test_a_core_that_outgrows_its_memory_leaves_the_search_to_descents():
    # Even weights but one, and an odd capacity, leave a gap that no linear bound closes.
    rng = next(seeded(1))
    evens = [2 * rng.randint(1, 4) for _ in range(3000)]
    case = [*evens, 1001], [*(1000 * weight for weight in evens), 1], 1501
    chosen = large.any_optimum(*map(np.array, case[:2]), case[2], SolverContext(memory_bytes=2 << 20))
    assert sum(case[1][at] for at in chosen) == optimum(*case)


@pytest.mark.parametrize("context", [SolverContext(memory_bytes=1 << 18), SolverContext(deadline=0)])
def test_a_search_that_must_stop_gives_its_best_set_and_gap(context):
    weights, values, _ = instance(next(seeded(1)), "subset sum", 60, 10**15)
    # It is the value of a set, and so the optimum.
    capacity = sum(weights[::2])
    document = document_of([0, 5, *weights], [7, -1, *values], capacity)
    with pytest.raises((MemoryError, paretoq.JobFailed), match=r"memory|time limit") as caught:
        check(TOOL, "2.0.0", document, Limits()).run(context)
    best = json.loads(str(caught.value).partition("The best found: ")[2])
    taken = [document["items"][at] for at in best["selected_indices"]]
    assert sum(item["weight"] for item in taken) == best["total_weight"] <= capacity
    assert sum(item["value"] for item in taken) == best["value"] < capacity + 7 <= best["upper_bound"]


def test_hard_public_instances(public_data):
    folder = public_data / "hard-knapsack"
    for file, expected, _ in (line.split("\t") for line in (folder / "expected.tsv").read_text().splitlines()[1:13]):
        _, *numbers, capacity = map(int, (folder / file).read_text().split())
        output = solved(TOOL, "2.0.0", document_of(numbers[2::3], numbers[1::3], capacity))
        assert (output["optimum_value"], output["total_weight"] <= capacity) == (int(expected), True), file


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
