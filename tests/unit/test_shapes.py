"""The same results in the shapes that people keep them in, and files that hold no table or far too much."""

import json
import zipfile
from fractions import Fraction

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import paretoq
from tests.unit.asking import figures, refusal

BY = {"maximize": "score", "minimize": "cost"}
RESULTS = {"oak": [(1, 4), (0, 2)], "elm": [(1, 1), (1, 2)]}
MEANS = {"oak": [Fraction(1, 2), 3], "elm": [1, Fraction(3, 2)]}


def by_case(model, **names):
    return [
        dict.fromkeys(names, f"q{at}") | {"score": score, "cost": cost}
        for at, (score, cost) in enumerate(RESULTS[model])
    ]


def keyed(model):
    return {f"q{at}": row for at, row in enumerate(by_case(model))}


DOCUMENTS = {
    "by candidate and case": {model: keyed(model) for model in RESULTS},
    "under a wrapper": {"date": "today", "results": {model: keyed(model) for model in RESULTS}},
    "by case and candidate": {case: {model: keyed(model)[case] for model in RESULTS} for case in ("q0", "q1")},
    "a list for each candidate": {model: by_case(model, id=True) for model in RESULTS},
    "a list beside settings": {model: {"seed": 1, "runs": by_case(model)} for model in RESULTS},
    "a list for each criterion": {
        model: {"score": [score for score, _ in own], "cost": [cost for _, cost in own]}
        for model, own in RESULTS.items()
    },
    "a list beside one figure": {"oak": {"score": [1, 0], "cost": 3}, "elm": {"score": [1, 1], "cost": 1.5}},
    "under their vendors": {"acme": {"oak": {"score": 0.5, "cost": 3}}, "zeta": {"elm": {"score": 1, "cost": 1.5}}},
    "means with spreads": {
        model: {"score": {"mean": float(score), "std": 9}, "cost": float(cost)}
        for model, (score, cost) in MEANS.items()
    },
    "records with their cases": [{"model": model, "results": by_case(model, case=True)} for model in RESULTS],
    "by criterion": {"score": {"oak": 0.5, "elm": 1}, "cost": {"oak": 3, "elm": 1.5}},
}


@pytest.mark.parametrize("shape", DOCUMENTS)
def test_a_document_is_read_in_its_own_shape(write, shape):
    assert figures(paretoq.front(write(json.dumps(DOCUMENTS[shape]), "a.json"), **BY)) == MEANS


def test_a_dict_in_memory_may_be_keyed_by_candidate():
    assert figures(paretoq.front(DOCUMENTS["by candidate and case"], **BY)) == MEANS


def test_splits_are_not_averaged_and_tables_are_not_taken_for_candidates(write):
    splits = {model: {"train": {"score": 1}, "test": {"score": score}} for model, score in (("oak", 0), ("elm", 1))}
    path = write(json.dumps(splits), "a.json")
    assert paretoq.front(path, maximize="test.score").ids == ["elm"]
    assert "several columns" in refusal(paretoq.front, path, maximize="score")
    suites = {"sums": [{"model": "oak", "score": 1}], "words": [{"model": "elm", "score": 1}]}
    assert "table='1'" in refusal(paretoq.front, write(json.dumps(suites), "b.json"), maximize="score")
    either = {"sums": [{"id": "oak", "score": 1}], "words": [{"id": "oak", "score": 0}]}
    path = write(json.dumps(either), "c.json")
    assert "candidate='key'" in refusal(paretoq.front, path, maximize="score")
    assert paretoq.front(path, maximize="score", candidate="key").ids == ["sums"]


@pytest.mark.parametrize(
    "record",
    [
        lambda model, score, cost: {
            "model": model,
            "score": score,
            "cost": cost,
            "tags": [{"name": "x"}, {"name": "y"}],
        },
        lambda model, score, cost: {"model": model, "cost": cost, "scores": {"test": [{"score": score}]}},
        lambda model, score, cost: {
            "model": model,
            "score": score,
            "cost": cost,
            "epochs": [{"score": 0}, {"score": 9}],
        },
        lambda model, score, cost: {"config": {"model": model}, "metrics": {"score": score, "cost": cost}},
    ],
)
def test_a_file_may_be_one_run(write, record):
    files = [write(json.dumps(record(model, *map(float, MEANS[model]))), f"{model}.json") for model in MEANS]
    assert figures(paretoq.front(files, **BY)) == MEANS


def test_a_column_for_each_candidate(write):
    path = write("metric,unit,oak,elm,Δ,remark\nscore,,0.5,1,0.5,good\ncost,ms,3,1.5,-1.5,fine\n")
    for across in (False, True):
        assert figures(paretoq.front(path, **BY, across=across)) == MEANS
    assert paretoq.choose(path, minimize="score", where="cost < 0.002s").ids == ["elm"]
    wide = write("case,oak,elm\nq0,1,1\nq1,0,1\n")
    assert figures(paretoq.front(wide, maximize="score", across=True, case="case")) == {"oak": [0.5], "elm": [1]}


