"""Which format a source is in, and its tree if that format is JSON or YAML."""

import re
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.readers.documents import read_json
from paretoq_specs.readers.sources import Source
from paretoq_specs.schemas import suggestion

FORMATS = ("csv", "tsv", "json", "jsonl", "yaml", "xlsx", "parquet", "whitespace")
TREE_FORMATS = ("json", "jsonl", "yaml")

_BY_SUFFIX = {"yml": "yaml", "ndjson": "jsonl", **{name: name for name in ("csv", "tsv", *TREE_FORMATS)}}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{\]])')
_YAML_START = re.compile(r"(?:\s*#.*\n)*+\s*(?:---\s|%YAML|- +[^\s\d]|-\n|[\w-]+: *\n\s*(?:- |[\w-]+:))")


def binary_format(source: Source) -> str | None:
    """Content decides before the file's name does."""
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInput(f"{source.label} is an old or password-protected workbook; save it as plain xlsx or CSV")
    if source.data.startswith(b"\x1f\x8b"):
        raise InvalidInput(f"{source.label} is compressed; unpack it, or pipe it in: zcat FILE | paretoq ... -")
    if source.data.startswith(b"PAR1") and (source.data.endswith(b"PAR1") or source.suffix == "parquet"):
        return "parquet"
    return "xlsx" if source.data.startswith(b"PK\x03\x04") else None


def text_format(source: Source, text: str) -> str | None:
    """None is a table whose separator is still to be found."""
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    return "json" if _JSON_START.match(text) else "yaml" if _YAML_START.match(text[:4096]) else None


def checked_format(format: str | None) -> str | None:
    if format is None:
        return None
    name = _BY_SUFFIX.get(format.lower(), format.lower())
    if name not in FORMATS:
        raise InvalidInput(f"there is no format {quote(format)}; {suggestion(format, FORMATS)}")
    return name


def read_tree(source: Source, text: str, format: str) -> Any:
    if format != "yaml":
        return read_json(source, text)
    from paretoq_specs.readers.yaml_documents import read_yaml

    return read_yaml(source, text)


def tree_of(source: Source, format: str | None = None) -> Any:
    """The tree of a JSON or YAML source, or None for a source in another format."""
    format = checked_format(format) or binary_format(source)
    if format not in (None, *TREE_FORMATS):
        return None
    text = source.text()
    format = format or text_format(source, text)
    return read_tree(source, text, format) if format in TREE_FORMATS else None
