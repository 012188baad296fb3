"""Whether a 0 among measured costs or times is a true 0, or stands for "unknown"."""

from collections.abc import Sequence

from paretoq_engine.exact.zeros import is_measured_use, outlying_zeros
from paretoq_specs.errors import quote
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.selection import Selection


def with_zeros_settled(rows: Selection, signs: Sequence[int], options: ReadOptions) -> Selection:
    reasons: dict[int, str] = {}
    for name, column, sign in zip(rows.names, rows.columns, signs, strict=True):
        is_told = "zero-is-unknown" in options.assume and is_measured_use(name, sign)
        is_real = "zero-is-real" in options.assume or (name in rows.sheet.goals and not is_told)
        if is_real or not (is_told or outlying_zeros(name, column, sign) is not None):
            continue
        cells = rows.sheet.columns[rows.sheet.names.index(name)]
        zeros = [index for index in rows.indices[column.doubles == 0].tolist() if cells[index].lower() != "free"]
        if zeros and options.choose(_doubt(rows, name, zeros)) == "zero-is-unknown":
            reasons |= dict.fromkeys(zeros, f"{name} is 0, which is taken for unknown")
    return rows.skipping(reasons)


def _doubt(rows: Selection, name: str, zeros: list[int]) -> Doubt:
    whose = quote(rows.ids_at(zeros[:1])[0]) + (f" and {len(zeros) - 1:,} more" if len(zeros) > 1 else "")
    fact = rows.sheet.fault(zeros[0], rows.sheet.names.index(name), f"it is 0 for {whose}, unlike any other value")
    return Doubt(fact.detail, assuming("zero-is-real", "as a true 0"), assuming("zero-is-unknown", "as unknown"))
