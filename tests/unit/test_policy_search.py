"""Each kind of policy against brute force in fractions, and how true its held-out figures are."""

import random
from fractions import Fraction

import numpy as np
import pytest

import paretoq
from paretoq_engine.measures.combining.held_out import splits_of
from paretoq_engine.measures.combining.search import Searches
from paretoq_engine.solvers.combining.goals import Goal, Limit
from paretoq_engine.solvers.combining.shares import best_shares
from paretoq_engine.tools import check
from paretoq_specs.limits import Limits
from tests import combining
from tests import policy_oracles as brute

TOOL = "policies-combine", "1.0.0"
NAMES = ["score", "cost", "latency"]
SIGNS = [-1, 1, 1]
ADDS_UP = [False, True, True]


def fails(result):
    return result[0] < Fraction(1, 2)


def small_runs(chance, size, count, most_repeats=1):
    """By candidate and case. There are many ties, and costs that differ only beyond what a double holds."""

    def result():
        cost = Fraction(chance.randint(1, 9), 10) + Fraction(chance.randint(0, 1), 10**25)
        return Fraction(chance.randint(0, 3), 3), cost, Fraction(chance.randint(1, 3))

    return {
        f"m{at}": [[result() for _ in range(chance.randint(1, most_repeats))] for _ in range(count)]
        for at in range(size)
    }


def some_limits(chance):
    limits = [(1, Fraction(chance.randint(3, 9), 10), 1), (2, Fraction(chance.randint(4, 7), 2), 1)]
    return chance.sample([*limits, (0, Fraction(chance.randint(3, 8), 10), -1)], chance.randint(0, 2))


def order_under(limits):
    return sorted(range(3), key=lambda at: at in [limit[0] for limit in limits])


def document_of(runs, limits, groups):
    rows = [(name, case, result) for name, own in runs.items() for case, each in enumerate(own) for result in each]
    return {
        "criteria": [{"name": name, "direction": "maximize" if name == "score" else "minimize"} for name in NAMES],
        "rows": [list(map(str, result)) for _, _, result in rows],
        "candidates": [name for name, _, _ in rows],
        "cases": [case for _, case, _ in rows],
        "constraints": [{"criterion": at, "max" if side > 0 else "min": str(value)} for at, value, side in limits],
        "route_by": {"name": "group", "values": [groups[case] for _, case, _ in rows]},
        "escalate_if": {"test": "score < 0.5", "rows": [at for at, row in enumerate(rows) if fails(row[2])]},
    }


def exact_search(document):
    request = check(*TOOL, document, Limits()).request
    return Searches(request.outcomes(), request.kinds).exact(), request.goal


@pytest.mark.parametrize("seed", range(60))
def test_a_single_a_mixture_and_a_cascade_equal_brute_force(seed):
    chance = random.Random(seed)
    runs = small_runs(chance, chance.randint(1, 4), chance.randint(2, 5), most_repeats=1 + seed % 3)
    limits = some_limits(chance)
    search, goal = exact_search(document_of(runs, limits, "aaaaa"))
    singles = [brute.cascade_mean([name], runs, fails, ADDS_UP) for name in runs]

    def mean_of(policy):
        if policy.kind == "cascade":
            return brute.cascade_mean([f"m{at}" for at in policy.steps], runs, fails, ADDS_UP)
        assert sum(policy.default.values()) == 1
        return brute.blend(policy.default.values(), [singles[at] for at in policy.default])

    every = {
        "single": singles,
        "mixture": list(brute.corners(singles, limits)),
        "cascade": [brute.cascade_mean(steps, runs, fails, ADDS_UP) for steps in brute.cascades(runs)],
    }
    for kind, means in every.items():
        policy, is_within_limits = search.best(kind, goal)
        expected = brute.best(means, order_under(limits), SIGNS, limits)
        assert (mean_of(policy) if is_within_limits else None) == expected, kind


@pytest.mark.parametrize("seed", range(40))
def test_the_shares_of_several_groups_equal_brute_force(seed):
    chance = random.Random(seed)
    limits = some_limits(chance)
    groups, size = (2, 3) if len(limits) > 1 else (3, 3)
    parts = [
        [tuple(cell / groups for cell in each[0]) for each in own] for own in small_runs(chance, groups, size).values()
    ]
    order = order_under(limits)
    goal = Goal(SIGNS, order, [Limit(*limit) for limit in limits])

    by_group, is_within_limits = best_shares(np.array(parts, object).transpose(2, 0, 1), goal)

    assert all(sum(shares.values()) == 1 and min(shares.values()) > 0 for shares in by_group)
    chosen = [(share, parts[group][at]) for group, shares in enumerate(by_group) for at, share in shares.items()]
    found = brute.blend(*zip(*chosen, strict=True))
    expected = brute.best(brute.corners(brute.assignments(parts), limits), order, SIGNS, limits)
    assert (found if is_within_limits else None) == expected


