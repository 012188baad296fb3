import io
import json
import re
from pathlib import Path

import jsonschema
import numpy as np
import pytest

from paretoq import solve
from paretoq_specs import catalog
from tests import workloads
from tests.refusals import REFUSALS

KNOWN = json.loads((Path(__file__).parent.parent / "known_answers.json").read_text())


def execute(service, tool, version, input):
    manifest = catalog.manifest(tool, version)
    response = service.http.post(manifest["execute_url"], json=input)
    assert response.status_code == 200, response.text
    jsonschema.validate(response.json(), manifest["output_schema"])
    return response.json()


def test_every_manifest_is_served_and_its_examples_hold(service):
    manifests = service.http.get("/v1/tools").json()["tools"]
    assert manifests == list(catalog.manifests().values())
    for manifest in manifests:
        assert service.http.get(manifest["execute_url"].removesuffix("/execute")).json() == manifest
        for example in manifest["examples"]:
            assert execute(service, manifest["id"], manifest["version"], example["input"]) == example["output"]


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["what"])
def test_known_answers(service, case):
    output = execute(service, case["tool"], case["version"], case["input"])
    assert {name: output[name] for name in case["output_includes"]} == case["output_includes"]


def test_each_refusal_is_422_with_a_pointer_and_makes_no_job(service):
    newest = service.http.get("/v1/jobs?limit=1").json()["jobs"]
    for tool, version, input, code, pointer in REFUSALS:
        for path, body, prefix in (
            (catalog.manifest(tool, version)["execute_url"], input, ""),
            ("/v1/jobs", workloads.job(tool, input, version), "/input"),
        ):
            response = service.http.post(path, json=body)
            problem = response.json()
            assert (response.status_code, problem["code"]) == (422, code), (tool, pointer, problem)
            assert problem["errors"][0]["pointer"] == prefix + pointer
            assert response.headers["content-type"] == "application/problem+json"
    assert [job["id"] for job in service.http.get("/v1/jobs?limit=1").json()["jobs"]] == [job["id"] for job in newest]


def test_public_hypervolumes(service, public_data):
    for line in (public_data / "hypervolume/expected.tsv").read_text().splitlines()[1:]:
        file, reference, which, expected = line.split("\t")
        blocks = re.split(r"(?m)^\s*(?:#.*)?$", (public_data / "hypervolume" / file).read_text())
        sets = [[row.split() for row in block.strip().splitlines()] for block in blocks if block.strip()]
        for rows in sets if which == "each" else [[row for each in sets for row in each]]:
            input = {"criteria": workloads.minimised(len(rows[0])), "rows": rows, "reference": reference.split()}
            volume = execute(service, "hypervolume-compute", "1.0.0", input)["hypervolume"]
            assert volume == pytest.approx(float(expected), rel=1e-9), file


def test_public_knapsacks(service, public_data):
    for line in (public_data / "knapsack/expected.tsv").read_text().splitlines()[1:]:
        file, optimum = line.split("\t")
        _, capacity, *numbers = map(int, (public_data / "knapsack" / file).read_text().split())
        items = [{"value": value, "weight": weight} for value, weight in zip(numbers[::2], numbers[1::2], strict=True)]
        output = service.client.execute("knapsack-01-solve", "2.0.0", {"items": items, "capacity": capacity})
        chosen = [items[at] for at in output["selected_indices"]]
        assert output["optimum_value"] == sum(item["value"] for item in chosen) == int(optimum), file
        assert output["total_weight"] == sum(item["weight"] for item in chosen) <= capacity


def upload(service, content, media_type="application/x-npy"):
    if isinstance(content, np.ndarray):
        np.save(file := io.BytesIO(), content)
        content = file.getvalue()
    return service.http.post("/v1/datasets", content=content, headers={"content-type": media_type})


def test_a_data_set_is_named_by_its_numbers(service):
    array = np.array([[1, 4], [2, 3], [2, 5]])
    first = upload(service, array)
    assert (first.status_code, first.json()["rows"], first.json()["columns"]) == (201, 3, 2)
    assert upload(service, np.asfortranarray(array, ">f4")).json() == first.json()
    assert upload(service, b"x,y\r\n1,4\r\n2,3.0\r\n2,5\r\n", "text/csv").json() == first.json()
    input = {"criteria": workloads.minimised(2), "dataset": first.json()["id"]}
    assert execute(service, "front-sort", "1.0.0", input)["ranks"] == [1, 1, 2]
    for wrong, pointer in (({"dataset": "0" * 64}, "/dataset"), ({"criteria": workloads.minimised(3)}, "/criteria")):
        problem = service.http.post("/v1/tools/front-sort/versions/1.0.0/execute", json=input | wrong).json()
        assert (problem["status"], problem["errors"][0]["pointer"]) == (422, pointer)


@pytest.mark.parametrize(
    "table", [(np.array([[2**53 + 1], [2**53]]),), (b"0.10000000000000000001\n1/10\n", "text/csv")], ids=["npy", "csv"]
)
def test_a_data_set_keeps_what_doubles_cannot(service, table):
    input = {"criteria": workloads.minimised(1), "dataset": upload(service, *table).json()["id"]}
    assert execute(service, "pareto-front-find", "2.0.0", input)["nondominated_indices"] == [1]


@pytest.mark.parametrize(
    ("table", "status", "says"),
    [
        ((np.array([[{}]], object),), 422, "object"),
        ((np.array([[1, np.nan]]),), 422, "row 0, column 1"),
        ((np.array([[True]]),), 422, "bool"),
        ((np.zeros(3),), 422, "dimensions"),
        ((np.zeros((1, 31)),), 422, "31 criteria"),
        ((b"\x93NUMPY\x01\x00junk",), 400, "not a .npy"),
        ((b"1,2\n3,x\n", "text/csv"), 422, "row 1, column 1"),
        ((b"1,2\n3\n", "text/csv"), 422, "row 1"),
        ((b"1\t2\n", "text/csv"), 422, "part cells with commas"),
        ((b"1,2", "text/plain"), 415, "text/csv"),
    ],
)
def test_bad_data_sets_are_refused(service, table, status, says):
    problem = upload(service, *table).json()
    assert problem["status"] == status
    assert says in problem["detail"]


def test_the_client_uploads_a_large_array_and_fetches_a_large_result(service):
    input = {"criteria": workloads.minimised(3), "rows": np.random.default_rng(0).random((60_000, 3))}
    job = service.client.wait(service.client.submit("pareto-front-find", "2.0.0", input))
    assert job.result is None
    assert job.result_bytes > 1 << 20
    assert service.client.result(job) == solve("pareto-front-find", "2.0.0", input)
    [line] = service.client.batch_results(
        service.client.wait_batch(service.client.submit_batch([workloads.job("pareto-front-find", input, "2.0.0")]))
    )
    assert line.result == service.client.result(job.id)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_the_client_takes_frames(service, library):
    frame = pytest.importorskip(library).DataFrame(
        {"name": ["p", "q", "r"], "cost": [3, 1, 2], "score": [0.9, 0.5, 0.4]}
    )
    criteria = [{"name": "score", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
    output = service.client.execute("pareto-front-find", "2.0.0", {"criteria": criteria, "rows": frame})
    assert output["excluded"] == [{"index": 2, "dominated_by": 1}]
