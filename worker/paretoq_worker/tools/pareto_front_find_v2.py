"""pareto-front-find 2.x."""

import numpy as np
import orjson

from paretoq_specs.criteria import epsilon_of
from paretoq_specs.settings import ACCEPTED
from paretoq_worker.measures.epsilon import thinned, tolerances
from paretoq_worker.solvers import dominance
from paretoq_worker.solvers.effort import Ints, spans
from paretoq_worker.solvers.points import points_of
from paretoq_worker.solvers.thinning import kept_witnesses
from paretoq_worker.tools.context import Context, Document


def run(document: Document, context: Context) -> Document:
    table, effort = context.table(document), context.effort
    points, epsilon = points_of(table.costs(), effort), epsilon_of(document, ACCEPTED)
    wants_witnesses = document.get("witnesses", True)
    if epsilon is None and wants_witnesses:
        witnesses = dominance.witnesses(points, effort)
        return _output(np.flatnonzero(witnesses < 0), np.flatnonzero(witnesses >= 0), witnesses[witnesses >= 0])
    front = dominance.on_front(points, effort if epsilon is None else effort.part(0, 0.1))
    if epsilon is not None:
        near = tolerances(table, epsilon)
        front = thinned(table, points, front, near, effort.part(0.1, 0.9))
        if wants_witnesses:
            kept, excluded = np.flatnonzero(front), np.flatnonzero(~front)
            return _output(kept, excluded, kept_witnesses(near, kept, excluded))
    return {"nondominated_indices": np.flatnonzero(front)}


def _output(kept: Ints, excluded: Ints, witnesses: Ints) -> Document:
    # Written as text, because a million small dicts would take most of the job's time and memory.
    pairs = np.column_stack([excluded, witnesses])
    pieces = [
        b",".join([b'{"index":%d,"dominated_by":%d}'] * (end - start)) % tuple(pairs[start:end].ravel().tolist())
        for start, end in spans(len(pairs), 64, 1000)
    ]
    return {"nondominated_indices": kept, "excluded": orjson.Fragment(b"[%b]" % b",".join(pieces))}
