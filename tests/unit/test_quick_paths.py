"""The ways that ordinary doubles take, each against brute force or against the general way."""

import math
import pickle
import subprocess
import sys

import numpy as np
import pytest

import paretoq
from paretoq_engine.measures import sizes
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance import fronts, points, screening, sweep, tiles
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests import oracles
from tests.unit.tool_inputs import close, minimised, seeded, solved
from tests.workloads import sphere

AWKWARD = [0.0, -0.0, 5e-324, -5e-324, 1.0, 1 + 2**-52, 1 + 2**-51, -1.0, -1 - 2**-52, 1.7e308, -1.7e308]
SHAPES = {
    "uniform": lambda random, shape: random.normal(size=shape),
    "ties": lambda random, shape: random.integers(0, 12, shape).astype(float),
    "awkward": lambda random, shape: random.choice(AWKWARD, shape),
    "last bits": lambda random, shape: (
        random.choice([-1.0, 1.0], shape[1]) * (1 + random.integers(0, 9000, shape) * 2**-52)
    ),
    "chains": lambda random, shape: random.random((shape[0], 1)) + random.random(shape) / 20,
    "all on the front": lambda random, shape: sphere(*shape),
}


def ranks_of(rows):
    rows, ranks = rows[order := np.lexsort(rows.T)], np.zeros(len(rows), int)
    for at, row in enumerate(rows):
        ranks[order[at]] = 1 + ranks[order[:at]][(rows[:at] <= row).all(1) & (rows[:at] < row).any(1)].max(initial=0)
    return ranks


@pytest.mark.parametrize("shape", SHAPES)
def test_sorting_with_packed_indices(shape):
    for count in (1000, 1024, 1025, 30_000):
        values = SHAPES[shape](np.random.default_rng(count), (count, 2))[:, 0]
        order, ordered = points.sorting(values)
        assert (np.sort(order) == np.arange(count)).all()
        assert (values[order] == ordered).all() and (ordered == np.sort(values)).all()


