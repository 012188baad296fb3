"""JSON and JSON Lines as trees in which every number keeps its digits."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_NOT_SPACE = re.compile(r"\S")
# Strings are matched first, so that nothing inside one is touched. An open one runs to the end and is never rescanned.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*+[\]}])", re.DOTALL)


class Record(dict[str, Any]):
    """An object that knows the line on which it starts."""

    line = 0


def read_json(source: Source) -> Any:
    """One document, or the list of them where several follow each other."""

    def record(pairs: list[tuple[str, Any]]) -> Record:
        members = Record(pairs)
        if len(members) < len(pairs):
            seen: set[str] = set()
            for key, _ in pairs:
                if key in seen:
                    raise InvalidInput(f"{source.label}: the key {quote(key)} appears twice in one object; keep one")
                seen.add(key)
        return members

    decoder = json.JSONDecoder(
        object_pairs_hook=record, parse_float=Numeral, parse_int=Numeral, parse_constant=Numeral, strict=False
    )
    try:
        try:
            return _decode_all(decoder, source.text)
        except json.JSONDecodeError:
            # Files edited by hand have comments and trailing commas. Blanking them keeps every line and column.
            return _decode_all(decoder, _blanked(_TRAILING_COMMA, _blanked(_COMMENT, source.text)))
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"{source.label}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}); "
            "look for a missing comma, bracket or quote"
        ) from None
    except RecursionError:
        raise too_deep(source) from None


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def _decode_all(decoder: json.JSONDecoder, text: str) -> Any:
    documents, lines, at, counted, line = [], [], 0, 0, 1
    while start := _NOT_SPACE.search(text, at):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        document, at = decoder.raw_decode(text, start.start())
        documents.append(document)
        lines.append(line)
    if len(documents) == 1:
        return documents[0]
    for document, line in zip(documents, lines, strict=True):
        if isinstance(document, Record):
            document.line = line
    return documents


def too_deep(source: Source) -> LimitExceeded:
    return LimitExceeded(f"{source.label} nests more than {source.limits.max_json_depth} levels deep; flatten it")


def as_json(node: Any, source: Source, depth: int = 0) -> Any:
    """A tree with ordinary numbers. One that JSON cannot hold stays text, for a schema to refuse."""
    if isinstance(node, Numeral):
        return number_of(node)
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
