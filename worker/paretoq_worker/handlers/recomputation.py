"""The recomputation job: one snapshot in, one generation out."""

from datetime import datetime

import numpy as np

from paretoq_engine.frontiers.candidates import Candidates, table_of
from paretoq_engine.frontiers.changes import Before
from paretoq_engine.frontiers.generation import Past, compute
from paretoq_engine.frontiers.morning import account_of
from paretoq_engine.frontiers.settings import FrontierSettings
from paretoq_engine.solvers.effort import Effort
from paretoq_ledger import Ledger
from paretoq_ledger.leases import Claimed, Outcome
from paretoq_ledger.snapshots import OpenFrontier, Recomputation, Sequel
from paretoq_runtime.settings import load_settings
from paretoq_specs import jsontext
from paretoq_specs.errors import JobFailed
from paretoq_specs.frontier_models import Generation
from paretoq_specs.times import milliseconds_of, stamp
from paretoq_worker.handlers.news import news_of
from paretoq_worker.handlers.source import Sourced, read_source

_DAY_MS = 86_400_000
_LINES_SHOWN = 100


def recompute(job: Claimed, ledger: Ledger, effort: Effort) -> Outcome:
    asked = Recomputation.of(job.input)
    with ledger.frontiers.opened(job.owner, asked.name, "candidates", "generations", "archive", "standing") as frontier:
        if (snapshot := frontier.snapshot).uid != asked.uid:
            raise JobFailed("the frontier was deleted after this job was queued")
        settings = FrontierSettings(snapshot.settings)
        stored = [_of_lines(text.split(b"\n"), settings) for text in frontier.candidates.texts()]
        archive = jsontext.loads(b"".join(frontier.archive()))
        latest = jsontext.loads(b"".join(ledger.frontiers.latest(snapshot, "generations")))
        previous = latest and Generation(**latest)
        before = _before(frontier, previous, settings)
    sourced = read_source(settings.source, settings, load_settings(), stored) if settings.source else Sourced()
    candidates, aged_out = _current([*stored, *sourced.candidates], settings, snapshot.now_ms)
    candidates, past = sourced.marked(candidates), Past(previous, snapshot.carry.get("reference"), archive)
    computed = compute(settings, candidates.without_cases(), past, effort.part(0, 0.9))
    account = account_of(settings, candidates, computed, before, aged_out, effort.part(0.9, 1))
    warnings = [*sourced.warnings, *sourced.gone(snapshot.carry.get("files", [])), *account["warnings"]]
    generation = {
        "generation": snapshot.generation + 1,
        "created_at": stamp(snapshot.now_ms),
        "trigger": asked.trigger,
        **vars(computed.figures),
        **account,
        "skipped": sourced.skipped[:_LINES_SHOWN],
        "warnings": warnings[-_LINES_SHOWN:],
    }
    carry = {"reference": computed.figures.reference, "files": sourced.files}
    sequel = Sequel(
        {name: value for name, value in carry.items() if value},
        jsontext.dumps(computed.archive),
        computed.standing.to_store(),
    )
    return ledger.frontiers.next_generation(snapshot, generation, sequel, news_of(asked.name, generation, previous))


def _before(frontier: OpenFrontier, previous: Generation | None, settings: FrontierSettings) -> Before:
    """Its pages can only go, once it is closed, for a generation that makes this attempt start again anyway."""
    listing, ranks = frontier.standing.listing, frontier.standing.ranks()
    near = (_of_lines(lines, settings) for rank in (1, 2) for lines in listing.lines_at(np.flatnonzero(ranks == rank)))
    return Before(
        {each.id: each.values for each in previous.solutions} if previous else {},
        Candidates.joined(near, settings),
        lambda ids: {id: jsontext.loads(line)["values"] for id, line in listing.lines_of(ids).items()},
    )


def _current(parts: list[Candidates], settings: FrontierSettings, now_ms: int) -> tuple[Candidates, set[str]]:
    """The last of each id that is young enough, and the ids that were too old."""
    aged_out = set[str]()
    if settings.max_age_days:
        aged_out = {id for part in parts for id in part.ids}
        parts = [_since(part, now_ms - settings.max_age_days * _DAY_MS) for part in parts]
        aged_out.difference_update(*(part.ids for part in parts))
    candidates = Candidates.joined(parts, settings)
    return candidates.take(candidates.rows_by_id()) if settings.source else candidates, aged_out


def _of_lines(lines: list[bytes], settings: FrontierSettings) -> Candidates:
    stored = jsontext.loads(b"[%b]" % b",".join(lines))
    return Candidates([each["id"] for each in stored], lines, table_of(stored, settings))


def _since(candidates: Candidates, oldest_ms: float) -> Candidates:
    times = (datetime.fromisoformat(candidates[row]["measured_at"]) for row in range(len(candidates)))
    return candidates.take([row for row, time in enumerate(times) if milliseconds_of(time) >= oldest_ms])
