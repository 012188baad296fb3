"""Jobs as workers see them. An attempt holds its jobs by a token, and only a current token can write."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Literal, cast
from urllib.parse import unquote

from paretoq_ledger.health import SOLVE_BUCKETS_S
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import STEP_BYTES, Argument, Store
from paretoq_runtime.packing import pack_chunks
from paretoq_specs.errors import JobFailed

# The longest that an express slot gives a job.
EXPRESS_S = 15.0
# Outcomes that end no job. A stale part is of a stage that this release never comes to, so its job starts again.
DIVIDED = "divided"
STALE = "stale"


@dataclass(frozen=True, slots=True)
class Part:
    """`tasks` is what an earlier outcome left."""

    job: str
    tasks: bytes


@dataclass(frozen=True, slots=True)
class Claimed:
    """For a tool, `input` is packed JSON, and a part has to fetch its job's. Other jobs' handlers say what theirs is.

    `stages` are those for which something was found before, in the `ran_s` that the job has run. `room` is
    how many parts it could usefully leave.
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
    room: int = 1

    @classmethod
    def of(cls, job: Reply) -> "Claimed":
        part = Part(job["parent"], job.raw("tasks")) if job["parent"] else None
        return cls(
            job["id"], unquote(job["owner"]), job["tool"], job["version"], job.raw("input"), job.number("limit"),
            job["queue"], job["stages"].split(), job.count("ran") / 1000, part, max(job.count("room"), 1),
        )  # fmt: skip

    @property
    def job_id(self) -> str:
        return self.part.job if self.part else self.id


@dataclass(slots=True)
class Outcome:
    """A result, or an error's code and message. `writes` is what a divided job has found.

    `size` is that of the result's JSON, and `kept` that of its packed `chunks`.
    """

    code: str = ""
    message: str = ""
    size: int = 0
    kept: int = 0
    chunks: list[bytes] = field(default_factory=list)
    writes: Sequence[Argument] = ()
    seconds: float = 0

    @classmethod
    def of(cls, result: bytes) -> "Outcome":
        chunks = pack_chunks(result)
        return cls(size=len(result), kept=sum(map(len, chunks)), chunks=chunks)

    @classmethod
    def without_room(cls, needs: int) -> "Outcome":
        """The job waits until there is room for that many bytes, and then runs again."""
        return cls("out_of_storage", kept=needs)

    @classmethod
    def divided(cls, limit_s: float, progress: float, found: Mapping[str, bytes], parts: list[bytes]) -> "Outcome":
        """What was found, by stage, and the parts that are left. The `progress` of a part is its gain."""
        writes: list[Argument] = [limit_s, f"{progress:.17f}", *chain[Argument](*found.items())]
        return cls(DIVIDED, kept=sum(map(len, [*found.values(), *parts])), chunks=parts, writes=writes)

    def arguments(self) -> list[Argument]:
        timing = bisect_left(SOLVE_BUCKETS_S, self.seconds), int(self.seconds * 1e6)
        lists: list[Argument] = [len(self.chunks), *self.chunks, len(self.writes), *self.writes]
        return [self.code, self.message.encode(errors="replace"), *timing, self.size, self.kept, *lists]


class Leases:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store = store
        self._lease_ms = int(lease_s * 1000)

    def claim(self, token: str, worker: str, queues: Sequence[str], chunk: int = 1) -> list[Claimed]:
        """One job, or up to `chunk` short ones of a batch. The same token gives the same jobs again."""
        found = self._store.run("lease_claim", token, worker, " ".join(queues), chunk, self._lease_ms)
        return [Claimed.of(Reply(job)) for job in found]

    def input_of(self, job: str) -> bytes:
        input = self._store.call("HGET", f"job:{job}", "input")
        if input is None:
            raise JobFailed("the job has ended")
        return cast(bytes, input)

    def found(self, job: str, stage: str) -> Iterator[bytes]:
        for start in count(0, 50):
            page = self._store.call("LRANGE", f"found:{job}:{stage}", start, start + 49)
            if not page:
                return
            yield from page

    def renew(self, token: str, id: str, progress: float | None) -> Literal["go on", "wanted", "stop"]:
        """A job must stop once it is final or given to another attempt. "wanted" is for an express slot."""
        verdict = self._store.run("lease_renew", token, id, self._lease_ms, "" if progress is None else progress)
        return cast(Literal["go on", "wanted", "stop"], verdict.decode())

    def finish(self, token: str, outcomes: Sequence[tuple[str, Outcome]]) -> int:
        """How many outcomes were recorded. The lease's other jobs go back to their queue, no attempt used."""
        arguments = [part for id, outcome in outcomes for part in (id, *self._staged(token, id, outcome).arguments())]
        return int(self._store.run("lease_finish", token, EXPRESS_S * 1000 - 500, *arguments))

    def _staged(self, token: str, id: str, outcome: Outcome) -> Outcome:
        """What is left of the outcome once a large result has been written ahead."""
        if outcome.kept <= STEP_BYTES:
            return outcome
        left = outcome.kept
        chunks = [] if outcome.code else outcome.chunks
        for number, chunk in [(0, b""), *enumerate(chunks)]:  # the first step only asks
            if self._store.run("lease_stage", token, id, number, left, chunk) != b"staged":
                return Outcome.without_room(outcome.kept)
            left -= len(chunk)
        return replace(outcome, chunks=[]) if chunks else outcome

    def promote(self, token: str, id: str) -> None:
        self._store.run("lease_promote", token, id)

    def crashed(self, token: str, cause: str) -> None:
        self._store.run("lease_crash", token, cause)

    def watch_clock(self) -> int:
        """By how many milliseconds Redis's clock has jumped since the last call, or 0."""
        return int(self._store.run("clock_watch", self._lease_ms))

    def sweep(self, outage_s: float) -> list[str]:
        """The ids of the jobs rescued. Sweeps more than `outage_s` apart start a grace period."""
        return [id.decode() for id in self._store.run("lease_sweep", self._lease_ms, int(outage_s * 1000))]

    def resume_parked(self, patience_s: float = 3600) -> int:
        """How many jobs that waited for room were queued again, or failed."""
        return int(self._store.run("room_resume", int(patience_s * 1000)))

    def reissue_tickets(self) -> int:
        return int(self._store.run("tickets_reissue"))
