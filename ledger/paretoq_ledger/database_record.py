"""What Redis knows of the frontiers' database: its identity, and how much each owner stores there."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from paretoq_ledger.admission import Admission
from paretoq_ledger.keys import segment
from paretoq_ledger.store import Store


@dataclass(frozen=True)
class QuotaUse:
    """An owner's `quota`, if it has one, and the bytes of it that are `used` in Redis."""

    quota: int | None
    used: int


class DatabaseRecord:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._limits = admission.limits

    def identity(self) -> str | None:
        return bind(self._store)

    def allowance(self, owner: str, *, for_result: bool = False) -> QuotaUse:
        reply = self._store.ask("frontier_quota", owner=segment(owner), limits=None if for_result else self._limits)
        return QuotaUse(reply.count("quota") or None, reply.count("used"))

    def frontier_bytes(self) -> dict[str, int]:
        """By owner."""
        found = self._store.call("HGETALL", "frontier_bytes")
        return {unquote(owner.decode()): int(size) for owner, size in found.items()}

    def set_frontier_bytes(self, by_owner: Mapping[str, int]) -> None:
        self._store.run("frontier_bytes", by_owner={segment(owner): size for owner, size in by_owner.items()})


def bind(store: Store, id: str | None = None, *, may_replace: bool = False) -> str | None:
    """Record `id` as the database's identity if there is none. Returns the one that then stands."""
    bound: bytes | None = store.run("database_bind", id=id, may_replace=may_replace)
    return bound.decode() if bound else None
