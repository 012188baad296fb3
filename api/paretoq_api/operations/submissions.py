"""From a request's bytes to accepted jobs."""

import hashlib
import io
import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from paretoq_api.operations import OperationContext
from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.tables import TableSummary
from paretoq_engine.tools import check
from paretoq_engine.tools.submission import Datasets
from paretoq_ledger.admission import Idempotency
from paretoq_ledger.batches import StoredBatch
from paretoq_ledger.jobs import NewJob, StoredJob
from paretoq_runtime.packing import pack
from paretoq_runtime.settings import Settings
from paretoq_specs import catalog, jsontext, strict_json
from paretoq_specs.errors import MAX_FAULTS, BadInput, InvalidInput, LimitExceeded, MalformedRequest, NotFound, quote
from paretoq_specs.labels import LABELS_SCHEMA
from paretoq_specs.large_json.lazy import elements, fully_parsed, slices, sorted_json
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.large_json.spans import Text
from paretoq_specs.models import MOST_PRIORITY
from paretoq_specs.schemas import Schema, record
from paretoq_specs.webhooks import HOOK_SCHEMA, Hook, checked_hook

_THREAD_S = 0.05
_THREAD_ROWS = 5000
_DATASETS_KEPT = 4

_PRIORITY = {"type": ["integer", "null"], "minimum": -MOST_PRIORITY, "maximum": MOST_PRIORITY}
_WEBHOOK = {**HOOK_SCHEMA, "type": ["object", "null"]}
_FIELDS: dict[str, dict[str, Any]] = {
    "tool": {"type": "string"},
    "version": {"type": "string"},
    "input": {"type": "object"},
    "time_limit_s": {"type": ["number", "null"], "exclusiveMinimum": 0},
    "priority": _PRIORITY,
    "webhook": _WEBHOOK,
}
JOB_SCHEMA = record(["tool", "version", "input"], **_FIELDS, labels=LABELS_SCHEMA)
_ENTRY_SCHEMA = record(
    ["tool", "version", "input"], **_FIELDS, custom_id={"type": ["string", "null"], "maxLength": 1000}
)
BATCH_SCHEMA = record(
    ["jobs"], jobs={"type": "array", "minItems": 1, "items": _ENTRY_SCHEMA}, priority=_PRIORITY, webhook=_WEBHOOK
)
_JOB = Schema(JOB_SCHEMA)
_ENTRY = Schema(_ENTRY_SCHEMA)
_BATCH = Schema(record(["jobs"], jobs={"type": "array", "minItems": 1}, priority=_PRIORITY, webhook=_WEBHOOK))


def submit_job(context: OperationContext, owner: str, body: Text, key: str | None) -> StoredJob:
    with context.checking(len(body)):
        request = _parsed(context, body)
        job = _requested_job(request, _JOB, context.settings, _datasets(context, owner))
        idempotency = _idempotency(key, sorted_json(request))
    return context.ledger.jobs.submit(owner, job, idempotency)


def submit_input(
    context: OperationContext,
    owner: str,
    body: Text,
    tool: str,
    version: str,
    key: str | None,
    id: str,
    priority: int = 0,
) -> StoredJob:
    catalog.manifest(tool, version)
    with context.checking(len(body)):
        document = _parsed(context, body)
        task = check(tool, version, document, context.settings, _datasets(context, owner))
        request: dict[str, Any] = {"tool": tool, "version": version, "input": document}
        if priority:
            request["priority"] = priority
        idempotency = _idempotency(key, sorted_json(request))
    job = NewJob(tool, version, pack(jsontext.dumps(document)), task.short, task.dataset, priority=priority)
    return context.ledger.jobs.submit(owner, job, idempotency, id)


def _parsed(context: OperationContext, body: Text) -> Any:
    """A body that is checked on a thread holds little JSON, however long its inline table is."""
    if context.has_own_process:
        return parse_lazily(body, context.settings)
    return strict_json.parse(body[:], context.settings)


@dataclass(frozen=True)
class _BatchRequest:
    """Each entry is a job. In JSON Lines it is still text, and has the number of its line."""

    entries: Iterator[tuple[int | None, Any]]
    priority: int
    webhook: Hook | None = None


