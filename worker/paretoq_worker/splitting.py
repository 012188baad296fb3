"""Splits a job whose stage proves long, and runs its parts. A stage is work that is a sum of independent terms.

Nothing of a job's state is saved but its stages' sums. A part runs its job from the start until it comes to its stage.
Once the parts are done, the job runs from the start again, and is handed the sums.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.solvers.stages import Doubles, Stage, Task, Terms, advance, condensed, totals
from paretoq_ledger.leases import EXPRESS_S, STALE, Claimed, Leases, Outcome, Part, Split
from paretoq_runtime.packing import compress, unpack
from paretoq_runtime.settings import Settings

# These three are multiples of the time for one part.
# After one part's time, a job splits if it has this much left.
_WORTH_SPLITTING = 2
# It splits after this in any case.
_LATEST_SPLIT = 3
# A stage that takes less is cheaper to repeat than to keep.
_WORTH_KEEPING = 0.1

RunJob = Callable[[SolverContext], Outcome]


@dataclass(frozen=True, eq=False)
class _ReachedStage:
    """A stage, and the share of its job's progress that it makes."""

    job: str
    key: str
    stage: Stage
    share: float


class _Stopped(BaseException):
    """Not an Exception, which would be taken for the solver's failure."""

    def __init__(self, result: Outcome | _ReachedStage) -> None:
        self.result = result


class Splitter:
    """One for each solver process. It keeps the last two stages that it reached, for further parts."""

    def __init__(self, leases: Leases, settings: Settings, express: bool = False) -> None:
        self._leases = leases
        self._settings = settings
        self._express = express
        self._reached: list[_ReachedStage] = []

    def outcome(self, job: Claimed, context: SolverContext, run: RunJob) -> Outcome:
        if job.part is None:
            self._reached = []
            outcome = self._run_until(None, job, context, run)
            assert isinstance(outcome, Outcome)
            return outcome

        key, _ = _key_and_tasks(job.part)
        known = [each for each in self._reached if each.job == job.job_id and each.key == key]
        self._reached = [each for each in self._reached if each not in known][-1:]
        reached = known[0] if known else self._run_until(key, job, context, run)
        if isinstance(reached, Outcome):
            return Outcome(STALE)
        self._reached.append(reached)
        return _run_part(reached, job.part, job.parts_wanted, context.threads, self._settings.part_s)

    def _run_until(self, key: str | None, job: Claimed, context: SolverContext, run: RunJob) -> Outcome | _ReachedStage:
        """From the start until the job ends, splits, or comes to the stage with that key."""
        attempt = _Attempt(job, key, self._leases, self._express, self._settings)
        try:
            return run(replace(context, splitter=attempt.sums))
        except _Stopped as stop:
            return stop.result


