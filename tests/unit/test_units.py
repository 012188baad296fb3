"""A unit is part of a column, wherever the column goes."""

import random
from fractions import Fraction as F

import openpyxl
import pytest

import paretoq
from paretoq_tables.formats.number_formats import unit_of_format
from tests import oracles
from tests.unit.asking import figures, refusal


@pytest.mark.parametrize(
    ("columns", "formula", "value", "unit"),
    [
        ({"a": "100ms", "b": "5s"}, "a + b", F("5.1"), "s"),
        ({"a_ms": 100, "b (s)": 5}, "b - a_ms", F("4.9"), "s"),
        ({"a": "100ms", "b": "50ms"}, "a + b", 150, "ms"),
        ({"a": "100ms", "b": "5s"}, "0.5 * a + 0.5 * b", F("2.55"), "s"),
        ({"a": "100ms", "b": "5s"}, "a / b", F("0.02"), None),
        ({"n": 3, "a": "100ms", "b": "5s"}, "n * a + b", F("5.3"), "s"),
        ({"a": "512 MiB", "b": "1 GiB"}, "a + b", 1536 * 2**20, "B"),
        ({"rate ($/h)": 6, "took (min)": 30, "fee": "$1"}, "rate * took + fee", 4, None),
        ({"a (%)": 20, "b": "30%"}, "a + b", F("0.5"), None),
        ({"a (M)": 350, "b (bn)": 1}, "a + b", 1_350_000_000, None),
        ({"ttft (ms)": 900, "tokens": 50, "speed (tok/s)": 25}, "ttft + tokens / speed", F("2.9"), "s"),
        ({"ttft_ms": 900, "tokens": 50, "tokens_per_s": 25}, "ttft_ms + tokens / tokens_per_s", F("2.9"), "s"),
        ({"train_h": 1, "eval_min": 30}, "train_h + eval_min", 5400, "s"),
        ({"lat_min": 1, "lat_max": 30}, "lat_max - lat_min", 29, None),
        ({"ttftMs": 100, "gen_s_p50": 5}, "ttftMs + gen_s_p50", F("5.1"), "s"),
        ({"a_cents": 50, "b_usd": 2}, "a_cents + b_usd", F("2.5"), None),
        ({"cost": 200, "discount (%)": 20}, "cost * (1 - discount)", 160, None),
        ({"acc": "95%"}, "100 - acc", 5, None),
        # Converted by hand, and so not again.
        ({"a_ms": 100, "b_s": 5}, "a_ms / 1000 + b_s", F("5.1"), None),
        ({"a_ms": 100, "b_s": 5}, "a_ms + 1000 * b_s", 5100, None),
        ({"a_ms": 100, "b_s": 5}, "0.5 * a_ms * 0.001 + b_s", F("5.05"), None),
        ({"a_s": 2, "b_s": 5}, "a_s * 1000 + b_s", 2005, None),
        ({"rate ($/h)": 6, "took (min)": 30}, "rate * took / 60", 3, None),
        ({"a_gb": 1, "b_mb": 512}, "a_gb + b_mb / 1024", F("1.5"), None),
        ({"a": "$10", "b": "¥100"}, "a + b * 0.01", 11, None),
        ({"tokens": 50, "a_ms": 100}, "tokens / a_ms", F("0.5"), None),
    ],
)
def test_a_formula_converts_what_it_adds(columns, formula, value, unit):
    result = paretoq.front([columns], minimize="x", derive=f"x = {formula}")
    assert (figures(result).popitem()[1], result.units.get("x")) == ([value], unit)


@pytest.mark.parametrize(
    ("columns", "formula", "message"),
    [
        ({"a": "$1", "b": "¥1"}, "a + b", "adds $ to ¥"),
        ({"a_usd": 1, "b (€)": 1}, "a_usd - b", "adds USD to €"),
        ({"a": "1ms", "b": "1 MB"}, "a + b", "adds ms to MB"),
        ({"a_ms": 1, "b (min)": 1}, "a_ms / 1000 + b", "its constants do not make those one unit"),
    ],
)
def test_what_cannot_be_added_is_refused(columns, formula, message):
    assert message in refusal(paretoq.front, [columns], minimize="x", derive=f"x = {formula}")


def test_a_time_with_no_unit_beside_one_with_is_a_doubt():
    table = {"name": ["a", "b"], "ttft_ms": [200, 100], "wait_time": [1, 5]}
    ask = {"minimize": "x", "derive": "x = ttft_ms + wait_time"}
    assert "assume='base-unit'" in refusal(paretoq.front, table, **ask)
    assert [paretoq.front(table, **ask, assume=f"{word}-unit").ids for word in ("same", "base")] == [["b"], ["a"]]
    assert [paretoq.front(table, **ask, unit=f"wait_time={unit}").ids for unit in ("ms", "s")] == [["b"], ["a"]]


