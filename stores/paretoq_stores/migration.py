"""Moves the frontiers of Redis formats 1 and 2 into the database.

Each is copied in a transaction of its own. All are then read back and compared with Redis, and only after that does
Redis lose any key. A process that is killed leaves the rest to the next.
"""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

import numpy as np
from sqlalchemy import Connection

from paretoq_engine.frontiers import earlier_generations
from paretoq_engine.frontiers.candidates import Candidates
from paretoq_engine.frontiers.export import Contents
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_frontiers import candidates, contents, generations, identity, records, runs
from paretoq_frontiers.database import Database
from paretoq_frontiers.rankings import StoredRanking
from paretoq_frontiers.rows import in_batches
from paretoq_ledger.database_record import bind
from paretoq_ledger.earlier_frontiers import EarlierFrontier
from paretoq_ledger.upgrade import Upgrade
from paretoq_specs import jsontext
from paretoq_specs.errors import SetupError, quote
from paretoq_stores import Stores, pairing
from paretoq_stores.relay import relay_usage

log = logging.getLogger(__name__)


def upgrade(stores: Stores) -> None:
    """Does nothing to a Redis that is empty, or not of an earlier format."""
    redis = Upgrade(stores.ledger.store)
    if not redis.is_needed():
        return
    if stores.database:
        _upgrade_into(redis, stores.database)
        relay_usage(stores)
        return
    _require_no_frontiers(redis)
    redis.begin()
    _require_no_frontiers(redis)  # a role of the earlier release may just have made one
    redis.finish()


def _require_no_frontiers(redis: Upgrade) -> None:
    count = len(redis.frontier_keys())
    if count:
        raise SetupError(
            f"Redis holds frontiers ({count:,}), and this release keeps them in a database. Back Redis up, and set "
            "PARETOQ_DATABASE_URL for every role: sqlite:////path/to/frontiers.sqlite3 on one machine, or "
            "postgresql://user:password@host/database. The first role to start then moves them"
        )


def _upgrade_into(redis: Upgrade, database: Database) -> None:
    recorded = redis.store.call("GET", "database")
    bound = recorded.decode() if recorded else None
    id = pairing.prepared(redis.store, database, bound).id  # first, so that a wrong URL stops nothing
    if bound not in (None, id):
        raise pairing.another_database(redis.store, database, "has another identity")
    _verify_those_there(redis, database)
    redis.begin()
    for key in redis.frontier_keys():
        with database.writing() as connection:
            identity.lock_database(connection)
            earlier = redis.frontier(key)
            if earlier.uid and not records.find(connection, earlier.owner, earlier.name):
                _copy(connection, earlier)
    with database.writing() as connection:
        identity.lock_database(connection)
        if not redis.is_needed():  # another process has finished
            return
        for key in redis.frontier_keys():
            _verify(connection, redis.frontier(key), database)
        if bind(redis.store, id) != id:
            raise pairing.another_database(redis.store, database, "has another identity")
        redis.finish()
    log.info("Redis is upgraded, and any frontiers are now in %s", database.label)


def _verify_those_there(redis: Upgrade, database: Database) -> None:
    """Before either store is changed, in case Redis has been taken back to a time before an earlier move."""
    with database.writing() as connection:
        identity.lock_database(connection)
        for key in redis.frontier_keys():
            earlier = redis.frontier(key)
            if earlier.uid and records.find(connection, earlier.owner, earlier.name):
                _verify(connection, earlier, database)


def _copy(connection: Connection, earlier: EarlierFrontier) -> None:
    fields = earlier.fields
    held = _contents_of(earlier)
    frontier = records.create(
        connection, earlier.owner, earlier.name, held.settings.document, fields.count("created"), earlier.uid
    )
    assert frontier, "the database is locked, and had no frontier of this name"
    frontier = contents.fill(connection, frontier, held)
    has_changed = earlier.has_changed_since_generation() if earlier.latest_generation else bool(held.candidates)
    frontier = records.change(
        connection,
        frontier,
        webhooks=earlier.webhooks(),
        next_run_ms=fields.count("next_run") or None,
        changed_since_generation=has_changed,
    )
    if fields["run_job"]:
        created_ms = fields.count("run_created")
        due_ms = created_ms if fields["run_trigger"] == "schedule" else None
        runs.begin(connection, frontier, runs.Run(fields["run_job"], created_ms, due_ms))
    if fields["run_status"]:
        error = {"code": fields["run_error"], "message": fields["run_message"]} if fields["run_error"] else None
        runs.end(connection, fields["run_job"], runs.Ending(fields["run_status"], fields.count("run_finished"), error))


def _contents_of(earlier: EarlierFrontier) -> Contents:
    settings = FrontierSettings(earlier.settings())
    stored = _candidates_of(earlier.candidate_lines(), settings)
    ranks = []
    crowding = []
    lines = []
    for candidate in earlier.ranked():
        ranks.append(candidate.pop("rank"))
        crowding.append(candidate.pop("crowding"))
        lines += jsontext.lines([candidate])
    return Contents(
        settings=settings,
        candidates=stored.take(stored.rows_by_id()),
        generations=lambda: earlier_generations.converted(earlier.generations()),
        history=lambda: earlier_generations.history_of(earlier.generations()),
        latest_generation=earlier.latest_generation,
        carry=earlier.carry(),
        archive=earlier.archive(),
        ranking=Ranking.in_order(_candidates_of(lines, settings), np.array(ranks, np.int64), crowding),
    )


def _candidates_of(lines: list[bytes], settings: FrontierSettings) -> Candidates:
    return Candidates.joined((Candidates.of_lines(batch, settings) for batch in in_batches(lines)), settings)


def _verify(connection: Connection, earlier: EarlierFrontier, database: Database) -> None:
    part = next(_differences(connection, earlier), None)
    if part:
        raise SetupError(
            f"{database.label} has a frontier {quote(earlier.name)} of {quote(earlier.owner)}, and it differs from the "
            f"one in Redis in its {part}. Nothing was deleted. If the database is the newer, as after Redis was "
            "restored, start with an empty Redis; under `serve`, move the folder redis aside. If Redis is the newer, "
            "move the database aside, or name an empty one in PARETOQ_DATABASE_URL"
        )


def _differences(connection: Connection, earlier: EarlierFrontier) -> Iterator[str]:
    """The parts of a frontier that the database does not hold as Redis does."""
    frontier = records.read(connection, earlier.owner, earlier.name)
    if frontier.uid != earlier.uid:
        yield "origin"
    if (frontier.settings, frontier.webhooks) != (earlier.settings(), earlier.webhooks()):
        yield "settings"
    if frontier.carry != earlier.carry():
        yield "reference"
    if sorted(chain.from_iterable(candidates.lines(connection, frontier))) != sorted(earlier.candidate_lines()):
        yield "candidates"
    stored = generations.each_of(connection, frontier, generations.numbers(connection, frontier))
    if not _are_equal(map(jsontext.loads, stored), earlier_generations.converted(earlier.generations())):
        yield "generations"
    ranking = StoredRanking(connection, frontier)
    if ranking.archive() != earlier.archive():
        yield "archive"
    ranked_lines = chain.from_iterable(ranking.ranked_lines(np.arange(ranking.size)))
    if _canonical(map(jsontext.loads, ranked_lines)) != _canonical(earlier.ranked()):
        yield "ranking"


def _are_equal(first: Iterable[object], second: Iterable[object]) -> bool:
    return all(one == other for one, other in zip_longest(first, second))


def _canonical(documents: Iterable[object]) -> list[bytes]:
    return sorted(jsontext.lines(documents))