def test_of_several_tables_the_one_with_the_criteria_is_read(write, tmp_path):
    results = "| name | score | cost |\n|-|-|-|\n| oak | 0.5 | 3 |\n\n\n| elm | 1 | 1.5 |\n"
    assert figures(paretoq.front(write("| a | b |\n|-|-|\n| 1 | 2 |\n\n" + results, "a.md"), **BY)) == MEANS
    book = openpyxl.Workbook()
    for row in (["setting", "value"], ["seed", 1], ["steps", 2]):
        book.active.append(row)
    for title, best in (("monday", "oak"), ("tuesday", "elm")):
        for row in (["name", "score", "cost"], [best, 1, 1], ["fir", 0, 2]):
            (book[title] if title in book else book.create_sheet(title)).append(row)
        book.save(tmp_path / f"{title}.xlsx")
    assert paretoq.front(tmp_path / "monday.xlsx", **BY).ids == ["oak"]
    assert "sheet='monday' or sheet='tuesday'" in refusal(paretoq.front, tmp_path / "tuesday.xlsx", **BY)


@pytest.mark.parametrize("merges", [["A1:A2", "B1:C1"], ["A1:A3", "B1:C2"], ["A1:A3", "B1:C1", "B2:B3", "C2:C3"]])
def test_merged_headers(tmp_path, merges):
    book = openpyxl.Workbook()
    page, height = book.active, int(merges[0][-1])
    page["A1"], page["B1"] = "model", "results"
    names_row = 2 if len(merges) > 2 else height
    page[f"B{names_row}"], page[f"C{names_row}"] = "score", "cost"
    for at, (model, values) in enumerate(MEANS.items(), height + 1):
        page[f"A{at}"], page[f"B{at}"], page[f"C{at}"] = model, *map(float, values)
    for cells in merges:
        page.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert figures(paretoq.front(tmp_path / "a.xlsx", **BY, id="model")) == MEANS


@pytest.mark.parametrize("mark", ["??", "unknown", "TBD", "n/r", "not reported", "…", "\u2013", "---", "OOM", "x"])
def test_a_mark_for_not_known_skips_its_row(write, mark):
    result = paretoq.front(write(f"name,score,cost\noak,0.5,3\nfir,{mark},{mark}\nelm,1,1.5\n"), **BY)
    assert (figures(result), [each["index"] for each in result.skipped]) == (MEANS, [1])


def test_a_printed_frame_and_a_struck_row(write, tmp_path):
    assert figures(paretoq.front(write("     score cost\nmodel\noak 0.5 3\nelm 1 1.5\n", "a.txt"), **BY)) == MEANS
    book = openpyxl.Workbook()
    for row in (["name", "score", "cost"], ["oak", 0.5, 3], ["fir", 9, 1], ["elm", 1, 1.5]):
        book.active.append(row)
    book.active["A3"].font = openpyxl.styles.Font(strike=True)
    book.save(tmp_path / "a.xlsx")
    assert figures(paretoq.front(tmp_path / "a.xlsx", **BY)) == MEANS


def test_go_benchmarks_with_a_count_are_reduced(write):
    lines = [
        f"Benchmark{name}-8 \t 100\t {time} ns/op\t 8 B/op" for name in "AB" for time in (10, 30 if name == "A" else 20)
    ]
    result = paretoq.front(write("\n".join(["goos: linux", *lines, "PASS"]), "bench.txt"), minimize="ns/op")
    assert figures(result) == {"BenchmarkA-8": [20], "BenchmarkB-8": [15]}


@pytest.mark.parametrize("name", ["notes.txt", "notes.csv", "notes"])
@pytest.mark.parametrize(
    "text",
    [
        "We tried three models today.\nThe first, oak, did well, and cost little.\nThe others did not.\n",
        "Traceback (most recent call last):\n  File x, line 3, in main\nValueError: no score\n",
        "epoch 1 score 0.5\nepoch 2 score 0.7\nepoch 3 score 0.8\n",
        "hello\n",
    ],
)
def test_text_that_is_no_table_is_called_so(write, name, text):
    assert "not a table" in refusal(paretoq.front, write(text, name), **BY)


@pytest.mark.parametrize("kind", ["repeated text", "long list"])
def test_a_small_parquet_file_that_unpacks_to_too_much_is_refused(tmp_path, kind):
    if kind == "repeated text":
        cells = pyarrow.DictionaryArray.from_arrays(pyarrow.array([0] * 20_000, pyarrow.int32()), ["x" * 100_000])
    else:
        cells = pyarrow.ListArray.from_arrays([0, 21_000_000], pyarrow.repeat(False, 21_000_000))
    pyarrow.parquet.write_table(
        pyarrow.table({"x": cells}), tmp_path / "a.parquet", compression="zstd", store_schema=False
    )
    assert (tmp_path / "a.parquet").stat().st_size < 5000
    with pytest.raises(paretoq.LimitExceeded):
        paretoq.front(tmp_path / "a.parquet", minimize="x")


def test_a_small_log_that_unpacks_to_too_much_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.eval", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", "[" + "[]," * 5_000_000 + "[]]")
    with pytest.raises(paretoq.LimitExceeded, match=r"header\.json unpacks to"):
        paretoq.front(tmp_path / "a.eval", minimize="x")
