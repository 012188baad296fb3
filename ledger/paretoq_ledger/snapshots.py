"""A frontier as it was read at one instant, and what a recomputation reads and writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from paretoq_ledger.jobs import Failure
from paretoq_ledger.packing import pack, unpack
from paretoq_ledger.replies import Reply
from paretoq_specs import jsontext

Part = Literal["candidates", "generations", "summaries", "archive", "standing"]


Document = dict[str, Any]


_LISTS = ("solutions", "trimmed", "entered", "left", "outside_reference", "skipped", "warnings")


class NextGeneration(NamedTuple):
    """A generation and what goes with it, ready to store if `revision` and `number` still fit."""

    revision: str
    number: int
    generation: bytes
    summary: bytes
    carry: bytes
    archive: bytes
    standing: bytes


def summary_of(generation: Document) -> Document:
    sizes = {f"{name}_count": len(generation.get(name, ())) for name in _LISTS}
    return {name: value for name, value in generation.items() if name not in _LISTS} | sizes


@dataclass(frozen=True)
class Recomputation:
    """The input of a job of that kind."""

    name: str
    uid: str
    trigger: str

    @classmethod
    def of(cls, input: bytes) -> "Recomputation":
        member, uid, trigger = input.decode().split(" ")
        return cls(unquote(member.partition(":")[2]), uid, trigger)


@dataclass(frozen=True)
class Run:
    job_id: str
    trigger: str
    status: str | None
    created_at: str | None
    finished_at: str | None
    error: Failure | None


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
    last_run: Run | None
    parts: Mapping[Part, bytes | None]

    @classmethod
    def of(cls, owner: str, name: str, reply: Reply, parts: Sequence[Part]) -> "Snapshot":
        times = reply.time("run_created"), reply.time("run_finished")
        error = Failure.of(reply.text("run_error"), reply["run_message"])
        run = Run(reply["run_job"], reply["run_trigger"], reply.text("run_status"), *times, error)
        return cls(
            owner=owner,
            name=name,
            uid=reply["uid"],
            revision=reply["revision"],
            settings=jsontext.loads(reply.raw("settings")),
            generation=reply.count("generation"),
            candidate_count=reply.count("candidate_count"),
            now_ms=reply.count("now"),
            carry=jsontext.loads(unpack(reply.raw("carry") or b"{}")),
            created_at=reply.time("created"),
            next_run_at=reply.time("next_run"),
            last_run=run if run.job_id else None,
            parts={part: _json_of(reply.raw(part)) for part in parts},
        )

    def part(self, name: Part) -> Any:
        return (text := self.parts[name]) and jsontext.loads(text)

    def followed_by(self, generation: Document, carry: Document, archive: object, standing: object) -> NextGeneration:
        stored = (
            pack(jsontext.dumps(value)) for value in (generation, summary_of(generation), carry, archive, standing)
        )
        return NextGeneration(self.revision, self.generation + 1, *stored)


def _json_of(stored: list[bytes] | bytes | None) -> bytes | None:
    return b"[%b]" % b",".join(stored) if isinstance(stored, list) else stored and unpack(stored)
