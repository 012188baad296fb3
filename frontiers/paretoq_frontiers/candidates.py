"""The candidates that a frontier has been sent. Each is a line of JSON, as the engine's `Candidates` holds it."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import repeat

from sqlalchemy import Connection, select

from paretoq_frontiers import records
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.rows import (
    BATCH_ROWS,
    delete_rows,
    in_batches,
    insert_rows,
    measure_rows,
    one_of,
    read_batches,
    upsert_rows,
)
from paretoq_frontiers.schema import candidates
from paretoq_runtime.packing import pack, unpack
from paretoq_specs.errors import NotFound, quote

# PostgreSQL indexes no more than about 2,700 bytes, and an id may have 4,000.
_LONGEST_PLAIN_KEY = 2000


def key_of(id: str) -> bytes:
    """Keys sort as their ids do, unless those share their first 2,000 bytes."""
    plain = id.encode()
    if len(plain) <= _LONGEST_PLAIN_KEY:
        return plain
    return plain[:_LONGEST_PLAIN_KEY] + hashlib.sha256(plain).digest()


def missing(frontier: FrontierRecord, id: str) -> NotFound:
    return NotFound(f"frontier {quote(frontier.name)} has no stored candidate {quote(id)}")


def lines(connection: Connection, frontier: FrontierRecord) -> Iterator[list[bytes]]:
    """All of them, in batches, in the order of their keys."""
    query = select(candidates.c.document).where(candidates.c.frontier_id == frontier.id).order_by(candidates.c.key)
    for batch in read_batches(connection, query):
        yield [unpack(document) for (document,) in batch]


def lines_of(connection: Connection, frontier: FrontierRecord, ids: Iterable[str]) -> dict[str, bytes]:
    """By id, for those that are stored."""
    found = {}
    for batch in in_batches(sorted(ids)):
        ids_by_key = {key_of(id): id for id in batch}
        query = select(candidates.c.key, candidates.c.document).where(
            candidates.c.frontier_id == frontier.id, one_of(candidates.c.key, list(ids_by_key))
        )
        for key, document in connection.execute(query):
            found[ids_by_key[key]] = unpack(document)
    return found


def put(
    connection: Connection, frontier: FrontierRecord, ids: Iterable[str], new_lines: Iterable[bytes]
) -> FrontierRecord:
    """Add or replace these in a locked frontier. It is quickest if they come in order of id."""
    keys = list(map(key_of, ids))
    if not keys:
        return frontier
    rows = zip(repeat(frontier.id), keys, map(pack, new_lines))
    if not frontier.candidate_count:
        return _changed(connection, frontier, len(keys), insert_rows(connection, candidates, rows))
    affected = [candidates.c.frontier_id == frontier.id]
    if len(keys) <= BATCH_ROWS:  # more are sooner counted with all the rest
        affected.append(one_of(candidates.c.key, keys))
    before = measure_rows(connection, candidates, *affected)
    upsert_rows(connection, candidates, rows)
    after = measure_rows(connection, candidates, *affected)
    return _changed(connection, frontier, after.rows - before.rows, after.bytes - before.bytes)


def remove(connection: Connection, frontier: FrontierRecord, id: str) -> FrontierRecord:
    gone = delete_rows(connection, candidates, candidates.c.frontier_id == frontier.id, candidates.c.key == key_of(id))
    return _changed(connection, frontier, -gone.rows, -gone.bytes) if gone.rows else frontier


def _changed(connection: Connection, frontier: FrontierRecord, added: int, growth: int) -> FrontierRecord:
    count = frontier.candidate_count + added
    return records.change(
        connection,
        frontier,
        growth,
        candidate_count=count,
        candidates_revision=frontier.candidates_revision + 1,
        changed_since_generation=count > 0 or frontier.latest_generation > 0,
    )
