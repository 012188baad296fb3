"""The append-only log of `serve`'s own Redis. Without one it starts empty, whatever else its folder holds."""

from pathlib import Path

from paretoq_specs.errors import SetupError

_LOG_FOLDER = "appendonlydir"


def log_in(folder: Path) -> Path | None:
    """The file from which Redis loads its log: a manifest from Redis 7 on, and before that the log itself."""
    candidates = (folder / _LOG_FOLDER / "appendonly.aof.manifest", folder / "appendonly.aof")
    return next((file for file in candidates if file.exists()), None)


def require_nothing_overlooked(folder: Path, program: str) -> None:
    if log_in(folder):
        return
    if any((folder / _LOG_FOLDER).glob("*")):
        raise SetupError(
            f"{folder / _LOG_FOLDER} has Redis's log but not its manifest, so Redis would start empty; nothing was "
            "started. Bring back appendonly.aof.manifest, or move the folder aside to go on without what it holds"
        )
    for snapshot in (folder / "dump.rdb", folder.parent / "dump.rdb"):
        if snapshot.exists():
            raise SetupError(
                f"{snapshot} is a snapshot of Redis with no append-only log, and Redis would start empty beside it; "
                f"nothing was started. To recover it, put it in {folder} and run there "
                f"`{Path(program).name} --port 0 --unixsocket load.sock --appendonly no`; send it "
                "`CONFIG SET appendonly yes`, and stop it once `INFO persistence` shows no rewrite. "
                "To go on without it, move it away"
            )


def unreadable(log: Path, program: str, cause: str) -> SetupError:
    checker = Path(program).name.replace("-server", "-check-aof")
    return SetupError(
        f"Redis stopped while loading its log, which may be damaged ({cause}); nothing was started, and the log is as "
        f"it was. Copy {log.parent} aside, and then run `{checker} --fix {log}`, which cuts it off at the damage. "
        "Or bring back a backup of Redis"
    )
