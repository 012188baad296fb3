"""What is wrong with a service. `doctor`, /readyz and /v1/status all report these findings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from paretoq_runtime.settings import Settings
from paretoq_specs.limits import MIB
from paretoq_specs.models import Finding, ServiceStatus

_STALE_S = 300
ADVICE_IF_VOLATILE = (
    "start Redis with `--appendonly yes --appendfsync always --maxmemory-policy noeviction`, "
    "or set PARETOQ_ALLOW_VOLATILE_REDIS=true if jobs may be lost"
)


@dataclass(frozen=True)
class Server:
    """What Redis tells of itself. `info` is empty, and `fsync` None, where it does not allow the question."""

    info: Mapping[str, Any]
    fsync: str | None
    may_publish: bool
    write_refusal: str | None

    @property
    def durability(self) -> Literal["yes", "no", "unknown"]:
        if any(self._risks()):
            return "no"
        return "yes" if self.info and self.fsync else "unknown"

    @property
    def volatility(self) -> str | None:
        """How, by its own word, it would lose jobs in ordinary running or at a restart."""
        if not self.info.get("aof_enabled", True):
            return "keeps no append-only log"
        return f"may evict any key, by its policy {self._policy}" if self._may_evict else None

    @property
    def _policy(self) -> str:
        return str(self.info.get("maxmemory_policy", "noeviction"))

    @property
    def _may_evict(self) -> bool:
        """The volatile policies take only keys that expire, and no job's does."""
        return self._policy.startswith("allkeys")

    def findings(self) -> Iterator[Finding]:
        yield from map(_problem, self._risks())
        if self.durability == "yes":
            yield _ok("Redis is durable and evicts no job")
        if not self.info:
            yield _warning(
                "Redis does not allow INFO, so its durability is unknown and work is never refused for lack of "
                "memory; allow +info"
            )
        elif self.durability == "unknown":
            yield _warning(
                "Redis does not allow CONFIG GET, so its durability is unknown; check that appendfsync is always"
            )
        if not self.may_publish:
            yield _problem(
                "this Redis user may use no channel, so waiting callers hear late of finished jobs; allow &PREFIX:*"
            )
        if self.write_refusal:
            yield _problem(f"{self.write_refusal}; name the primary, and check its disk")

    def _risks(self) -> Iterator[str]:
        """Each way in which this Redis could lose an accepted job, and what to do about it."""
        if not self.info.get("aof_enabled", True):
            yield "Redis is not durable: it keeps no append-only file, so a restart loses jobs; set appendonly yes"
        elif self.info.get("aof_last_write_status", "ok") != "ok":
            yield "Redis is not durable: it cannot write its append-only file; check its disk"
        elif self.fsync not in (None, "always"):
            yield (
                f"Redis is not durable: appendfsync is {self.fsync}, so a power cut can lose the last jobs; "
                "set appendfsync always"
            )
        if self._may_evict:
            yield f"Redis may evict jobs: its maxmemory-policy is {self._policy}; set it to noeviction"


def diagnose(server: Server, status: ServiceStatus, settings: Settings) -> Iterator[Finding]:
    yield from server.findings()
    if status.redis_max_bytes and status.redis_used_bytes > 0.9 * settings.max_memory_share * status.redis_max_bytes:
        used = f"{status.redis_used_bytes // MIB:,} of {status.redis_max_bytes // MIB:,} MiB"
        yield _problem(
            f"Redis uses {used}, where new work is refused; delete results, "
            "raise maxmemory or lower PARETOQ_RETENTION_S"
        )
    if status.waiting_for_storage:
        yield _problem(
            f"jobs that wait for room for their results: {status.waiting_for_storage:,}; delete finished work, "
            "or raise maxmemory or PARETOQ_MAX_OWNER_BYTES"
        )
    if status.owners_at_quota:
        yield _warning(
            f"owners whose new work is refused by a quota: {status.owners_at_quota:,}; they can delete finished work, "
            "or raise PARETOQ_MAX_OWNER_BYTES or PARETOQ_MAX_OWNER_JOBS"
        )
    depth = sum(queue.depth for queue in status.queues)
    if depth >= settings.max_queue_depth:
        yield _problem(
            f"{depth:,} jobs are waiting, so new work is refused; add workers or raise PARETOQ_MAX_QUEUE_DEPTH"
        )
    for queue in status.queues:
        slots = sum(worker.slots for worker in status.workers if queue.name in worker.queues)
        if not slots and status.is_starting:
            yield _ok(f"a worker for the {queue.name} queue is starting")
        elif not slots:
            yield _problem(f"no worker serves the {queue.name} queue; run `paretoq worker --queues {queue.name}`")
        elif queue.oldest_age_s > _STALE_S:
            yield _warning(
                f"a job has waited {queue.oldest_age_s / 60:.0f} minutes in the {queue.name} queue; "
                "add workers or slots"
            )
        else:
            yield _ok(f"the {queue.name} queue has {queue.depth:,} waiting; slots: {slots}")
    if status.delivery_lag_s > _STALE_S:
        yield _warning(
            f"a webhook has been due for {status.delivery_lag_s / 60:.0f} minutes; check that a worker has "
            "PARETOQ_WEBHOOK_HOSTS, and that its receiver answers promptly"
        )
    if status.schedulers:
        yield _ok(f"schedulers running: {status.schedulers}")
    elif status.is_starting:
        yield _ok("the scheduler is starting")
    else:
        yield _problem("no scheduler runs, so lost jobs stay lost and no schedule fires; run `paretoq scheduler`")


def _ok(message: str) -> Finding:
    return Finding(level="ok", message=message)


def _warning(message: str) -> Finding:
    return Finding(level="warning", message=message)


def _problem(message: str) -> Finding:
    return Finding(level="problem", message=message)
