"""Jobs as their owners see them: submitting, reading, listing and cancelling."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, cast
from urllib.parse import unquote

from paretoq_ledger.admission import Admission, Idempotency, idempotency_argument
from paretoq_ledger.keys import new_id, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Store
from paretoq_runtime.results import text_of
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.models import Job, Status, WaitingFor
from paretoq_specs.webhooks import Hook


@dataclass(frozen=True, slots=True)
class NewJob:
    """A checked job. `input` is packed JSON, and `labels` is JSON in ASCII."""

    tool: str
    version: str
    input: bytes
    short: bool
    dataset: str | None = None
    time_limit_s: float | None = None
    custom_id: str | None = None
    priority: int = 0
    webhook: Hook | None = None
    labels: str = ""

    def fields(self, queue: str) -> dict[str, object]:
        """Those of its record that other jobs may share."""
        fields = {
            "tool": self.tool,
            "version": self.version,
            "queue": queue,
            "limit": self.time_limit_s,
            "priority": self.priority,
            "datasets": self.dataset,
            "webhook": self.webhook and self.webhook.stored,
            "labels": self.labels,
            "labels_bytes": len(self.labels),
        }
        return {name: value for name, value in fields.items() if value}


@dataclass(frozen=True, slots=True)
class JobFilter:
    """Only a `batch`'s jobs, which come in order; only `single` ones; only those with `find` in an id of theirs."""

    batch: str = ""
    single: bool = False
    find: str = ""
    # Whether `find` must be all of a custom id.
    is_exact: bool = False


_ALL = JobFilter()


@dataclass(frozen=True, slots=True)
class Failure:
    code: str
    message: str

    @classmethod
    def of(cls, code: str | None, message: str) -> "Failure | None":
        return cls(code, message) if code else None


@dataclass(frozen=True, slots=True)
class StoredJob:
    """Its output is stored in `chunks` pieces. Where that is one, and was asked for, it is `only_chunk`."""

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
    only_chunk: bytes | None

    @classmethod
    def of(cls, job: Reply) -> "StoredJob":
        progress = 1.0 if job["status"] == "succeeded" else job.number("progress")
        owner_and_frontier, _, _uid = job["frontier"].partition(" ")
        return cls(
            id=job["id"],
            tool=job["tool"],
            version=job["version"],
            status=cast(Status, job["status"]),
            progress=progress and round(progress, 6),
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
            frontier=unquote(owner_and_frontier.partition(":")[2]) or None,
            chunks=job.count("chunks"),
            only_chunk=job.raw("result"),
        )

    @property
    def result(self) -> bytes | None:
        """The JSON of `only_chunk`."""
        return self.only_chunk and text_of(self.only_chunk)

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
        idempotency = idempotency_argument(owner, "job", idempotency)
        # Redis holds a command's arguments before any script can refuse them, and a copy while it stores them.
        if len(job.input) > STEP_BYTES:
            earlier = self._admission.check(owner, len(job.input), jobs=1, copies=2, idempotency=idempotency)
            if earlier:
                return self.get(owner, earlier)

        fields = job.fields(queue="short" if job.short else "long")
        reply = self._admission.run(
            "job_submit", owner, id=id or new_id(), idempotency=idempotency, input=job.input, fields=fields
        )
        return StoredJob.of(Reply(reply.raw("job")))

    def get(self, owner: str, id: str) -> StoredJob:
        reply = self._store.ask("job_read", id=id)
        if reply["owner"] != segment(owner):
            raise NotFound(f"there is no job {quote(id)}; finished jobs are kept for a limited time")
        return StoredJob.of(reply)

    def labels(self, owner: str, id: str) -> bytes:
        self.get(owner, id)  # which refuses another owner's
        return bytes(self._store.call("HGET", f"job:{id}", "labels") or b"{}")

    def result_chunks(self, id: str, count: int) -> Generator[bytes, None, None]:
        """As they are stored."""
        for number in range(count):
            chunk = self._store.call("HGET", f"job:{id}", f"out:{number}")
            if chunk is None:
                raise NotFound(f"job {id} expired while its result was being read")
            yield chunk

    def page(
        self,
        owner: str,
        statuses: Iterable[str],
        tools: Iterable[str],
        cursor: int | None,
        limit: int,
        which: JobFilter = _ALL,
    ) -> tuple[list[StoredJob], int | None]:
        """Jobs newest first, and the cursor of the next page if there may be one. A page of only some may be short."""
        reply = self._store.ask(
            "job_list",
            owner=segment(owner),
            statuses=list(statuses),
            tools=list(tools),
            limit=limit,
            cursor=cursor,
            batch=which.batch or None,
            single=which.single,
            is_exact=which.is_exact,
            find=jsontext.dumps(which.find)[1:-1].decode() or None,  # escaped as a stored custom id is
        )
        return [StoredJob.of(Reply(each)) for each in reply.raw("jobs") or ()], reply.count("next") or None

    def cancel(self, owner: str, ids: Iterable[str]) -> None:
        self._store.run("job_cancel", owner=segment(owner), ids=list(ids))
