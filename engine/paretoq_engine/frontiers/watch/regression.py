"""Whether the shipped candidate is worse than when it was shipped.

With cases on both nights there are two tests, which share the night's risk. The first bounds the difference, and needs
some tens of cases. The second, in `streaks`, is for fewer.
"""

from dataclasses import dataclass
from typing import cast

from paretoq_engine.exact.numbers import as_cell, nearest_double
from paretoq_engine.frontiers.candidates import StoredCandidate
from paretoq_engine.frontiers.cases import Cases, aggregate_of, paired_labels, rows_of
from paretoq_engine.frontiers.verdicts import measured_criteria
from paretoq_engine.frontiers.watch.night import Night
from paretoq_engine.frontiers.watch.risk import regression_risk
from paretoq_engine.frontiers.watch.state import Baseline, Measurement, WatchState
from paretoq_engine.frontiers.watch.streaks import chance_of, extended
from paretoq_engine.measures.confidence import Evidence
from paretoq_engine.measures.trials import Measured
from paretoq_specs.frontier_models import Regression

_STREAKS_SHARE_OF_RISK = 0.25


@dataclass(frozen=True)
class _Comparison:
    """`worse` has the positions of the criteria that surely are."""

    old: Measurement
    new: Measurement
    worse: set[int]


def new_regressions(night: Night, state: WatchState) -> list[str]:
    """The criteria whose regression starts tonight. While the candidate is away, those that it had go on."""
    baseline = state.baseline
    tonight = night.candidate(baseline.candidate["id"]) if baseline else None
    if baseline is None or tonight is None:
        return []
    if _can_compare_cases(night, baseline, tonight):
        found = _by_cases(night, baseline, tonight, state)
    else:
        found = _by_values(night, baseline, tonight["id"])
    going_on = {each.criterion for each in state.regressions}
    state.regressions = [
        Regression(criterion=name, old=found.old.values[name], new=found.new.values[name])
        for at, name in enumerate(night.settings.names)
        if at in found.worse or (name in going_on and not _has_recovered(night, tonight["id"], at, found))
    ]
    return [each.criterion for each in state.regressions if each.criterion not in going_on]


def _has_recovered(night: Night, id: str, at: int, found: _Comparison) -> bool:
    """A narrow regression is sure on only some nights, so it ends only when it is plainly over."""
    thresholds = night.thresholds
    if thresholds.loss(at, found.old, found.new) <= thresholds.allowance(at, found.old, found.new) / 2:
        return True
    last_night = night.measurements_before([id]).get(id)
    now = night.measurement_now(id)
    if last_night is None or now is None:
        return False
    return thresholds.loss(at, last_night, now) < 0 and thresholds.is_beyond_noise(at, last_night, now)


def _by_values(night: Night, baseline: Baseline, id: str) -> _Comparison:
    old = baseline.measurement
    new = night.measurement_now(id)
    assert new is not None
    thresholds = night.thresholds
    criteria = range(len(night.settings.names))
    worse = {at for at in criteria if thresholds.loss(at, old, new) > 0 and thresholds.is_beyond_noise(at, old, new)}
    return _Comparison(old, new, worse)


def _can_compare_cases(night: Night, baseline: Baseline, tonight: StoredCandidate) -> bool:
    old = baseline.candidate.get("cases")
    new = tonight.get("cases")
    if night.settings.judged_at is None or not old or not new:
        return False
    return all(aggregate_of(old, name) == aggregate_of(new, name) for name in night.settings.names)


def _by_cases(night: Night, baseline: Baseline, tonight: StoredCandidate, state: WatchState) -> _Comparison:
    settings = night.settings
    thresholds = night.thresholds
    assert settings.judged_at is not None
    risk = regression_risk(settings.judged_at)
    old_cases = cast(Cases, baseline.candidate["cases"])
    shared = _shared_cases(old_cases, tonight["cases"])
    criteria = measured_criteria(settings, shared or [old_cases, tonight["cases"]], allow_for_gaps=False)
    epsilon = [thresholds.epsilon(at) for at in range(len(criteria))]
    evidence = Evidence(criteria, epsilon, risk * (1 - _STREAKS_SHARE_OF_RISK), night.context)
    worse = set(evidence.criteria_surely_ahead(0, 1))
    old = _measurement_of(criteria, 0, settings.names)
    new = _measurement_of(criteria, 1, settings.names)
    if tonight["measured_at"] != state.last_measured_at:  # the same results are no further evidence
        state.last_measured_at = tonight["measured_at"]
        state.streaks = {
            name: extended(state.streaks.get(name), old_cases, tonight["cases"], name, settings.criteria.signs[at])
            for at, name in enumerate(settings.names)
            if thresholds.loss(at, old, new) > thresholds.tolerance(at, old)
        }
    level = risk * _STREAKS_SHARE_OF_RISK / len(criteria)
    worse |= {settings.names.index(name) for name, streak in state.streaks.items() if chance_of(streak) <= level}
    return _Comparison(old, new, worse)


def _shared_cases(old: Cases, new: Cases) -> list[Cases] | None:
    """Both on the cases that both ran, so that a test set may grow. None if those are too few to stand for either.

    The question is then about these very cases, so their clusters no longer matter.
    """
    sides = paired_labels(old, new)
    shared = set(sides[0]) & set(sides[1])
    if 2 * len(shared) < min(len(set(labels)) for labels in sides):
        return None
    numbers = {label: number for number, label in enumerate(dict.fromkeys(sides[0]))}
    found = []
    for cases, labels in zip((old, new), sides, strict=True):
        rows = [row for row, label in enumerate(labels) if label in shared]
        part = rows_of(cases, rows, [numbers[labels[row]] for row in rows])
        if any(cells.count(None) == len(cells) for cells in part["results"].values()):
            return None
        found.append(part)
    return found


def _measurement_of(criteria: list[Measured], side: int, names: list[str]) -> Measurement:
    """Its intervals are open, since the evidence and not the measurement says how sure it is."""
    estimates = (each.estimates[side] for each in criteria)
    values = [as_cell(each) if each.denominator == 1 else nearest_double(each) for each in estimates]
    return Measurement(values=dict(zip(names, values, strict=True)), intervals={name: [None, None] for name in names})
