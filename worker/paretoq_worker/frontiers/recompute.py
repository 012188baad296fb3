"""The recomputation job: one snapshot in, one generation out."""

from datetime import datetime

from paretoq_ledger import Ledger
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_specs import jsontext
from paretoq_specs.errors import JobFailed
from paretoq_specs.frontiers.settings import Document
from paretoq_specs.settings import load_settings
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_worker.frontiers.generation import Past, compute
from paretoq_worker.frontiers.source import read_source
from paretoq_worker.solvers.effort import Effort

_DAY_MS = 86_400_000
_SKIPPED_SHOWN = 100


def recompute(job: Claimed, ledger: Ledger, effort: Effort) -> Outcome:
    snapshot = ledger.frontiers.read(job.owner, job.frontier or "", "candidates", "generations", "archive")
    if snapshot.uid != job.uid:
        raise JobFailed("the frontier was deleted after this job was queued")
    settings, skipped = snapshot.settings, list[str]()
    candidates: list[Document] = snapshot.part("candidates")
    if "source" in settings:
        found, skipped = read_source(settings, load_settings())
        candidates += found
    if days := settings.get("max_age_days"):
        oldest = snapshot.now_ms - days * _DAY_MS
        candidates = [
            each for each in candidates if milliseconds_of(datetime.fromisoformat(each["measured_at"])) >= oldest
        ]
    latest = {candidate["id"]: candidate for candidate in candidates}
    past = Past(snapshot.part("generations"), snapshot.carry, snapshot.part("archive") or [])
    computed = compute(settings, [latest[id] for id in sorted(latest)], past, effort)
    generation = {
        "generation": snapshot.generation + 1,
        "created_at": stamp(snapshot.now_ms),
        "trigger": job.trigger,
        **computed.figures,
        "skipped": skipped[:_SKIPPED_SHOWN],
    }
    stored = snapshot.followed_by(generation, computed.carry, computed.archive, vars(computed.standing))
    return Outcome.of(jsontext.dumps(generation), stored)
