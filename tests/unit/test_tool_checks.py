"""Manifests, known answers, refusals, and what `check` promises about the input it accepts."""

import json
import math
import subprocess
import sys
from pathlib import Path

import jsonschema
import jsonschema_rs
import numpy as np
import pytest

from paretoq_engine.tools import all_tools, check
from paretoq_specs import catalog, jsontext, strict_json
from paretoq_specs.errors import InvalidInput, NotFound
from paretoq_specs.limits import Limits
from tests.mutants import mutants
from tests.refusals import CANDIDATE, PEAK, REFUSALS, RUN, SET, TABLE
from tests.unit.tool_inputs import minimised, solved

KNOWN = json.loads((Path(__file__).parents[1] / "known_answers.json").read_text())
EXAMPLES = [(*key, example) for key, manifest in catalog.manifests().items() for example in manifest["examples"]]


@pytest.mark.parametrize(("tool", "version", "example"), EXAMPLES)
def test_manifest_example(tool, version, example):
    assert solved(tool, version, example["input"]) == example["output"]


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["what"])
def test_known_answer(case):
    output = solved(case["tool"], case["version"], case["input"])
    assert {key: output[key] for key in case["output_includes"]} == case["output_includes"]


@pytest.mark.parametrize(("tool", "version"), catalog.manifests())
def test_manifest_is_whole(tool, version):
    manifest = catalog.manifest(tool, version)
    prose = {"description", "supported_operations", "unsupported_operations", "semantics"}
    contract = {"id", "version", "limits", "pricing", "input_schema", "output_schema", "examples", "execute_url"}
    assert {field for field, content in manifest.items() if content} == prose | contract
    assert manifest["execute_url"] == f"/v1/tools/{tool}/versions/{version}/execute"
    jsonschema.Draft202012Validator.check_schema(manifest["input_schema"])
    jsonschema.Draft202012Validator.check_schema(manifest["output_schema"])


@pytest.mark.parametrize(("tool", "version", "document", "code", "pointer"), REFUSALS)
def test_refusal(tool, version, document, code, pointer):
    with pytest.raises(InvalidInput) as refusal:
        check(tool, version, strict_json.parse(json.dumps(document).encode(), Limits()), Limits())
    assert (refusal.value.code, refusal.value.errors[0]["pointer"]) == (code, pointer)
    assert len(refusal.value.detail) < 300


def test_refusals_name_what_is_wrong():
    with pytest.raises(InvalidInput, match='"terse" has no runs'):
        check("objectives-evaluate", "1.0.0", {"candidates": [CANDIDATE | {"runs": []}]}, Limits())
    with pytest.raises(NotFound, match='did you mean "front-sort"'):
        check("front-sorting", "1.0.0", {}, Limits())
    with pytest.raises(InvalidInput, match="no value for criterion 0"):
        check("hypervolume-compute", "1.0.0", {"criteria": minimised(1), "rows": [], "reference": {}}, Limits())


@pytest.mark.parametrize("cell", [math.nan, math.inf, -math.inf])
def test_values_that_only_python_can_send(cell):
    for rows in ([[1, 2], [3, cell]], np.array([[1, 2], [3, cell]])):
        with pytest.raises(InvalidInput, match="row 1, column 1"):
            check("front-sort", "1.0.0", TABLE | {"rows": rows}, Limits())
    for change in ({"quality_score": cell}, {"metrics": {"peak": cell}}):
        document = {"candidates": [CANDIDATE | {"runs": [RUN | change]}], "cost_per_1k_tokens": 1}
        with pytest.raises(InvalidInput):
            check("objectives-evaluate", "1.0.0", document, Limits())


RICH = [
    ("pareto-front-find", "2.0.0", TABLE | {"epsilon": {"cost": 1}, "witnesses": True}),
    ("hypervolume-compute", "1.0.0", TABLE | {"method": "estimate", "seed": 1, "relative_error": 0.1, "margin": 1}),
    ("candidates-choose", "1.0.0", TABLE | {"method": "hypervolume", "constraints": [{"criterion": 1, "max": 3}]}),
    ("candidates-choose", "1.0.0", TABLE | {"weights": [1, 2], "count": 2}),
    ("fronts-compare", "1.0.0", {"criteria": minimised(2), "sets": [SET, {"name": "after", "rows": [[0, 3]]}]}),
    ("objectives-evaluate", "1.0.0", {"candidates": [CANDIDATE], "cost_per_1k_tokens": 1, "weights": {"cost": 1},
                                      "custom": [PEAK | {"metric": "duration_ms", "aggregate": "p50"}]}),
]  # fmt: skip
STARTS = [(tool, version, example["input"]) for tool, version, example in EXAMPLES] + RICH


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("tool", "version", "document"), STARTS)
@pytest.mark.slow
def test_any_json_is_refused_with_a_pointer_or_solved(tool, version, document):
    accepted = 0
    for mutant in mutants(document, catalog.manifest(tool, version)["input_schema"], 300):
        try:
            check(tool, version, mutant, Limits())
        except InvalidInput as refusal:
            assert refusal.errors, mutant
            assert len(jsontext.dumps(refusal.errors[0])) < 500, mutant
        else:
            accepted += 1
            solved(tool, version, mutant)
    assert accepted


