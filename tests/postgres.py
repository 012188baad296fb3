"""A PostgreSQL server of the tests' own, on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg

from paretoq_runtime.lifeline import signal_on_parent_death
from tests.waiting import alive, eventually, free_port


def _programs():
    """Debian keeps the server's programs off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


PROGRAMS = _programs()
# It refuses to run as root.
_AS_USER = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


class Postgres:
    """Not syncing is quicker, and loses nothing when it is only the processes that are killed."""

    def __init__(self, syncs=False):
        self._syncs = syncs
        self.folder = Path(tempfile.mkdtemp(prefix="paretoq-postgres-"))
        self.port = free_port()
        self.url = f"postgresql://paretoq@127.0.0.1:{self.port}/postgres"
        self.process = None
        self._schemas = itertools.count()
        if _AS_USER:
            os.chown(self.folder, _AS_USER["user"], _AS_USER["group"])
        command = [PROGRAMS / "initdb", "-D", "data", "-U", "paretoq", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **_AS_USER)

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "dynamic_shared_memory_type=mmap"]
        options += [] if self._syncs else ["-F"]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [PROGRAMS / "postgres", "-D", "data", *options],
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=signal_on_parent_death,
                **_AS_USER,
            )
        eventually(self._answers, what="PostgreSQL")
        return self

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
        return False

    def new_url(self):
        """That of an empty schema, which is much quicker to make than a database."""
        name = f"test{next(self._schemas)}"
        with psycopg.connect(self.url) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
        return f"{self.url}?options=-csearch_path%3D{name}"

    def signal(self, number):
        """To the server and each of its processes, which have sessions of their own."""
        server = psutil.Process(self.process.pid)
        server.suspend()  # so that it starts no more
        processes = [*server.children(), server]
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)
        return processes

    def kill(self):
        processes = self.signal(signal.SIGKILL)
        self.process.wait()
        eventually(lambda: not any(map(alive, processes)))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.signal(signal.SIGCONT)
            self.process.send_signal(signal.SIGQUIT)  # after which it still frees its shared memory
            self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
