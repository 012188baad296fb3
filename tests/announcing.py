"""Work of every kind that sends a webhook, and the audit that each event arrived and none was invented."""

from collections import Counter

from tests import workloads
from tests.waiting import eventually

CRITERIA = [{"name": "cost", "direction": "minimize"}]
PLANS = ("ok", "500", "hang", "302", "503-307-hang")


class Announcing:
    def __init__(self, client, receiver):
        self.client, self.receiver, self.jobs, self.batches, self.runs, self.rounds = client, receiver, [], [], [], 0
        client.frontiers.put("broken", CRITERIA, source={"pattern": "absent.csv"}, webhooks=[receiver.hook("500")])

    def send(self):
        """One round. Its frontier's first generation has news of both kinds."""
        client, hook, self.rounds = self.client, self.receiver.hook, self.rounds + 1
        self.jobs += [client.submit(**workloads.tiny(), webhook=hook(f"{plan}/{self.rounds}")).id for plan in PLANS]
        self.batches.append(client.submit_batch([workloads.tiny()] * 50, webhook=hook(f"302/{self.rounds}")).id)
        name = f"night {self.rounds}"
        client.frontiers.put(name, CRITERIA, shipped="dear", webhooks=[hook(f"500/{self.rounds}/frontier")])
        client.frontiers.add(name, [{"id": id, "values": {"cost": cost}} for id, cost in (("dear", 2), ("cheap", 1))])
        self.runs += [client.frontiers.recompute(each).id for each in (name, name, "broken")]

    def audit(self, timeout_s=120):
        runs, receiver = [self.client.wait(id, timeout_s) for id in self.runs], self.receiver
        for id in self.jobs:
            self.client.wait(id, timeout_s)
        for id in self.batches:
            self.client.wait_batch(id, timeout_s)
        eventually(lambda: not list(self.client.deliveries.all(status="pending")), timeout_s, "every delivery")
        assert Counter(run.status for run in runs) == {"succeeded": 2 * self.rounds, "failed": self.rounds}
        nights = [f"night {number}" for number in range(1, self.rounds + 1)]
        for type, field, expected in (
            ("job.finished", "id", self.jobs),
            ("batch.finished", "id", self.batches),
            ("frontier.changed", "frontier", nights),
            ("frontier.shipped_beaten", "frontier", nights),
            ("frontier.failed", "job_id", [run.id for run in runs if run.error]),
        ):
            assert sorted(event["data"][field] for event in receiver.events(type)) == sorted(expected), type
        assert (receiver.bodies.keys() - receiver.taken.keys(), receiver.faults) == (set(), [])
        return len(receiver.taken)
