"""The number parser, columns and the strict JSON reader."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from paretoq_engine.exact.columns import BadCell, column_of
from paretoq_engine.exact.numbers import as_cell, canonical, exact, nearest_double
from paretoq_engine.exact.packing import pack_columns, unpack_columns
from paretoq_engine.exact.rows import columns_of
from paretoq_specs import jsontext, strict_json
from paretoq_specs.cells import check_cell
from paretoq_specs.errors import BadInput, InvalidInput, LimitExceeded, MalformedRequest
from paretoq_specs.limits import Limits
from tests import oracles
from tests.unit.tool_inputs import EXTREME, ORDINARY, close, seeded

LIMITS = Limits()
seeded_run = settings(
    derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)

doubles = st.floats(allow_nan=False, allow_infinity=False)
decimals = st.builds(
    "{}.{}{}".format,
    st.integers(-(10**9), 10**9),
    st.integers(0, 10**12),
    st.sampled_from(["", "e5", "E-99", "e+099", "e-330", "e400"]),
)
fractions = st.builds("{}/{}".format, st.integers(), st.integers(1, 10**30))
near_numbers = st.text("0123456789" * 2 + "+-.eE/_ \n\N{ARABIC-INDIC DIGIT ONE}naif", max_size=7)
KINDS = [
    doubles,
    doubles.map(repr),
    doubles.map("{:.17g}".format),
    st.integers() | doubles,
    decimals,
    decimals | fractions | doubles,
]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (0.1, Fraction(1, 10)),
        (1e23, 10**23),
        (10**18 + 1, 10**18 + 1),
        ("2/6", Fraction(1, 3)),
        ("-.5E+1", -5),
        ("+7.", 7),
        ("1e-400", Fraction(1, 10**400)),
        ("9" * 128, 10**128 - 1),
    ],
)
def test_what_a_cell_means(cell, value):
    check_cell(cell, LIMITS)
    assert exact(cell) == value


@seeded_run
@given(st.one_of(KINDS), st.one_of(KINDS))
def test_values_are_written_back_exactly(first, second):
    assert exact(first) == oracles.value(first)
    for value in (exact(first), exact(first) - exact(second)):
        assert oracles.value(json.loads(jsontext.dumps(as_cell(value)))) == value
        assert canonical(value) == str(value)


def test_canonical_has_no_limit_on_digits():
    assert canonical(Fraction(10**5000, 3)) == "1" + "0" * 5000 + "/3"


@seeded_run
@given(st.one_of([st.lists(kind, max_size=6) for kind in KINDS]))
@example(["9007199254740993", "0.5"])
@example([2**53 + 1, 0.5])
@example(["5e-324", "4.9e-324"])
def test_columns_hold_their_cells_exactly(cells):
    values, built = list(map(oracles.value, cells)), column_of(cells, LIMITS)
    for column in (built, *unpack_columns(pack_columns([built, built]))):
        assert [column.exact(row) for row in range(len(column))] == values
        assert column.doubles.tolist() == list(map(nearest_double, values))
        assert (column.keys[:, None] < column.keys).tolist() == [[a < b for b in values] for a in values]


@settings(seeded_run, max_examples=500)
@given(near_numbers)
@example("1e401")
@example("1_0")
@example("\ud800")
def test_a_column_refuses_exactly_what_the_parser_does(text):
    try:
        check_cell(text, LIMITS)
    except InvalidInput:
        with pytest.raises(BadCell) as bad:
            column_of(["1", text], LIMITS)
        assert bad.value.row == 1
    else:
        assert column_of(["1", text], LIMITS).exact(1) == Fraction(text)


def test_column_arithmetic():
    for rng in seeded(400):
        pool = rng.choice(ORDINARY + EXTREME)
        cells = rng.choices(pool, k=6)
        column, values = column_of(cells, LIMITS), list(map(oracles.value, cells))
        origin, other = map(oracles.value, rng.choices(pool, k=2))
        assert column.compare(origin).tolist() == [(value > origin) - (value < origin) for value in values]
        shift = other - origin
        assert column.places(shift, "left").tolist() == [
            sum(x < value + shift for x in set(values)) for value in values
        ]
        assert column.places(shift, "right").tolist() == [
            sum(x <= value + shift for x in set(values)) for value in values
        ]
        if span := max(*values, origin) - min(*values, origin):
            scaled = column.scaled(origin, span)
            assert all(close(found, (value - origin) / span) for found, value in zip(scaled, values, strict=True)), (
                cells
            )


@pytest.mark.parametrize("dtype", ["i1", ">i4", "i8", "u8", "f4", ">f8", "O"])
def test_an_arrays_cells_mean_what_they_print(dtype):
    array = np.array([[1, 0.1], [100, 0]]).astype(dtype)
    if dtype in ("i8", "u8", "O"):
        array[1, 1] = 2**62 + 1
    columns = columns_of(array, 2, LIMITS)
    assert [[column.exact(row) for column in columns] for row in range(2)] == [
        [Fraction(str(cell)) for cell in row] for row in array
    ]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[1,]",
        b'{"a":1,"b":{"c":1,"\\u0063":2}}',
        b"[NaN]",
        b"[-Infinity]",
        b'"\xff"',
        b'"\xed\xa0\x80"',
        b'"\\ud800"',
        b'{"\\uDFFF":1}',
        b'{"\\ud800":1e999}',
        b"[" * 33 + b"]" * 33,
        b'{"a":' * 33 + b"1" + b"}" * 33,
        b'["\\\\",' * 33 + b"1" + b"]" * 33,
        b'["]",' * 33 + b"1" + b"]" * 33,
        b"[" * 100_000,
        b"[" * 100_000 + b"]" * 100_000,
        b"[[]," * 100_000,
        b'{"%b":1,"%b":1}' % (b"k" * 10**6, b"k" * 10**6),
    ],
    ids=lambda body: ascii(body[:24]),
)
def test_malformed_json(body):
    with pytest.raises(MalformedRequest) as refusal:
        strict_json.parse(body, LIMITS)
    assert len(refusal.value.detail) < 200


@pytest.mark.parametrize(
    "number",
    [
        b"1e999999999",
        b"1E+401",
        b"1e-401",
        b"1e309",
        b"1" * 129,
        b"7" * 10**6,
        b"0." + b"3" * 10**6,
        b"1e" + b"9" * 10**6,
    ],
    ids=lambda number: f"{number[:12].decode()}, {len(number)} bytes",
)
def test_numbers_beyond_the_limits(number):
    with pytest.raises(LimitExceeded) as refusal:
        strict_json.parse(b'{"rows":[[1,%b]]}' % number, LIMITS)
    assert refusal.value.errors[0]["pointer"] == "/rows/0/1"
    assert len(refusal.value.detail) < 200


@pytest.mark.parametrize(
    "body",
    [
        b"[" * 32 + b"]" * 32,
        b"[" * 31 + b"[],{}" + b"]" * 31,
        b'["' + b"[{" * 100 + b'\\"' + b"[" * 100 + b'"]',
        b'["\\ud83d\\ude00", "\\\\ud800", "1e999999"]',
        b"\xef\xbb\xbf[1]",
        b"[" + b"9" * 128 + b",1e308,18446744073709551617]",
    ],
    ids=lambda body: ascii(body[:36]),
)
def test_json_just_inside_the_rules(body):
    assert strict_json.parse(body, LIMITS) == json.loads(body)


brackets = st.text('[]{}"\\e0', max_size=5)
documents = st.recursive(
    st.none() | st.integers() | doubles | brackets,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(brackets, inner, max_size=3),
    max_leaves=8,
)


def depth(node):
    if not isinstance(node, dict | list):
        return 0
    return 1 + max(map(depth, node.values() if isinstance(node, dict) else node), default=0)


@seeded_run
@given(documents)
def test_the_depth_limit_is_exact_whatever_the_strings_hold(document):
    assert jsontext.loads(jsontext.dumps(document)) == document
    while depth(document) < 32:
        document = [document, "]"]
    assert strict_json.parse(json.dumps(document).encode(), LIMITS) == document
    with pytest.raises(MalformedRequest, match="32 levels"):
        strict_json.parse(json.dumps([document]).encode(), LIMITS)


def test_any_bytes_are_refused_or_read_as_a_plain_parser_would():
    pieces = [*(bytes([byte]) for byte in b'[[]]{}"",,:\\-.e019\xff'), b"e999", b'"a":', b"\\ud800", b"NaN", b"9" * 130]
    read = 0
    for rng in seeded(5000):
        body = b"".join(rng.choices(pieces, k=rng.randint(1, 6)))
        try:
            document = strict_json.parse(body, LIMITS)
        except BadInput as refusal:
            assert len(refusal.detail.encode()) < 300
        else:
            read += 1
            assert document == json.loads(body) == jsontext.loads(jsontext.dumps(document))
    assert read > 50
