"""Many rows of a column reduced to one value for each group, exactly."""

import decimal
import re
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from paretoq_engine.exact.columns import Column, Ints, shortest_decimals
from paretoq_engine.exact.numbers import exact

Label = TypeVar("Label", bound=Hashable)

AGGREGATE = re.compile(r"mean|sum|min|max|median|p(?:100|[0-9]{1,2}(?:\.[0-9]{1,6})?)")
_UNROUNDED = decimal.Context(prec=decimal.MAX_PREC)
_NAMED_PERCENTILES = {"min": "0", "median": "50", "max": "100"}


def share_of(how: str) -> Fraction | None:
    """The share of the values that lie below a percentile. None for a mean or a sum."""
    if how in ("mean", "sum"):
        return None
    percent = _NAMED_PERCENTILES.get(how, how.removeprefix("p"))
    return exact(percent) / 100


def codes_of(labels: Sequence[Label]) -> tuple[Ints, list[Label]]:
    """Each label's number, in order of first appearance, and the distinct labels."""
    numbers = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    return np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels)), list(numbers)


def paired_codes(first: Ints, second: Ints) -> Ints:
    """One number for each pair, which orders as the pairs do."""
    return first * (int(second.max(initial=0)) + 1) + second


def repeats_of(groups: Ints, cases: Ints | None) -> Ints:
    """For each row, how many rows of its group are of its case."""
    if cases is None:
        return np.ones(len(groups), np.int64)
    _, places, sizes = np.unique(paired_codes(groups, cases), return_inverse=True, return_counts=True)
    return sizes[places]


def aggregated(column: Column, how: str, groups: Ints, cases: Ints | None = None) -> dict[int, Fraction]:
    """By group. A mean counts each case once however often it was repeated, and a percentile is interpolated."""
    if not len(column):
        return {}
    share = share_of(how)
    if share is not None:
        order = np.lexsort([column.keys, groups])
        return {
            int(groups[order[start]]): percentile(order[start:end], share, column.exact)
            for start, end in _runs(groups[order])
        }
    repeats = repeats_of(groups, cases if how == "mean" else None)
    keys = paired_codes(groups, repeats)
    order = np.argsort(keys, kind="stable")
    runs = _runs(keys[order])
    totals: dict[int, Fraction] = {}
    counts: dict[int, int] = {}
    for (start, end), total in zip(runs, _sums(column.take(order), runs), strict=True):
        group = int(groups[order[start]])
        times = int(repeats[order[start]])
        totals[group] = totals.get(group, 0) + total / times
        counts[group] = counts.get(group, 0) + (end - start) // times
    return totals if how == "sum" else {group: total / counts[group] for group, total in totals.items()}


def _runs(ordered: Ints) -> list[tuple[int, int]]:
    return list(pairwise([0, *(np.flatnonzero(np.diff(ordered)) + 1).tolist(), len(ordered)]))


def percentile(ordered: Sequence[Any] | Ints, share: Fraction, value: Callable[[Any], Fraction]) -> Fraction:
    below, part = divmod(share * (len(ordered) - 1), 1)
    low = value(ordered[below])
    return low + part * (value(ordered[below + 1]) - low) if part else low


def _sums(column: Column, runs: Sequence[tuple[int, int]]) -> list[Fraction]:
    texts = column.texts
    doubles = column.doubles
    if texts is None:
        # Decimals of up to 15 digits are whole numbers on some scale, and no other such decimal has the same double.
        largest_exponent = Decimal(float(np.abs(doubles).max())).adjusted()
        scale = 10 ** max(0, min(22, 14 - largest_exponent))
        whole = np.rint(doubles * float(scale))
        if np.abs(whole).max() < 1e15 and (whole / float(scale) == doubles).all():
            numbers = whole.astype(np.int64).tolist()
            return [Fraction(sum(numbers[start:end]), scale) for start, end in runs]
        texts = shortest_decimals(doubles)
    elif "/" in "".join(texts):
        return [sum(map(exact, texts[start:end]), Fraction(0)) for start, end in runs]
    with decimal.localcontext(_UNROUNDED):
        return [Fraction(sum(map(Decimal, texts[start:end]))) for start, end in runs]
