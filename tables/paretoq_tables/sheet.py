"""A table as its file holds it: named columns of text, and where each row came from."""

import copy
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoq_engine.exact.aggregates import AGGREGATE, codes_of
from paretoq_engine.exact.columns import Ints
from paretoq_engine.exact.numbers import plain_number
from paretoq_specs.errors import InvalidInput, LimitExceeded, printable, quote, suggestion
from paretoq_specs.limits import Limits
from paretoq_tables.bulk import coded

if TYPE_CHECKING:
    from paretoq_tables.exports.case_table import CaseTable

Scalar = str | int | float | bool | None

BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
# An aggregate and its column, as in `p95(latency)`.
CALL = re.compile(rf"\s*({AGGREGATE.pattern})\s*\((.+)\)\s*", re.IGNORECASE)
# The columns that usually name the rows, the likeliest first.
ID_NAMES = (
    *("id", "name", "run_name", "run_id", "candidate", "label", "variant", "item", "prompt", "model", "trial"),
    *("model_name", "model_id", "trial_id"),
)
_CASE_WORDS = "case|task|test|question|sample|item|problem|instance|example"
# A bare number, or a word for a test with a number after it: `7`, `q7`, `task-7`, `HumanEval/7`, `django__django-7`.
_CASE_NAME = re.compile(rf"(?:^[qt]?|{_CASE_WORDS}|/|__.*)[-_ ]?\d+$", re.IGNORECASE)
_LATEX_ARROW = re.compile(r"\$?\\(up|down)arrow\$?")
ORNAMENTS = " ↑↓⬆⬇▲▼⇧⇩\ufe0f*†"
_SPACING = re.compile(r"(?<![\d\s])\s+|\s+(?![\d\s])")
# A terminal's colour codes, and characters that take no room.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\u00ad\u200b\u2060\ufeff]")
_GAPS = re.compile(r"[\s_\u200b\ufeff]+")


class Numeral(str):
    """The digits of a value that its format marks as a number, so that no locale applies to them."""

    __slots__ = ()


class Truth(str):
    """A boolean's word."""

    __slots__ = ()


class InUnit(str):
    """A cell whose unit or sign stands elsewhere: in its number format, or in the heading of its own file."""

    unit = ""
    # Whether the number is a share already, as a workbook holds 0.91 for what it shows as 91%.
    is_share = False


class NumeralInUnit(InUnit, Numeral):
    pass


class Uncomputed(str):
    """A formula whose value the workbook does not hold. Its text is empty."""

    __slots__ = ()


def with_unit(cell: str, unit: str, is_share: bool = False) -> str:
    if not unit or not cell or isinstance(cell, InUnit):
        return cell
    marked = NumeralInUnit(cell) if isinstance(cell, Numeral) else InUnit(cell)
    marked.unit = unit
    marked.is_share = is_share
    return marked


def shown(cell: str) -> str:
    """A cell with any unit that stands outside its text."""
    if not isinstance(cell, InUnit):
        return cell
    return f"{Decimal(cell).scaleb(2):f}%" if cell.is_share else f"{cell} {cell.unit}"


def text_of(value: Any) -> str:
    """A typed value as a cell."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, np.datetime64):
        return str(value)
    if isinstance(value, np.timedelta64):
        nanoseconds = int(value.astype("m8[ns]").astype(np.int64))
        return "" if np.isnat(value) else f"{Decimal(nanoseconds).scaleb(-9).normalize():f} s"
    if isinstance(value, timedelta):
        return text_of(value.to_timedelta64() if hasattr(value, "to_timedelta64") else np.timedelta64(value))
    if isinstance(value, np.generic):
        value = plain_number(value)
    if isinstance(value, bool):
        return Truth("true" if value else "false")
    if isinstance(value, int | float | Decimal):
        return Numeral(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return text_of(value.tolist()) if hasattr(value, "tolist") else str(value)


def fold(name: str) -> str:
    """What two spellings of one name share: letter case, accents' encoding, spaces and underscores do not count."""
    return _GAPS.sub("", unicodedata.normalize("NFKC", name)).casefold()


