"""Webhook deliveries: as their owners see them, and as a worker takes them. `lua/_outbox.lua` writes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from paretoq_ledger.admission import Admission, refuse
from paretoq_ledger.events import event_of
from paretoq_ledger.keys import segment
from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Argument, Store
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound, quote
from paretoq_specs.webhooks import Hook

# Attempts under way at once on one worker. A receiver that hangs holds only its own.
_FOR_A_RECEIVER = 4
_FOR_AN_OWNER = 64
_PATIENCE_MS = 24 * 3600 * 1000
_MOST_LOOKED_AT = 2000


@dataclass(frozen=True)
class Attempt:
    """`failures` counts those since the delivery was made or sent again. `busy` is its owner and receiver."""

    id: str
    number: int
    failures: int
    hook: Hook
    body: bytes
    busy: tuple[str, str]


class Deliveries:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._terms = admission.terms

    def get(self, owner: str, id: str) -> dict[str, Any]:
        return _own(Reply(self._store.run("delivery_read", id)[0]), owner, id)

    def resend(self, owner: str, id: str) -> dict[str, Any]:
        return _own(self._store.ask("delivery_resend", segment(owner), id), owner, id)

    def cancel(self, owner: str, id: str) -> dict[str, Any]:
        return _own(self._store.ask("delivery_stop", segment(owner), id, "cancel"), owner, id)

    def delete(self, owner: str, id: str) -> None:
        _own(self._store.ask("delivery_stop", segment(owner), id, "delete"), owner, id)

    def disabled_hooks(self, owner: str) -> set[str]:
        """The ids of those whose receiver answered 410."""
        return {id.decode() for id in self._store.call("ZRANGE", f"disabled:{segment(owner)}", 0, -1)}

    def page(
        self, owner: str, subject: tuple[str, str] | None, status: str, before: int | None, limit: int
    ) -> tuple[list[dict[str, Any]], int | None]:
        """Newest first, and the `before` of the next page. With a status, a page that is not the last may be short."""
        key = f"deliveries:{segment(owner)}" + (f":{subject[0]}:{segment(subject[1])}" if subject else "")
        start = "+inf" if before is None else f"({before}"
        found = list[dict[str, Any]]()
        count = (_MOST_LOOKED_AT if status else limit) + 1
        places = self._store.newest_first(key, start, count)
        ids = list(places)
        read = (
            each for at in range(0, len(ids), 200) for each in self._store.run("delivery_read", *ids[at : at + 200])
        )
        for seen, delivery in enumerate(map(Reply, read), 1):
            if delivery["state"] and status in ("", delivery["state"]):
                found.append(_shown(delivery))
            if seen < len(ids) and (len(found) == limit or seen == count - 1):
                return found, places[delivery["id"]]
        return found, None

    def add(self, id: str, owner: str, frontier: str, hook: Hook, type: str, facts: Mapping[str, str]) -> None:
        """The delivery of a frontier's event. A second call with the same id does nothing."""
        subject = f"frontier:{segment(frontier)}"
        pairs = chain.from_iterable(facts.items())
        self._store.run("delivery_add", id, segment(owner), hook.stored, type, subject, *pairs)

    def test(self, owner: str, hooks: Sequence[Hook], frontier: str | None = None) -> list[dict[str, Any]]:
        subject = f"frontier:{segment(frontier)}" if frontier else "test"
        reply = self._store.ask("delivery_test", segment(owner), self._terms, subject, *(hook.stored for hook in hooks))
        refuse(reply["verdict"])
        return [_shown(Reply(each)) for each in reply.raw("deliveries")]

    def claim(self, again_s: float, busy: Mapping[str, int]) -> list[Attempt]:
        """Each is due again after `again_s`, unless its attempt is recorded first."""
        limits = int(again_s * 1000), _FOR_A_RECEIVER, _FOR_AN_OWNER
        return [
            Attempt(
                id=each["id"],
                number=each.count("attempts"),
                failures=each.count("attempts") - each.count("earlier") - 1,
                hook=(hook := Hook.of(each["hook"])),
                body=jsontext.dumps(hook.body_of(event_of(each))),
                busy=(each["owner"], f"{each['owner']}:{hook.id}"),
            )
            for each in map(Reply, self._store.run("delivery_claim", *limits, *chain[Argument](*busy.items())))
        ]

    def finish(self, attempt: Attempt, failure: str, wait_s: float | None) -> None:
        """An empty `failure` is success. Without `wait_s`, the hook is disabled."""
        wait_ms = -1 if wait_s is None else int(wait_s * 1000)
        self._store.run("delivery_finish", attempt.id, attempt.number, failure, wait_ms, _PATIENCE_MS)


def _own(delivery: Reply, owner: str, id: str) -> dict[str, Any]:
    if delivery["owner"] != segment(owner):
        raise NotFound(f"there is no delivery {quote(id)}; finished deliveries are kept for a limited time")
    return _shown(delivery)


def _shown(delivery: Reply) -> dict[str, Any]:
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
    }
