"""A Redis of the service's own: a real one on a private socket, or fakeredis where there is none."""

import socket
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import SetupError
from paretoq_supervisor import INSTALL_REDIS, data_folder, redis_log, redis_program
from paretoq_supervisor.processes import Child, Supervisor

_LONGEST_SOCKET_PATH = 100
_WHOLE_LOG_ONLY = ("--aof-load-truncated", "no")


def start_redis(settings: Settings, durable: bool, supervisor: Supervisor, cleanup: ExitStack) -> str:
    """Its URL, once it has loaded its data."""
    program = redis_program()
    if program is None and durable:
        raise SetupError(
            f"there is no redis-server or valkey-server on PATH; install one with {INSTALL_REDIS}, "
            "name a Redis with --redis-url, or pass --ephemeral to keep nothing"
        )
    if program is None:
        return _start_fake(settings, supervisor)
    folder = data_folder.redis_folder(settings) if durable else scratch(cleanup)
    path = folder / "redis.sock"
    if len(bytes(path)) > _LONGEST_SOCKET_PATH:
        path = scratch(cleanup, "/tmp") / path.name
    options = {"port": 0, "unixsocket": path, "unixsocketperm": 700, "dir": folder, "save": "", "loglevel": "warning"}
    options |= {"appendonly": "yes" if durable else "no", "appendfsync": "always", "maxmemory-policy": "noeviction"}
    command = [program, *(part for name, value in options.items() for part in (f"--{name}", str(value)))]
    child = Child("Redis", command, settings, own_session=True)
    if durable:
        _start_durable(supervisor, child, folder, path, cleanup)
    elif not _comes_up(supervisor, child, socket.AF_UNIX, str(path)):
        raise _did_not_start(supervisor, child)
    return f"unix://{quote(str(path))}"


def _start_durable(supervisor: Supervisor, child: Child, folder: Path, path: Path, cleanup: ExitStack) -> None:
    command = child.command
    program = command[0]
    data_folder.make_private(folder)
    # Two servers on one log would corrupt it. Redis inherits the lock, so that lasts as long as Redis.
    child.fds = [data_folder.lock(folder / "lock", cleanup)]
    redis_log.require_nothing_overlooked(folder, program)
    log = redis_log.log_in(folder)
    # A crash can cut the log's last write short, which was never answered. After a clean stop, a cut is damage.
    stopped_cleanly = folder / "stopped-cleanly"
    if stopped_cleanly.exists():
        child.command = [*command, *_WHOLE_LOG_ONLY]
    if not _comes_up(supervisor, child, socket.AF_UNIX, str(path)):
        cause = supervisor.last_output(child)
        raise redis_log.unreadable(log, program, cause) if log else _did_not_start(supervisor, child)
    child.command = command
    stopped_cleanly.unlink(missing_ok=True)

    def note_a_clean_stop() -> None:
        if child.process and child.process.returncode == 0:
            stopped_cleanly.touch()

    cleanup.callback(note_a_clean_stop)


def _start_fake(settings: Settings, supervisor: Supervisor) -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-P", "-m", "paretoq_supervisor.fake_redis", str(port)]
    child = Child("fakeredis", command, settings, own_session=True)
    if not _comes_up(supervisor, child, socket.AF_INET, ("127.0.0.1", port)):
        raise _did_not_start(supervisor, child)
    return f"redis://127.0.0.1:{port}/0"


def scratch(cleanup: ExitStack, inside: str | None = None) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="paretoq-", dir=inside)))


def _comes_up(supervisor: Supervisor, child: Child, family: int, address: str | tuple[str, int]) -> bool:
    """Redis takes connections while it is still loading, so only its answer shows that its data could be read."""
    supervisor.start(child)
    while child.process and child.process.poll() is None:
        with suppress(OSError), socket.socket(family) as probe:
            probe.settimeout(1)
            probe.connect(address)
            probe.sendall(b"*1\r\n$4\r\nPING\r\n")
            if probe.recv(5) == b"+PONG":
                return True
        time.sleep(0.01)
    return False


def _did_not_start(supervisor: Supervisor, child: Child) -> SetupError:
    return SetupError(f"{child.name} did not start: {supervisor.last_output(child)}")
