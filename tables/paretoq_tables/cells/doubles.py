"""The fast way through a column that a program printed from doubles."""

from collections.abc import Sequence
from itertools import compress
from operator import ne

import numpy as np
import orjson

from paretoq_engine.exact.columns import BadCell, Column, column_of
from paretoq_specs.limits import Limits

_SAMPLE = 200
_STRETCH = 1000


def column_of_printed_doubles(cells: Sequence[str], limits: Limits) -> Column | None:
    """The column, if a program printed it from doubles at full length, as most large tables are.

    float() is slow on 17 digits and a JSON parser is not. Printing its result again proves that no digit was lost.
    """
    if not cells or sum(map(len, cells[:_SAMPLE])) < 15 * len(cells[:_SAMPLE]):
        return None
    doubles = np.empty(len(cells))
    try:
        for start in range(0, len(cells), _STRETCH):
            stretch = cells[start : start + _STRETCH]
            joined = b"[%b]" % ",".join(stretch).encode(errors="replace")
            if joined.translate(None, b"0123456789+-.eE,") != b"[]":
                return None
            read = orjson.loads(joined)
            if len(read) != len(stretch):
                return None
            doubles[start : start + _STRETCH] = read
            printed = orjson.dumps(doubles[start : start + _STRETCH], option=orjson.OPT_SERIALIZE_NUMPY)
            if printed != joined:  # such as 1e-05 for 0.00001
                respelled = compress(stretch, map(ne, stretch, printed[1:-1].decode().split(",")))
                if column_of(list(map(str, respelled)), limits).texts is not None:
                    return None
        return Column(doubles)
    except (orjson.JSONDecodeError, BadCell):
        return None
