"""Checks a user's JSON as strictly as `strict_json` does, and leaves its long lists and objects as text."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from paretoq_specs import jsontext, strict_json
from paretoq_specs.errors import InvalidInput, pointer_to
from paretoq_specs.large_json.lazy import LazyJson, counted_from
from paretoq_specs.large_json.spans import Span, Text, long_spans
from paretoq_specs.limits import Limits

_BLOCK = 64 << 10
_CLOSERS = {b"[": b"]", b"{": b"}"}
_PLACEHOLDER = b"[]"
_UTF8_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


@dataclass(frozen=True)
class _Slice:
    """The members between two marks of a span. `inner` are the long lists and objects among them."""

    text: Text
    start: int
    stop: int
    opener: bytes
    closer: bytes
    inner: list[Span]

    def json(self) -> bytes:
        """A JSON text of its own, with a placeholder for each long member."""
        starts = [self.start, *(span.stop for span in self.inner)]
        stops = [*(span.start for span in self.inner), self.stop]
        pieces = (self.text[start:stop] for start, stop in zip(starts, stops, strict=True))
        return self.opener + _PLACEHOLDER.join(pieces) + self.closer

    def decoded(self, limits: Limits) -> Any:
        try:
            return strict_json.decode(self.json(), limits)
        except json.JSONDecodeError as error:
            bytes_before = len(error.doc[: error.pos].encode())
            place = self.start + bytes_before - len(self.opener)
            for span in self.inner:
                if place > span.start:
                    place += span.stop - span.start - len(_PLACEHOLDER)
            raise strict_json.not_json(error.msg, *_line_and_column(self.text, place)) from None


@dataclass(frozen=True)
class _CheckedSpan:
    """A span that is known to be good JSON. With each slice goes the span inside it, if there is one."""

    span: Span
    member_count: int
    slices: list[tuple[_Slice, "_CheckedSpan | None"]]


def parse_lazily(text: Text, limits: Limits, block: int = _BLOCK) -> Any:
    """The document, in which a list or an object of over `block` bytes may be a `LazyJson`."""
    if len(text) <= block:
        return strict_json.parse(text[:], limits)

    start = len(BOM_UTF8) if text[: len(BOM_UTF8)] == BOM_UTF8 else 0
    spans = long_spans(text, block, limits.max_json_depth)
    # The space keeps a second byte-order mark from being passed over too.
    document = _Slice(text, start, len(text), b" ", b"", spans).decoded(limits)
    if not spans:
        return document
    return _value_of(text, _checked(text, spans[0], limits), block)


def _is_list(text: Text, span: Span) -> bool:
    return text[span.start] == ord("[")


def _checked(text: Text, span: Span, limits: Limits) -> _CheckedSpan:
    is_list = _is_list(text, span)
    count = 0
    slices: list[tuple[_Slice, _CheckedSpan | None]] = []
    name_hashes = []
    for each in _slices(text, span):
        with counted_from(count if is_list else 0):
            members = each.decoded(limits)
        has_commas = len(span.marks) > 2
        if has_commas and not members:
            raise strict_json.not_json("Expecting value", *_line_and_column(text, each.stop))

        inner = None
        if each.inner:
            step = count if is_list else next(iter(members))
            try:
                inner = _checked(text, each.inner[0], limits)
            except InvalidInput as error:
                raise error.under(pointer_to(step)) from None

        if not is_list:
            name_hashes.append(np.fromiter(map(hash, members), np.int64))
        slices.append((each, inner))
        count += len(members)

    if name_hashes:
        _check_repeated_names([each for each, _ in slices], np.concatenate(name_hashes))
    return _CheckedSpan(span, count, slices)


def _check_repeated_names(slices: list[_Slice], name_hashes: Any) -> None:
    """Across the slices of one object. Only names whose hashes are equal are ever held together."""
    ordered = np.sort(name_hashes)
    for repeated in ordered[1:][ordered[1:] == ordered[:-1]]:
        names = (name for each in slices for name in jsontext.loads(each.json()))
        strict_json.without_repeats([(name, None) for name in names if hash(name) == repeated])


def _slices(text: Text, span: Span) -> Iterator[_Slice]:
    opener = text[span.start : span.start + 1]
    remaining_inner = span.inner[::-1]
    for before, after in pairwise(span.marks):
        inner = []
        while remaining_inner and remaining_inner[-1].start < after:
            inner.append(remaining_inner.pop())
        # The last slice ends as the text does, so that the parser names a wrong or missing bracket.
        is_last = after == span.marks[-1]
        closer = text[after : after + 1] if is_last else _CLOSERS[opener]
        yield _Slice(text, before + 1, after, opener, closer, inner)


def _value_of(text: Text, checked: _CheckedSpan, block: int) -> Any:
    """An object with little in it besides long members becomes a dict, so that a request's fields read as usual."""
    span = checked.span
    readers = [partial(_read, each, inner, block) for each, inner in checked.slices]
    own_bytes = span.stop - span.start - sum(inner.stop - inner.start for inner in span.inner)
    if not _is_list(text, span) and own_bytes <= 4 * block:
        return {name: value for read in readers for name, value in read().items()}
    return LazyJson(_is_list(text, span), checked.member_count, readers, lambda: text[span.start : span.stop])


def _read(each: _Slice, inner: _CheckedSpan | None, block: int) -> Any:
    members = jsontext.loads(each.json())
    if inner:
        only_member = 0 if isinstance(members, list) else next(iter(members))
        members[only_member] = _value_of(each.text, inner, block)
    return members


def _line_and_column(text: Text, place: int) -> tuple[int, int]:
    line = column = 1
    for start in range(0, place, _BLOCK):
        stretch = text[start : min(start + _BLOCK, place)]
        _, line_break, last_line = stretch.rpartition(b"\n")
        if line_break:
            line += stretch.count(b"\n")
            column = 1
        column += len(last_line.translate(None, _UTF8_CONTINUATION_BYTES))
    return line, column
