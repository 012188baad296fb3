"""A large file is split by Arrow. Whatever it holds, the answer or the refusal is that of the ordinary reader."""

import json
import random

import pandas as pd
import polars as pl
import pytest

import paretoq
from paretoq_specs.limits import Limits
from paretoq_tables import bulk
from paretoq_tables.formats import arrow_rows
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet

ROWS = 300
CRITERIA = {"maximize": "score", "minimize": "cost"}
NUMBERS = {
    "doubles": lambda chance: repr(chance.random() / chance.choice([1, 1, 1e6])),
    "short": lambda chance: f"{chance.uniform(-2, 2):.2f}",
    "whole": lambda chance: str(chance.randrange(1, 40)),
    "thousands": lambda chance: f"{chance.randrange(1, 99)}.{chance.randrange(1000):03}",
    "past doubles": lambda chance: f"0.1000000000000000000{chance.randrange(50):02}",
}
ODD_CELLS = [
    *("", " ", "n/a", "NaN", "inf", "-", "oops", "1,5", "12%", "5 ms", " 7", "7 ", "(0.1)", "+3", "1.", "0x1", "1/3"),
    *("1e-999", "1e-330", "1e999", "0e0", "0.10000000000000000001", "9" * 30, "1" * 200, "nan(1)", "\N{EURO SIGN}3"),
    *('"7"', '"a""b"', '"open', 'a"b', '"a"b', '"two\nlines"', '"two\r\nlines"', "# 1", "#2", "---", "Total", "name"),
]
ODD_LINES = ["", "# a remark", "---", "{header}", "x", "{row},more", "{row},", "{row}\x1a", ",,", "\xa0,1,2"]
ODD_LITERALS = [
    *("null", "true", "NaN", "-Infinity", "1e-999", "1E2", "-0", "0.10000000000000000001", "[1]", '{"a": 1}', "", "x"),
    *('"7"', '""', '"a,b"', '"\\u00e9"', '"\N{LATIN SMALL LETTER E WITH ACUTE}"', '"a"b"', '"', '1, "cost": 2'),
]


def rows_of(chance, quote):
    score, cost = (NUMBERS[chance.choice(list(NUMBERS))] for _ in range(2))
    names = chance.choice([lambda row: f"run-{row}", lambda row: f"run-{row}-of-the-sweep", lambda row: f"m{row % 5}"])
    return [[quote(names(row)), quote(f"q{row // 5}"), score(chance), cost(chance)] for row in range(ROWS)]


def some_place(chance):
    return chance.choice([chance.randrange(ROWS), chance.randrange(260, ROWS), ROWS - 1])


def delimited(chance):
    delimiter = chance.choice(",,;\t")
    quote = chance.choice([str, str, '"{}"'.format])
    rows = rows_of(chance, quote)
    for _ in range(chance.choice([0, 1, 1, 2])):
        rows[some_place(chance)][chance.randrange(4)] = chance.choice(ODD_CELLS)
    lines = list(map(delimiter.join, [map(quote, ["name", "case", "score", "cost"]), *rows]))
    if chance.random() < 0.3:
        odd = chance.choice(ODD_LINES).format(header=lines[0], row=lines[5]).replace(",", delimiter)
        lines.insert(some_place(chance) + 2, odd)
    return lines


def json_lines(chance):
    rows = rows_of(chance, json.dumps)
    for _ in range(chance.choice([0, 1, 1])):
        rows[some_place(chance)][chance.randrange(4)] = chance.choice(ODD_LITERALS)
    layout = '{{"name": {}, "case": {}, "score": {}, "cost": {}}}'
    layout = chance.choice([layout, layout.replace(" ", "")])
    lines = [layout.format(*row) for row in rows]
    if chance.random() < 0.2:
        lines.insert(some_place(chance), chance.choice(["", lines[3].replace("case", "task"), lines[3][:-1]]))
    return lines


def outcome(file, **options):
    try:
        result = paretoq.front(file, **CRITERIA, **options)
    except paretoq.ParetoqError as error:
        return error.detail
    return result.to_dict(), repr(result), list(result._export(typed=True)[1])


@pytest.fixture
def read_in_bulk(monkeypatch):
    """The sheets that Arrow has given."""
    sheets = []
    grown = arrow_rows._grown
    monkeypatch.setattr(arrow_rows, "_BLOCK_BYTES", 2000)
    monkeypatch.setattr(arrow_rows, "_grown", lambda *given, **named: sheets.append(given) or grown(*given, **named))
    return sheets


@pytest.mark.parametrize(("name", "lines_of"), [("a.csv", delimited), ("a.jsonl", json_lines)])
@pytest.mark.slow
def test_both_readers_agree(tmp_path, monkeypatch, read_in_bulk, name, lines_of):
    file = tmp_path / name
    for seed in range(80):
        chance = random.Random(seed)
        ending = chance.choice(["\n", "\n", "\r\n"])
        text = ending.join(lines_of(chance)) + chance.choice([ending, ending, ""])
        file.write_bytes(text.encode(chance.choice(["utf-8", "utf-8", "utf-8", "utf-8-sig", "utf-16"])))
        options = chance.choice([{}, {}, {"candidate": "name"}, {"where": "case != q3"}, {"decimal": "comma"}])
        monkeypatch.setattr(bulk, "LEAST_BYTES", 1 << 30)
        expected = outcome(file, **options)
        monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
        assert outcome(file, **options) == expected, seed
    assert 20 < len(read_in_bulk) < 75


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("pandas.csv", lambda frame, file: frame.to_csv(file, index=False)),
        ("pandas.jsonl", lambda frame, file: frame.to_json(file, orient="records", lines=True)),
        ("polars.csv", lambda frame, file: pl.from_pandas(frame).write_csv(file, quote_style="non_numeric")),
        ("polars.jsonl", lambda frame, file: pl.from_pandas(frame).write_ndjson(file)),
        ("pandas.parquet", lambda frame, file: frame.to_parquet(file, row_group_size=70)),
    ],
)
def test_what_the_usual_tools_write_is_read_in_bulk(tmp_path, monkeypatch, name, write):
    records = [
        {"name": f"run {row}", "score": row / 8, "cost": None if row == 7 else (row % 9) / 4 + 1, "ok": row > 3}
        for row in range(ROWS)
    ]
    write(pd.DataFrame(records), tmp_path / name)
    monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
    assert isinstance(read_sheet(tmp_path / name, ReadOptions(Limits())).columns[0], bulk.BulkCells)
    found, expected = (paretoq.front(data, **CRITERIA) for data in (tmp_path / name, records))
    assert (found.ids, found.beaten_by) == (expected.ids, expected.beaten_by)
    assert [each["index"] for each in found.skipped] == [7]


def test_digits_past_a_double_decide_between_rows_that_are_far_apart(tmp_path, monkeypatch, read_in_bulk):
    lines = [f"run-{row},{row / 7000!r},1" for row in range(ROWS)]
    lines[5], lines[290] = "more,0.50000000000000000001,1", "less,0.5,1"
    (tmp_path / "a.csv").write_text("name,score,cost\n" + "\n".join(lines))
    monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
    assert (paretoq.front(tmp_path / "a.csv", **CRITERIA).ids, len(read_in_bulk)) == (["more"], 1)
