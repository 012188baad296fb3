"""Made-up results by case, for which the true mean of any policy is known."""

from dataclasses import dataclass

import numpy as np

import paretoq

CRITERIA = {"maximize": "score", "minimize": "cost"}


@dataclass(frozen=True)
class World:
    """`chances` of passing is by candidate and group, and `prices` by candidate. All groups are equally likely."""

    chances: np.ndarray
    prices: np.ndarray

    def results(self, count, seed):
        """Passes are independent, and a cost is the price times a length with a mean of 1."""
        chance = np.random.default_rng([seed, 1])
        size, groups = self.chances.shape
        of_case = chance.integers(groups, size=count)
        lengths = chance.lognormal(-0.125, 0.5, (size, count))
        return {
            "candidate": np.repeat([f"m{at}" for at in range(size)], count).tolist(),
            "case": np.tile(np.arange(count), size),
            "group": np.tile([f"g{group}" for group in of_case], size).tolist(),
            "score": (chance.random((size, count)) < self.chances[:, of_case]).astype(int).ravel(),
            "cost": (self.prices[:, None] * lengths).round(5).ravel(),
        }

    def truth(self, policy):
        by_group = [self._truth_in(group, policy) for group in range(self.chances.shape[1])]
        return dict(zip(["score", "cost"], np.mean(by_group, axis=0), strict=True))

    def _truth_in(self, group, policy):
        own = {
            f"m{at}": np.array(pair) for at, pair in enumerate(zip(self.chances[:, group], self.prices, strict=True))
        }
        if policy["kind"] == "cascade":
            total = np.zeros(2)
            for step in policy["steps"]:
                total += (1 - total[0]) * own[step]
            return total
        if policy["kind"] == "single":
            return own[policy["candidate"]]
        shares = policy.get("shares") or policy["routes"].get(f"g{group}", policy["default"])
        return sum(share * own[name] for name, share in shares.items())


def alike(size=10, groups=50):
    return World(np.full((size, groups), 0.7), np.ones(size))


def varied(seed, size=10, groups=5):
    """Dearer candidates tend to be better, and each has its strong and weak groups."""
    chance = np.random.default_rng([seed, 0])
    levels = np.sort(chance.uniform(-1, 1, size))
    odds = np.exp(0.5 + levels[:, None] + chance.normal(0, 0.3, (size, 1)) + chance.normal(0, 0.5, (size, groups)))
    return World(odds / (1 + odds), 5.0**levels)


def combined(world, count, seed, **arguments):
    return paretoq.combine(world.results(count, seed), **CRITERIA, route_by="group", seed=seed, **arguments)
