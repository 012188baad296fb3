"""The forms in which paretoq's own client sends a table and takes a result mean just what the JSON does."""

import json
from pathlib import Path

import numpy as np
import pytest

import paretoq
from paretoq._inputs import for_the_wire
from paretoq_engine.exact.inline_doubles import inline_bytes
from paretoq_runtime import results
from paretoq_specs import jsontext
from paretoq_specs.records import Records
from tests.workloads import minimised

FRONT = "pareto-front-find", "2.0.0"


@pytest.mark.parametrize("count", [0, 199, 5000, 230_000])
@pytest.mark.parametrize("largest", [9, 2**31 - 1, 2**40])
def test_a_results_chunks_give_its_json_and_its_value(count, largest):
    chance = np.random.default_rng(count)
    records = Records({"index": np.arange(count) * 3, "by": chance.integers(0, largest, count, endpoint=True)})
    for output in ({"first": [2**70, "\u2028]"], "list": records}, {"list": records, "last": {"list": []}}):
        size, chunks = results.PackedResult.of_output(output)
        text = b"".join(map(results.text_of, chunks))
        expected = output | {"list": records.tolist()}
        assert (size, json.loads(text)) == (len(text), expected)
        assert list(results.output_of(b"".join(map(results.framed, chunks))).items()) == list(expected.items())
        assert (len(chunks) == 1) == (size <= 1 << 20)


def test_an_array_is_sent_as_its_doubles():
    rows = np.random.default_rng(0).random((400, 3))
    document = {"criteria": minimised(3), "rows": rows, "skipped": [{"index": 2, "reason": "empty"}]}
    sent = for_the_wire(document, may_upload=True).document
    assert paretoq.solve(*FRONT, sent) == paretoq.solve(*FRONT, document | {"rows": rows.tolist()})
    assert len(jsontext.dumps(sent)) - inline_bytes(jsontext.dumps(sent)) < 200


@pytest.mark.parametrize("text", ["AAAA", "not Base64", "\N{EURO SIGN}", "AAAAAAAA8H8AAAAAAADwfw=="])
def test_doubles_that_are_cut_short_or_not_finite_are_refused(text):
    with pytest.raises(paretoq.InvalidInput, match="/rows"):
        paretoq.solve(*FRONT, {"criteria": minimised(2), "rows": {"doubles": text}})


def test_a_result_that_format_3_stored_as_columns_opens():
    chunk = (Path(__file__).parents[1] / "stored_formats/format-3.result").read_bytes()
    excluded = [{"index": row, "dominated_by": row // 7} for row in range(1, 300)]
    assert json.loads(results.text_of(chunk)) == {"nondominated_indices": [0], "excluded": excluded}
