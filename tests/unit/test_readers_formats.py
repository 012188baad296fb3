"""Every format, however it was saved, reads as the same table; hostile files are refused."""

import io
import json
import re
import sys
import zipfile
from decimal import Decimal
from fractions import Fraction

import openpyxl
import pandas as pd
import polars as pl
import pytest

from paretoq_specs.errors import InvalidInput, LimitExceeded
from paretoq_specs.limits import Limits
from tests.unit.reading import read_sheet, select

CSV = "name,accuracy,cost\ncafé,0.91,1250.5\nb,0.875,3\nc,0.6,-0.25\n"
RECORDS = [
    {"name": "café", "accuracy": 0.91, "cost": 1250.5},
    {"name": "b", "accuracy": 0.875, "cost": 3},
    {"name": "c", "accuracy": 0.6, "cost": -0.25},
]
EXPECTED = [list(record.values()) for record in RECORDS]
GRID = [list(RECORDS[0]), *EXPECTED]


def table(source, **options):
    rows = select(read_sheet(source, **options), ["accuracy", "cost"])
    assert rows.indices.tolist() == [0, 1, 2]
    return [[rows.id_of(at), *rows.cells(at)] for at in range(len(rows))]


def workbook(path, **pages):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in pages.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(path)
    return path


FORMS = {
    "plain.csv": CSV,
    "bom.csv": CSV.encode("utf-8-sig"),
    "utf16.csv": CSV.encode("utf-16"),
    "utf16-unmarked.csv": CSV.encode("utf-16-be"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r"),
    "tabs.tsv": CSV.replace(",", "\t"),
    "spaces.txt": CSV.replace(",", "  "),
    "semicolons.csv": "name;accuracy;cost\ncafé;0,91;1.250,5\nb;0,875;3\nc;0,6;-0,25\n",
    "declared.csv": "sep=;\n" + CSV.replace(",", ";"),
    "dressed.csv": 'name,accuracy,cost\ncafé,91%,"$1,250.50"\nb,87.5 %,$3\nc,60%,($0.25)\n',
    "titles.csv": "Results,,\nExported,2025-01-01,\n,,\n" + CSV,
    "gaps.csv": CSV.replace("\nb", "\n\n,,\n# a remark\nb") + "\n\n",
    "headings.csv": CSV.replace("name,accuracy,cost", " Name , ACCURACY,Cost (USD)"),
    "units.csv": CSV.replace("cost\n", "cost\n,(share),USD\n"),
    "trailing.csv": CSV.replace("\n", ",\n"),
    "joined.csv": CSV.replace("\nb", "\nname,accuracy,cost\nb"),
    "markdown.md": "| name | accuracy | cost |\n|---|---:|---|\n"
    + "".join(f"| {a} | {b} | {c} |\n" for a, b, c in EXPECTED),
    "records.json": json.dumps(RECORDS),
    "edited.json": "// by hand\n" + json.dumps(RECORDS)[:-1] + ", /* no more */ ]",
    "fenced.csv": f"```csv\n{CSV}```\n",
    "decomposed.csv": CSV.replace("é", "e\u0301"),
    "savetxt.csv": "# " + CSV,
    "wrapped.json": json.dumps({"title": "x", "results": RECORDS}),
    "grid.json": json.dumps(GRID),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "nested.json": json.dumps([{"name": a, "metrics": {"accuracy": b, "cost": c}} for a, b, c in EXPECTED]),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "list.yml": "".join(f"- name: {a}\n  accuracy: {b}\n  cost: {c}\n" for a, b, c in EXPECTED),
    "merged.yaml": "- &a {name: café, accuracy: 0.91, cost: 1_250.5}\n- {<<: *a, name: b, accuracy: 0.875, cost: 3}\n"
    "- {name: c, accuracy: 6e-1, cost: '-0.25'}\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_alike(tmp_path, name):
    content = FORMS[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert table(tmp_path / name) == EXPECTED


@pytest.mark.parametrize("name", ["plain.csv", "records.json", "lines.jsonl", "list.yml", "spaces.txt"])
def test_standard_input_is_recognised_by_its_content(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[name].encode())))
    assert table("-") == EXPECTED


def test_another_code_page_can_be_named(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(CSV.replace("café", "модель").encode("cp1251"))
    assert "Windows-1252" in read_sheet(path).notes[0]
    assert table(path, encoding="cp1251")[0][0] == "модель"


def test_a_workbook_is_read_from_its_first_table(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        cover=[["About"]],
        data=[["Title"], [], *GRID[:3], [*GRID[3], None, "a remark"]],
        old=[["x"], [1]],
    )
    assert table(path) == EXPECTED
    assert read_sheet(path, sheet="OLD").names == ["x"]
    with pytest.raises(InvalidInput, match='did you mean "data"'):
        read_sheet(path, sheet="date")


def test_a_merged_cell_counts_in_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "y", "family"], [1, "=1+2", "gpt"], [2, 5], [3, 6]):
        book.active.append(row)
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "merged.xlsx")
    sheet = read_sheet(tmp_path / "merged.xlsx")
    assert sheet.columns[1:] == [["", "5", "6"], ["gpt", "gpt", ""]]


