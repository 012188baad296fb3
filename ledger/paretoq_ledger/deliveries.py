"""Webhook deliveries: as their owners see them, and as a worker takes them. `lua/_deliveries.lua` writes them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from paretoq_ledger.admission import Admission
from paretoq_ledger.events import event_of
from paretoq_ledger.keys import segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Store
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.webhooks import Hook

# Attempts under way at once on one worker. A receiver that hangs holds only its own.
_FOR_A_RECEIVER = 4
_FOR_AN_OWNER = 64
_GIVE_UP_MS = 24 * 3600 * 1000
_READ_AT_ONCE = 200
_MOST_LOOKED_AT = 2000


@dataclass(frozen=True)
class DeliveryAttempt:
    """`failures` counts those since the delivery was made or sent again. It `counts_for` its owner and receiver."""

    id: str
    number: int
    failures: int
    hook: Hook
    body: bytes
    counts_for: tuple[str, str]


class StoredDeliveries:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def get(self, owner: str, id: str) -> dict[str, Any]:
        return _own(Reply(self._store.run("delivery_read", ids=[id])[0]), owner, id)

    def resend(self, owner: str, id: str) -> dict[str, Any]:
        return _own(self._store.ask("delivery_resend", owner=segment(owner), id=id), owner, id)

    def cancel(self, owner: str, id: str) -> dict[str, Any]:
        return _own(self._store.ask("delivery_stop", owner=segment(owner), id=id), owner, id)

    def delete(self, owner: str, id: str) -> None:
        _own(self._store.ask("delivery_stop", owner=segment(owner), id=id, delete=True), owner, id)

    def disabled_hooks(self, owner: str) -> set[str]:
        """The ids of those whose receiver answered 410."""
        return {id.decode() for id in self._store.call("ZRANGE", f"disabled:{segment(owner)}", 0, -1)}

    def page(
        self, owner: str, subject: tuple[str, str] | None, status: str, before: int | None, limit: int
    ) -> tuple[list[dict[str, Any]], int | None]:
        """Newest first, and the `before` of the next page. With a status, a page that is not the last may be short."""
        key = f"deliveries:{segment(owner)}"
        if subject:
            kind, name = subject
            key += f":{kind}:{segment(name)}"
        most_looked_at = _MOST_LOOKED_AT if status else limit
        sequence_numbers = self._store.newest_first(key, before, most_looked_at + 1)

        found = []
        for looked_at, delivery in enumerate(self._read(list(sequence_numbers)), 1):
            if delivery["state"] and status in ("", delivery["state"]):
                found.append(_shown(delivery))
            has_more = looked_at < len(sequence_numbers)
            if has_more and (len(found) == limit or looked_at == most_looked_at):
                return found, sequence_numbers[delivery["id"]]
        return found, None

    def _read(self, ids: list[str]) -> Iterator[Reply]:
        for start in range(0, len(ids), _READ_AT_ONCE):
            yield from map(Reply, self._store.run("delivery_read", ids=ids[start : start + _READ_AT_ONCE]))

    def add(self, id: str, owner: str, frontier: str, hook: Hook, type: str, facts: Mapping[str, str]) -> None:
        """The delivery of a frontier's event. A second call with the same id does nothing."""
        subject = f"frontier:{segment(frontier)}"
        self._store.run(
            "delivery_add", id=id, owner=segment(owner), hook=hook.stored, type=type, subject=subject, facts=facts
        )

    def test(self, owner: str, hooks: Sequence[Hook], frontier: str | None = None) -> list[dict[str, Any]]:
        subject = f"frontier:{segment(frontier)}" if frontier else "test"
        reply = self._admission.run("delivery_test", owner, subject=subject, hooks=[hook.stored for hook in hooks])
        return [_shown(Reply(each)) for each in reply.raw("deliveries")]

    def claim(self, timeout_s: float, under_way: Mapping[str, int]) -> list[DeliveryAttempt]:
        """Each is due again after `timeout_s`, unless its attempt is recorded first."""
        claimed = self._store.run(
            "delivery_claim",
            timeout_ms=int(timeout_s * 1000),
            most_for_receiver=_FOR_A_RECEIVER,
            most_for_owner=_FOR_AN_OWNER,
            under_way=dict(under_way),
        )
        return [_attempt_on(Reply(each)) for each in claimed]

    def finish(self, attempt: DeliveryAttempt, failure: str, wait_s: float | None) -> None:
        """An empty `failure` is success. Without `wait_s`, the hook is disabled."""
        self._store.run(
            "delivery_finish",
            id=attempt.id,
            attempt=attempt.number,
            failure=failure or None,
            wait_ms=None if wait_s is None else int(wait_s * 1000),
            give_up_ms=_GIVE_UP_MS,
        )


def _attempt_on(delivery: Reply) -> DeliveryAttempt:
    hook = Hook.of(delivery["hook"])
    return DeliveryAttempt(
        id=delivery["id"],
        number=delivery.count("attempts"),
        failures=delivery.count("attempts") - delivery.count("earlier") - 1,
        hook=hook,
        body=jsontext.dumps(hook.body_of(event_of(delivery))),
        counts_for=(delivery["owner"], f"{delivery['owner']}:{hook.id}"),
    )


def _own(delivery: Reply, owner: str, id: str) -> dict[str, Any]:
    if delivery["owner"] != segment(owner):
        raise NotFound(f"there is no delivery {quote(id)}; finished deliveries are kept for a limited time")
    return _shown(delivery)


def _shown(delivery: Reply) -> dict[str, Any]:
    kind, _, name = delivery["subject"].partition(":")
    return {
        "id": delivery["id"],
        "type": delivery["type"],
        "text": event_of(delivery)["text"],
        "webhook": Hook.of(delivery["hook"]).shown,
        "status": delivery["state"],
        "attempts": delivery.count("attempts"),
        "created_at": delivery.time("created"),
        "last_attempt_at": delivery.time("tried"),
        "next_attempt_at": delivery.time("due"),
        "error": delivery.text("failure"),
        "was_resent": bool(delivery["earlier"]),
        **{each: unquote(name) if each == kind else None for each in ("frontier", "job", "batch")},
    }
