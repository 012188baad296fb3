"""A frontier's generations. Each is stored once and never changes; only the oldest can be taken away."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Connection, func, select

from paretoq_frontiers import records
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.rows import delete_rows, insert_rows, read_rows
from paretoq_frontiers.schema import generations, history
from paretoq_runtime.packing import pack, unpack
from paretoq_specs import jsontext

_LISTS = (
    "solutions",
    "trimmed",
    "entered",
    "left",
    "outside_reference",
    "skipped",
    "warnings",
    "changes",
    "verdicts",
    "stale",
)


def add(
    connection: Connection, frontier: FrontierRecord, documents: Iterable[dict[str, Any]], run_id: str | None = None
) -> int:
    """Returns the growth in bytes. Only a single generation can be a run's."""
    growth = 0
    for generation in documents:
        summary = pack(jsontext.dumps(_summary_of(generation)))
        document = pack(jsontext.dumps(generation))
        row = (frontier.id, generation["generation"], run_id, generation["created_at"], summary, document)
        growth += insert_rows(connection, generations, [row])
    return growth


def _summary_of(generation: dict[str, Any]) -> dict[str, Any]:
    figures = {name: value for name, value in generation.items() if name not in (*_LISTS, "other_changes")}
    return figures | {f"{name}_count": len(generation[name]) for name in _LISTS}


def read(connection: Connection, frontier: FrontierRecord, number: int, *, summary: bool = False) -> bytes | None:
    column = generations.c.summary if summary else generations.c.document
    query = select(column).where(generations.c.frontier_id == frontier.id, generations.c.number == number)
    stored = connection.scalar(query)
    return unpack(stored) if stored else None


def latest(connection: Connection, frontier: FrontierRecord, *, summary: bool = False) -> bytes:
    """JSON, which is null before the first."""
    return read(connection, frontier, frontier.latest_generation, summary=summary) or b"null"


def made_by(connection: Connection, run_id: str) -> bytes | None:
    stored = connection.scalar(select(generations.c.document).where(generations.c.run_id == run_id))
    return unpack(stored) if stored else None


def numbers(connection: Connection, frontier: FrontierRecord) -> range:
    """Those of the generations that are kept."""
    oldest = connection.scalar(select(func.min(generations.c.number)).where(generations.c.frontier_id == frontier.id))
    return range(oldest or 1, frontier.latest_generation + 1)


def each_of(
    connection: Connection, frontier: FrontierRecord, wanted: range, *, summary: bool = False
) -> Iterator[bytes]:
    """In the order of `wanted`, whose step is 1 or -1."""
    if not wanted:
        return
    column = generations.c.summary if summary else generations.c.document
    number = generations.c.number
    query = (
        select(column)
        .where(generations.c.frontier_id == frontier.id, number.between(min(wanted), max(wanted)))
        .order_by(number if wanted.step > 0 else number.desc())
    )
    for (stored,) in read_rows(connection, query):
        yield unpack(stored)


def intervals_of(connection: Connection, frontier: FrontierRecord, id: str, wanted: range) -> dict[int, Any]:
    """By generation, for those that judged this candidate."""
    found = {}
    start_of_verdict = jsontext.dumps({"id": id, "verdict": ""}).removesuffix(b'""}')
    for number, document in zip(wanted, each_of(connection, frontier, wanted), strict=True):
        if start_of_verdict in document:  # most have none, and are not worth parsing
            for verdict in jsontext.loads(document)["verdicts"]:
                if verdict["id"] == id:
                    found[number] = verdict["intervals"]
    return found


def prune(connection: Connection, frontier: FrontierRecord, before: int) -> int:
    """Delete a locked frontier's generations below this number, but never the latest. Returns how many went."""
    before = min(before, frontier.latest_generation)
    entries = delete_rows(connection, history, history.c.frontier_id == frontier.id, history.c.generation < before)
    gone = delete_rows(connection, generations, generations.c.frontier_id == frontier.id, generations.c.number < before)
    records.change(connection, frontier, -entries.bytes - gone.bytes)
    return gone.rows
