"""A user's JSON, checked as strictly as `jsontext.parse` does, with its long lists and objects left as text.

Parsed whole, `[[],[],...]` takes over 20 times its size, and a request must cost little to refuse.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, pointer_to
from paretoq_specs.limits import Limits
from paretoq_specs.nesting import Span, Text, long_spans
from paretoq_specs.slices import Long, counted_from

_BLOCK = 64 << 10
_CLOSERS = {b"[": b"]", b"{": b"}"}
_STAND_IN = b"[]"
_NOT_CHARACTERS = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class _Slice:
    """The members between two marks, as a JSON text of their own in which each long one is a stand-in."""

    text: Text
    start: int
    end: int
    brackets: tuple[bytes, bytes]
    inner: list[Span]

    def json(self) -> bytes:
        ends = [self.start, *(end for span in self.inner for end in (span.marks[0], span.marks[-1] + 1)), self.end]
        kept = _STAND_IN.join(self.text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True))
        return kept.join(self.brackets)

    def decoded(self, limits: Limits) -> Any:
        try:
            return jsontext.decode(self.json(), limits)
        except json.JSONDecodeError as error:
            place = self.start + len(error.doc[: error.pos].encode()) - len(self.brackets[0])
            for span in self.inner:
                if place > span.marks[0]:
                    place += span.marks[-1] + 1 - span.marks[0] - len(_STAND_IN)
            raise jsontext.not_json(error.msg, *_line_and_column(self.text, place)) from None


def outline(text: Text, limits: Limits, block: int = _BLOCK) -> Any:
    """The document, in which lists and objects of over `block` bytes may be `Long`."""
    if len(text) <= block:
        return jsontext.parse(text[:], limits)
    start = 3 if text[:3] == b"\xef\xbb\xbf" else 0
    root = _Slice(text, start, len(text), (b" ", b""), long_spans(text, block, limits.max_json_depth))
    document = root.decoded(limits)
    return _opened(_checked(text, root.inner[0], limits), block) if root.inner else document


@dataclass(frozen=True)
class _Checked:
    """A span that is known to be good JSON. With each slice goes the span inside it, if there is one."""

    text: Text
    span: Span
    count: int
    slices: list[tuple[_Slice, "_Checked | None"]]


def _checked(text: Text, span: Span, limits: Limits) -> _Checked:
    count = 0
    found = list[tuple[_Slice, _Checked | None]]()
    hashes = []
    for each in _slices(text, span):
        is_list = each.brackets[0] == b"["
        inner = None
        with counted_from(count if is_list else 0):
            part = each.decoded(limits)
        if not part and len(span.marks) > 2:
            raise jsontext.not_json("Expecting value", *_line_and_column(text, each.end))
        if each.inner:
            try:
                inner = _checked(text, each.inner[0], limits)
            except InvalidInput as error:
                raise error.under(pointer_to(count if is_list else next(iter(part)))) from None
        if not is_list:
            hashes.append(np.fromiter(map(hash, part), np.int64))
        found.append((each, inner))
        count += len(part)
    if hashes:
        ordered = np.sort(np.concatenate(hashes))
        for repeated in ordered[1:][ordered[1:] == ordered[:-1]]:
            names = (name for each, _ in found for name in jsontext.loads(each.json()))
            jsontext.without_repeats([(name, None) for name in names if hash(name) == repeated])
    return _Checked(text, span, count, found)


def _slices(text: Text, span: Span) -> Iterator[_Slice]:
    opener = text[span.marks[0] : span.marks[0] + 1]
    last = span.marks[-1]
    inner = span.inner[::-1]
    for before, after in pairwise(span.marks):
        own = []
        while inner and inner[-1].marks[0] < after:
            own.append(inner.pop())
        yield _Slice(
            text, before + 1, after, (opener, text[last : last + 1] if after == last else _CLOSERS[opener]), own
        )


def _opened(checked: _Checked, block: int) -> Any:
    """An object with little in it besides long members becomes a dict, so that a request's fields read as usual."""
    text = checked.text
    start = checked.span.marks[0]
    end = checked.span.marks[-1] + 1
    readers = [partial(_read, each, inner, block) for each, inner in checked.slices]
    is_list = text[start : start + 1] == b"["
    if not is_list and end - start - sum(span.marks[-1] - span.marks[0] for span in checked.span.inner) <= 4 * block:
        return {name: value for read in readers for name, value in read().items()}
    return Long(is_list, checked.count, readers, lambda: text[start:end])


def _read(each: _Slice, inner: _Checked | None, block: int) -> Any:
    part = jsontext.loads(each.json())
    if inner:
        part[0 if isinstance(part, list) else next(iter(part))] = _opened(inner, block)
    return part


def _line_and_column(text: Text, place: int) -> tuple[int, int]:
    line = column = 1
    for start in range(0, place, _BLOCK):
        stretch = text[start : min(start + _BLOCK, place)]
        line += (breaks := stretch.count(b"\n"))
        column = (1 if breaks else column) + len(stretch.rpartition(b"\n")[2].translate(None, _NOT_CHARACTERS))
    return line, column
