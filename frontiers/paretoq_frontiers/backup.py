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
# gzip's header holds a name for what is inside, which here says which database that was.
_GZIP_NAME_AT = 10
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
    inner_name = f"paretoq-{found.id}.sqlite3"
    if file.exists():
        _require_replaceable(file, inner_name)
    with tempfile.TemporaryDirectory(prefix=".paretoq-", dir=file.parent) as folder:
        plain = Path(folder, "plain")
        copy = Database.in_file(plain)
        identity.set_up(copy)
        with copy.writing() as target, database.reading() as source:
            totals = _copy_tables(source, target)
        copy.close()  # which folds its write-ahead log into the file
        compressed = Path(folder, "compressed")
        _compress(plain, compressed, inner_name)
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


def _require_replaceable(file: Path, inner_name: str) -> None:
    """An empty file is, since scripts make one to get a name. The last backup of a database that is lost is not."""
    head = b"no file"
    if file.is_file():
        with file.open("rb") as content:
            head = content.read(_GZIP_NAME_AT + len(inner_name))
    name = head[_GZIP_NAME_AT:]
    if head and name != inner_name.encode():
        what = "is a backup of another database" if name.startswith(b"paretoq-") else "exists and is no backup"
        raise InvalidInput(f"{printable(str(file))} {what}; choose another name, or move it away")


def _compress(plain: Path, compressed: Path, inner_name: str) -> None:
    compressed.touch(mode=0o600)  # it holds the webhooks' secrets
    with plain.open("rb") as source, compressed.open("wb") as file, gzip.GzipFile(inner_name, "wb", 1, file) as target:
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
