"""The latest generation's candidates with their ranks, and the archive. Each generation replaces them."""

import io
import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from sqlalchemy import Column, Connection, select

from paretoq_engine.exact.columns import Ints
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.rows import delete_rows, in_batches, insert_rows, one_of, read_rows
from paretoq_frontiers.schema import ranked_groups, rankings
from paretoq_runtime.packing import pack, unpack
from paretoq_specs import jsontext

# Part of the stored form: a candidate is in the group whose number is its position over this.
_GROUP_SIZE = 256


def replace(connection: Connection, frontier: FrontierRecord, ranking: Ranking, archive: bytes) -> int:
    """Returns the growth in bytes."""
    growth = -clear(connection, frontier)
    candidates = ranking.candidates
    orders = np.array([np.unique(costs, return_inverse=True)[1] for costs in candidates.table.costs()])
    header = (frontier.id, len(candidates), pack(archive), _array_bytes(ranking.ranks), _array_bytes(orders))
    growth += insert_rows(connection, rankings, [header])
    return growth + insert_rows(connection, ranked_groups, _groups(frontier, ranking))


def _groups(frontier: FrontierRecord, ranking: Ranking) -> Iterator[tuple[int, int, bytes, bytes, bytes]]:
    candidates = ranking.candidates
    for number, start in enumerate(range(0, len(candidates), _GROUP_SIZE)):
        members = slice(start, start + _GROUP_SIZE)
        ids = pack(jsontext.dumps(candidates.ids[members]))
        crowding = pack(jsontext.dumps(ranking.crowding[members]))
        yield frontier.id, number, ids, crowding, pack(b"\n".join(candidates.lines[members]))


def clear(connection: Connection, frontier: FrontierRecord) -> int:
    """Returns the bytes freed."""
    tables = (rankings, ranked_groups)
    return sum(delete_rows(connection, table, table.c.frontier_id == frontier.id).bytes for table in tables)


def _array_bytes(numbers: Ints) -> bytes:
    smallest_type = np.min_scalar_type(numbers.max(initial=0))
    file = io.BytesIO()
    np.save(file, numbers.astype(smallest_type))
    return file.getvalue()


class StoredRanking:
    """A frontier's ranking, for as long as the transaction lasts. A position counts its candidates in order of id.

    A ranked line is the candidate's JSON with its `rank` and `crowding`.
    """

    def __init__(self, connection: Connection, frontier: FrontierRecord) -> None:
        self._connection = connection
        self._frontier_id = frontier.id
        self._is_own = ranked_groups.c.frontier_id == frontier.id

    @cached_property
    def size(self) -> int:
        return self._field(rankings.c.candidate_count) or 0

    def archive(self) -> bytes:
        return unpack(self._field(rankings.c.archive) or b"[]")

    @cached_property
    def ranks(self) -> Ints:
        return self._array(rankings.c.ranks) if self.size else np.zeros(0, np.int64)

    def orders(self) -> list[Any]:
        """For each criterion, numbers that order the candidates as their exact values do. Less is better."""
        return list(self._array(rankings.c.orders))

    def position_of(self, id: str) -> int | None:
        numbers = range(math.ceil(self.size / _GROUP_SIZE))
        number = bisect_left(numbers, id, key=lambda number: self._ids_of_group(number)[-1])
        ids = self._ids_of_group(number) if number in numbers else []
        return number * _GROUP_SIZE + ids.index(id) if id in ids else None

    def ranked_line(self, position: int) -> bytes:
        [[line]] = self.ranked_lines(np.array([position]))
        return line

    def ranked_lines(self, positions: Ints) -> Iterator[list[bytes]]:
        """In batches, and in order of position, as is all that follows."""
        groups = self._groups_of(positions, ranked_groups.c.crowding, ranked_groups.c.documents)
        for start, places, (distances, documents) in groups:
            crowding = distances[1:-1].split(b",")
            lines = documents.split(b"\n")
            ranks = self.ranks[start : start + _GROUP_SIZE].tolist()
            yield [b'%b,"rank":%d,"crowding":%b}' % (lines[at][:-1], ranks[at], crowding[at]) for at in places]

    def ids(self, positions: Ints) -> Iterator[list[str]]:
        for _, places, (listed,) in self._groups_of(positions, ranked_groups.c.ids):
            ids = jsontext.loads(listed)
            yield [ids[at] for at in places]

    def all_ids(self) -> Iterator[list[str]]:
        return map(jsontext.loads, self._column(ranked_groups.c.ids))

    def all_lines(self) -> Iterator[list[bytes]]:
        """As they were before they were ranked."""
        return (text.split(b"\n") for text in self._column(ranked_groups.c.documents))

    def all_crowding(self) -> Iterator[list[bytes]]:
        """Each as JSON."""
        return (text[1:-1].split(b",") for text in self._column(ranked_groups.c.crowding))

    def _field(self, column: Column[Any]) -> Any:
        return self._connection.scalar(select(column).where(rankings.c.frontier_id == self._frontier_id))

    def _array(self, column: Column[Any]) -> Ints:
        array: Ints = np.load(io.BytesIO(self._field(column)))
        return array

    def _ids_of_group(self, number: int) -> list[str]:
        query = select(ranked_groups.c.ids).where(self._is_own, ranked_groups.c.number == number)
        return list(jsontext.loads(unpack(self._connection.execute(query).scalar_one())))

    def _column(self, column: Column[Any]) -> Iterator[bytes]:
        query = select(column).where(self._is_own).order_by(ranked_groups.c.number)
        return (unpack(stored) for (stored,) in read_rows(self._connection, query))

    def _groups_of(self, positions: Ints, *columns: Column[Any]) -> Iterator[tuple[int, list[int], list[bytes]]]:
        """Each group that has any of these: its first position, their places within it, and these columns of it."""
        positions = np.sort(positions)
        number = ranked_groups.c.number
        for wanted in in_batches(np.unique(positions // _GROUP_SIZE).tolist()):
            query = select(number, *columns).where(self._is_own, one_of(number, wanted))
            for found, *packed in read_rows(self._connection, query.order_by(number)):
                start = found * _GROUP_SIZE
                first, end = positions.searchsorted([start, start + _GROUP_SIZE])
                yield start, (positions[first:end] - start).tolist(), list(map(unpack, packed))
