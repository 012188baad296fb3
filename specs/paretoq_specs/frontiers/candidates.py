"""Candidates as they are sent, checked and brought into their stored form: id, values, metadata, measured_at."""

import math
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from typing import Any

from paretoq_specs import objectives
from paretoq_specs.checks.submission import LARGEST_VOLUME
from paretoq_specs.columns import BadCell, Column, column_of
from paretoq_specs.criteria import check_unique, per_criterion, reach
from paretoq_specs.errors import InvalidInput, LimitExceeded, pointer_to, quote
from paretoq_specs.frontiers.settings import BY_NAME, PRICE, RUNS, Document, frontier_reference
from paretoq_specs.numbers import Cell, as_cell
from paretoq_specs.schemas import Schema
from paretoq_specs.settings import ACCEPTED, Limits
from paretoq_specs.shapes import record
from paretoq_specs.tables import bounds_of, signs_of
from paretoq_specs.times import milliseconds_of, stamp

_CANDIDATE = record(
    ["id"],
    id={"type": "string", "minLength": 1, "maxLength": 1000},
    values=BY_NAME,
    runs=RUNS,
    cost_per_1k_tokens=PRICE,
    metadata={"type": "object"},
    measured_at={"type": "string", "maxLength": 40},
)
CANDIDATES_SCHEMA = record(["candidates"], candidates={"type": "array", "items": _CANDIDATE}, cost_per_1k_tokens=PRICE)
_SCHEMA = Schema(CANDIDATES_SCHEMA, [1000])


def checked_candidates(document: Any, settings: Document, limits: Limits, now_ms: int) -> list[Document]:
    _SCHEMA.check(document)
    sent, criteria = document["candidates"], settings["criteria"]
    check_unique([candidate["id"] for candidate in sent], "/candidates", "id")
    names, now = [criterion["name"] for criterion in criteria], stamp(now_ms)
    price, expected = document.get("cost_per_1k_tokens", settings.get("cost_per_1k_tokens")), set(names)
    stored = []
    for at, candidate in enumerate(sent):
        pointer = f"/candidates/{at}"
        if ("values" in candidate) == ("runs" in candidate):
            raise InvalidInput.at(pointer, f'candidate {quote(candidate["id"])} needs "values" or "runs", and not both')
        values = candidate["values"] if "values" in candidate else _from_runs(candidate, settings, price, pointer)
        if values.keys() != expected:
            per_criterion(values, criteria, limits, f"{pointer}/values")
        when = _moment(candidate["measured_at"], pointer) if "measured_at" in candidate else now
        stored.append(
            {"id": candidate["id"], "values": values, "metadata": candidate.get("metadata", {}), "measured_at": when}
        )
    columns_by_name(stored, names, limits)
    return stored


def check_reach(candidates: Sequence[Document], settings: Document, carry: Document) -> None:
    """Refuse candidates that by themselves make the volume too large for a double. More of them only add to it."""
    if not candidates:
        return
    columns = columns_by_name(candidates, [criterion["name"] for criterion in settings["criteria"]], ACCEPTED)
    signs, bounds = signs_of(settings["criteria"]), bounds_of(columns)
    sides = reach(frontier_reference(settings, carry, bounds) or [], signs, bounds)
    if min(sides) > 0 and math.prod(sides) > LARGEST_VOLUME:
        at = sides.index(max(sides))
        row, name = int(abs(columns[at].doubles).argmax()), settings["criteria"][at]["name"]
        raise LimitExceeded.at(
            pointer_to("candidates", row, "values", name),
            f"with {quote(candidates[row]['values'][name])}, the box from the best values to the reference has a "
            "volume above 1e300; change the units or the reference",
        )


def columns_by_name(candidates: Sequence[Document], names: Sequence[str], limits: Limits) -> list[Column]:
    columns = []
    for name in names:
        try:
            columns.append(column_of([candidate["values"][name] for candidate in candidates], limits))
        except BadCell as bad:
            raise bad.error.under(pointer_to("candidates", bad.row, "values", name)) from None
    return columns


def _from_runs(candidate: Document, settings: Document, price: float | None, pointer: str) -> dict[str, Cell]:
    names, custom = [criterion["name"] for criterion in settings["criteria"]], settings.get("custom", [])
    known = {objective["name"] for objective in objectives.STANDARD + custom}
    # Any other criterion is the mean of the run metric of its name.
    custom = [each for each in custom if each["name"] in names] + [
        {"name": name} for name in names if name not in known
    ]
    price = price if "cost" in names else 0
    objectives.check_runs(candidate, price, custom, pointer)
    values = objectives.evaluate(candidate, price, custom)
    return {name: _measured(values[name]) for name in names}


def _measured(value: Fraction) -> Cell:
    """The double that objectives-evaluate reports, so that both agree."""
    return as_cell(value) if value.denominator == 1 and abs(value) < 2**53 else float(value)


def _moment(text: str, pointer: str) -> str | None:
    try:
        return stamp(milliseconds_of(datetime.fromisoformat(text.upper())))
    except (ValueError, OverflowError):
        message = f'{quote(text)} is not a time; write it like "2026-03-01T02:00:00Z"'
        raise InvalidInput.at(f"{pointer}/measured_at", message) from None
