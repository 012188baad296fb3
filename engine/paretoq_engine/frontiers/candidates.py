"""Candidates as they are sent, checked and brought into their stored form."""

import math
import operator
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from itertools import repeat
from typing import Any, NotRequired, Self, TypedDict

import numpy as np

from paretoq_engine.exact.columns import BadCell, column_of
from paretoq_engine.exact.numbers import as_cell, exact, nearest_double
from paretoq_engine.exact.tables import Table, stacked
from paretoq_engine.frontiers.cases import CASES_SCHEMA, Cases, checked_values
from paretoq_engine.frontiers.settings import BY_NAME, PRICE, READING_SCHEMA, RUNS, UNITS_SCHEMA, FrontierSettings
from paretoq_engine.measures import objectives
from paretoq_engine.measures.criteria import check_unique
from paretoq_engine.measures.reference import LARGEST_VOLUME, reach
from paretoq_specs import jsontext
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, LimitExceeded, pointer_to, quote
from paretoq_specs.large_json.lazy import counted_from, fully_parsed, holds_lazy, slices
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_specs.schemas import Schema, record
from paretoq_specs.times import milliseconds_of, stamp

ID_SCHEMA = {"type": "string", "minLength": 1, "maxLength": 1000}
_REASON = {"type": "string", "maxLength": 1000}
_CANDIDATE = record(
    ["id"],
    id=ID_SCHEMA,
    values=BY_NAME,
    runs=RUNS,
    cases=CASES_SCHEMA,
    stale=_REASON,
    cost_per_1k_tokens=PRICE,
    metadata={"type": "object"},
    measured_at={"type": "string", "maxLength": 40},
)
CANDIDATES_SCHEMA = record(
    ["candidates"],
    candidates={"type": "array", "items": _CANDIDATE},
    cost_per_1k_tokens=PRICE,
    failed={"type": "array", "items": record(["id", "reason"], id=ID_SCHEMA, reason=_REASON)},
    units=UNITS_SCHEMA,
    reading=READING_SCHEMA,
)
_SCHEMA = Schema(CANDIDATES_SCHEMA, [1000])

# No text can hold either, since a quote inside it is escaped.
_BEFORE_VALUES = b',"values":'
_END_OF_VALUES = b'},"metadata":'


class StoredCandidate(TypedDict):
    id: str
    values: dict[str, Cell]
    metadata: dict[str, Any]
    measured_at: str
    cases: NotRequired[Cases]
    stale: NotRequired[str]


@dataclass(frozen=True)
class Candidates:
    """Each is held as its JSON, a fifth of the size of its dicts, and is parsed again if it is asked for."""

    ids: list[str]
    lines: list[bytes]
    table: Table

    @classmethod
    def of(cls, stored: Sequence[StoredCandidate], settings: FrontierSettings, limits: Limits = ACCEPTED) -> Self:
        return cls([each["id"] for each in stored], jsontext.lines(stored), table_of(stored, settings, limits))

    @classmethod
    def of_lines(cls, lines: list[bytes], settings: FrontierSettings) -> Self:
        stored = jsontext.loads(b"[%b]" % b",".join(lines))
        return cls([each["id"] for each in stored], lines, table_of(stored, settings))

    @classmethod
    def joined(cls, parts: Iterable["Candidates"], settings: FrontierSettings) -> Self:
        ids: list[str] = []
        lines: list[bytes] = []
        tables = [table_of([], settings)]
        for part in parts:
            ids += part.ids
            lines += part.lines
            tables.append(part.table)
        return cls(ids, lines, stacked(tables))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, row: int) -> StoredCandidate:
        candidate: StoredCandidate = jsontext.loads(self.lines[row])
        return candidate

    def having(self, field: str) -> Iterator[tuple[int, StoredCandidate]]:
        """The rows with an optional field. Only lines that spell it are parsed."""
        spelled = f'"{field}":'.encode()
        places = np.fromiter(map(bytes.find, self.lines, repeat(spelled)), np.int64, len(self.lines))
        for row in np.flatnonzero(places >= 0).tolist():
            candidate = self[row]
            if field in candidate:  # and not only in its metadata
                yield row, candidate

    def without_cases(self) -> "Candidates":
        lines = list(self.lines)
        for row, candidate in self.having("cases"):
            [lines[row]] = jsontext.lines([{name: each for name, each in candidate.items() if name != "cases"}])
        return Candidates(self.ids, lines, self.table)

    def row_of(self, id: str) -> int | None:
        """The ids must be in order."""
        row = bisect_left(self.ids, id)
        return row if self.ids[row : row + 1] == [id] else None

    def is_in_order(self) -> bool:
        """Whether the ids ascend, with none twice."""
        return all(map(operator.lt, self.ids, self.ids[1:]))

    def rows_by_id(self) -> list[int]:
        """In order of id, and the last of any that share one."""
        last = dict(zip(self.ids, range(len(self)), strict=True))
        return sorted(last.values(), key=self.ids.__getitem__)

    def take(self, rows: list[int]) -> "Candidates":
        table = self.table.take(np.array(rows, np.int64))
        return Candidates([self.ids[row] for row in rows], [self.lines[row] for row in rows], table)


def values_text(line: bytes) -> bytes:
    """The JSON of a stored candidate's `values`. Only its id comes before them, so the line need not be parsed."""
    start = line.index(_BEFORE_VALUES) + len(_BEFORE_VALUES)
    return line[start : line.index(_END_OF_VALUES, start) + 1]