class _Attempt:
    def __init__(self, job: Claimed, wanted_key: str | None, leases: Leases, express: bool, settings: Settings) -> None:
        self._job = job
        self._wanted_key = wanted_key
        self._leases = leases
        self._express = express
        self._limit_s = job.time_limit_s or settings.time_limit_s
        self._part_s = settings.part_s
        self._unsaved_terms: dict[str, list[Terms]] = {}
        self._unsaved_s = 0.0

    def sums(self, stage: Stage, context: SolverContext) -> Doubles:
        """The solver calls this at each stage."""
        key = _key_of(stage) if self._job.stages else None  # hashing takes time, so only a split job does it
        if key is None or key not in self._job.stages:
            return self._compute_or_split(stage, context)
        if key == self._wanted_key:
            start, end = context.span
            raise _Stopped(_ReachedStage(self._job.job_id, key, stage, end - start))
        stored = self._leases.partial_sums(self._job.job_id, key)
        return totals((terms for packed in stored for terms in _unpacked_terms(packed)), stage.size)

    def _compute_or_split(self, stage: Stage, context: SolverContext) -> Doubles:
        began = time.monotonic()
        worth_keeping_s = _WORTH_KEEPING * self._part_s

        def go_on(done: float) -> bool:
            context.report(done)
            stage_s = time.monotonic() - began
            left_s = stage_s * (1 - done) / max(done, 1e-9)
            return stage_s <= worth_keeping_s or not self._should_split(self._unsaved_s + stage_s, left_s)

        terms, tasks_left = advance(stage, stage.tasks, context.threads, go_on)
        stage_s = time.monotonic() - began
        if stage_s > worth_keeping_s:
            self._unsaved_terms[_key_of(stage)] = terms
            self._unsaved_s += stage_s
        if not tasks_left:
            return totals(terms, stage.size)

        start, end = context.span
        split = Split(
            sums={key: _packed_terms(each) for key, each in self._unsaved_terms.items()},
            parts=_parts(_key_of(stage), tasks_left, self._job.parts_wanted),
            progress=end - (end - start) * _share(tasks_left),
            time_limit_s=self._limit_s,
        )
        raise _Stopped(Outcome.of_split(split))

    def _should_split(self, spent_s: float, left_s: float) -> bool:
        if spent_s <= self._part_s:
            return False
        if self._express:  # it keeps a job that it can finish, since the parts would wait for the other slots
            return spent_s + left_s > EXPRESS_S
        return spent_s > _LATEST_SPLIT * self._part_s or left_s > _WORTH_SPLITTING * self._part_s


def _run_part(reached: _ReachedStage, part: Part, parts_wanted: int, threads: int, length_s: float) -> Outcome:
    until = time.monotonic() + length_s
    _, packed_tasks = _key_and_tasks(part)
    tasks = _unpacked(packed_tasks)
    terms, tasks_left = advance(reached.stage, tasks, threads, lambda _: time.monotonic() < until)
    split = Split(
        sums={reached.key: _packed_terms(terms)},
        parts=_parts(reached.key, tasks_left, parts_wanted),
        progress=max(reached.share * (_share(tasks) - _share(tasks_left)), 0),
    )
    return Outcome.of_split(split)


def _key_of(stage: Stage) -> str:
    digest = hashlib.sha256(stage.name.encode())
    for each in (stage.size, *stage.inputs):
        digest.update(np.ascontiguousarray(each).data if isinstance(each, np.ndarray) else repr(each).encode())
    return digest.hexdigest()[:24]


def _share(tasks: Sequence[Task]) -> float:
    """A task's first number is its share of the stage's work."""
    return float(sum(task[0] for task in tasks))


def _parts(key: str, tasks: Sequence[Task], most: int) -> list[bytes]:
    """The tasks are dealt out like cards, from the largest."""
    ordered = sorted(tasks, key=lambda task: -task[0])
    return [key.encode() + b" " + _packed(ordered[first::most]) for first in range(min(most, len(ordered)))]


def _key_and_tasks(part: Part) -> tuple[str, bytes]:
    key, _, packed_tasks = part.tasks.partition(b" ")
    return key.decode(), packed_tasks


def _packed_terms(terms: list[Terms]) -> bytes:
    return _packed([np.append(start, values) for start, values in condensed(terms)])


def _unpacked_terms(packed: bytes) -> list[Terms]:
    return [Terms(int(row[0]), row[1:]) for row in _unpacked(packed)]


def _packed(arrays: Sequence[Doubles]) -> bytes:
    """As doubles: their number, their lengths, and then each."""
    header = [len(arrays), *map(len, arrays)]
    return compress(np.concatenate([header, *arrays]).astype("<f8").tobytes())


def _unpacked(packed: bytes) -> list[Doubles]:
    numbers = np.frombuffer(unpack(packed), "<f8").copy()
    header_length = 1 + int(numbers[0])
    ends = np.cumsum([header_length, *numbers[1:header_length]]).astype(int)
    return [numbers[start:end] for start, end in pairwise(ends)]
