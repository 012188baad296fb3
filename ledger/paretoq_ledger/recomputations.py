"""The jobs that make a frontier's generations. The frontier itself is in the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from paretoq_ledger.admission import (
    Admission,
    Idempotency,
    idempotency_argument,
    raise_if_refused,
)
from paretoq_ledger.jobs import StoredJob
from paretoq_ledger.keys import owned, segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Store


@dataclass(frozen=True)
class Recomputation:
    """The input of such a job: its frontier's name and uid, and whether it is `manual` or by `schedule`."""

    name: str
    uid: str
    trigger: str

    @classmethod
    def of(cls, input: bytes) -> "Recomputation":
        owner_and_name, uid, trigger = input.decode().split(" ")
        return cls(unquote(owner_and_name.partition(":")[2]), uid, trigger)


class Recomputations:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._limits = admission.limits

    def submit(
        self,
        owner: str,
        id: str,
        asked: Recomputation,
        *,
        due_ms: int | None = None,
        idempotency: str | None = None,
        is_admitted: bool = False,
    ) -> StoredJob:
        """The same id gives the same job again. One that `is_admitted` already is not held to the limits again."""
        frontier = owned(owner, asked.name)
        request = None if idempotency is None else Idempotency(idempotency, fingerprint=frontier)
        reply = self._store.ask(
            "recomputation_submit",
            id=id,
            owner=segment(owner),
            frontier=f"{frontier} {asked.uid}",
            trigger=asked.trigger,
            due=due_ms,
            idempotency=idempotency_argument(owner, "recompute", request),
            limits=None if is_admitted else self._limits,
        )
        raise_if_refused(reply)
        return StoredJob.of(Reply(reply.raw("job")))

    def statuses(self, ids: Sequence[str]) -> list[str | None]:
        """None for a job that Redis does not have."""
        with self._store.translated():
            pipeline = self._store.redis.pipeline(transaction=False)
            for id in ids:
                pipeline.hget(f"{self._store.prefix}job:{id}", "status")
            return [status and status.decode() for status in pipeline.execute()]
