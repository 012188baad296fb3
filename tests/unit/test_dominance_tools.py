"""pareto-front-find, dominance-compare and front-sort against brute force."""

import math
from itertools import product

import numpy as np
import pytest

from paretoq import solve
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.dominance import fronts, sieve
from tests import oracles
from tests.unit.tool_inputs import close, minimised, seeded, solved, table


def points_of(document):
    return oracles.points(document["criteria"], document["rows"])


def random_epsilon(rng, document):
    """Mostly the very gap between two rows, where rounding would tip the comparison."""
    steps = []
    for column in list(zip(*points_of(document), strict=True)) or [[0]] * len(document["criteria"]):
        gap = str(abs(rng.choice(column) - rng.choice(column)))
        steps.append(gap if len(gap) <= 128 and rng.random() < 0.7 else rng.choice([0, 0.1, 1, "1e-400", "1e400"]))
    return steps


@pytest.fixture(params=["small", "sieve", "compiled"])
def each_algorithm(request, monkeypatch):
    if request.param != "small":
        monkeypatch.setattr(fronts, "_UNCOMPILED_POINTS", 0)
    if request.param == "sieve":
        monkeypatch.setattr(sieve, "LEAST_ROWS", 1)
        monkeypatch.setattr(sieve, "_FIRST_TURN", 2)


def test_front_v1():
    cells = [["0", "1", "-1", "2"], ["1/3", "1/2", "-1/3", "3333333333333333/10000000000000000"]]
    cells.append([str(10**100 + step) for step in range(3)])
    for rng in seeded(100):
        document = table(rng, pools=cells, least=1)
        assert solved("pareto-front-find", "1.0.0", document) == oracles.front_output(points_of(document)), document


def test_front_v2(each_algorithm):
    for rng in seeded(100):
        document = table(rng)
        expected = oracles.front_output(points_of(document))
        assert solved("pareto-front-find", "2.0.0", document) == expected, document
        del expected["excluded"]
        assert solved("pareto-front-find", "2.0.0", document | {"witnesses": False}) == expected, document


def test_epsilon_front():
    for rng in seeded(200):
        document = table(rng, rows=12)
        document["epsilon"] = random_epsilon(rng, document)
        expected = oracles.front_output(points_of(document), list(map(oracles.value, document["epsilon"])))
        assert solved("pareto-front-find", "2.0.0", document) == expected, document


def test_epsilon_cycle_leaves_a_front():
    document = {"criteria": minimised(3), "rows": [[0, 1, 2], [1, 2, 0], [2, 0, 1]], "epsilon": 1}
    pairs = {"pairs": [[0, 2], [2, 1], [1, 0]]}
    assert solved("dominance-compare", "1.0.0", document | pairs) == {"relations": ["dominates"] * 3}
    assert solved("pareto-front-find", "2.0.0", document) == {
        "nondominated_indices": [0, 1],
        "excluded": [{"index": 2, "dominated_by": 0}],
    }


def test_epsilon_on_fronts_full_of_cycles():
    for rng in seeded(80):
        width = rng.randint(3, 5)
        rows = [rng.sample(range(width), width) for _ in range(12)] + [[rng.randint(4, 9) for _ in range(width)]]
        document = {"criteria": minimised(width), "rows": rows, "epsilon": width - 2}
        expected = oracles.front_output(points_of(document), [width - 2] * width)
        assert solved("pareto-front-find", "2.0.0", document) == expected, document


def test_relations():
    for rng in seeded(100):
        document = table(rng, rows=5)
        points, epsilon = points_of(document), None
        if rng.random() < 0.7:
            document["epsilon"] = random_epsilon(rng, document)
            epsilon = list(map(oracles.value, document["epsilon"]))
        document["pairs"] = [list(pair) for pair in product(range(len(points)), repeat=2)]
        expected = [oracles.relation(points[a], points[b], epsilon) for a, b in document["pairs"]]
        assert solved("dominance-compare", "1.0.0", document) == {"relations": expected}, document


def assert_crowding(found, expected):
    assert [distance == "Infinity" for distance in found] == [distance == math.inf for distance in expected]
    assert all(a == "Infinity" or close(a, b, 1) for a, b in zip(found, expected, strict=True))


def test_sort_crowding_and_select(each_algorithm):
    for rng in seeded(80):
        document = table(rng, rows=14, width=5) | {"select": rng.randint(0, 15)}
        points, output = points_of(document), solved("front-sort", "1.0.0", document)
        fronts = oracles.fronts(points)
        assert output["fronts"] == fronts, document
        assert len(output["ranks"]) == len(points)
        assert all(row in fronts[rank - 1] for row, rank in enumerate(output["ranks"]))
        assert output["selected_indices"] == oracles.survivors(points, document["select"]), document
        assert_crowding(output.pop("crowding"), oracles.crowding(points))
        assert solved("front-sort", "1.0.0", document | {"crowding": False}) == output


