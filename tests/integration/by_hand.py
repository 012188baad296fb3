"""A worker's steps, taken one at a time."""

from types import SimpleNamespace

from paretoq_engine.solvers.context import SolverContext
from paretoq_ledger.jobs import NewJob
from paretoq_ledger.keys import new_id
from paretoq_specs import jsontext
from paretoq_worker.execution import execute
from tests.workloads import TINY

OWNER = "local"


def new_job(short=True, **fields):
    return NewJob("knapsack-01-solve", "1.0.0", jsontext.dumps(TINY), short, **fields)


def claim(ledger, queue="short", worker="w", most=1):
    token = new_id()
    return token, ledger.leases.claim(token, worker, queue.split(), most)


def only_redis(ledger):
    """All that a tool's job uses of the stores."""
    return SimpleNamespace(ledger=ledger)


def work(ledger, queue, most=100):
    token, jobs = claim(ledger, queue, most=most)
    outcomes = [(job.id, execute(job, only_redis(ledger), SolverContext())) for job in jobs]
    ledger.leases.finish(token, outcomes)
    return [job.id for job in jobs]


def expire(ledger, *tokens):
    """As if these leases had run out, long after any outage."""
    ledger.store.call("HSET", "sweep", "last", ledger.store.now_ms(), "grace", 0)
    for token in tokens:
        ledger.store.call("ZADD", "leases", 0, token)
    return ledger.leases.sweep(outage_s=60)


def fields(ledger, id):
    return jsontext.loads(jsontext.dumps(ledger.jobs.get(OWNER, id).wire()))


def keys(ledger):
    prefix = ledger.store.prefix
    return {key.decode().removeprefix(prefix) for key in ledger.store.redis.keys(prefix + "*")}


def stored_bytes(ledger, owner=OWNER):
    return ledger.health.status(owner).quota.stored_bytes
