"""Scheduled runs while parts of the service are killed, and the audit that each made one generation and one event."""

import random
import time
from collections import Counter

from paretoq_specs.errors import StoreUnavailable
from tests.integration.frontiers_by_hand import set_due
from tests.receiver import Receiver
from tests.waiting import eventually

CRITERIA = [{"name": "cost", "direction": "minimize"}]
# The scheduler's tick and then the runs themselves fall within this time of a night's start.
_BUSY_S = 0.9


class ScheduledRuns:
    """Each night brings every frontier a better candidate, so that each of its generations has news."""

    def __init__(self, stack, postgres, frontiers, seed=0):
        self.stack, self.postgres = stack, postgres
        self.names = [f"nightly {number}" for number in range(frontiers)]
        self.chance = random.Random(seed)
        self.kills = Counter()
        self.nights = 0
        self.stores = stack.stores()

    def __enter__(self):
        self.receiver = Receiver().__enter__()
        for name in self.names:
            hooks = [self.receiver.hook("ok")]
            self.stack.client.frontiers.put(name, CRITERIA, schedule={"cron": "0 2 29 2 *"}, webhooks=hooks)
        return self

    def __exit__(self, *details):
        self.receiver.__exit__(*details)

    def make(self, nights):
        """One kill a night. The victims come in random order, and each has its turn before any has another."""
        victims = []
        for _ in range(nights):
            if not victims:
                victims = ["long", "scheduler", "redis", "short", *(["postgresql"] if self.postgres else [])]
                self.chance.shuffle(victims)
            self._begin_night()
            time.sleep(self.chance.uniform(0, _BUSY_S))
            self._kill_and_restart(victims.pop())
            eventually(self._has_night_ended, 120, f"the runs of night {self.nights}")

    def _begin_night(self):
        self.nights += 1
        for name in self.names:
            self.stack.client.frontiers.add(name, [{"id": f"best {self.nights}", "values": {"cost": -self.nights}}])
        due_ms = eventually(self._now_ms)
        for name in self.names:
            set_due(self.stores, name, due_ms)

    def _now_ms(self):
        try:
            return self.stores.ledger.store.now_ms()
        except StoreUnavailable:  # a connection from before Redis was killed
            return None

    def _kill_and_restart(self, victim):
        self.kills[victim] += 1
        if victim == "postgresql":
            self.postgres.kill()
            self.postgres.start()
        else:
            self.stack.kill(victim)
            self.stack.start(victim)

    def _has_night_ended(self):
        time.sleep(0.1)
        frontiers = [each for each in self.stack.client.frontiers.all() if each.name in self.names]
        return all(each.latest and each.latest.generation >= self.nights for each in frontiers)

    def audit(self):
        """How many generations there are, how many events were due, and how many arrived."""
        client = self.stack.client
        expected = [(name, night) for name in self.names for night in range(1, self.nights + 1)]
        eventually(lambda: len(self.receiver.events("frontier.changed")) >= len(expected), 120, "every event")
        for job in client.jobs(tool="frontier-recompute"):
            assert client.wait(job, 60).status == "succeeded"
        made = [(name, each) for name in self.names for each in client.frontiers.history(name)]
        assert sorted((name, each.generation) for name, each in made) == sorted(expected)
        assert {(each.trigger, each.entered_count) for _, each in made} == {("schedule", 1)}
        events = [each["data"] for each in self.receiver.events("frontier.changed")]
        assert sorted((each["frontier"], each["generation"]) for each in events) == sorted(expected)
        assert (self.receiver.events("frontier.failed"), self.receiver.faults) == ([], [])
        return len(made), len(expected), len(events)
