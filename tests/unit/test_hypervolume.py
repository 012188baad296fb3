"""hypervolume-compute against brute force, through each of its algorithms."""

from fractions import Fraction

import numpy as np
import pytest

from paretoq import solve
from paretoq_engine.measures import sizes
from paretoq_specs.errors import LimitExceeded
from tests import oracles
from tests.unit.tool_inputs import ORDINARY, close, minimised, seeded, solved, table

TOOL = "hypervolume-compute", "1.0.0"


@pytest.fixture(params=["rational", "moocore", "compiled"])
def algorithm(request, monkeypatch):
    if request.param != "rational":
        monkeypatch.setattr(sizes, "fits_rational", lambda rows, width: not rows)
        monkeypatch.setattr(sizes, "fits_moocore", lambda rows, width: request.param == "moocore")
    return request.param


def reference_for(rng, document):
    """Puts a reference or a margin in the document, and returns the reference as a point."""
    points = oracles.points(document["criteria"], document["rows"])
    if rng.random() < 0.5:
        document["margin"] = rng.choice([0.1, 0.1, 0, "1/3", 2, "1e-30"])
        return oracles.automatic_reference(points, oracles.value(document["margin"]))
    worst = [max(range(len(points)), key=lambda row: points[row][d]) for d in range(len(points[0]))]
    document["reference"] = [document["rows"][row][d] for d, row in enumerate(worst)]
    return oracles.points(document["criteria"], [document["reference"]])[0]


def test_volume_and_contributions(algorithm):
    answered = 0
    for rng in seeded(200):
        document = table(rng, rows=8, width=5, least=1) | {"contributions": True, "exact": rng.random() < 0.3}
        points, reference = oracles.points(document["criteria"], document["rows"]), reference_for(rng, document)
        try:
            output = solved(*TOOL, document)
        except LimitExceeded:
            continue
        answered += 1
        volume = oracles.hypervolume(points, reference)
        assert oracles.points(document["criteria"], [output["reference"]]) == [reference], document
        assert output["outside_reference"] == oracles.outside(points, reference), document
        assert close(output["hypervolume"], volume), document
        assert output.get("hypervolume_exact") == (str(volume) if document["exact"] else None), document
        for found, share in zip(output["contributions"], oracles.contributions(points, reference), strict=True):
            assert close(found, share, volume if share and algorithm != "rational" else share), document
    assert answered > 100


def test_no_rows():
    options = {"contributions": True, "exact": True}
    empty = {"hypervolume": 0, "reference": None, "outside_reference": []}
    document = {"criteria": minimised(2), "rows": []}
    assert solved(*TOOL, document | options) == empty | {"contributions": [], "hypervolume_exact": "0"}
    assert solved(*TOOL, document | {"reference": [1, "1/3"]}) == empty | {"reference": [1, "1/3"]}
    assert solved(*TOOL, document | {"method": "estimate"}) == empty | {"interval": [0, 0]}


@pytest.mark.parametrize("width", [2, 3, 4, 5, 6, 8])
@pytest.mark.parametrize("spread", [3, 12, 30])
@pytest.mark.slow
def test_thin_boxes_keep_their_digits(algorithm, width, spread):
    for rng in seeded(4):
        rows = [
            [f"-{rng.randint(1, 9)}e-{rng.randint(0, spread)}" for _ in range(width)]
            for _ in range(7 if width > 5 else 16)
        ]
        output = solved(*TOOL, {"criteria": minimised(width), "rows": rows, "reference": [0] * width})
        assert close(output["hypervolume"], oracles.hypervolume(oracles.points(minimised(width), rows), (0,) * width))


@pytest.mark.parametrize(("width", "count"), [(9, 9), (30, 8), (30, 12)])
def test_few_rows_of_many_criteria(width, count):
    rng = next(seeded(1))
    rows = [[rng.randrange(100) for _ in range(width)] for _ in range(count)]
    volume = oracles.hypervolume_by_subsets(rows, [100] * width)
    document = {"criteria": minimised(width), "rows": rows, "reference": [100] * width}
    assert solved(*TOOL, document | {"exact": True})["hypervolume_exact"] == str(volume)
    output = solved(*TOOL, document | {"contributions": True})
    assert close(output["hypervolume"], volume)
    assert close(output["contributions"][0], volume - oracles.hypervolume_by_subsets(rows[1:], [100] * width))


def test_boxes_too_thin_for_doubles_beside_their_envelope(algorithm):
    rows = [["-1e100", "-1e-250", "-1e-100"], ["-1e-250", "-1e100", "-1e-100"], ["-1e-250", "-1e-100", "-1e100"]]
    document = {"criteria": minimised(3), "rows": rows, "reference": [0, 0, 0]}
    output = solved(*TOOL, document | {"contributions": True})
    assert close(output["hypervolume"], Fraction(3, 10**250))
    assert [close(share, Fraction(1, 10**250)) for share in output["contributions"]] == [True] * len(rows)
    low, high = solved(*TOOL, document | {"method": "estimate"})["interval"]
    assert 2.9e-250 < low <= 3e-250 <= high < 3.1e-250


