"""JSON and JSON Lines as trees in which every number keeps its digits."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_NOT_SPACE = re.compile(r"\S")
# Each pattern matches strings first, so that nothing inside one is taken for anything else.
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*.*?\*/)|/\*.*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|(?<![\[{{,\s])(\s*,)(?=\s*[\]}}])", re.DOTALL)
_SHORT_INFINITY = re.compile(rf"{_STRING}|\b(Inf)\b", re.DOTALL)


class Record(dict[str, Any]):
    """An object that knows the line on which it starts."""

    line = 0


def read_json(source: Source) -> Any:
    """One document, or the list of them where several follow each other."""
    try:
        with suppress(json.JSONDecodeError):
            return _documents(source.text, source)
        return _documents(_as_standard_json(source.text), source)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").lower()
        raise InvalidInput(f"{source.label}, line {error.lineno}, column {error.colno}: not JSON ({cause})") from None
    except RecursionError:
        raise too_deep(source) from None


def _documents(text: str, source: Source) -> Any:
    decoder = json.JSONDecoder(
        object_pairs_hook=partial(_record, source),
        parse_float=Numeral,
        parse_int=Numeral,
        parse_constant=Numeral,
        strict=False,
    )
    documents = []
    start = end = 0
    line = 1
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        document, end = decoder.raw_decode(text, start)
        if isinstance(document, Record):
            document.line = line
        documents.append(document)
    return documents[0] if len(documents) == 1 else documents


def _record(source: Source, pairs: list[tuple[str, Any]]) -> Record:
    members = Record(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InvalidInput(f"{source.label}: the key {quote(key)} appears twice in one object; keep one")
    return members


def _as_standard_json(text: str) -> str:
    """For a file that was edited by hand. Comments and trailing commas become spaces, so that every line stays."""

    def blanked(found: re.Match[str]) -> str:
        return _NOT_SPACE.sub(" ", found[0]) if found[1] else found[0]

    text = _COMMENT.sub(blanked, text)
    text = _TRAILING_COMMA.sub(blanked, text)
    return _SHORT_INFINITY.sub(lambda found: "Infinity" if found[1] else found[0], text)


def too_deep(source: Source) -> LimitExceeded:
    return LimitExceeded(f"{source.label} nests more than {source.limits.max_json_depth} levels deep; flatten it")


def as_json(node: Any, source: Source, depth: int = 0) -> Any:
    """A tree with ordinary numbers. One that JSON cannot hold stays text, for a schema to refuse."""
    if isinstance(node, Numeral | Decimal):
        return number_of(str(node))
    if not isinstance(node, dict | list):
        return node
    if depth > source.limits.max_json_depth:
        raise too_deep(source)
    if isinstance(node, list):
        return [as_json(item, source, depth + 1) for item in node]
    return {key: as_json(value, source, depth + 1) for key, value in node.items()}


def number_of(text: str) -> int | float | str:
    try:
        number = int(text) if text.lstrip("+-").isdigit() else float(text)
        return number if math.isfinite(number) else str(text)
    except (ValueError, OverflowError):
        return str(text)


def write_json(path: Path, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace") as file:
        file.write("[")
        for at, row in enumerate(rows):
            file.write(",\n" if at else "\n")
            file.write(json.dumps(dict(zip(headers, row, strict=True)), ensure_ascii=False))
        file.write("\n]\n")
