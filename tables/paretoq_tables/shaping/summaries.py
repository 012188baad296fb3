"""Rows that sum up or annotate others, and are no candidates."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from paretoq_engine.exact.columns import Doubles, Flags, Ints
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.bulk import holds
from paretoq_tables.cells.arrays import ArrayCells
from paretoq_tables.cells.number_columns import KnownCells, read_numbers
from paretoq_tables.doubts import Doubt, ReadingAttempt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.ids import is_words
from paretoq_tables.sheet import Sheet

Statistic = Callable[[Doubles], float]

_TOTALS = r"(?:grand |sub ?-?)?totals?|gesamt|summe|insgesamt|totale?|totaal|итого|合计|合計|总计"
_AVERAGES = r"average|avg\.?|overall|durchschnitt|mittelwert|moyenne|promedio|平均"
# These are also the names of methods, such as ways of pooling.
_PLAIN_WORDS = r"sum|mean|all|\u03a3"
_SUM_OR_MEAN: list[Statistic] = [np.sum, np.mean]
_STATISTICS: dict[str, list[Statistic]] = {
    f"{_TOTALS}|{_AVERAGES}|{_PLAIN_WORDS}": _SUM_OR_MEAN,
    r"median": [np.median],
    r"min(?:imum)?": [np.min],
    r"max(?:imum)?": [np.max],
    r"geo(?:metric)? ?mean": [lambda values: float(np.exp(np.log(values).mean()))],
    r"std\.?(?: ?dev\.?)?|stdev|sd|standard deviation": [np.std, lambda values: float(np.std(values, ddof=1))],
}
_AS_A_WORD = r"(?<![\w-])(?:{})(?![\w-])"
_ANY_LABEL = re.compile(_AS_A_WORD.format("|".join(_STATISTICS)), re.IGNORECASE)
_NO_CANDIDATES_NAME = re.compile(rf"(?:{_TOTALS}|(?:\w+ )?(?:{_AVERAGES})|all \w+s):?(?: ?\(.*\))?", re.IGNORECASE)

_HAS_TOTAL = re.compile(_AS_A_WORD.format(_TOTALS), re.IGNORECASE)
_DIFFERENCE = re.compile(r"[\u0394\u2206]|(?:rel\w* |abs\w* )?(?:improvement|difference)\b", re.IGNORECASE)
_MAYBE_DIFFERENCE = re.compile(r"(?:delta|diff|gain|change|vs)\b", re.IGNORECASE)

_IN_BRACKETS = re.compile(r"(?:\(.*\))?")
_FOOT_ROWS = 6
_LONGEST_LABEL = 60
_LONGEST_BY_HAND = 10_000
# How seldom a row's numbers would fit as well by chance, for that to be some evidence, and to be strong evidence.
_SOME_CHANCE = 1e-2
_LEAST_CHANCE = 1e-4


class Roles(NamedTuple):
    """What the question does with the columns. A label such as "overall" is a category if it is picked or a group."""

    id: int | None
    picked: Collection[int]
    grouped: Collection[int]


def summary_rows(sheet: Sheet, counting: Flags, roles: Roles, options: ReadOptions) -> dict[int, str]:
    """Each with the reason to skip it."""
    if sheet.reduced or sheet.case_table or not sheet.has_header or len(sheet) < 2:
        return {}
    return _Summaries(sheet, counting, roles, options).find()


@dataclass(frozen=True)
class _Fit:
    """How a row's numbers compare with a statistic of other rows. Columns in which all agree say nothing."""

    matching: int
    differing: int
    chance: float
    # Whether each number lies where some sum or weighted mean of the others could.
    is_plausible: bool

    @property
    def is_borne_out(self) -> bool:
        return self.matching > 0 and not self.differing


