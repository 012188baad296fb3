"""The candidates or the cases of a plan's pool, from a file or from Python, and the results' names among them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from paretoq._analysis.racing.log import spelled_in_csv
from paretoq._analysis.racing.names import named
from paretoq._display.phrases import listed
from paretoq_engine.exact.columns import Ints
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, MalformedRequest, quote, suggestion
from paretoq_specs.options import option
from paretoq_tables.files import is_file
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import read_sheet
from paretoq_tables.sheet import name_key, tidy
from paretoq_tables.sources import Source, open_source

_PLAIN_SUFFIXES = ("", "txt", "list")


def listed_names(given: Any, role: str, column: str | None, how: ReadOptions) -> list[str]:
    """`role` is "candidate" or "case", and `column` is that of the results which names them."""
    if not is_file(given):
        return _told_apart(named(given, f"{role}s").names, role)
    plain = ReadOptions(limits=how.limits, doubts=how.doubts, encoding=how.encoding)
    source = open_source(given, plain)
    if source.suffix in _PLAIN_SUFFIXES:
        names = source.text.split("\n")
    else:
        names = _scalars_of(source) or _column_of(given, role, column, plain)
    found = list(dict.fromkeys(filter(None, map(tidy, names))))
    if not found:
        raise InvalidInput(f"{option(role + 's')}: {source.label} names no {role}")
    return found


def _told_apart(names: list[str], role: str) -> list[str]:
    first_by_look: dict[str, str] = {}
    for name in names:
        first = first_by_look.setdefault(tidy(name), name)
        if first != name:
            twins = f"{quote(first)} and {quote(name)} look the same in a table"
            raise InvalidInput(f"{option(role + 's')}: {twins}; give each a name of its own")
    return names


def _scalars_of(source: Source) -> list[str]:
    """If the file is a JSON list of names."""
    try:
        document = jsontext.loads(source.text.encode()) if source.suffix == "json" else None
    except (ValueError, MalformedRequest):  # the reader will say what is wrong with it
        return []
    is_plain = isinstance(document, list) and all(isinstance(each, str | int) for each in document)
    return list(map(str, document or ())) if is_plain else []


def _column_of(file: Any, role: str, column: str | None, how: ReadOptions) -> list[str]:
    sheet = read_sheet(file, replace(how, per_case=role == "case"))
    wanted = list(dict.fromkeys(filter(None, [column, role, "id", "name"])))
    heading = next((name for name in wanted if all(sheet.having(part) is not None for part in name.split(","))), None)
    if heading is None:
        advice = f"it needs one called {listed(wanted)}, or save one name a line as a .txt file"
        raise InvalidInput(f"{option(role + 's')}: {sheet.label} has the columns {listed(sheet.names)}; {advice}")
    return sheet.labels(heading, np.arange(len(sheet)))[1]


def names_in_pool(codes: Ints, texts: Sequence[str], pool: Sequence[str], role: str) -> list[str]:
    """Each row's name, as the pool spells it. A result's may differ in spacing, or be spelled as in a CSV log."""
    exactly = {tidy(spelled_in_csv(name)): name for name in pool} | {tidy(name): name for name in pool}
    loosely: dict[str, set[str]] = {}
    for spelling, name in exactly.items():
        loosely.setdefault(name_key(spelling), set()).add(name)
    spelled = {}
    for code in np.unique(codes).tolist():
        text = texts[code]
        matches = {exactly[text]} if text in exactly else loosely.get(name_key(text), set())
        if len(matches) != 1:
            advice = suggestion(text, pool[:5000])
            raise InvalidInput(
                f"the results have the {role} {quote(text)}, and {option(role + 's')} does not; {advice}"
            )
        [spelled[code]] = matches
    return [spelled[code] for code in codes.tolist()]
