"""Which format a source is in, where its content or its name says so."""

import re

from paretoq_specs.errors import InvalidInput
from paretoq_tables.formats.go_bench import GO_RESULT
from paretoq_tables.sources import Source

MARKDOWN_RULE = re.compile(r"\|[^\n]*\n(?=[^\n]*\|)[ >]*+\|?(?: *+:?-++:? *+(?:\||$))++ *+$", re.MULTILINE)
_LATEX = re.compile(r"^[ \t]*\\begin\{(?:tabular|longtable|table)", re.MULTILINE)
_JSON_START = re.compile(r'(?:\s*//.*\n)*+\s*(?:\{\s*["}]|\[\s*[\[{\]])')


_YAML_START = re.compile(r"(?:\s*#.*\n)*+\s*(?:---\s|%YAML|- +[^\s\d]|-\n|[\w-]+: *\n\s*(?:- |[\w-]+:))")


def binary_format(source: Source) -> str | None:
    """Content decides before the file's name does."""
    if source.data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InvalidInput(f"{source.label} is an old or password-protected workbook; save it as plain xlsx or CSV")
    if source.data.startswith(b"\x1f\x8b"):
        raise InvalidInput(f"{source.label} is compressed; unpack it, or pipe it in: zcat FILE | paretoq ... -")
    if source.data.startswith(b"PAR1") and (source.data.endswith(b"PAR1") or source.suffix == "parquet"):
        return "parquet"
    if not source.data.startswith(b"PK\x03\x04"):
        return None
    return "inspect" if source.suffix == "eval" or b"_journal/start.json" in source.data[:200] else "xlsx"


def format_of_text(text: str) -> str | None:
    """None is a table whose separator is still to be found."""
    if _JSON_START.match(text):
        return "json"
    if GO_RESULT.search(text, 0, 1 << 16):
        return "go"
    if is_markdown(text):
        return "markdown"
    return "yaml" if _YAML_START.match(text[:4096]) else None


def is_markdown(text: str) -> bool:
    """By the rule under a table's header."""
    return "|" in text and bool(MARKDOWN_RULE.search(text, 0, 1 << 20))


def refuse_latex(source: Source) -> None:
    if source.suffix == "tex" or _LATEX.search(source.opening, 0, 1 << 16):
        raise InvalidInput(f"{source.label} is LaTeX, which is not read; save the table as CSV or Markdown")
