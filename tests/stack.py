"""Real processes of the service on a real Redis, for tests and benchmarks. Everything started here ends here."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from unittest.mock import patch

import httpx
import psutil
import redis

from paretoq import Client
from paretoq_ledger import Ledger
from paretoq_runtime.lifeline import signal_on_parent_death
from paretoq_runtime.settings import Settings
from paretoq_stores import Stores
from tests import command_line
from tests.waiting import alive, eventually, free_port

ROOT = Path(__file__).parent.parent
PARETOQ = [sys.executable, "-m", "paretoq"]
REDIS = shutil.which("redis-server") or shutil.which("valkey-server")


def environment(**settings):
    own = {name: value for name, value in os.environ.items() if not name.startswith("PARETOQ_")}
    return own | {f"PARETOQ_{name.upper()}": str(value) for name, value in settings.items()}


class Stack:
    """Each role is its own process, so that each can be killed alone. Without redis-server, fakeredis stands in.

    The frontiers are in SQLite, unless `database_url` names another database, or with "" none.
    """

    # The tests set one. Benchmarks start each role afresh, since they measure its memory.
    launcher = None
    defaults = MappingProxyType({})

    def __init__(self, *, redis_options=(), **settings):
        self.folder = Path(tempfile.mkdtemp(prefix="paretoq-test-"))
        self.redis_port, self.port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"redis_url": f"redis://127.0.0.1:{self.redis_port}/0", "port": self.port}
        self.settings |= {"database_url": f"sqlite:///{self.folder}/frontiers.sqlite3", **self.defaults, **settings}
        self.processes = {}
        self._opened = []
        self.commands = {
            "redis": [
                *(REDIS, "--port", str(self.redis_port), "--bind", "127.0.0.1", "--dir", str(self.folder)),
                *("--save", "", "--appendonly", "yes", "--appendfsync", "always", *redis_options),
            ]
            if REDIS
            else [sys.executable, "-m", "paretoq_supervisor.fake_redis", str(self.redis_port)],
            "api": [*PARETOQ, "api"],
            "short": [*PARETOQ, "worker", "--queues", "short,batch"],
            "long": [*PARETOQ, "worker", "--queues", "long"],
            "scheduler": [*PARETOQ, "scheduler"],
        }
        self.http = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
        self.client = Client(self.url, retry_s=60)
        self.redis = redis.Redis.from_url(f"redis://127.0.0.1:{self.redis_port}", protocol=2)

    def ledger(self, **settings):
        return Ledger(Settings(**{**self.settings, **settings}))

    def stores(self, **settings):
        """Their connections are closed with the stack."""
        stores = Stores(Settings(**{**self.settings, **settings}))
        self._opened.append(stores)
        return stores

    def spawn(self, name, command=None, **settings):
        """`short-2` is a second short worker, and so on. A `command` of its own always starts from nothing."""
        log_file = self.folder / f"{name}.log"
        env = environment(**{**self.settings, **settings})
        usual = self.commands.get(name.partition("-")[0], [])
        with log_file.open("ab") as log:
            if self.launcher and not command and usual[: len(PARETOQ)] == PARETOQ:
                self.processes[name] = self.launcher.start(usual[len(PARETOQ) :], env, log_file)
                return
            self.processes[name] = subprocess.Popen(
                command or usual,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=signal_on_parent_death,
            )

    def start(self, *names):
        """Start these roles, or all, and wait until they work."""
        names = names or tuple(self.commands)
        for name in names:
            self.spawn(name)
            if name == "redis":
                eventually(self.redis.ping, what="Redis")
        for name in names:
            if name == "api":
                eventually(lambda: self.http.get("/healthz").is_success, what="the API")
            elif name.partition("-")[0] in ("short", "long"):
                eventually(lambda name=name: self.is_serving(name), 120, name)
        return self

    def is_serving(self, name):
        assert self.processes[name].poll() is None, self.log(name)
        workers = self.ledger().health.overview().workers
        return any(f"-{self.processes[name].pid}-" in worker.id for worker in workers)

    def tree(self, name):
        top = psutil.Process(self.processes[name].pid)
        return [top, *top.children(recursive=True)]

    def pool_processes(self, name):
        return [child for child in psutil.Process(self.processes[name].pid).children() if alive(child)]

    def solvers(self, name="long"):
        return [
            child
            for pool in self.pool_processes(name)
            for child in pool.children()
            if alive(child) and child.cmdline()[-1:] != ["express"]
        ]

    def signal(self, name, number):
        """To the role and all that it started."""
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, number)

    def kill(self, *names):
        for name in names:
            self.signal(name, signal.SIGKILL)
        for name in names:
            self.processes.pop(name).wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def run(self, *arguments, input="", cwd=ROOT, **settings):
        """The `paretoq` command against this service, in this process."""
        with patch.dict(os.environ, environment(url=self.url, **settings), clear=True):
            return command_line.run(*arguments, input=input, cwd=cwd)

    def run_as_process(self, *arguments, input=None, cwd=ROOT, **settings):
        """For a role, or where the process itself is the subject."""
        return subprocess.run(
            [*PARETOQ, *map(str, arguments)],
            env=environment(url=self.url, **settings),
            input=input or "",
            capture_output=True,
            text=True,
            timeout=120,
            cwd=cwd,
        )

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            for log in sorted(self.folder.glob("*.log")):
                print(f"--- {log.name}\n{log.read_text()[-3000:]}")
        self.client.close()
        self.http.close()
        self.redis.close()
        self.kill(*self.processes)
        for stores in self._opened:
            if stores.database:
                stores.database.close()
        shutil.rmtree(self.folder, ignore_errors=True)


def marked(mark):
    """The live processes that descend from one started with this mark in its environment."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if alive(process) and (process.environ().get("TEST_MARK") == mark or mark in process.cwd()):
                found.append(process)
    return found
