"""The connection to Redis, and the running of the scripts under lua/."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import redis
from redis import exceptions

from paretoq_ledger.address import Address
from paretoq_ledger.keys import FORMAT_VERSION
from paretoq_ledger.replies import Reply
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import NewerFormat, QueueFull, SetupError, StoreUnavailable

Argument = bytes | str | int | float

_CANNOT_WRITE = ("MISCONF", "BUSY", "NOREPLICAS", "MASTERDOWN", "READONLY", "LOADING", "NOPERM")


def address_of(settings: Settings) -> Address:
    if settings.redis_url is None:
        raise SetupError("no Redis is named; set PARETOQ_REDIS_URL, or run `paretoq serve`, which starts its own")
    return Address.parse(settings.redis_url.get_secret_value())


class Store:
    def __init__(self, settings: Settings, timeout_s: float) -> None:
        self.prefix, self.address = f"{settings.key_prefix}:", address_of(settings)
        self.redis: Any = redis.Redis(connection_pool=self.address.pool(timeout_s))

    def run(self, script: str, *arguments: Argument) -> Any:
        source, digest = _script(script)
        with self.translated():
            try:
                return self.redis.execute_command("EVALSHA", digest, 0, self.prefix, *arguments)
            except exceptions.NoScriptError:
                self.redis.script_load(source)
                return self.redis.execute_command("EVALSHA", digest, 0, self.prefix, *arguments)

    def ask(self, script: str, *arguments: Argument) -> Reply:
        """Run a script that returns named fields."""
        return Reply(self.run(script, *arguments))

    def call(self, command: str, key: str, *arguments: Argument) -> Any:
        with self.translated():
            return self.redis.execute_command(command, self.prefix + key, *arguments)

    def now_ms(self) -> int:
        return int(self.run("clock"))

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except exceptions.OutOfMemoryError:
            raise QueueFull("Redis is out of memory; try again when finished jobs have expired") from None
        except (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError, OSError) as error:
            raise StoreUnavailable(f"Redis at {self.address} is unavailable: {str(error)[:200]}") from None
        except exceptions.ResponseError as error:
            if "NEWERFORMAT" in str(error):
                found = str(error).partition("NEWERFORMAT")[2].split()[0]
                raise NewerFormat(
                    f"Redis holds format version {found}, and this paretoq reads up to {FORMAT_VERSION}; "
                    "upgrade paretoq"
                ) from None
            if isinstance(error, exceptions.NoPermissionError) or any(word in str(error) for word in _CANNOT_WRITE):
                raise StoreUnavailable(f"Redis at {self.address} refuses the work: {str(error)[:200]}") from None
            raise


@cache
def _script(name: str) -> tuple[str, str]:
    """A script is its file's body, run after the shared functions and before their deferred writes."""
    folder = files("paretoq_ledger") / "lua"
    shared = "".join(
        (folder / f"_{part}.lua").read_text("utf-8") for part in ("base", "queues", "states", "recomputation")
    )
    body = (folder / f"{name}.lua").read_text("utf-8")
    source = (
        f"local FORMAT = {FORMAT_VERSION}\n{shared}\nlocal reply = (function()\n{body}\nend)()\nsettle()\nreturn reply"
    )
    return source, hashlib.sha1(source.encode()).hexdigest()
