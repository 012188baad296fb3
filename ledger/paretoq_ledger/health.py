"""The state of Redis, the queues and the processes that serve them."""

import json
import os
import secrets
import socket
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from redis.exceptions import NoPermissionError, ResponseError

from paretoq_ledger.admission import limits_text
from paretoq_ledger.diagnosis import ADVICE_IF_VOLATILE, Server, diagnose
from paretoq_ledger.keys import CHANNEL, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Store
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import RedisUnavailable, SetupError, StoreUnavailable
from paretoq_specs.models import Queue, Quota, ServiceStatus, Worker

SOLVE_BUCKETS_S = (0.001, 0.01, 0.1, 1.0, 10.0, 60.0, 600.0, 3600.0)


def process_id() -> str:
    """A name for this worker or scheduler that no restart repeats."""
    return f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"


@dataclass(frozen=True)
class Overview:
    queues: list[Queue]
    workers: list[Worker]
    schedulers: int
    counts: dict[str, int]
    totals: dict[str, int]
    schedule_lag_s: float
    delivery_lag_s: float


class Health:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings
        self._starting_until = time.monotonic() + settings.startup_s

    def announce(self, role: Literal["workers", "schedulers"], description: dict[str, Any], for_s: float) -> None:
        self._store.run("presence_announce", role=role, description=json.dumps(description), for_ms=int(for_s * 1000))

    def has_process_on(self, host: str) -> bool:
        now_ms = self._store.now_ms()
        live = [
            each
            for role in ("workers", "schedulers")
            for each in self._store.call("ZRANGEBYSCORE", role, now_ms, "+inf")
        ]
        return any(json.loads(each)["id"].rsplit("-", 2)[0] == host for each in live)

    def overview(self) -> Overview:
        reply = self._store.ask("overview_read")
        return Overview(
            queues=[
                Queue(
                    name=each["name"],
                    depth=each.count("depth"),
                    parts=each.count("parts"),
                    oldest_age_s=each.count("oldest_ms") / 1000,
                )
                for each in map(Reply, reply.raw("queues"))
            ],
            workers=sorted(map(Worker.model_validate_json, reply.raw("workers")), key=lambda worker: worker.id),
            schedulers=reply.count("schedulers"),
            counts=Reply(reply.raw("counts")).counters(),
            totals=Reply(reply.raw("totals")).counters(),
            schedule_lag_s=reply.count("schedule_lag_ms") / 1000,
            delivery_lag_s=reply.count("delivery_lag_ms") / 1000,
        )

    def status(self, owner: str | None = None) -> ServiceStatus:
        usage = self._store.ask("quota_read", owner=segment(owner or ""), limits=limits_text(self._settings))
        quota = Quota(
            owner=owner or "",
            stored_bytes=usage.count("stored_bytes"),
            max_stored_bytes=usage.count("max_stored_bytes") or None,
            waiting_jobs=usage.count("waiting_jobs"),
            max_waiting_jobs=usage.count("max_waiting_jobs") or None,
        )
        overview = self.overview()
        server = self.server()
        used, most = self.memory()
        served = {queue for worker in overview.workers for queue in worker.queues}
        if overview.schedulers and served >= {queue.name for queue in overview.queues}:
            self._starting_until = 0.0
        status = ServiceStatus(
            is_starting=time.monotonic() < self._starting_until,
            queues=overview.queues,
            workers=overview.workers,
            schedulers=overview.schedulers,
            schedule_lag_s=overview.schedule_lag_s,
            delivery_lag_s=overview.delivery_lag_s,
            durable=server.durability == "yes",
            durability=server.durability,
            warnings=[],
            redis_used_bytes=used,
            redis_max_bytes=most or None,
            quota=quota if owner else None,
            owners_at_quota=usage.count("owners_at_quota"),
            waiting_for_storage=usage.count("waiting_for_storage"),
        )
        findings = list(diagnose(server, status, self._settings))
        warnings = [each.message for each in findings if each.level != "ok"]
        return status.model_copy(update={"findings": findings, "warnings": warnings})

    def memory(self) -> tuple[int, int]:
        """Bytes used, and the most there can be: `maxmemory`, else the machine's memory, else 0 for unknown."""
        info = self._ask("INFO", "memory")
        return int(info.get("used_memory", 0)), int(info.get("maxmemory") or info.get("total_system_memory", 0))

    def require_writable(self) -> None:
        """Deleting a key that never exists is refused by a replica or on a full disk, but not for lack of memory."""
        self._store.call("DEL", "nothing")

    def require_lasting(self) -> None:
        volatility = None if self._settings.allow_volatile_redis else self.server().volatility
        if volatility:
            raise SetupError(f"Redis at {self._store.address} {volatility}, and would lose jobs; {ADVICE_IF_VOLATILE}")

    def server(self) -> Server:
        refusal = None
        may_publish = True
        try:
            self.require_writable()
        except StoreUnavailable as error:
            refusal = error.detail
        with self._store.translated():
            try:
                self._store.redis.publish(self._store.prefix + CHANNEL, "")
            except ResponseError as error:
                may_publish = not isinstance(error, NoPermissionError)
        info = self._ask("INFO", "memory") | self._ask("INFO", "persistence")
        if info.get("loading"):  # until it is done, it also says that it keeps no log
            raise RedisUnavailable(f"Redis at {self._store.address} is unavailable: it is loading its data")
        return Server(info, self._ask("CONFIG GET", "appendfsync").get("appendfsync"), may_publish, refusal)

    def _ask(self, *command: str) -> dict[str, Any]:
        with self._store.translated(), suppress(ResponseError):  # hosted servers hide CONFIG, and fakeredis has no INFO
            return dict(self._store.redis.execute_command(*command))
        return {}
