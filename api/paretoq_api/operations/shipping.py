"""Shipping a candidate: from now on, every night compares it with what it is now."""

from typing import Any

from sqlalchemy import Connection

from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.watch.state import Baseline, Intervals
from paretoq_frontiers import candidates, generations, records, watches
from paretoq_frontiers.rankings import StoredRanking
from paretoq_frontiers.records import FrontierRecord
from paretoq_specs import jsontext
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.times import stamp


def ship_now(
    connection: Connection,
    frontier: FrontierRecord,
    settings: FrontierSettings,
    now_ms: int,
    pointer: str,
    *,
    must_be_known: bool = False,
) -> FrontierRecord:
    """`frontier` is locked. An id may be unknown only while there are no candidates, or a source has not been read."""
    id = settings.shipped
    ranking = StoredRanking(connection, frontier)
    candidate = None if id is None else _as_last_measured(connection, frontier, ranking, id)
    are_ids_known = ranking.size or (frontier.candidate_count and not settings.source)
    if id is not None and candidate is None and (are_ids_known or must_be_known):
        raise InvalidInput.at(
            pointer, f"frontier {quote(frontier.name)} has no candidate {quote(id)}; add it, or recompute"
        )
    baseline = None
    if candidate:
        intervals = _intervals(connection, frontier, ranking, candidate)
        baseline = Baseline(shipped_at=stamp(now_ms), candidate=candidate, intervals=intervals)
    growth = watches.replace(connection, frontier, watches.read(connection, frontier).after_shipping(baseline))
    return records.change(connection, frontier, growth, settings_revision=frontier.settings_revision + 1)


def _as_last_measured(
    connection: Connection, frontier: FrontierRecord, ranking: StoredRanking, id: str
) -> dict[str, Any] | None:
    """A row of the source lies over a stored one."""
    line = candidates.lines_of(connection, frontier, [id]).get(id)
    stored: dict[str, Any] | None = jsontext.loads(line) if line else None
    ranked = _ranked(ranking, id)
    if stored is None or (ranked and "source" in frontier.settings and ranked["values"] != stored["values"]):
        return ranked
    return stored


def _ranked(ranking: StoredRanking, id: str) -> dict[str, Any] | None:
    position = ranking.position_of(id)
    if position is None:
        return None
    ranked = jsontext.loads(ranking.ranked_line(position))
    return {name: value for name, value in ranked.items() if name not in ("rank", "crowding")}


def _intervals(
    connection: Connection, frontier: FrontierRecord, ranking: StoredRanking, candidate: dict[str, Any]
) -> Intervals | None:
    """Those of the latest generation, if it judged these same values."""
    ranked = _ranked(ranking, candidate["id"])
    if ranked is None or ranked["values"] != candidate["values"]:
        return None
    verdicts = jsontext.loads(generations.latest(connection, frontier))["verdicts"]
    return next((each["intervals"] for each in verdicts if each["id"] == candidate["id"]), None)