def tidy(cell: str) -> str:
    """A name as it looks, so that saving a file on another system does not make it a different name."""
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip()


def name_key(name: str) -> str:
    """What the spellings of one row's name share. Unicode form and spacing do not count, except between digits."""
    is_plain = name.isascii() and name.isprintable()
    if is_plain and " " not in name:
        return name
    plain = name if is_plain else _INVISIBLE.sub("", unicodedata.normalize("NFKC", name))
    return " ".join(_SPACING.sub("", plain.strip()).split())


def are_case_names(names: Iterable[str]) -> bool:
    return all(map(_CASE_NAME.search, names))


def check_extent(label: str, rows: int, width: int, limits: Limits) -> None:
    for count, limit, what in ((rows, limits.max_rows, "rows"), (rows * width, limits.max_cells, "cells")):
        if count > limit:
            raise LimitExceeded(
                f"{label} has more than {limit:,} {what}; keep those you need, or raise PARETOQ_MAX_{what.upper()}"
            )


@dataclass(eq=False)
class Sheet:
    label: str
    names: list[str]
    columns: list[Sequence[str]]
    lines: Sequence[int]
    limits: Limits
    # What `lines` counts: lines of text, rows of a workbook or frame, or records of a list.
    unit: str = "line"
    delimiter: str | None = None
    # The column that numbers the sets of a whitespace table, if it has several.
    set_column: str | None = None
    has_header: bool = True
    # Whether it was in memory, where text is text even if it looks like a number.
    typed: bool = False
    # Whether each row is a candidate's, reduced from several.
    reduced: bool = False
    # What was assumed while reading, for the user to see.
    notes: list[str] = field(default_factory=list)
    # By column: what only someone who uses it need hear; further names that it answers to; and its stated unit.
    column_notes: dict[str, list[str]] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    # The rows that its format says do not count, each with the reason.
    excluded: dict[int, str] = field(default_factory=dict)
    # The rows of runs that did only part of the work, each with the reason.
    partial: dict[int, str] = field(default_factory=dict)
    # By column: the way that its format says is better, 1 for less and -1 for more; and why it cannot be used.
    directions: dict[str, int] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)
    # The columns that an optimiser in memory aimed at, with their signs: the criteria, unless others are named.
    goals: dict[str, int] = field(default_factory=dict)
    # What to say in place of a list of its columns, when one is not found.
    hint: str | None = None
    # Each row's file, if it joins several.
    origins: Sequence[str] | None = None
    # Where its layout shows that it has several rows a candidate: the columns of the candidate and of any case.
    roles: tuple[str, str | None] | None = None
    # The column that says what each case is about, where the cases' own names do not.
    case_titles: str | None = None
    # For an evaluation's export: the cases behind its candidates.
    case_table: "CaseTable | None" = None

    def __post_init__(self) -> None:
        drawn = [_LATEX_ARROW.sub(lambda arrow: "↑" if arrow[1] == "up" else "↓", name) for name in self.names]
        spelled = [" ".join(name.split()) or str(at + 1) for at, name in enumerate(drawn)]
        self._repeated = {name for name, count in Counter(spelled).items() if count > 1}
        self.names = [f"{name} ({at + 1})" if name in self._repeated else name for at, name in enumerate(spelled)]

    def __len__(self) -> int:
        return len(self.lines)

    def copy(self) -> "Sheet":
        """One to which columns and notes can be added. The cells are shared."""
        other = copy.copy(self)
        for name in ("names", "columns", "notes", "column_notes", "aliases", "units", "unusable"):
            setattr(other, name, copy.copy(getattr(self, name)))
        if self.case_table is not None:
            other.case_table = replace(self.case_table, sheet=self.case_table.sheet.copy())
        return other

    def find(self, name: str) -> int:
        """The place of a column, by its own name, a loose spelling of it, or the name without its prefix."""
        found = self._matches(name)
        if not found and "," in name and all(self.having(part) is not None for part in name.split(",")):
            raise InvalidInput(f"{quote(name)} names several columns of {self.label}; give one at a time")
        if not found and self.reduced:
            known = suggestion(name, self.names)
            raise InvalidInput(f"the candidates have no column {quote(name)} in which their rows agree; {known}")
        if not found:
            no_column = f"{self.label} has no column {quote(name)}; {suggestion(name, self.names)}"
            raise InvalidInput(self.unusable.get(name) or self.hint or no_column)
        if len(found) > 1:
            choices = " or ".join(quote(self.names[at]) for at in found[:10])
            raise InvalidInput(f"{self.label} has several columns like {quote(name)}; write {choices}")
        return found[0]

    def has(self, name: str) -> bool:
        return len(self._matches(name)) == 1

    def places_of(self, names: Iterable[str]) -> list[int]:
        """Of those of these columns that it has. An aggregate stands for its column."""
        places = []
        for name in names:
            call = CALL.fullmatch(name)
            found = self._matches(name) or (self._matches(call[2].strip(" '\"`")) if call else [])
            places += found if len(found) == 1 else []
        return places

    def _matches(self, name: str) -> list[int]:
        if name in self.names:
            return [self.names.index(name)]
        key = fold(name)
        folded = list(map(fold, self.names))
        found = [at for at, known in enumerate(folded) if known == key]
        if not found and any(fold(repeated) == key for repeated in self._repeated):
            found = [at for at, known in enumerate(folded) if known.rpartition("(")[0] == key]
        found = found or [at for at, known in enumerate(self.names) if key in map(fold, self._short_names(known))]
        return found or [at for at, known in enumerate(folded) if known in (f"{key}.mean", f"{key}mean")]

    def find_or_join(self, name: str) -> int:
        """As `find`, but `a,b` makes a column of that name, which holds the cells of both."""
        if "," not in name or self.having(name) is not None:
            return self.find(name)
        parts = [self.columns[self.find(part.strip())] for part in name.split(",")]
        rows = list(zip(*parts, strict=True))
        tidied = {row: tuple(map(tidy, row)) for row in dict.fromkeys(rows)}
        distinct = set(tidied.values())
        gap = " " if len(set(map(" ".join, distinct))) == len(distinct) else " | "
        self.names.append(name)
        self.columns.append(list(map({row: gap.join(cells) for row, cells in tidied.items()}.__getitem__, rows)))
        return len(self.names) - 1

    def labels(self, name: str, rows: Ints) -> tuple[Ints, list[str]]:
        """For each of these rows, the number of its text in a column, in order of first appearance; and those texts."""
        spellings, found = coded(self.columns[self.find_or_join(name)])
        if len(rows) != len(spellings):
            spellings, kept = codes_of(spellings[rows].tolist())
            found = list(map(found.__getitem__, kept))
        codes, texts = codes_of(list(map(tidy, found)))
        return spellings if len(texts) == len(found) else codes[spellings], texts

    def having(self, *names: str) -> int | None:
        """The first of these columns that exists."""
        folded = list(map(fold, self.names))
        return next((folded.index(key) for key in map(fold, names) if key in folded), None)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}" + (f" of {self.origins[row]}" if self.origins else "")

    def located(self, row: int) -> str:
        """The place with its file."""
        return f"{self.origins[row] if self.origins else self.label}, {self.unit} {self.lines[row]}"

    def _short_names(self, name: str) -> list[str]:
        """`metrics.accuracy` and Optuna's `values_accuracy` both answer to `accuracy`, as does `accuracy (%)`."""
        shorter = [name[dot.end() :] for dot in re.finditer(r"\.(?=\D)|^(?:values|params|user_attrs)_(?=\D)", name)]
        bare = name.strip(ORNAMENTS)
        return [
            *shorter,
            name.lstrip("#"),
            bare,
            BRACKETED.sub("", bare).strip(ORNAMENTS),
            *self.aliases.get(name, ()),
        ]

    def fault(self, row: int, column: int, message: str, kind: type[InvalidInput] = InvalidInput) -> InvalidInput:
        return kind(f"{self.located(row)}, column {quote(self.names[column])}: {message}")


def label_of(name: object) -> str:
    return printable(str(name))
