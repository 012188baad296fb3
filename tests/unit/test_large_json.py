"""A body read in slices gives what it gives when read whole. Blocks of a few bytes stand in for long bodies."""

import json

import pytest

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import check
from paretoq_specs import catalog, jsontext, strict_json
from paretoq_specs.errors import BadInput, InvalidInput, MalformedRequest
from paretoq_specs.large_json.lazy import LazyJson, fully_parsed, sorted_json
from paretoq_specs.large_json.parsing import parse_lazily
from paretoq_specs.limits import Limits
from paretoq_tables.uploads import columns_of_csv
from tests.mutants import mutants
from tests.refusals import REFUSALS
from tests.unit.test_tool_checks import STARTS
from tests.unit.tool_inputs import seeded

LIMITS = Limits(max_json_depth=8)
LEAVES = [0, -1.5, 10**30, None, True, "", "a,b", '"]}', "\\", '\\"[', "é\u2028\U0001f600", "x" * 40]


def any_value(rng, depth):
    if not depth or rng.random() < 0.25:
        return rng.choice(LEAVES)
    members = [any_value(rng, depth - 1) for _ in range(rng.choice([0, 1, 1, 2, 5]))]
    return members if rng.random() < 0.5 else {f"{rng.choice(LEAVES)}{at}": each for at, each in enumerate(members)}


def any_text(rng):
    style = rng.choice([{}, {"indent": 1}, {"separators": (",", ":"), "ensure_ascii": False}])
    return json.dumps(any_value(rng, 5), **style).encode()


def outcome(read):
    try:
        return read()
    except BadInput as error:
        return type(error), error.detail


def test_good_text_reads_writes_and_fingerprints_the_same():
    long = 0
    for rng in seeded(400):
        text = rng.choice([b"", b"\xef\xbb\xbf", b" \n"]) + any_text(rng)
        found, expected = parse_lazily(text, LIMITS, rng.choice([3, 8, 30])), json.loads(text)
        long += isinstance(found, LazyJson)
        assert fully_parsed(found) == json.loads(written := jsontext.dumps(found)) == expected
        assert len(written.decode().splitlines()) == 1
        assert "".join(sorted_json(found)) == json.dumps(expected, sort_keys=True)
    assert long > 100


@pytest.mark.slow
def test_broken_text_is_refused_exactly_when_it_would_be_whole():
    refused = 0
    for rng in seeded(1500):
        text = bytearray(any_text(rng))
        at = rng.randrange(len(text))
        text[at : at + rng.choice([0, 1, 1, 9999])] = rng.choice([b"", b",", b"[", b"]", b"{", b"}", b'"', b"\\", b":"])
        whole_way = outcome(lambda text=bytes(text): [strict_json.parse(text, LIMITS)])
        sliced = outcome(
            lambda text=bytes(text), rng=rng: [fully_parsed(parse_lazily(text, LIMITS, rng.choice([3, 8, 30])))]
        )
        refused += isinstance(whole_way, tuple)
        assert sliced == whole_way or sliced[0] is whole_way[0] is MalformedRequest, text
    assert 500 < refused < 1450


@pytest.mark.parametrize(
    "text",
    [
        '{"a": [[1, 2], [3, 4]],\n "é": [[5, 6], [7, 8], [9 0]]}',
        '{"a": [[1, 2], [3, 4], [5, 6]] "b": 1}',
        '{"a": [[1, 2], [3, 4], [5, 6],], "b": 1}',
        '{"a": [[1, 2], [3, 4], [5, 6]}, "b": 1}',
        '{"a": [[1, 2], [3, 4], [5, 6]]}]',
        '{"a": [[1, 2], [3, 4], [5, 6], [7, 1e999]]}',
        '{"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6, "a": 7}',
        '{"a": [[1, 2], [3, 4], [5, NaN]]}',
        '{"a": [[1, 2], [3, 4], [5, "\\ud800"]]}',
        "[" * 9 + "]" * 9,
    ],
)
def test_a_fault_is_named_in_the_same_words_and_place(text):
    expected = outcome(lambda: strict_json.parse(text.encode(), LIMITS))
    assert issubclass(expected[0], BadInput)
    assert [outcome(lambda block=block: parse_lazily(text.encode(), LIMITS, block)) for block in range(3, 20)] == [
        expected
    ] * 17


def answer(tool, version, document):
    try:
        return json.loads(jsontext.dumps(check(tool, version, document(), Limits()).run(SolverContext())))
    except InvalidInput as error:
        return error.code, sorted(fault["pointer"] for fault in error.errors)[:1]


@pytest.mark.parametrize(("tool", "version", "start"), STARTS)
def test_a_tool_gives_the_same_answer_or_the_same_refusal(tool, version, start):
    refusals = [case[2] for case in REFUSALS if case[:2] == (tool, version)]
    for document in [start, *refusals, *mutants(start, catalog.manifest(tool, version)["input_schema"], 30)]:
        if len(text := json.dumps(document).encode()) < 2000:
            sliced = answer(tool, version, lambda text=text: parse_lazily(text, Limits(), 12))
            expected = answer(tool, version, lambda text=text: strict_json.parse(text, Limits()))
            may_have_two_faults = document not in refusals and type(sliced) is type(expected) is tuple
            assert sliced == expected or may_have_two_faults, document


def test_a_long_csv_keeps_its_digits_and_its_row_numbers():
    lines = b"x,y\n" + b"0.1,2\n" * 60_000
    [x, _] = columns_of_csv(lines + b"1/3,2\n", Limits())
    assert (len(x), str(x.exact(0)), str(x.exact(60_000))) == (60_001, "1/10", "1/3")
    with pytest.raises(InvalidInput, match="/rows/60000/1: row 60000, column 1"):
        columns_of_csv(lines + b"1,two\n", Limits())
