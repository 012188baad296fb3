"""The reader, with its options as keywords."""

from paretoq_tables import reading, runs
from paretoq_tables.for_frontiers import candidates
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping import selection


def read_sheet(data, **options):
    return reading.read_sheet(data, ReadOptions(**options))


def select(sheet, columns, **options):
    return selection.select(sheet, columns, ReadOptions(**options))


def read_candidates(data, columns, measured_at=None, **options):
    criteria = {name: (column, 0) for name, column in columns.items()}
    read = candidates.read_candidates(data, criteria, ReadOptions(**options), measured_at)
    return read.candidates, read.rows


def read_evaluation(data):
    return runs.read_evaluation(data, ReadOptions()).input
