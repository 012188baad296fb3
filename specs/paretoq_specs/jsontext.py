"""Writes JSON, and reads back what paretoq wrote, with no integer rounded. `strict_json` reads what users send."""

import json
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import Any

import orjson

_LINES_AT_ONCE = 256

# JSON lets these stand inside a string, but some readers end a line at them.
_UNICODE_LINE_BREAKS = "\x85\u2028\u2029"


def _number_shape(byte: int) -> int:
    """Every digit becomes 0, a point stays, and all else becomes a space."""
    if byte in b"0123456789":
        return ord("0")
    if byte == ord("."):
        return byte
    return ord(" ")


_NUMBER_SHAPES = bytes(map(_number_shape, range(256)))

# The shortest integer that may not fit in 64 bits.
_LONG_INTEGER_SHAPE = b" " + b"0" * 19


def dumps(value: object, *, numpy: bool = True) -> bytes:
    """Compact JSON that is one line by any reader's rules. With `numpy`, arrays are written as lists.

    Any other value needs a method `as_json`, which gives its text, and `tolist`.
    """
    try:
        text = orjson.dumps(value, default=_as_fragment, option=orjson.OPT_SERIALIZE_NUMPY if numpy else None)
    except TypeError:  # orjson stops at 64-bit integers
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_as_plain if numpy else None).encode()
    return _with_line_breaks_escaped(text)


def lines(values: Iterable[object]) -> list[bytes]:
    """Each value as `dumps` gives it.

    What orjson returns holds 4 KiB however short it is. So many are joined and split again, which makes exact copies.
    """
    found: list[bytes] = []
    remaining = iter(values)
    while batch := list(islice(remaining, _LINES_AT_ONCE)):
        try:
            text = _with_line_breaks_escaped(b"\n".join(map(orjson.dumps, batch)))
        except TypeError:  # something in it needs more than orjson's defaults
            text = b"\n".join(map(dumps, batch))
        if len(batch) == 1:  # joining and splitting would both return the same object
            text = bytes(memoryview(text))
        found += text.split(b"\n")
    return found


def loads(text: bytes) -> Any:
    """Parse JSON that paretoq wrote itself."""
    shape = b" " + text.translate(_NUMBER_SHAPES)
    if _LONG_INTEGER_SHAPE in shape:  # which orjson would round
        return json.loads(text)
    return orjson.loads(text)


def _with_line_breaks_escaped(text: bytes) -> bytes:
    if text.isascii():
        return text
    for char in _UNICODE_LINE_BREAKS:
        text = text.replace(char.encode(), b"\\u%04x" % ord(char))
    return text


def _as_fragment(value: Any) -> orjson.Fragment:
    return orjson.Fragment(value.as_json())


def _as_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
    return value.tolist()
