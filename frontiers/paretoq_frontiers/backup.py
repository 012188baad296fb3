"""A backup is a SQLite database of the usual schema, compressed with gzip.

So the schema's migrations also serve the backups of earlier releases, and gzip's checksum shows any damage.
"""

import gzip
import os
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, func, select

from paretoq_frontiers import identity, schema
from paretoq_frontiers.database import Database
from paretoq_frontiers.rows import insert_rows, read_rows
from paretoq_specs.errors import Conflict, InvalidInput, SetupError, printable

_SQLITE_HEADER = b"SQLite format 3\0"
# A database keeps its own identity, and its receipts are of requests to its own service.
_COPIED = [table for table in schema.metadata.sorted_tables if table not in (schema.identity, schema.receipts)]


@dataclass(frozen=True)
class Totals:
    owners: int
    frontiers: int
    generations: int


def back_up(database: Database, file: Path) -> Totals:
    """From one instant, while the service goes on. An earlier backup in `file` stands until the new one is whole."""
    found = identity.identity_of(database)
    if found is None:
        raise SetupError(f"no service has used {database.label}; name its own with --database-url or --data-dir")
    if found.revision != schema.REVISION:
        raise SetupError(f"{database.label} is of an earlier release; back it up with that release")
    if file.exists() and not _is_replaceable(file):
        raise InvalidInput(f"{printable(str(file))} exists and is no backup; choose another name")
    with tempfile.TemporaryDirectory(prefix=".paretoq-", dir=file.parent) as folder:
        plain = Path(folder, "plain")
        copy = Database.in_file(plain)
        identity.set_up(copy)
        with copy.writing() as target, database.reading() as source:
            totals = _copy_tables(source, target)
        copy.close()  # which folds its write-ahead log into the file
        compressed = Path(folder, "compressed")
        _compress(plain, compressed)
        compressed.replace(file)
    _sync(file.parent)
    return totals


def restore(database: Database, file: Path) -> Totals:
    """Into a database with no frontier, all or nothing."""
    with tempfile.TemporaryDirectory(prefix="paretoq-") as folder:
        plain = Path(folder, "plain")
        _decompress(file, plain)
        copy = Database.in_file(plain)
        try:
            if identity.identity_of(copy) is None:
                raise _no_backup(file, "it is some other SQLite database")
            identity.set_up(copy)
            identity.create_file(database)
            with database.writing() as target, copy.reading() as source:
                identity.set_up_within(target, is_restored=True)
                _require_empty(database, target)
                return _copy_tables(source, target)
        finally:
            copy.close()


def _require_empty(database: Database, connection: Connection) -> None:
    if connection.dialect.name == "postgresql":  # or a running service could make one meanwhile
        connection.exec_driver_sql("LOCK TABLE frontiers IN EXCLUSIVE MODE")
    held = _totals(connection).frontiers
    if held:
        raise Conflict(f"{database.label} is not empty (frontiers: {held:,}); restore into one that has none")


def _copy_tables(source: Connection, target: Connection) -> Totals:
    for table in _COPIED:
        insert_rows(target, table, read_rows(source, select(table).order_by(*table.primary_key)))
    return _totals(target)


def _totals(connection: Connection) -> Totals:
    owner = schema.frontiers.c.owner
    owners, frontiers = connection.execute(select(func.count(owner.distinct()), func.count(owner))).one()
    generations = connection.execute(select(func.count()).select_from(schema.generations)).scalar_one()
    return Totals(owners, frontiers, generations)


def _is_replaceable(file: Path) -> bool:
    """An empty file is, since scripts make one to get a name."""
    if not file.is_file():
        return False
    try:
        with gzip.open(file) as content:
            return content.read(len(_SQLITE_HEADER)) in (_SQLITE_HEADER, b"")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def _compress(plain: Path, compressed: Path) -> None:
    compressed.touch(mode=0o600)  # it holds the webhooks' secrets
    with plain.open("rb") as source, gzip.open(compressed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    _sync(compressed)


def _decompress(file: Path, plain: Path) -> None:
    try:
        with gzip.open(file) as source, plain.open("wb") as target:
            if source.read(len(_SQLITE_HEADER)) != _SQLITE_HEADER:
                raise _no_backup(file, "it holds no database")
            target.write(_SQLITE_HEADER)
            shutil.copyfileobj(source, target)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise _no_backup(file, printable(str(error))) from None


def _no_backup(file: Path, cause: str) -> InvalidInput:
    return InvalidInput(
        f"{printable(str(file))} is not a whole backup ({cause}), and nothing was restored. "
        "For one frontier's export, use `paretoq frontier import`"
    )


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
