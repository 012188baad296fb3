"""Numbers as text output shows them."""

import random
import re
from fractions import Fraction

import pytest

import paretoq
from paretoq_specs.digits import amount, amounts, in_full_if_short, percentage
from tests import command_line


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (amount(0.9995, 3), "0.9995"),
        (amount(99.996, 4), "99.996"),
        (amount(1, 3), "1"),
        (amount(1234567.8, 3), "1234568"),
        (percentage(0.9995), "99.95%"),
        (percentage(0.0004), "0.04%"),
        (percentage(1.0), "100%"),
        (in_full_if_short("62/75"), "0.826667"),
        (in_full_if_short("1234.56789"), "1234.56789"),
        (in_full_if_short(2 * 10**18 + 1), "2.000000000000000001e+18"),
    ],
)
def test_single_numbers(shown, expected):
    assert shown == expected


@pytest.mark.parametrize("seed", range(30))
def test_numbers_look_equal_only_if_they_are_and_keep_their_order(seed):
    chance = random.Random(seed)
    values = sorted(Fraction(2, 3) + Fraction(chance.randint(-5, 5), 10 ** chance.randint(1, 20)) for _ in range(8))
    shown = list(map(Fraction, amounts(values, 3)))
    assert len(set(shown)) == len(set(values))
    assert shown == sorted(shown)


def by_case(**scores):
    return [
        {"name": name, "case": case, "score": score, "cost": len(name)}
        for name, own in scores.items()
        for case, score in enumerate(own)
    ]


def test_means_that_differ_look_different_in_a_table():
    rows = by_case(a=[0.1, 0.2, 0.7], bb=[0.1, 0.2, 0.700000003])
    text = str(paretoq.front(rows, candidate="name", case="case", maximize="score", minimize="cost"))
    assert re.findall(r"0\.3\d+", text) == ["0.333333334", "0.333333333"]


def test_no_command_shows_a_mean_with_all_its_digits():
    rows = by_case(a=[0.1, 0.2, 0.7], bb=[0.1, 0.3, 0.7])
    averaged = [{"name": "a", "score": 1 / 3, "cost": 2 / 3}, {"name": "b", "score": 2 / 3, "cost": 5 / 3}]
    results = [
        paretoq.knapsack(rows, candidate="name", case="case", weight="cost", value="score", capacity=2),
        paretoq.front(averaged, maximize="score", minimize="cost"),
        paretoq.check(averaged, baseline="a", challenger="b", maximize="score"),
    ]
    assert not re.findall(r"\d{8}", "".join(map(str, results)))


def test_a_shell_completes_commands_and_flags(monkeypatch):
    monkeypatch.setenv("_PARETOQ_COMPLETE", "complete_bash")
    for words, expected in (("paretoq comb", ["combine"]), ("paretoq front --max", ["--max"])):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert command_line.run().stdout.split() == expected
