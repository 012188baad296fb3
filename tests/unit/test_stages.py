"""A stage's sums are right, and the same to the last bit, wherever its tasks stop and whoever takes them up."""

import math
from fractions import Fraction

import numpy as np
import pytest

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.stages import Stage, Terms, advance, condensed, totals
from paretoq_engine.solvers.volume import exclusive, rational
from tests.unit.tool_inputs import seeded
from tests.workloads import sphere


def scattered(chance, stops):
    """A divider that runs a few steps of a few tasks at a time, in any order and on any number of threads."""

    def sums(stage, _):
        found, left, done = [], list(stage.tasks), 0.0
        while left:
            chance.shuffle(left)
            own, left = left[:3], left[3:]
            terms, more = advance(stage, own, chance.choice([1, 3]), lambda _: chance.random() < 0.5)
            found, left = found + condensed(terms), left + more
            done += sum(task[0] for task in own) - sum(task[0] for task in more)
            stops.extend(task for task in more if not task[2])
        assert done == pytest.approx(1)
        return totals(found, stage.size)

    return SolverContext(splitter=sums)


def test_terms_that_stop_midway_agree_with_exact_arithmetic(monkeypatch):
    monkeypatch.setattr(exclusive, "_STEPS", 1)
    monkeypatch.setattr(exclusive, "_STEPS_A_CELL", 0)
    stops = []
    for chance in seeded(25):
        width = chance.randint(4, 7)
        corners = [tuple(chance.randint(1, 9) for _ in range(width)) for _ in range(chance.randint(2, 14))]
        gains = np.array(corners, float).T
        assert exclusive.volume(gains, scattered(chance, stops)) == rational.volume(corners)
        shares = exclusive.contributions(gains, np.zeros(width), scattered(chance, stops))
        assert shares.tolist() == rational.contributions(corners)
    assert len(stops) > 200


@pytest.mark.slow
def test_rounding_does_not_depend_on_how_the_work_was_shared(monkeypatch):
    gains, stops = 1.1 - sphere(40, 9).T, []
    unstopped = exclusive.volume(gains, SolverContext())
    monkeypatch.setattr(exclusive, "_STEPS", 2000)
    monkeypatch.setattr(exclusive, "_STEPS_A_CELL", 0)
    contexts = [SolverContext(1), SolverContext(4), *(scattered(chance, stops) for chance in seeded(3))]
    [volume] = {exclusive.volume(gains, context) for context in contexts}
    assert (volume, len(stops) > 200) == (pytest.approx(unstopped, rel=1e-13), True)


def test_condensing_keeps_a_sum_exact():
    for chance in seeded(50):
        values = [chance.random() * 10.0 ** chance.randint(-40, 40) for _ in range(40)]
        few = condensed(Terms(2, np.array([value])) for value in values)
        assert len(few) < 10
        assert sum(Fraction(each.values[0]) for each in few) == sum(map(Fraction, values))
        assert totals(few, 3).tolist() == [0, 0, math.fsum(values)]


def test_a_step_that_fails_stops_every_thread():
    stage = Stage("failing", [], 1, list(np.ones((50, 1))), lambda task: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        SolverContext(3).sums(stage)
