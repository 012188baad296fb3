"""Numbers as people write them, skipped rows, --where, known exports and candidates."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from paretoq_specs.catalog import input_schema
from paretoq_specs.errors import InvalidInput
from tests.unit.reading import read_candidates, read_evaluation, read_sheet, select

pytestmark = pytest.mark.usefixtures("as_flags")

PROMPTFOO = Path(__file__).parents[2] / "examples/promptfoo.json"
MODELS = """name,family,accuracy,cost,date
a,GPT,0.9,2,2025-01-31T10:00:00
b,llama,0.89999999999999999999,0,2025-02-01
c,llama 3,0.95,,2024-12-01
d,3,0.5,1,2025-03-01
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def column(file):
    def read(*cells, **options):
        text = "name,x\n" + "".join(f'row {at},"{cell}"\n' for at, cell in enumerate(cells))
        rows = select(read_sheet(file(text)), ["x"], **options)
        return [rows.cells(at)[0] for at in range(len(rows))]

    return read


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["305.08", "1,014.45"], [305.08, 1014.45]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["0,123", "4"], [0.123, 4]),
        (["1.234", "5"], [1.234, 5]),
        (["1 234,5", "1'000", "1234567,5"], [1234.5, 1000, 1234567.5]),
        (["12,34,567.5"], [1234567.5]),
        (["91%", "0.5%", "100%", "0.25"], [0.91, 0.005, 1, 0.25]),
        (["$0.50", "-$2", "$-3", "4"], [0.5, -2, -3, 4]),
        (["\u22121.5", "2-", "(3)", "\uff14", " 5 "], [-1.5, -2, -3, 4, 5]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["2/6"], ["1/3"]),
    ],
)
def test_numbers_as_people_write_them(column, cells, values):
    assert column(*cells, assume=["negative-brackets"]) == values


def test_an_ambiguous_column_is_refused_until_the_flag_settles_it(column):
    with pytest.raises(
        InvalidInput, match=r'line 2, column "x".*as 1234 or as 1\.234.*--decimal point or --decimal comma'
    ):
        column("1,234", "12")
    assert column("1,234", "12", decimal="point") == [1234, 12]
    assert column("1,234", "12", decimal="comma") == [1.234, 12]


def test_in_a_semicolon_file_the_other_columns_settle_the_mark(file):
    rows = select(read_sheet(file("name;a;b;c\nx;0,5;1,234;1.234\n")), ["a", "b", "c"])
    assert rows.cells(0) == [0.5, 1.234, 1234]
    with pytest.raises(InvalidInput, match="--decimal"):
        select(read_sheet(file("name;c\nx;1.234\ny;950\n")), ["c"])


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "fast"],
        ["1.5", "2,5"],
        ["$1", "€2"],
        ["91%", "85"],
        ["1", "2025-01-31"],
        ["1", "10²"],
        ["1", "1e999"],
    ],
)
def test_other_text_is_an_error_with_line_and_column(column, cells):
    with pytest.raises(InvalidInput, match=r'table\.csv, line 3, column "x"'):
        column(*cells)


def test_rows_without_a_finite_value_are_skipped_with_the_reason(file):
    sheet = read_sheet(file("name,x\na,\nb,NaN\nc,1\nd,-inf\ne,#DIV/0!\nTotal,1\n"))
    rows = select(sheet, ["x"], assume=["skip-rows"])
    assert rows.indices.tolist() == [2]
    assert {skip["index"]: skip["reason"] for skip in rows.skipped} == {
        0: "x is empty",
        1: "x is NaN",
        3: "x is infinite",
        4: "x is a spreadsheet error",
        5: 'it sums up other rows ("Total")',
    }
    with pytest.raises(InvalidInput, match=r'line 2, column "x".*--strict'):
        select(sheet, ["x"], strict=True, assume=["skip-rows"])


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        (MODELS, ["acuracy"], 'did you mean "accuracy"'),
        (MODELS, ["cost", "COST"], "named twice"),
        ("x,x\n1,2\n", ["x"], "several columns"),
    ],
)
def test_a_column_must_be_one_known_column(file, text, names, message):
    with pytest.raises(InvalidInput, match=message):
        select(read_sheet(file(text)), names)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("accuracy >= 0.9", "ac"),
        ("accuracy>=90%", "ac"),
        ("cost > 0", "ad"),
        ("family = gpt", "a"),
        ("family == 'llama 3'", "c"),
        ("family = 3", "d"),
        ("family ~ llama and accuracy < 0.9", "b"),
        ("family != llama", "acd"),
        ("date <= 2025-01-31", "ac"),
    ],
)
def test_where(file, where, kept):
    rows = select(read_sheet(file(MODELS)), ["accuracy"], where=[where])
    assert "".join(map(rows.id_of, range(len(rows)))) == kept
    assert len(rows) + len(rows.skipped) + rows.filtered == 4


