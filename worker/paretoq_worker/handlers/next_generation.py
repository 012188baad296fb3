"""What a recomputation reads of its frontier, and the generation that it makes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection

from paretoq_engine.frontiers.candidates import Candidates, StoredCandidate
from paretoq_engine.frontiers.changes import Before, Values
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.morning import account_of
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.frontiers.standing import Standing
from paretoq_engine.frontiers.watch.memory import Memory
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.solvers.effort import Effort
from paretoq_frontiers import candidates, generations, history, watches
from paretoq_frontiers.rankings import Ranking
from paretoq_frontiers.records import Frontier
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Generation
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_stores import Stores
from paretoq_stores.owners import has_several_owners
from paretoq_tables.for_frontiers.files import kept_units, solutions_of
from paretoq_worker.handlers.event_texts import messages_of
from paretoq_worker.handlers.source import Sourced, read_source
from paretoq_worker.handlers.source_folder import folder_of

_DAY_MS = 86_400_000
_LINES_SHOWN = 100


@dataclass(frozen=True)
class Snapshot:
    """`leaders` are the first two fronts of the generation before, from the first."""

    frontier: Frontier
    settings: FrontierSettings
    now_ms: int
    stored: list[Candidates]
    archive: list[StoredCandidate]
    previous: Generation | None
    leaders: Candidates
    memory: Memory


@dataclass(frozen=True)
class NextGeneration:
    """`archive` is JSON, `units` are those of the source's files, and `messages` are for webhooks, by type of event."""

    document: dict[str, Any]
    standing: Standing
    archive: bytes
    carry: dict[str, Any]
    memory: Memory
    units: Mapping[str, str]
    messages: Mapping[str, bytes]


def read_snapshot(connection: Connection, frontier: Frontier, now_ms: int) -> Snapshot:
    settings = FrontierSettings(frontier.settings)
    ranking = Ranking(connection, frontier)
    ranks = ranking.ranks
    leaders = [
        Candidates.of_lines(lines, settings)
        for rank in (1, 2)
        for lines in ranking.ranked_lines(np.flatnonzero(ranks == rank))
    ]
    latest = jsontext.loads(generations.latest(connection, frontier))
    return Snapshot(
        frontier=frontier,
        settings=settings,
        now_ms=now_ms,
        stored=[Candidates.of_lines(lines, settings) for lines in candidates.lines(connection, frontier)],
        archive=jsontext.loads(ranking.archive()),
        previous=Generation(**latest) if latest else None,
        leaders=Candidates.joined(leaders, settings),
        memory=watches.read(connection, frontier),
    )


def next_generation(snapshot: Snapshot, trigger: str, stores: Stores, effort: Effort) -> NextGeneration:
    frontier = snapshot.frontier
    settings = snapshot.settings
    sourced = _sourced(snapshot, stores) if settings.source else Sourced()
    current, aged_out = _current([*snapshot.stored, *sourced.candidates], settings, snapshot.now_ms)
    current = sourced.marked(current)
    past = Past(snapshot.previous, frontier.pinned_reference, snapshot.archive, snapshot.leaders)
    computed = compute(settings, current.without_cases(), past, effort.part(0, 0.9))
    night = Night(
        settings=settings,
        now=stamp(snapshot.now_ms),
        candidates=current,
        standing=computed.standing,
        verdicts=None,
        aged_out=aged_out,
        previous=snapshot.previous,
        before=_before(snapshot, stores),
        effort=effort.part(0.9, 1),
    )
    account = account_of(night, [each.id for each in computed.figures.solutions], snapshot.memory)
    warnings = [*sourced.warnings, *sourced.gone(frontier.carry.get("files", [])), *account.fields["warnings"]]
    document = {
        "generation": frontier.latest_generation + 1,
        "created_at": night.now,
        "trigger": trigger,
        **vars(computed.figures),
        **account.fields,
        "skipped": sourced.skipped[:_LINES_SHOWN],
        "warnings": warnings[-_LINES_SHOWN:],
    }
    carry = {"reference": computed.figures.reference, "files": sourced.files}
    return NextGeneration(
        document=document,
        standing=computed.standing,
        archive=jsontext.dumps(computed.archive),
        carry={name: value for name, value in carry.items() if value},
        memory=snapshot.memory,
        units=sourced.units,
        messages=messages_of(frontier.name, document, account.news),
    )


def _sourced(snapshot: Snapshot, stores: Stores) -> Sourced:
    settings = load_settings()
    folder = folder_of(snapshot.frontier.owner, settings, has_several_owners(stores, settings))
    solutions = solutions_of(snapshot.settings, snapshot.frontier.candidate_count, snapshot.previous)
    return read_source(folder, snapshot.settings, settings, snapshot.stored, kept_units(snapshot.settings, solutions))


def _before(snapshot: Snapshot, stores: Stores) -> Before:
    def values_of(ids: Sequence[str]) -> Mapping[str, Values]:
        """A generation's history can only go once there is a later one, and then this one is not stored."""
        if not ids or not snapshot.leaders:  # there are none after a change of criteria
            return {}
        with stores.reading() as connection:
            return history.latest_values(connection, snapshot.frontier, ids)

    solutions = snapshot.previous.solutions if snapshot.previous else []
    return Before({each.id: each.values for each in solutions}, snapshot.leaders, values_of)


def _current(parts: list[Candidates], settings: FrontierSettings, now_ms: int) -> tuple[Candidates, set[str]]:
    """The last of each id that is young enough, in order of id, and the ids that were too old."""
    aged_out = set[str]()
    if settings.max_age_days:
        aged_out = {id for part in parts for id in part.ids}
        parts = [_since(part, now_ms - settings.max_age_days * _DAY_MS) for part in parts]
        aged_out.difference_update(*(part.ids for part in parts))
    joined = Candidates.joined(parts, settings)
    return joined if joined.is_in_order() else joined.take(joined.rows_by_id()), aged_out


def _since(part: Candidates, oldest_ms: float) -> Candidates:
    times = (datetime.fromisoformat(part[row]["measured_at"]) for row in range(len(part)))
    return part.take([row for row, time in enumerate(times) if milliseconds_of(time) >= oldest_ms])
