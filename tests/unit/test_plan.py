"""`plan` and its tool: against brute force, for its error rate, and as a pipeline calls it. The data is made up."""

import csv
import doctest
import json
import random
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import paretoq
from paretoq import InvalidInput
from paretoq_engine.solvers.racing.checkpoints import checkpoints_of
from paretoq_engine.solvers.racing.sums import PairSums
from tests import command_line, race_pools, racing
from tests.stack import ROOT
from tests.unit.tool_inputs import solved

TOOL = "evaluations-plan", "1.0.0"
GOALS = {"maximize": "score", "minimize": "cost"}
FLAGS = ["--max", "score", "--min", "cost"]
POOL = race_pools.make("models", 2, 6, 300)
TABLE = pd.DataFrame(
    [(f"m{one}", f"q{case}", POOL.score[one, case], POOL.cost[one, case]) for one in range(6) for case in range(300)],
    columns=["candidate", "case", "score", "cost"],
)
CASES = [f"q{case}" for case in range(300)]
CANDIDATES = [f"m{one}" for one in range(6)]


@pytest.mark.parametrize("seed", range(60))
def test_a_small_pool_gets_an_answer_that_is_right_in_fractions(seed):
    chance = random.Random(seed)
    size, count, width = chance.randint(1, 7), chance.randint(1, 6), chance.randint(1, 3)
    signs = [chance.choice([1, -1]) for _ in range(width)]
    cells = ["0", "1", "0.1", "0.2", "0.3", "1/3", "-1", "1.00000000000000000001"]
    runs = [(one, case) for one in range(size) for case in range(count) for _ in range(chance.choice([1, 1, 2]))]
    rows = [[chance.choice(cells[: 2 + seed % 7]) for _ in signs] for _ in runs]
    amount, share = chance.choice([(0, 0), (Fraction(1, 10), 0), (0, Fraction(1, 4))])
    output = solved(
        *TOOL,
        {
            "criteria": [{"direction": "minimize" if sign > 0 else "maximize"} for sign in signs],
            "pool": {"candidates": list(range(size)), "cases": list(range(count))},
            "rows": rows,
            "candidates": [one for one, _ in runs],
            "cases": [str(case) for _, case in runs],
            "epsilon": "25%" if share else str(amount),
        },
    )

    means = np.zeros((size, width), object)
    for run, row in zip(runs, rows, strict=True):
        means[run[0]] += [
            sign * Fraction(cell) / runs.count(run) / count for sign, cell in zip(signs, row, strict=True)
        ]
    covers = (means[:, None] <= means + amount + share * abs(means)).all(axis=2)
    dominates = (means[:, None] <= means).all(axis=2) & (means[:, None] < means).any(axis=2)
    members = output["front"]
    assert output["done"]
    assert covers[members].any(axis=0).all()
    assert (covers | ~dominates.T)[members].all()
    if not amount and not share:
        assert members == np.flatnonzero(~dominates.any(axis=0)).tolist()
    for one, entry in enumerate(output["candidates"]):
        assert entry["estimates"] == [float(mean) for mean in means[one] * signs]
        assert entry["beaten_by"] is None if one in members else covers[entry["beaten_by"], one]


def test_the_moments_of_pairs_are_those_of_their_differences():
    chance = np.random.default_rng(0)
    checkpoints = checkpoints_of(200)
    own, rival = chance.lognormal(size=(2, 5, 200))
    factors = chance.uniform(0.5, 1.5, 5)
    sums = PairSums(5, checkpoints)
    levels = np.zeros(5, int)
    changed = np.arange(5)
    for _ in range(6):
        counts = checkpoints[levels[changed], None]
        is_run = np.arange(counts.max()) < counts
        sums.replace(changed, *(side[changed, : counts.max()] * is_run for side in (own, rival)))
        moments = sums.differences(levels, factors)
        for one, other in np.ndindex(5, 5):
            gaps = (own[one] - factors[other] * rival[other])[: checkpoints[min(levels[one], levels[other])]]
            found = moments.mean[one, other], moments.variance[one, other], moments.third[one, other]
            assert found == pytest.approx((gaps.mean(), gaps.var(), ((gaps - gaps.mean()) ** 3).mean()))
        changed = chance.choice(5, 2, replace=False)
        levels[changed] += 1


# Without an epsilon, and with one.
LEAST_SAVINGS = {
    "models": (0.55, 0.65),
    "prompts": (0.38, 0.5),
    "ties": (0.28, 0.43),
    "rare": (0.32, 0.4),
    "staircase": (0, 0),
}


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "least_savings"), LEAST_SAVINGS.items())
def test_races_are_right_and_save_evaluations(kind, least_savings):
    for has_epsilon, least in enumerate(least_savings):
        outcomes = [racing.replayed(race_pools.make(kind, seed), seed, has_epsilon) for seed in range(6)]
        assert [is_right for is_right, _ in outcomes] == [True] * 6
        assert np.mean([saving for _, saving in outcomes]) >= least - 0.05  # for the luck of so few


