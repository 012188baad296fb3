"""Redis, the API, the workers and the scheduler, started together."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pydantic import SecretStr

from paretoq._stack.listener import listen
from paretoq._stack.private_redis import start_redis
from paretoq._stack.supervisor import Supervisor, role, worker_roles
from paretoq_runtime.settings import Settings


@contextmanager
def whole_service(
    settings: Settings, *, durable: bool, patience_s: float, quiet: bool = False
) -> Iterator[tuple[Supervisor, Settings]]:
    """The supervisor holds the API's socket, so requests wait out the API's start instead of being refused."""
    with ExitStack() as cleanup, Supervisor(patience_s, quiet) as supervisor:
        listener = cleanup.enter_context(listen(settings))
        url = settings.redis_url or SecretStr(start_redis(settings, durable, supervisor, cleanup))
        settings = settings.model_copy(update={"redis_url": url, "port": listener.getsockname()[1]})
        api = role("API", settings, "api", "--fd", str(listener.fileno()), fds=[listener.fileno()])
        for child in (
            api,
            *worker_roles(settings, ["short", "batch", "long"]),
            role("scheduler", settings, "scheduler"),
        ):
            supervisor.start(child)
        yield supervisor, settings
