"""Jobs as their owners see them: submitting, reading, listing and cancelling."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import unquote

from paretoq_ledger.admission import Admission, Idempotency, idempotency_key, refuse
from paretoq_ledger.keys import new_id, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Store
from paretoq_runtime.packing import unpack
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.models import Job, Status, WaitingFor
from paretoq_specs.webhooks import Hook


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
    priority: int = 0
    webhook: Hook | None = None


@dataclass(frozen=True, slots=True)
class Which:
    """Only a `batch`'s jobs, which come in order; only `single` ones; only those with `find` in an id of theirs."""

    batch: str = ""
    single: bool = False
    find: str = ""


_ALL = Which()


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str

    @classmethod
    def of(cls, code: str | None, message: str) -> "Failure | None":
        return cls(code, message) if code else None


@dataclass(frozen=True, slots=True)
class StoredJob:
    """Its output is stored in `chunks` pieces. `result` is that output, where it is one piece and was asked for."""

    id: str
    tool: str
    version: str
    status: Status
    progress: float | None
    attempts: int
    created_at: str | None
    started_at: str | None
    finished_at: str | None
    error: Failure | None
    result_bytes: int | None
    batch_id: str | None
    custom_id: str | None
    priority: int
    waiting_for: WaitingFor | None
    ahead: int | None
    queue: str
    ran_s: float | None
    frontier: str | None
    chunks: int
    result: bytes | None

    @classmethod
    def of(cls, job: Reply) -> "StoredJob":
        return cls(
            id=job["id"],
            tool=job["tool"],
            version=job["version"],
            status=cast(Status, job["status"]),
            progress=1.0 if job["status"] == "succeeded" else (done := job.number("progress")) and round(done, 6),
            attempts=job.count("attempts"),
            created_at=job.time("created"),
            started_at=job.time("started"),
            finished_at=job.time("finished"),
            error=Failure.of(job.text("error"), job["message"]),
            result_bytes=job.count("size") or None,
            batch_id=job.text("batch"),
            custom_id=jsontext.loads(job.raw("custom_id") or b"null"),
            priority=job.count("priority"),
            waiting_for=cast(WaitingFor | None, job.text("waiting_for")),
            ahead=job.raw("ahead"),
            queue=job["queue"],
            ran_s=job.count("ran_ms") / 1000 if job["started"] else None,
            frontier=unquote(job["frontier"].partition(" ")[0].partition(":")[2]) or None,
            chunks=job.count("chunks"),
            result=job.raw("result") and unpack(job.raw("result")),
        )

    @property
    def final(self) -> bool:
        return self.finished_at is not None

    def wire(self) -> dict[str, Any]:
        """As the API shows it, without its result."""
        return {name: getattr(self, name) for name in Job.model_fields if name != "result"}


class Jobs:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def submit(
        self, owner: str, job: NewJob, idempotency: Idempotency | None = None, id: str | None = None
    ) -> StoredJob:
        key = idempotency_key(owner, "job", idempotency.key if idempotency else None)
        fingerprint = idempotency.fingerprint if idempotency else ""
        # Redis holds a command's arguments before any script can refuse them, and a copy while it stores them.
        if len(job.input) > STEP_BYTES and (
            earlier := self._admission.ask(owner, len(job.input), 1, 2, key, fingerprint)
        ):
            return self.get(owner, earlier)
        reply = self._store.ask(
            "job_submit", id or new_id(), segment(owner), key, fingerprint, self._admission.terms,
            job.tool, job.version, "short" if job.short else "long", job.dataset or "", job.time_limit_s or "",
            job.priority, job.webhook.stored if job.webhook else "", job.input,
        )  # fmt: skip
        refuse(reply["verdict"])
        return StoredJob.of(Reply(reply.raw("job")))

    def get(self, owner: str, id: str) -> StoredJob:
        reply = self._store.ask("job_read", id)
        if reply["owner"] != segment(owner):
            raise NotFound(f"there is no job {quote(id)}; finished jobs are kept for a limited time")
        return StoredJob.of(reply)

    def result_chunks(self, id: str, count: int) -> Generator[bytes, None, None]:
        for number in range(count):
            chunk = self._store.call("HGET", f"job:{id}", f"out:{number}")
            if chunk is None:
                raise NotFound(f"job {id} expired while its result was being read")
            yield unpack(chunk)

    def page(
        self,
        owner: str,
        statuses: Iterable[str],
        tools: Iterable[str],
        cursor: int | None,
        limit: int,
        which: Which = _ALL,
    ) -> tuple[list[StoredJob], int | None]:
        """Jobs newest first, and the cursor of the next page if there may be one. A page of only some may be short."""
        reply = self._store.ask(
            "job_list", segment(owner), "" if cursor is None else cursor, limit, " ".join(statuses), " ".join(tools),
            which.batch, int(which.single), jsontext.dumps(which.find)[1:-1],
        )  # fmt: skip
        return [StoredJob.of(Reply(each)) for each in reply.raw("jobs") or ()], reply.count("next") or None

    def cancel(self, owner: str, ids: Iterable[str]) -> None:
        self._store.run("job_cancel", segment(owner), *ids)
