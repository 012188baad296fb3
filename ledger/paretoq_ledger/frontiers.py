"""Stored frontiers: settings, candidates and generations."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import unquote

from paretoq_ledger.admission import Admission, idempotency_key
from paretoq_ledger.jobs import StoredJob
from paretoq_ledger.keys import new_id, owned, segment
from paretoq_ledger.packing import pack, unpack
from paretoq_ledger.replies import Reply
from paretoq_ledger.snapshots import Document, Part, Snapshot, summary_of
from paretoq_ledger.store import Argument, Store
from paretoq_specs import jsontext
from paretoq_specs.errors import Conflict, LimitExceeded, NotFound, quote

_SLICE = 1000


class Added(NamedTuple):
    added: int
    replaced: int
    candidate_count: int
    job: StoredJob | None


def _missing(name: str) -> NotFound:
    return NotFound(f"there is no frontier {quote(name)}")


def _fixed(name: str) -> Conflict:
    return Conflict(f"frontier {quote(name)} has candidates, so its criteria cannot change; make a new frontier")


class Frontiers:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._admission = store, admission

    def put(self, owner: str, name: str, settings: Document, due_ms: int | None) -> bool:
        """Whether the frontier is new. `due_ms` is when its schedule, if it has one, is next due."""
        self._admission.require_memory(0)
        with suppress(NotFound):  # the script sees stored candidates, but not those that came from a source
            old = self.read(owner, name, "summaries")
            sourced = "source" in old.settings and (old.part("summaries") or {}).get("candidate_count")
            if sourced and old.settings["criteria"] != settings["criteria"]:
                raise _fixed(name)
        return self._put(owner, name, new_id(), settings, due_ms, None) == b"created"

    def restore(
        self,
        owner: str,
        name: str,
        settings: Document,
        due_ms: int | None,
        candidates: Sequence[Mapping[str, Any]],
        generations: Sequence[Document],
        receipt: str = "",
        **parts: object,
    ) -> None:
        """Make a new frontier from a checked export. Nothing shows until all of it is stored."""
        uid = new_id()
        hashes: dict[str, list[tuple[Argument, bytes]]] = {
            "candidates": [(candidate["id"], jsontext.dumps(candidate)) for candidate in candidates],
            "generations": [(each["generation"], pack(jsontext.dumps(each))) for each in generations],
            "summaries": [(each["generation"], jsontext.dumps(summary_of(each))) for each in generations],
        }
        fields = {part: pack(jsontext.dumps(value)) for part, value in parts.items() if value}
        self._admission.require_memory(sum(len(value) for _, value in chain(*hashes.values(), fields.items())))
        for part, pairs in hashes.items():
            for first in range(0, len(pairs), _SLICE):
                self._store.run("frontier_stage", f"{part}:{uid}", *chain(*pairs[first : first + _SLICE]))
        self._put(owner, name, uid, settings, due_ms, {**fields, "generation": len(generations)}, receipt)

    def _put(
        self,
        owner: str,
        name: str,
        uid: str,
        settings: Document,
        due_ms: int | None,
        imported: Mapping[str, Argument] | None,
        receipt: str = "",
    ) -> bytes:
        schedule = "{timezone} {cron}".format_map(settings["schedule"]) if due_ms else ""
        criteria = jsontext.dumps([[each["name"], each["direction"]] for each in settings["criteria"]])
        verdict: bytes = self._store.run(
            "frontier_put", segment(owner), segment(name), uid, jsontext.dumps(settings), criteria, schedule,
            due_ms or "", int(imported is not None), receipt, *chain(*(imported or {}).items()),
        )  # fmt: skip
        if verdict == b"exists":
            raise Conflict(f"there is already a frontier {quote(name)}; delete it, or import under another name")
        if verdict == b"has_candidates":
            raise _fixed(name)
        return verdict

    def read(self, owner: str, name: str, *parts: Part) -> Snapshot:
        """`generations` and `summaries` stand for the latest of each."""
        reply = self._store.ask("frontier_read", owned(owner, name), *parts)
        if not reply["uid"]:
            raise _missing(name)
        return Snapshot.of(owner, name, reply, parts)

    def names(self, owner: str) -> list[str]:
        return [unquote(name.decode()) for name in self._store.call("ZRANGE", f"frontiers:{segment(owner)}", 0, -1)]

    def delete(self, owner: str, name: str, receipt: str = "") -> None:
        if not self._store.run("frontier_delete", segment(owner), segment(name), receipt):
            raise _missing(name)

    def add(
        self, frontier: Snapshot, candidates: Sequence[Mapping[str, Any]], most: int, recompute: bool, receipt: str = ""
    ) -> Added | None:
        """Store candidates checked against `frontier`. None if its settings have changed since."""
        fields = [part for candidate in candidates for part in (candidate["id"], jsontext.dumps(candidate))]
        self._admission.require_memory(sum(map(len, fields)) + 100 * len(candidates))
        name, job = owned(frontier.owner, frontier.name), new_id() if recompute else ""
        reply = self._store.ask("candidates_add", name, frontier.uid, frontier.revision, most, job, receipt, *fields)
        if reply["verdict"] == "too_many":
            raise LimitExceeded.at("/candidates", f"this frontier may hold {most:,} candidates; remove some first")
        if reply["verdict"] == "changed":
            return None
        new, queued = reply.count("after") - reply.count("before"), reply.raw("job")
        return Added(new, len(candidates) - new, reply.count("after"), queued and StoredJob.of(Reply(queued)))

    def candidate(self, frontier: Snapshot, id: str) -> Any:
        stored = self._store.call("HGET", f"candidates:{frontier.uid}", id)
        return stored and jsontext.loads(stored)

    def remove(self, frontier: Snapshot, id: str, receipt: str = "") -> bool:
        return bool(self._store.run("candidate_remove", frontier.uid, id, receipt))

    def recompute(self, owner: str, name: str, idempotency: str | None = None) -> StoredJob:
        room, key = self._admission.room(0), idempotency_key(owner, "recompute", idempotency)
        reply = self._store.ask("frontier_recompute", new_id(), owned(owner, name), key, room)
        if reply["verdict"] == "no_frontier":
            raise _missing(name)
        self._admission.refuse(reply["verdict"], room)
        return StoredJob.of(Reply(reply.raw("job")))

    def generations(self, frontier: Snapshot, numbers: Sequence[int], *, summaries: bool = False) -> list[bytes]:
        """Generations as JSON, by numbers from 1 to `frontier.generation`."""
        key = f"{'summaries' if summaries else 'generations'}:{frontier.uid}"
        stored = self._store.call("HMGET", key, *numbers) if numbers else []
        if None in stored:
            raise _missing(frontier.name)
        return [unpack(value) for value in stored]
