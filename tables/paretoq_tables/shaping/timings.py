"""A benchmark's summary that lists its single timings, as hyperfine's does. Those are its cases."""

import json
import math
import statistics
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from paretoq_engine.exact.columns import Column, Doubles
from paretoq_specs.errors import quote
from paretoq_tables.shaping.cases import CaseResults, Measure
from paretoq_tables.shaping.selection import Selection

_AGGREGATES: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "min": min,
    "max": max,
}
_SAME_FIGURE = 1e-6


def with_timings(rows: Selection) -> Selection:
    """A column of lists gives a criterion its cases if, in every row, the criterion is their mean or the like."""
    lists = list(filter(None, (_lists_in(rows, at) for at in range(len(rows.sheet.names)))))
    found = {}
    for name, column in zip(rows.names, rows.columns, strict=True):
        sources = ((timings, how) for timings in lists for how in _AGGREGATES if _come_to(timings, how, column.doubles))
        source = next(sources, None)
        if source is not None:
            found[name] = source
    if not found:
        return rows
    # Each criterion has its own rows, since one list need not be as long as another.
    blocks = [np.repeat(rows.indices, list(map(len, timings))) for timings, _ in found.values()]
    owners = np.concatenate(blocks)
    block_of_row = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    values = Column(np.array([value for timings, _ in found.values() for own in timings for value in own]))
    measures = {
        name: Measure(values, block_of_row == block, how, due=block_of_row == block, is_measured=True)
        for block, (name, (_, how)) in enumerate(found.items())
    }
    others = [name for name in rows.names if name not in found]
    totals_only = {name: f"{rows.sheet.label} has {quote(name)} only for all runs together" for name in others}
    return replace(rows, cases=CaseResults(owners, None, None, {}, measures, totals_only))


def _lists_in(rows: Selection, at: int) -> list[list[float]]:
    cells = rows.sheet.columns[at]
    lists = []
    for index in rows.indices.tolist():
        if not cells[index].startswith("["):
            return []
        try:
            lists.append(list(map(_timing, json.loads(cells[index]))))
        except (ValueError, TypeError, OverflowError, RecursionError):
            return []
    return lists if all(lists) else []


def _timing(item: float | list[float]) -> float:
    """A list within the list is one process's timings, as in JMH. Only the processes are independent."""
    value = statistics.fmean(item) if isinstance(item, list) else float(item)
    if not math.isfinite(value):
        raise ValueError
    return value


def _come_to(timings: list[list[float]], how: str, stated: Doubles) -> bool:
    figures = map(_AGGREGATES[how], timings)
    return all(math.isclose(figure, own, rel_tol=_SAME_FIGURE) for figure, own in zip(figures, stated, strict=True))
