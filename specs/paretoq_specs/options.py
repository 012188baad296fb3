"""How a message names an option: as an argument in Python, and as a flag on the command line."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from paretoq_specs.errors import printable

_AS_FLAGS = ContextVar("as_flags", default=False)
_SHORT_FLAGS = {"maximize": "max", "minimize": "min"}


@contextmanager
def spelled_as_flags() -> Iterator[None]:
    token = _AS_FLAGS.set(True)
    try:
        yield
    finally:
        _AS_FLAGS.reset(token)


def naming_flags() -> bool:
    return _AS_FLAGS.get()


def option(name: str, value: str | bool | None = None) -> str:
    """`option("decimal", "comma")` is `decimal='comma'` or `--decimal comma`; without a value, just the name."""
    if not naming_flags():
        return f"{name}=" + ("" if value is None else printable(repr(value)))
    flag = "--" + _SHORT_FLAGS.get(name, name).replace("_", "-")
    return f"{flag} {printable(shlex.quote(value))}" if isinstance(value, str) else flag
