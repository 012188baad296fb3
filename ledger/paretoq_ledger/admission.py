"""Whether new work may come in: back-pressure, quotas and idempotency keys. `lua/_limits.lua` decides."""

import hashlib
import math
from dataclasses import dataclass

from paretoq_ledger.diagnosis import ADVICE_IF_VOLATILE
from paretoq_ledger.keys import segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Store
from paretoq_runtime.settings import Settings, owners_by_key
from paretoq_specs.errors import IdempotencyMismatch, InvalidInput, QueueFull, StoreUnavailable

_SHARE_OF_SEVERAL = 0.5


@dataclass(frozen=True)
class Idempotency:
    key: str
    fingerprint: str


def idempotency_argument(owner: str, kind: str, idempotency: Idempotency | None) -> Idempotency | None:
    """As the scripts take it, with a key in Redis in place of the caller's own."""
    if idempotency is None:
        return None
    digest = hashlib.sha256(f"{kind} {idempotency.key}".encode()).hexdigest()[:32]
    return Idempotency(f"idempotency:{segment(owner)}:{digest}", idempotency.fingerprint)


def names_several_owners(settings: Settings) -> bool:
    return len(set(owners_by_key(settings.api_keys).values())) > 1


def limits_text(settings: Settings) -> str:
    """The limits on new work, as Redis keeps them. 0 is no limit.

    Where keys name several owners, each has by default half of what the service has.
    """
    owner_share = _SHARE_OF_SEVERAL if names_several_owners(settings) else 0
    owner_jobs = settings.max_owner_jobs or math.ceil(settings.max_queue_depth * owner_share)
    owner_bytes = settings.max_owner_bytes or 0
    allows_volatile = int(settings.allow_volatile_redis)
    limits = (
        settings.max_memory_share,
        owner_share,
        settings.max_queue_depth,
        owner_jobs,
        owner_bytes,
        allows_volatile,
    )
    return " ".join(map(str, limits))


class Admission:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self.limits = limits_text(settings)

    def run(self, script: str, owner: str, **arguments: object) -> Reply:
        """Run a script that stores new work for an owner. Raises the error for its refusal, if it makes one."""
        reply = self._store.ask(script, owner=segment(owner), limits=self.limits, **arguments)
        raise_if_refused(reply)
        return reply

    def check(
        self, owner: str, size: int, jobs: int = 0, copies: int = 1, idempotency: Idempotency | None = None
    ) -> str | None:
        """Refuse something large before it is sent. Returns the id of what the same request made before, if it did."""
        reply = self.run("admission_check", owner, bytes=size, jobs=jobs, copies=copies, idempotency=idempotency)
        return reply.text("id")

    def has_several_owners(self) -> bool | None:
        """By the limits that an API last sent. None if none has."""
        limits = self._store.call("GET", "terms")
        if limits is None:
            return None
        _, owner_share, *_ = limits.split()
        return float(owner_share) > 0

    def publish(self) -> None:
        """Tell the workers these limits now, rather than with the next submission."""
        self._store.run("admission_check", owner="", limits=self.limits)


def over_quota(quota: int, stored: int, size: int) -> QueueFull:
    if size > quota:
        return QueueFull(
            f"this takes {size:,} bytes, more than all of your quota of {quota:,}; send less, or have it raised"
        )
    return QueueFull(
        f"you store {stored:,} bytes, and {size:,} more would pass your quota of {quota:,}; "
        "delete finished jobs, batches, data sets, deliveries or frontiers, or prune a frontier's history"
    )


def raise_if_refused(reply: Reply) -> None:
    limit = reply.count("limit")
    held = reply.count("held")
    match reply["verdict"]:
        case "mismatch":
            raise IdempotencyMismatch("this Idempotency-Key was used for a different request; send a new key")
        case "full":
            raise QueueFull(f"the queues hold at most {limit:,} jobs, and this would pass that; try again shortly")
        case "owner_jobs":
            raise QueueFull(
                f"you have {held:,} jobs waiting, and this would pass your quota of {limit:,}; try again shortly"
            )
        case "owner_bytes":
            raise over_quota(limit, held, reply.count("bytes"))
        case "memory":
            raise QueueFull("Redis is too short of memory to take this; delete finished work, or try again later")
        case "volatile":
            raise StoreUnavailable(f"Redis could lose this, so it was not accepted; {ADVICE_IF_VOLATILE}")
        case "no_dataset":
            raise InvalidInput.at("/dataset", "the data set has just expired; upload it again")
        case "lost":
            raise StoreUnavailable("this was interrupted while being stored, and none of it was kept; send it again")