def test_a_list_that_is_passed_over_is_named(tmp_path):
    (tmp_path / "two.json").write_text(json.dumps({"baseline": RECORDS[:1], "results": RECORDS}))
    assert table(tmp_path / "two.json") == EXPECTED
    assert re.search(r'"results" was read.* 1: "baseline"', read_sheet(tmp_path / "two.json").notes[0])
    assert len(read_sheet(tmp_path / "two.json", table="baseline")) == 1


def test_frames_and_parquet(tmp_path):
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    narrow = pd.DataFrame(RECORDS).astype({"accuracy": "float32"}).set_index("name")
    for source in (pd.DataFrame(RECORDS), narrow, pl.DataFrame(RECORDS), tmp_path / "a.parquet"):
        assert table(source) == EXPECTED


@pytest.mark.parametrize(
    "frame", [pd.DataFrame({"x": pd.array([2**60 + 1, None], "Int64")}), pl.DataFrame({"x": [2**60 + 1, None]})]
)
def test_large_integers_beside_gaps_in_a_frame_are_not_rounded(frame):
    rows = select(read_sheet(frame), ["x"])
    assert (rows.columns[0].exact(0), rows.skipped) == (2**60 + 1, [{"index": 1, "reason": "x is empty"}])


@pytest.mark.parametrize(("name", "layout"), [("a.csv", "x\n%s\n"), ("a.json", '[{"x": %s}]'), ("a.yaml", "- x: %s\n")])
def test_digits_are_kept_as_written(tmp_path, name, layout):
    digits = "0.10000000000000000000001"
    (tmp_path / name).write_text(layout % digits)
    assert select(read_sheet(tmp_path / name), ["x"]).columns[0].exact(0) == Fraction(Decimal(digits))


def test_whitespace_tables_have_numbered_columns_and_sets(tmp_path):
    (path := tmp_path / "a.dat").write_text("# a, b\n1 5\n 3\t3\n\n\n4 1\n#\n2 2\n")
    sheet = read_sheet(path)
    assert (sheet.names, sheet.set_column) == (["1", "2", "set"], "set")
    groups = select(sheet, ["1", "2"]).groups("set")
    assert {name: rows.tolist() for name, rows in groups.items()} == {"1": [0, 1], "2": [2], "3": [3]}


def test_lines_are_counted_across_blocks_and_quoted_breaks(tmp_path):
    (path := tmp_path / "a.csv").write_text("name,x\n" + '"two\nlines",1\n' * 600 + "last,fast\n")
    with pytest.raises(InvalidInput, match='line 1202, column "x": "fast" is not a number'):
        select(read_sheet(path), ["x"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", 'name,x\n"open,1\nb,2\n', "line 2: a quote is never closed"),
        ("a.csv", "name,x\na,1\nb,1,250\nc,2\n", "line 3.*put quotes around"),
        ("a.csv", "\0\0\0\1\2\0\0\0", "not a text file"),
        ("a.dat", "1 2\n3\n", "line 2: there are 1 values"),
        ("a.json", '[{"x": 1}\n{"x": 2}]', "line 2, column 1: not JSON"),
        ("a.json", '[{"x": 1, "x": 2}]', "appears twice"),
        ("a.json", "[" * 100_000, "levels deep"),
        ("a.yaml", "[" * 100, "levels deep"),
        ("a.yaml", "- x: 1\n x: [", "line 2.*not YAML"),
        ("a.yaml", "&a [*a]", "refers to itself"),
        ("a.xlsx", "PK\x03\x04 cut short", "not a readable workbook"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_broken_files_are_refused_with_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InvalidInput, match=message):
        read_sheet(tmp_path / name)


def test_yaml_aliases_cannot_multiply(tmp_path):
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    (path := tmp_path / "a.yaml").write_text("\n".join(["l0: &l0 [1]", *levels]))
    with pytest.raises(LimitExceeded, match="aliases expand"):
        read_sheet(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + b" " * 20_000_000, "unpacks to"),
        (lambda xml: xml.replace(b'<row r="4"', b'<row r="2000000000"'), "too large"),
        (lambda xml: b'<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + xml, "not a readable workbook"),
    ],
)
def test_expanding_workbooks_are_refused(tmp_path, change, message):
    honest, hostile = workbook(tmp_path / "a.xlsx", data=GRID), tmp_path / "b.xlsx"
    with zipfile.ZipFile(honest) as old, zipfile.ZipFile(hostile, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    with pytest.raises(InvalidInput, match=message):
        read_sheet(hostile)


def test_the_row_limit_names_its_setting(tmp_path):
    (path := tmp_path / "a.csv").write_text(CSV)
    with pytest.raises(LimitExceeded, match="PARETOQ_MAX_ROWS"):
        read_sheet(path, limits=Limits(max_rows=2))
