"""Blocks as HTML, in which a user's text stays text."""

from collections.abc import Iterable
from html import escape

from paretoq._display.blocks import Block, Listing
from paretoq._display.text import is_numeric
from paretoq_specs.errors import printable


def html_of(blocks: Iterable[Block], most: int) -> str:
    body = "".join(_paragraph(block) if isinstance(block, str) else _table(block, most) for block in blocks)
    # The classes keep MathJax from taking two prices for the ends of a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _paragraph(text: str) -> str:
    return f"<p>{escape(printable(text))}</p>"


def _table(listing: Listing, most: int) -> str:
    lines, more = listing.shown(most)
    sides = ["right" if is_numeric(line[at] for line in lines) else "left" for at in range(len(listing.headers))]

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(sides, cells, strict=True)
        inner = "".join(f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for side, cell in pairs)
        return f"<tr>{inner}</tr>"

    head = row("th", map(printable, listing.headers))
    body = "".join(row("td", line) for line in lines)
    table = f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"
    return (
        (_paragraph(listing.title) if listing.title else "")
        + table
        + (_paragraph(f"... and {more:,} more") if more else "")
    )
