"""Prometheus metrics. All come from the stores, so every API process reports the same and a restart resets none."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from paretoq_frontiers import generations, records
from paretoq_frontiers.records import FrontierRecord
from paretoq_ledger.health import SOLVE_BUCKETS_S
from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Shipped
from paretoq_specs.times import milliseconds_of
from paretoq_stores import Stores
from paretoq_stores.status import schedule_lag_s

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True)
class FrontierFigures:
    """`latest` has the summary of each frontier's latest generation, which is empty before the first."""

    latest: list[tuple[FrontierRecord, dict[str, Any]]]
    schedule_lag_s: float


def frontier_figures(stores: Stores, owner: str) -> FrontierFigures:
    """Only the caller's frontiers, since a name is its owner's data."""
    with stores.reading() as connection:
        latest = [
            (frontier, jsontext.loads(generations.latest(connection, frontier, summary=True)) or {})
            for frontier in records.owned_by(connection, owner)
        ]
    return FrontierFigures(latest, schedule_lag_s(stores))


def exposition(stores: Stores, frontiers: FrontierFigures | None) -> bytes:
    """`frontiers` is None if there is no database, or it does not answer."""
    return generate_latest(_StoresCollector(stores, frontiers))


class _StoresCollector(Collector):
    def __init__(self, stores: Stores, frontiers: FrontierFigures | None) -> None:
        self._has_database = stores.database is not None
        self._frontiers = frontiers
        self._overview = stores.ledger.health.overview()
        self._memory_used, self._memory_limit = stores.ledger.health.memory()

    def collect(self) -> Iterator[Metric]:
        overview = self._overview
        yield from self._jobs()
        yield from self._own_frontiers()
        deliveries = CounterMetricFamily("paretoq_deliveries", "Webhook deliveries that ended.", labels=["status"])
        for status in ("delivered", "failed"):
            deliveries.add_metric([status], overview.totals.get(f"deliveries {status}", 0))
        yield deliveries
        for field, name, text in (
            ("depth", "paretoq_queue_depth", "Jobs waiting."),
            ("parts", "paretoq_queue_parts", "Parts of split jobs waiting."),
            ("oldest_age_s", "paretoq_queue_oldest_age_seconds", "Age of the oldest waiting job."),
        ):
            family = GaugeMetricFamily(name, text, labels=["queue"])
            for queue in overview.queues:
                family.add_metric([queue.name], queue[field])
            yield family
        yield CounterMetricFamily(
            "paretoq_rescues", "Jobs requeued after a lost attempt.", overview.totals.get("rescues", 0)
        )
        yield GaugeMetricFamily("paretoq_workers", "Live workers.", len(overview.workers))
        yield GaugeMetricFamily("paretoq_schedulers", "Live schedulers.", overview.schedulers)
        yield GaugeMetricFamily(
            "paretoq_schedule_lag_seconds",
            "How long the most overdue recomputation has not started.",
            max(overview.schedule_lag_s, self._frontiers.schedule_lag_s if self._frontiers else 0),
        )
        yield GaugeMetricFamily("paretoq_redis_memory_bytes", "Memory that Redis uses.", self._memory_used)
        yield GaugeMetricFamily(
            "paretoq_redis_memory_limit_bytes", "maxmemory, or else the machine's.", self._memory_limit
        )

    def _own_frontiers(self) -> Iterator[Metric]:
        if self._has_database:
            yield GaugeMetricFamily("paretoq_database_up", "1 if the database answers.", self._frontiers is not None)
        labels = ["owner", "frontier"]
        success = GaugeMetricFamily(
            "paretoq_frontier_last_success_timestamp_seconds", "The latest generation's time, or 0.", labels=labels
        )
        troubles = {
            trouble: GaugeMetricFamily(
                f"paretoq_frontier_shipped_{trouble}", f"1 if the shipped candidate is {trouble}.", labels=labels
            )
            for trouble in ("beaten", "regressed", "missing")
        }
        frontiers = self._frontiers.latest if self._frontiers else []
        for frontier, latest in frontiers:
            names = [frontier.owner, frontier.name]
            made = latest and milliseconds_of(datetime.fromisoformat(latest["created_at"].upper())) / 1000
            success.add_metric(names, made or 0)
            shipped = latest.get("shipped")
            if shipped and shipped["id"] == frontier.settings.get("shipped"):
                found = Shipped(**shipped).troubles
                for trouble, gauge in troubles.items():
                    gauge.add_metric(names, trouble in found)
        yield from (success, *troubles.values())

    def _jobs(self) -> Iterator[Metric]:
        totals = self._overview.totals
        stored = GaugeMetricFamily("paretoq_jobs", "Jobs stored now.", labels=["status", "tool"])
        for name, count in sorted(self._overview.counts.items()):
            stored.add_metric(name.split(), count)
        finished = CounterMetricFamily(
            "paretoq_jobs_finished", "Jobs that reached a final state.", labels=["status", "tool"]
        )
        solving = HistogramMetricFamily("paretoq_solve_seconds", "Time that a job ran.", labels=["tool"])
        for name, count in sorted(totals.items()):
            kind, *labels = name.split()
            if kind == "finished":
                finished.add_metric(labels, count)
            elif kind == "solve_micros":
                bounds = [*map(str, SOLVE_BUCKETS_S), "+Inf"]
                counts = accumulate(totals.get(f"solve_bucket {at} {labels[1]}", 0) for at in range(len(bounds)))
                solving.add_metric(labels[1:], list(zip(bounds, counts, strict=True)), count / 1e6)
        yield from (stored, finished, solving)
