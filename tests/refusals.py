"""Inputs that a tool must refuse, as (tool, version, input, code, pointer). Each is plain JSON, and gives a 422."""

INVALID, LIMIT = "invalid_input", "limit_exceeded"

MIN = {"direction": "minimize"}
NAMED = [{"name": "accuracy", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
SCORE = {"name": "score", "direction": "maximize"}
TABLE = {"criteria": NAMED, "rows": [[1, 2], [3, 4]]}
RUN = {"success": True, "duration_ms": 10, "prompt_tokens": 1, "completion_tokens": 1, "quality_score": 0.5}
CANDIDATE = {"id": "terse", "runs": [RUN]}
PEAK = {"name": "peak", "direction": "minimize"}
SET = {"name": "before", "rows": [[1, 2]]}


def _cases(tool, version, valid, changes):
    """Each change is laid over a valid input. `...` takes a field away."""
    return [
        (tool, version, {key: value for key, value in (valid | change).items() if value is not ...}, code, pointer)
        for change, code, pointer in changes
    ]


def _items(*pairs):
    return {"items": [{"weight": weight, "value": value} for weight, value in pairs]}


_BAD_CELLS = [
    *((cell, INVALID) for cell in (None, True, "NaN", "Infinity", "-inf", "", " 1", "1\n", "1_0", "1,5", "1/0", [1])),
    *((cell, LIMIT) for cell in ("1e401", "1e-401", "1e999999999", "1" * 129)),
]
_ANY_TABLE = [
    ({"rows": [[1, 2], [3, None]]}, INVALID, "/rows/1/1"),
    ({"rows": [[1, 2], [3]]}, INVALID, "/rows/1"),
    ({"rows": [7]}, INVALID, "/rows/0"),
    ({"rows": {}}, INVALID, "/rows"),
    ({"rows": ...}, INVALID, "/rows"),
    ({"dataset": "absent"}, INVALID, "/rows"),
    ({"rows": ..., "dataset": "absent"}, INVALID, "/dataset"),
    ({"criteria": ...}, INVALID, "/criteria"),
    ({"criteria": []}, INVALID, "/criteria"),
    ({"criteria": [MIN, {"direction": "max"}]}, INVALID, "/criteria/1/direction"),
    ({"criteria": [PEAK, PEAK]}, INVALID, "/criteria/1/name"),
    ({"criteria": [MIN] * 31, "rows": [[0] * 31] * 2}, LIMIT, "/criteria"),
    ({"colour": "red"}, INVALID, "/colour"),
]
_ANY_EPSILON = [
    ({"epsilon": -1}, INVALID, "/epsilon"),
    ({"epsilon": [0]}, INVALID, "/epsilon"),
    ({"epsilon": [0, "wide"]}, INVALID, "/epsilon/1"),
    ({"epsilon": {"price": 1}}, INVALID, "/epsilon/price"),
]
_ANY_REFERENCE = [
    ({"reference": [0]}, INVALID, "/reference"),
    ({"reference": [0, "Infinity"]}, INVALID, "/reference/1"),
    ({"reference": {"cost": 9}}, INVALID, "/reference"),
    ({"reference": ["-1e200", "1e200"]}, LIMIT, "/reference"),
]
_ANY_KNAPSACK = [
    (_items((-1, 1)), INVALID, "/items/0/weight"),
    (_items((1.5, 1)), INVALID, "/items/0/weight"),
    (_items((True, 1)), INVALID, "/items/0/weight"),
    (_items((1, "1")), INVALID, "/items/0/value"),
    ({"items": [{"weight": 1}]}, INVALID, "/items/0/value"),
    ({"items": [{"weight": 1, "value": 1, "copies": 2}]}, INVALID, "/items/0/copies"),
    ({"capacity": -1}, INVALID, "/capacity"),
    ({"capacity": [1, 2]}, INVALID, "/capacity"),
    ({"capacity": ...}, INVALID, "/capacity"),
]

REFUSALS = [
    *_cases(
        "pareto-front-find",
        "1.0.0",
        {"criteria": [MIN], "rows": [["1"]]},
        [
            *(
                ({"rows": [[cell]]}, INVALID, "/rows/0/0")
                for cell in ("-0", "0/5", "3/1", "2/4", "1.5", "1\n", "01", "+1", 1)
            ),
            ({"rows": [["1", "2"]]}, INVALID, "/rows/0"),
            ({"rows": []}, INVALID, "/rows"),
            ({"rows": [["1"]] * 129}, LIMIT, "/rows"),
            ({"rows": [["1" * 129]]}, LIMIT, "/rows/0/0"),
            ({"criteria": [MIN] * 17}, LIMIT, "/criteria"),
            ({"epsilon": 1}, INVALID, "/epsilon"),
        ],
    ),
    *_cases(
        "pareto-front-find",
        "2.0.0",
        TABLE,
        [
            *_ANY_TABLE,
            *_ANY_EPSILON,
            *(({"rows": [["1", "2"], [cell, "4"]]}, code, "/rows/1/0") for cell, code in _BAD_CELLS),
            ({"witnesses": "no"}, INVALID, "/witnesses"),
        ],
    ),
    *_cases(
        "dominance-compare",
        "1.0.0",
        TABLE | {"pairs": [[0, 1]]},
        [
            *_ANY_TABLE,
            *_ANY_EPSILON,
            ({"pairs": [[0, 1], [0, 2]]}, INVALID, "/pairs/1/1"),
            ({"pairs": [[-1, 0]]}, INVALID, "/pairs/0/0"),
            ({"pairs": [[0]]}, INVALID, "/pairs/0"),
        ],
    ),
    *_cases("front-sort", "1.0.0", TABLE, [*_ANY_TABLE, ({"select": -1}, INVALID, "/select")]),
    *_cases(
        "hypervolume-compute",
        "1.0.0",
        TABLE,
        [
            *_ANY_TABLE,
            *_ANY_REFERENCE,
            ({"margin": -0.1}, INVALID, "/margin"),
            ({"seed": 1}, INVALID, "/seed"),
            ({"relative_error": 0.1}, INVALID, "/relative_error"),
            ({"method": "estimate", "relative_error": 0}, INVALID, "/relative_error"),
            ({"method": "estimate", "exact": True}, INVALID, "/exact"),
            ({"method": "estimate", "contributions": True}, INVALID, "/contributions"),
            ({"criteria": [MIN] * 11, "rows": [[0] * 11] * 17, "exact": True}, LIMIT, "/exact"),
            ({"rows": [[f"1/{10**100 + at}", 0] for at in range(60)], "exact": True}, LIMIT, "/exact"),
        ],
    ),
    *_cases(
        "candidates-choose",
        "1.0.0",
        TABLE,
        [
            *_ANY_TABLE,
            *_ANY_REFERENCE,
            ({"constraints": [{"criterion": "price", "max": 1}]}, INVALID, "/constraints/0/criterion"),
            ({"constraints": [{"criterion": 2, "max": 1}]}, INVALID, "/constraints/0/criterion"),
            ({"constraints": [{"criterion": 0}]}, INVALID, "/constraints/0"),
            ({"constraints": [{"criterion": 0, "min": 2, "max": 1}]}, INVALID, "/constraints/0"),
            ({"constraints": [{"criterion": 0, "min": "low"}]}, INVALID, "/constraints/0/min"),
            ({"count": 0}, INVALID, "/count"),
            ({"count": 1001}, LIMIT, "/count"),
            ({"method": "best"}, INVALID, "/method"),
            ({"method": "knee", "weights": [1, 1]}, INVALID, "/weights"),
            ({"weights": [0, 0]}, INVALID, "/weights"),
            ({"weights": [1, -1]}, INVALID, "/weights/1"),
            ({"order": ["price"]}, INVALID, "/order/0"),
        ],
    ),
    *_cases(
        "fronts-compare",
        "1.0.0",
        {"criteria": NAMED, "sets": [SET]},
        [
            *_ANY_REFERENCE,
            ({"sets": []}, INVALID, "/sets"),
            ({"sets": [SET, SET]}, INVALID, "/sets/1/name"),
            ({"sets": [SET | {"rows": []}]}, INVALID, "/sets/0/rows"),
            ({"sets": [SET, {"name": "after", "rows": [[1, None]]}]}, INVALID, "/sets/1/rows/0/1"),
            ({"sets": [SET | {"rows": [[0, 0], [0, "1e301"]]}]}, LIMIT, "/criteria/1"),
            ({"sets": [SET | {"name": str(at)} for at in range(101)]}, LIMIT, "/sets"),
        ],
    ),
    *_cases(
        "objectives-evaluate",
        "1.0.0",
        {"candidates": [CANDIDATE], "cost_per_1k_tokens": 0.01},
        [
            ({"candidates": [CANDIDATE | {"runs": []}]}, INVALID, "/candidates/0/runs"),
            ({"candidates": [CANDIDATE, CANDIDATE]}, INVALID, "/candidates/1/id"),
            (
                {"candidates": [CANDIDATE | {"runs": [RUN | {"duration_ms": -1}]}]},
                INVALID,
                "/candidates/0/runs/0/duration_ms",
            ),
            ({"candidates": [CANDIDATE | {"runs": [RUN | {"success": 1}]}]}, INVALID, "/candidates/0/runs/0/success"),
            ({"cost_per_1k_tokens": ...}, INVALID, "/candidates/0/cost_per_1k_tokens"),
            ({"weights": {"speed": 1}}, INVALID, "/weights/speed"),
            ({"weights": {"cost": 0}}, INVALID, "/weights"),
            ({"custom": [PEAK]}, INVALID, "/candidates/0/runs/0/metrics/peak"),
            ({"custom": [PEAK, PEAK]}, INVALID, "/custom/1/name"),
            ({"custom": [PEAK | {"name": "cost"}]}, INVALID, "/custom/0/name"),
            ({"custom": [PEAK | {"aggregate": "p101"}]}, INVALID, "/custom/0/aggregate"),
        ],
    ),
    *_cases(
        "knapsack-01-solve",
        "1.0.0",
        _items((1, 1)) | {"capacity": 1},
        [
            *_ANY_KNAPSACK,
            (_items(*[(1, 1)] * 100) | {"capacity": 5000}, LIMIT, "/capacity"),
            (_items(*[(1, 1)] * 101), LIMIT, "/items"),
            ({"capacity": 5001}, LIMIT, "/capacity"),
            (_items((1, 10**12 + 1)), LIMIT, "/items/0/value"),
            (_items((1, -(10**12) - 1)), LIMIT, "/items/0/value"),
            ({"tie_break": "lexicographic"}, INVALID, "/tie_break"),
        ],
    ),
    *_cases(
        "knapsack-01-solve",
        "2.0.0",
        _items((1, 1)) | {"capacity": 1},
        [
            *_ANY_KNAPSACK,
            (_items((2**53, 1)), LIMIT, "/items/0/weight"),
            (_items((1, 10**30)), LIMIT, "/items/0/value"),
            (_items(*[(2**53 - 1, 1)] * 223), LIMIT, "/items"),
            (_items(*[(1, 2**53 - 1)] * 223), LIMIT, "/items"),
            ({"capacity": 2 * 10**18 + 1}, LIMIT, "/capacity"),
            ({"tie_break": "first"}, INVALID, "/tie_break"),
        ],
    ),
    *_cases(
        "evaluations-plan",
        "1.0.0",
        TABLE | {"pool": {"candidates": ["a", "b"], "cases": [1, 2]}, "candidates": ["a", "b"], "cases": [1, "1"]},
        [
            ({"pool": {"candidates": ["a", "b"], "cases": [1, "1"]}}, INVALID, "/pool/cases/1"),
            ({"pool": {"candidates": ["a", "b", *range(500)], "cases": [1]}}, LIMIT, "/pool/candidates"),
            ({"candidates": ["a", "c"]}, INVALID, "/candidates/1"),
            ({"cases": [1]}, INVALID, "/cases"),
            ({"rows": [[1, 2], [3, 1e100]]}, LIMIT, "/criteria/1"),
            ({"criteria": [MIN, MIN | {"missing": [2]}]}, INVALID, "/criteria/1/missing"),
            ({"criteria": [MIN, MIN | {"scale": [1, 0]}]}, INVALID, "/criteria/1/scale"),
        ],
    ),
    *_cases(
        "policies-combine",
        "1.0.0",
        {"criteria": [SCORE], "rows": [[1]] * 4, "candidates": list("aabb"), "cases": [1, 2, 1, 2]},
        [
            ({"cases": [1]}, INVALID, "/cases"),
            ({"cases": [1, 2, 1, 3]}, INVALID, "/missing"),
            ({"cases": [1, 2, 3, 4], "missing": "shared"}, INVALID, "/missing"),
            ({"clusters": [1, 2, 2, 1]}, INVALID, "/clusters/2"),
            ({"route_by": {"name": "topic", "values": list("xyxx")}}, INVALID, "/route_by/values/3"),
            ({"escalate_if": {"test": "failed", "rows": [4]}}, INVALID, "/escalate_if/rows"),
            (
                {"criteria": [MIN | {"name": "x"}], "escalate_if": {"test": "?", "rows": []}},
                INVALID,
                "/criteria/0/adds_up",
            ),
            ({"criteria": [SCORE | {"missing": [0, 1, 2, 3]}]}, INVALID, "/criteria/0/missing"),
            ({"rows": [[1], [1], [1], [1e100]]}, LIMIT, "/criteria/0"),
            ({"policy": {"version": 1, "kind": "single"}}, INVALID, "/policy/candidate"),
            ({"policy": {"version": 1, "kind": "single", "candidate": "c"}}, INVALID, "/policy"),
            ({"policy": {"version": 1, "kind": "mixture", "shares": {"a": 0.5}}}, INVALID, "/policy/shares"),
            (
                {"policy": {"version": 1, "kind": "cascade", "steps": ["a"], "escalate_if": "?"}},
                INVALID,
                "/escalate_if",
            ),
        ],
    ),
    *_cases(
        "candidates-check",
        "1.0.0",
        {"criteria": [SCORE], "rows": [[1], [0]], "candidates": ["a", "b"], "baseline": "a", "challenger": "b"},
        [
            ({"baseline": "c"}, INVALID, "/baseline"),
            ({"challenger": "c"}, INVALID, "/challenger"),
            ({"challenger": "a"}, INVALID, "/challenger"),
            ({"rows": [[1]] * 3, "candidates": ["a", "b", "c"]}, INVALID, "/candidates/2"),
            ({"epsilon": 1}, INVALID, "/epsilon"),
            ({"epsilon": "100%"}, INVALID, "/epsilon"),
        ],
    ),
]
