"""Due times of frontiers."""

from dataclasses import dataclass
from urllib.parse import unquote

from paretoq_ledger.keys import new_id
from paretoq_ledger.store import Store


@dataclass(frozen=True)
class Due:
    member: str
    at_ms: int
    cron: str
    timezone: str

    @property
    def name(self) -> str:
        return unquote(self.member.partition(":")[2])


class Schedules:
    def __init__(self, store: Store) -> None:
        self._store = store

    def due(self, now_ms: int) -> list[Due]:
        found = []
        for member in self._store.call("ZRANGEBYSCORE", "schedules", "-inf", now_ms, "LIMIT", 0, 200):
            at, schedule = self._store.call("HMGET", f"frontier:{member.decode()}", "next_run", "schedule")
            if at and int(at) <= now_ms:
                timezone, _, cron = schedule.decode().partition(" ")
                found.append(Due(member.decode(), int(at), cron, timezone))
        return found

    def fire(self, due: Due, next_ms: int) -> tuple[str, str]:
        """`fired`, `overlap` or `taken`, and the id that the job has if fired."""
        id = new_id()
        return self._store.run("schedule_fire", id, due.member, due.at_ms, next_ms).decode(), id
