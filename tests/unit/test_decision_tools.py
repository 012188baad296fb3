"""candidates-choose, fronts-compare and objectives-evaluate against brute force."""

from fractions import Fraction

import numpy as np
import pytest

from paretoq_specs.errors import LimitExceeded
from tests import oracles
from tests.unit.tool_inputs import ORDINARY, close, minimised, seeded, solved, table

CHOOSE, COMPARE = ("candidates-choose", "1.0.0"), ("fronts-compare", "1.0.0")


def constrained(rng, **shape):
    document = table(rng, least=1, **shape) | {"count": rng.randint(1, 4), "constraints": []}
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        at = rng.randrange(len(document["criteria"]))
        bound = rng.choice([rng.choice(document["rows"])[at]] * 3 + [0, "1e400", "-1e400"])
        document["constraints"].append({"criterion": at, rng.choice(["min", "max"]): bound})
    return document


def misses(document, row):
    gaps = []
    for constraint in document["constraints"]:
        cell = oracles.value(document["rows"][row][constraint["criterion"]])
        gap = (
            oracles.value(constraint["min"]) - cell if "min" in constraint else cell - oracles.value(constraint["max"])
        )
        gaps += [(constraint["criterion"], gap)] * (gap > 0)
    return gaps


def candidates(document):
    """All points, the feasible rows, and the first copies on their front."""
    points = oracles.points(document["criteria"], document["rows"])
    feasible = [row for row in range(len(points)) if not misses(document, row)]
    front = [feasible[at] for at in oracles.front([points[row] for row in feasible])]
    return points, feasible, [row for row in front if points.index(points[row]) == row]


def gaps_of(listed):
    return [(gap["criterion"], oracles.value(gap["by"])) for gap in listed]


@pytest.mark.parametrize("method", ["weights", "knee", "lexicographic"])
def test_choice_by_rank(method):
    for rng in seeded(80):
        document = constrained(rng, rows=12) | {"method": method}
        points, feasible, front = candidates(document)
        width, scaled = (
            len(points[0]),
            dict(zip(front, oracles.normalized([points[row] for row in front]), strict=True)),
        )
        if method == "weights":
            weights = document["weights"] = [1, *rng.choices([0, 1, 3], k=width - 1)]
            keys = {row: -sum(w * x for w, x in zip(weights, scaled[row], strict=True)) for row in front}
        elif method == "knee":
            keys = {row: (-sum(scaled[row]), sum((1 - x) ** 2 for x in scaled[row])) for row in front}
        else:
            order = document["order"] = rng.sample(range(width), rng.randint(1, width))
            keys = {row: ([points[row][at] for at in order], points[row]) for row in front}
        output = solved(*CHOOSE, document)
        assert output["selected_indices"] == sorted(front, key=keys.get)[: document["count"]], document
        assert (output["feasible_count"], output["front_size"]) == (len(feasible), len(front))
        assert [choice["index"] for choice in output["choices"]] == output["selected_indices"]
        for choice in output["choices"]:
            assert_explained(choice, points, front)


def assert_explained(choice, points, front):
    own, beside = points[choice["index"]], set()
    for d in range(len(own)):
        line = [row for _, _, row in sorted((points[row][d], points[row], row) for row in front)]
        at = line.index(choice["index"])
        beside |= set(line[max(at - 1, 0) : at + 2])
    assert [trade["index"] for trade in choice["neighbours"]] == sorted(beside - {choice["index"]})
    for trade in choice["neighbours"]:
        leads = list(enumerate(theirs - mine for theirs, mine in zip(points[trade["index"]], own, strict=True)))
        assert gaps_of(trade["gains"]) == [(at, lead) for at, lead in leads if lead > 0]
        assert gaps_of(trade["gives_up"]) == [(at, -lead) for at, lead in leads if lead < 0]


