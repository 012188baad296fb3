"""JSON and JSON Lines as trees in which every number keeps its digits."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, printable, quote
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_NOT_SPACE = re.compile(r"\S")
_COMPLAINT = re.compile(r"Parse error at offset (\d+): (.*)")


class Record(dict[str, Any]):
    """An object that knows the line on which it starts."""

    line = 0


def read_json(source: Source) -> Any:
    """One document, or the list of them where several follow each other."""
    text = source.text
    documents = []
    at = 0
    counted = 0
    line = 1
    decoder = json.JSONDecoder(
        object_pairs_hook=partial(_record, source),
        parse_float=Numeral,
        parse_int=Numeral,
        parse_constant=Numeral,
        strict=False,
    )
    try:
        while found := _NOT_SPACE.search(text, at):
            line = line + text.count("\n", counted, found.start())
            counted = found.start()
            try:
                document, at = decoder.raw_decode(text, found.start())
            except json.JSONDecodeError:
                document, at = _with_comments(source, found.start())
                if document is None:
                    continue
            if isinstance(document, Record):
                document.line = line
            documents.append(document)
    except RecursionError:
        raise too_deep(source) from None
    return documents[0] if len(documents) == 1 else documents


def _record(source: Source, pairs: list[tuple[str, Any]]) -> Record:
    members = Record(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InvalidInput(f"{source.label}: the key {quote(key)} appears twice in one object; keep one")
    return members


def _with_comments(source: Source, start: int, end: int | None = None) -> tuple[Any, int]:
    """A document edited by hand, with comments or trailing commas, and where it ends.

    None if only comments are left.
    """
    import rapidjson

    class Decoder(rapidjson.Decoder):
        def start_object(self) -> list[tuple[str, Any]]:
            return []

        def end_object(self, pairs: Any) -> Record:
            return _record(source, pairs)

    text = source.text[start:end]
    liberties = rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS
    decoder = Decoder(number_mode=rapidjson.NM_DECIMAL | rapidjson.NM_NAN, parse_mode=liberties)
    try:
        return decoder(text), start + len(text)
    except ValueError as error:
        complaint = _COMPLAINT.match(str(error))
        offset, cause = (int(complaint[1]), complaint[2].rstrip(".").lower()) if complaint else (0, str(error)[:100])
    at = start + len(text.encode(errors="replace")[:offset].decode(errors="ignore"))
    if "must not be followed" in cause:
        return _with_comments(source, start, at)
    if "is empty" in cause and at >= len(source.text):
        return None, at
    line = source.text.count("\n", 0, at) + 1
    column = at - source.text.rfind("\n", 0, at)
    raise InvalidInput(f"{source.label}, line {line}, column {column}: not JSON ({printable(cause)})")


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
