"""`paretoq.front` and its kin, in process."""

import doctest
import json
import math
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import paretoq
from paretoq import InvalidInput
from paretoq_specs.options import spelled_as

ROWS = [
    {"name": "gap", "kind": "x", "accuracy": 0.99, "cost": None},
    {"name": "weak", "kind": "x", "accuracy": 0.7, "cost": 3},
    {"name": "best", "kind": "x", "accuracy": 0.9, "cost": 2},
    {"name": "cheap", "kind": "y", "accuracy": 0.6, "cost": 1},
    {"name": "worse", "kind": "y", "accuracy": 0.5, "cost": 4},
]
CRITERIA = {"maximize": ["accuracy"], "minimize": ["cost"]}
RUN = {"success": True, "duration_ms": 100, "prompt_tokens": 5, "completion_tokens": 5, "quality_score": 1}
RUNS = [
    {"id": "a", **RUN, "success": False},
    {"id": "b", **RUN, "duration_ms": None},
    {"id": "b", **RUN},
    {"id": "a", **RUN},
]
CALLS = {
    "front": (ROWS, CRITERIA, [2, 3]),
    "choose": (ROWS, CRITERIA | {"weights": {"accuracy": 3, "cost": 1}}, [2]),
    "sort": (ROWS, CRITERIA, [2, 3, 1, 4]),
    "hypervolume": (ROWS, CRITERIA | {"contributions": True}, [1, 2, 3, 4]),
    "compare": (ROWS, CRITERIA | {"group_by": "kind"}, [1, 2]),
    "knapsack": (ROWS, {"weight": "cost", "value": "accuracy", "capacity": 3}, [2, 3]),
    "evaluate": (RUNS, {"cost_per_1k_tokens": 1}, [2, 0]),
    "report": (ROWS, CRITERIA, [2, 3]),
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("form", [list, pd.DataFrame, pl.DataFrame])
def test_every_result_speaks_of_the_callers_rows(name, form):
    rows, arguments, indices = CALLS[name]
    result = getattr(paretoq, name)(form(rows), **arguments)
    assert isinstance(result, getattr(paretoq, f"{name.title()}Result"))
    assert (result.indices, result.warnings, len(result.skipped)) == (indices, [], 1)
    assert result.ids == [rows[at].get("name") or rows[at]["id"] for at in indices]
    assert json.loads(json.dumps(result.to_dict())) == result.to_dict()
    frame = result.to_frame()
    assert isinstance(frame, pl.DataFrame if form is pl.DataFrame else pd.DataFrame)
    assert list(frame["id" if name == "evaluate" else "name"]) == (["x", "y"] if name == "compare" else result.ids)
    assert ("<table>" in result._repr_html_(), "Skipped" in repr(result)) == (True, True)


@pytest.mark.parametrize("name", CALLS)
def test_the_docstrings_examples_hold(name):
    outcome = doctest.testmod(sys.modules[getattr(paretoq, name).__module__])
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_indices_are_positions_whatever_a_frames_labels():
    frame = pd.DataFrame(ROWS, index=[50, 40, 30, 20, 10])
    result = paretoq.front(frame, **CRITERIA, where="kind = x")
    assert (result.indices, result.beaten_by, result.to_frame().index.tolist()) == ([2], {1: 2}, [30])
    assert "where= left out 2 of 5 rows" in repr(result)


def test_lists_by_row_have_an_entry_for_every_row():
    ranked = paretoq.sort(ROWS, **CRITERIA)
    assert (ranked.ranks, ranked.fronts, ranked.crowding[:2]) == (
        [None, 2, 1, 1, 3],
        [[2, 3], [1], [4]],
        [None, math.inf],
    )
    volume = paretoq.hypervolume(
        ROWS, **CRITERIA, reference={"accuracy": "50%", "cost": 5}, contributions=True, exact=True
    )
    assert (volume.contributions, volume.exact, float(volume)) == ([None, 0, 0.7, 0.1, 0], Fraction(13, 10), 1.3)


def test_each_group_has_its_own_result():
    volumes = paretoq.hypervolume(ROWS, **CRITERIA, group_by="kind", reference=[0, 5])
    assert {name: each.hypervolume for name, each in volumes.groups.items()} == {"x": 2.7, "y": 2.4}
    with pytest.raises(InvalidInput, match="look in `groups`"):
        float(volumes)


def test_a_list_of_values_that_could_follow_the_columns_is_refused_where_that_matters():
    point = np.array([[2, 0.9]])
    assert paretoq.hypervolume(point, minimize=0, maximize=1, reference=[0.5, 5]).hypervolume == 1.2
    with pytest.raises(paretoq.InvalidInput, match=r"reference=\{'1': 5, '0': 0.5\} or reference=\{'0': 5, '1': 0.5\}"):
        paretoq.hypervolume(point, minimize=0, maximize=1, reference=[5, 0.5])


def test_witnesses_are_found_when_first_wanted():
    assert paretoq.front(ROWS, **CRITERIA, witnesses=False).beaten_by == {1: 2, 4: 1}


def test_a_notebook_shows_names_as_text():
    page = paretoq.front([{"name": "<img src=x>", "<b>": 1}], minimize="<b>")._repr_html_()
    assert ("<img" in page, "<b>" in page, "&lt;img src=x&gt;" in page) == (False, False, True)


@pytest.mark.parametrize(
    ("arguments", "in_python", "as_flag"),
    [
        ({}, "maximize='COL'", "--max COL"),
        (CRITERIA | {"strict": True}, "drop strict=True", "drop --strict"),
        (CRITERIA | {"where": "cost"}, "where='cost' is not", "--where cost is not"),
        (CRITERIA | {"weights": [0, 0]}, "weights=: every weight is 0", "--weights: every weight is 0"),
        (CRITERIA | {"weights": [1, 2, 3]}, "weights=: there are 3 values", "--weights: there are 3 values"),
        (CRITERIA | {"count": 5000}, "count=: 5000 is too large", "--count: 5000 is too large"),
        (CRITERIA | {"at_least": {"kind": 1}}, "at_least=: .* with where=", "--at-least: .* with --where"),
        (CRITERIA | {"at_most": {"cost": math.nan}}, "at_most=: NaN", "--at-most: NaN"),
    ],
)
def test_errors_name_arguments_or_flags(arguments, in_python, as_flag):
    with pytest.raises(InvalidInput, match=in_python):
        paretoq.choose(ROWS, **arguments)
    with spelled_as("flags"), pytest.raises(InvalidInput, match=as_flag):
        paretoq.choose(ROWS, **arguments)


def test_a_misspelt_argument_is_not_ignored():
    with pytest.raises(TypeError, match='did you mean "maximize"'):
        paretoq.front(ROWS, maximise=["accuracy"], minimize=["cost"])


@pytest.mark.parametrize("data", [7, [], [1, 2], [[1], [1, 2]], np.zeros(3), {"a": 1}, {"a": [1], "b": []}], ids=repr)
def test_what_is_no_table_is_refused(data):
    with pytest.raises(InvalidInput):
        paretoq.front(data, minimize=0)


def test_a_masked_cell_is_a_gap():
    result = paretoq.front(np.ma.array([[0.0], [1.0]], mask=[[True], [False]]))
    assert (result.indices, result.skipped) == ([1], [{"index": 0, "reason": "0 is empty"}])


def test_a_price_in_euros_that_may_have_a_thousands_point_is_not_guessed(tmp_path):
    (file := tmp_path / "prices.tsv").write_text("name\tprice\na\t1.200 \u20ac\nb\t900 \u20ac\n", "utf-8")
    with pytest.raises(paretoq.InvalidInput, match="can be read two ways"):
        paretoq.front(file, minimize=["price"])
    assert paretoq.front(file, minimize=["price"], decimal="comma").to_dict()["front"][0]["id"] == "b"
