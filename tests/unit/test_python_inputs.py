"""What NumPy, pandas and Polars users really pass."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

import paretoq
from paretoq._inputs import for_the_wire
from paretoq_tables.for_frontiers.candidates import read_candidates
from paretoq_tables.options import ReadOptions

BY = {"maximize": "acc", "minimize": "cost"}
CRITERIA = [{"name": "acc", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]


@pytest.fixture
def frame():
    return pd.DataFrame({"name": list("abcd"), "acc": [0.5, 0.6, 0.9, 0.7], "cost": [4, 3, 1, 2]})


def test_a_series_is_read_by_its_labels(frame):
    input = {"criteria": CRITERIA, "rows": frame, "reference": pd.Series({"cost": 10, "acc": 0})}
    assert for_the_wire(input, may_upload=False).document["reference"] == {"cost": 10, "acc": 0}
    assert paretoq.solve("hypervolume-compute", "1.0.0", input)["hypervolume"] == pytest.approx(8.1)
    assert paretoq.choose(frame, **BY, at_least=pd.Series({"acc": 0.8})).ids == ["c"]
    assert paretoq.hypervolume([[1, 1]], reference=np.array(3.0)).to_dict()["hypervolume"] == 4


def test_a_tool_refuses_masked_cells_and_half_named_criteria(frame):
    masked = np.ma.array([[1, 5], [0, 0]], mask=[[0, 0], [1, 1]])
    with pytest.raises(paretoq.InvalidInput, match="row 1, column 0"):
        paretoq.solve("pareto-front-find", "2.0.0", {"criteria": CRITERIA, "rows": masked})
    half = {"criteria": [CRITERIA[0], {"direction": "minimize"}], "rows": frame[["cost", "acc"]]}
    with pytest.raises(paretoq.InvalidInput, match="name every criterion"):
        paretoq.solve("pareto-front-find", "2.0.0", half)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_an_array():
    input = {"criteria": CRITERIA, "rows": np.matrix([[1, 5], [0, 9]])}
    assert paretoq.solve("pareto-front-find", "2.0.0", input, threads="2")["nondominated_indices"] == [0]


def test_a_gap_does_not_turn_integer_ids_into_doubles():
    values = {"name": [1, 2, None], "acc": [0.1, 0.2, None]}
    for data in (pd.DataFrame(values).astype({"name": "Int64"}), pl.DataFrame(values)):
        assert [each["id"] for each in read_candidates(data, {"acc": ("acc", -1)}, ReadOptions()).candidates] == [
            "1",
            "2",
        ]
    with pytest.raises(paretoq.InvalidInput, match="the id is empty"):
        read_candidates(pd.DataFrame({"name": [1, np.nan], "acc": [1, 2]}), {"acc": ("acc", -1)}, ReadOptions())


@pytest.mark.parametrize("splits", ["train total total test", "train test total total", "train test total dev"])
def test_total_may_be_a_category(frame, splits):
    frame.insert(0, "split", splits.split())
    result = paretoq.front(frame, **BY, id="name")
    assert (result.ids, result.skipped) == (["c"], [])


def test_other_columns_come_back_as_they_went_in(frame, tmp_path):
    frame = frame.assign(version=["007", "1.10", "true", "x"], live=True, front=1, pareto_front=7)
    result = paretoq.sort(frame, **BY)
    assert set(result.to_frame()["pareto_front"]) == {7}
    result.save(tmp_path / "out.json")
    saved = json.loads((tmp_path / "out.json").read_text())
    assert {(each["version"], each["live"]) for each in saved} == {(text, True) for text in frame["version"]}


def test_an_index_does_not_displace_a_column(frame):
    assert paretoq.front(frame.set_axis(list("wxyz")), **BY).ids == ["c"]
    assert paretoq.front(frame.set_index("cost", drop=False), **BY).ids == ["c"]
    assert paretoq.front(frame.groupby("name").agg(["mean"]), maximize=[("acc", "mean")]).ids == ["c"]


def test_sets_may_be_dicts_of_columns(frame):
    assert paretoq.compare({"old": frame[:2].to_dict("list"), "new": frame.to_dict("list")}, **BY).best == "new"


def test_a_mask_is_no_test(frame):
    for where in (frame.acc > 0.8, lambda row: True):
        with pytest.raises(paretoq.InvalidInput, match="where= takes text"):
            paretoq.front(frame, **BY, where=where)
