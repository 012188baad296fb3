"""Made-up nights of a frontier with results by case, taken through the stores by hand."""

import json

import numpy as np

from tests.integration.frontiers_by_hand import (
    add,
    put,
    recompute,
)

CRITERIA = [{"name": "solved", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
CASES = 500


class Nights:
    """`models` maps an id to its true accuracy and mean cost.

    Runs are independent, which is the hardest case, but for the `shared` part of cases that are as hard for all.
    """

    def __init__(self, stores, name, seed=0, shared=0.0, **settings):
        self.stores, self.name, self.chance = stores, name, np.random.default_rng(seed)
        self.shared = np.random.default_rng([seed, 1]).random(int(shared * CASES))
        settings = {
            "criteria": CRITERIA,
            "shipped": "shipped",
            "webhooks": [{"url": "http://127.0.0.1/unsent"}],
            **settings,
        }
        put(stores, name, **settings)

    def night(self, models):
        """The generation, and the types of the events that it made."""
        candidates = [{"id": id, "cases": self._cases(*truth)} for id, truth in models.items()]
        add(self.stores, self.name, candidates)
        generation, told = recompute(self.stores, self.name), []
        for attempt in self.stores.ledger.deliveries.claim(60, {}):
            self.stores.ledger.deliveries.finish(attempt, "", None)
            told.append(json.loads(attempt.body)["type"])
        return generation, told

    def _cases(self, accuracy, cost):
        hardness = np.append(self.shared, self.chance.random(CASES - len(self.shared)))
        solved, costs = hardness < accuracy, cost * self.chance.lognormal(-0.125, 0.5, CASES)
        return {
            "ids": list(range(CASES)),
            "results": {"solved": solved.astype(int).tolist(), "cost": costs.round(4).tolist()},
        }
