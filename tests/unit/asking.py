"""What a question was answered from, or why it was not."""

import pytest

import paretoq
from paretoq_engine.exact.numbers import exact


def figures(result):
    """By id, the exact value of each criterion, for every row that counts."""
    rows = result._problem.rows
    return {rows.id_of(at): list(map(exact, rows.cells(at))) for at in range(len(rows))}


def refusal(function, *data, **arguments):
    with pytest.raises(paretoq.InvalidInput) as raised:
        function(*data, **arguments)
    return raised.value.detail