def checked_candidates(document: Any, settings: FrontierSettings, limits: Limits, now_ms: int) -> Candidates:
    _SCHEMA.check(document)
    price = document.get("cost_per_1k_tokens", settings.price)
    now = stamp(now_ms)

    def parts() -> Iterator[Candidates]:
        for first, sent in slices(document["candidates"]):
            if holds_lazy(sent):
                sent = [fully_parsed(each, but=["metadata"]) for each in sent]
            with counted_from(first, "/candidates"):
                yield Candidates.of(list(_stored(sent, settings, limits, price, now)), settings, limits)

    candidates = Candidates.joined(parts(), settings)
    check_unique(candidates.ids, "/candidates", "id")
    return candidates


def _stored(
    sent: list[Any], settings: FrontierSettings, limits: Limits, price: float | None, now: str
) -> Iterator[StoredCandidate]:
    expected = set(settings.names)
    moments: dict[str, str] = {}
    for at, candidate in enumerate(sent):
        pointer = f"/candidates/{at}"
        if ("values" in candidate or "cases" in candidate) == ("runs" in candidate):
            raise InvalidInput.at(
                pointer, f'candidate {quote(candidate["id"])} needs one of "values", "runs" and "cases"'
            )
        if "cases" in candidate:
            values = _from_cases(candidate, settings, limits, pointer)
        elif "values" in candidate:
            values = candidate["values"]
        else:
            values = _from_runs(candidate, settings, price, pointer)
        if values.keys() != expected:
            settings.criteria.values(values, limits, f"{pointer}/values")  # which raises, and names the criterion
        given = candidate.get("measured_at")
        if given is not None and given not in moments:
            moments[given] = checked_time(given, f"{pointer}/measured_at")
        when = now if given is None else moments[given]
        stored = StoredCandidate(
            id=candidate["id"], values=values, metadata=candidate.get("metadata", {}), measured_at=when
        )
        if "cases" in candidate:
            stored["cases"] = candidate["cases"]
        if "stale" in candidate:
            stored["stale"] = candidate["stale"]
        yield stored


def _from_cases(candidate: dict[str, Any], settings: FrontierSettings, limits: Limits, pointer: str) -> dict[str, Cell]:
    """A listing or an export has `values` too, which must then be the same."""
    try:
        values = checked_values(candidate["cases"], settings.criteria, settings.names, limits)
    except InvalidInput as error:
        raise error.under(f"{pointer}/cases") from None
    if "values" in candidate:
        given = settings.criteria.values(candidate["values"], limits, f"{pointer}/values")
        if list(map(nearest_double, given)) != [nearest_double(exact(cell)) for cell in values.values()]:
            raise InvalidInput.at(f"{pointer}/values", 'they are not what "cases" comes to; leave them out')
    return values


def check_reach(candidates: Candidates, settings: FrontierSettings, pinned: Mapping[str, Cell] | None) -> None:
    """Refuse candidates that by themselves make the volume too large for a double. More of them only add to it."""
    if not candidates:
        return
    table = candidates.table
    bounds = table.bounds()
    reference = settings.reference_with(pinned).point(bounds) or []
    sides = reach(reference, table.signs, bounds)
    if min(sides) > 0 and math.prod(sides) > LARGEST_VOLUME:
        at = sides.index(max(sides))
        row = int(abs(table.columns[at].doubles).argmax())
        name = settings.names[at]
        raise LimitExceeded.at(
            pointer_to("candidates", row, "values", name),
            f"with {quote(candidates[row]['values'][name])}, the box from the best values to the reference has a "
            "volume above 1e300; change the units or the reference",
        )


def table_of(candidates: Sequence[StoredCandidate], settings: FrontierSettings, limits: Limits = ACCEPTED) -> Table:
    return table_of_values([candidate["values"] for candidate in candidates], settings, limits)


def table_of_values(
    values: Sequence[Mapping[str, Cell]], settings: FrontierSettings, limits: Limits = ACCEPTED
) -> Table:
    columns = []
    for name in settings.names:
        try:
            columns.append(column_of([each[name] for each in values], limits))
        except BadCell as bad:
            raise bad.error.under(pointer_to("candidates", bad.row, "values", name)) from None
    return Table(columns, settings.criteria.signs)


def _from_runs(
    candidate: dict[str, Any], settings: FrontierSettings, price: float | None, pointer: str
) -> dict[str, Cell]:
    names = settings.names
    known = {objective["name"] for objective in (*objectives.STANDARD, *settings.custom)}
    custom = [each for each in settings.custom if each["name"] in names]
    # Any other criterion is the mean of the run metric of its name.
    custom += [{"name": name} for name in names if name not in known]
    price = price if "cost" in names else 0
    objectives.check_runs(candidate, price, custom, pointer)
    values = objectives.evaluate(candidate, price, custom)
    return {name: _measured(values[name]) for name in names}


def _measured(value: Fraction) -> Cell:
    """The double that objectives-evaluate reports, so that both agree."""
    return as_cell(value) if value.denominator == 1 and abs(value) < 2**53 else float(value)


def checked_time(text: str, pointer: str) -> str:
    try:
        return stamp(milliseconds_of(datetime.fromisoformat(text.upper())))
    except (ValueError, OverflowError):
        message = f'{quote(text)} is not a time; write it like "2026-03-01T02:00:00Z"'
        raise InvalidInput.at(pointer, message) from None
