"""The end of finished jobs, finished or abandoned batches, and unused data sets."""

from typing import Literal

from paretoq_ledger.keys import segment
from paretoq_ledger.store import Store
from paretoq_specs.errors import Conflict, NotFound, quote

_ABANDONED_AFTER_MS = 120_000
# However short the retention, a client needs time between an upload and the job that uses it.
_LEAST_DATASET_MS = 60_000
# Longer than anything has been kept, but for what `delete` has dated to 1970.
_EVER_MS = 10**12
_NOUNS = {"job": "job", "batch": "batch", "dataset": "data set"}
_REFUSALS = {
    "in_use": "is needed by unfinished jobs; cancel them first",
    "in_batch": "belongs to a batch; delete the batch",
    "unfinished": "is not final; cancel it first",
}


class Retention:
    def __init__(self, store: Store, retention_s: float) -> None:
        self._store = store
        self._retention_ms = int(retention_s * 1000)

    def delete(self, kind: Literal["job", "batch", "dataset"], owner: str, id: str, receipt: str = "") -> None:
        """Now, in slices. If this is cut short, a scheduler finishes it."""
        stored_id = segment(id) if kind == "dataset" else id
        reply = self._store.run("retention_end", kind=kind, owner=segment(owner), id=stored_id, receipt=receipt or None)
        verdict = reply.decode()
        if verdict == "unknown":
            raise NotFound(f"there is no {_NOUNS[kind]} {quote(id)}")
        if verdict in _REFUSALS:
            raise Conflict(f"{_NOUNS[kind]} {quote(id)} {_REFUSALS[verdict]}")
        while self._store.run("retention_clear", retention_ms=_EVER_MS, abandoned_ms=_EVER_MS, dataset_ms=_EVER_MS):
            pass

    def clear_some(
        self, abandoned_after_ms: int = _ABANDONED_AFTER_MS, least_dataset_ms: int = _LEAST_DATASET_MS
    ) -> bool:
        """Whether there is more to clear."""
        has_more = self._store.run(
            "retention_clear",
            retention_ms=self._retention_ms,
            abandoned_ms=abandoned_after_ms,
            dataset_ms=max(self._retention_ms, least_dataset_ms),
        )
        return bool(has_more)