class _Summaries:
    def __init__(self, sheet: Sheet, counting: Flags, roles: Roles, options: ReadOptions) -> None:
        self._sheet = sheet
        self._counting = counting
        self._options = options
        self._asked = sheet.places_of(options.asked)
        self._case_column = sheet.places_of([options.case] if options.case else [])
        first_columns = [*range(min(3, len(sheet.names))), *([] if roles.id is None else [roles.id])]
        text_columns = [at for at in dict.fromkeys([*first_columns, *self._case_column]) if self._holds_names(at)]
        self._name_column = next(iter(text_columns), None)
        self._label_columns = [at for at in text_columns if at not in roles.picked]
        self._roles = roles

    def find(self) -> dict[int, str]:
        if not self._label_columns or "keep-rows" in self._options.assume:
            return {}
        labelled = self._labelled_rows()
        self._ordinary = self._counting.copy()
        for rows in labelled.values():
            self._ordinary[rows] = False
        self._labelled = np.flatnonzero(self._counting & ~self._ordinary)
        reasons = self._differences()
        self._ordinary[list(reasons)] = False
        for (at, label), rows in labelled.items():
            group_rows = self._group_rows(rows[0]) if len(rows) == 1 and _HAS_TOTAL.search(label) else []
            self._ordinary[group_rows] = False
            reasons |= dict.fromkeys(group_rows, "it sums up the rows below it")
            if self._are_summaries(at, label, rows):
                reasons |= dict.fromkeys(rows, f"it sums up other rows ({quote(label)})")
        last = len(self._sheet) - 1
        is_by_hand = len(self._sheet) <= _LONGEST_BY_HAND and self._name_column in self._label_columns
        if self._ordinary[last] and is_by_hand and self._is_unlabelled_summary(last):
            reasons[last] = "its numbers are the sums or means of the rows above"
        return reasons

    def _differences(self) -> dict[int, str]:
        """Rows at the foot that set one candidate against another, such as "Δ" or "Gain  +5.2"."""
        sheet = self._sheet
        found = {}
        for row in range(max(2, len(sheet) - _FOOT_ROWS), len(sheet)):
            label = sheet.columns[self._name_column or 0][row].strip()
            has_plus = any(sheet.columns[at][row].strip().startswith("+") for at in self._asked)
            is_surely_one = label.startswith(("\u0394", "\u2206")) or (has_plus and _MAYBE_DIFFERENCE.match(label))
            if is_surely_one or (
                _DIFFERENCE.match(label)
                and (has_plus or self._is_skipped(row, f"{quote(label)} may compare other rows"))
            ):
                found[row] = f"it compares other rows ({quote(label)})"
        return found

    def _group_rows(self, total_row: int) -> list[int]:
        """A pivot table puts each group's sum above its rows, unlabelled. Its total is then half that of all rows."""
        rows = np.flatnonzero(self._ordinary)
        if not self._numbers or len(rows) < 4:
            return []
        values = np.nan_to_num(np.array(self._numbers).T)
        if not values[total_row].any() or not np.allclose(2 * values[total_row], values[rows].sum(axis=0)):
            return []
        found = []
        start = 0
        while start < len(rows):
            sums = np.cumsum(values[rows[start + 1 :]], axis=0)
            lengths = np.flatnonzero(np.isclose(sums, values[rows[start]]).all(axis=1)) + 1
            if not len(lengths):
                return []
            found.append(int(rows[start]))
            start += int(lengths[0]) + 1
        return found

    def _holds_names(self, at: int) -> bool:
        cells = self._sheet.columns[at]
        if isinstance(cells, ArrayCells | KnownCells) or at in self._asked:
            return False
        return is_words(cells[:3]) or is_words(cells[-_FOOT_ROWS:])

    def _labelled_rows(self) -> dict[tuple[int, str], list[int]]:
        """The rows with a word such as "total" in a short cell, by that cell's column and text."""
        size = len(self._sheet)
        rows = range(size) if size <= _LONGEST_BY_HAND else [0, *range(size - _FOOT_ROWS, size)]
        labelled: dict[tuple[int, str], list[int]] = {}
        for at in self._label_columns:
            cells = self._sheet.columns[at]
            short = {cell for cell in map(cells.__getitem__, rows) if len(cell) <= _LONGEST_LABEL}
            labels = set(filter(_ANY_LABEL.search, short))
            if at in self._roles.grouped:
                labels = {label for label in labels if cells.count(label) == 1}
            if not labels:
                continue
            for row in rows:
                if cells[row] in labels and self._counting[row]:
                    labelled.setdefault((at, cells[row].strip()), []).append(row)
        return labelled

    def _are_summaries(self, at: int, label: str, rows: Sequence[int]) -> bool:
        """The more a label could be a candidate's or a case's name, the more the numbers must show."""
        is_at_an_end = len(rows) == 1 and (rows[0] == 0 or not self._ordinary[rows[0] :].any())
        says_total = bool(_HAS_TOTAL.search(label)) and at not in self._case_column
        fit = self._fit_of_all(at, label, rows, is_at_an_end)
        may_stand_first = is_at_an_end or (says_total and len(rows) == 1 and fit.matching > 0)
        names_the_row = at in self._case_column or self._is_name(rows[0], at, may_stand_first)
        is_where_totals_go = is_at_an_end and names_the_row and self._options.candidate is None
        is_no_name = names_the_row and bool(_NO_CANDIDATES_NAME.fullmatch(label))
        is_bare_word = is_where_totals_go and bool(_ANY_LABEL.fullmatch(label.rstrip(":")))
        if fit.is_borne_out:
            most_chance = _SOME_CHANCE if is_where_totals_go else _LEAST_CHANCE
            if (
                is_no_name
                or is_bare_word
                or (names_the_row and says_total)
                or (names_the_row and fit.chance < most_chance)
            ):
                return True
            is_doubtful = is_where_totals_go or fit.chance < _SOME_CHANCE
        else:
            is_likely = is_no_name or is_bare_word or (says_total and names_the_row)
            is_doubtful = (is_no_name and (fit.is_plausible or says_total)) or (is_likely and fit.matching > 0)
        return is_doubtful and self._is_skipped(rows[0], f"{quote(label)} may sum up other rows")

    def _is_name(self, row: int, at: int, may_stand_first: bool) -> bool:
        """Whether a label stands for the row's name. That of a total often stands first, whichever column has ids."""
        columns = self._sheet.columns
        id_column = self._roles.id
        if id_column is None or id_column == at or not columns[id_column][row].strip():
            return True
        return may_stand_first and not any(
            columns[before][row].strip() for before in self._label_columns if before < at
        )

    def _fit_of_all(self, at: int, label: str, rows: Sequence[int], is_at_an_end: bool) -> _Fit:
        words = (pattern for pattern in _STATISTICS if re.search(_AS_A_WORD.format(pattern), label, re.IGNORECASE))
        statistics = [statistic for pattern in words for statistic in _STATISTICS[pattern]]
        if not is_at_an_end:  # a row among others equals their least or their most too often
            statistics = [each for each in statistics if each in _SUM_OR_MEAN]
        total = _Fit(0, 0, 1, True)
        for row in rows:
            fits = [self._fit(row, block, statistics) for block in self._blocks(row, at)]
            fit = max(fits, key=lambda each: (each.is_borne_out, not each.differing, each.matching, each.is_plausible))
            total = _Fit(total.matching + fit.matching, fit.differing, total.chance * fit.chance, fit.is_plausible)
            if fit.differing:
                break
        return total

    def _is_unlabelled_summary(self, row: int) -> bool:
        names = self._sheet.columns[self._name_column or 0]
        is_nameless = not names[row].strip() and all(names[:row])
        others = np.flatnonzero(self._ordinary[:row])
        if len(others) < (2 if is_nameless else 3):
            return False
        fit = self._fit(row, others, _SUM_OR_MEAN, to_the_end=is_nameless)
        if is_nameless and fit.is_borne_out:
            return True
        is_striking = fit.is_borne_out and fit.matching > 1 and fit.chance < _LEAST_CHANCE
        is_doubtful = fit.matching > 0 if is_nameless else is_striking
        return is_doubtful and self._is_skipped(row, "the last row has the sums or means of those above")

    def _is_skipped(self, row: int, fact: str) -> bool:
        doubt = Doubt(
            f"{self._sheet.located(row)}: {fact}",
            assuming("skip-rows", "as a summary"),
            assuming("keep-rows", "as a candidate"),
        )
        return self._options.choose(doubt) == "skip-rows"

    def _blocks(self, row: int, at: int) -> list[Ints]:
        """What a row could sum up: all others, those since the last label, or those that share its first name."""
        others = np.flatnonzero(self._ordinary)
        last_label = self._labelled[self._labelled < row].max(initial=-1)
        blocks: list[Ints] = [others, others[(others > last_label) & (others < row)]]
        if at != self._name_column and len(self._sheet) <= _LONGEST_BY_HAND:
            blocks.append(others[self._names[others] == self._names[row]])
        return [block for block in blocks if len(block)] or [others]

    @cached_property
    def _names(self) -> Ints:
        return self._sheet.labels(self._sheet.names[self._name_column or 0], np.arange(len(self._sheet)))[0]

    def _fit(self, row: int, block: Ints, statistics: Sequence[Statistic], to_the_end: bool = True) -> _Fit:
        matching = 0
        differing = 0
        chance = 1.0
        is_plausible = True
        for values in self._numbers:
            others = values[block][~np.isnan(values[block])]
            value = float(values[row])
            if math.isnan(value) or (others == value).all():
                continue
            is_plausible &= bool(others.min() <= value <= others.max() or abs(value) >= abs(others.sum()) * 0.99)
            step = _rounding_step(value, others)
            with np.errstate(all="ignore"):
                expected = [float(statistic(others)) for statistic in statistics] if len(others) > 1 else []
            if any(abs(value - each) <= step / 2 + 1e-9 * abs(each) for each in expected):
                matching += 1
                chance *= _last_digit(value) / max(float(np.ptp(others)), _last_digit(value))
            else:
                differing += 1
                if not to_the_end:
                    break
        return _Fit(matching, differing, chance, is_plausible)

    @cached_property
    def _numbers(self) -> list[Doubles]:
        """The columns that the question uses, with NaN for no number. One that cannot be read is refused later."""
        quietly = replace(self._options, doubts=ReadingAttempt())
        found = []
        for at in self._asked:
            with suppress(InvalidInput):
                numbers = read_numbers(self._sheet, at, self._counting, quietly)
                found.append(numbers.column.doubles.copy())
                found[-1][list(numbers.absent)] = np.nan
        return found


