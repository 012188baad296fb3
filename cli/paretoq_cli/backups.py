"""`paretoq backup` and `paretoq restore`. They open the database itself: no API key may read every owner's data."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paretoq_cli.command import Command
from paretoq_cli.connecting import connect
from paretoq_cli.roles import DataDir
from paretoq_cli.terminal import Json, print_either
from paretoq_specs.errors import InvalidInput, SetupError
from paretoq_supervisor import require_posix

if TYPE_CHECKING:
    from paretoq_frontiers.backup import Totals
    from paretoq_frontiers.database import Database

File = Annotated[Path, typer.Argument(metavar="FILE")]
DatabaseUrl = Annotated[
    str | None,
    typer.Option("--database-url", metavar="URL", help="By default, PARETOQ_DATABASE_URL, or else that of `serve`."),
]


def register(app: typer.Typer) -> None:
    for command in (backup, restore):
        app.command(cls=Command, rich_help_panel="Running a service")(command)


def backup(file: File, database_url: DatabaseUrl = None, data_dir: DataDir = None, json: Json = False) -> None:
    """Write every owner's frontiers to one file, with their webhooks' secrets. The service may be running."""
    from paretoq_frontiers.backup import back_up

    with _opened(database_url, data_dir, file) as database:
        totals = back_up(database, file)
    _report(f"Backed up {database.label} to {file}", totals, json)


def restore(file: File, database_url: DatabaseUrl = None, data_dir: DataDir = None, json: Json = False) -> None:
    """Bring a backup into a database that has no frontier. The service may be running."""
    from paretoq_frontiers.backup import restore

    with _opened(database_url, data_dir, file, may_be_new=True) as database:
        totals = restore(database, file)
    _report(f"Restored {file} into {database.label}", totals, json)


@contextmanager
def _opened(url: str | None, data_dir: Path | None, file: Path, *, may_be_new: bool = False) -> Iterator[Database]:
    """A flag goes before either setting."""
    require_posix("a backup")
    from paretoq_frontiers.database import Database
    from paretoq_runtime.settings import load_settings
    from paretoq_supervisor import data_folder

    if url and data_dir:
        raise InvalidInput("give one of --database-url and --data-dir")
    settings = load_settings(database_url=url, data_dir=data_dir)
    if settings.database_url and not data_dir:
        database = Database(settings.database_url.get_secret_value())
    else:
        own_file = data_folder.database_file(settings)
        database = Database.in_file(own_file)
        if settings.url and "data_dir" not in settings.model_fields_set:
            _require_same_as_service(database)
        if may_be_new:
            data_folder.make_private(own_file.parent)
    try:
        yield database
    except OSError as error:
        raise InvalidInput(f"{file} cannot be used: {error.strerror or error}") from None
    finally:
        database.close()


def _require_same_as_service(database: Database) -> None:
    """Other commands go to PARETOQ_URL, so this machine's own data folder may not be what is meant."""
    from paretoq_frontiers.identity import identity_of

    found = identity_of(database)
    with connect(None, stored=True) as service:
        in_use = service.client.service_status().database_id
    if found is None or found.id != in_use:
        raise SetupError(
            f"the service in PARETOQ_URL does not use {database.label}. This command opens the database itself, "
            "so name it with --database-url, or the folder of its `serve` with --data-dir"
        )


def _report(done: str, totals: Totals, json: bool) -> None:
    counts = f"Owners: {totals.owners:,}; frontiers: {totals.frontiers:,}; generations: {totals.generations:,}"
    print_either(json, asdict(totals), f"{done}. {counts}.")
