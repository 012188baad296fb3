"""How a message names an option: as an argument in Python, a flag on the command line, or a field of a form."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

from paretoq_specs.errors import printable
from paretoq_specs.reading import OPTIONS

Spelling = Literal["arguments", "flags", "fields"]

_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default="arguments")
_SHORT_FLAGS = {"maximize": "max", "minimize": "min"}
# The fields of a form that are not reading options.
_OTHER_FIELDS = {"maximize": "higher is better", "minimize": "lower is better"}


class Setting(str):
    """An option as a message names it. A form can offer one that has a `value` as a choice."""

    name = ""
    value: str | bool | None = None


@contextmanager
def spelled_as(spelling: Spelling) -> Iterator[None]:
    token = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(token)


def naming_flags() -> bool:
    return _SPELLING.get() == "flags"


def naming_fields() -> bool:
    return _SPELLING.get() == "fields"


def option(name: str, value: str | bool | None = None) -> Setting:
    """`option("decimal", "comma")` is `decimal='comma'` or `--decimal comma`; without a value, just the name."""
    spell = {"arguments": _as_argument, "flags": _as_flag, "fields": _as_field}[_SPELLING.get()]
    setting = Setting(spell(name, value))
    setting.name = name
    setting.value = value
    return setting


def _as_argument(name: str, value: str | bool | None) -> str:
    return f"{name}=" + ("" if value is None else printable(repr(value)))


def _as_flag(name: str, value: str | bool | None) -> str:
    flag = "--" + _SHORT_FLAGS.get(name, name).replace("_", "-")
    return f"{flag} {printable(shlex.quote(value))}" if isinstance(value, str) else flag


def _as_field(name: str, value: str | bool | None) -> str:
    label = OPTIONS[name].label if name in OPTIONS else _OTHER_FIELDS.get(name, name.replace("_", " "))
    field = f"\N{LEFT DOUBLE QUOTATION MARK}{label}\N{RIGHT DOUBLE QUOTATION MARK}"
    if not isinstance(value, str):
        return field
    return f"{field} {'for' if name in _OTHER_FIELDS else 'set to'} {printable(value)}"
