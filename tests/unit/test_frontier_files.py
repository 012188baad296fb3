"""A later file is read as the first was, and brought into the frontier's units, or else refused."""

import json

import pytest

from paretoq_engine.frontiers.settings import checked_settings
from paretoq_specs.errors import InvalidInput
from paretoq_specs.limits import ACCEPTED
from paretoq_tables.for_frontiers.checks import check_reading
from paretoq_tables.for_frontiers.files import FileReader, read_to_add
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import HeldFile
from tests.stack import ROOT

X = [{"name": "x", "direction": "minimize"}]


def body_of(text, settings, solutions=None, columns=None, **options):
    frontier = checked_settings({"criteria": X, **settings}, ACCEPTED)
    file = HeldFile("night.csv", text.encode()) if isinstance(text, str) else text
    return read_to_add(file, FileReader(ReadOptions(**options), columns or {}, None), frontier, solutions)[1]


def second_value(first, second, **first_options):
    """Each file is a heading and one cell."""
    heading, cell = first.split("|")
    body = body_of(f"id,{heading}\na,{cell}\n", {}, columns={"x": heading}, **first_options)
    learnt = {"units": body["units"], "reading": body["reading"]}
    solutions = {"a": body["candidates"][0]["values"]}
    heading, cell = second.split("|")
    return body_of(f"id,{heading}\nb,{cell}\n", learnt, solutions, {"x": heading})["candidates"][0]["values"]["x"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("x|200 ms", "x|3 s", 3),
        ("x (ms)|200", "x (s)|3", 3000),
        ("x (s)|3", "x|200 ms", 0.2),
        ("latency_ms|200", "latency_s|3", 3000),
        ("x (MB)|5", "x|2 GB", 2000),
        ("cost_cents|50", "x|$2", 200),
        ("x ($k)|5", "x|$2500", 2.5),
        ("x|91%", "x (%)|85", 0.85),
        ("x (%)|91", "x|85%", 85),
        ("x|91%", "x|0.85", 0.85),
        ("x|0.91", "x|85%", 0.85),
        ("x|$5", "x|3", 3),
        ("x|5", "x|$3", 3),
        ("x|7B", "x|350M", 350_000_000),
        ("x|200 ms", "x|0", 0),
    ],
)
def test_a_later_file_is_converted(first, second, expected):
    assert second_value(first, second) == expected


@pytest.mark.parametrize(
    ("first", "second", "says"),
    [
        ("x|200", "x|3 s", "frontier set NAME --unit x=UNIT"),
        ("x|200", "x (ms)|300", "have no unit"),
        ("x|91", "x|85%", "have no unit"),
        ("x|200 ms", "x|300", "bare numbers"),
        ("x|91%", "x|85", "bare numbers"),
        ("x (%)|91", "x|0.85", "bare numbers"),
        ("x|200 ms", "x|3 MB", "keeps it in s"),
        ("x|$5", "x|€3", "keeps it in"),
        ("x|$5", "x|CA$3", "keeps it in"),
    ],
)
def test_a_later_file_that_cannot_be_converted_is_refused(first, second, says):
    with pytest.raises(InvalidInput, match=says):
        second_value(first, second)


def test_a_unit_that_was_given_holds_for_later_bare_numbers_and_no_others():
    assert [second_value("x|200", later, unit={"x": "ms"}) for later in ("x|300", "x|3 s", "x (s)|3")] == [
        300,
        3000,
        3000,
    ]


def test_stored_bare_numbers_get_the_unit_that_the_user_names():
    body = body_of("id,x\nb,3 s\n", {"reading": {"unit": {"x": "ms"}}}, {"a": {"x": 200}})
    assert (body["candidates"][0]["values"], body["units"]) == ({"x": 3000}, {"x": "ms"})


def test_results_by_case_are_kept_and_converted_too():
    text = "model,case,x (s)\nm,q1,1\nm,q2,2.5\n"
    settings = {"units": {"x": "ms"}, "reading": {"candidate": "model", "case": "case", "columns": {"x": "x (s)"}}}
    [candidate] = body_of(text, settings, {})["candidates"]
    assert (candidate["cases"]["results"], candidate["cases"]["ids"]) == ({"x": [1000, 2500]}, ["q1", "q2"])
    assert body_of(text, settings | {"confidence": False}, {})["candidates"][0]["values"] == {"x": 1750}


def test_an_export_keeps_its_cases():
    criteria = [{"name": "score", "direction": "maximize"}]
    candidates = body_of(ROOT / "tests/real_tools/promptfoo/fresh.json", {"criteria": criteria})["candidates"]
    assert {"cases" in each for each in candidates} == {True}


