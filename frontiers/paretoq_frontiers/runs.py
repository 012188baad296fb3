"""A frontier's recomputations. A run has the id of its job, and outlasts whatever happens to Redis."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.schema import frontiers, runs
from paretoq_specs import jsontext

_ENDED_RUNS_KEPT = 10


@dataclass(frozen=True)
class Ending:
    """`error` has a failed job's `code` and `message`."""

    status: str
    finished_ms: int
    error: dict[str, str] | None = None


@dataclass(frozen=True)
class Run:
    """`due_ms` is set if a schedule started it."""

    id: str
    created_ms: int
    due_ms: int | None = None
    ending: Ending | None = None

    @property
    def trigger(self) -> str:
        return "manual" if self.due_ms is None else "schedule"


@dataclass(frozen=True)
class UnfinishedRun:
    run: Run
    owner: str
    frontier_name: str
    frontier_uid: str


def find(connection: Connection, id: str) -> Run | None:
    row = connection.execute(select(runs).where(runs.c.id == id)).one_or_none()
    return _of_row(row) if row else None


def last(connection: Connection, frontier: FrontierRecord) -> Run | None:
    query = select(runs).where(runs.c.frontier_id == frontier.id).order_by(runs.c.number.desc())
    row = connection.execute(query.limit(1)).one_or_none()
    return _of_row(row) if row else None


def unfinished(connection: Connection, frontier: FrontierRecord | None = None) -> list[UnfinishedRun]:
    """Those of one frontier, or of all."""
    query = select(runs, frontiers.c.owner, frontiers.c.name, frontiers.c.uid).join(frontiers)
    query = query.where(runs.c.status.is_(None)).order_by(runs.c.created_ms)
    if frontier:
        query = query.where(runs.c.frontier_id == frontier.id)
    return [UnfinishedRun(_of_row(row), row.owner, row.name, row.uid) for row in connection.execute(query)]


def begin(connection: Connection, frontier: FrontierRecord, run: Run) -> bool:
    """Make it the last run of a locked frontier. False if it is known already, by its id or its due time."""
    is_own = runs.c.frontier_id == frontier.id
    is_same = runs.c.id == run.id if run.due_ms is None else is_own & (runs.c.due_ms == run.due_ms)
    if connection.scalar(select(runs.c.id).where(is_same)):
        return False
    number = (connection.scalar(select(func.max(runs.c.number)).where(is_own)) or 0) + 1
    values = {"id": run.id, "number": number, "due_ms": run.due_ms, "created_ms": run.created_ms}
    connection.execute(insert(runs).values(frontier_id=frontier.id, **values))
    connection.execute(
        delete(runs).where(is_own, runs.c.status.is_not(None), runs.c.number < number - _ENDED_RUNS_KEPT)
    )
    return True


def release_due_times(connection: Connection, frontier: FrontierRecord, now_ms: int) -> None:
    """The clock has gone back, so the due times that lie ahead will come again, and must then make runs again."""
    is_ahead = (runs.c.frontier_id == frontier.id) & (runs.c.due_ms > now_ms)
    connection.execute(update(runs).where(is_ahead).values(due_ms=now_ms - runs.c.number, created_ms=now_ms))


def error_before(connection: Connection, frontier: FrontierRecord, id: str) -> str | None:
    """The code with which the latest other run failed, if it did."""
    query = select(runs).where(runs.c.frontier_id == frontier.id, runs.c.id != id).order_by(runs.c.number.desc())
    row = connection.execute(query.limit(1)).one_or_none()
    return jsontext.loads(row.error)["code"] if row and row.error else None


def end(connection: Connection, id: str, ending: Ending) -> bool:
    """False if the run has ended already, or is gone."""
    error = jsontext.dumps(ending.error) if ending.error else None
    statement = update(runs).where(runs.c.id == id, runs.c.status.is_(None))
    statement = statement.values(status=ending.status, finished_ms=ending.finished_ms, error=error)
    return connection.execute(statement).rowcount == 1


def _of_row(row: Row[*tuple[Any, ...]]) -> Run:
    error = jsontext.loads(row.error) if row.error else None
    ending = Ending(row.status, row.finished_ms, error) if row.status else None
    return Run(row.id, row.created_ms, row.due_ms, ending)