def by_counting_cells(rows, side):
    """How many rows dominate each unit cell gives the volume, and the cells that a row holds alone."""
    holders = np.zeros((side,) * rows.shape[1], int)
    np.add.at(holders, tuple(rows.T), 1)
    for axis in range(holders.ndim):
        holders = holders.cumsum(axis)
    alone = (holders == 1).astype(int)
    for axis in range(holders.ndim):
        alone = np.flip(np.flip(alone, axis).cumsum(axis), axis)
    return int((holders > 0).sum()), alone[tuple(rows.T)]


def shell(width, side, count):
    """Integer rows near a sphere, so that many are on the front, with ties, copies and dominated rows."""
    rng = np.random.default_rng(width)
    directions = np.abs(rng.normal(size=(count, width)))
    return (directions / np.linalg.norm(directions, axis=1, keepdims=True) * (side - 1)).astype(int)


@pytest.mark.parametrize(
    ("width", "side", "count"),
    [
        (1, 9, 300),
        (2, 900, 700),
        (3, 90, 900),
        (3, 90, 5500),
        (4, 28, 700),
        (4, 28, 5200),
        (5, 14, 250),
        (5, 14, 400),
        (7, 6, 200),
    ],
)
def test_large_tables_at_any_thread_count(width, side, count):
    rows = shell(width, side, count)
    volume, shares = by_counting_cells(rows, side)
    document = {"criteria": minimised(width), "rows": rows + 10**18, "reference": [10**18 + side] * width}
    outputs = [solve(*TOOL, document | {"contributions": True}, threads=threads) for threads in (1, 2, 3)]
    assert outputs[0] == outputs[1] == outputs[2]
    assert close(outputs[0]["hypervolume"], volume)
    assert outputs[0]["contributions"] == pytest.approx(shares.tolist(), rel=1e-9, abs=0)
    if count < 1000 and width < 7:
        assert solved(*TOOL, document | {"exact": True})["hypervolume_exact"] == str(volume)


@pytest.mark.parametrize("thin", [False, True], ids=["in the envelope", "box by box"])
@pytest.mark.slow
def test_estimates_cover_the_volume_at_the_stated_rate(thin):
    rows = np.array([[0, 7, 7, 6], [7, 0, 6, 7], [6, 7, 0, 7], [7, 6, 7, 0], [5, 5, 5, 5]]) if thin else shell(4, 9, 60)
    volume, _ = by_counting_cells(rows, 9)
    document = {"criteria": minimised(4), "rows": rows, "reference": [9] * 4, "method": "estimate"}
    outputs = [solved(*TOOL, document | {"seed": seed, "relative_error": 0.02}) for seed in range(200)]
    assert 180 <= sum(output["interval"][0] <= volume <= output["interval"][1] for output in outputs) <= 198
    assert all(abs(output["hypervolume"] / volume - 1) < 0.02 for output in outputs)
    assert solved(*TOOL, document, 1) == solved(*TOOL, document, 2) == solved(*TOOL, document, 3)


def test_estimates_of_awkward_tables():
    for rng in seeded(60):
        document = table(rng, pools=ORDINARY, least=1) | {"method": "estimate", "relative_error": 0.05}
        points, reference = oracles.points(document["criteria"], document["rows"]), reference_for(rng, document)
        output, volume = solved(*TOOL, document), oracles.hypervolume(points, reference)
        low, high = output["interval"]
        assert low <= output["hypervolume"] <= high
        assert abs(Fraction(output["hypervolume"]) - volume) <= volume / 20, document
        if len(oracles.front(points)) == 1:  # every sample hits, so only rounding could put the volume outside
            assert low <= volume <= high, document


@pytest.mark.parametrize("far", [10**12, 10**18, 10**100])
@pytest.mark.parametrize("outlier", [False, True])
def test_contributions_keep_their_digits_under_a_far_reference(far, outlier):
    rows = [[at, 300 - at] for at in range(301)] + [[far // 2, -1]] * outlier + [[far - 1, far - 1]]
    document = {"criteria": minimised(2), "rows": rows, "reference": [far, far], "contributions": True}
    ends = [far // 2 - 300, far // 2] if outlier else [far - 300]
    expected = [far - 300, *[1] * 299, *ends, 0]
    assert solved(*TOOL, document)["contributions"] == pytest.approx(expected, rel=1e-9, abs=0)


def test_contributions_of_rows_that_hug_the_reference():
    far = 10**18
    rows = [[at, far + 300 - at] for at in range(300)] + [[far + 300, 0]]
    document = {"criteria": minimised(2), "rows": rows, "reference": [far + 305] * 2, "contributions": True}
    expected, output = [5, *[1] * 298, far + 1, 5 * (far + 1)], solved(*TOOL, document)
    assert output["contributions"] == pytest.approx(expected, rel=0, abs=1e-9 * output["hypervolume"])
