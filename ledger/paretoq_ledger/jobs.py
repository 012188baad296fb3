"""Jobs as their owners see them: submitting, reading, listing and cancelling."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from paretoq_ledger.admission import Admission, Idempotency, idempotency_key
from paretoq_ledger.keys import new_id, segment
from paretoq_ledger.packing import unpack
from paretoq_ledger.store import Store
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.times import stamp


@dataclass(frozen=True, slots=True)
class NewJob:
    """A checked job. `input` is packed JSON."""

    tool: str
    version: str
    input: bytes
    short: bool
    dataset: str | None = None
    time_limit_s: float | None = None
    custom_id: str | None = None


@dataclass(frozen=True, slots=True)
class StoredJob:
    """`fields` is the job on the wire, without its result. `result` is that, where it is a single chunk."""

    fields: dict[str, Any]
    owner: str
    chunks: int
    result: bytes | None = None

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def final(self) -> bool:
        return self.fields["finished_at"] is not None


def stored_job(reply: Sequence[bytes | None], result: bytes | None = None) -> StoredJob:
    (
        owner,
        tool,
        version,
        status,
        progress,
        attempts,
        created,
        started,
        finished,
        code,
        message,
        size,
        chunks,
        batch,
        custom,
        id,
    ) = (field and field.decode() for field in reply)
    fields = {
        "id": id,
        "tool": tool,
        "version": version,
        "status": status,
        "progress": 1.0 if status == "succeeded" else float(progress) if progress else None,
        "attempts": int(attempts or 0),
        "created_at": stamp(created),
        "started_at": stamp(started),
        "finished_at": stamp(finished),
        "error": {"code": code, "message": message} if code else None,
        "result_bytes": int(size) if size else None,
        "batch_id": batch,
        "custom_id": jsontext.loads(custom.encode()) if isinstance(custom, str) else None,
    }
    return StoredJob(fields, str(owner), int(chunks or 0), result and unpack(result))


class Jobs:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._admission = store, admission

    def submit(
        self, owner: str, job: NewJob, idempotency: Idempotency | None = None, id: str | None = None
    ) -> StoredJob:
        room = self._admission.room(len(job.input))
        key = idempotency_key(owner, "job", idempotency.key if idempotency else None)
        verdict, *found = self._store.run(
            "job_submit", id or new_id(), segment(owner), key, idempotency.fingerprint if idempotency else "", room,
            job.tool, job.version, "short" if job.short else "long", job.dataset or "", job.time_limit_s or "",
            job.input,
        )  # fmt: skip
        self._admission.refuse(verdict, room)
        return stored_job(found[0])

    def get(self, owner: str, id: str) -> StoredJob:
        reply, result = self._store.run("job_read", id)
        if reply[0] != segment(owner).encode():
            raise NotFound(f"there is no job {quote(id)}; finished jobs are kept for a limited time")
        return stored_job(reply, result)

    def result_chunks(self, id: str, count: int) -> Iterator[bytes]:
        for number in range(count):
            if (chunk := self._store.call("HGET", f"job:{id}", f"out:{number}")) is None:
                raise NotFound(f"job {id} expired while its result was being read")
            yield unpack(chunk)

    def page(
        self, owner: str, statuses: Iterable[str], tools: Iterable[str], before: int | None, limit: int
    ) -> tuple[list[StoredJob], int | None]:
        """Jobs newest first, and the `before` of the next page if there is one."""
        start = "+inf" if before is None else f"({before}"
        found = self._store.run("job_list", segment(owner), start, limit + 1, " ".join(statuses), " ".join(tools))
        return [stored_job(reply) for _, reply in found[:limit]], int(found[limit - 1][0]) if len(
            found
        ) > limit else None

    def cancel(self, owner: str, ids: Iterable[str]) -> None:
        self._store.run("job_cancel", segment(owner), *ids)
