"""Made-up nights of a frontier."""

import json
from dataclasses import dataclass

import numpy as np

from paretoq_engine.frontiers.candidates import Candidates, checked_candidates
from paretoq_engine.frontiers.changes import PreviousGeneration
from paretoq_engine.frontiers.findings import findings_of
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.settings import checked_settings
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.state import WatchState
from paretoq_engine.solvers.context import SolverContext
from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Generation
from paretoq_specs.limits import ACCEPTED
from paretoq_specs.times import stamp
from paretoq_worker.handlers.event_texts import messages_of
from tests.integration.frontiers_by_hand import add, put, recompute

CRITERIA = [{"name": "solved", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}]
DAY_MS = 86_400_000


@dataclass
class Suite:
    """A set of tests. Runs are independent, which is the hardest case, but for the `shared` part of the cases.

    Those are as hard for every candidate on every night. Without `by_case`, only the means are reported.
    """

    seed: int = 0
    cases: int = 500
    shared: float = 0
    by_case: bool = True

    def __post_init__(self):
        self._chance = np.random.default_rng(self.seed)
        count = int(self.shared * self.cases)
        self._hardness = (np.arange(count) + 0.5) / max(count, 1)

    def run(self, models):
        """`models` maps an id to its true accuracy and mean cost."""
        return [{"id": id, **self._results(*truth)} for id, truth in models.items()]

    def _results(self, accuracy, cost):
        hardness = np.append(self._hardness, self._chance.random(self.cases - len(self._hardness)))
        costs = cost * self._chance.lognormal(-0.125, 0.5, self.cases)
        results = {"solved": (hardness < accuracy).astype(int), "cost": costs.round(4)}
        if not self.by_case:
            return {"values": {name: float(each.mean()) for name, each in results.items()}}
        listed = {name: each.tolist() for name, each in results.items()}
        return {"cases": {"ids": list(range(self.cases)), "results": listed}}


class Nights:
    """Through the stores, by hand."""

    def __init__(self, stores, name, suite=None, **settings):
        self.stores, self.name, self.suite = stores, name, suite or Suite()
        hooks = [{"url": "http://127.0.0.1/unsent"}]
        put(stores, name, **{"criteria": CRITERIA, "shipped": "shipped", "webhooks": hooks, **settings})

    def night(self, models):
        """The generation, and the types of the events that it made."""
        add(self.stores, self.name, self.suite.run(models))
        return recompute(self.stores, self.name), self.told()

    def told(self):
        deliveries = self.stores.ledger.deliveries
        attempts = deliveries.claim(60, {})
        for attempt in attempts:
            deliveries.finish(attempt, "", None)
        return sorted(json.loads(attempt.body)["type"].removeprefix("frontier.") for attempt in attempts)


class Watch:
    """The engine alone, which is several times quicker. Every night has just the candidates that it is given."""

    def __init__(self, **settings):
        self.settings = checked_settings({"criteria": CRITERIA, "shipped": "shipped", **settings}, ACCEPTED)
        self.latest = None
        self._memory = WatchState()
        self._before = PreviousGeneration({}, Candidates.of([], self.settings), lambda _: {})

    def night(self, sent):
        """The types of the events."""
        number = self.latest.generation + 1 if self.latest else 1
        now_ms = number * DAY_MS
        candidates = checked_candidates({"candidates": sent}, self.settings, ACCEPTED, now_ms)
        candidates = candidates.take(candidates.rows_by_id())
        past = Past(self.latest, self.latest and self.latest.reference, [], self._before.first_two_fronts)
        computed = compute(self.settings, candidates.without_cases(), past, SolverContext())
        ranking = computed.ranking
        night = Night(
            self.settings, stamp(now_ms), candidates, ranking, None, (), self.latest, self._before, SolverContext()
        )
        solutions = {each.id: each.values for each in computed.figures.solutions}
        account = findings_of(night, solutions, self._memory)
        own = {"generation": number, "created_at": night.now, "trigger": "schedule", "skipped": []}
        document = own | vars(computed.figures) | account.fields
        self.latest = Generation(**jsontext.loads(jsontext.dumps(document)))
        self._memory = WatchState(**self._memory.model_dump(mode="json"))
        ranked = ranking.candidates
        values = {id: ranked[row]["values"] for row, id in enumerate(ranked.ids)}
        near = ranked.take([*np.flatnonzero(ranking.ranks == 1), *np.flatnonzero(ranking.ranks == 2)])
        self._before = PreviousGeneration(solutions, near, lambda ids: {id: values[id] for id in ids if id in values})
        return sorted(type.removeprefix("frontier.") for type in messages_of("f", document, account.alerts))


def has_false_alarm(suite, models, nights=90):
    """The first night's list of new candidates is no alarm. Nor, without cases, is who then seems to be ahead."""
    watch = Watch()
    first = set(watch.night(suite.run(models))) - {"changed"}
    return bool(first and suite.by_case) or any(watch.night(suite.run(models)) for _ in range(nights - 1))


def nights_to_find(suite, fall, most=90):
    """After a fall in the shipped candidate's accuracy, from 80%. None if it is not told within so many."""
    watch = Watch()
    watch.night(suite.run({"shipped": (0.8, 2)}))
    told = (watch.night(suite.run({"shipped": (0.8 - fall, 2)})) for _ in range(most))
    return next((night for night, types in enumerate(told, 1) if "shipped_regressed" in types), None)
