"""Made-up evaluations whose true values are known, and how often the verdicts on them are wrong."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from paretoq_engine.measures.confidence import Evidence
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools import check
from paretoq_engine.tools.front_confidence_v1 import measured
from paretoq_specs.limits import Limits

quantile = np.vectorize(NormalDist().inv_cdf)


@dataclass(frozen=True)
class Setting:
    """`gap` spreads the candidates' true values: 0 ties them all. A kind is one of `KINDS`."""

    kind: str
    candidates: int
    cases: int
    gap: float

    def draw(self, random):
        """A tool's input, and each candidate's true values as costs."""
        shape, places = (self.candidates, self.cases), np.linspace(0, self.gap, self.candidates)
        clusters = np.arange(self.cases) // 10
        if self.kind == "clustered":  # of unequal sizes, and each suits some candidates better than others
            clusters = np.sort(
                random.integers(max(1, self.cases // 10), size=self.cases) ** 2 // max(1, self.cases // 30)
            )

        def normal():
            own = random.normal(size=shape)
            if self.kind == "clustered":
                own = (own + random.normal(size=(self.candidates, clusters.max() + 1))[:, clusters]) / 2**0.5
            return own if self.kind == "unpaired" else (own + random.normal(size=self.cases)) / 2**0.5

        columns = KINDS[self.kind](normal, places[:, None], random)
        input = {
            "criteria": [criterion for criterion, _, _ in columns],
            "rows": np.column_stack([np.broadcast_to(values, shape).ravel() for _, values, _ in columns]) * 1.0,
            "candidates": np.repeat(range(self.candidates), self.cases).tolist(),
        }
        if self.kind != "unpaired":
            input["cases"] = list(range(self.cases)) * self.candidates
        if self.kind == "clustered":
            input["clusters"] = clusters.tolist() * self.candidates
        signs = [1 if criterion["direction"] == "minimize" else -1 for criterion, _, _ in columns]
        return input, np.column_stack([true.ravel() for _, _, true in columns]) * signs


def passes(normal, rates):
    return {"direction": "maximize"}, normal() < quantile(rates), rates


def lognormal(normal, means, sigma, aggregate="mean"):
    """`means` are the true means, or the true percentiles."""
    shift = sigma**2 / 2 if aggregate == "mean" else sigma * quantile(float(aggregate[1:]) / 100)
    return {"direction": "minimize", "aggregate": aggregate}, means * np.exp(sigma * normal() - shift), means


def price(places, random):
    prices = random.permutation(len(places))[:, None] + 2.0
    return {"direction": "minimize"}, prices, prices


def two_noisy(normal, places, random):
    return [passes(normal, 0.5 + 0.4 * places), lognormal(normal, 1 + 2 * random.permutation(places), 0.5)]


def alternately(places, first, second):
    return np.resize([first, second], places.shape)


def pareto(normal, means, shapes):
    uniform = np.vectorize(NormalDist().cdf)(normal())
    return {"direction": "minimize"}, means * (shapes - 1) / shapes * uniform ** (-1 / shapes), means


def steps(normal, places):
    """Whole numbers, whose median lies next to a step."""
    return (
        {"direction": "minimize", "aggregate": "median"},
        3 + np.floor(normal() + places + 0.02),
        3 + np.floor(places + 0.02),
    )


KINDS = {
    "binary": lambda normal, places, _: [passes(normal, 0.5 + 0.4 * places)],
    "binary, price": lambda normal, places, random: [passes(normal, 0.5 + 0.4 * places), price(places, random)],
    "near-perfect": lambda normal, places, random: [passes(normal, 0.99 - 0.1 * places), price(places, random)],
    "two noisy": two_noisy,
    "unpaired": two_noisy,
    "clustered": lambda normal, places, _: [passes(normal, 0.5 + 0.4 * places)],
    # The hard case: the dearer candidate's cost is in a tail that a small sample misses.
    "log-normal": lambda normal, places, _: [lognormal(normal, 1 + 2 * places, alternately(places, 0.5, 1.5))],
    "Pareto": lambda normal, places, _: [pareto(normal, 1 + 2 * places, alternately(places, 10, 2.1))],
    "median": lambda normal, places, _: [lognormal(normal, 1 + 2 * places, alternately(places, 0.5, 1.5), "p50")],
    "p95": lambda normal, places, _: [lognormal(normal, 1 + 2 * places, alternately(places, 0.5, 1.5), "p95")],
    "median of steps": lambda normal, places, _: [steps(normal, places)],
}


def verdicts_of(input):
    """The tool's verdicts alone: for each candidate None, -1 for on the front, or who beats it."""
    request = check("front-confidence", "1.0.0", input, Limits()).request
    evidence = Evidence(measured(request), [Epsilon()] * len(input["criteria"]), 0.05, SolverContext())
    return [
        None if each.growth > 1 else each.rival if each.beaten else -1 for each in evidence.verdicts(forecast=False)
    ]


def by_pairwise_tests(input):
    """What a paired 95% test of each pair would say, on one maximised criterion."""
    values = input["rows"].reshape(input["candidates"][-1] + 1, -1)
    gaps = values[:, None] - values
    ahead = gaps.mean(axis=2) > 1.96 * gaps.std(axis=2, ddof=1) / values.shape[1] ** 0.5
    return [int(column.argmax()) if column.any() else None for column in ahead.T]


def rates(draw, runs, judge=verdicts_of):
    """The share of runs with a wrong verdict, and the share of verdicts that are decided."""
    wrong, decided = 0, []
    for seed in range(runs):
        input, true = draw(np.random.default_rng(seed))
        beats = (true[:, None] <= true).all(axis=2) & (true[:, None] < true).any(axis=2)
        said = list(enumerate(judge(input)))
        wrong += any(beats[:, at].any() if by < 0 else not beats[by, at] for at, by in said if by is not None)
        decided += [by is not None for _, by in said]
    return wrong / runs, float(np.mean(decided))


def six_models(random):
    """Three on the front and three ten points behind. A case's difficulty correlates at 0.5 between models."""
    accuracies, costs = np.array([[0.5, 0.65, 0.8, 0.4, 0.55, 0.7], [1, 3, 9, 2, 6, 18]])[:, :, None]
    passed = (random.normal(size=(6, 500)) + random.normal(size=500)) / 2**0.5 < quantile(accuracies)
    spent = costs * np.exp(0.5 * random.normal(size=(6, 500)) + 0.5 * random.normal(size=500))
    input = {
        "criteria": [{"direction": "maximize"}, {"direction": "minimize"}],
        "rows": np.column_stack([passed.ravel(), spent.ravel()]),
        "candidates": np.repeat(range(6), 500).tolist(),
        "cases": list(range(500)) * 6,
    }
    return input, np.column_stack([-accuracies, costs])
