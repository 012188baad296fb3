"""Reads a frontier as Redis formats 1 and 2 kept it, so that it can move to the database.

key                      format 1                            format 2
frontier:<owner>:<name>  settings, last run, and as packed   the same, with `hooks`. `candidates` and `standing` list
                         JSON `archive` and `standing`       their pages, and `archive` is a text
candidates:<uid>         id: the candidate's JSON
pages:<uid>                                                  name: packed JSON Lines, or a piece of a text
generations:<uid>        number: packed JSON                 number: a text

A text is packed JSON, or a zero byte and then the names of the pages that hold it.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import unquote

from paretoq_ledger.replies import Reply
from paretoq_ledger.store import Store
from paretoq_runtime.packing import unpack
from paretoq_specs import jsontext
from paretoq_specs.errors import SetupError, quote
from paretoq_specs.webhooks import FRONTIER_EVENTS, Hook, Subscription

_ALL_EVENTS_THEN = {"frontier.changed", "frontier.shipped_beaten", "frontier.failed"}


def _with_later_events(events: list[str]) -> list[str]:
    """A hook that had every type of event still has."""
    return list(FRONTIER_EVENTS) if set(events) == _ALL_EVENTS_THEN else events


class EarlierFrontier:
    """`fields` are those of its hash."""

    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self.fields = Reply(list(chain.from_iterable(store.call("HGETALL", key).items())))
        _, self.owner, self.name = map(unquote, key.split(":"))
        self.uid = self.fields["uid"]
        self.latest_generation = self.fields.count("generation")
        self._is_paged = self.fields.raw("candidate_count") is not None

    def settings(self) -> dict[str, Any]:
        settings = dict(jsontext.loads(self.fields.raw("settings")))
        for hook in settings.get("webhooks", ()):
            hook["events"] = _with_later_events(hook["events"])
        return settings

    def carry(self) -> dict[str, Any]:
        return dict(jsontext.loads(unpack(self.fields.raw("carry") or b"{}")))

    def webhooks(self) -> list[Subscription]:
        """A line has a hook's events with commas, a space, and the hook."""
        lines = (line.partition(" ") for line in self.fields["hooks"].splitlines())
        return [Subscription(Hook.of(hook), _with_later_events(events.split(","))) for events, _, hook in lines]

    def has_changed_since_generation(self) -> bool | None:
        seen = self.fields["generation_edition"]
        return self.fields["edition"] != seen if seen else None

    def candidate_lines(self) -> list[bytes]:
        if not self._is_paged:
            with self._store.translated():
                found = dict(self._store.redis.hscan_iter(f"{self._store.prefix}candidates:{self.uid}", count=500))
            return list(found.values())
        lines = list(self._lines(self._listed("candidates") or []))
        if len(lines) != self.fields.count("candidate_count"):
            raise self._damaged("some of its candidates")
        return lines

    def ranked(self) -> Iterator[dict[str, Any]]:
        """The latest generation's candidates, each with its `rank` and `crowding`."""
        standing = self._listed("standing")
        if standing and self._is_paged:
            yield from map(jsontext.loads, self._lines(standing["pages"]))
        elif standing:
            columns = zip(standing["candidates"], standing["ranks"], standing["crowding"], strict=True)
            for candidate, rank, crowding in columns:
                yield candidate | {"rank": rank, "crowding": crowding}

    def archive(self) -> bytes:
        return self._text(self.fields.raw("archive") or b"[]")

    def generations(self) -> Iterator[dict[str, Any]]:
        for number in range(1, self.latest_generation + 1):
            stored = self._store.call("HGET", f"generations:{self.uid}", number)
            if stored is None:
                raise self._damaged(f"generation {number}")
            yield jsontext.loads(self._text(stored))

    def _listed(self, part: str) -> Any:
        stored = self.fields.raw(part)
        return jsontext.loads(unpack(stored)) if stored else None

    def _lines(self, pages: list[list[Any]]) -> Iterator[bytes]:
        for _first_id, _count, _page_of_ids, page_of_lines in pages:
            yield from self._page(page_of_lines).split(b"\n")

    def _text(self, stored: bytes) -> bytes:
        if not stored.startswith(b"\0"):
            return unpack(stored)
        return b"".join(map(self._page, stored[1:].decode().split()))

    def _page(self, name: str) -> bytes:
        page = self._store.call("HGET", f"pages:{self.uid}", name)
        if page is None:
            raise self._damaged("one of its pages")
        return unpack(page)

    def _damaged(self, what: str) -> SetupError:
        return SetupError(
            f"frontier {quote(self.name)} of {quote(self.owner)} cannot be moved to the database, because Redis has "
            f"lost {what}. Nothing was deleted; bring back a backup of Redis, and start again"
        )
