"""Whatever is sent to a frontier is refused with a pointer, or leaves one that can be read and recomputed."""

import json
from itertools import islice

import pytest

from paretoq_api.frontier_views import candidate_json, frontier_json
from paretoq_api.operations import frontier_settings, frontiers
from paretoq_engine.frontiers.candidates import CANDIDATES_SCHEMA
from paretoq_engine.frontiers.export import EXPORT_SCHEMA
from paretoq_engine.frontiers.settings import SETTINGS_SCHEMA
from paretoq_specs.errors import InvalidInput
from paretoq_specs.frontier_models import CandidateDetail, Generation, RankedList
from paretoq_stores import runs
from tests.integration.by_hand import OWNER
from tests.integration.frontiers_by_hand import (
    context_of,
    recompute,
    viewed,
    work,
)
from tests.mutants import mutants
from tests.refusals import RUN

SETTINGS = {
    "criteria": [{"name": "accuracy", "direction": "maximize"}, {"name": "cost", "direction": "minimize"}],
    "reference": {"accuracy": 0, "cost": 9}, "weights": {"cost": 1}, "epsilon": {"cost": 0.1}, "max_size": 2,
    "archive_size": 1, "trim_by": "hypervolume", "max_age_days": 90_000, "cost_per_1k_tokens": 1,
    "schedule": {"cron": "0 2 * * *", "timezone": "UTC"}, "shipped": "d", "confidence": 0.9,
}  # fmt: skip
CANDIDATES = {
    "candidates": [
        {"id": "a", "values": {"accuracy": 0.2, "cost": 0}, "metadata": {"x": 1}, "measured_at": "2026-01-01"},
        {"id": "b", "values": {"accuracy": 0.5, "cost": "1/100"}},
        {"id": "c", "runs": [RUN]},
        {"id": "d", "cases": {"results": {"accuracy": [1, 0], "cost": [2, None]}, "ids": [1, "2"], "clusters": [1, 1]}},
        {"id": "e", "cases": {"results": {"accuracy": [1], "cost": ["1/3"]}, "aggregates": {"cost": "mean"}}},
    ]
}


def body(document):
    return json.dumps(document).encode()


def built(context, name, settings=SETTINGS, candidates=CANDIDATES):
    frontier_settings.put(context, OWNER, body(settings), name)
    frontiers.add(context, OWNER, body(candidates), name, False)


def use(context, name):
    RankedList(**viewed(context.stores, candidate_json.ranked_sample, name, 9))
    for stored in viewed(context.stores, candidate_json.stored, name)["candidates"]:
        CandidateDetail(**viewed(context.stores, candidate_json.candidate, name, stored["id"]))
    job = runs.start_now(context.stores, OWNER, name)
    work(context.stores)
    done = context.stores.ledger.jobs.get(OWNER, job.id)
    if error := done.error:  # the one limit that no single request shows, since it is on the whole set
        assert "has a volume outside 1e-300 to 1e300" in error.message
    else:
        Generation.model_validate_json(done.result)
    frontiers.import_whole(
        context, OWNER, body(viewed(context.stores, frontier_json.exported, name)), f"copy of {name}"
    )


def test_an_export_of_no_known_version_is_refused(stores):
    built(context := context_of(stores), "f")
    export = viewed(stores, frontier_json.exported, "f")
    with pytest.raises(InvalidInput, match="/version: 0 is not allowed; choose from 1, 2, 3"):
        frontiers.import_whole(context, OWNER, body(export | {"version": 0}), "copy")


@pytest.mark.parametrize("part", ["settings", "candidates", "export"])
def test_any_json_is_refused_or_works(stores, database_kind, part):
    context, accepted = context_of(stores), 0
    built(context, "start")
    for _ in range(2):
        recompute(stores, "start")
    export = viewed(stores, frontier_json.exported, "start")
    document, schema, send = {
        "settings": (SETTINGS, SETTINGS_SCHEMA, lambda name, odd: built(context, name, settings=odd)),
        "candidates": (CANDIDATES, CANDIDATES_SCHEMA, lambda name, odd: built(context, name, candidates=odd)),
        "export": (export, EXPORT_SCHEMA, lambda name, odd: frontiers.import_whole(context, OWNER, body(odd), name)),
    }[part]
    first = {"sqlite": 0, "postgresql": 1}[database_kind]  # each takes half
    for number, mutant in enumerate(islice(mutants(document, schema, 500), first, None, 2)):
        try:
            send(str(number), mutant)
        except InvalidInput as refusal:
            assert refusal.errors, mutant
        else:
            accepted += 1
            use(context, str(number))
    assert accepted
