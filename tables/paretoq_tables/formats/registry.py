"""The formats that can be read and written. A module whose library is slow to import is loaded on first use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_tables.formats.delimited import read_csv, read_tsv, read_unnamed, write_delimited
from paretoq_tables.formats.go_bench import read_go_bench
from paretoq_tables.formats.json_text import write_json
from paretoq_tables.formats.prose import read_if_table
from paretoq_tables.formats.recognising import binary_format, format_of_text, is_markdown, refuse_latex
from paretoq_tables.formats.records import read_json_or_records
from paretoq_tables.formats.whitespace import read_whitespace
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source


@dataclass(frozen=True)
class Format:
    """It has `table` if it holds rows of cells, and `tree` if it holds nested lists and objects."""

    name: str
    suffixes: tuple[str, ...] = ()
    table: Callable[[Source], Sheet] | None = None
    tree: Callable[[Source], Any] | None = None
    write: Callable[[Path, Sequence[str], Iterable[Sequence[Any]]], None] | None = None


def _later(module: str, function: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(import_module(f"{__package__}.{module}"), function)(*arguments)


_LISTED = [
    Format("csv", ("csv",), table=partial(read_if_table, read=read_csv), write=partial(write_delimited, delimiter=",")),
    Format(
        "tsv", ("tsv",), table=partial(read_if_table, read=read_tsv), write=partial(write_delimited, delimiter="\t")
    ),
    Format("json", ("json",), tree=read_json_or_records, write=write_json),
    Format("jsonl", ("jsonl", "ndjson"), tree=read_json_or_records),
    Format("yaml", ("yaml", "yml"), tree=_later("yaml_text", "read_yaml")),
    Format("xlsx", ("xlsx",), table=_later("workbook", "read_workbook"), write=_later("workbook", "write_workbook")),
    Format("markdown", ("md", "markdown"), table=_later("markdown", "read_markdown")),
    Format("inspect", tree=_later("inspect_logs", "read_inspect_log")),
    Format("parquet", table=_later("parquet", "read_parquet")),
    Format("whitespace", table=partial(read_if_table, read=read_whitespace)),
    Format("go", table=read_go_bench),
]
FORMATS = {each.name: each for each in _LISTED}
BY_SUFFIX = {suffix: each for each in _LISTED for suffix in each.suffixes}
_UNNAMED = Format("text", table=partial(read_if_table, read=read_unnamed))


def format_of(source: Source) -> Format:
    """The one asked for. Otherwise binary content decides before the file's name, and that before text."""
    asked = source.options.format
    if asked is not None:
        found = (BY_SUFFIX | FORMATS).get(asked.lower())
        if not found:
            raise InvalidInput(f"there is no format {quote(asked)}; {suggestion(asked, FORMATS)}")
        return found
    binary = binary_format(source)
    if binary:
        return FORMATS[binary]
    if source.suffix in BY_SUFFIX and source.suffix != "xlsx":  # which a CSV file is sometimes called
        named = BY_SUFFIX[source.suffix]
        return FORMATS["markdown"] if named.name == "csv" and is_markdown(source.opening[:500]) else named
    refuse_latex(source)
    return FORMATS.get(format_of_text(source.opening) or "", _UNNAMED)
