"""Stored frontiers: settings, candidates and generations."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from paretoq_ledger.admission import Admission, idempotency_key
from paretoq_ledger.jobs import StoredJob, stored_job
from paretoq_ledger.keys import new_id, owned, segment
from paretoq_ledger.packing import pack, unpack
from paretoq_ledger.store import Argument, Store
from paretoq_specs import jsontext
from paretoq_specs.errors import Conflict, LimitExceeded, NotFound, quote
from paretoq_specs.frontiers.schedule import next_due_ms
from paretoq_specs.times import stamp

Part = Literal["candidates", "generations", "summaries", "archive", "standing"]
Document = dict[str, Any]

_LISTS = ("solutions", "trimmed", "entered", "left", "outside_reference", "skipped")
_SLICE = 1000


class NextGeneration(NamedTuple):
    """A generation and what goes with it, ready to store if `revision` and `number` still fit."""

    revision: str
    number: int
    generation: bytes
    summary: bytes
    carry: bytes
    archive: bytes
    standing: bytes


@dataclass(frozen=True)
class Snapshot:
    """A frontier at one instant. `carry` is what a generation hands to the next; `parts` is the JSON asked for."""

    owner: str
    name: str
    uid: str
    revision: str
    settings: Document
    generation: int
    candidate_count: int
    now_ms: int
    carry: Document
    created_at: str | None
    next_run_at: str | None
    last_run: Document | None
    parts: Mapping[Part, bytes | None]

    def part(self, name: Part) -> Any:
        return (text := self.parts[name]) and jsontext.loads(text)

    def followed_by(self, generation: Document, carry: Document, archive: object, standing: object) -> NextGeneration:
        stored = (pack(jsontext.dumps(value)) for value in (generation, _summary(generation), carry, archive, standing))
        return NextGeneration(self.revision, self.generation + 1, *stored)


def _summary(generation: Document) -> Document:
    sizes = {f"{name}_count": len(generation[name]) for name in _LISTS}
    return {name: value for name, value in generation.items() if name not in _LISTS} | sizes


def _missing(name: str) -> NotFound:
    return NotFound(f"there is no frontier {quote(name)}")


def _fixed(name: str) -> Conflict:
    return Conflict(f"frontier {quote(name)} has candidates, so its criteria cannot change; make a new frontier")


class Frontiers:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store, self._admission = store, admission

    def put(self, owner: str, name: str, settings: Document, now_ms: int | None = None) -> bool:
        """Whether the frontier is new."""
        self._admission.require_memory(0)
        with suppress(NotFound):  # the script sees stored candidates, but not those that came from a source
            old = self.read(owner, name, "summaries")
            sourced = "source" in old.settings and (old.part("summaries") or {}).get("candidate_count")
            if sourced and old.settings["criteria"] != settings["criteria"]:
                raise _fixed(name)
        return self._put(owner, name, new_id(), settings, now_ms, None) == b"created"

    def restore(self, owner: str, name: str, export: Document) -> None:
        """Make a new frontier from a checked export. Nothing shows until all of it is stored."""
        uid, generations = new_id(), export["generations"]
        hashes: dict[str, list[tuple[Argument, bytes]]] = {
            "candidates": [(candidate["id"], jsontext.dumps(candidate)) for candidate in export["candidates"]],
            "generations": [(each["generation"], pack(jsontext.dumps(each))) for each in generations],
            "summaries": [(each["generation"], jsontext.dumps(_summary(each))) for each in generations],
        }
        fields = {part: pack(jsontext.dumps(export[part])) for part in ("carry", "archive", "standing") if export[part]}
        self._admission.require_memory(sum(len(value) for _, value in chain(*hashes.values(), fields.items())))
        for part, pairs in hashes.items():
            for first in range(0, len(pairs), _SLICE):
                self._store.run("frontier_stage", f"{part}:{uid}", *chain(*pairs[first : first + _SLICE]))
        self._put(owner, name, uid, export["settings"], None, {**fields, "generation": len(generations)})

    def _put(
        self,
        owner: str,
        name: str,
        uid: str,
        settings: Document,
        now_ms: int | None,
        imported: Mapping[str, Argument] | None,
    ) -> bytes:
        schedule: tuple[str, Argument] = "", ""
        if plan := settings.get("schedule"):
            due = next_due_ms(plan["cron"], plan["timezone"], now_ms or self._store.now_ms())
            schedule = f"{plan['timezone']} {plan['cron']}", due
        criteria = jsontext.dumps([[each["name"], each["direction"]] for each in settings["criteria"]])
        verdict: bytes = self._store.run(
            "frontier_put", segment(owner), segment(name), uid, jsontext.dumps(settings), criteria, *schedule,
            int(imported is not None), *chain(*(imported or {}).items()),
        )  # fmt: skip
        if verdict == b"exists":
            raise Conflict(f"there is already a frontier {quote(name)}; delete it, or import under another name")
        if verdict == b"has_candidates":
            raise _fixed(name)
        return verdict

    def read(self, owner: str, name: str, *parts: Part) -> Snapshot:
        """`generations` and `summaries` stand for the latest of each."""
        reply = self._store.run("frontier_read", owned(owner, name), *parts)
        if reply is None:
            raise _missing(name)
        record, count, now_ms, stored = reply
        carry = jsontext.loads(unpack(record.pop(6) or b"{}"))
        uid, settings, revision, created, number, next_run, job, trigger, queued, status, finished, code, message = (
            field and field.decode() for field in record
        )
        run = {
            "job_id": job,
            "trigger": trigger,
            "status": status,
            "created_at": stamp(queued),
            "finished_at": stamp(finished),
        }
        run["error"] = {"code": code, "message": message} if code else None
        texts = [b"[%b]" % b",".join(value) if isinstance(value, list) else value and unpack(value) for value in stored]
        return Snapshot(
            owner, name, uid, revision, jsontext.loads(settings.encode()), int(number or 0), count, now_ms, carry,
            stamp(created), stamp(next_run), run if job else None, dict(zip(parts, texts, strict=True)),
        )  # fmt: skip

    def names(self, owner: str) -> list[str]:
        return [unquote(name.decode()) for name in self._store.call("ZRANGE", f"frontiers:{segment(owner)}", 0, -1)]

    def delete(self, owner: str, name: str) -> None:
        if not self._store.run("frontier_delete", segment(owner), segment(name)):
            raise _missing(name)

    def add(self, frontier: Snapshot, candidates: Sequence[Document], most: int, recompute: bool) -> Document | None:
        """Store candidates checked against `frontier`. None if its settings have changed since."""
        fields = [part for candidate in candidates for part in (candidate["id"], jsontext.dumps(candidate))]
        self._admission.require_memory(sum(map(len, fields)) + 100 * len(candidates))
        name, job = owned(frontier.owner, frontier.name), new_id() if recompute else ""
        verdict, *found = self._store.run("candidates_add", name, frontier.uid, frontier.revision, most, job, *fields)
        if verdict == b"too_many":
            raise LimitExceeded.at("/candidates", f"this frontier may hold {most:,} candidates; remove some first")
        if verdict == b"changed":
            return None
        before, after, queued = found
        counts = {"added": after - before, "replaced": len(candidates) - (after - before), "candidate_count": after}
        return {**counts, "job": queued and stored_job(queued).fields}

    def candidate(self, frontier: Snapshot, id: str) -> Any:
        stored = self._store.call("HGET", f"candidates:{frontier.uid}", id)
        return stored and jsontext.loads(stored)

    def remove(self, frontier: Snapshot, id: str) -> bool:
        return bool(self._store.call("HDEL", f"candidates:{frontier.uid}", id))

    def recompute(self, owner: str, name: str, idempotency: str | None = None) -> StoredJob:
        room, key = self._admission.room(0), idempotency_key(owner, "recompute", idempotency)
        verdict, *found = self._store.run("frontier_recompute", new_id(), owned(owner, name), key, room)
        if verdict == b"no_frontier":
            raise _missing(name)
        self._admission.refuse(verdict, room)
        return stored_job(found[0])

    def generations(self, frontier: Snapshot, numbers: Sequence[int], *, summaries: bool = False) -> list[bytes]:
        """Generations as JSON, by numbers from 1 to `frontier.generation`."""
        key = f"{'summaries' if summaries else 'generations'}:{frontier.uid}"
        stored = self._store.call("HMGET", key, *numbers) if numbers else []
        if None in stored:
            raise _missing(frontier.name)
        return [unpack(value) for value in stored]
