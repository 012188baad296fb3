"""What a change answered, kept with the change itself, so that a retry with its Idempotency-Key changes nothing.

An empty key stands for a request that had none. Look a receipt up after taking the frontier's lock.
"""

from typing import Any

from sqlalchemy import Connection, delete, insert, select

from paretoq_frontiers.schema import receipts
from paretoq_specs import jsontext

_KEPT_MS = 3_600_000


def answer_to(connection: Connection, key: str, now_ms: int) -> Any:
    """None if the request is new."""
    if not key:
        return None
    query = select(receipts.c.answer).where(receipts.c.key == key, receipts.c.created_ms >= now_ms - _KEPT_MS)
    answer = connection.scalar(query)
    return jsontext.loads(answer) if answer else None


def keep(connection: Connection, key: str, answer: object, now_ms: int) -> None:
    if key:
        connection.execute(delete(receipts).where(receipts.c.created_ms < now_ms - _KEPT_MS))
        connection.execute(insert(receipts).values(key=key, created_ms=now_ms, answer=jsontext.dumps(answer)))
