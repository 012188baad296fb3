"""Filling a new frontier with all that it held somewhere else: in an export, or in the Redis of an earlier release."""

from sqlalchemy import Connection

from paretoq_engine.frontiers.export import Contents
from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_frontiers import candidates, generations, history, rankings, records, watches
from paretoq_frontiers.records import FrontierRecord


def fill(connection: Connection, frontier: FrontierRecord, contents: Contents) -> FrontierRecord:
    """`frontier` is as `records.create` made it."""
    stored = contents.candidates
    frontier = candidates.put(connection, frontier, stored.ids, stored.lines)
    growth = generations.add(connection, frontier, contents.generations())
    growth += rankings.replace(connection, frontier, contents.ranking, contents.archive)
    growth += watches.replace(connection, frontier, WatchState(baseline=contents.baseline))
    latest = contents.latest_generation
    entries = contents.history()
    if contents.ranking.candidates:  # which says all of the latest generation
        growth += history.add_generation(connection, frontier, latest, contents.ranking)
        entries = (entry for entry in entries if entry["generation"] < latest)
    growth += history.add_entries(connection, frontier, entries)
    return records.change(
        connection,
        frontier,
        growth,
        latest_generation=latest,
        carry=contents.carry,
        changed_since_generation=None if latest else frontier.changed_since_generation,
    )
