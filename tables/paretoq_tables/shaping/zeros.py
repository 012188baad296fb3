"""The warning about zeros: a cost of 0 among real costs often means "unknown", and then it wins unfairly."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_specs.errors import printable
from paretoq_specs.options import option
from paretoq_tables.shaping.selection import Selection


def zero_warnings(selection: Selection, signs: Sequence[int], front: Sequence[int] | Ints | None) -> list[str]:
    """One warning for each minimised column (sign 1) of positive values and zeros, if a zero is on the front.

    The front may be unknown, since it always holds some row of the lowest value.
    """
    warnings = []
    for name, column, sign in zip(selection.names, selection.columns, signs, strict=True):
        if sign < 0 or not len(column) or column.doubles.min() != 0 or column.doubles.max() == 0:
            continue
        zeros = column.compare(Fraction(0)) == 0
        if front is None or (count := int(zeros[np.asarray(front, np.intp)].sum())):
            resting = "some" if front is None else f"{count:,}"
            mend = option("where", f"{name} > 0")
            warnings.append(
                f"{printable(name)} is 0 in {int(zeros.sum()):,} of {len(column):,} rows, and the answer rests on "
                f'{resting} of those zeros. If 0 means "unknown", leave them out with {mend}'
            )
    return warnings