def test_remembered_options_hold_unless_the_same_are_given():
    def ids(**options):
        return [each["id"] for each in body_of(text, remembered, {}, **options)["candidates"]]

    text = "name,tag,split,x\na,p,test,1\nb,q,dev,2\nc,r,test,3\n"
    remembered = {"reading": {"id": "tag", "where": ["split = test"]}}
    assert (ids(), ids(id="name"), ids(where=["split = dev"]), ids(where=["x > 1"])) == (
        ["p", "r"],
        ["a", "c"],
        ["q"],
        ["r"],
    )
    with pytest.raises(InvalidInput, match="The frontier reads its files with id='tag' where='split = test'"):
        body_of("name,x\na,1\n", remembered, {})
    held = HeldFile("held.json", b'{"candidates": [{"id": "a", "values": {"x": 1}}]}')
    assert body_of(held, remembered, {})["candidates"] == [{"id": "a", "values": {"x": 1}}]


def failed_ids(body):
    return [each["id"] for each in body["failed"]]


def test_a_candidate_that_no_longer_meets_the_remembered_test_has_failed_but_not_for_a_test_of_one_file():
    text, remembered = "id,x\na,9\nb,1\n", {"reading": {"where": ["x < 5"]}}
    bodies = [body_of(text, remembered, {}, where=where) for where in ([], ["x < 5"], ["id = b"])]
    assert list(map(failed_ids, bodies)) == [["a"], ["a"], []]


def test_a_remembered_test_with_a_bare_number_is_not_taken_in_another_files_unit():
    def second(test):
        settings = {"units": {"x": "ms"}, "reading": {"where": [test]}}
        return body_of("id,x (s)\na,0.5\nb,3\n", settings, {}, {"x": "x (s)"})

    assert [each["id"] for each in second("x (s) < 1000ms")["candidates"]] == ["a"]
    with pytest.raises(InvalidInput, match="write the number with its unit"):
        second("x (s) < 1000")


def kept_by(test, heading, cells, **remembered):
    text = f"id,x,{heading}\na,1,{cells[0]}\nb,2,{cells[1]}\n"
    body = body_of(text, {"reading": {"where": [test], **remembered}}, {})
    return [each["id"] for each in body["candidates"]]


@pytest.mark.parametrize(("heading", "cells"), [("wait", ["0.2 s", "0.9 s"]), ("wait (s)", [0.2, 0.9])])
def test_nor_is_one_on_a_column_that_is_no_criterion(heading, cells):
    assert kept_by("wait < 500ms", heading, cells) == ["a"]
    with pytest.raises(InvalidInput, match="write the number with its unit"):
        kept_by("wait < 500", heading, cells)


def test_a_bare_number_stands_where_no_file_can_change_its_unit():
    assert kept_by("wait < 500", "wait", [200, 900]) == ["a"]
    assert kept_by("wait_ms < 500", "wait_ms", ["0.2 s", 900]) == ["a"]
    assert kept_by("wait < 500", "wait", ["0.2 s", 900], unit={"wait": "ms"}) == ["a"]
    assert kept_by("params < 8000000000", "params", ["7B", "70B"]) == ["a"]


def test_the_column_that_came_to_name_the_rows_goes_on_naming_them():
    reading = body_of("model,x\na,1\nb,2\n", {})["reading"]
    later = body_of("id,model,x\nr17,a,3\nr18,b,4\n", {"reading": reading}, {})
    assert [each["id"] for each in later["candidates"]] == ["a", "b"]


def test_an_exports_failed_run_has_failed_alone_or_beside_others_and_another_task_is_refused():
    logs = ROOT / "tests/real_tools/inspect"
    settings = {"criteria": [{"name": "accuracy", "direction": "maximize"}]}
    settings["reading"] = body_of([logs / "small.eval", logs / "large.eval"], settings)["reading"]
    for files in ([logs / "failed.eval"], [logs / "failed.eval", logs / "large.eval"]):
        assert failed_ids(body_of(files, settings, {})) == ["mockllm/small"]
    log = json.loads((logs / "small.json").read_text())
    log["eval"]["task"] = "another"
    with pytest.raises(InvalidInput, match="and the frontier on"):
        body_of(HeldFile("other.json", json.dumps(log).encode()), settings, {})


@pytest.mark.parametrize(
    ("settings", "source", "pointer"),
    [
        ({"confidence": 0.9}, {}, "/source/candidate"),
        ({}, {"case": "q"}, "/source/candidate"),
        ({"confidence": 0.9}, {"candidate": "m", "derive": ["x = a / b"]}, "/source/derive/0"),
        ({}, {"sheet": "one"}, "/source/sheet"),
        ({}, {"format": "cvs"}, "/source/format"),
        ({}, {"encoding": "cp9999"}, "/source/encoding"),
        ({}, {"columns": {"y": "z"}}, "/source/columns/y"),
        ({"reading": {"where": ["no sign"]}}, {}, "/reading/where/0"),
    ],
)
def test_settings_that_could_never_give_a_generation_are_refused(settings, source, pointer):
    frontier = checked_settings({"criteria": X, "source": {"pattern": "*.csv", **source}, **settings}, ACCEPTED)
    with pytest.raises(InvalidInput) as refusal:
        check_reading(frontier, ACCEPTED)
    assert refusal.value.errors[0]["pointer"] == pointer
