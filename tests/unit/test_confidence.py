"""front-confidence, and the functions that ask it. All data here is made up."""

import math
import random

import numpy as np
import pandas as pd
import pytest

import paretoq
from paretoq_engine.solvers.noise.percentiles import _part_within
from tests import oracles, simulation
from tests.unit.test_real_tools import REAL

SCORE, COST = {"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}
BY = {"maximize": "score", "minimize": "cost", "candidate": "model", "case": "case"}


def results(**models):
    """Each model's scores and costs, case by case."""
    return pd.concat(
        pd.DataFrame({"model": name, "case": range(len(scores)), "score": scores, "cost": costs})
        for name, (scores, costs) in models.items()
    )


def passing(count, of=500, start=0):
    return np.roll(np.arange(of) < count, start).astype(int)


def judged(frame, criteria=(SCORE, COST), labels=("case",), threads=None, **more):
    input = {"criteria": list(criteria), "rows": frame, "candidates": list(frame["model"]), **more}
    input |= {f"{name}s": frame[name].tolist() for name in labels}
    return {
        each["id"]: each for each in paretoq.solve("front-confidence", "1.0.0", input, threads=threads)["candidates"]
    }


def verdicts(found):
    return [each["beaten_by"] or each["verdict"] for each in found.values()]


@pytest.mark.parametrize("kind", simulation.KINDS)
@pytest.mark.slow
def test_near_ties_are_seldom_decided_wrongly(kind):
    cases = 300 if kind in ("clustered", "p95") else 40
    assert simulation.rates(simulation.Setting(kind, 4, cases, 0.001).draw, 60)[0] <= 0.1


@pytest.mark.slow
def test_the_simulation_fails_pairwise_tests_and_passes_ours():
    draw = simulation.Setting("binary", 10, 100, 0).draw
    assert simulation.rates(draw, 100)[0] <= 0.05 < 0.3 < simulation.rates(draw, 100, simulation.by_pairwise_tests)[0]


def test_it_is_not_timid():
    wrong, decided = simulation.rates(simulation.six_models, 30)
    assert (wrong, decided >= 0.9) == (0, True)


@pytest.mark.parametrize("seed", range(40))
def test_constants_get_the_exact_verdicts(seed):
    rng = random.Random(seed)
    criteria = [{"direction": rng.choice(["minimize", "maximize"]), "constant": True} for _ in range(rng.randint(1, 3))]
    rows = [[f"{rng.randint(1, 5)}/10" for _ in criteria] for _ in range(rng.randint(1, 7))]
    epsilon = [rng.choice(["0", "0.1"]) for _ in criteria]
    input = {"criteria": criteria, "rows": rows, "candidates": list(range(len(rows))), "epsilon": epsilon}
    points, steps = oracles.points(criteria, rows), list(map(oracles.value, epsilon))
    for point, each in zip(points, paretoq.solve("front-confidence", "1.0.0", input)["candidates"], strict=True):
        winners = [at for at, other in enumerate(points) if oracles.dominates(other, point, steps)]
        assert (each["verdict"], each["front_share"]) == (("beaten", 0) if winners else ("on_front", 1))
        assert each["beaten_by"] in (winners or [None])


def test_a_split_of_29_to_28_decides_nothing():
    found = judged(results(dear=(passing(372), 3), cheap=(passing(371, start=29), 2), poor=(passing(200), 4)))
    assert verdicts(found) == ["undecided", "on_front", "cheap"]
    assert found["dear"]["open"] | {"more_cases": 0} == {"against": "cheap", "criterion": "score", "more_cases": 0}
    assert found["dear"]["open"]["more_cases"] > 50_000
    assert (found["dear"]["estimates"], found["dear"]["intervals"][1]) == ([0.744, 3], [3, 3])
    assert 0.3 < found["dear"]["front_share"] < 0.7
    noisy = results(dear=(passing(372), 3), cheap=(passing(371, start=29), 2))
    assert verdicts(judged(noisy, epsilon={"score": 0.05})) == ["cheap", "on_front"]


@pytest.mark.parametrize("top", [1, 5, 100])
def test_ten_passes_do_not_prove_perfection(top):
    found = judged(results(a=([top] * 10, 2), b=([top] * 10, 3)))
    assert verdicts(found) == ["on_front", "undecided"]
    assert found["a"]["intervals"][0][0] < 0.7 * top == 0.7 * found["a"]["intervals"][0][1]


def test_too_few_cases_decide_nothing_and_repeats_are_no_more():
    few = results(a=([1, 1, 1], 2), b=([0, 0, 0], 3))
    for frame in (few, pd.concat([few] * 50)):
        found = judged(frame)
        assert (verdicts(found), found["a"]["count"]) == (["undecided"] * 2, 3)
        assert "too few cases (3)" in found["b"]["reason"]


def test_pairing_decides_more_and_clusters_less():
    frame = results(a=(passing(270), 2), b=(passing(250), 3)).assign(cluster=lambda rows: rows["case"] // 25)
    assert verdicts(judged(frame))[1] == "a"
    assert (
        verdicts(judged(frame, labels=()))[1] == verdicts(judged(frame, labels=("case", "cluster")))[1] == "undecided"
    )


def test_missing_the_hard_cases_gains_nothing():
    frame = results(all=(passing(250), 3), easy=(passing(250, 300), 2))
    assert verdicts(judged(frame))[0] == "undecided"
    assert '"easy" lacks 200 of 500 results' in paretoq.front(frame, **BY).warnings[0]


def test_missing_the_dear_cases_gains_nothing():
    costs = np.repeat([1, 9], 250)
    frame = results(all=([0] * 500, costs), cheap=([0] * 300, costs[:300]))
    assert verdicts(judged(frame, [COST])) == ["undecided", "undecided"]


def test_percentiles_are_bounded_by_order_statistics_and_extremes_are_not():
    for count, share in ((20, 0.5), (100, 0.95), (59, 0.95), (58, 0.95)):
        tails = [
            sum(math.comb(count, at) * share**at * (1 - share) ** (count - at) for at in range(k, count + 1))
            for k in range(count + 2)
        ]
        rank = next(k for k, tail in enumerate(tails) if tail <= 0.05)
        assert _part_within(share, count, 0.05, 1) == (rank / count if rank <= count else math.inf)
    frame = results(a=([0] * 200, np.arange(200) + 0.5), b=([0] * 200, np.arange(200) + 50))
    assert verdicts(judged(frame, [COST | {"aggregate": "p90"}])) == ["on_front", "a"]
    assert "use a percentile" in judged(frame, [COST | {"aggregate": "max"}])["b"]["reason"]


def test_the_answer_depends_on_the_seed_and_not_on_the_threads():
    noise = np.random.default_rng(0).random((6, 200))
    frame = results(a=noise[:2], b=noise[2:4], c=noise[4:])
    assert judged(frame, threads=1) == judged(frame, threads=3) != judged(frame, seed=1)


@pytest.mark.parametrize(
    ("change", "pointer"),
    [
        ({"cases": [1]}, "/cases"),
        ({"cases": [1, 1], "clusters": [1, 2]}, "/clusters/1"),
        ({"baseline": "c"}, "/baseline"),
        ({"confidence": 95}, "/confidence"),
        ({"rows": [["1e300"], [1]]}, "/criteria/0"),
        ({"criteria": [COST | {"missing": [0]}]}, "/criteria/0/missing"),
        ({"criteria": [COST | {"missing": [2]}]}, "/criteria/0/missing"),
        ({"rows": [[1]] * 501, "candidates": list(range(501))}, "/candidates"),
    ],
)
def test_bad_input_names_its_place(change, pointer):
    input = {"criteria": [COST], "rows": [[1], [2]], "candidates": ["a", "b"]} | change
    with pytest.raises(paretoq.InvalidInput) as refusal:
        paretoq.solve("front-confidence", "1.0.0", input)
    assert refusal.value.errors[0]["pointer"].endswith(pointer)


def test_choose_names_the_picks_that_it_cannot_tell_apart():
    frame = results(
        dear=(passing(372), 3), cheap=(passing(371, start=29), 2), poor=(passing(200), 0.5), top=(passing(450), 9)
    )
    pick = paretoq.choose(frame, **BY, at_most={"cost": 5}, order="score", confidence=0.95)
    assert (pick.ids, pick.close, pick.to_dict()["ids"][0]) == (["dear"], ["cheap"], "dear")
    bounded = {**BY, "at_least": {"score": 0.73}, "order": "cost", "confidence": 0.95}
    assert '"cheap" may not meet the bounds' in repr(paretoq.choose(frame, **bounded))
    safe = paretoq.choose(frame, **bounded, safe_bounds=True)
    assert (safe.ids, safe.indices, len(safe.candidates)) == (["top"], [3], 4)


def test_groups_share_the_risk():
    frame = results(a=(passing(270), 2), b=(passing(250), 3))
    [alone, _] = paretoq.front(frame, **BY, confidence=0.95).candidates
    both = paretoq.front(
        pd.concat([frame.assign(task=1), frame.assign(task=2)]), **BY, group_by="task", confidence="95%"
    )
    assert [each["group"] for each in both.candidates] == ["1", "1", "2", "2"]
    assert both.groups["2"].candidates[0]["intervals"][0][0] < alone["intervals"][0][0]


def test_exports_name_their_own_candidates_and_cases():
    logs = [REAL / "inspect/small.eval", REAL / "inspect/large.eval"]
    found = paretoq.front(logs, maximize="accuracy", minimize="tokens", confidence=0.95).candidates
    assert [(each["count"], each["estimates"]) for each in found] == [(5, [0.5, 19]), (5, [0.9, 34])]
    file, by = (
        REAL / "promptfoo/fresh.json",
        {"maximize": "pass_rate", "minimize": ["cost", "latency_ms"], "missing": "ignore"},
    )
    assert paretoq.front(file, **by, confidence=0.95).to_dict()["front"] == paretoq.front(file, **by).to_dict()["front"]


@pytest.mark.parametrize("setting", [("log-normal", 100, 30, 0), ("median of steps", 30, 60, 1)])
@pytest.mark.slow
def test_many_candidates_do_not_find_the_weak_spots(setting):
    assert simulation.rates(simulation.Setting(*setting).draw, 30)[0] <= 0.07
