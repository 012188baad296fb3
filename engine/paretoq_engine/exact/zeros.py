"""A 0 among measured costs or times, which some tools write for "unknown"."""

import re

import numpy as np

from paretoq_engine.exact.columns import Column, Flags

# No work is done in no time or for nothing. A list price, a count of errors or a wait may well be 0.
_MEASURED = re.compile(r"cost|spend|latency|duration|runtime|elapsed|tokens", re.IGNORECASE)
# A 0 is an ordinary value among others that are this few steps above it, such as 0, 3 and 12, or 0, 0.5 and 2.
_MOST_STEPS = 100


def is_measured_use(name: str, sign: int) -> bool:
    return sign > 0 and bool(_MEASURED.search(name))


def outlying_zeros(name: str, column: Column, sign: int) -> Flags | None:
    """Which rows are 0, if that stands apart from the column's other values."""
    values = column.doubles
    if not is_measured_use(name, sign) or not len(values):
        return None
    if values.min() != 0 or values.max() == 0:
        return None
    positive = values[values > 0]
    # The finest power of ten of which the least value is under so many.
    step = 10.0 ** np.floor(np.log10(positive.min() / _MOST_STEPS) + 1 + 1e-9)
    is_coarse = np.allclose(positive / step, np.rint(positive / step), rtol=1e-9, atol=0)
    return None if is_coarse else np.equal(values, 0)