@pytest.mark.parametrize("width", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("shape", SHAPES)
def test_fronts_and_ranks_by_each_algorithm(monkeypatch, shape, width):
    rows = SHAPES[shape](np.random.default_rng(width), (2100, width))
    expected, costs = ranks_of(rows), list(rows.T)
    monkeypatch.setattr(screening, "LEAST_ROWS", 300)
    monkeypatch.setattr(tiles, "_WORTH_THREADS", 0)
    for uncompiled, moves, context in (
        (5000, 0, SolverContext()),
        (0, 2000, SolverContext()),
        (0, 0, SolverContext(3)),
    ):
        monkeypatch.setattr(fronts, "_UNCOMPILED_POINTS", uncompiled)
        monkeypatch.setattr(fronts, "_widths_swept", set())
        monkeypatch.setattr(sweep, "_MOVES_A_ROW", moves)
        assert (fronts.on_front(costs, context) == (expected == 1)).all()
        assert (fronts.front_ranks(costs, context) == expected).all()


def test_sorting_in_threads_agrees_with_one_thread():
    costs = list(np.random.default_rng(0).random((4, 60_000)))
    assert (fronts.front_ranks(costs, SolverContext(3)) == fronts.front_ranks(costs, SolverContext(1))).all()


def test_a_volume_in_plain_doubles_is_within_its_promise_or_is_not_tried():
    tried = []
    for rng in seeded(150):
        width, offset, scale = rng.randint(1, 4), rng.choice([0, 0, 1, 1e4, 1e9]), rng.choice([1, 1, 1e-3, 1e-7, 1e70])
        criteria = [{"direction": rng.choice(["minimize", "maximize"])} for _ in range(width)]
        rows = [[offset + scale * rng.randint(0, 12) / 10 for _ in criteria] for _ in range(25)]
        worst = [offset + scale * (1.1 if each["direction"] == "minimize" else 0) for each in criteria]
        document = {"criteria": criteria, "rows": rows} | rng.choice([{"reference": worst}, {}, {"margin": 0}])
        exact = solved("hypervolume-compute", "1.0.0", document | {"exact": True})
        found = solved("hypervolume-compute", "1.0.0", document)
        assert close(found.pop("hypervolume"), oracles.value(exact["hypervolume_exact"])), document
        assert repr(found) == repr({name: exact[name] for name in found})
        tried.append(check("hypervolume-compute", "1.0.0", document, Limits()).request.plain is not None)
    assert 30 < sum(tried) < 120


@pytest.mark.parametrize("criteria", [{}, {"maximize": [2, "0"]}, {"maximize": 1, "minimize": [0]}])
def test_an_array_gives_what_its_list_does_even_if_it_is_changed_afterwards(criteria):
    array = np.random.default_rng(0).integers(0, 6, (40, 3)) / 4
    rows = array.tolist()
    asked = [(paretoq.front, {}), (paretoq.front, {"epsilon": 0.3}), (paretoq.sort, {"select": 5}), (paretoq.sort, {})]
    asked += [(paretoq.sort, {"crowding": False}), (paretoq.front, {"witnesses": False})]
    asked += [(paretoq.hypervolume, {"reference": 0.75}), (paretoq.hypervolume, {"contributions": True})]
    asked += [(paretoq.choose, {"count": 2}), (paretoq.report, {})]
    results = [function(array, **criteria, **options) for function, options in asked]
    array[:] = 9
    for (function, options), found in zip(asked, pickle.loads(pickle.dumps(results)), strict=True):
        expected = function(rows, **criteria, **options)
        for name in ("indices", "ids", "ranks", "fronts", "hypervolume", "beaten_by", "warnings", "skipped"):
            assert getattr(found, name, None) == getattr(expected, name, None)
        assert (found.to_dict(), repr(found)) == (expected.to_dict(), repr(expected))
    assert paretoq.choose(np.array([[0.0, 1], [2, 2], [3, 0.5], [4, 4]])).indices == [0]


def test_an_array_with_a_gap_or_an_unknown_column_is_read_as_any_table():
    assert paretoq.front(np.array([[1.0, np.nan], [2.0, 2.0]])).indices == [1]
    for criteria in ({"maximize": 2}, {"maximize": 0, "minimize": 0}):
        with pytest.raises(paretoq.InvalidInput):
            paretoq.front(np.ones((2, 2)), **criteria)


@pytest.mark.parametrize("width", [2, 3, 5])
def test_thinning_by_a_tree_agrees_with_comparing_all_pairs(monkeypatch, width):
    for rng in seeded(12):
        random = np.random.default_rng(rng.randrange(99))
        rows = np.vstack([random.dirichlet(np.ones(width), 150), random.random((30, width))]).round(
            rng.choice([1, 2, 9])
        )
        epsilon = [rng.choice([0, 0.01, 0.05, 0.2]) for _ in range(width)]
        document = {"criteria": minimised(width), "rows": rows, "epsilon": epsilon}
        monkeypatch.setattr(sizes, "SMALL_EPSILON_ROWS", 1000)
        expected = solved("pareto-front-find", "2.0.0", document)
        monkeypatch.setattr(sizes, "SMALL_EPSILON_ROWS", 0)
        assert solved("pareto-front-find", "2.0.0", document) == expected


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.slow
def test_a_greedy_choice_in_doubles_is_the_one_in_rationals(monkeypatch, digits):
    for rng in seeded(10):
        width = rng.randint(3, 5)
        document = {"criteria": minimised(width), "rows": sphere(45, width, rng.randrange(99)).round(digits)}
        document |= {"method": "hypervolume", "count": 20}
        picks = []
        for rational in (True, False):
            monkeypatch.setattr(sizes, "fits_rational", lambda *_, rational=rational: rational)
            picks.append(solved("candidates-choose", "1.0.0", document)["selected_indices"])
        assert picks[0] == picks[1]


def test_indicators_against_a_reference_set():
    for rng in seeded(30):
        signs = [rng.choice([1, -1]) for _ in range(rng.randint(1, 3))]
        rows, target = ([[rng.randint(-9, 9) for _ in signs] for _ in range(rng.randint(1, 5))] for _ in range(2))
        criteria = [{"direction": "minimize" if sign > 0 else "maximize"} for sign in signs]
        document = {"criteria": criteria, "sets": [{"name": "a", "rows": rows}], "reference_set": target}
        [found] = solved("fronts-compare", "1.0.0", document)["sets"]
        gaps = np.array(signs) * (np.array(rows)[None] - np.array(target)[:, None])
        assert math.isclose(found["igd_plus"], np.linalg.norm(gaps.clip(0), axis=2).min(1).mean(), abs_tol=1e-9)
        assert math.isclose(found["additive_epsilon"], gaps.max(2).min(1).max(), abs_tol=1e-9)
    assert paretoq.compare([[1, 5], [5, 1]], reference_set=[[1, 1]]).sets[0]["igd_plus"] == 4


def test_small_calls_load_no_kernel_however_many_there_are():
    calls = "[(paretoq.front(rows), paretoq.sort(rows)) for rows in numpy.random.default_rng(0).random((150, 400, 3))]"
    program = f"import numpy, paretoq, sys; {calls}; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
