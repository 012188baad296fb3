"""What a frontier would make of candidates that were read from a file, so that two readings of it can be compared."""

from collections.abc import Mapping, Sequence

import numpy as np

from paretoq_engine.exact.columns import column_of
from paretoq_engine.exact.tables import Table
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance.fronts import on_front
from paretoq_specs.cells import Cell
from paretoq_specs.limits import ACCEPTED

# By id, a value for each criterion.
Values = Mapping[str, Sequence[Cell]]


def front_of(values: Values, signs: Sequence[int]) -> list[str]:
    """The ids on the front, sorted."""
    if not values:
        return []
    columns = [column_of(list(cells), ACCEPTED) for cells in zip(*values.values(), strict=True)]
    ids = list(values)
    members = np.flatnonzero(on_front(Table(columns, list(signs)).costs(), SolverContext()))
    return sorted(ids[at] for at in members.tolist())