def test_nearest_misses():
    seen = 0
    for rng in seeded(400):
        document = constrained(rng)
        points, feasible, _ = candidates(document)
        if feasible:
            continue
        seen += 1
        spans = [max(column) - min(column) or 1 for column in zip(*points, strict=True)]
        totals = [sum(gap / spans[at] for at, gap in misses(document, row)) for row in range(len(points))]
        nearest = sorted(range(len(points)), key=totals.__getitem__)[:3]
        found = [(miss["index"], gaps_of(miss["misses"])) for miss in solved(*CHOOSE, document)["nearest_misses"]]
        assert found == [(row, misses(document, row)) for row in nearest], document
    assert seen > 30


def test_choice_by_hypervolume():
    for rng in seeded(80):
        document = constrained(rng, pools=ORDINARY, rows=12) | {"method": "hypervolume"}
        points, feasible, front = candidates(document)
        output, count = solved(*CHOOSE, document), min(document["count"], len(front))
        assert len(output["selected_indices"]) == count
        if not front:
            continue
        reference, corners = (
            oracles.automatic_reference([points[row] for row in feasible]),
            [points[row] for row in front],
        )
        volume = oracles.hypervolume([points[row] for row in output["selected_indices"]], reference)
        assert output["hypervolume"] == float(volume)
        if output["exact"]:
            assert volume == oracles.best_subset_volume(corners, reference, count), document
        else:
            assert len(reference) > 2
            assert output["selected_indices"] == [front[at] for at in oracles.greedy_subset(corners, reference, count)]


def test_the_best_subset_in_the_plane():
    for rng in seeded(80):
        size, count = rng.randint(2, 9), rng.randint(1, 5)
        rows = list(zip(sorted(rng.sample(range(14), size)), sorted(rng.sample(range(14), size))[::-1], strict=True))
        rng.shuffle(rows)
        output = solved(*CHOOSE, {"criteria": minimised(2), "rows": rows, "reference": [12, 13], "count": count})
        assert output["exact"]
        assert len(set(output["selected_indices"])) == min(count, size)
        best = oracles.best_subset_volume(rows, (12, 13), min(count, size))
        assert (
            output["hypervolume"]
            == best
            == oracles.hypervolume([rows[at] for at in output["selected_indices"]], (12, 13))
        )


def test_the_volume_that_must_fit_a_double_is_that_of_the_feasible_rows():
    document = {"criteria": minimised(3), "rows": [[10**120] * 3, [10**120 + 1] * 3], "method": "hypervolume"}
    assert solved(*CHOOSE, document)["hypervolume"] == 1.331
    with pytest.raises(LimitExceeded):  # one row is left, so the margin is a tenth of its values
        solved(*CHOOSE, document | {"constraints": [{"criterion": 0, "max": 10**120}]})
    document = {"criteria": minimised(1), "rows": [[0], [10], ["1e400"]], "method": "hypervolume"}
    assert solved(*CHOOSE, document | {"constraints": [{"criterion": 0, "max": 10}]})["hypervolume"] == 11


def test_comparison():
    tiny = [["1e-200", "2e-200", "5e-200", 0]]
    answered = 0
    for rng in seeded(200):
        whole = table(rng, rows=12, least=3, pools=tiny if rng.random() < 0.2 else ORDINARY)
        sets = [{"name": name, "rows": rng.choices(whole["rows"], k=rng.randint(1, 5))} for name in "abc"]
        document = {"criteria": whole["criteria"], "sets": sets[: rng.randint(1, 3)]}
        members = [oracles.points(whole["criteria"], member["rows"]) for member in document["sets"]]
        everyone = [point for member in members for point in member]
        joint, reference = {everyone[at] for at in oracles.front(everyone)}, oracles.automatic_reference(everyone)
        try:
            output = solved(*COMPARE, document)
        except LimitExceeded:
            continue
        answered += 1
        assert output["joint_front_size"] == len(joint)
        assert output["coverage"] == [[float(oracles.coverage(a, b)) for b in members] for a in members], document
        span = max(max(column) - min(column) for column in zip(*everyone, strict=True))
        volumes = [oracles.hypervolume(member, reference) for member in members]
        for found, member, volume in zip(output["sets"], members, volumes, strict=True):
            assert close(found["hypervolume"], volume), document
            assert found["rank"] == 1 + sum(other > volume * Fraction(1 + 1e-12) for other in volumes), document
            assert found["front_share"] == len(joint & set(member)) / len(joint)
            assert close(found["igd_plus"], oracles.igd_plus(member, joint), span), document
            assert close(found["additive_epsilon"], oracles.additive_epsilon(member, joint), span), document
    assert answered > 150