@pytest.mark.slow
@pytest.mark.parametrize("kind", racing.AWKWARD)
def test_awkward_pools_seldom_mislead_a_race(kind):
    outcomes = [racing.replayed(racing.awkward(kind, seed, 4, 600), seed, seed % 2) for seed in range(20)]
    assert [is_right for is_right, _ in outcomes].count(False) <= 1


def test_a_loop_over_plan_is_the_race_and_a_replay_foretells_it():
    results = TABLE.set_index(["candidate", "case"])
    asked = []
    while True:
        so_far = results.loc[asked].reset_index() if asked else None
        plan = paretoq.plan(so_far, CASES, candidates=CANDIDATES, seed=5, **GOALS)
        if plan.done:
            break
        asked += plan.next[: max(20, len(plan.next) // 2)]  # it may be asked again at any time
    raced = paretoq.race(lambda *pair: results.loc[pair].to_dict(), CANDIDATES, CASES, seed=5, **GOALS)
    replayed = paretoq.plan(TABLE, replay=True, seed=5, **GOALS)
    assert plan.candidates == raced.candidates == replayed.candidates
    assert len(set(asked)) == len(asked) == raced.evaluations == replayed.evaluations < len(TABLE)


def test_results_that_were_not_asked_for_change_nothing_and_are_not_asked_for_again():
    first = paretoq.plan(None, CASES, candidates=CANDIDATES, **GOALS).next
    pairs = list(zip(TABLE.candidate, TABLE.case, strict=True))
    is_first = np.array([pair in set(first) for pair in pairs])
    plain = paretoq.plan(TABLE[is_first], CASES, **GOALS)
    with_more = paretoq.plan(TABLE[is_first | (TABLE.candidate == "m0")], CASES, **GOALS)
    assert with_more.candidates == plain.candidates
    assert with_more.next == [pair for pair in plain.next if pair[0] != "m0"]


def test_a_candidate_with_only_missing_results_stays_in_the_race():
    table = TABLE.assign(score=TABLE.score.where(TABLE.candidate != "m0"))
    unknown = paretoq.plan(table, CASES, **GOALS)
    assert (unknown.done, unknown.next, unknown.exit_code, unknown.skipped) == (False, [], 4, [])
    assert paretoq.plan(table, CASES, missing="worst", **GOALS).done


@pytest.mark.parametrize("missing", ["ignore", "shared"])
def test_a_mean_of_the_few_results_that_are_there_is_taken_to_be_noisy(missing):
    def evaluate(candidate, case):
        if candidate == "sparse":
            return {"score": None if case % 20 else case // 20 % 10 < 6}
        return {"score": case // 20 % 10 < 7}

    for seed in range(15):
        race = paretoq.race(evaluate, ["sparse", "full"], range(2000), maximize="score", missing=missing, seed=seed)
        assert race.ids == ["full"]


def test_a_beaten_candidate_still_decides_which_cases_are_shared():
    def evaluate(candidate, case):
        is_hard = case % 2
        scores = {"weak": None if is_hard else 0, "quick": 0.1 if is_hard else 0.81, "deep": 0.9 if is_hard else 0.8}
        return {"score": scores[candidate]}

    race = paretoq.race(evaluate, ["weak", "quick", "deep"], range(1000), maximize="score", missing="shared")
    assert race.ids == ["quick"]


@pytest.mark.parametrize(
    "cost_of_risky",
    [lambda case: None if case % 16 else (1 if case % 160 else 100), lambda case: 0 if case % 50 else 500],
    ids=["few results", "all 0"],
)
def test_equal_results_that_may_be_luck_are_not_a_list_price(cost_of_risky):
    def evaluate(candidate, case):
        usual_cost = cost_of_risky(16)
        return {"score": candidate == "risky", "cost": cost_of_risky(case) if candidate == "risky" else 2 * usual_cost}

    for seed in range(10):
        race = paretoq.race(evaluate, ["risky", "steady"], range(1600), missing="ignore", seed=seed, **GOALS)
        assert race.ids == ["risky", "steady"]


@pytest.mark.parametrize("missing", [None, "ignore", "worst", "shared"])
def test_a_candidate_that_has_no_result_for_a_criterion_does_not_win(missing):
    def evaluate(candidate, _case):
        return {"score": candidate == "unpriced", "cost": None if candidate == "unpriced" else 1}

    race = paretoq.race(evaluate, ["unpriced", "priced"], range(100), missing=missing, **GOALS)
    assert not race.done
    assert '"unpriced" has no result for "cost"' in repr(race)


def test_a_criterion_that_nobody_has_a_result_for_ends_the_race_at_once():
    race = paretoq.race(lambda *_: {"score": 1, "cost": None}, ["a", "b"], range(1000), **GOALS)
    assert (race.done, race.evaluations) == (False, 64)


@pytest.mark.parametrize("name", ["results.csv", "results.jsonl"])
def test_the_first_round_takes_an_empty_file_and_an_epsilon_with_units(tmp_path, name):
    (tmp_path / name).touch()
    plan = paretoq.plan(tmp_path / name, CASES, candidates=["a\rb"], minimize="time", epsilon="time=50ms")
    plan.save(tmp_path / "next.csv")
    assert (tmp_path / "next.csv").read_bytes().startswith(b'candidate,case\n"a\rb",q')
    assert len(plan.next) == 32


def test_the_order_of_cases_is_the_documented_one():
    # As `printf 7:a | sha256sum` and the like give it.
    plan = paretoq.plan(None, list("abcd"), candidates=["x"], seed=7, **GOALS)
    assert [case for _, case in plan.next] == list("cadb")


def test_a_list_price_is_compared_exactly_and_a_cap_makes_it_noisy():
    def evaluate(skill, case):
        return {"score": case % 10 < skill, "price": 0.1}

    exact = paretoq.race(evaluate, [2, 9], range(1000), maximize="score", minimize="price")
    capped = paretoq.race(evaluate, [2, 9], range(1000), maximize="score", minimize="price", cap={"price": 1})
    assert (exact.ids, exact.evaluations < 200, "price never varies" in repr(exact)) == (["9"], True, True)
    assert (capped.ids, capped.evaluations) == (["9"], 2000)


def test_a_cap_guards_against_costs_that_no_candidate_has_shown():
    def evaluate(candidate, case):
        runs_away = candidate == "greedy" and case % 100 == 0
        usual_cost = 1 if candidate == "greedy" else 3
        return {"score": candidate == "greedy", "cost": 1000 if runs_away else usual_cost}

    for seed in range(10):
        race = paretoq.race(evaluate, ["greedy", "steady"], range(1000), cap={"cost": 1000}, seed=seed, **GOALS)
        assert race.ids == ["greedy", "steady"]


@pytest.mark.parametrize("function", ["race", "plan"])
def test_the_docstrings_examples_hold(function):
    outcome = doctest.testmod(sys.modules[getattr(paretoq, function).__module__])
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_a_pipeline_goes_from_no_results_to_the_front(tmp_path):
    (tmp_path / "cases.txt").write_bytes(("\ufeff" + "\r\n".join(CASES) + "\r\n\r\n").encode())
    (tmp_path / "models.json").write_text(json.dumps(CANDIDATES))
    results = TABLE.set_index(["candidate", "case"])
    results[:0].to_csv(tmp_path / "results.csv")
    command = ["plan", "results.csv", *FLAGS, "--cases", "cases.txt", "--candidates", "models.json", "-o", "next.csv"]
    while True:
        done = command_line.run(*command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        _, *pairs = map(tuple, csv.reader((tmp_path / "next.csv").read_text().splitlines()))
        if not pairs:
            break
        results.loc[pairs].to_csv(tmp_path / "results.csv", mode="a", header=False)
    assert done.stdout.startswith(f"Done after {paretoq.plan(TABLE, replay=True, **GOALS).evaluations:,} of 1,800")
    (tmp_path / "results.csv").write_text("candidate,case,score,cost\n")
    out_of_budget = command_line.run(*command, "--budget", "0", "--json", cwd=tmp_path)
    assert (out_of_budget.returncode, json.loads(out_of_budget.stdout)["done"]) == (4, False)


def test_an_evaluations_export_is_replayed_to_its_own_front():
    export = ROOT / "examples/promptfoo.json"
    goals = {"maximize": "pass_rate", "minimize": "cost"}
    assert paretoq.plan(export, replay=True, **goals).ids == paretoq.front(export, **goals).ids


def test_the_public_agents_are_replayed_to_their_front(public_data):
    agents = public_data / "evals/openhands_complete.csv"
    question = {"candidate": "model", "case": "case", "maximize": "resolved", "minimize": "cost"}
    replayed = paretoq.plan(agents, replay=True, **question)
    assert replayed.ids == paretoq.front(agents, **question).ids
    assert replayed.saving > 0.2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cases": None}, "give the whole pool of cases"),
        ({"cases": CASES[1:]}, 'the results have the case "q0", and cases= does not'),
        ({"candidates": CANDIDATES[1:]}, 'the results have the candidate "m0"'),
        ({"candidates": [*CANDIDATES, "m0 "]}, '"m0" and "m0 " look the same'),
        ({"data": None, "candidates": CANDIDATES, "epsilon": "price=5ms"}, 'there is no criterion "price"'),
        ({"data": None}, "there are no results yet; name the candidates"),
        ({"data": TABLE.rename(columns={"candidate": "who"})}, "name their column with candidate="),
        ({"data": TABLE[TABLE.case < "q2"], "replay": True}, "needs a finished table"),
        ({"replay": True, "budget": 5}, "a replay runs to its end"),
        ({"minimize": "p95(cost)"}, "a race compares plain means"),
        ({"minimize": "x", "derive": "x = cost / score"}, "derived"),
        ({"where": "mean(score) > 0.7"}, "can test rows only"),
        ({"cases": ROOT / "examples/projects.csv"}, 'it needs one called "case"'),
    ],
)
def test_what_a_plan_cannot_use_is_refused(change, message):
    with pytest.raises(InvalidInput, match=message):
        paretoq.plan(**{"data": TABLE, "cases": CASES, **GOALS} | change)