def submit_batch(
    context: OperationContext, owner: str, body: Text, key: str | None, as_lines: bool, priority: int = 0
) -> StoredBatch:
    """Every job is checked before any is stored, and the faults of several are reported together."""
    settings = context.settings
    datasets = _datasets(context, owner)
    read_batch = _batch_of_lines if as_lines else _batch_of_json
    began = time.thread_time()
    jobs: list[NewJob] = []
    refusals: list[BadInput] = []
    fingerprint = hashlib.sha256()

    with context.checking(len(body)):
        batch = read_batch(body, settings, priority)
        for at, (line, entry) in enumerate(batch.entries):
            if not context.has_own_process and time.thread_time() - began > _THREAD_S:
                context.require_process()
            try:
                request = parse_lazily(entry, settings) if as_lines else entry
                jobs.append(_requested_job(request, _ENTRY, settings, datasets, batch.priority))
            except (InvalidInput, MalformedRequest) as error:
                refusals.append(error.under(f"/jobs/{at}", line))
                if len(refusals) == MAX_FAULTS:
                    break
                continue
            if key:
                _update(fingerprint, chain([", " if at else "["], sorted_json(request)))

    if refusals:
        raise type(refusals[0]).of([fault for refusal in refusals for fault in refusal.errors])
    ending = ["]", str(batch.priority or ""), batch.webhook.stored if batch.webhook else ""]
    return context.ledger.batches.submit(owner, jobs, _idempotency(key, ending, fingerprint), batch.webhook)


def _batch_of_json(body: Text, settings: Settings, priority: int) -> _BatchRequest:
    document = parse_lazily(body, settings)
    webhook = _webhook(document, settings)
    _BATCH.check(document)
    document = fully_parsed(document, but=["jobs"])
    jobs = document["jobs"]
    _check_count(len(jobs), f"{len(jobs):,}", settings)
    return _BatchRequest(((None, entry) for entry in elements(jobs)), _priority_of(document, priority), webhook)


def _priority_of(request: dict[str, Any], default: int) -> int:
    return default if request.get("priority") is None else int(request["priority"])


def _batch_of_lines(body: Text, settings: Settings, priority: int) -> _BatchRequest:
    count = sum(1 for _ in islice(_numbered_lines(body), settings.max_batch_jobs + 1))
    if not count:
        _BATCH.check({"jobs": []})  # for the same refusal as an empty batch in JSON gets
    _check_count(count, f"over {settings.max_batch_jobs:,}", settings)
    return _BatchRequest(_numbered_lines(body), priority)


def _numbered_lines(body: Text) -> Iterator[tuple[int, bytes]]:
    stream = io.BytesIO(body) if isinstance(body, bytes) else body
    stream.seek(0)
    for number, line in enumerate(iter(stream.readline, b""), 1):
        if line.strip():
            yield number, line.rstrip(b"\n")


def _webhook(request: Any, settings: Settings) -> Hook | None:
    """Before the schema, whose messages would show a secret."""
    given = next((part["webhook"] for _, part in slices(request) if isinstance(part, dict) and "webhook" in part), None)
    return None if given is None else checked_hook(given, settings.webhook_hosts, "/webhook")


def _check_count(count: int, shown: str, settings: Settings) -> None:
    if count > settings.max_batch_jobs:
        raise LimitExceeded.at("/jobs", f"there are {shown} jobs; a batch takes {settings.max_batch_jobs:,}")


def _datasets(context: OperationContext, owner: str) -> Datasets:
    """A batch's jobs share the last few that were read. The cells of a large one are not read on a thread."""

    @lru_cache(_DATASETS_KEPT)
    def find(id: str) -> TableSummary | None:
        stored = context.ledger.datasets.summary(owner, id)
        if stored is None or stored.rows <= _THREAD_ROWS:
            return stored

        def columns() -> Sequence[Column]:
            context.require_process()
            return stored.columns

        return TableSummary(stored.rows, stored.width, columns, stored.bounds)

    return find


def _requested_job(request: Any, schema: Schema, settings: Settings, datasets: Datasets, priority: int = 0) -> NewJob:
    webhook = _webhook(request, settings)
    schema.check(request)
    request = fully_parsed(request, but=["input"])
    tool = request["tool"]
    version = request["version"]
    limit = request.get("time_limit_s")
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
    [text] = jsontext.lines([request["input"]])
    return NewJob(
        tool=tool,
        version=version,
        input=pack(text),
        short=task.short,
        dataset=task.dataset,
        time_limit_s=limit,
        custom_id=request.get("custom_id"),
        priority=_priority_of(request, priority),
        webhook=webhook,
        labels=json.dumps(request["labels"], separators=(",", ":")) if request.get("labels") else "",
    )


def _idempotency(key: str | None, text: Iterable[str], begun: "hashlib._Hash | None" = None) -> Idempotency | None:
    """The fingerprint is of the request's `sorted_json`, so that its spacing and the order of its keys do not count."""
    if key is None:
        return None
    fingerprint = begun or hashlib.sha256()
    _update(fingerprint, text)
    return Idempotency(key, fingerprint.hexdigest()[:32])


def _update(fingerprint: "hashlib._Hash", text: Iterable[str]) -> None:
    for piece in text:
        fingerprint.update(piece.encode())
