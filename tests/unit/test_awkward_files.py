"""Made-up files of the kinds that people write, each with its right front or the word that its message must hold."""

import json
from collections import defaultdict
from datetime import timedelta

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

import paretoq
from paretoq import InvalidInput
from tests.stack import ROOT

pytestmark = pytest.mark.usefixtures("as_flags")

FOLDER = ROOT / "tests/awkward_files"
CASES = json.loads((FOLDER / "cases.json").read_text())


@pytest.fixture
def front(tmp_path):
    def run(text, name="table.csv", **arguments):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return paretoq.front(tmp_path / name, **({"maximize": "x"} | arguments))

    return run


def values(result):
    return [value for row in result.to_dict()["front"] for value in row["values"].values()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["args"][1])
def test_each_file_gives_its_front_or_its_message(case):
    _, name, *flags, _ = case["args"]
    arguments = defaultdict(list)
    for flag, value in zip(flags[::2], flags[1::2], strict=True):
        arguments[{"--max": "maximize", "--min": "minimize", "--id": "id"}[flag]].append(value)
    try:
        result = paretoq.front(FOLDER / name, **arguments)
        found = {"front": sorted(result.ids), "message": " ".join(result.warnings)}
    except InvalidInput as error:
        found = {"message": error.detail}
    assert found.get("front") == case["front"] if "front" in case else case["message"] in found["message"]


def test_a_row_that_starts_with_a_hash_counts_or_is_reported(front):
    result = front("name,x,y\na,0.5,1\n#2,0.95\n# b,0.99,1\n# a remark, with a comma\n#c,0.98,1\n", minimize="y")
    assert (result.ids, [each["reason"] for each in result.skipped]) == (
        ["a"],
        ["y is empty", *["it is commented out with #"] * 2],
    )
    assert 'line 3: "#2" starts with #. It was read as a name' in result.warnings[0]
    colours = front("colour,x\n#fff,1\n#abc,2\n")
    assert (colours.ids, colours.warnings) == (["#abc"], [])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", 'name,x,y\n"a,9,1\nb,8,1\nc",1,5\nd,2,2\n', "line 2: a quote opens here and closes on line 4"),
        ("a.csv", 'name,x,note\na,1,"5 in\nb,9,6 in"\nc,2,fine\n', "line 2: a quote opens here"),
        ("a.csv", "name,x\na,1,5\nb,2,5\nc,3,5\n", "line 2.*in column 3"),
        ("a.csv", "name,x\na,5\nb,12 ms\n", r"has a unit, and .5. \(line 2\) has none.*--unit x=ms"),
        ("a.csv", "name,x\na,5 MB\nb,12 ms\n", "line 3.*not in the unit of"),
        ("a.csv", "name,x\na,5m\nb,12m\n", "minutes or millions; say which with --unit x=min or --unit x=M"),
        ("a.csv", b"\x00\x01\xff\x00\x00\x80\x00", "--encoding"),
        ("a.md", "| name | x |\n|-|-|\n| `a|b` | 1 |\n", "line 3.*in column 3"),
        ("a.md", "Only prose.\n", "not a table"),
        (
            "a.json",
            '{"a": {"rows": [{"name": "p", "x": 1}]}, "b": {"rows": [{"name": "q", "x": 2}]}}',
            'from "a.rows" .1 rows., the front is "p"; .* "q". Say which with --table 1 or --table 2',
        ),
        ("a.json", '// a remark\n[{"x": 1},\n /* é */ {"x" 2}]', "line 3, column 15: not JSON"),
    ],
)
def test_what_cannot_be_read_one_way_is_refused(front, name, text, message):
    with pytest.raises(InvalidInput, match=message):
        front(text, name)


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("a.csv", "name,x\na,(1.5)\n", "read as a negative number; the answer is the same"),
        ("a.csv", "name,x\na,80 (1.5)\n", "read as its first number"),
        ("a.csv", "name,x\na,12:30\n", "read as minutes and seconds; the answer is the same"),
        ("a.csv", "name,x\na,3\nb,7B\n", "read as a plain count; the answer is the same"),
        ("a.csv", "name,unit,x\na,ms,1\nb,s,2\n", "read without those units; the answer is the same"),
    ],
)
def test_a_guess_that_leaves_the_answer_as_it_is_is_said_aloud(front, name, text, warning):
    [said] = front(text, name).warnings
    assert warning in said


