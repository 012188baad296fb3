"""knapsack-choice-solve against brute force."""

import json

import numpy as np
import pytest

import paretoq
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.knapsack import choice
from paretoq_engine.tools import check, knapsack_choice_solve_v1
from paretoq_specs.limits import Limits
from tests import oracles
from tests.unit.tool_inputs import seeded, solved
from tests.workloads import VALUES

TOOL = "knapsack-choice-solve", "1.0.0"


def groups_of(rng, kind, count, size, top, least=0):
    def group():
        weights = [rng.randint(least, top) for _ in range(rng.randint(0, size))]
        items = [{"weight": weight, "value": VALUES[kind](rng, weight, top)} for weight in weights]
        return {"items": items, **({} if items and rng.random() < 0.7 else {"required": False})}

    groups = [group() for _ in range(count)]
    some = sum(rng.choice(group["items"])["weight"] for group in groups if group["items"])
    return {"groups": groups, "capacity": rng.choice([some, max(some - 1, 0), rng.randint(0, 2 * some)])}


@pytest.mark.parametrize("width", [1, 64])
@pytest.mark.parametrize("kind", VALUES)
def test_the_choice_its_tie_break_and_the_curve(monkeypatch, kind, width):
    monkeypatch.setattr(choice, "_FIRST_WIDTH", width)
    for rng in seeded(60):
        top = rng.choice([2, 6, 40, 10**9, 8 * 10**15])
        document = groups_of(rng, kind, rng.randint(0, 6), 4, top, rng.choice([0, max(0, top - 5)]))
        assert solved(*TOOL, document | {"curve": True}) == oracles.knapsack_choice(**document), document


@pytest.mark.parametrize("kind", VALUES)
def test_many_groups_agree_with_a_table_over_weights(kind):
    for rng in seeded(3):
        document = groups_of(rng, kind, 60, 20, 100)
        best = np.full(document["capacity"] + 1, -(10**9))
        best[0] = 0
        for group in document["groups"]:
            before, best = best, best - 10**9 * group.get("required", True)
            for weight, value in (item.values() for item in group["items"] if item["weight"] < len(best)):
                best[weight:] = np.maximum(best[weight:], before[: len(best) - weight] + value)
        output = solved(*TOOL, document | {"curve": True})
        assert output["feasible"] == (best.max() > -(10**8))
        if output["feasible"]:
            taken = [
                each["items"][at]
                for each, at in zip(document["groups"], output["selected"], strict=True)
                if at is not None
            ]
            totals = {name: sum(item[name] for item in taken) for name in ("weight", "value")}
            assert totals == output["curve"][-1] == {"weight": best.argmax(), "value": best.max()}


def test_a_curve_past_its_limit_is_refused_and_never_cut_short(monkeypatch):
    monkeypatch.setitem(knapsack_choice_solve_v1._LIMITS, "max_curve_points", 16)
    groups = [{"items": [{"weight": 2**at, "value": 2**at}], "required": False} for at in range(5)]
    assert len(solved(*TOOL, {"groups": groups, "capacity": 15, "curve": True})["curve"]) == 16
    with pytest.raises(paretoq.InvalidInput, match="the curve passes 16 points; round the weights"):
        solved(*TOOL, {"groups": groups, "capacity": 16, "curve": True})


@pytest.mark.parametrize("context", [SolverContext(memory_bytes=2000), SolverContext(deadline=0)])
def test_a_search_that_must_stop_gives_its_best_choice_and_gap(context):
    rng = next(seeded(1))
    groups = [{"items": [{"weight": (w := rng.randint(1, 10**9)), "value": w} for _ in range(5)]} for _ in range(6)]
    document = {"groups": groups, "capacity": 3 * 10**9}
    with pytest.raises((MemoryError, paretoq.JobFailed)) as caught:
        check(*TOOL, document, Limits()).run(context)
    best = json.loads(str(caught.value).partition("The best found: ")[2])
    assert (
        sum(group["items"][at]["weight"] for group, at in zip(groups, best["selected"], strict=True)) == best["value"]
    )
    assert best["value"] <= oracles.knapsack_choice(**document)["optimum_value"] <= best["upper_bound"]
