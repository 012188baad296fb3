"""Parses a user's JSON, and refuses what ordinary parsers lose silently: repeated keys, NaN and huge numbers."""

import json
import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import orjson

from paretoq_specs.cells import check_text
from paretoq_specs.errors import InvalidInput, LimitExceeded, MalformedRequest, pointer_to, quote
from paretoq_specs.limits import Limits

# Under this table, every number looks like 000e-00.
_NUMBER_SHAPES = bytes.maketrans(b"123456789.E+", b"0000000000e-")
_LONGEST_SIGN_AND_EXPONENT = 6
_SPACED_MEMBER = b'": '

_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_ALL_BUT_BRACKETS_AND_QUOTES = bytes(set(range(256)) - set(b'[]{}"'))


def parse(body: bytes, limits: Limits) -> Any:
    _check_depth(body, limits.max_json_depth)
    try:
        return decode(body, limits)
    except json.JSONDecodeError as error:
        raise not_json(error.msg, error.lineno, error.colno) from None


def decode(body: bytes, limits: Limits) -> Any:
    """`parse` without the check of depth, and with a fault of syntax left as a `JSONDecodeError`."""
    # orjson is several times quicker, and if it writes the same text again, it has lost nothing.
    if _SPACED_MEMBER not in body:
        with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
            document = orjson.loads(body)
            if orjson.dumps(document) == body:
                return document
    return _decoded_with_checks(body, limits)


def _decoded_with_checks(body: bytes, limits: Limits) -> Any:
    refusals: list[InvalidInput] = []
    decoder = _PLAIN_DECODER
    if _may_hold_a_huge_number(body, limits):
        decoder = _decoder(
            parse_int=partial(_checked_number, int, limits, refusals),
            parse_float=partial(_checked_number, float, limits, refusals),
        )

    try:
        document = decoder.decode(body.decode("utf-8-sig"))
        _check_surrogates(body, document)  # first, because a pointer through such a key could not be sent back
        if refusals:
            path = _path_to(refusals[0], document) or []
            raise refusals[0].under(pointer_to(*path))
    except UnicodeError:
        raise MalformedRequest("the text is not valid Unicode; send UTF-8 with no unpaired surrogates") from None
    except RecursionError:
        raise too_deep(limits.max_json_depth) from None
    return document


def not_json(cause: str, line: int, column: int) -> MalformedRequest:
    return MalformedRequest(f"not JSON: {cause.removesuffix(' at')} at line {line}, column {column}")


def too_deep(limit: int) -> MalformedRequest:
    return MalformedRequest(f"the JSON nests more than {limit} levels deep")


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        repeated = next(key for key, count in counts.items() if count > 1)
        raise MalformedRequest(f"the key {quote(repeated)} appears twice in one object; keep one")
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise MalformedRequest(f"{name} is not JSON; leave the row out or give it a finite value")


_decoder = partial(json.JSONDecoder, object_pairs_hook=without_repeats, parse_constant=_refuse_constant)
_PLAIN_DECODER = _decoder()


def _may_hold_a_huge_number(body: bytes, limits: Limits) -> bool:
    """Checking every number is slow. It is needed only if some text has many digits, or three in an exponent."""
    shape = body.translate(_NUMBER_SHAPES)
    many_digits = b"0" * (limits.max_number_bytes - _LONGEST_SIGN_AND_EXPONENT)
    return many_digits in shape or b"0e000" in shape or b"0e-000" in shape


def _checked_number(convert: Callable[[str], float], limits: Limits, refusals: list[InvalidInput], text: str) -> object:
    """In place of a bad number this gives the first refusal. The whole document can then say where that is."""
    try:
        check_text(text, limits)
        number = convert(text)
        if number in (math.inf, -math.inf):
            raise LimitExceeded.at("", f"{text} is beyond the range of a double; write it as a string")
    except InvalidInput as error:
        if not refusals:
            refusals.append(error)
        return refusals[0]
    return number


def _check_surrogates(body: bytes, document: Any) -> None:
    """Raises `UnicodeError` if an escape such as \\ud800 has no partner."""
    if b"\\ud" in body or b"\\uD" in body:
        json.dumps(document, ensure_ascii=False, default=str).encode()


def _check_depth(body: bytes, limit: int) -> None:
    if body.count(b"[") + body.count(b"{") <= limit:
        return
    brackets = _brackets_outside_strings(body)
    for _ in range(limit):  # each pass takes away the innermost level
        brackets = brackets.replace(b"[]", b"")
        if not brackets:
            return
    has_deeper_level = b"[]" in brackets
    has_too_many_unclosed = b"[" * (limit + 1) in brackets
    if has_deeper_level or has_too_many_unclosed:
        raise too_deep(limit)


def _brackets_outside_strings(body: bytes) -> bytes:
    without_escapes = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets_and_quotes = without_escapes.translate(_BRACES_AS_BRACKETS, _ALL_BUT_BRACKETS_AND_QUOTES)
    # Most strings are empty by now. Dropping those first keeps the list of pieces short.
    pieces = brackets_and_quotes.replace(b'""', b"").split(b'"')
    return b"".join(pieces[::2])


def _path_to(target: object, node: object) -> list[str | int] | None:
    if node is target:
        return []
    if not isinstance(node, dict | list):
        return None
    children = node.items() if isinstance(node, dict) else enumerate(node)
    for step, child in children:
        rest = _path_to(target, child)
        if rest is not None:
            return [step, *rest]
    return None
