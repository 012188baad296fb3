"""The end of finished jobs, finished or abandoned batches, and unused data sets."""

from paretoq_ledger.store import Store

_ABANDONED_AFTER_MS = 120_000
# However short the retention, a client needs time between an upload and the job that uses it.
_LEAST_DATASET_MS = 60_000


class Retention:
    def __init__(self, store: Store, retention_s: float) -> None:
        self._store, self._retention_ms = store, int(retention_s * 1000)

    def clear_some(
        self, abandoned_after_ms: int = _ABANDONED_AFTER_MS, least_dataset_ms: int = _LEAST_DATASET_MS
    ) -> bool:
        """Whether there is more to clear."""
        dataset_ms = max(self._retention_ms, least_dataset_ms)
        return bool(self._store.run("retention_clear", self._retention_ms, abandoned_after_ms, dataset_ms))