@pytest.mark.parametrize(
    "where", ["", "cost", "cost > cheap", "cost > 1 or cost < 0", "0 < cost < 1", "print(1) > 0", "cost > 1+1"]
)
def test_where_takes_only_comparisons(file, where):
    with pytest.raises(InvalidInput):
        select(read_sheet(file(MODELS)), ["accuracy"], where=[where])


def test_a_percentage_is_not_held_against_a_column_of_bare_percentages(file):
    with pytest.raises(InvalidInput, match=r"the value 70 or 0\.7"):
        select(read_sheet(file("x\n35.6\n80\n")), ["x"], where=["x >= 70%"])
    for text in ("x\n0.356\n0.8\n", "x\n35%\n120%\n"):
        assert select(read_sheet(file(text)), ["x"], where=["x >= 70%"]).indices.tolist() == [1]


def test_text_that_no_row_has_is_pointed_out(file):
    def doubts(where):
        return select(read_sheet(file(MODELS)), ["accuracy"], where=[where]).warnings

    assert doubts("family != lama") == ['no row has "lama" in "family"; did you mean "llama"?']
    assert len(doubts("family ~ ll*")) == len(doubts("family = 'gpt or llama'")) == 1
    assert doubts("family != gpt") == doubts("family !~ ama") == []
    with pytest.raises(InvalidInput, match='There is no "or"'):
        doubts("family != gpt or llama")


def test_totals_and_averages_are_skipped_above_a_footnote(file):
    rows = select(read_sheet(file("name,x\na,1\nb,3\nTotal,4\nAverage,2\nSource: made up,\n")), ["x"])
    assert (rows.indices.tolist(), rows.warnings) == ([0, 1], [])


def test_an_id_may_join_columns(file):
    candidates, _ = read_candidates(file("model,size,x\na,224,1\na,384,2\n"), {"x": "x"}, id="model,size")
    assert [candidate["id"] for candidate in candidates] == ["a 224", "a 384"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (",number,values_loss,state\n0,7,0.5,COMPLETE\n1,8,0.1,PRUNED\n", "7"),
        ('number,values_loss,system_attrs_constraints,state\n7,0.5,"(-1.0,)",COMPLETE\n8,0.1,"(2.0,)",COMPLETE\n', "7"),
        ("run_id,status,metrics.loss,tags.mlflow.runName\nf0,FINISHED,0.5,a\nf1,FAILED,0.1,b\n", "a"),
        ("Run ID,Name,Source Type,Status,loss\nf0,a,LOCAL,FINISHED,0.5\nf1,b,LOCAL,RUNNING,0.1\n", "a"),
        ("Name,State,Created,Runtime,loss\na,finished,2025-01-01,9,0.5\nb,crashed,2025-01-01,1,0.1\n", "a"),
        (",summary,config,name\n0,\"{'loss': 0.5, 'x': nan}\",{'lr': 1},a\n1,{},{'lr': 2},b\n", "a"),
    ],
)
def test_only_finished_runs_of_an_export_count(file, text, name):
    rows = select(read_sheet(file(text)), ["loss"])
    assert (len(rows), rows.id_of(0), rows.cells(0), rows.skipped[0]["index"]) == (1, name, [0.5], 1)


