"""A Redis of the service's own: a real one on a private socket, or fakeredis where there is none."""

import fcntl
import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

from paretoq._stack import INSTALL_REDIS, redis_program
from paretoq._stack.supervisor import Child, Supervisor
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import SetupError

_LONGEST_SOCKET_PATH = 100


def start_redis(settings: Settings, durable: bool, supervisor: Supervisor, cleanup: ExitStack) -> str:
    """Its URL, once it accepts connections."""
    program = redis_program()
    if program is None:
        if durable:
            raise SetupError(
                f"there is no redis-server or valkey-server on PATH; install one with {INSTALL_REDIS}, "
                "name a Redis with --redis-url, or pass --ephemeral to keep nothing"
            )
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-P", "-m", "paretoq._stack.fake_redis", str(port)]
        _await(supervisor, Child("fakeredis", command, settings, apart=True), socket.AF_INET, ("127.0.0.1", port))
        return f"redis://127.0.0.1:{port}/0"

    folder = settings.data_dir.absolute() / "redis" if durable else _scratch(cleanup)
    fds = [_lock(folder, cleanup)]
    path = folder / "redis.sock"
    if len(bytes(path)) > _LONGEST_SOCKET_PATH:
        path = _scratch(cleanup, "/tmp") / path.name
    options = {"port": 0, "unixsocket": path, "unixsocketperm": 700, "dir": folder, "save": "", "loglevel": "warning"}
    options |= {"appendonly": "yes" if durable else "no", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    command = [program, *(part for name, value in options.items() for part in (f"--{name}", str(value)))]
    _await(supervisor, Child("Redis", command, settings, fds, apart=True), socket.AF_UNIX, str(path))
    return f"unix://{quote(str(path))}"


def _scratch(cleanup: ExitStack, inside: str | None = None) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="paretoq-", dir=inside)))


def _lock(folder: Path, cleanup: ExitStack) -> int:
    """Two servers on one append-only file would corrupt it. Redis inherits the lock, so it lasts as long as Redis."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = cleanup.enter_context((folder / "lock").open("w"))
    except OSError as error:
        raise SetupError(f"cannot write to {folder}: {error.strerror}; choose another --data-dir") from None
    for _ in range(20):  # a service that was just killed takes a moment to let go
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return lock.fileno()
        time.sleep(0.1)
    raise SetupError(f"another service is using {folder.parent}; stop it, or choose another --data-dir")


def _await(supervisor: Supervisor, child: Child, family: int, address: str | tuple[str, int]) -> None:
    supervisor.start(child)
    while child.process and child.process.poll() is None:
        with socket.socket(family) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.01)
    raise SetupError(f"{child.name} did not start: {supervisor.last_words(child)}")
