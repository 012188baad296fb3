"""Whether new work may come in: back-pressure, quotas and idempotency keys. `lua/_room.lua` decides."""

import hashlib
import math
from dataclasses import dataclass

from paretoq_ledger.diagnosis import MEND_VOLATILE
from paretoq_ledger.keys import segment
from paretoq_ledger.store import Store
from paretoq_runtime.settings import Settings, owners_by_key
from paretoq_specs.errors import IdempotencyMismatch, InvalidInput, QueueFull, StoreUnavailable

_SHARE_OF_SEVERAL = 0.5


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str


def idempotency_key(owner: str, kind: str, key: str | None) -> str:
    if key is None:
        return ""
    return f"idempotency:{segment(owner)}:{hashlib.sha256(f'{kind} {key}'.encode()).hexdigest()[:32]}"


def names_several_owners(settings: Settings) -> bool:
    return len(set(owners_by_key(settings.api_keys).values())) > 1


def terms_of(settings: Settings) -> str:
    """The limits on new work, as the scripts take them. 0 is no limit.

    Where keys name several owners, each has by default half of what the service has.
    """
    share = _SHARE_OF_SEVERAL if names_several_owners(settings) else 0
    jobs = settings.max_owner_jobs or math.ceil(settings.max_queue_depth * share)
    limits = (settings.max_memory_share, share, settings.max_queue_depth, jobs, settings.max_owner_bytes or 0)
    return " ".join(map(str, [*limits, int(settings.allow_volatile_redis)]))


class Admission:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self.terms = terms_of(settings)

    def ask(
        self, owner: str, size: int, jobs: int = 0, copies: int = 1, key: str = "", fingerprint: str = ""
    ) -> str | None:
        """Refuse something large before it is sent. Returns the id of what the same request made before, if it did."""
        reply = self._store.ask("room_ask", key, fingerprint, self.terms, segment(owner), size, jobs, copies)
        refuse(reply["verdict"])
        return reply.text("id")

    def has_several_owners(self) -> bool | None:
        """By the terms that an API last sent. None if none has."""
        terms = self._store.call("GET", "terms")
        return None if terms is None else float(terms.split()[1]) > 0

    def publish(self) -> None:
        """Tell the workers these terms now, rather than with the next submission."""
        self._store.run("room_ask", "", "", self.terms, "", 0, 0, 1)


def over_quota(quota: int, stored: int, size: int) -> QueueFull:
    if size > quota:
        return QueueFull(
            f"this takes {size:,} bytes, more than all of your quota of {quota:,}; send less, or have it raised"
        )
    return QueueFull(
        f"you store {stored:,} bytes, and {size:,} more would pass your quota of {quota:,}; "
        "delete finished jobs, batches, data sets, deliveries or frontiers, or prune a frontier's history"
    )


def refuse(verdict: str | bytes) -> None:
    """Raise the error that a script's verdict stands for, if any."""
    word, *figures = (verdict if isinstance(verdict, str) else verdict.decode()).split()
    match word, [f"{int(figure):,}" for figure in figures]:
        case "mismatch", _:
            raise IdempotencyMismatch("this Idempotency-Key was used for a different request; send a new key")
        case "full", [most]:
            raise QueueFull(f"the queues hold at most {most} jobs, and this would pass that; try again shortly")
        case "owner_jobs", [most, now]:
            raise QueueFull(f"you have {now} jobs waiting, and this would pass your quota of {most}; try again shortly")
        case "owner_bytes", _:
            raise over_quota(*map(int, figures))
        case "memory", _:
            raise QueueFull("Redis is too short of memory to take this; delete finished work, or try again later")
        case "volatile", _:
            raise StoreUnavailable(f"Redis could lose this, so it was not accepted; {MEND_VOLATILE}")
        case "no_dataset", _:
            raise InvalidInput.at("/dataset", "the data set has just expired; upload it again")
        case "lost", _:
            raise StoreUnavailable("this was interrupted while being stored, and none of it was kept; send it again")
