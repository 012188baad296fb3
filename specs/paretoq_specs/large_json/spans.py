"""Where the long lists and objects of a JSON text lie, and where each can be cut. Nothing is parsed here."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_specs.strict_json import too_deep

Text = bytes | mmap

_OPEN = 1
_CLOSE = 2
_COMMA = 3
_QUOTE = 4
_KIND_OF_CHARACTER = {"[": _OPEN, "{": _OPEN, "]": _CLOSE, "}": _CLOSE, ",": _COMMA, '"': _QUOTE}
_KINDS = bytes(_KIND_OF_CHARACTER.get(chr(byte), 0) for byte in range(256))


@dataclass
class Span:
    """A long list or object. `marks` are the places of its two brackets, and of some commas between them.

    Between two marks lies either one member that holds a span of `inner`, or about a block of text, or one long string.
    """

    marks: list[int]
    inner: list["Span"] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.marks[0]

    @property
    def stop(self) -> int:
        return self.marks[-1] + 1

    def cut(self, commas: NDArray[Any]) -> None:
        """At the last of its commas in a block, and at the first if that ends a long member."""
        follows_long_member = self.inner and self.inner[-1].stop > self.stop
        if follows_long_member and len(commas) > 1:
            self.marks.append(int(commas[0]))
        self.marks += commas[-1:].tolist()


def long_spans(text: Text, block: int, most_depth: int) -> list[Span]:
    """The outermost lists and objects of over `block` bytes. One that is never closed ends with the text."""
    stack = [Span([0])]

    def close(place: int) -> None:
        span = stack.pop()
        span.marks.append(place)
        if place - span.marks[0] > block:
            stack[-1].inner.append(span)

    for places, kinds in _punctuation(text, block):
        changes_of_depth = (kinds == _OPEN).astype(np.int32) - (kinds == _CLOSE)
        depths = len(stack) - 1 + np.cumsum(changes_of_depth)
        if depths.max() > most_depth:
            raise too_deep(most_depth)
        commas = kinds == _COMMA
        lowest = np.minimum.accumulate(depths)
        for level in range(len(stack) - 1, 0, -1):  # those that were open when the block began
            stack[-1].cut(places[commas & (depths == level) & (lowest >= level)])
            if lowest[-1] >= level:
                break
            close(int(places[np.argmax(lowest < level)]))
        if lowest[-1] < 0:  # a bracket too many, which the parser will name
            break
        for level in range(len(stack), depths[-1] + 1):  # those that it leaves open
            opened = np.flatnonzero((kinds == _OPEN) & (depths == level))[-1]
            stack.append(Span([int(places[opened])]))
            own_commas = places[commas & (depths == level)]
            stack[-1].cut(own_commas[own_commas > places[opened]])
    while len(stack) > 1:
        close(len(text))
    return stack[0].inner


def _punctuation(text: Text, block: int) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """For each block that has any, the places and kinds of the brackets and commas outside strings."""
    starts_escaped = False
    starts_in_string = False
    for start in range(0, len(text), block):
        piece = text[start : start + block]
        if starts_escaped:
            piece = b" " + piece[1:]
        without_escapes = piece.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        starts_escaped = without_escapes.endswith(b"\\")

        kinds = np.frombuffer(without_escapes.translate(_KINDS), np.uint8)
        places = np.flatnonzero(kinds.astype(bool))
        kinds = kinds[places]

        is_quote = kinds == _QUOTE
        follows_odd_quotes = np.cumsum(is_quote, dtype=np.uint8) & 1
        is_outside = ~is_quote & (follows_odd_quotes == starts_in_string)
        starts_in_string ^= bool(np.count_nonzero(is_quote) % 2)
        if is_outside.any():
            yield places[is_outside] + start, kinds[is_outside]
