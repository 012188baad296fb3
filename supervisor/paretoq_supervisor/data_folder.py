"""The folder in which `paretoq serve` keeps its Redis's files and its database."""

import fcntl
import os
import sqlite3
import stat
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import quote

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import SetupError

_PRIVATE = 0o700
_REDIS = "redis"
_FRONTIERS = "frontiers"


def redis_folder(settings: Settings) -> Path:
    return settings.data_dir.absolute() / _REDIS


def database_file(settings: Settings) -> Path:
    """Services that share a Redis under different prefixes do not share their frontiers."""
    return settings.data_dir.absolute() / _FRONTIERS / f"{settings.key_prefix}.sqlite3"


def sqlite_url(file: Path) -> str:
    return f"sqlite:///{quote(str(file))}"


def fold_log(file: Path) -> None:
    """Move SQLite's write-ahead log into the file, so that a copy of that alone, taken after a stop, has everything."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def make_private(folder: Path) -> None:
    """Make one of the data folder's own folders, for this user alone, and close the data folder too."""
    try:
        folder.mkdir(mode=_PRIVATE, parents=True, exist_ok=True)
        folder.chmod(_PRIVATE)
        if _is_only_ours(folder.parent):
            folder.parent.chmod(_PRIVATE)
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}; choose another --data-dir") from None


def _is_only_ours(data_dir: Path) -> bool:
    """Closing a folder such as /tmp or /srv would shut other programs out of their own files."""
    status = data_dir.stat()
    is_shared = bool(status.st_mode & stat.S_ISVTX)
    folders = {path.name for path in data_dir.iterdir() if path.is_dir()}
    return status.st_uid == os.geteuid() and not is_shared and folders <= {_REDIS, _FRONTIERS, "lost+found"}


def lock(file: Path, cleanup: ExitStack) -> int:
    """Held until `cleanup` ends, and for as long as any child that is given the descriptor lives."""
    held = cleanup.enter_context(file.open("w"))
    for _ in range(20):  # a service that was just killed takes a moment to let go
        with suppress(BlockingIOError):
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return held.fileno()
        time.sleep(0.1)
    raise SetupError(f"another service is using {file.parent.parent}; stop it, or choose another --data-dir")
