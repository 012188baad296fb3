"""Jobs as workers see them. An attempt holds its jobs by a token, and only a current token can write."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Literal, cast
from urllib.parse import unquote

from paretoq_ledger.health import SOLVE_BUCKETS_S
from paretoq_ledger.keys import BROKER
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Store
from paretoq_runtime.results import PackedResult
from paretoq_specs.errors import JobFailed

# The longest that an express slot gives a job.
EXPRESS_S = 15.0

# Outcomes that end no job. A part is stale if another release split its job otherwise, and the job then starts again.
SPLIT = "divided"
STALE = "stale"

# The answer to a renewal. A job must "stop" once it is final or given to another attempt.
# An express slot is also told if another job has "wanted" it, or if its own may "stay" to the end.
Renewal = Literal["go on", "stop", "wanted", "stay"]

_SUMS_AT_ONCE = 50


@dataclass(frozen=True, slots=True)
class Part:
    """A share of a split job. `tasks` is what an earlier outcome left."""

    job: str
    tasks: bytes


@dataclass(frozen=True, slots=True)
class Claimed:
    """For a tool, `input` is packed JSON, and a part has to fetch its job's. Other jobs' handlers say what theirs is.

    A split job has partial sums for its `stages`, from the `ran_s` that it has run so far.
    """

    id: str
    owner: str
    tool: str
    version: str
    input: bytes
    time_limit_s: float | None = None
    queue: str = "long"
    stages: Sequence[str] = ()
    ran_s: float = 0
    part: Part | None = None
    parts_wanted: int = 1

    @classmethod
    def of(cls, job: Reply) -> "Claimed":
        return cls(
            id=job["id"],
            owner=unquote(job["owner"]),
            tool=job["tool"],
            version=job["version"],
            input=job.raw("input"),
            time_limit_s=job.number("limit"),
            queue=job["queue"],
            stages=job["stages"].split(),
            ran_s=job.count("ran") / 1000,
            part=Part(job["parent"], job.raw("tasks")) if job["parent"] else None,
            parts_wanted=max(job.count("parts_wanted"), 1),
        )

    @property
    def job_id(self) -> str:
        return self.part.job if self.part else self.id


@dataclass(frozen=True)
class Split:
    """The `sums` that an attempt has made, by stage, and the `parts` that are left. A part's `progress` is its gain."""

    sums: Mapping[str, bytes]
    parts: list[bytes]
    progress: float
    time_limit_s: float = 0


@dataclass(slots=True)
class Outcome:
    """A result in packed `chunks`, an error's code and message, or a split."""

    code: str = ""
    message: str = ""
    json_bytes: int = 0
    stored_bytes: int = 0
    chunks: list[bytes] = field(default_factory=list)
    split: Split | None = None
    seconds: float = 0

    @classmethod
    def of(cls, result: bytes) -> "Outcome":
        return cls.of_packed(PackedResult.of_text(result))

    @classmethod
    def of_packed(cls, result: PackedResult) -> "Outcome":
        return cls(json_bytes=result.json_bytes, stored_bytes=sum(map(len, result.chunks)), chunks=result.chunks)

    @classmethod
    def of_split(cls, split: Split) -> "Outcome":
        return cls(SPLIT, stored_bytes=sum(map(len, [*split.sums.values(), *split.parts])), split=split)

    @classmethod
    def out_of_storage(cls, needed_bytes: int) -> "Outcome":
        """The job waits until that many bytes are free, and then runs again."""
        return cls("out_of_storage", stored_bytes=needed_bytes)

    def as_argument(self, id: str) -> dict[str, object]:
        return {
            "id": id,
            "code": self.code,
            "message": bool(self.code) and self.message.encode(errors="replace"),
            "json_bytes": self.json_bytes,
            "stored_bytes": self.stored_bytes,
            "chunks": self.chunks,
            "split": self.split or False,
            "histogram_bucket": bisect_left(SOLVE_BUCKETS_S, self.seconds),
            "micros": int(self.seconds * 1e6),
        }


