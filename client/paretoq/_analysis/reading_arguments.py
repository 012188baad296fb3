"""The reading options as Python gives them: in loose forms, among a function's keyword arguments."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from paretoq._analysis.arguments import Columns, Options, Tests, assignments, column_of, names_of, number_of
from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_runtime.settings import process_settings
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option
from paretoq_specs.reading import OPTIONS, Kind
from paretoq_tables.doubts import Doubts
from paretoq_tables.options import ReadOptions, no_progress

# The keyword under which a function is told which attempt at its question this is.
DOUBTS = "_doubts"
_OTHER_KEYWORDS = ("criteria", "on_progress")


def read_options(id: Columns, where: Tests, options: Options) -> ReadOptions:
    unknown = options.keys() - {*OPTIONS, *_OTHER_KEYWORDS, DOUBTS}
    if unknown:
        name = min(unknown)
        known = suggestion(name, ["maximize", "minimize", "group_by", "client", *OPTIONS, *_OTHER_KEYWORDS])
        raise TypeError(f"there is no argument {quote(name)}; {known}")
    report = options.get("on_progress")
    return ReadOptions(
        limits=process_settings(),
        doubts=options.get(DOUBTS) or Doubts(),
        progress=partial(report, "Reading") if report else no_progress,
        **reading_values({**options, "id": id, "where": where}),
    )


def reading_values(arguments: Options) -> dict[str, Any]:
    """The reading options that are given, each in the one form that the reader and a source's settings take."""
    given = {name: value for name, value in arguments.items() if name in OPTIONS and value is not None}
    return {name: _CONVERSIONS[OPTIONS[name].kind](value, name) for name, value in given.items()}


def _choice(value: Any, name: str) -> str:
    choices = OPTIONS[name].choices
    if value not in choices:
        known = f"choose {' or '.join(choices)}" if len(choices) < 4 else suggestion(str(value), choices)
        raise InvalidInput(f"{option(name)}: {quote(value)} is not allowed; {known}")
    return str(value)


def _choices(values: Any, name: str) -> list[str]:
    return [_choice(word.strip(), name) for text in names_of(values) for word in text.split(",")]


def _tests(values: Any, name: str) -> list[str]:
    tests = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not all(isinstance(test, str) for test in tests):
        raise InvalidInput(f"{option(name)} takes text, such as 'score >= 0.9'; for a mask, filter the data itself")
    return tests


def _formulas(values: Any, name: str) -> list[str]:
    if isinstance(values, Mapping):
        return [f"{column} = {formula}" for column, formula in values.items()]
    return names_of(values)


def _units(values: Any, name: str) -> dict[str, str]:
    if isinstance(values, Mapping):
        return {str(column): str(unit) for column, unit in values.items()}
    pairs = [text.rpartition("=") for text in names_of(values)]
    if not all(column and unit.strip() for column, _, unit in pairs):
        raise InvalidInput(f"{option(name)}: write it as COLUMN=UNIT, such as latency=ms")
    return {column.strip(): unit.strip() for column, _, unit in pairs}


def _price(value: Any, name: str) -> float:
    price = exact(number_of(value, name))
    if price < 0:
        raise InvalidInput(f"{option(name)}: {quote(value)} is negative; give 0 or more")
    return nearest_double(price)


_CONVERSIONS: dict[Kind, Callable[[Any, str], Any]] = {
    "switch": lambda value, _: bool(value),
    "text": lambda value, _: str(value),
    "columns": lambda value, _: column_of(value),
    "table": lambda value, _: value,
    "choice": _choice,
    "choices": _choices,
    "tests": _tests,
    "formulas": _formulas,
    "units": _units,
    "amounts": lambda values, name: dict(assignments(values, name)),
    "price": _price,
}
