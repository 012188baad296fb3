"""Tables that are read apart and measured together."""

import pytest

import paretoq


def table(cell):
    return {"score": [0.9], "lat": [cell]}


ASK = {"maximize": "score", "minimize": "lat"}
WAYS = [
    lambda one, other, **more: paretoq.compare(table(one), table(other), **ASK, **more),
    lambda one, other, **more: paretoq.compare(table(one), reference_set=table(other), **ASK, **more),
]


@pytest.mark.parametrize("compare", WAYS)
@pytest.mark.parametrize(
    "cells",
    [("200ms", "100"), ("90%", "85"), ("$2", "€1"), ("$2", "5%"), ("2 s", "2 MB"), ("CA$2", "A$2"), ("$2", "2ms")],
)
def test_units_that_clash_are_refused(compare, cells):
    for pair in (cells, cells[::-1]):
        with pytest.raises(paretoq.InvalidInput, match=r'has other units than .* in "lat"'):
            compare(*pair)


@pytest.mark.parametrize("compare", WAYS)
@pytest.mark.parametrize(
    ("one", "other", "more", "behind"),
    [
        ("200ms", "0.1 s", {}, 0.1),
        ("200ms", "100", {"unit": {"lat": "ms"}}, 100),
        ("200", "100ms", {"unit": {"lat": "ms"}}, 100),
        ("200ms", "0", {}, 0.2),
        ("A$2", "AU$1", {}, 1),
        ("90%", "0.4", {}, 0.5),
        ("$2", "1 USD", {}, 1),
        ("$2", "1", {}, 1),
        ("2k", "500", {}, 1500),
    ],
)
def test_units_that_agree_are_compared(compare, one, other, more, behind):
    assert compare(one, other, **more).sets[-1]["additive_epsilon"] == pytest.approx(behind)


def test_the_columns_of_a_formula_must_agree_too():
    ask = {"maximize": "score", "minimize": "twice", "derive": ["once=lat", "twice=2*once"]}
    assert paretoq.compare({"old": table("200ms"), "new": table("0.1 s")}, **ask).best == "new"
    with pytest.raises(paretoq.InvalidInput, match='new has other units than old in "lat"'):
        paretoq.compare({"old": table("200ms"), "new": table("100")}, **ask)


@pytest.mark.parametrize(
    ("one", "other", "clashes"),
    [
        ({"x (%)": [85]}, {"x": [0.9]}, True),
        ({"x (%)": [85]}, {"x (%)": ["90%"]}, True),
        ({"x (USD)": [2]}, {"x (EUR)": [3]}, True),
        ({"x (USD)": [2]}, {"x": ["€3"]}, True),
        ({"x (%)": [85]}, {"x": [90]}, False),
        ({"x (%)": [0.5]}, {"x (%)": [2]}, False),
        ({"x (USD)": [2]}, {"x": ["$3"]}, False),
    ],
)
def test_a_sign_in_a_heading_counts(one, other, clashes):
    if clashes:
        with pytest.raises(paretoq.InvalidInput, match="has other units"):
            paretoq.compare(one, other, maximize="x")
    else:
        assert paretoq.compare(one, other, maximize="x").best == "set 1"


def test_a_bare_epsilon_that_no_share_could_be_is_in_per_cent():
    shares = {"x": ["90%", "89%"], "cost": [2, 1]}
    assert paretoq.front(shares, maximize="x", minimize="cost", epsilon={"x": 2}).indices == [1]
    assert paretoq.front(shares | {"x": ["90%", "80%"]}, maximize="x", minimize="cost", epsilon={"x": 2}).indices == [
        0,
        1,
    ]
    assert paretoq.hypervolume(shares, minimize="x", reference=1.1).warnings == []


def test_a_gap_in_a_reference_set_names_no_option_that_was_not_given():
    with pytest.raises(paretoq.InvalidInput, match=r'reference_set.*"lat": the cell is empty; .* take the row out$'):
        WAYS[1]("1", "")