class Leases:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store = store
        self._lease_ms = int(lease_s * 1000)

    def claim(
        self, token: str, worker: str, queues: Sequence[str], most_jobs: int = 1, wait_s: float = 0
    ) -> list[Claimed]:
        """One job, or up to `most_jobs` short ones of a batch. The same token gives the same jobs again.

        With `wait_s`, it first takes the queues' next message itself, or waits that long for one.
        """
        messages = [BROKER + queue for queue in queues]
        run = partial(self._store.run_after_pop, messages, wait_s) if wait_s else self._store.run
        claimed = run(
            "lease_claim", token=token, worker=worker, queues=queues, most_jobs=most_jobs, lease_ms=self._lease_ms
        )
        return [Claimed.of(Reply(job)) for job in claimed]

    def input_of(self, job: str) -> bytes:
        input = self._store.call("HGET", f"job:{job}", "input")
        if input is None:
            raise JobFailed("the job has ended")
        return cast(bytes, input)

    def partial_sums(self, job: str, stage: str) -> Iterator[bytes]:
        for start in count(0, _SUMS_AT_ONCE):
            page = self._store.call("LRANGE", f"found:{job}:{stage}", start, start + _SUMS_AT_ONCE - 1)
            if not page:
                return
            yield from page

    def renew(self, token: str, id: str, progress: float | None) -> Renewal:
        reply = self._store.run("lease_renew", token=token, id=id, lease_ms=self._lease_ms, progress=progress)
        return cast(Renewal, reply.decode())

    def finish(self, token: str, outcomes: Sequence[tuple[str, Outcome]]) -> int:
        """How many outcomes were recorded. The lease's other jobs go back to their queue, no attempt used."""
        arguments = [self._staged(token, id, outcome).as_argument(id) for id, outcome in outcomes]
        # A job that an express slot gave up within this time was pushed out, and did not prove too long.
        express_ms = EXPRESS_S * 1000 - 500
        return int(self._store.run("lease_finish", token=token, express_ms=express_ms, outcomes=arguments))

    def _staged(self, token: str, id: str, outcome: Outcome) -> Outcome:
        """What is left of the outcome once a large result has been written ahead."""
        if outcome.stored_bytes <= STEP_BYTES:
            return outcome
        to_come = outcome.stored_bytes
        for number, chunk in [(0, None), *enumerate(outcome.chunks)]:  # the first step only asks
            reply = self._store.run(
                "result_stage", token=token, id=id, number=number, bytes_to_come=to_come, chunk=chunk
            )
            if reply != b"staged":
                return Outcome.out_of_storage(outcome.stored_bytes)
            to_come -= len(chunk or b"")
        return replace(outcome, chunks=[])

    def promote(self, token: str, id: str) -> None:
        self._store.run("lease_promote", token=token, id=id)

    def crashed(self, token: str, cause: str) -> None:
        self._store.run("lease_crash", token=token, cause=cause)

    def watch_clock(self) -> int:
        """By how many milliseconds Redis's clock has jumped since the last call, or 0."""
        return int(self._store.run("clock_watch", lease_ms=self._lease_ms))

    def sweep(self, outage_s: float) -> list[str]:
        """The ids of the jobs rescued. Sweeps more than `outage_s` apart start a grace period."""
        rescued = self._store.run("lease_sweep", lease_ms=self._lease_ms, outage_ms=int(outage_s * 1000))
        return [id.decode() for id in rescued]

    def end_storage_waits(self, patience_s: float = 3600) -> int:
        """How many jobs that waited for storage were queued again, or failed."""
        return int(self._store.run("storage_wait_end", give_up_ms=int(patience_s * 1000)))

    def republish_messages(self) -> int:
        return int(self._store.run("messages_republish"))
