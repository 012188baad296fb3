"""Reducing, joining and deriving. All data here is made up, but for the public file."""

import csv
import random
from collections import defaultdict
from fractions import Fraction

import pandas as pd
import polars as pl
import pytest

import paretoq
from paretoq_engine.exact.numbers import exact
from tests import oracles

RUNS = "model,case,solved,cost\na,1,1,2\na,2,0,4\nb,1,1,1\nb,2,1,9\nc,1,0,5\nc,2,0,5\n"
BY = {"candidate": "model", "case": "case"}


@pytest.fixture
def file(tmp_path):
    def write(text, name="runs.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def values(result):
    rows = result._problem.rows
    return {rows.id_of(at): list(map(exact, rows.cells(at))) for at in range(len(rows))}


@pytest.mark.parametrize("seed", range(60))
def test_aggregates_equal_those_in_rationals(seed):
    rng = random.Random(seed)
    cell = rng.choice(
        [
            rng.random,
            lambda: round(rng.uniform(-9, 9), 3),
            lambda: f"{rng.getrandbits(70)}.1",
            lambda: f"{rng.randint(1, 9)}/7",
            lambda: rng.random() * 1e-30,
        ]
    )
    rows = [{"m": rng.choice("abc"), "case": rng.randint(1, 6), "x": cell()} for _ in range(rng.randint(1, 30))]
    hows, cells, by_case = ["mean", "sum", "min", "max", "median", "p95", "p2.5"], defaultdict(list), defaultdict(list)
    for row in rows:
        cells[row["m"]].append(row["x"])
        by_case[row["m"], row["case"]].append(row["x"])
    how_to_read = {"candidate": "m", "missing": "ignore", "assume": "fractions"}
    nameless = [{"m": row["m"], "x": row["x"]} for row in rows]
    found = values(paretoq.sort(nameless, minimize=[f"{how}(x)" for how in hows], **how_to_read))
    assert list(found.items()) == [(name, [oracles.aggregate(own, how) for how in hows]) for name, own in cells.items()]
    for name, [value] in values(paretoq.sort(rows, minimize="x", case="case", **how_to_read)).items():
        means = [oracles.aggregate(own, "mean") for key, own in by_case.items() if key[0] == name]
        assert value == sum(means) / len(means)


def test_public_agent_runs(public_data):
    file, runs = public_data / "evals/agent_evals_runs.csv", defaultdict(list)
    for row in csv.DictReader(file.read_text().splitlines()):
        runs[f"{row['strategy']} {row['model']}"].append([Fraction(row["accuracy"]), Fraction(row["total_cost"])])
    result = paretoq.front(file, maximize="accuracy", minimize="total_cost", candidate=["strategy", "model"])
    assert values(result) == {
        name: [sum(each) / len(own) for each in zip(*own, strict=True)] for name, own in runs.items()
    }
    assert len(result.ids) == 6


def test_every_function_reduces(file):
    by = {"maximize": "solved", "minimize": "cost", **BY}
    assert paretoq.front(file(RUNS), **by).ids == ["a", "b"]
    assert paretoq.choose(file(RUNS), **by, order="solved").ids == ["b"]
    assert paretoq.hypervolume(file(RUNS), **by, reference={"solved": 0, "cost": 6}).hypervolume == 2
    assert paretoq.knapsack(file(RUNS), weight="sum(cost)", value="solved", capacity=16, **BY).ids == ["a", "b"]
    assert paretoq.compare([file(RUNS), file(RUNS.replace(",9", ",1"), "new.csv")], **by).best.endswith("new.csv")
    assert paretoq.report(file(RUNS), **by).to_dict()["total"] == 3
    for frame in (pd.read_csv(file(RUNS)), pl.read_csv(file(RUNS))):
        found = paretoq.front(frame, **by).to_frame()
        assert (type(found), list(found["cost"]), list(found["count"])) == (type(frame), [3, 5], [2, 2])


def test_ids_that_mostly_repeat_are_asked_about_unless_groups_part_them(file):
    with pytest.raises(paretoq.InvalidInput, match="candidate='model'"):
        paretoq.choose(file(RUNS), maximize="solved")
    assert paretoq.choose(file(RUNS), maximize="solved", assume="rows-are-candidates").indices == [0]
    assert paretoq.front(file(RUNS), maximize="solved", group_by="case").warnings == []
    with pytest.raises(paretoq.InvalidInput, match="name their column with candidate="):
        paretoq.front(file(RUNS), minimize="p95(cost)")


def test_names_that_join_alike_stay_apart_and_groups_may_have_two_columns():
    rows = {"a": ["x y", "x", "x"], "b": ["z", "y z", "y z"], "v": [1, 2, 4]}
    assert values(paretoq.sort(rows, minimize="v", candidate="a,b")) == {"x y | z": [1], "x | y z": [3]}
    assert paretoq.front(rows, minimize="v", group_by=["a", "b"]).indices == [0, 1]


def test_a_gap_counts_against_no_other_column(file):
    result = paretoq.sort(
        file(RUNS.replace("a,2,0,4", "a,2,0,").replace(",5", ",")),
        maximize="solved",
        minimize="cost",
        missing="ignore",
        **BY,
    )
    assert values(result) == {"a": [Fraction(1, 2), 2], "b": [1, 5]}
    assert [each["index"] for each in result.skipped] == [4]
    assert (result.warnings, result.to_dict()["missing"]) == ([], {"a": {"cost": 1}})
    assert "2 (1 missing)" in repr(result)


def test_where_tests_rows_unless_it_names_an_aggregate(file):
    assert list(values(paretoq.sort(file(RUNS), maximize="solved", where="mean(solved) >= 0.5", **BY))) == ["a", "b"]
    with pytest.raises(paretoq.InvalidInput, match=r"where='mean\(solved\) >= 0.5'"):
        paretoq.sort(file(RUNS), maximize="solved", where="solved >= 0.5", **BY)
    early = paretoq.sort(file(RUNS), maximize="solved", where="solved >= 0.5", assume="where-on-rows", **BY)
    assert values(early) == {"a": [1], "b": [1]}


def test_derive_comes_after_reducing(file):
    result = paretoq.front(file(RUNS), minimize="per", derive="per = -(0.1 - sum(cost) / 'solved')", **BY)
    assert values(result) == {"a": [Fraction("11.9")], "b": [Fraction("9.9")]}
    assert result.skipped == [{"index": 4, "reason": "per is a division by zero, so this candidate is left out"}]
    each = paretoq.sort(
        file(RUNS), minimize="d", derive={"c": "cost * 2", "d": "c + 1"}, where="c > 9", id="model,case"
    )
    assert values(each) == {"b 2": [19], "c 1": [11], "c 2": [11]}
    with pytest.raises(paretoq.InvalidInput, match="noise of the derived"):
        paretoq.front(file(RUNS), minimize="per", derive="per = cost / solved", confidence=0.95, **BY)


@pytest.mark.parametrize(
    "formula", ["x = open('f')", "x = cost ** 9", "x = cost[0]", "x = 1e999", "cost", "x = True", "x = (" * 60]
)
def test_a_formula_is_only_arithmetic(file, formula):
    with pytest.raises(paretoq.InvalidInput, match="is not a formula"):
        paretoq.front(file(RUNS), minimize="x", derive=formula)


def test_a_join_keeps_its_own_files_numbers_and_reports_its_keys(file):
    prices = file("name;price;cost\na;1,5;7\nb;0,25;7\nb;0,25;7\nz;1;7\nz;2;7\n", "prices.csv")
    result = paretoq.sort(file(RUNS), minimize=["price", "cost"], join=prices, on="model=name", **BY)
    assert values(result) == {"a": [1.5, 3], "b": [0.25, 5]}
    assert [
        part in warning
        for part, warning in zip(
            ('1 of the 3 keys: "c"', "already on line 3", "joined.cost"), result.warnings, strict=True
        )
    ] == [True] * 3
    with pytest.raises(paretoq.InvalidInput, match=r"line 3.*already on line 2, with other values"):
        paretoq.front(file(RUNS), minimize="price", join=file("model,price\na,1\na,2\n", "p.csv"), on="model")


def test_a_doubled_key_is_refused_if_just_one_of_its_values_differs(file):
    prices = file("model,maker,price\na,acme,1\na,acme,2\n", "prices.csv")
    with pytest.raises(paretoq.InvalidInput, match="already on line 2, with other values"):
        paretoq.front(file(RUNS), minimize="price", join=prices, on="model", **BY)


def test_a_key_of_two_columns_is_matched_column_by_column():
    runs = {"a": ["gpt 4", "k"], "b": ["mini high", "k"], "s": [1, 1]}
    prices = {"a": ["gpt 4 mini", "k"], "b": ["high", "k"], "price": [1, 2]}
    assert values(paretoq.sort(runs, minimize="price", join=prices, on="a,b", id="a")) == {"k": [2]}


def test_an_infinite_result_is_not_dropped_and_count_is_a_column(file):
    with pytest.raises(paretoq.InvalidInput, match=r"line 5.*infinite"):
        paretoq.front(file(RUNS.replace(",9", ",inf")), minimize="p95(cost)", **BY)
    assert paretoq.front(file(RUNS + "d,1,1,1\n"), minimize="cost", where="count >= 2", missing="ignore", **BY).ids == [
        "a"
    ]