@pytest.mark.parametrize(
    ("cell", "others", "value", "unit"),
    [
        ("161ms", "12 ms", 161, "ms"),
        ("0.2 s", "161ms", 0.2, "s"),
        ("900 \u00b5s", "2ns", 0.0009, "s"),
        ("1h 3m", "45m", 3780, "s"),
        ("1m30.5s", "0", 90.5, "s"),
        ("0 days 00:00:46.2", "0:00:01", 46.2, "s"),
        ("2 days, 1:00:00", "3 hours", 176400, "s"),
        ("2.44 MB/s", "900 kB/s", 2440000, "B/s"),
        ("1 GiB", "512 B", 2**30, "B"),
        ("80 Mbps", "1 MB/s", 10**7, "B/s"),
        ("7B", "350M", 7 * 10**9, None),
        ("28m", "900k", 28 * 10**6, None),
        ("$1.2M", "$800K", 1200000, None),
        ("1,5 s", "0,5 ms", 1.5, "s"),
        ("89.9 ± 0.6", "80 +/- 1", 89.9, None),
        ("91% ± 2%", "50%", 0.91, None),
        ("1.2 ± 0.1 s", "30 ms ± 2 ms", 1.2, "s"),
        ("40 tok/s", "1200 tokens/min", 40, "tokens/s"),
        ("3 widgets", "2 widgets", 3, "widgets"),
        ("True", "false", 1, None),
    ],
)
def test_quantities_are_converted_exactly(front, cell, others, value, unit):
    result = front(f'name,x\na,"{cell}"\nb,"{others}"\n')
    assert (result.ids, values(result), result.to_dict().get("units", {}).get("x"), result.warnings) == (
        ["a"],
        [value],
        unit,
        [],
    )


def test_a_unit_may_stand_in_the_heading_or_in_a_column(front):
    assert values(front("name,x (ms)\na,2 s\nb,900\n")) == [2000]
    assert values(front("name,x\na,5m\nb,2m\n", unit={"x": "min"})) == [5]
    beside = front("name,x,unit\na,2,ms/op\nb,900,us/op\n")
    assert (values(beside), "2 ms/op" in repr(beside)) == ([0.002], True)
    assert "x +0.0011 s/ops" in repr(beside)


def test_bounds_take_units(front):
    for header, cells in (("t", ["150ms", "0.3s"]), ("t [s]", ["0.15", "0.3"]), ("t_ms", ["150", "300"])):
        table = f"name,x,{header}\na,1,{cells[0]}\nb,2,{cells[1]}\n"
        assert front(table, where=f"{header} < 200ms").ids == ["a"]
    with pytest.raises(InvalidInput, match='mixes units, so "200" needs one'):
        front("name,x,t\na,1,150ms\nb,2,0.3s\n", where="t < 200")
    with pytest.raises(InvalidInput, match="has no unit; name it with --unit"):
        front("name,x,t\na,1,150\n", where="t < 200ms")
    rows = {"name": ["a", "b"], "x": [1, 2], "t": ["150ms", "0.3s"]}
    assert paretoq.choose(rows, maximize="x", minimize="t", at_most={"t": "0.2 s"}).ids == ["a"]
    assert paretoq.knapsack(rows, weight="t", value="x", capacity="400ms").ids == ["b"]


def test_tables_read_apart_are_compared_in_one_unit():
    assert paretoq.compare({"slow": [{"t": "2 s"}], "quick": [{"t": "900 ms"}]}, minimize="t").best == "quick"


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("at < 2025-03-01T12:00:00Z", "a"),
        ("at >= 2025-03-01T13:00+02:00", "bc"),
        ("at = 2025-03-01", "ab"),
        ("at > 2025-03-01", "c"),
    ],
)
def test_times_compare_as_instants(front, where, kept):
    table = "name,x,at\na,1,2025-03-01T13:00:00+05:00\nb,1,2025-03-01T08:00:00-05:00\nc,1,2025-03-01T23:30:00-02:00\n"
    assert "".join(front(table, where=where).ids) == kept


