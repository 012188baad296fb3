"""The recomputation job: one snapshot in, one generation out."""

from datetime import datetime

from paretoq_engine.frontiers.candidates import StoredCandidate
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.solvers.effort import Effort
from paretoq_ledger import Ledger
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_ledger.snapshots import Recomputation
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.errors import JobFailed
from paretoq_specs.frontier_models import Generation
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_worker.handlers.source import Sourced, read_source

_DAY_MS = 86_400_000
_LINES_SHOWN = 100


def recompute(job: Claimed, ledger: Ledger, effort: Effort) -> Outcome:
    asked = Recomputation.of(job.input)
    snapshot = ledger.frontiers.read(job.owner, asked.name, "candidates", "generations", "archive")
    if snapshot.uid != asked.uid:
        raise JobFailed("the frontier was deleted after this job was queued")
    settings = FrontierSettings(snapshot.settings)
    sourced = read_source(settings.source, settings, load_settings()) if settings.source else Sourced()
    candidates: list[StoredCandidate] = snapshot.part("candidates") + sourced.candidates
    if settings.max_age_days:
        oldest = snapshot.now_ms - settings.max_age_days * _DAY_MS
        candidates = [
            each for each in candidates if milliseconds_of(datetime.fromisoformat(each["measured_at"])) >= oldest
        ]
    latest, previous = {candidate["id"]: candidate for candidate in candidates}, snapshot.part("generations")
    past = Past(previous and Generation(**previous), snapshot.carry.get("reference"), snapshot.part("archive") or [])
    computed = compute(settings, [latest[id] for id in sorted(latest)], past, effort)
    generation = {
        "generation": snapshot.generation + 1,
        "created_at": stamp(snapshot.now_ms),
        "trigger": asked.trigger,
        **vars(computed.figures),
        "skipped": sourced.skipped[:_LINES_SHOWN],
        "warnings": sourced.warnings[-_LINES_SHOWN:],
    }
    carry = {"reference": computed.figures.reference} if computed.figures.reference else {}
    writes = snapshot.followed_by(generation, carry, computed.archive, computed.standing)
    return Outcome.of(jsontext.dumps(generation), writes)
