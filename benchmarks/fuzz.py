"""Coverage-guided fuzzing of the number and JSON parsers. Arguments go to libFuzzer, as in -max_total_time=120."""

import json
import sys
from contextlib import suppress
from fractions import Fraction

import atheris

from paretoq_specs import strict_json

with atheris.instrument_imports(include=["paretoq_specs"]):
    from paretoq_engine.exact.columns import BadCell, column_of
    from paretoq_engine.exact.numbers import as_cell, exact
    from paretoq_specs.cells import check_cell
    from paretoq_specs.errors import BadInput
    from paretoq_specs.limits import Limits
    from paretoq_tables.cells.numerals import read_numeral

LIMITS = Limits()
SYMBOLS = "0123456789000111999..,,eE+-/ %$()'_\n"


def cells(texts):
    """A column accepts exactly what the parser does, and keeps each value and their order."""
    try:
        for text in texts:
            check_cell(text, LIMITS)
    except BadInput as refusal:
        assert len(refusal.detail) < 1000
        with suppress(BadCell):
            column_of(texts, LIMITS)
            raise AssertionError(f"the column took {texts}") from None
        return
    column, values = column_of(texts, LIMITS), [Fraction(text) for text in texts]
    assert [column.exact(row) for row in range(len(texts))] == values == [exact(as_cell(each)) for each in values]
    assert (column.keys[:, None] < column.keys).tolist() == [[a < b for b in values] for a in values]


def one_input(data):
    for text in (data.decode(errors="surrogateescape"), "".join(SYMBOLS[byte % len(SYMBOLS)] for byte in data)):
        cells(text.split("\n")[:4])
        if reading := read_numeral(text):
            for plain in filter(None, reading[:2]):
                with suppress(BadInput):
                    check_cell(plain, LIMITS)
    with suppress(BadInput):
        assert strict_json.parse(data, LIMITS) == json.loads(data)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-max_len=300", "-timeout=1", *sys.argv[1:]], one_input)
    atheris.Fuzz()
