"""Results that a candidate lacks, under each rule, against a plain computation."""

import csv
import random
from collections import defaultdict
from fractions import Fraction

import pytest

import paretoq
from tests.unit.asking import figures, refusal

BY = {"maximize": "score", "minimize": "cost", "candidate": "model", "case": "case"}
WORST = {"score": min, "cost": max}
RULES = ("ignore", "worst", "shared")


def plainly(rows, rule):
    """Each candidate's means, or None if the rule leaves nothing. No case is run twice."""
    results = {name: defaultdict(dict) for name in WORST}
    for row in rows:
        for name in WORST:
            if row[name] is not None:
                results[name][row["model"]][row["case"]] = Fraction(row[name])
    models = [model for model in results["score"] if model in results["cost"]]
    cases = {name: {case for model in models for case in results[name][model]} for name in WORST}
    means = {model: [] for model in models}
    for name, worst_of in WORST.items():
        worst = worst_of(value for own in results[name].values() for value in own.values())
        shared = [case for case in cases[name] if all(case in results[name][model] for model in models)]
        for model in models:
            own = results[name][model]
            values = {
                "ignore": list(own.values()),
                "worst": [own.get(case, worst) for case in cases[name]],
                "shared": [own[case] for case in shared],
            }[rule]
            if not values:
                return None
            means[model].append(sum(values) / len(values))
    return means


def front_of(means):
    def beats(one, other):
        return one != other and one[0] >= other[0] and one[1] <= other[1]

    return sorted(model for model, own in means.items() if not any(beats(other, own) for other in means.values()))


@pytest.mark.parametrize("seed", range(60))
def test_each_rule_gives_its_means_and_without_one_the_fronts_must_agree(seed):
    rng = random.Random(seed)

    def cell():
        return rng.randint(1, 9) if rng.random() > 0.07 else None

    rows = [{"model": model, "case": case, "score": cell(), "cost": cell()} for model in "abc" for case in range(6)]
    rows = rng.sample(rows, len(rows) - rng.randint(0, 3))
    expected = {rule: plainly(rows, rule) for rule in RULES}
    for rule, means in expected.items():
        if means is None:
            assert "no case" in refusal(paretoq.front, rows, **BY, missing=rule)
        else:
            result = paretoq.front(rows, **BY, missing=rule)
            assert (figures(result), result.warnings) == (means, [])
    fronts = [means and front_of(means) for means in expected.values()]
    if fronts.count(fronts[0]) == len(fronts):
        assert sorted(paretoq.front(rows, **BY).ids) == fronts[0]
    else:
        assert "missing='worst'" in refusal(paretoq.front, rows, **BY)


EASY = {"model": list("abbb"), "case": [1, 1, 2, 3], "score": [1, 1, 1, 0], "cost": [1, 1, 1, 4]}


def test_a_column_of_cases_counts_without_its_flag():
    for name in ("case", "question_id", "task"):
        rows = {name if key == "case" else key: cells for key, cells in EASY.items()}
        assert '"a" lacks 2 of 3' in refusal(paretoq.front, rows, maximize="score", candidate="model")
    seeds = {"seed" if key == "case" else key: cells for key, cells in EASY.items()}
    assert paretoq.front(seeds, maximize="score", candidate="model").ids == ["a"]


def test_a_sum_over_fewer_rows_is_a_doubt_even_without_cases():
    rows = {"model": list("abbb"), "cost": [5, 2, 2, 2]}
    assert "missing=" in refusal(paretoq.front, rows, minimize="sum(cost)", candidate="model")
    assert figures(paretoq.front(rows, minimize="sum(cost)", candidate="model", missing="worst")) == {
        "a": [15],
        "b": [6],
    }


def test_the_worst_of_a_formulas_column_follows_the_formula():
    result = paretoq.front(EASY, minimize="per", derive="per = cost / score", candidate="model", missing="worst")
    assert figures(result) == {"a": [9], "b": [3]}


def test_a_joined_price_is_not_filled_in():
    prices = {"model": ["a", "b"], "price": [1, 7]}
    result = paretoq.front(EASY, **BY | {"minimize": "price"}, join=prices, on="model", missing="worst")
    assert figures(result) == {"a": [Fraction(1, 3), 1], "b": [Fraction(2, 3), 7]}


def test_groups_have_their_own_cases():
    rows = {"suite": list("xxyy"), "model": list("abab"), "case": [1, 1, 2, 2], "score": [1, 0, 0, 1]}
    result = paretoq.front(rows, maximize="score", candidate="model", case="case", group_by="suite")
    assert (result.ids, result.warnings) == (["a", "b"], [])


def test_the_gate_shares_only_the_cases_of_its_two():
    rows = {"model": list("aabbc"), "case": [1, 2, 1, 2, 1], "score": [1, 0, 1, 0.5, 1]}
    ask = {"maximize": "score", "candidate": "model", "case": "case", "baseline": "a", "challenger": "b"}
    [compared] = paretoq.check(rows, **ask, missing="shared").criteria
    assert (compared["baseline"], compared["challenger"]) == (0.5, 0.75)


def test_public_results_with_holes_are_refused_or_settled_by_one_flag(public_data):
    ask = BY | {"maximize": "resolved"}
    for name in ("complete", "gaps"):
        path = public_data / f"evals/openhands_{name}.csv"
        with path.open() as file:
            rows = [
                {**row, "score": row["resolved"] or None, "cost": row["cost"] or None} for row in csv.DictReader(file)
            ]
        for rule in ("ignore", "worst"):
            assert sorted(paretoq.front(path, **ask, missing=rule).ids) == front_of(plainly(rows, rule))
    assert "missing=" in refusal(paretoq.front, path, **ask)