@pytest.mark.parametrize(("tool", "version", "document"), STARTS)
def test_both_schema_validators_agree(tool, version, document):
    schema = catalog.manifest(tool, version)["input_schema"]
    plain, fast = jsonschema.Draft202012Validator(schema), jsonschema_rs.Draft202012Validator(schema)
    # Python's `$` also matches before a final newline, which JSON Schema's does not.
    refused = [case[2] for case in REFUSALS if case[:2] == (tool, version) and case[2].get("rows") != [["1\n"]]]
    for mutant in [document, *refused, *mutants(document, schema, 150)]:
        assert plain.is_valid(mutant) == fast.is_valid(mutant), mutant


def largest_short(tool, version, build):
    low, high = 1, 6000
    assert check(tool, version, build(low), Limits()).short
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if check(tool, version, build(middle), Limits()).short else (low, middle - 1)
    return tool, version, build(low)


def test_costly_cells_make_a_job_long():
    def short(tool, rows, **options):
        return check(tool, "1.0.0", {"criteria": minimised(len(rows[0])), "rows": rows} | options, Limits()).short

    assert short("front-sort", [[1] * 4] * 5000)
    assert not short("front-sort", [[1] * 30] * 5000)
    assert not short("front-sort", [["1/3"] * 4] * 5000)
    assert short("hypervolume-compute", [[f"{at}/{10**60}", 0] for at in range(200)], contributions=True)
    assert not short("hypervolume-compute", [[f"1/{10**60 + at}", 0] for at in range(200)], contributions=True)
    assert short("candidates-choose", [[1, 2]] * 2000, constraints=[{"criterion": 0, "max": 0}])
    assert not short("candidates-choose", [[1, 2]] * 2000, constraints=[{"criterion": 0, "max": 0}] * 100)
    assert not short("candidates-choose", [[1] * 30] * 100, count=100)


@pytest.mark.slow
def test_short_jobs_never_import_numba():
    jobs = [job for job in STARTS if check(*job, Limits()).short]
    for width in (1, 2, 3, 4, 5, 8, 30):
        rows, criteria = np.random.default_rng(width).random((6000, width)).tolist(), minimised(width)

        def table(options, rows=rows, criteria=criteria):
            return lambda count: {"criteria": criteria, "rows": rows[:count]} | options

        def sets(count, rows=rows, criteria=criteria):
            return {"criteria": criteria, "sets": [{"name": "all", "rows": rows[:count]}]}

        jobs += [
            largest_short("pareto-front-find", "2.0.0", table({})),
            largest_short("pareto-front-find", "2.0.0", table({"epsilon": 0.01})),
            largest_short("front-sort", "1.0.0", table({"select": 5})),
            largest_short("hypervolume-compute", "1.0.0", table({})),
            largest_short("hypervolume-compute", "1.0.0", table({"contributions": True})),
            largest_short("candidates-choose", "1.0.0", table({})),
            largest_short("candidates-choose", "1.0.0", table({"method": "hypervolume", "count": 3})),
            largest_short("fronts-compare", "1.0.0", sets),
        ]
    item = {"weight": 7, "value": 3}
    jobs.append(largest_short("knapsack-01-solve", "2.0.0", lambda count: {"items": [item] * count, "capacity": 1999}))
    script = (
        "import json, sys; from paretoq import solve; from paretoq_worker.handlers import preload; preload()\n"
        "print(len([solve(*job) for job in json.load(sys.stdin)]), 'numba' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=json.dumps(jobs), capture_output=True, text=True)
    assert done.stdout.split() == [str(len(jobs)), "False"], done.stderr


def test_every_manifest_has_its_module():
    assert [(tool.id, tool.version) for tool in all_tools()] == list(catalog.manifests())


@pytest.mark.parametrize("skipped", [[1, 1], [4]])
def test_skipped_rows_must_be_distinct_rows_of_the_table(skipped):
    input = {"criteria": minimised(1), "rows": [[1], [2]], "skipped": [{"index": at, "reason": ""} for at in skipped]}
    with pytest.raises(InvalidInput, match=f"/skipped/{len(skipped) - 1}/index"):
        check("front-sort", "1.0.0", input, Limits())