def test_a_unit_goes_through_reducing_joining_and_deriving_to_a_bound():
    runs = {"model": list("aabb"), "ttft": ["100ms", "300ms", "100ms", "100ms"]}
    ask = {"candidate": "model", "join": {"model": ["a", "b"], "gen": [1, 2]}, "on": "model", "unit": "gen=s"}
    result = paretoq.choose(runs, maximize="total", derive="total = ttft + gen", at_most="total=1500ms", **ask)
    assert (result.ids, figures(result)) == (["a"], {"a": [F("1.2")], "b": [F("2.1")]})


@pytest.mark.parametrize(
    ("heading", "bound"),
    [
        *[(f"cost {scale}", "$25000") for scale in ("($k)", "(k$)", "(USD thousands)", "($000)", "(in thousands)")],
        ("cost_kusd", "25k"),
        ("cost ($M)", "$25M"),
        ("cost ($k)", "25"),
        ("cost (cents)", "$0.25"),
        ("context_k", "25k"),
    ],
)
def test_a_bound_meets_a_scale_in_the_heading(heading, bound):
    assert paretoq.choose({heading: [20, 30]}, maximize=heading, at_most={heading: bound}).indices == [0]


def test_scales_and_currencies_are_not_mixed_unseen(write):
    files = [write("name,cost ($k)\na,2\n", "1.csv"), write("name,cost ($)\nb,100\n", "2.csv")]
    assert figures(paretoq.front(files, minimize="cost")) == {"a": [2000], "b": [100]}
    assert "has other units" in refusal(paretoq.compare, files, minimize="cost")
    priced = {"price": [3, 100], "currency": ["USD", "JPY"]}
    assert "not in the unit of" in refusal(paretoq.front, priced, minimize="price")
    assert paretoq.front({"cost": ["$0.50/1M", "Free", "$3.27/1M"]}, minimize="cost").indices == [1]


def test_a_derived_rate_meets_a_bound_in_another_unit():
    table = {"tokens": [100, 300], "latency_ms": [1000, 1000]}
    assert paretoq.front(table, minimize="x", derive="x = tokens / latency_ms", where="x > 200/s").indices == [1]


def test_a_derived_value_is_not_rounded_in_silence():
    table = {"a": [F(10**20 + 1, 3**40), F(10**20 + 7, 3**40)], "b": [1, 2]}
    assert "rounding would make some equal" in refusal(paretoq.front, table, minimize="x", derive="x = a*a*a*a")
    result = paretoq.front(table, minimize="x", derive="x = a*a*a*a*b")
    assert (result.indices, "rounded to 17 digits" in result.warnings[0]) == ([0], True)
    exact_again = paretoq.front(table, maximize="y", derive=["x = a*a*a*a*b", "y = x/a/a/a/b"])
    assert figures(exact_again)["1"] == [table["a"][1]]
    squares = [f"x{step + 1} = x{step} * x{step}" for step in range(40)]
    assert "too many digits" in refusal(paretoq.front, {"x0": ["2/3"]}, minimize="x40", derive=squares)


@pytest.mark.parametrize(
    ("heading", "cells", "bound"),
    [
        ("accuracy", [91, 60], "90%"),
        ("x (%)", [91, 60], "90%"),
        ("x_pct", [91, 60], 90),
        ("x", ["91%", "60%"], 90),
        ("x", ["91%", "60%"], 0.9),
        ("x", [0.91, 0.6], "90%"),
        ("x (%)", ["91%", 60], "90%"),
    ],
)
def test_a_bound_meets_percentages_however_both_are_written(heading, cells, bound):
    table = {heading: cells, "cost": [2, 1]}
    ask = {"maximize": heading, "minimize": "cost"}
    assert paretoq.choose(table, **ask, at_least={heading: bound}, order="cost").indices == [0]
    assert paretoq.front(table, **ask, where=f"'{heading}' >= {bound}").indices == [0]


@pytest.mark.parametrize(("heading", "cells", "bound"), [("x", [91, 60], "90%"), ("x (%)", [91, 60], 0.9)])
def test_a_bound_that_has_two_meanings_is_refused(heading, cells, bound):
    ask = {"maximize": heading, "minimize": "cost", "at_least": {heading: bound}, "order": "cost"}
    assert "Say which" in refusal(paretoq.choose, {heading: cells, "cost": [2, 1]}, **ask)


