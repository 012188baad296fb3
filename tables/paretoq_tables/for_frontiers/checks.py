"""What can be seen to be wrong with a frontier's way of reading before there is any file."""

import codecs
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from paretoq_engine.frontiers.settings import FrontierSettings, SourceSettings
from paretoq_specs.errors import InvalidInput, pointer_to, quote, suggestion
from paretoq_specs.limits import Limits
from paretoq_specs.options import spelled_as
from paretoq_tables.formats.registry import BY_SUFFIX, FORMATS
from paretoq_tables.shaping.conditions import comparisons
from paretoq_tables.shaping.formulas import Formula
from paretoq_tables.sheet import fold

# No tool's export has these, so only the user can say which rows are one candidate's.
_PLAIN_TABLES = ("csv", "tsv", "xlsx", "markdown", "parquet", "whitespace")
_ONE_TABLE_A_FILE = ("csv", "tsv", "parquet", "whitespace")


def check_reading(settings: FrontierSettings, limits: Limits) -> None:
    """Faults are placed from the settings on."""
    if settings.reading:
        check_options(settings.reading, settings, limits, "/reading")
    if settings.source:
        check_options(settings.document["source"], settings, limits, "/source")
        _check_files(settings.source, settings)


def check_options(options: Mapping[str, Any], settings: FrontierSettings, limits: Limits, pointer: str) -> None:
    parsers: dict[str, Callable[[str], object]] = {
        "where": partial(comparisons, limits=limits, decimal=options.get("decimal")),
        "derive": Formula.parse,
    }
    for name, parse in parsers.items():
        for at, text in enumerate(options.get(name, ())):
            try:
                with spelled_as("flags"):
                    parse(text)
            except InvalidInput as error:
                raise InvalidInput.at(f"{pointer}/{name}/{at}", error.detail) from None
    columns = options.get("columns", {})
    for name in columns:
        settings.criteria.position(name, pointer + pointer_to("columns", name))
    read_from = [fold(columns.get(name, name)) for name in settings.names]
    if len(set(read_from)) < len(set(map(fold, settings.names))):
        raise InvalidInput.at(f"{pointer}/columns", "two criteria would be read from one column")
    for at, text in enumerate(options.get("derive", ())):
        derived = Formula.parse(text).name
        if settings.confidence and fold(derived) in read_from:
            advice = "make its columns the criteria, or drop the confidence"
            raise InvalidInput.at(
                f"{pointer}/derive/{at}", f"the noise of {quote(derived)} cannot be bounded; {advice}"
            )
    for column, unit in options.get("unit", {}).items():
        if unit == "m":
            raise InvalidInput.at(pointer + pointer_to("unit", column), "write min for minutes, or M for millions")


def _check_files(source: SourceSettings, settings: FrontierSettings) -> None:
    options = source.reading
    try:
        codecs.lookup(options.get("encoding", "utf-8"))
    except (LookupError, ValueError):
        raise InvalidInput.at("/source/encoding", f"there is no encoding {quote(options['encoding'])}") from None
    format = _format_of(source)
    if format in _PLAIN_TABLES and "candidate" not in options:
        needs = ["a confidence"] if settings.confidence else []
        needs += [f'"{role}"' for role in ("case", "cluster") if role in options]
        if needs:
            advice = 'name their column with --candidate, or "candidate" in the source'
            raise InvalidInput.at("/source/candidate", f"{needs[0]} needs several rows for each candidate; {advice}")
    for part in ("sheet", "table"):
        if part in options and format in _ONE_TABLE_A_FILE:
            raise InvalidInput.at(f"/source/{part}", f"a {format} file has only one {part}; leave this out")


def _format_of(source: SourceSettings) -> str | None:
    """None where only the files can tell."""
    by_name = BY_SUFFIX | FORMATS
    asked = source.reading.get("format")
    if asked is None:
        found = by_name.get(PurePosixPath(source.pattern).suffix.lower().removeprefix("."))
        return found.name if found else None
    if asked.lower() not in by_name:
        raise InvalidInput.at("/source/format", f"there is no format {quote(asked)}; {suggestion(asked, FORMATS)}")
    return by_name[asked.lower()].name
