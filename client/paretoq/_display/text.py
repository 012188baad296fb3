"""Blocks as text. A user's text is shown, and never acted on by the terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from paretoq._display.blocks import Block
from paretoq_specs.errors import printable

_LONGEST_UNBROKEN = 32
_NUMBER = re.compile(r"[-+]?[0-9.][-+0-9.,/e%]*|Infinity|-?")


def write_blocks(blocks: Iterable[Block], file: TextIO, most: int, all_of_it: str) -> None:
    """Tables stop after `most` rows, and then name `all_of_it`, which writes every row."""
    for block in blocks:
        if isinstance(block, str):
            print(printable(block), file=file)
            continue
        lines, more = block.shown(most)
        if block.title:
            print(printable(block.title), file=file)
        _write_table(block.headers, lines, file)
        if more:
            print(f"... and {more:,} more; {all_of_it} writes them all", file=file)


def is_numeric(cells: Iterable[str]) -> bool:
    return all(map(_NUMBER.fullmatch, cells))


def _write_table(headers: Sequence[str], lines: list[list[str]], file: TextIO) -> None:
    """Numbers are set to the right. Nothing is cut: a narrow terminal wraps, and a pipe gets whole lines."""
    rows = [list(map(printable, headers)), *lines]
    is_unicode = (getattr(file, "encoding", None) or "utf-8").lower().startswith("utf")
    if file.isatty() or not is_unicode or not all(cell.isascii() for row in rows for cell in row):
        _write_measured(headers, lines, file)
        return
    columns = []
    for header, *cells in zip(*rows, strict=True):
        width = max(map(len, [header, *cells]))
        is_right = is_numeric(cells)
        columns.append([cell.rstrip().rjust(width) if is_right else cell.ljust(width) for cell in [header, *cells]])
    top, *body = ("   ".join(row) for row in zip(*columns, strict=True))
    print(top, "\N{BOX DRAWINGS LIGHT HORIZONTAL}" * len(top), *body, sep="\n", file=file)


def _write_measured(headers: Sequence[str], lines: list[list[str]], file: TextIO) -> None:
    """Rich wraps, and knows how wide any character is. But it is slow to import and to draw."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, header in enumerate(headers):
        cells = [line[at] for line in lines]
        # The first column names the rows, and a name that is broken over two lines cannot be copied.
        whole = at == 0 and max(map(len, cells), default=0) <= _LONGEST_UNBROKEN
        table.add_column(
            Text(printable(header)), justify="right" if is_numeric(cells) else "left", overflow="fold", no_wrap=whole
        )
    for line in lines:
        table.add_row(*map(Text, line))
    Console(file=file, width=None if file.isatty() else 100_000, force_jupyter=False).print(table)
