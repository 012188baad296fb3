"""Uploaded tables, stored in chunks under their content's hash."""

import hashlib
import json
from collections.abc import Sequence
from fractions import Fraction

from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.numbers import canonical
from paretoq_engine.exact.packing import pack_columns, unpack_columns
from paretoq_engine.exact.tables import Outline, bounds_of
from paretoq_ledger.admission import Admission, refuse
from paretoq_ledger.footprint import footprint
from paretoq_ledger.keys import owned, segment
from paretoq_ledger.store import STEP_BYTES, Argument, Store
from paretoq_runtime.packing import chunks
from paretoq_specs.errors import NotFound, quote


class Datasets:
    def __init__(self, store: Store, admission: Admission) -> None:
        self._store = store
        self._admission = admission

    def put(self, owner: str, columns: Sequence[Column]) -> str:
        packed = pack_columns(columns)
        id = hashlib.sha256(packed).hexdigest()

        def write(field: Argument = "", value: Argument = "", chunks: int = 0) -> bytes:
            terms = self._admission.terms
            verdict: bytes = self._store.run(
                "dataset_write", segment(owner), owned(owner, id), terms, field, value, chunks
            )
            refuse(verdict)
            return verdict

        if write() == b"absent":
            self._admission.ask(owner, footprint(len(packed)))
            pieces = chunks(packed, STEP_BYTES)
            for number, piece in enumerate(pieces):
                write(number, piece)
            bounds = [[canonical(end) for end in ends] for ends in bounds_of(columns)]
            outline = {"rows": len(columns[0]), "width": len(columns), "chunks": len(pieces), "bounds": bounds}
            write("outline", json.dumps(outline), len(pieces))
        return id

    def outline(self, owner: str, id: str) -> Outline | None:
        stored = self._store.call("HGET", f"dataset:{owned(owner, id)}", "outline")
        if stored is None:
            return None
        outline = json.loads(stored)
        bounds = [(Fraction(low), Fraction(high)) for low, high in outline["bounds"]]
        return Outline(outline["rows"], outline["width"], lambda: self.columns(owner, id), bounds)

    def columns(self, owner: str, id: str) -> list[Column]:
        key = f"dataset:{owned(owner, id)}"
        stored = self._store.call("HGET", key, "outline")
        pieces = [
            self._store.call("HGET", key, number) for number in range(json.loads(stored)["chunks"] if stored else 0)
        ]
        if not pieces or None in pieces:
            raise NotFound(f"there is no data set {quote(id)}; upload it again")
        return unpack_columns(b"".join(pieces))
