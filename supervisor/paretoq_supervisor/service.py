"""Redis, the API, the workers and the scheduler, started together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pydantic import SecretStr

from paretoq_runtime.settings import Settings
from paretoq_supervisor import data_folder
from paretoq_supervisor.listener import listen
from paretoq_supervisor.private_redis import scratch, start_redis
from paretoq_supervisor.processes import Supervisor, role, worker_roles

_STARTUP_S = 60


@contextmanager
def running_service(
    settings: Settings, *, durable: bool, patience_s: float, quiet: bool = False, with_frontiers: bool = True
) -> Iterator[tuple[Supervisor, Settings]]:
    """The supervisor holds the API's socket, so requests wait out the API's start instead of being refused."""
    with ExitStack() as cleanup, Supervisor(patience_s, quiet) as supervisor:
        listener = cleanup.enter_context(listen(settings))
        own = {
            "port": listener.getsockname()[1],
            "redis_url": settings.redis_url or SecretStr(start_redis(settings, durable, supervisor, cleanup)),
            "database_url": _database_url(settings, durable, cleanup) if with_frontiers else None,
            "startup_s": settings.startup_s or _STARTUP_S,
            # One that is its own keeps nothing only if it was asked to.
            "allow_volatile_redis": settings.allow_volatile_redis or not (settings.redis_url or durable),
        }
        settings = settings.model_copy(update=own)
        api = role("API", settings, "api", "--fd", str(listener.fileno()), fds=[listener.fileno()])
        for child in (
            api,
            *worker_roles(settings, ["short", "batch", "long"]),
            role("scheduler", settings, "scheduler"),
        ):
            supervisor.start(child)
        yield supervisor, settings


def _database_url(settings: Settings, durable: bool, cleanup: ExitStack) -> SecretStr:
    """A Redis that was named outlasts this service, so the frontiers that go with it must too."""
    if settings.database_url:
        return settings.database_url
    if durable or settings.redis_url:
        file = data_folder.database_file(settings)
        data_folder.make_private(file.parent)
        data_folder.lock(file.with_suffix(".lock"), cleanup)
        cleanup.callback(data_folder.fold_log, file)
    else:
        file = scratch(cleanup) / "frontiers.sqlite3"
    return SecretStr(data_folder.sqlite_url(file))