def test_comparison_of_large_arrays():
    line = np.arange(3000)[:, None] * [1, -1]
    sets = [{"name": "ahead", "rows": line}, {"name": "behind", "rows": line + np.array([0, 0.5])}]
    outputs = [solved(*COMPARE, {"criteria": minimised(2), "sets": sets}, threads) for threads in (1, 2, 3)]
    assert outputs[0] == outputs[1] == outputs[2]
    assert outputs[0]["coverage"] == [[1, 1], [0, 1]]
    figures = [
        [found[key] for key in ("rank", "igd_plus", "additive_epsilon", "front_share")] for found in outputs[0]["sets"]
    ]
    assert figures == [[1, 0, 0, 1], [2, 0.5, 0.5, 0]]


def test_objectives():
    for rng in seeded(120):
        how, price = (
            rng.choice(["mean", "sum", "min", "max", "median", "p0", "p95", "p99.9", "p100"]),
            rng.choice([0, 0.03]),
        )
        document = {
            "cost_per_1k_tokens": price,
            "candidates": [random_candidate(rng, name) for name in "abcd"[: rng.randint(1, 4)]],
        }
        criteria = [{"direction": way} for way in ("maximize", "minimize", "minimize", "maximize")]
        expected = [oracles.objectives(c["runs"], c.get("cost_per_1k_tokens", price)) for c in document["candidates"]]
        weights = [5, 2, 2, 1]
        if rng.random() < 0.5:
            document["custom"] = [{"name": "peak", "direction": "minimize", "metric": "memory", "aggregate": how}]
            criteria, weights = criteria + minimised(1), [1] * 5
            for values, candidate in zip(expected, document["candidates"], strict=True):
                values["peak"] = oracles.aggregate([run["metrics"]["memory"] for run in candidate["runs"]], how)
        if rng.random() < 0.3:
            document["weights"], weights = {"cost": "3", "accuracy": 1}, [1, 0, 3, 0, 0][: len(weights)]
        scaled = oracles.normalized(oracles.points(criteria, [values.values() for values in expected]))
        output = solved("objectives-evaluate", "1.0.0", document, rng.randint(1, 3))["candidates"]
        for found, candidate, values, shares in zip(output, document["candidates"], expected, scaled, strict=True):
            assert found["id"] == candidate["id"]
            assert found["objectives"] == {name: float(value) for name, value in values.items()}, document
            assert found["total_cost"] == float(values["cost"] * len(candidate["runs"]))
            assert list(found["normalized"].values()) == [float(round(share, 4)) for share in shares], document
            fitness = sum(weight * share for weight, share in zip(weights, shares, strict=True)) / sum(weights)
            assert found["fitness"] == float(round(fitness, 4)), document


def random_candidate(rng, name):
    runs = [
        {
            "success": rng.random() < 0.6,
            "duration_ms": rng.choice([0, 0.1, 0.2, 1500, 10**18 + 1, 1e100]),
            "prompt_tokens": rng.choice([0, 80, 5.0, 2**53 - 1]),
            "completion_tokens": rng.randint(0, 3),
            "quality_score": rng.choice([0.1, 0.7, 0.9, 1, -4]),
            "metrics": {"memory": rng.choice([-1e100, 0.1, 3, 5e-324])},
        }
        for _ in range(rng.randint(1, 4))
    ]
    return {"id": name, "runs": runs} | ({"cost_per_1k_tokens": 0.5} if rng.random() < 0.3 else {})
