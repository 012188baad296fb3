"""Batches. Their jobs are written in slices where nobody can find them, then accepted in one step."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from paretoq_ledger.admission import Admission, Idempotency, idempotency_key, refuse
from paretoq_ledger.footprint import BATCH_BYTES, DELIVERY_BYTES, JOB_BYTES, footprint
from paretoq_ledger.jobs import Failure, Jobs, NewJob
from paretoq_ledger.keys import new_id, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Argument, Store
from paretoq_runtime.packing import runs, unpack
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.models import STATUSES
from paretoq_specs.webhooks import Hook

_SLICE = 1000


@dataclass(frozen=True, slots=True)
class StoredBatch:
    id: str
    status: str
    total: int
    counts: dict[str, int]
    created_at: str | None
    finished_at: str | None

    @property
    def final(self) -> bool:
        return self.status == "finished"


class _Kind(NamedTuple):
    """What a run of a batch's jobs share, as `batch_stage` takes it."""

    tool: str
    version: str
    queue: str
    time_limit_s: str
    priority: str
    dataset: str
    webhook: str


def _kind_of(job: NewJob) -> _Kind:
    queue = "batch" if job.short else "long"
    webhook = job.webhook.stored if job.webhook else ""
    return _Kind(
        job.tool, job.version, queue, str(job.time_limit_s or ""), str(job.priority), job.dataset or "", webhook
    )


class Batches:
    def __init__(self, store: Store, admission: Admission, jobs: Jobs) -> None:
        self._store = store
        self._admission = admission
        self._jobs = jobs

    def submit(
        self, owner: str, jobs: Sequence[NewJob], idempotency: Idempotency | None = None, webhook: Hook | None = None
    ) -> StoredBatch:
        key = idempotency_key(owner, "batch", idempotency.key if idempotency else None)
        fingerprint = idempotency.fingerprint if idempotency else ""
        sizes = [JOB_BYTES + footprint(len(job.input)) + (DELIVERY_BYTES if job.webhook else 0) for job in jobs]
        earlier = self._admission.ask(owner, BATCH_BYTES + sum(sizes), len(jobs), 1, key, fingerprint)
        if earlier:
            return self.get(owner, earlier)
        id = new_id()
        datasets = " ".join({job.dataset for job in jobs if job.dataset})
        groups = self._stage(id, owner, jobs, sizes)
        terms = self._admission.terms
        reply = self._store.ask(
            "batch_accept",
            id,
            segment(owner),
            key,
            fingerprint,
            terms,
            datasets,
            webhook.stored if webhook else "",
            *groups,
        )
        refuse(reply["verdict"])
        return self.get(owner, reply["id"])

    def _stage(self, id: str, owner: str, jobs: Sequence[NewJob], sizes: Sequence[int]) -> list[str]:
        groups = defaultdict[tuple[str, ...], list[str]](list)
        terms = self._admission.terms
        for first, end in runs(sizes, 3 * STEP_BYTES):
            fields: list[Argument] = []
            for kind, members in groupby(range(first, end), lambda number: _kind_of(jobs[number])):
                groups[kind.tool, kind.queue, kind.priority] += map(str, numbers := list(members))
                fields += *kind, len(numbers)
                for number in numbers:
                    fields += jsontext.dumps(jobs[number].custom_id), jobs[number].input
            size = sum(sizes[first:end])
            refuse(self._store.run("batch_stage", id, segment(owner), terms, len(jobs), first, size, *fields))
        return [part for group, numbers in groups.items() for part in (*group, " ".join(numbers))]

    def get(self, owner: str, id: str) -> StoredBatch:
        for batch in self._read(owner, [id]):
            return batch
        raise NotFound(f"there is no batch {quote(id)}; finished batches are kept for a limited time")

    def page(self, owner: str, before: int | None, limit: int) -> tuple[list[StoredBatch], int | None]:
        key = f"batches:{segment(owner)}"
        start = "+inf" if before is None else f"({before}"
        ids = [id.decode() for id in self._store.call("ZREVRANGEBYSCORE", key, start, "-inf", "LIMIT", 0, limit + 1)]
        after = self._store.call("ZSCORE", key, ids[limit - 1]) if len(ids) > limit else None
        return self._read(owner, ids[:limit]), after and int(after)

    def _read(self, owner: str, ids: list[str]) -> list[StoredBatch]:
        return [
            StoredBatch(
                id=id,
                status=batch["status"],
                total=batch.count("total"),
                counts={status: batch.count(status) for status in STATUSES},
                created_at=batch.time("created"),
                finished_at=batch.time("finished"),
            )
            for id, batch in zip(ids, map(Reply, self._store.run("batch_read", *ids)), strict=True)
            if batch["owner"] == segment(owner) and batch["status"] in ("running", "finished")
        ]

    def cancel(self, owner: str, id: str) -> StoredBatch:
        batch = self.get(owner, id)
        total = 0 if batch.final else batch.total
        for end in range(total, 0, -_SLICE):  # from the back, away from the workers
            self._jobs.cancel(owner, (f"{id}-{number}" for number in range(max(end - _SLICE, 0), end)))
        return self.get(owner, id)

    def result_lines(self, id: str, total: int, first: int = 0) -> Generator[bytes, None, None]:
        """JSON Lines in input order, in pieces of bounded size."""
        while first < total:
            page = self._store.run("batch_results", id, first, min(first + _SLICE, total))
            pieces = []
            for number, job in enumerate(map(Reply, page), first):
                status = job.raw("status")
                if status is None:
                    raise NotFound(f"batch {id} expired while its results were being read")
                head = job.raw("custom_id"), id.encode(), number, status
                pieces.append(b'{"custom_id":%b,"job_id":"%b-%d","status":"%b"' % head)
                chunks = job.count("chunks")
                if chunks == 1:
                    pieces += b',"result":', unpack(job.raw("out:0"))
                elif chunks:
                    yield b"".join(pieces) + b',"result":'
                    yield from self._jobs.result_chunks(f"{id}-{number}", chunks)
                    pieces = []
                elif job["error"] or status == b"cancelled":
                    error = Failure(job["error"] or "cancelled", job["message"] or "the job was cancelled")
                    pieces += b',"error":', jsontext.dumps(error)
                pieces.append(b"}\n")
            yield b"".join(pieces)
            first += len(page)
