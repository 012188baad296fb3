"""Where the long lists and objects of a JSON text lie, and where each can be cut. Nothing is parsed here."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paretoq_specs.jsontext import too_deep

Text = bytes | mmap

_OPEN = 1
_CLOSE = 2
_COMMA = 3
_QUOTE = 4
_KINDS = bytes(
    {"[": _OPEN, "{": _OPEN, "]": _CLOSE, "}": _CLOSE, ",": _COMMA, '"': _QUOTE}.get(chr(n), 0) for n in range(256)
)


@dataclass
class Span:
    """`marks` are the places of its opening bracket, of some of its commas, and of its closing bracket.

    Between two marks lies either one member that holds a span of `inner`, or about a block of text, or one long string.
    """

    marks: list[int]
    inner: list["Span"] = field(default_factory=list)

    def cut(self, commas: NDArray[Any]) -> None:
        """At the last of its commas in a block, and at the first if that ends a long member."""
        if len(commas) > 1 and self.inner and self.inner[-1].marks[-1] > self.marks[-1]:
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
        depths = len(stack) - 1 + np.cumsum((kinds == _OPEN).astype(np.int32) - (kinds == _CLOSE))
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
            stack[-1].cut(places[opened:][(commas & (depths == level))[opened:]])
    while len(stack) > 1:
        close(len(text))
    return stack[0].inner


def _punctuation(text: Text, block: int) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """For each block that has any, the places and kinds of the brackets and commas outside strings."""
    escaped = False
    quotes = 0
    for start in range(0, len(text), block):
        plain = (b" " * escaped + text[start + escaped : start + block]).replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        escaped = plain.endswith(b"\\")
        kinds = np.frombuffer(plain.translate(_KINDS), np.uint8)
        places = np.flatnonzero(kinds.astype(bool))
        kinds = kinds[places]
        is_quote = kinds == _QUOTE
        outside = ~is_quote & (np.cumsum(is_quote, dtype=np.uint8) & 1 == quotes)
        quotes ^= int(np.count_nonzero(is_quote)) & 1
        if outside.any():
            yield places[outside] + start, kinds[outside]
