"""A frontier's answers as pieces of JSON, so that no long answer is ever whole in memory.

A view takes a `Snapshot` and its own arguments. All of its pieces come from that one transaction.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection

from paretoq_frontiers import records
from paretoq_frontiers.records import FrontierRecord
from paretoq_ledger import Ledger
from paretoq_stores import Stores

Pieces = Generator[bytes, None, None]


@dataclass(frozen=True)
class Snapshot:
    connection: Connection
    frontier: FrontierRecord
    ledger: Ledger


def viewed(stores: Stores, owner: str, name: str, view: Callable[..., Iterator[bytes]], *arguments: object) -> Pieces:
    with stores.reading() as connection:
        frontier = records.read(connection, owner, name)
        yield from view(Snapshot(connection, frontier, stores.ledger), *arguments)


def json_list(before: bytes, members: Iterable[bytes], after: bytes = b"") -> Iterator[bytes]:
    """Each of `members` is the JSON of one member of the list, or of several with commas between them."""
    yield before + b"["
    for at, text in enumerate(members):
        yield b"," + text if at else text
    yield b"]" + after


def batched_list(before: bytes, batches: Iterable[list[bytes]], after: bytes = b"") -> Iterator[bytes]:
    return json_list(before, map(b",".join, batches), after)
