"""The connection to Redis, and the running of the scripts under lua/."""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import orjson
import redis
from redis import exceptions

from paretoq_ledger import footprint
from paretoq_ledger.address import Address
from paretoq_ledger.keys import FORMAT_VERSION
from paretoq_ledger.replies import Reply
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import NewerFormat, QueueFull, RedisUnavailable, SetupError, StoreUnavailable
from paretoq_specs.limits import MIB

# About the most that one command carries, so that none holds Redis up or takes it far past a limit.
# Its allocator rounds sizes up, by a quarter just past a power of two.
STEP_BYTES = (256 << 10) - 64

# The files under lua/ that every script starts with. Each uses only those before it.
_SHARED = (
    "base", "clock", "limits", "idempotency", "datasets", "deliveries", "messages", "queues", "jobs", "states",
    "leases", "flush",
)  # fmt: skip
_CANNOT_WRITE = ("MISCONF", "BUSY", "NOREPLICAS", "MASTERDOWN", "READONLY", "LOADING", "NOPERM")


def address_of(settings: Settings) -> Address:
    if settings.redis_url is None:
        raise SetupError("no Redis is named; set PARETOQ_REDIS_URL, or run `paretoq serve`, which starts its own")
    return Address.parse(settings.redis_url.get_secret_value())


def without_nones(fields: Mapping[str, object]) -> dict[str, object]:
    """For a script, in which JSON's null would count as true."""
    return {name: value for name, value in fields.items() if value is not None}


class Store:
    def __init__(self, settings: Settings, timeout_s: float) -> None:
        self.prefix = f"{settings.key_prefix}:"
        self.address = address_of(settings)
        self.redis: Any = redis.Redis(connection_pool=self.address.pool(timeout_s))
        self._format: float = FORMAT_VERSION

    def in_format(self, version: float) -> "Store":
        """The same connections, with scripts that expect another format."""
        other = copy(self)
        other._format = version
        return other

    def run(self, script: str, /, **arguments: object) -> Any:
        """The script finds its arguments in the table `args`, where one that is None is nil.

        Bytes may stand anywhere among them, and the script's `bytes_of` fetches those.
        """
        command = self._command(script, arguments)
        with self.translated():
            try:
                return self.redis.execute_command(*command)
            except exceptions.NoScriptError:
                self.redis.script_load(_script(script, self._format)[0])
                return self.redis.execute_command(*command)

    def run_after_pop(self, lists: Sequence[str], wait_s: float, script: str, /, **arguments: object) -> Any:
        """As `run`, once an item has been taken from one of the lists, or the time is up.

        Both commands are sent at once. Redis then runs the script right after the push, and syncs its disk once.
        """
        with self.translated(), suppress(exceptions.NoScriptError):
            both = self.redis.pipeline(transaction=False)
            both.brpop([self.prefix + key for key in lists], wait_s)
            both.execute_command(*self._command(script, arguments))
            _, reply = both.execute()
            return reply
        return self.run(script, **arguments)

    def _command(self, script: str, arguments: Mapping[str, object]) -> tuple[object, ...]:
        raw_bytes: list[bytes] = []

        def position_in_argv(value: bytes) -> int:
            raw_bytes.append(value)
            return 2 + len(raw_bytes)

        as_json = orjson.dumps(without_nones(arguments), default=position_in_argv)
        _, digest = _script(script, self._format)
        return "EVALSHA", digest, 0, self.prefix, as_json, *raw_bytes

    def ask(self, script: str, /, **arguments: object) -> Reply:
        """Run a script that returns named fields."""
        return Reply(self.run(script, **arguments))

    def call(self, command: str, key: str, *arguments: bytes | str | float) -> Any:
        with self.translated():
            return self.redis.execute_command(command, self.prefix + key, *arguments)

    def newest_first(self, key: str, before: int | None, count: int) -> dict[str, int]:
        """Members of a sorted set with their scores, from the highest under `before`."""
        highest = "+inf" if before is None else f"({before}"
        with self.translated():
            found = self.redis.zrevrangebyscore(self.prefix + key, highest, "-inf", 0, count, withscores=True)
        return {member.decode(): int(score) for member, score in found}

    def now_ms(self) -> int:
        return int(self.run("clock"))

    @contextmanager
    def translated(self) -> Iterator[None]:
        try:
            yield
        except (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError, OSError) as error:
            raise RedisUnavailable(f"Redis at {self.address} is unavailable: {self._cause(error)}") from None
        except exceptions.ResponseError as error:
            if "when used memory > 'maxmemory'" in str(error):  # Redis 6.2 wraps this in a script's own error
                raise QueueFull("Redis is out of memory; delete finished work, or try again later") from None
            if "OLDERFORMAT" in str(error):
                raise StoreUnavailable(
                    "Redis holds an earlier format; a role of this release upgrades it, and a large store takes a while"
                ) from None
            if "NEWERFORMAT" in str(error):
                found = str(error).partition("NEWERFORMAT")[2].split()[0]
                raise NewerFormat(
                    f"Redis holds format version {found}, and this paretoq reads up to {FORMAT_VERSION}; "
                    "upgrade paretoq"
                ) from None
            if isinstance(error, exceptions.NoPermissionError) or any(word in str(error) for word in _CANNOT_WRITE):
                raise StoreUnavailable(f"Redis at {self.address} refuses the work: {str(error)[:200]}") from None
            raise

    def _cause(self, error: Exception) -> str:
        """A Redis that must sync every write exits when its disk is full, and then only refuses connections."""
        cause = str(error)[:200]
        with suppress(OSError):
            if self.address.path and shutil.disk_usage(Path(self.address.path).parent).free < MIB:
                return f"{cause} Its disk is full; free some space"
        if "refused" in cause:
            return f"{cause} If it stopped by itself, check whether its disk is full"
        return cause


@cache
def _script(name: str, format: float) -> tuple[str, str]:
    """A script is its file's body, run after the shared functions and before their deferred writes."""
    folder = files("paretoq_ledger") / "lua"
    shared = "".join((folder / f"_{part}.lua").read_text("utf-8") for part in _SHARED)
    body = (folder / f"{name}.lua").read_text("utf-8")
    constants = f"local FORMAT = {format}\n{footprint.IN_LUA}"
    source = f"{constants}{shared}\nlocal reply = (function()\n{body}\nend)()\nflush()\nreturn reply"
    return source, hashlib.sha1(source.encode()).hexdigest()
