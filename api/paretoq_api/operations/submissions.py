"""From a request's bytes to accepted jobs."""

import hashlib
import io
import json
import sys
from functools import cache, partial
from itertools import islice
from typing import Any

from paretoq_api.operations import Desk
from paretoq_engine.tools import check
from paretoq_engine.tools.submission import Datasets
from paretoq_ledger.admission import Idempotency
from paretoq_ledger.batches import StoredBatch
from paretoq_ledger.jobs import NewJob, StoredJob
from paretoq_ledger.packing import pack
from paretoq_runtime.settings import Settings
from paretoq_specs import catalog, jsontext
from paretoq_specs.errors import MAX_FAULTS, BadInput, InvalidInput, LimitExceeded, MalformedRequest, NotFound, quote
from paretoq_specs.schemas import Schema, record

_FIELDS: dict[str, dict[str, Any]] = {
    "tool": {"type": "string"},
    "version": {"type": "string"},
    "input": {"type": "object"},
    "time_limit_s": {"type": ["number", "null"], "exclusiveMinimum": 0},
}
JOB_SCHEMA = record(["tool", "version", "input"], **_FIELDS)
_ENTRY_SCHEMA = record(
    ["tool", "version", "input"], **_FIELDS, custom_id={"type": ["string", "null"], "maxLength": 1000}
)
BATCH_SCHEMA = record(["jobs"], jobs={"type": "array", "minItems": 1, "items": _ENTRY_SCHEMA})
_JOB, _ENTRY = Schema(JOB_SCHEMA), Schema(_ENTRY_SCHEMA)
_BATCH = Schema(record(["jobs"], jobs={"type": "array", "minItems": 1}))


def effort_of(body: bytes) -> int:
    """A body's size, unless it may make the check read a whole data set, which can be any size."""
    reads_table = b'"dataset"' in body and (b'"constraints"' in body or b'"exact"' in body)
    return sys.maxsize if reads_table else len(body)


def submit_job(desk: Desk, owner: str, body: bytes, key: str | None) -> StoredJob:
    request = jsontext.parse(body, desk.settings)
    _JOB.check(request)
    job = _requested_job(request, desk.settings, partial(desk.ledger.datasets.outline, owner))
    return desk.ledger.jobs.submit(owner, job, _idempotency(key, request))


def submit_input(desk: Desk, owner: str, tool: str, version: str, body: bytes, key: str | None, id: str) -> StoredJob:
    catalog.manifest(tool, version)
    document = jsontext.parse(body, desk.settings)
    task = check(tool, version, document, desk.settings, partial(desk.ledger.datasets.outline, owner))
    job = NewJob(tool, version, pack(jsontext.dumps(document)), task.short, task.dataset)
    return desk.ledger.jobs.submit(
        owner, job, _idempotency(key, {"tool": tool, "version": version, "input": document}), id
    )


def submit_batch(desk: Desk, owner: str, body: bytes, key: str | None, as_lines: bool) -> StoredBatch:
    """Every job is checked before any is stored, and the faults of several are reported together."""
    settings, datasets = desk.settings, cache(partial(desk.ledger.datasets.outline, owner))
    entries: list[tuple[int | None, Any]]
    if as_lines:
        lines = ((number, line.rstrip(b"\n")) for number, line in enumerate(io.BytesIO(body), 1) if line.strip())
        entries = list(islice(lines, settings.max_batch_jobs))
        count = len(entries) + sum(1 for _ in lines)
        _BATCH.check({"jobs": [0] * min(len(entries), 1)})
    else:
        _BATCH.check(document := jsontext.parse(body, settings))
        entries = [(None, entry) for entry in document["jobs"][: settings.max_batch_jobs]]
        count = len(document["jobs"])
    if count > settings.max_batch_jobs:
        raise LimitExceeded.at("/jobs", f"there are {count:,} jobs; a batch takes {settings.max_batch_jobs:,}")
    requests, jobs, refusals = [], [], list[BadInput]()
    for at, (line, entry) in enumerate(entries):
        try:
            requests.append(request := jsontext.parse(entry, settings) if as_lines else entry)
            _ENTRY.check(request)
            jobs.append(_requested_job(request, settings, datasets))
        except (InvalidInput, MalformedRequest) as error:
            refusals.append(error.under(f"/jobs/{at}", line))
            if len(refusals) == MAX_FAULTS:
                break
    if refusals:
        raise type(refusals[0]).of([fault for refusal in refusals for fault in refusal.errors])
    return desk.ledger.batches.submit(owner, jobs, _idempotency(key, requests))


def _requested_job(request: dict[str, Any], settings: Settings, datasets: Datasets) -> NewJob:
    tool, version, limit = request["tool"], request["version"], request.get("time_limit_s")
    if limit and limit > settings.max_time_limit_s:
        raise LimitExceeded.at(
            "/time_limit_s", f"{quote(limit)} is too long; the most is {settings.max_time_limit_s:g}"
        )
    try:
        task = check(tool, version, request["input"], settings, datasets)
    except NotFound as error:  # here the tool is a field of the body, not the route
        raise InvalidInput(error.detail, error.errors) from None
    except InvalidInput as error:
        raise error.under("/input") from None
    packed = pack(jsontext.dumps(request["input"]))
    return NewJob(tool, version, packed, task.short, task.dataset, limit, request.get("custom_id"))


def _idempotency(key: str | None, request: object) -> Idempotency | None:
    """The fingerprint is of what the request says, not of its spacing or the order of its keys."""
    if key is None:
        return None
    return Idempotency(key, hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:32])