def test_a_filter_on_the_state_replaces_the_rule(file):
    sheet = read_sheet(file("Name,State,Runtime,loss\na,finished,9,0.5\nb,crashed,1,0.1\nc,running,1,0.2\n"))
    assert select(sheet, ["loss"], where=["State != running"]).indices.tolist() == [0, 1]


def test_promptfoo_totals_become_means_with_or_without_the_summary(file):
    tests = json.loads(PROMPTFOO.read_text())["results"]["results"]
    first = [test for test in tests if test["promptIdx"] == 0]
    means = [sum(test[key] for test in first) / 4 for key in ("success", "latencyMs", "cost")]
    for source in (PROMPTFOO, file("\n".join(map(json.dumps, tests)), "results.jsonl")):
        rows = select(read_sheet(source), ["pass_rate", "latency_ms", "cost"])
        assert (len(rows), rows.id_of(0)) == (4, "terse [small]")
        assert rows.cells(0) == pytest.approx(means)


def test_promptfoo_tests_become_runs(file):
    document = read_evaluation(PROMPTFOO)
    input_schema("objectives-evaluate", "1.0.0").check(document)
    assert [run["success"] for run in document["candidates"][0]["runs"]] == [True, True, False, False]
    assert document["candidates"][0]["cost_per_1k_tokens"] == pytest.approx(0.0004)
    with pytest.raises(InvalidInput, match="holds no runs"):
        read_evaluation(file(MODELS))


def test_candidates_from_a_table(file):
    candidates, rows = read_candidates(file(MODELS), {"quality": "accuracy", "cost": "cost"}, measured_at="date")
    assert candidates[1] == {
        "id": "b",
        "values": {"quality": "0.89999999999999999999", "cost": 0},
        "metadata": {"family": "llama", "date": "2025-02-01"},
        "measured_at": "2025-02-01T00:00:00Z",
    }
    assert rows.skipped == [{"index": 2, "reason": "cost is empty"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,x,at\na,1,\nb,2,\na,3,\n", r"line 4.*already on line 2"),
        ("x,at\n1,\n", "--id"),
        ("run,model,x,at\nfirst,a,1,\nsecond,a,2,\n", 'such as "run", with --id'),
        ("name,x,at\na,1,01/02/2025\n", "day or the month"),
    ],
)
def test_candidates_need_distinct_ids_and_clear_dates(file, text, message):
    with pytest.raises(InvalidInput, match=message):
        read_candidates(file(text), {"x": "x"}, measured_at="at", assume=["rows-are-candidates"])


def test_a_file_of_candidates_passes_through(file):
    held = [{"id": "a", "values": {"x": 0.1, "y": "1/3"}, "metadata": {"tags": [1, None]}}, {"id": "b", "runs": []}]
    for name, text in (
        ("a.json", json.dumps({"candidates": held})),
        ("a.jsonl", "\n".join(map(json.dumps, held))),
        ("a.yaml", json.dumps(held)),
    ):
        assert read_candidates(file(text, name), {"x": "x"}) == (held, None)


@pytest.mark.parametrize("odd", ["1e-05", "3", "0.12345678901234567891", "18446744073709551617", ".5", "1e-399"])
def test_one_odd_cell_among_printed_doubles_keeps_its_exact_value(file, odd):
    cells = [*(repr(1 / n) for n in range(3, 2500)), odd]
    numbers = select(read_sheet(file("\n".join(["x", *cells]))), ["x"]).columns[0]
    assert [numbers.exact(row) for row in range(len(cells))] == list(map(Fraction, cells))


@pytest.mark.parametrize("name", ["plain", '"in quotes"'])
def test_a_long_file_keeps_every_row_and_its_line(file, name):
    values = [1 / n for n in range(3, 9000)]
    text = "name,x\n" + "".join(f"{name},{value!r}\n" for value in values)
    assert select(read_sheet(file(text)), ["x"]).columns[0].doubles.tolist() == values
    with pytest.raises(InvalidInput, match=r"line 8999, column .x.: .oops. is not a number"):
        select(read_sheet(file(f"{text}{name},oops")), ["x"])