@pytest.mark.parametrize("spell", ["{}", "0.{:04}", "1000000000000000000{:04}", "{}e400", "{}e-400", "{}/7", "{}e305"])
def test_crowding_of_a_front_too_large_to_round_correctly(spell):
    rng = next(seeded(1))
    steps = [rng.randrange(1500) for _ in range(300)]
    rows = [[spell.format(step), 1500 - step, rng.randrange(9) / 10] for step in steps]
    document = {"criteria": [*minimised(2), {"direction": "maximize"}], "rows": rows}
    document["rows"] = list(dict(zip(steps, rows, strict=True)).values()) * 2
    expected = oracles.crowding_of_front(points_of(document))
    output = solved("front-sort", "1.0.0", document | {"select": 400})
    assert_crowding(output["crowding"], expected)
    assert output["selected_indices"] == sorted(range(len(expected)), key=lambda row: -expected[row])[:400]


def by_comparing_all_pairs(rows):
    """Witnesses and ranks of integer rows: the definition again, in arrays, for tables too large for fractions."""
    witnesses, ranks, columns = np.full(len(rows), -1), np.zeros(len(rows), int), np.ascontiguousarray(rows.T)
    totals = rows.sum(axis=1)
    for row in np.argsort(totals):
        better = (columns <= columns[:, row, None]).all(axis=0) & (totals < totals[row])
        witnesses[row], ranks[row] = better.argmax() if better.any() else -1, ranks[better].max(initial=0) + 1
    return witnesses, ranks


SHAPES = {
    "one criterion": lambda rng, n: rng.integers(0, 10 * n, (n, 1)),
    "plane": lambda rng, n: rng.integers(0, 10**6, (n, 2)),
    "cube": lambda rng, n: rng.integers(0, 10**6, (n, 3)),
    "wide": lambda rng, n: rng.integers(0, 10**6, (n, 12)),
    "chain": lambda rng, n: np.repeat(rng.permutation(n)[:, None], 3, axis=1),
    "noisy chain": lambda rng, n: rng.permutation(n)[:, None] + rng.integers(0, 300, (n, 4)),
    "one front": lambda rng, n: rng.permutation(n)[:, None] * [1, -1],
    "all equal": lambda rng, n: np.ones((n, 3), int),
    "heavy ties": lambda rng, n: rng.integers(0, 4, (n, 8)),
}


@pytest.mark.parametrize("count", [1300, 6200])
@pytest.mark.parametrize("shape", SHAPES)
def test_large_tables_at_any_thread_count(shape, count, monkeypatch):
    rows = SHAPES[shape](np.random.default_rng(1), count)
    witnesses, ranks = by_comparing_all_pairs(rows)
    document = {"criteria": minimised(rows.shape[1]), "rows": rows}
    front = {"nondominated_indices": np.flatnonzero(witnesses < 0).tolist()}
    excluded = [{"index": row, "dominated_by": by} for row, by in enumerate(witnesses.tolist()) if by >= 0]
    assert solve("pareto-front-find", "2.0.0", document) == front | {"excluded": excluded}
    monkeypatch.setattr(sieve, "LEAST_ROWS", len(rows) + 1)
    for threads in (1, 2, 3):
        assert solve("pareto-front-find", "2.0.0", document, threads=threads) == front | {"excluded": excluded}
        assert solve("pareto-front-find", "2.0.0", document | {"witnesses": False}, threads=threads) == front
        assert solve("front-sort", "1.0.0", document, threads=threads)["ranks"] == ranks.tolist()


@pytest.mark.parametrize("values", [3, 30, 10**6])
def test_the_sieve_strikes_out_most_rows_each_by_its_first_dominator_however_many_are_equal(values):
    rows = np.random.default_rng(values).integers(0, values, (3000, 3)).astype(float)
    expected = by_comparing_all_pairs(rows)[0]
    found, left, _ = sieve.sifted(list(rows.T))
    assert len(left) < 400
    assert np.delete(found, left).tolist() == np.delete(expected, left).tolist()
    assert fronts.witnesses_of_rows(list(rows.T), SolverContext()).tolist() == expected.tolist()


def test_a_table_large_enough_to_rank_its_columns_in_threads():
    # On a full lattice, a point's front is one more than the sum of its coordinates.
    rows = np.random.default_rng(2).permutation(np.indices((38, 38, 38)).reshape(3, -1).T)
    document = {"criteria": minimised(3), "rows": rows}
    outputs = [solve("front-sort", "1.0.0", document, threads=threads) for threads in (1, 2, 3)]
    assert outputs[0]["ranks"] == (rows.sum(axis=1) + 1).tolist()
    assert outputs[0] == outputs[1] == outputs[2]
