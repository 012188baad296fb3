"""A candidate's results by case: their form, and the values that they come to."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

import numpy as np

from paretoq_engine.exact.aggregates import AGGREGATE, aggregated, codes_of
from paretoq_engine.exact.columns import BadCell, Column, Ints, column_of
from paretoq_engine.exact.numbers import as_cell, nearest_double
from paretoq_engine.measures.criteria import Criteria
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, LimitExceeded, pointer_to, quote
from paretoq_specs.limits import Limits
from paretoq_specs.schemas import record

MOST_CASES = 100_000
_LARGEST = 1e280
_LABELS = {"type": "array", "items": {"type": ["string", "integer"]}}
_RESULTS = {"type": "array", "minItems": 1, "maxItems": MOST_CASES, "items": {"type": ["number", "string", "null"]}}
CASES_SCHEMA = record(
    ["results"],
    results={"type": "object", "additionalProperties": _RESULTS},
    ids=_LABELS,
    clusters=_LABELS,
    aggregates={"type": "object", "additionalProperties": {"type": "string", "pattern": f"^({AGGREGATE.pattern})$"}},
)


class Cases(TypedDict):
    """Every list has one entry a row. A row is a case, or one of several runs of it if its id repeats."""

    results: dict[str, list[Cell | None]]
    ids: NotRequired[list[str | int]]
    clusters: NotRequired[list[str | int]]
    aggregates: NotRequired[dict[str, str]]


def aggregate_of(cases: Cases, name: str) -> str:
    return cases.get("aggregates", {}).get(name, "mean")


def row_count(cases: Cases) -> int:
    return len(next(iter(cases["results"].values())))


def labels_of(cases: Cases) -> list[tuple[str | None, str]] | None:
    """Each row's cluster and case. Tests are often numbered anew in each cluster, so a case is known by both."""
    if "ids" not in cases:
        return None
    clusters = map(str, cases["clusters"]) if "clusters" in cases else [None] * len(cases["ids"])
    return list(zip(clusters, map(str, cases["ids"]), strict=True))


def paired_labels(first: Cases, second: Cases) -> tuple[list[object], list[object]]:
    """For each row of either, a label that is the same for the same case. Clusters count only if both have them."""

    def labels(cases: Cases, other: Cases, side: int) -> list[object]:
        own = labels_of(cases)
        if own is None:
            return [(side, row) for row in range(row_count(cases))]
        return list(own) if "clusters" in cases and "clusters" in other else [id for _, id in own]

    return labels(first, second, 0), labels(second, first, 1)


def rows_of(cases: Cases, rows: Sequence[int], ids: list[str | int]) -> Cases:
    """These rows under new ids, and in no cluster."""
    results = {name: [cells[row] for row in rows] for name, cells in cases["results"].items()}
    return Cases(results=results, ids=ids, aggregates=cases.get("aggregates", {}))


def present(cells: Sequence[Cell | None], limits: Limits) -> tuple[Ints, Column]:
    """The rows that have a value, and those values."""
    rows = np.flatnonzero([cell is not None for cell in cells])
    try:
        return rows, column_of([cells[row] for row in rows.tolist()], limits)
    except BadCell as bad:
        raise bad.error.under(f"/{rows[bad.row]}") from None


def checked_values(cases: Any, criteria: Criteria, names: list[str], limits: Limits) -> dict[str, Cell]:
    """Faults are placed from `cases` on."""
    _check_shape(cases, criteria, names)
    labels = labels_of(cases)
    case_codes = codes_of(labels)[0] if labels else None
    values = {}
    for name in names:
        try:
            values[name] = _aggregate(cases["results"][name], aggregate_of(cases, name), case_codes, limits)
        except InvalidInput as error:
            raise error.under(pointer_to("results", name)) from None
    return values


def _check_shape(cases: Any, criteria: Criteria, names: list[str]) -> None:
    for part in ("results", "aggregates"):
        for name in cases.get(part, ()):
            criteria.position(name, pointer_to(part, name))  # which raises for an unknown name
    for name in names:
        if name not in cases["results"]:
            raise InvalidInput.at("/results", f"there are no results for {quote(name)}; give a list for each criterion")

    lists = {pointer_to("results", name): cases["results"][name] for name in names}
    lists |= {f"/{part}": cases[part] for part in ("ids", "clusters") if part in cases}
    rows = row_count(cases)
    for pointer, listed in lists.items():
        if len(listed) != rows:
            raise InvalidInput.at(pointer, f"it has {len(listed):,} entries beside {rows:,}; give one a row")


def _aggregate(cells: Sequence[Cell | None], how: str, case_codes: Ints | None, limits: Limits) -> Cell:
    rows, column = present(cells, limits)
    if not len(rows):
        raise InvalidInput.at("", "every result is null; leave the candidate out")
    if np.abs(column.doubles).max() > _LARGEST:
        raise LimitExceeded.at("", f"it has a value beyond {_LARGEST}; use a larger unit")
    one_group = np.zeros(len(rows), np.int64)
    value = aggregated(column, how, one_group, None if case_codes is None else case_codes[rows])[0]
    cell = as_cell(value)
    return cell if len(str(cell)) <= limits.max_number_bytes else nearest_double(value)
