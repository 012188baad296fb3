"""What a frontier's night watch remembers."""

from sqlalchemy import Connection, select

from paretoq_engine.frontiers.watch.memory import Memory
from paretoq_frontiers.records import Frontier
from paretoq_frontiers.rows import delete_rows, insert_rows
from paretoq_frontiers.schema import watches
from paretoq_runtime.packing import pack, unpack
from paretoq_specs import jsontext


def read(connection: Connection, frontier: Frontier) -> Memory:
    stored = connection.scalar(select(watches.c.memory).where(watches.c.frontier_id == frontier.id))
    return Memory(**jsontext.loads(unpack(stored))) if stored else Memory()


def replace(connection: Connection, frontier: Frontier, memory: Memory) -> int:
    """Returns the growth in bytes."""
    freed = delete_rows(connection, watches, watches.c.frontier_id == frontier.id).bytes
    rows = [] if memory == Memory() else [(frontier.id, pack(jsontext.dumps(memory.model_dump(mode="json"))))]
    return insert_rows(connection, watches, rows) - freed
