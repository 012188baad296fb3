"""Jobs as workers see them. An attempt holds its jobs by a token, and only a current token can write."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from paretoq_ledger.frontiers import NextGeneration
from paretoq_ledger.health import SOLVE_BUCKETS_S
from paretoq_ledger.packing import pack_chunks
from paretoq_ledger.store import Argument, Store


@dataclass(frozen=True, slots=True)
class Claimed:
    """`input` is packed JSON. A recomputation has none, and names its `frontier` and that frontier's `uid`."""

    id: str
    owner: str
    tool: str
    version: str
    input: bytes
    time_limit_s: float | None = None
    frontier: str | None = None
    uid: str | None = None
    trigger: str | None = None


@dataclass(slots=True)
class Outcome:
    """A result, or an error's code and message."""

    code: str = ""
    message: str = ""
    size: int = 0
    chunks: list[bytes] = field(default_factory=list)
    generation: NextGeneration | None = None
    seconds: float = 0

    @classmethod
    def of(cls, result: bytes, generation: NextGeneration | None = None) -> "Outcome":
        return cls(size=len(result), chunks=pack_chunks(result), generation=generation)

    def arguments(self) -> list[Argument]:
        timing = bisect_left(SOLVE_BUCKETS_S, self.seconds), int(self.seconds * 1e6)
        return [self.code, self.message.encode(errors="replace"), *timing, self.size, len(self.chunks), *self.chunks]


class Leases:
    def __init__(self, store: Store, lease_s: float) -> None:
        self._store, self._lease_ms = store, int(lease_s * 1000)

    def claim(self, token: str, worker: str, queue: str, most: int = 1) -> list[Claimed]:
        """Repeating a claim with the same token gives the same jobs."""
        claimed = []
        for *texts, input in self._store.run("lease_claim", token, worker, queue, most, self._lease_ms):
            id, owner, tool, version, limit, frontier, trigger = (text.decode() if text else "" for text in texts)
            name, _, uid = frontier.partition(":")[2].partition(" ")
            details = (unquote(name), uid, trigger) if frontier else (None, None, None)
            claimed.append(Claimed(id, unquote(owner), tool, version, input, float(limit) if limit else None, *details))
        return claimed

    def renew(self, token: str, id: str, progress: float | None) -> bool:
        """False means stop: the job was cancelled, or given to another attempt."""
        return bool(self._store.run("lease_renew", token, id, self._lease_ms, "" if progress is None else progress))

    def finish(self, token: str, outcomes: Sequence[tuple[str, Outcome]]) -> int:
        """How many outcomes were recorded. The lease's other jobs go back to their queue, no attempt used."""
        arguments = [part for id, outcome in outcomes for part in (id, *outcome.arguments())]
        if outcomes and (generation := outcomes[0][1].generation):
            return int(self._store.run("generation_finish", token, *generation, *arguments))
        return int(self._store.run("lease_finish", token, *arguments))

    def promote(self, token: str, id: str) -> None:
        self._store.run("lease_promote", token, id)

    def crashed(self, token: str, cause: str) -> None:
        self._store.run("lease_crash", token, cause)

    def sweep(self, outage_s: float) -> list[str]:
        """The ids of the jobs rescued. Sweeps more than `outage_s` apart start a grace period."""
        return [id.decode() for id in self._store.run("lease_sweep", self._lease_ms, int(outage_s * 1000))]

    def reissue_tickets(self) -> int:
        return int(self._store.run("tickets_reissue"))