MARKDOWN = """# Results

Some prose | with a pipe.

```text
| name | x |
|---|---|
| in a code block | 99 |
```

**Name** | <b>x</b> ↑
:- | -:
a \\| b[^1] | ~~99~~ **5**<sup>†</sup>
<!--
old | 99
-->
<a href="u">c</a><br>d | 5<sub>±1</sub>
~~gone~~ | 99

## Earlier runs

> | name | x |
> |:-:|:-:|
> | e | 1 |
"""


def test_markdown_is_read_as_it_is_seen(front):
    result = front(MARKDOWN, "a.md", table="results")
    assert (result.ids, result.skipped, result.warnings) == (
        ["a | b", "c d"],
        [{"index": 2, "reason": "it is struck out"}],
        [],
    )
    assert front(MARKDOWN, "a.txt", table=2).ids == front(MARKDOWN, "a.md", table="Earlier").ids == ["e"]


def test_json_with_comments_keeps_its_digits(front):
    assert values(front('// one\n{"x": 0.10000000000000000001,}\n{"x": 0.1} // two\n', "a.jsonl")) == [
        "0.10000000000000000001"
    ]


def test_headers_of_several_rows_agree_with_their_frames(front, tmp_path):
    runs = pd.DataFrame({"model": list("aabb"), "size": [1, 1, 2, 2], "x": [1, 3, 5, 7], "y": [1, 1, 2, 4]})
    for keys in (["model"], ["model", "size"]):
        frame = runs.groupby(keys)[["x", "y"]].agg(["mean", "max"])
        frame.to_excel(tmp_path / "merged.xlsx")
        frame.to_csv(tmp_path / "repeated.csv")
        for data in (frame, tmp_path / "merged.xlsx", tmp_path / "repeated.csv"):
            [best] = paretoq.front(data, maximize=["x mean", "y_max"]).to_dict()["front"]
            assert best == {"index": 1, "id": "b", "values": {"x_mean": 6, "y_max": 4}}
    groups = ",Quality,,Speed\nname,x,y,z\na,1,2,3\n"
    assert front(groups, maximize="Quality y").to_dict() == front(groups, maximize="y").to_dict()


def test_structs_flatten_as_json_does(tmp_path):
    records = [
        {"name": name, "m": {"deep": {"x": x}, "ok": x > 1, "t": timedelta(seconds=x)}}
        for name, x in (("a", 1), ("b", 2))
    ]
    pl.DataFrame(records).write_parquet(tmp_path / "a.parquet")
    for data in (records, pl.DataFrame(records), pd.DataFrame(records), tmp_path / "a.parquet"):
        [best] = paretoq.front(data, maximize=["x", "ok", "t"]).to_dict()["front"]
        assert best["values"] == {"m.deep.x": 2, "m.ok": 1, "m.t": 2}


def test_a_workbooks_times_are_durations_and_its_uncomputed_formulas_are_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        page = book.add_worksheet()
        for at, row in enumerate([["name", "cost", "took"], ["a", "=2+3"], ["b", 4], ["c", 0]]):
            page.write_row(at, 0, row)
        for at, (seconds, layout) in enumerate([(1, "mm:ss"), (90_000, "[h]:mm:ss"), (46.5, "mm:ss.0")], 1):
            page.write_number(at, 2, seconds / 86400, book.add_format({"num_format": layout}))
    with pytest.raises(InvalidInput, match='row 2, column "cost": the cell is a formula with no saved value'):
        paretoq.front(tmp_path / "a.xlsx", minimize="cost", maximize="took")
    result = paretoq.front(tmp_path / "a.xlsx", minimize="cost", maximize="took", where="name != a")
    assert values(result) == [90_000, 4, 46.5, 0]


