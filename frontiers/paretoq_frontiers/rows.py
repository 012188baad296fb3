"""Many rows at a time, and the bytes that they take.

Rows go to and from the driver as plain tuples. For 400,000 candidates, SQLAlchemy's own handling would take seconds.
"""

import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import ColumnElement, Connection, Insert, LargeBinary, Select, Table, delete, func, insert, select
from sqlalchemy.dialects import postgresql, sqlite

Item = TypeVar("Item")
# A table's columns, in order.
Row = tuple[Any, ...]

# What a row counts for beside its bytes and its JSON: its numbers, its header and its place in an index.
ROW_BYTES = 64
BATCH_ROWS = 5000
_BATCH_BYTES = 1 << 20
_FIRST_BATCH_ROWS = 16
_ROWS_IN_A_STATEMENT = 100


class Amount(NamedTuple):
    rows: int
    bytes: int


def in_batches(items: Iterable[Item], size: int = BATCH_ROWS) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(connection: Connection, table: Table, rows: Iterable[Row]) -> int:
    """Returns the bytes that they count for."""
    binary_places = [at for at, column in enumerate(table.columns) if isinstance(column.type, LargeBinary)]
    size = 0

    def counted() -> Iterator[Row]:
        nonlocal size
        for row in rows:
            size += ROW_BYTES
            for place in binary_places:
                size += len(row[place] or b"")
            yield row

    if _is_postgresql(connection):
        _copy(connection, table, counted())
    else:
        _driver(connection).executemany(str(insert(table).compile(connection)), counted())
    return size


def upsert_rows(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    """Each takes the place of any row with the same key. No two of them may have one key."""
    key = ", ".join(column.name for column in table.primary_key)
    others = ", ".join(f"{column.name} = excluded.{column.name}" for column in table.columns if not column.primary_key)
    on_conflict = f"ON CONFLICT ({key}) DO UPDATE SET {others}"
    if _is_postgresql(connection):  # whose COPY cannot replace a row
        arrays = ", ".join(f"%b::{type}[]" for type in _types(connection, table))
        statement = f"INSERT INTO {table.name} SELECT * FROM unnest({arrays}) {on_conflict}"
        columns = ([list(column) for column in zip(*batch, strict=True)] for batch in in_batches(rows))
        with _driver(connection).cursor() as cursor:
            cursor.executemany(statement, columns)
    else:
        _upsert_in_sqlite(connection, table, rows, on_conflict)


def _upsert_in_sqlite(connection: Connection, table: Table, rows: Iterable[Row], on_conflict: str) -> None:
    marks = f"({', '.join('?' * len(table.columns))})"
    for batch in in_batches(rows, _ROWS_IN_A_STATEMENT):
        # sqlite3 binds a bytearray at once, where for bytes it first looks for an adapter.
        values = [bytearray(value) if type(value) is bytes else value for row in batch for value in row]
        statement = f"INSERT INTO {table.name} VALUES {', '.join([marks] * len(batch))} {on_conflict}"
        _driver(connection).execute(statement, values)


def _types(connection: Connection, table: Table) -> list[str]:
    return [column.type.compile(connection.dialect).lower() for column in table.columns]


def _copy(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    names = ", ".join(column.name for column in table.columns)
    with _driver(connection).cursor() as cursor, cursor.copy(f"COPY {table.name} ({names}) FROM STDIN BINARY") as copy:
        copy.set_types(_types(connection, table))
        for row in rows:
            copy.write_row(row)


def insert_if_absent(connection: Connection, table: Table) -> Insert:
    """An insertion that does nothing where a key is taken."""
    if _is_postgresql(connection):
        return postgresql.insert(table).on_conflict_do_nothing()
    return sqlite.insert(table).on_conflict_do_nothing()


def measure_rows(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> Amount:
    """Their bytes are counted as `insert_rows` counts them."""
    binary_columns = [column for column in table.columns if isinstance(column.type, LargeBinary)]
    lengths = [func.coalesce(func.sum(func.length(column)), 0) for column in binary_columns]
    count, *sizes = connection.execute(select(func.count(), *lengths).select_from(table).where(*conditions)).one()
    return Amount(count, ROW_BYTES * count + sum(sizes))


def delete_rows(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> Amount:
    """What went."""
    found = measure_rows(connection, table, *conditions)
    if found.rows:
        connection.execute(delete(table).where(*conditions))
    return found


def one_of(column: ColumnElement[Any], values: Sequence[Any]) -> ColumnElement[bool]:
    """For up to `BATCH_ROWS` values. The range keeps PostgreSQL to the index before it has any statistics."""
    return column.between(min(values), max(values)) & column.in_(values)


def read_rows(connection: Connection, query: Select[*Row]) -> Iterator[Row]:
    return chain.from_iterable(read_batches(connection, query))


def read_batches(connection: Connection, query: Select[*Row]) -> Iterator[list[Row]]:
    """In batches of about a MiB, going by the last column, so that no answer is ever whole in memory."""
    statement = query.compile(connection, compile_kwargs={"render_postcompile": True})
    if _is_postgresql(connection):
        # With a name, the cursor is the server's.
        cursor = _driver(connection).cursor(f"rows_{secrets.token_hex(6)}", binary=True)
        parameters: Any = statement.params
    else:
        cursor = _driver(connection).cursor()
        parameters = [statement.params[name] for name in statement.positiontup or ()]
    try:
        cursor.execute(str(statement), parameters)
        count = _FIRST_BATCH_ROWS
        while batch := cursor.fetchmany(count):
            yield batch
            size = sum([len(row[-1]) for row in batch if type(row[-1]) is bytes])
            fitting = len(batch) * _BATCH_BYTES // max(size, 1)
            count = max(1, min(fitting, 4 * count, BATCH_ROWS))
    finally:
        with suppress(sqlite3.ProgrammingError):  # a reader that failed may be dropped only after its connection
            cursor.close()


def _is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def _driver(connection: Connection) -> Any:
    return connection.connection.driver_connection
