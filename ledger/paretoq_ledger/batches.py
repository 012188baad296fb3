"""Batches. Their jobs are written in slices where nobody can find them, then accepted in one step."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import groupby

from paretoq_ledger.admission import Admission, Idempotency, idempotency_argument
from paretoq_ledger.footprint import BATCH_BYTES, DELIVERY_BYTES, JOB_BYTES, footprint
from paretoq_ledger.jobs import Failure, Jobs, NewJob
from paretoq_ledger.keys import new_id, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Store
from paretoq_runtime.packing import even_slices
from paretoq_runtime.results import text_of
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


def _shared_fields(job: NewJob) -> dict[str, object]:
    return job.fields(queue="batch" if job.short else "long")


def _bytes_of(job: NewJob) -> int:
    return JOB_BYTES + footprint(len(job.input)) + (DELIVERY_BYTES if job.webhook else 0)


class Batches:
    def __init__(self, store: Store, admission: Admission, jobs: Jobs) -> None:
        self._store = store
        self._admission = admission
        self._jobs = jobs

    def submit(
        self, owner: str, jobs: Sequence[NewJob], idempotency: Idempotency | None = None, webhook: Hook | None = None
    ) -> StoredBatch:
        idempotency = idempotency_argument(owner, "batch", idempotency)
        sizes = list(map(_bytes_of, jobs))
        earlier = self._admission.check(owner, BATCH_BYTES + sum(sizes), len(jobs), idempotency=idempotency)
        if earlier:
            return self.get(owner, earlier)

        id = new_id()
        groups = self._stage(id, owner, jobs, sizes)
        reply = self._admission.run(
            "batch_accept",
            owner,
            id=id,
            idempotency=idempotency,
            datasets=" ".join({job.dataset for job in jobs if job.dataset}),
            webhook=webhook and webhook.stored,
            groups=groups,
        )
        return self.get(owner, reply["id"])

    def _stage(self, id: str, owner: str, jobs: Sequence[NewJob], sizes: Sequence[int]) -> list[dict[str, object]]:
        """Returns the groups that `batch_accept` puts into their queues."""
        numbers_by_kind = defaultdict[tuple[object, object, object], list[int]](list)
        for start, stop in even_slices(sizes, 3 * STEP_BYTES):
            groups = []
            for fields, neighbours in groupby(range(start, stop), lambda number: _shared_fields(jobs[number])):
                numbers = list(neighbours)
                numbers_by_kind[fields["tool"], fields["queue"], fields.get("priority", 0)] += numbers
                groups.append(
                    {
                        "first": numbers[0],
                        "fields": fields,
                        "custom_ids": [jsontext.dumps(jobs[number].custom_id).decode() for number in numbers],
                        "inputs": [jobs[number].input for number in numbers],
                    }
                )
            self._admission.run(
                "batch_stage", owner, id=id, total=len(jobs), bytes=sum(sizes[start:stop]), groups=groups
            )
        return [
            {"tool": tool, "queue": queue, "priority": priority, "numbers": numbers}
            for (tool, queue, priority), numbers in numbers_by_kind.items()
        ]

    def get(self, owner: str, id: str) -> StoredBatch:
        found = self._read(owner, [id])
        if not found:
            raise NotFound(f"there is no batch {quote(id)}; finished batches are kept for a limited time")
        return found[0]

    def page(self, owner: str, before: int | None, limit: int) -> tuple[list[StoredBatch], int | None]:
        """Newest first, and the `before` of the next page."""
        sequence_numbers = self._store.newest_first(f"batches:{segment(owner)}", before, limit + 1)
        ids = list(sequence_numbers)[:limit]
        has_more = len(sequence_numbers) > limit
        return self._read(owner, ids), sequence_numbers[ids[-1]] if has_more else None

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
            for id, batch in zip(ids, map(Reply, self._store.run("batch_read", ids=ids)), strict=True)
            if batch["owner"] == segment(owner) and batch["status"] in ("running", "finished")
        ]

    def cancel(self, owner: str, id: str) -> StoredBatch:
        batch = self.get(owner, id)
        if batch.final:
            return batch
        for stop in range(batch.total, 0, -_SLICE):  # from the back, away from the workers
            self._jobs.cancel(owner, [f"{id}-{number}" for number in range(max(stop - _SLICE, 0), stop)])
        return self.get(owner, id)

    def result_lines(self, id: str, total: int, first: int = 0) -> Generator[bytes, None, None]:
        """JSON Lines in input order, in pieces of bounded size."""
        while first < total:
            page = self._store.run("batch_results", id=id, start=first, stop=min(first + _SLICE, total))
            pieces = []
            for number, job in enumerate(map(Reply, page), first):
                status = job.raw("status")
                if status is None:
                    raise NotFound(f"batch {id} expired while its results were being read")
                head = job.raw("custom_id"), id.encode(), number, status
                pieces.append(b'{"custom_id":%b,"job_id":"%b-%d","status":"%b"' % head)
                chunks = job.count("chunks")
                if chunks == 1:
                    pieces += [b',"result":', text_of(job.raw("out:0"))]
                elif chunks:
                    yield b"".join(pieces) + b',"result":'
                    yield from map(text_of, self._jobs.result_chunks(f"{id}-{number}", chunks))
                    pieces = []
                elif job["error"] or status == b"cancelled":
                    error = Failure(job["error"] or "cancelled", job["message"] or "the job was cancelled")
                    pieces += [b',"error":', jsontext.dumps(error)]
                pieces.append(b"}\n")
            yield b"".join(pieces)
            first += len(page)