@pytest.mark.parametrize(
    ("constraint", "met"), [("0.0", True), ("-inf", True), ("inf", False), ("nan", False), ('"(-1.0, inf)"', False)]
)
def test_a_constraint_is_met_only_at_zero_or_below(front, constraint, met):
    trials = f"number,value,x,system_attrs_constraints,state\n0,1,1,{constraint},COMPLETE\n1,1,0,0.0,COMPLETE\n"
    assert front(trials).ids == ["0" if met else "1"]


def test_several_files_a_pattern_and_a_folder_are_one_table(tmp_path):
    (tmp_path / "a.csv").write_text("name,x\na,1\ngap,\n")
    (tmp_path / "b.json").write_text('[{"Name": "b", "X": 2}]')
    (tmp_path / "notes.txt").write_text("not a table")
    for data in ([tmp_path / "a.csv", tmp_path / "b.json"], f"{tmp_path}/?.*", tmp_path):
        result = paretoq.front(data, maximize="x")
        assert (result.indices, result.ids, "a.csv, line 3 (gap)" in repr(result)) == ([2], ["b"], True)
        assert paretoq.compare(data, maximize="x").best.endswith("b.json")
    assert "notes.txt" in result.warnings[0]
    (tmp_path / "c.csv").write_text("name;x\nc;1.250\nd;0,5\n")
    with pytest.raises(InvalidInput, match="may differ in their decimal mark"):
        paretoq.front(tmp_path, maximize="x")


def test_choose_says_when_it_was_a_tie():
    rows = {"name": list("zabc"), "x": [0, 50, 80, 90], "cost": [0, 8, 9, 12]}
    moved = paretoq.choose(rows, maximize="x", minimize="cost", weights=[3, 2])
    tie = paretoq.choose(rows, maximize="x", minimize="cost", where="x >= 80")
    assert (tie.indices, tie.ties, "That was a tie" in repr(tie), moved.ties) == ([2], [3], True, [])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("name,latency,time_unit\na,900,ms\nb,2,s\n", {"latency": 0.9}),
        ("name,time,acc,unit\na,900,0.5,ms\nb,2,0.8,s\n", {"time": 0.9, "acc": 0.5}),
        ("|name|x|\n|-|-|\n|a|80[2](#note)|\n|b|90|\n", {"x": 80}),
        ("|name|x|\n|-|-|\n|a|1<br>200|\n|b|90<small>2</small>|\n", {"x": 1}),
    ],
)
def test_units_and_markup_reach_only_their_own_number(tmp_path, text, wanted):
    (tmp_path / "table").write_text(text)
    assert [each["values"] for each in paretoq.front(tmp_path / "table", minimize=list(wanted)).to_dict()["front"]] == [
        wanted
    ]


def test_a_pivots_levels_are_its_header(tmp_path):
    runs = pd.DataFrame({"model": list("aabb"), "size": [1, 2, 1, 2], "x": [5, 6, 7, 8], "y": [3, 4, 5, 6]})
    pivot = runs.pivot(index="model", columns="size", values=["x", "y"])
    pivot.to_excel(tmp_path / "a.xlsx")
    pivot.to_csv(tmp_path / "a.csv")
    pivot.rename(columns=str).to_parquet(tmp_path / "a.parquet")
    for file in ("a.xlsx", "a.csv", "a.parquet"):
        [best] = paretoq.front(tmp_path / file, minimize=["x_1", "y_2"]).to_dict()["front"]
        assert best == {"index": 0, "id": "a", "values": {"x_1": 5, "y_2": 4}}


def test_bytes_per_cents_and_sums_are_read_as_they_are_meant():
    assert values(paretoq.front({"memory": ["512B", "2K"]}, minimize="memory")) == [512]
    assert paretoq.front({"x": ["85%", "95%"]}, maximize="x", where="x < 90").indices == [0]
    for label in ("All", ""):
        assert paretoq.front({"name": ["a", "b", label], "x": [1, 2, 3]}, maximize="x").ids == ["b"]
