"""Redis's side of the upgrade from formats 1 and 2, which kept frontiers in Redis.

The store is first marked as between two formats, which every release refuses to work on. Each step after that is atomic
and safe to repeat, so any number of processes may upgrade at once, and any of them may be killed.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress

from redis.exceptions import ResponseError

from paretoq_ledger.earlier_frontiers import EarlierFrontier
from paretoq_ledger.keys import FORMAT_VERSION
from paretoq_ledger.store import Store
from paretoq_specs.errors import NewerFormat

log = logging.getLogger(__name__)

_BETWEEN = 2.5
_JOBS_AT_ONCE = 1000
# 1.5 is an upgrade to format 2 that was cut short.
_EARLIER = {b"1": 1, b"1.5": 1.5, b"2": 2, b"2.5": _BETWEEN}


class Upgrade:
    """`store` runs scripts while the upgrade is under way."""

    def __init__(self, store: Store) -> None:
        self.store = store.in_format(_BETWEEN)

    def is_needed(self) -> bool:
        return self.store.call("GET", "format") in _EARLIER

    def begin(self) -> None:
        """From now on, roles of the earlier release answer 503."""
        found = _EARLIER.get(self.store.call("GET", "format"), _BETWEEN)
        if found != _BETWEEN:
            log.info("upgrading Redis from format %g to %d", found, FORMAT_VERSION)
            with suppress(NewerFormat):  # another process is ahead
                self.store.in_format(found).run("upgrade_mark", format=str(_BETWEEN))

    def frontier_keys(self) -> list[str]:
        return sorted(set(self._keys("frontier:", "[^:]+:[^:]+")))

    def frontier(self, key: str) -> EarlierFrontier:
        return EarlierFrontier(self.store, key)

    def finish(self) -> None:
        """Delete the frontiers, convert the jobs and data sets, and open the store."""
        with suppress(NewerFormat):  # another process is ahead
            self._delete_frontiers()
            self._convert_queued_jobs()
            self.store.run("upgrade_uploads")
            self.store.run("upgrade_mark", format=str(FORMAT_VERSION))
            self._rewrite_log()

    def _delete_frontiers(self) -> None:
        for key in self.frontier_keys():
            _, owner, _ = key.split(":")
            self.store.run("upgrade_forget", uid=self.frontier(key).uid, further_keys=[key, f"frontiers:{owner}"])
        for key in self._keys("shelf:", "[0-9a-f]{24}"):  # of imports that never finished
            self.store.run("upgrade_forget", uid=key.removeprefix("shelf:"), further_keys=[])
        self.store.call("UNLINK", "schedules")
        self.store.call("UNLINK", "untidy")

    def _convert_queued_jobs(self) -> None:
        for queue in ("short", "batch", "long"):
            after = b"0"
            while after:
                after = self.store.run("upgrade_queue", queue=queue, after=after.decode())
        for index in self._keys("index:", "[^:]+:queued:[^:]+"):
            for start in range(0, self.store.call("ZCARD", index), _JOBS_AT_ONCE):
                ids = self.store.call("ZRANGE", index, start, start + _JOBS_AT_ONCE - 1)
                self.store.run("upgrade_waits", ids=[id.decode() for id in ids])

    def _rewrite_log(self) -> None:
        """Or a log that is later cut short would bring the frontiers back as they were. Not every user may ask."""
        with self.store.translated(), suppress(ResponseError):
            self.store.redis.bgrewriteaof()

    def _keys(self, start: str, rest: str) -> Iterator[str]:
        """Without the prefix. `rest` is a pattern, which keeps out the keys of a service whose prefix begins alike."""
        with self.store.translated():
            for found in self.store.redis.scan_iter(f"{self.store.prefix}{start}*", 5000):
                key = found.decode().removeprefix(self.store.prefix)
                if re.fullmatch(start + rest, key):
                    yield key
