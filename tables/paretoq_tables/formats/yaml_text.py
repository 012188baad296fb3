"""YAML as the same trees as JSON.

The tree is built from parser events. A loader would round numbers, turn `no` into false, and let aliases that
refer to aliases grow without a count being kept.
"""

from dataclasses import dataclass
from typing import Any

import yaml

from paretoq_specs.errors import InvalidInput, LimitExceeded, printable, quote
from paretoq_specs.limits import MIB
from paretoq_tables.cells.numerals import PLAIN
from paretoq_tables.formats.json_text import Record, too_deep
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_LARGEST = 32 * MIB
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class _Open:
    """A list or mapping whose end is still to come."""

    items: list[Any]
    anchor: str | None
    line: int
    size_before: int


def read_yaml(source: Source) -> Any:
    """One document, or the list of them where there are several."""
    text = source.text
    if len(text) > _LARGEST:
        raise LimitExceeded(f"{source.label} is over {_LARGEST // MIB} MiB, too much for YAML; save it as CSV or JSON")
    try:
        documents = [document for document in _documents(source, text) if document is not None]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = printable(str(getattr(error, "problem", None) or getattr(error, "reason", error)))
        raise InvalidInput(f"{source.label}{place}: not YAML ({problem}); check the indentation and quotes") from None
    if len(documents) > 1 and all(isinstance(document, list) for document in documents):
        return [item for document in documents for item in document]
    return documents[0] if len(documents) == 1 else documents


def _documents(source: Source, text: str) -> list[Any]:
    stack = [_Open([], None, 0, 0)]
    anchors: dict[str, tuple[Any, int]] = {}
    # Roughly the characters that the file would have with every alias written out.
    size = 0
    most = 20 * len(text) + 4 * MIB
    for event in yaml.parse(text, Loader=_Parser):
        line = event.start_mark.line + 1 if event.start_mark else 0
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > source.limits.max_json_depth:
                raise too_deep(source)
            stack.append(_Open([], event.anchor, line, size))
            size += 4
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            node: Any = _mapping(source, ended) if isinstance(event, yaml.MappingEndEvent) else ended.items
            anchor = ended.anchor
            weight = size - ended.size_before
        elif isinstance(event, yaml.ScalarEvent):
            node = _scalar(event)
            anchor = event.anchor
            weight = len(event.value) + 4
            size += weight
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                message = f"the alias {quote(event.anchor)} refers to itself or to nothing; write its value out"
                raise InvalidInput(f"{source.label}, line {line}: {message}")
            node, weight = anchors[event.anchor]
            anchor = None
            size += weight
            if size > most:
                raise LimitExceeded(f"{source.label}, line {line}: aliases expand it too far; write the values out")
        else:
            continue
        if anchor:
            anchors[anchor] = node, weight
        stack[-1].items.append(node)
    return stack[0].items


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return text
    return Numeral(text) if PLAIN.fullmatch(text) else _WORDS.get(text.lower(), text)


def _mapping(source: Source, ended: _Open) -> Record:
    record = Record()
    merged = []
    record.line = ended.line
    for key, value in zip(ended.items[::2], ended.items[1::2], strict=True):
        if key == "<<":
            merged += value if isinstance(value, list) else [value]
        elif isinstance(key, dict | list):
            raise InvalidInput(f"{source.label}, line {ended.line}: a key is {quote(key)}; make it a name")
        elif str(key) in record:
            raise InvalidInput(f"{source.label}, line {ended.line}: the key {quote(key)} appears twice; keep one")
        else:
            record[str(key)] = value
    for defaults in merged:
        if isinstance(defaults, dict):
            for key, value in defaults.items():
                record.setdefault(key, value)
    return record
