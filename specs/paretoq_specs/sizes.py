"""Where small ends. Work within these sizes runs in a short slot, and so may use no compiled kernel."""

SMALL_ROWS = 5000
SMALL_EPSILON_ROWS = 1000
SMALL_LIST = 2000

# By the most criteria that each entry covers.
_RATIONAL_ROWS = {2: 200, 3: 80, 4: 40, 6: 16, 60: 8}
_MOOCORE_ROWS = {4: SMALL_ROWS, 5: 300, 6: 50, 8: 20}


def rows_for(width: int, limits: dict[int, int]) -> int:
    return next((rows for most, rows in limits.items() if width <= most), 0)


def fits_rational(rows: int, width: int) -> bool:
    """Whether volumes and contributions are quick even in rational arithmetic."""
    return rows <= rows_for(width, _RATIONAL_ROWS)


def fits_moocore(rows: int, width: int) -> bool:
    return rows <= rows_for(width, _MOOCORE_ROWS)


def volume_is_quick(rows: int, width: int) -> bool:
    return fits_rational(rows, width) or fits_moocore(rows, width)
