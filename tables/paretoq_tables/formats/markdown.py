"""Tables in Markdown, as GitHub draws them. A cell is the text that a reader sees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from paretoq_specs.errors import InvalidInput
from paretoq_tables.cells.quantities import is_value
from paretoq_tables.formats.choosing import TableInFile, pick_table
from paretoq_tables.formats.delimited import read_unnamed
from paretoq_tables.formats.grid import blocks_of, sheet_of_grid
from paretoq_tables.formats.recognising import MARKDOWN_RULE
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source

# A comment would end the table around it. Code is matched first, so that what stands in it is left alone.
_COMMENT = re.compile(r"(`[^`\n]*`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_FOOTNOTE = re.compile(r"\[\^[^\]]*\]")
_TAG = re.compile(r"<(/?)(\w+)")
_HTML_TAGS = re.compile("a|abbr|b|big|center|code|div|em|font|i|img|ins|kbd|mark|nobr|p|small|span|strong|tt|u")
_STRUCK = ("s", "del", "strike")


@dataclass
class _Table:
    heading: str
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    struck: list[int] = field(default_factory=list)


def read_markdown(source: Source) -> Sheet:
    numbers, lines = _without_gaps(*_without_comments(source.text))
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse("\n".join(lines))
    tables = _tables(tokens, numbers, lines)
    if not tables:
        if "<table" in source.text:
            raise InvalidInput(
                f"{source.label} holds an HTML table, which is not read; write it with | between the cells"
            )
        if (
            len(lines) > 1
            and all("|" in line for line in lines if line.strip())
            and not MARKDOWN_RULE.search(source.text)
        ):
            return read_unnamed(source)
        raise InvalidInput(
            f"{source.label} is not a table; one needs a header, and a line of |---|---| with as many cells"
        )
    parts = [TableInFile(each.heading, f"line {each.rows[0][0]}", partial(_sheet_of, each, source)) for each in tables]
    return pick_table(source, parts)


def _sheet_of(table: _Table, source: Source) -> Sheet:
    sheet = sheet_of_grid(blocks_of(table.rows), source, header_first=True)
    sheet.excluded |= {row: "it is struck out" for row, line in enumerate(sheet.lines) if line in table.struck}
    return sheet


def _without_gaps(numbers: Sequence[int], lines: Sequence[str]) -> tuple[list[int], list[str]]:
    """An empty line ends a table for GitHub. But rows after it belong to it, unless they have a header."""
    kept: list[int] = []
    width = None  # that of the table which the last kept line is in
    for at, line in enumerate(lines):
        if _is_rule(lines, at):
            width = _cell_count(line)
        elif width is not None and not line.strip():
            following = next((later for later in range(at, len(lines)) if lines[later].strip()), None)
            is_row = following is not None and "|" in lines[following] and _cell_count(lines[following]) == width
            if is_row and following is not None and not _is_rule(lines, following + 1):
                continue
            width = None
        kept.append(at)
    return [numbers[at] for at in kept], [lines[at] for at in kept]


def _is_rule(lines: Sequence[str], at: int) -> bool:
    return 0 < at < len(lines) and bool(MARKDOWN_RULE.search(f"{lines[at - 1]}\n{lines[at]}"))


def _cell_count(line: str) -> int:
    return len(escapedSplit(line.strip().lstrip("> ").removeprefix("|").removesuffix("|")))


def _without_comments(text: str) -> tuple[list[int], list[str]]:
    """The lines that are left, and their numbers."""
    emptied = _COMMENT.sub(lambda found: found[1] or "\0" + "\n\0" * found[0].count("\n"), text)
    kept = [
        (number, line.replace("\0", ""))
        for number, line in enumerate(emptied.split("\n"), 1)
        if "\0" not in line or line.strip("\0 \t")
    ]
    return [number for number, _ in kept], [line for _, line in kept]


def _tables(tokens: Sequence[Token], numbers: Sequence[int], lines: Sequence[str]) -> list[_Table]:
    tables: list[_Table] = []
    heading = ""
    for before, token in pairwise([Token("", "", 0), *tokens]):
        if before.type == "heading_open":
            heading = _seen(token)
        elif token.type == "table_open":
            tables.append(_Table(heading))
        elif token.type == "tr_open" and token.map:
            tables[-1].rows.append((numbers[token.map[0]], []))
            written = escapedSplit(lines[token.map[0]].strip().lstrip("> ").removeprefix("|"))
        elif before.type in ("th_open", "td_open"):
            line, cells = tables[-1].rows[-1]
            cells.append(_seen(token))
            if len(cells) == 1 and not cells[0] and _seen(token, with_struck=True):
                cells[0] = _seen(token, with_struck=True)
                tables[-1].struck.append(line)
        elif token.type == "tr_close" and len(tables[-1].rows) > 1:
            # GitHub drops the cells that the header has no room for, but they mean that the others have shifted.
            tables[-1].rows[-1][1].extend(written[len(tables[-1].rows[0][1]) :])
    return tables


def _seen(inline: Token, with_struck: bool = False) -> str:
    text = ""
    struck = 0
    closers: list[str] = []
    for piece in inline.children or ():
        tag = _TAG.match(piece.content) if piece.type == "html_inline" else None
        name, closes = (tag[2].lower(), bool(tag[1])) if tag else (piece.tag, piece.nesting < 0)
        if name in _STRUCK:
            struck = max(0, struck + (-1 if closes else 1))
        elif name == "br":
            text += " "
        elif name in ("sub", "sup") and tag:
            # Kept apart from a digit before it, which it would otherwise lengthen.
            opener, closer = (" (", ")") if name == "sub" else ("^", "")
            if closes:
                text += closers.pop() if closers else ""
            elif text[-1:].isdigit():
                text += opener
                closers.append(closer)
            else:
                closers.append("")
        elif (piece.type in ("text", "code_inline") or (tag and not _HTML_TAGS.fullmatch(name))) and (
            with_struck or not struck
        ):
            # Markup between two numbers must not make one of them.
            parted = piece.content.lstrip()[:1].isdigit() and text.rstrip()[-1:].isdigit() and is_value(text)
            text += f" ({piece.content.strip()})" if parted else piece.content
    return " ".join(re.sub(r"\^[*†‡]+", "", _FOOTNOTE.sub("", text)).split())
