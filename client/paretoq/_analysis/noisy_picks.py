"""What noise means for a pick: which bounds surely hold, and which other candidates could be picked instead."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from paretoq._analysis.judging import Judged, judge
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq._analysis.solving import Answer
from paretoq._display.phrases import listed
from paretoq_engine.exact.numbers import exact, nearest_double
from paretoq_specs.options import option

CHOOSE_TOOL = "candidates-choose", "1.0.0"


@dataclass(frozen=True)
class NoisyPick:
    """`unsure` are the candidates whose estimates meet the bounds while their intervals do not."""

    answer: Answer
    close: list[str]
    unsure: list[str]
    safe: bool

    def remarks(self) -> Iterator[str]:
        picks = [self.answer.part.rows.id_of(at) for at in self.answer.output["selected_indices"]]
        doubtful = [name for name in picks if name in self.unsure]
        if self.safe and self.unsure:
            yield f"Left out, as they may not meet the bounds: {listed(self.unsure)}"
        elif doubtful:
            yield (
                f"{listed(doubtful)} may not meet the bounds; {option('safe_bounds', True)} takes only those that "
                "surely do"
            )
        if self.close:
            yield f"The data cannot tell this pick from {listed(self.close)}"
        elif picks:
            yield "No other candidate could be the pick within the noise of its own difference from it"


def pick_under_noise(runner: Runner, judged: Judged, groups: int, asked: Mapping[str, Any], safe: bool) -> NoisyPick:
    part = judged.part
    bounds = asked.get("constraints", ())
    unsure = [at for at, entry in enumerate(judged.candidates) if _is_unsure(entry, bounds)]
    names = [part.rows.id_of(at) for at in unsure]
    allowed = part.only(np.delete(np.arange(len(part.rows)), unsure)) if safe else part
    output = runner.run(CHOOSE_TOOL, allowed.input(**asked), allowed.labels)
    close: list[str] = []
    chosen = list(output["selected_indices"])
    if chosen and len(allowed.rows) > 1:
        against = judge(runner, allowed, judged.confidence, 1 / groups, baseline=allowed.rows.id_of(chosen[0]))
        close = [
            str(entry["id"])
            for at, entry in enumerate(against.candidates)
            if at not in chosen and _could_be_picked(allowed, at, chosen[0], entry["differences"], asked)
        ]
    return NoisyPick(Answer(allowed, output), close, names, safe)


def _is_unsure(entry: Mapping[str, Any], bounds: Sequence[Mapping[str, Any]]) -> bool:
    estimates_meet = all(_is_within([entry["estimates"][bound["criterion"]]] * 2, bound) for bound in bounds)
    intervals_meet = all(_is_within(entry["intervals"][bound["criterion"]], bound) for bound in bounds)
    return estimates_meet and not intervals_meet


def _is_within(interval: Sequence[float | None], bound: Mapping[str, Any]) -> bool:
    """A bound has either a `min` or a `max`."""
    low, high = interval
    if "min" in bound:
        return low is not None and low >= nearest_double(exact(bound["min"]))
    return high is not None and high <= nearest_double(exact(bound["max"]))


def _could_be_picked(
    part: Problem, at: int, pick: int, differences: Sequence[Sequence[float | None]], asked: Mapping[str, Any]
) -> bool:
    """Whether it is picked when it is as good as its difference from the pick allows."""
    rows = [part.rows.cells(row) for row in range(len(part.rows))]
    columns = part.rows.columns
    for criterion, (sign, (low, high)) in enumerate(zip(part.signs, differences, strict=True)):
        values = columns[criterion].doubles
        if low is None or low != high:
            best = low if sign > 0 else high
            far = -sign * (2 * float(np.abs(values).max()) + 1)
            rows[at][criterion] = float(values[pick]) + (far if best is None else best)
    return at in Runner(None).run(CHOOSE_TOOL, {**part.input(**asked), "rows": rows})["selected_indices"]
