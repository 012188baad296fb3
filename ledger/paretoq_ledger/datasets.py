"""Uploaded tables, stored in chunks under their content's hash."""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial
from itertools import count

from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.numbers import canonical
from paretoq_engine.exact.packing import pack_columns, unpack_columns
from paretoq_engine.exact.tables import TableSummary, bounds_of
from paretoq_ledger.admission import Admission
from paretoq_ledger.footprint import footprint
from paretoq_ledger.keys import owned
from paretoq_ledger.store import STEP_BYTES, Store
from paretoq_runtime.packing import chunks
from paretoq_specs.errors import NotFound, quote

# Redis syncs its disk once for the writes that arrive together.
_WRITES_AT_ONCE = 4


class Datasets:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def put(self, owner: str, columns: Sequence[Column]) -> str:
        packed = pack_columns(columns)
        id = hashlib.sha256(packed).hexdigest()
        write = partial(self._admission.run, "dataset_write", owner, name=owned(owner, id))
        if write()["verdict"] == "stored":
            return id

        self._admission.check(owner, footprint(len(packed)))
        pieces = chunks(packed, STEP_BYTES)
        with ThreadPoolExecutor(_WRITES_AT_ONCE) as threads:
            list(threads.map(lambda number, piece: write(field=str(number), value=piece), count(), pieces))
        bounds = [[canonical(end) for end in ends] for ends in bounds_of(columns)]
        summary = {"rows": len(columns[0]), "width": len(columns), "chunks": len(pieces), "bounds": bounds}
        write(field="outline", value=json.dumps(summary).encode(), chunk_count=len(pieces))
        return id

    def summary(self, owner: str, id: str) -> TableSummary | None:
        stored = self._store.call("HGET", f"dataset:{owned(owner, id)}", "outline")
        if stored is None:
            return None
        summary = json.loads(stored)
        bounds = [(Fraction(low), Fraction(high)) for low, high in summary["bounds"]]
        return TableSummary(summary["rows"], summary["width"], lambda: self.columns(owner, id), bounds)

    def columns(self, owner: str, id: str) -> list[Column]:
        key = f"dataset:{owned(owner, id)}"
        stored = self._store.call("HGET", key, "outline")
        chunk_count = json.loads(stored)["chunks"] if stored else 0
        pieces = [self._store.call("HGET", key, number) for number in range(chunk_count)]
        if not pieces or None in pieces:
            raise NotFound(f"there is no data set {quote(id)}; upload it again")
        return unpack_columns(b"".join(pieces))
