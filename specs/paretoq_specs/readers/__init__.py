"""From the files people really have to columns of exact numbers.

`read_sheet` turns any format into named columns of text, and `select` turns some of those into numbers.
"""

from paretoq_specs.readers.candidates import read_candidates, read_evaluation
from paretoq_specs.readers.formats import read_sheet
from paretoq_specs.readers.numerals import DecimalMark
from paretoq_specs.readers.selection import Selection, select
from paretoq_specs.readers.sheet import Sheet
from paretoq_specs.readers.trees import FORMATS
from paretoq_specs.readers.zeros import zero_warnings

__all__ = [
    "FORMATS",
    "DecimalMark",
    "Selection",
    "Sheet",
    "read_candidates",
    "read_evaluation",
    "read_sheet",
    "select",
    "zero_warnings",
]