@pytest.mark.parametrize("size", [2, 8, 40, 700])
@pytest.mark.parametrize("share", [F(1, 10), F(9, 10)])
def test_an_epsilon_in_per_cent_is_a_share_of_the_value_to_beat(size, share):
    rng = random.Random(size)
    rows = [[at - size // 4, at + rng.randint(-3, 3)] for at in range(size)]

    result = paretoq.front(rows, minimize=0, maximize=1, epsilon=f"{share * 100}%")
    points = [[F(cost), F(-gain)] for cost, gain in rows]
    if size < 100:
        assert result.indices == oracles.thinned(points, [f"{share}"] * 2)
    for loser, winner in result.beaten_by.items():
        assert winner in result.indices
        one, other = points[winner], points[loser]
        assert oracles.dominates(one, other) or oracles.dominates(one, other, [f"{share}"] * 2)
    assert "less than 100%" in refusal(paretoq.front, rows, epsilon="100%")


def test_a_share_holds_under_noise_too():
    costs = [100 + case % 5 for case in range(60)]
    rows = {"model": ["a"] * 60 + ["b"] * 60, "case": [*range(60)] * 2, "score": [0.7] * 60 + [0.6] * 60}
    rows["cost"] = [cost * 1.05 for cost in costs] + costs
    ask = {"maximize": "score", "minimize": "cost", "candidate": "model", "confidence": 0.95}
    for epsilon, verdict in (("cost=10%", "beaten"), ("cost=1%", "on_front")):
        assert paretoq.front(rows, **ask, epsilon=epsilon).candidates[1]["verdict"] == verdict


def test_on_percentages_an_epsilon_in_per_cent_may_mean_points():
    table = {"name": ["a", "b"], "x": ["51.5%", "50%"], "cost": [2, 1]}
    ask = {"maximize": "x", "minimize": "cost"}
    assert "epsilon='x=2pp'" in refusal(paretoq.front, table, **ask, epsilon="x=2%")
    assert paretoq.front(table, **ask, epsilon="x=2pp").ids == ["b"]
    assert paretoq.front(table, **ask, epsilon="x=2%", assume="epsilon-is-share").ids == ["a", "b"]
    assert paretoq.front(table, **ask, epsilon="x=5%").ids == ["b"]
    assert "2pp" in refusal(paretoq.check, table, **ask, epsilon="x=2%", baseline="a", challenger="b")


@pytest.mark.parametrize(
    ("first", "second", "name", "values"),
    [
        ("latency (ms)\na,200", "latency (s)\nb,3", "latency", [F("0.2"), 3]),
        ("latency_ms\na,200", "latency_s\nb,3", "latency_ms", [F("0.2"), 3]),
        ("latency\n,ms\na,200", "latency\n,s\nb,3", "latency", [F("0.2"), 3]),
        ("x (%)\na,91", "x\nb,0.85", "x", [F("0.91"), F("0.85")]),
        ("x ↓\na,1", "x\nb,2", "x", [1, 2]),
    ],
)
def test_stacked_files_are_brought_to_one_unit(write, first, second, name, values):
    files = [write(f"name,{first}\n", "1.csv"), write(f"name,{second}\n", "2.csv")]
    assert figures(paretoq.front(files, minimize=name)) == {"a": values[:1], "b": values[1:]}


@pytest.mark.parametrize(("first", "second"), [("x ($)", "x (€)"), ("x (ms)", "x"), ("x (%)", "x")])
def test_stacked_files_whose_units_clash_are_refused(write, first, second):
    files = [write(f"name,{first}\na,91\n", "1.csv"), write(f"name,{second}\nb,85\n", "2.csv")]
    assert "unit" in refusal(paretoq.front, files, minimize="x")


@pytest.mark.parametrize(
    ("header", "converted"),
    [
        ("score,latency,unit", ["latency"]),
        ("latency,score,unit", ["latency"]),
        ("cost,Score,Error,unit", ["Score", "Error"]),
        ("Score,Score Error (99.9%),unit", ["Score", "Score Error (99.9%)"]),
        ("mean,stddev,iterations,unit", ["mean", "stddev"]),
        ("latency,latency_std,error,latency_unit", ["latency", "latency_std"]),
        ("accuracy,speed,unit", ["speed"]),
        ("real_time,accuracy,time_unit", ["real_time"]),
    ],
)
def test_a_column_of_units_reaches_its_own_columns_and_no_other(write, header, converted):
    names = header.split(",")[:-1]
    path = write(f"name,{header}\na,{'500,' * len(names)}ms\nb,{'2,' * len(names)}s\n")
    found = figures(paretoq.front(path, minimize=names))["a"]
    assert [name for name, value in zip(names, found, strict=True) if value != 500] == converted


@pytest.mark.parametrize(
    ("number_format", "unit"),
    [
        ('0" ms"', ("ms", False)),
        (r"0.0\ \s", ("s", False)),
        ("0.0%", ("%", True)),
        ('0"%"', ("%", False)),
        ("[$¥-411]#,##0", ("¥", False)),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', ("$", False)),
        ("#,##0.00 [$€-407];[Red]-#,##0.00", ("€", False)),
        ('General" GB"', ("GB", False)),
        ('0.0,,"M"', None),
        ("0.00E+00", None),
        ("General", None),
    ],
)
def test_the_unit_of_a_number_format(number_format, unit):
    assert unit_of_format(number_format) == unit


def test_a_workbooks_formats_are_units(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "latency", "share"], ["a", 200, 0.915], ["b", 1.234, 0.5]):
        book.active.append(row)
    for cell, number_format in {"B2": '0" ms"', "B3": '0.000" s"', "C2": "0%", "C3": "0%"}.items():
        book.active[cell].number_format = number_format
    book.save(tmp_path / "a.xlsx")
    result = paretoq.front(tmp_path / "a.xlsx", minimize="latency", maximize="share")
    assert figures(result) == {"a": [F("0.915"), F("0.2")], "b": [F("0.5"), F("1.234")]}
    assert "91.5%" in repr(result)
