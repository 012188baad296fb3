"""Where small ends. Work within these sizes runs in a short slot, and so may use no compiled kernel."""

from collections.abc import Sequence

from paretoq_engine.exact.columns import Column
from paretoq_engine.exact.tables import TableSummary

SMALL_ROWS = 5000
SMALL_EPSILON_ROWS = 1000
SMALL_LIST = 2000
SMALL_CELLS = 20_000

_TEXT_CELL = 8  # a cell that no double holds counts as this many, since it is read and compared as a fraction
_SMALL_DENOMINATOR_DIGITS = 1000

# By the most criteria that each entry covers.
_RATIONAL_ROWS = {2: 200, 3: 80, 4: 40, 6: 16, 12: 8, 60: 6}
_QUICK_ROWS = {2: SMALL_ROWS, 3: 2000, 4: SMALL_ROWS, 5: 300, 6: 50, 8: 20}
# Up to these, which include the quick ones, moocore is faster than the kernels.
_MOOCORE_ROWS = {2: SMALL_ROWS, 3: 2000, 4: 12_000, 5: 1500, 6: 70, 7: 25, 8: 20, 30: 12}


def is_small(table: TableSummary, *, epsilon: bool = False) -> bool:
    # The rows come first, so that a large data set is never fetched just to be called large.
    if table.rows > (SMALL_EPSILON_ROWS if epsilon else SMALL_ROWS):
        return False
    return cells(table.columns) * (3 if epsilon else 1) <= SMALL_CELLS


def cells(columns: Sequence[Column], rows: int | None = None) -> int:
    """The work of going through the columns, or through `rows` of their rows, to set against SMALL_CELLS."""
    weight = sum(1 if column.texts is None else _TEXT_CELL for column in columns)
    return weight * (len(columns[0]) if rows is None else rows)


def rows_for(width: int, limits: dict[int, int]) -> int:
    for most, rows in limits.items():
        if width <= most:
            return rows
    return 0


def fits_rational(rows: int, width: int) -> bool:
    """Whether volumes and contributions are quick even in rational arithmetic."""
    return rows <= rows_for(width, _RATIONAL_ROWS)


def fits_moocore(rows: int, width: int) -> bool:
    return rows <= rows_for(width, _MOOCORE_ROWS)


def volume_is_quick(rows: int, width: int, columns: Sequence[Column] = (), *, rational: bool = False) -> bool:
    """`columns` holds all the cells, in one table or several. With `rational`, doubles will not do."""
    if not fits_rational(rows, width) and (rational or rows > rows_for(width, _QUICK_ROWS)):
        return False
    if sum(cells([column]) for column in columns) > SMALL_CELLS:
        return False
    # Unlike denominators multiply, and every rational operation then works on their product.
    denominators = [{text.partition("/")[2] for text in column.texts or ()} for column in columns]
    return sum(len(text) for distinct in denominators for text in distinct) <= _SMALL_DENOMINATOR_DIGITS
