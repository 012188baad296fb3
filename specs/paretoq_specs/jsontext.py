"""JSON in and out, without the silent losses of ordinary parsers: repeated keys, NaN and rounded integers."""

import json
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass
from itertools import islice
from typing import Any, NoReturn

import orjson

from paretoq_specs.cells import check_text
from paretoq_specs.errors import InvalidInput, LimitExceeded, MalformedRequest, pointer_to, quote
from paretoq_specs.limits import Limits

_LINES_AT_ONCE = 256
_NUMBER_SHAPE = bytes.maketrans(b"123456789.E+", b"0000000000e-")
_DIGITS = bytes(b"0."[byte == ord(".")] if byte in b"0123456789." else ord(" ") for byte in range(256))
_ONE_BRACKET = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def dumps(value: object, *, numpy: bool = True) -> bytes:
    """Compact JSON that is one line by any reader's rules. With `numpy`, arrays are written as lists.

    Any other value needs a method `as_json`, which gives its text, and `tolist`.
    """
    try:
        text = orjson.dumps(value, default=_as_fragment, option=orjson.OPT_SERIALIZE_NUMPY if numpy else None)
    except TypeError:  # orjson stops at 64-bit integers
        return json.dumps(value, separators=(",", ":"), allow_nan=False, default=_as_list if numpy else None).encode()
    return _without_line_breaks(text)


def _without_line_breaks(text: bytes) -> bytes:
    """Those beyond ASCII, which JSON lets stand inside a string."""
    for char in "" if text.isascii() else "\x85\u2028\u2029":
        text = text.replace(char.encode(), b"\\u%04x" % ord(char))
    return text


def lines(values: Iterable[object]) -> list[bytes]:
    """Each as `dumps` gives it. They are copies, because what orjson returns holds 4 KiB however short it is."""
    found: list[bytes] = []
    remaining = iter(values)
    while batch := list(islice(remaining, _LINES_AT_ONCE)):
        try:
            text = _without_line_breaks(b"\n".join(map(orjson.dumps, batch)))
        except TypeError:  # something in it needs more than orjson's defaults
            text = b"\n".join(map(dumps, batch))
        found += text.split(b"\n") if len(batch) > 1 else [bytes(memoryview(text))]
    return found


def _as_fragment(value: Any) -> orjson.Fragment:
    return orjson.Fragment(value.as_json())


def _as_list(value: Any) -> Any:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
    return value.tolist()


def loads(text: bytes) -> Any:
    """Parse JSON that paretoq wrote itself."""
    # orjson would round an integer beyond 64 bits, so a long run of digits goes to the slower parser.
    may_round = b" " + b"0" * 19 in (b" " + text).translate(_DIGITS)
    return json.loads(text) if may_round else orjson.loads(text)


def parse(body: bytes, limits: Limits) -> Any:
    """Parse a user's JSON strictly."""
    _check_depth(body, limits.max_json_depth)
    try:
        return decode(body, limits)
    except json.JSONDecodeError as error:
        raise not_json(error.msg, error.lineno, error.colno) from None


def decode(body: bytes, limits: Limits) -> Any:
    """`parse` without the check of depth, and with a fault of syntax left as a `JSONDecodeError`."""
    shape = body.translate(_NUMBER_SHAPE)
    # Looking at every number is slow, so it is done only when some stretch of the text could be a bad one.
    suspect = b"0" * (limits.max_number_bytes - 6) in shape or b"0e000" in shape or b"0e-000" in shape
    refused: list[_Refused] = []
    decoder = _checking_decoder(limits, refused) if suspect else _PLAIN
    try:
        document = decoder.decode(body.decode("utf-8-sig"))
        # First, because a pointer through a key with a lone surrogate could not be sent back.
        if b"\\ud" in body or b"\\uD" in body:
            json.dumps(document, ensure_ascii=False, default=lambda _: None).encode()
        if refused:
            raise refused[0].error.under(pointer_to(*_path_to(refused[0], document) or ()))
    except UnicodeError:
        raise MalformedRequest("the text is not valid Unicode; send UTF-8 with no unpaired surrogates") from None
    except RecursionError:
        raise too_deep(limits.max_json_depth) from None
    return document


def not_json(cause: str, line: int, column: int) -> MalformedRequest:
    return MalformedRequest(f"not JSON: {cause.removesuffix(' at')} at line {line}, column {column}")


def too_deep(limit: int) -> MalformedRequest:
    return MalformedRequest(f"the JSON nests more than {limit} levels deep")


def _check_depth(body: bytes, limit: int) -> None:
    if body.count(b"[") + body.count(b"{") <= limit:
        return
    structure = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_ONE_BRACKET, _NOT_STRUCTURE)
    brackets = b"".join(structure.replace(b'""', b"").split(b'"')[::2])
    for _ in range(limit):  # each pass takes away the innermost level
        brackets = brackets.replace(b"[]", b"")
        if not brackets:
            return
    if b"[]" in brackets or b"[" * (limit + 1) in brackets:
        raise too_deep(limit)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise MalformedRequest(f"the key {quote(key)} appears twice in one object; keep one")
            seen.add(key)
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise MalformedRequest(f"{name} is not JSON; leave the row out or give it a finite value")


_PLAIN = json.JSONDecoder(object_pairs_hook=without_repeats, parse_constant=_refuse_constant)


@dataclass(eq=False)
class _Refused:
    """Stands in for a bad number until the whole document is there to say where it is."""

    error: InvalidInput


def _checking_decoder(limits: Limits, refused: list[_Refused]) -> json.JSONDecoder:
    def checked(convert: Callable[[str], float]) -> Callable[[str], object]:
        def read(text: str) -> object:
            try:
                check_text(text, limits)
                number = convert(text)
                if number in (math.inf, -math.inf):
                    raise LimitExceeded.at("", f"{text} is beyond the range of a double; write it as a string")
            except InvalidInput as error:
                if not refused:
                    refused.append(_Refused(error))
                return refused[0]
            return number

        return read

    return json.JSONDecoder(
        object_pairs_hook=without_repeats,
        parse_constant=_refuse_constant,
        parse_int=checked(int),
        parse_float=checked(float),
    )


def _path_to(target: object, node: object) -> list[str | int] | None:
    if node is target:
        return []
    if isinstance(node, dict | list):
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            rest = _path_to(target, child)
            if rest is not None:
                return [step, *rest]
    return None