@pytest.mark.parametrize("seed", range(15))
def test_a_route_between_groups_without_noise_equals_brute_force(seed):
    chance = random.Random(seed)
    typical = small_runs(chance, 3, 2)
    limits = [(1, Fraction(chance.randint(4, 7), 10), 1)]
    runs = {name: [first] * 20 + [second] * 30 for name, (first, second) in typical.items()}
    weights = {"a": Fraction(2, 5), "b": Fraction(3, 5)}
    parts = {
        group: {name: brute.blend([weight], own[at]) for name, own in typical.items()}
        for at, (group, weight) in enumerate(weights.items())
    }
    corners = brute.corners(brute.assignments([own.values() for own in parts.values()]), limits)
    expected = brute.best(corners, order_under(limits), SIGNS, limits)

    route = paretoq.solve(*TOOL, document_of(runs, limits, "a" * 20 + "b" * 30))["alternatives"]["route"]

    assert route["feasible"] == (expected is not None)
    if expected:
        assert list(route["estimate"].values()) == pytest.approx(list(map(float, expected)))


def test_a_small_group_follows_the_whole_and_a_large_one_its_own_results():
    chances = np.array([[0.9, 0.9, 0.9, 0.6], [0.7, 0.7, 0.7, 0.7]])
    results = combining.World(chances, np.ones(2)).results(4000, 0)
    lucky = {"candidate": ["m0", "m1"], "case": [-1, -1], "group": ["rare"] * 2, "score": [0, 1], "cost": [1, 1]}
    together = {name: [*results[name], *lucky[name]] for name in results}

    routes = paretoq.combine(together, maximize="score", route_by="group").policy["routes"]

    assert routes == {"g0": {"m0": 1}, "g1": {"m0": 1}, "g2": {"m0": 1}, "g3": {"m1": 1}, "rare": {"m0": 1}}


def test_a_cluster_is_held_out_whole():
    document = document_of(small_runs(random.Random(0), 2, 60), [], "ab" * 30)
    document["clusters"] = [case // 4 for case in document["cases"]]
    outcomes = check(*TOOL, document, Limits()).request.outcomes()
    for split in splits_of(outcomes, 0):
        assert len(set(zip(outcomes.units, split, strict=True))) == 15
        assert len(set(split)) == 10


def test_among_candidates_that_are_alike_luck_is_no_gain():
    results = [combining.combined(combining.alike(), 300, seed, at_most={"cost": 2}) for seed in range(30)]
    assert sum(result.policy["kind"] != "single" for result in results) <= 1
    # On the cases that it was picked on, the best of the ten scores about 0.74.
    assert np.mean([result.estimate["score"] for result in results]) == pytest.approx(0.7, abs=0.012)


def test_intervals_hold_the_truth_and_real_gains_are_taken():
    held = []
    for seed in range(10):
        world = combining.varied(seed, size=6)
        result = combining.combined(world, 1000, seed, at_most={"cost": 1}, escalate_if="score = 0")
        assert world.truth(result.policy)["score"] > world.truth(result.alternatives["single"]["policy"])["score"]
        for entry in result.alternatives.values():
            truth = world.truth(entry["policy"])
            held += [low <= truth[name] <= high for name, (low, high) in entry["intervals"].items()]
            assert np.ptp(entry["intervals"]["score"]) < 0.12
    assert np.mean(held) >= 0.9


def test_at_the_edge_of_a_bound_the_score_is_that_of_the_policy_that_is_given():
    """Whenever its one long case is held out, the dear candidate seems to fit."""
    dear_costs = [0.9] * 99 + [15]
    results = {
        "candidate": ["cheap"] * 100 + ["dear"] * 100,
        "case": [*range(100)] * 2,
        "score": [0, 1] * 50 + [1] * 100,
        "cost": [0.5] * 100 + dear_costs,
    }
    single = paretoq.combine(results, **combining.CRITERIA, at_most={"cost": 1}).alternatives["single"]
    assert single["policy"]["candidate"] == "cheap"
    assert single["estimate"]["score"] == pytest.approx(0.5, abs=0.02)


def test_groups_of_one_case_are_still_dealt_by_the_seed():
    document = document_of(small_runs(random.Random(0), 2, 30), [], list(map(str, range(30))))
    first, second, _ = splits_of(check(*TOOL, document, Limits()).request.outcomes(), 0)
    assert (first != second).any()
