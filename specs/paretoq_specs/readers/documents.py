"""JSON and JSON Lines as trees in which every number keeps its digits."""

import json
import math
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_specs.readers.sheet import Numeral
from paretoq_specs.readers.sources import Source


class Record(dict[str, Any]):
    """An object that knows the line on which it starts."""

    line = 0


def read_json(source: Source, text: str) -> Any:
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
    documents, lines, at, counted, line = [], [], 0, 0, 1
    try:
        while True:
            while text[at : at + 1].isspace():
                at += 1
            if at == len(text):
                break
            line, counted = line + text.count("\n", counted, at), at
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
            lines.append(line)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"{source.label}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}); "
            "look for a stray comma, comment or quote"
        ) from None
    except RecursionError:
        raise too_deep(source) from None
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
