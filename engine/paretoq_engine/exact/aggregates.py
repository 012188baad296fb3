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
_LOW_BITS = 25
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


def distinct_codes(codes: Ints) -> Ints:
    """Ascending. `np.unique` hashes integers, which takes fifty times as long for a million different ones."""
    if (codes[1:] > codes[:-1]).all():
        return codes
    ordered = np.sort(codes)
    is_first = np.ones(len(ordered), np.bool_)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


def paired_codes(first: Ints, second: Ints) -> Ints:
    """One number for each pair, which orders as the pairs do."""
    pairs = first * np.int64(second.max(initial=0) + 1)
    pairs += second
    return pairs


def repeats_of(groups: Ints, cases: Ints | None) -> Ints:
    """For each row, how many rows of its group are of its case."""
    if cases is None:
        return np.broadcast_to(np.int64(1), len(groups))
    pairs = paired_codes(groups, cases)
    if len(distinct_codes(pairs)) == len(pairs):
        return np.broadcast_to(np.int64(1), len(groups))
    _, places, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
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
    keys = paired_codes(groups, repeats) if repeats.max() > 1 else groups
    if (keys[1:] < keys[:-1]).any():  # most tables have each candidate's rows together already
        order = np.argsort(keys, kind="stable")
        column = column.take(order)
        groups = groups[order]
        repeats = repeats[order]
        keys = keys[order]
    runs = _runs(keys)
    totals: dict[int, Fraction] = {}
    counts: dict[int, int] = {}
    for (start, end), total in zip(runs, _sums(column, runs), strict=True):
        group = int(groups[start])
        times = int(repeats[start])
        totals[group] = totals.get(group, 0) + total / times
        counts[group] = counts.get(group, 0) + (end - start) // times
    return totals if how == "sum" else {group: total / counts[group] for group, total in totals.items()}


def _runs(ordered: Ints) -> list[tuple[int, int]]:
    return list(pairwise([0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(ordered)]))


def percentile(ordered: Sequence[Any] | Ints, share: Fraction, value: Callable[[Any], Fraction]) -> Fraction:
    below, part = divmod(share * (len(ordered) - 1), 1)
    low = value(ordered[below])
    return low + part * (value(ordered[below + 1]) - low) if part else low


def _sums(column: Column, runs: Sequence[tuple[int, int]]) -> list[Fraction]:
    texts = column.texts
    doubles = column.doubles
    if texts is None:
        # Decimals of up to 15 digits are whole numbers on some scale, and no other such decimal has the same double.
        largest = max(float(doubles.max()), -float(doubles.min()))
        largest_exponent = Decimal(largest).adjusted()
        scale = 10 ** max(0, min(22, 14 - largest_exponent))
        whole = doubles * float(scale)
        np.rint(whole, out=whole)
        if np.rint(largest * float(scale)) < 1e15 and (whole / float(scale) == doubles).all():
            return [Fraction(total, scale) for total in _whole_sums(whole.astype(np.int64), runs)]
        texts = shortest_decimals(doubles)
    elif "/" in "".join(texts):
        return [sum(map(exact, texts[start:end]), Fraction(0)) for start, end in runs]
    with decimal.localcontext(_UNROUNDED):
        return [Fraction(sum(map(Decimal, texts[start:end]))) for start, end in runs]


def _whole_sums(numbers: Ints, runs: Sequence[tuple[int, int]]) -> list[int]:
    """For runs that follow each other. The high and the low bits are added apart, so that neither overflows."""
    starts = [start for start, _ in runs]
    highs = np.add.reduceat(numbers >> _LOW_BITS, starts).tolist()
    lows = np.add.reduceat(numbers & ((1 << _LOW_BITS) - 1), starts).tolist()
    return [(high << _LOW_BITS) + low for high, low in zip(highs, lows, strict=True)]
