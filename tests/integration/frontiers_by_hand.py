"""A frontier's operations, its scheduler and its worker, called directly."""

from paretoq_api import frontier_views
from paretoq_api.operations import OperationContext, frontier_settings, frontiers
from paretoq_engine.solvers.context import SolverContext
from paretoq_frontiers import records
from paretoq_runtime.settings import Settings
from paretoq_specs import jsontext
from paretoq_specs.errors import NotFound
from paretoq_stores import runs
from paretoq_worker.execution import execute
from tests.integration.by_hand import OWNER, claim

_SETTINGS = Settings(webhook_hosts="127.0.0.1")


def context_of(stores):
    return OperationContext(_SETTINGS, stores)


def put(stores, name, owner=OWNER, **settings):
    frontier_settings.put(context_of(stores), owner, jsontext.dumps(settings), name)


def patch(stores, name, **settings):
    frontier_settings.patch(context_of(stores), OWNER, jsontext.dumps(settings), name)


def add(stores, name, candidates, owner=OWNER):
    return frontiers.add(context_of(stores), owner, jsontext.dumps({"candidates": candidates}), name, False)


def remove(stores, name, id):
    """Whether it was there."""
    try:
        frontiers.remove(stores, OWNER, name, id)
    except NotFound:
        return False
    return True


def import_as(stores, name, export):
    frontiers.import_whole(context_of(stores), OWNER, jsontext.dumps(export), name)


def record_of(stores, name, owner=OWNER):
    with stores.reading() as connection:
        return records.read(connection, owner, name)


def viewed(stores, view, name, *arguments, owner=OWNER):
    return jsontext.loads(b"".join(frontier_views.viewed(stores, owner, name, view, *arguments)))


def set_due(stores, name, due_ms, owner=OWNER):
    """Cron counts in minutes, and tests cannot wait for that."""
    with stores.changing(owner) as connection:
        records.change(connection, records.lock(connection, owner, name), next_run_ms=due_ms, scheduled_ms=None)


def work(stores):
    """Run the next long job, and give its id in a list."""
    token, jobs = claim(stores.ledger, "long")
    stores.ledger.leases.finish(token, [(job.id, execute(job, stores, SolverContext())) for job in jobs])
    return [job.id for job in jobs]


def recompute(stores, name, owner=OWNER):
    job = runs.start_now(stores, owner, name)
    assert work(stores) == [job.id]
    done = stores.ledger.jobs.get(owner, job.id)
    assert done.status == "succeeded", done
    return jsontext.loads(done.result)


def empty_redis(stores):
    """Only of this service's keys, since other tests share the server."""
    store = stores.ledger.store
    store.redis.delete(*store.redis.keys(f"{store.prefix}*"))
