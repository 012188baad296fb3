"""What a frontier takes from the first candidates that it is sent, so that later ones are held to the same."""

from typing import Any

from sqlalchemy import Connection

from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.frontiers.settings import DEFAULT_CONFIDENCE, FrontierSettings, checked_settings
from paretoq_frontiers import records
from paretoq_frontiers.rankings import StoredRanking
from paretoq_frontiers.records import FrontierRecord
from paretoq_specs.errors import Conflict, quote
from paretoq_specs.limits import ACCEPTED, Limits
from paretoq_tables.for_frontiers.checks import check_options
from paretoq_tables.for_frontiers.units import unit_by_name


def learn_from(
    connection: Connection, frontier: FrontierRecord, sent: Candidates, body: dict[str, Any], limits: Limits
) -> FrontierRecord:
    """`frontier` is locked, and `body` is the request's, with any `units` and `reading` of its file."""
    if not sent:
        return frontier
    settings = FrontierSettings(frontier.settings)
    is_first = not frontier.candidate_count and not StoredRanking(connection, frontier).size
    learnt: dict[str, Any] = {}
    units = _units(frontier.name, settings, body.get("units", {}), is_first)
    if units:
        learnt["units"] = frontier.settings.get("units", {}) | units
    if is_first and body.get("reading"):
        learnt["reading"] = body["reading"] | (settings.reading or {})
        check_options(learnt["reading"], settings, limits, "/reading")
    is_by_case = is_first and sum(1 for _ in sent.having("cases")) == len(sent)
    if is_by_case and not settings.source and "confidence" not in frontier.settings:
        learnt["confidence"] = DEFAULT_CONFIDENCE
    document = frontier.settings | learnt
    if document == frontier.settings:
        return frontier
    document = checked_settings(document, ACCEPTED).document
    return records.change(connection, frontier, settings=document, settings_revision=frontier.settings_revision + 1)


def _units(name: str, settings: FrontierSettings, sent: dict[str, str], is_first: bool) -> dict[str, str]:
    """A reader converts to the units that it was told of, and another file may have come first since."""
    for criterion, unit in sent.items():
        kept = settings.units.get(criterion) or unit_by_name(criterion)
        if unit != kept and (kept or not is_first):
            held = f"in {kept}" if kept else "with no unit"
            raise Conflict(
                f"frontier {quote(name)} keeps {quote(criterion)} {held}, and these are in {unit}; read the file again"
            )
    return {criterion: unit for criterion, unit in sent.items() if unit != unit_by_name(criterion)}