def _last_digit(value: float) -> float:
    """What the last digit that is not 0 is worth: 0.01 for 0.25, and 100 for 500."""
    return float(10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent))


def _rounding_step(value: float, others: Doubles) -> float:
    """A summary is taken to be written at least as finely as a typical one of the rows that it sums up.

    It is also far finer than they differ, or else any of them would pass for their mean.
    """
    steps = sorted(map(_last_digit, others[:9].tolist()))
    usual_step = max(steps[len(steps) // 2], abs(value) / 1000)
    spread = max(float(np.ptp(others)), abs(value - float(others.mean())))
    return min(1.0, _last_digit(value), usual_step, spread / 10)


def spread_rows(sheet: Sheet, criteria: Sequence[int]) -> dict[int, str]:
    """Nameless rows whose numbers all stand in brackets, as papers print a standard deviation under each mean."""
    first = sheet.columns[criteria[0]] if criteria else ()
    if isinstance(first, ArrayCells | KnownCells) or not holds(first, "("):
        return {}
    rows = [
        row
        for row in range(1, len(sheet))
        if "(" in first[row]
        and "(" not in first[row - 1]
        and not sheet.columns[0][row].strip()
        and all(_IN_BRACKETS.fullmatch(cells[row].strip()) for cells in sheet.columns)
    ]
    return dict.fromkeys(
        rows, "it has no name and brackets: it holds the spread of the row above, not negative numbers"
    )
