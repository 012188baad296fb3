"""Each candidate's values and rank in every generation.

A generation's candidates are stored in groups, in the order of their keys. A group is packed text: a line of JSON with
their `ids` and `ranks`, and then a line with each one's values.
"""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, select

from paretoq_engine.frontiers.candidates import values_text
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_frontiers.candidates import key_of
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.rows import in_batches, insert_rows, read_rows
from paretoq_frontiers.schema import generations, history
from paretoq_runtime.packing import pack, unpack
from paretoq_specs import jsontext
from paretoq_specs.cells import Cell

# Enough to pack well, and few enough that following one candidate through a thousand generations stays quick.
_GROUP_SIZE = 64


class _Group:
    def __init__(self, stored: bytes) -> None:
        head, *self.values = unpack(stored).split(b"\n")
        listed = jsontext.loads(head)
        self.ids: list[str] = listed["ids"]
        self.ranks: list[int] = listed["ranks"]


def add_generation(connection: Connection, frontier: FrontierRecord, number: int, ranking: Ranking) -> int:
    """Returns the growth in bytes, as does `add_entries`."""
    values = list(map(values_text, ranking.candidates.lines))
    rows = _rows(frontier, number, ranking.candidates.ids, ranking.ranks.tolist(), values)
    return insert_rows(connection, history, rows)


def add_entries(connection: Connection, frontier: FrontierRecord, entries: Iterable[dict[str, Any]]) -> int:
    """They are as `exported` gives them, with each generation's together."""

    def rows_of(number: int, own: Iterable[dict[str, Any]]) -> Iterator[tuple[int, int, bytes, bytes]]:
        ids = []
        ranks = []
        values = []
        for entry in own:
            ids.append(entry["id"])
            ranks.append(int(entry["rank"]))
            values += jsontext.lines([entry["values"]])
        return _rows(frontier, int(number), ids, ranks, values)

    by_generation = groupby(entries, itemgetter("generation"))
    return insert_rows(connection, history, chain.from_iterable(rows_of(*each) for each in by_generation))


def _rows(
    frontier: FrontierRecord, number: int, ids: Sequence[str], ranks: Sequence[int], values: Sequence[bytes]
) -> Iterator[tuple[int, int, bytes, bytes]]:
    keys = list(map(key_of, ids))
    in_order = sorted(range(len(keys)), key=keys.__getitem__)
    for group in in_batches(in_order, _GROUP_SIZE):
        head = jsontext.dumps({"ids": [ids[at] for at in group], "ranks": [ranks[at] for at in group]})
        text = b"\n".join([head, *[values[at] for at in group]])
        yield frontier.id, number, keys[group[0]], pack(text)


def exported(connection: Connection, frontier: FrontierRecord, before: int) -> Iterator[list[bytes]]:
    """The entries of the generations before this one, in batches: JSON with `id`, `values`, `generation` and `rank`."""
    query = (
        select(history.c.generation, history.c.members)
        .where(history.c.frontier_id == frontier.id, history.c.generation < before)
        .order_by(history.c.generation, history.c.first_key)
    )
    for number, stored in read_rows(connection, query):
        group = _Group(stored)
        yield [
            b'{"id":%b,"values":%b,"generation":%d,"rank":%d}' % (jsontext.dumps(id), values, number, rank)
            for id, values, rank in zip(group.ids, group.values, group.ranks, strict=True)
        ]


def of_candidate(connection: Connection, frontier: FrontierRecord, id: str, after: int) -> Generator[dict[str, Any]]:
    """Oldest first, from the generations with a number above `after`."""
    its_group = _group_query(frontier, generations.c.number, id).scalar_subquery()
    query = (
        select(generations.c.number, generations.c.created_at, its_group)
        .where(generations.c.frontier_id == frontier.id, generations.c.number > after)
        .order_by(generations.c.number)
    )
    for number, created_at, stored in read_rows(connection, query):
        group = _Group(stored) if stored else None
        if group and id in group.ids:
            at = group.ids.index(id)
            values = jsontext.loads(group.values[at])
            yield {"generation": number, "created_at": created_at, "values": values, "rank": group.ranks[at]}


def latest_values(connection: Connection, frontier: FrontierRecord, ids: Iterable[str]) -> dict[str, dict[str, Cell]]:
    """By id, for those that the latest generation ranked."""
    found = {}
    in_group: dict[str, bytes] = {}
    for id in sorted(ids):
        if id not in in_group:
            stored = connection.scalar(_group_query(frontier, frontier.latest_generation, id))
            group = _Group(stored) if stored else None
            in_group = dict(zip(group.ids, group.values, strict=True)) if group else {}
        if id in in_group:
            found[id] = jsontext.loads(in_group[id])
    return found


def _group_query(frontier: FrontierRecord, number: int | ColumnElement[int], id: str) -> Select[bytes]:
    """The only group of a generation that can hold this candidate."""
    return (
        select(history.c.members)
        .where(history.c.frontier_id == frontier.id, history.c.generation == number, history.c.first_key <= key_of(id))
        .order_by(history.c.first_key.desc())
        .limit(1)
    )
