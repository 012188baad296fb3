"""What a frontier's night watch remembers."""

from sqlalchemy import Connection, select

from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_frontiers.records import FrontierRecord
from paretoq_frontiers.rows import delete_rows, insert_rows
from paretoq_frontiers.schema import watches
from paretoq_runtime.packing import pack, unpack
from paretoq_specs import jsontext


def read(connection: Connection, frontier: FrontierRecord) -> WatchState:
    stored = connection.scalar(select(watches.c.memory).where(watches.c.frontier_id == frontier.id))
    return WatchState(**jsontext.loads(unpack(stored))) if stored else WatchState()


def replace(connection: Connection, frontier: FrontierRecord, state: WatchState) -> int:
    """Returns the growth in bytes."""
    freed = delete_rows(connection, watches, watches.c.frontier_id == frontier.id).bytes
    rows = [] if state == WatchState() else [(frontier.id, pack(jsontext.dumps(state.model_dump(mode="json"))))]
    return insert_rows(connection, watches, rows) - freed
