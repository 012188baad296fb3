"""Splitting a job whose stage proves long, and running its parts.

Nothing of a job's state is saved but its stages' sums. A part runs its job from the start until it comes to its stage,
and the job, once its parts are done, runs from the start again and is handed the sums.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import zstandard

from paretoq_engine.solvers.effort import Effort
from paretoq_engine.solvers.stages import Doubles, Stage, Task, Terms, advance, condensed, totals
from paretoq_ledger.leases import EXPRESS_S, STALE, Claimed, Leases, Outcome, Part
from paretoq_runtime.settings import Settings

# In parts' lengths. A job splits after one if what is left looks like _WORTH or more, and after _LATEST in any case.
# A stage that takes less than _QUICK is cheaper to repeat than to keep.
_WORTH = 2
_LATEST = 3
_QUICK = 0.1

Run = Callable[[Effort], Outcome]


@dataclass(frozen=True)
class _Reached:
    """A stage, and the share of its job's progress that it makes."""

    job: str
    key: str
    stage: Stage
    share: float


class _Stopped(BaseException):
    """Not an Exception, which would be taken for the solver's failure."""

    def __init__(self, result: Outcome | _Reached) -> None:
        self.result = result


class Divider:
    """One for each solver process. It keeps the last stages that it reached, so that a further part starts at once."""

    def __init__(self, leases: Leases, settings: Settings, express: bool = False) -> None:
        self._leases = leases
        self._settings = settings
        self._express = express
        self._reached: list[_Reached] = []

    def outcome(self, job: Claimed, effort: Effort, run: Run) -> Outcome:
        key = job.part.tasks.partition(b" ")[0].decode() if job.part else None
        result: Outcome | _Reached | None = next(
            (each for each in self._reached if (each.job, each.key) == (job.job_id, key)), None
        )
        if result is None:
            del self._reached[: -1 if job.part else None]
            try:
                result = run(
                    replace(effort, divider=_Attempt(job, key, self._leases, self._express, self._settings).sums)
                )
            except _Stopped as stop:
                result = stop.result
        if isinstance(result, Outcome):
            return Outcome(STALE) if job.part else result
        assert job.part
        self._reached = [*(each for each in self._reached if each is not result), result]
        return _run_part(result, job.part, job.room, effort.threads, self._settings.part_s)


class _Attempt:
    def __init__(self, job: Claimed, wanted: str | None, leases: Leases, express: bool, settings: Settings) -> None:
        self._job = job
        self._wanted = wanted
        self._leases = leases
        self._express = express
        self._limit_s = job.time_limit_s or settings.time_limit_s
        self._part_s = settings.part_s
        self._found: dict[str, list[Terms]] = {}
        self._unsaved_s = 0.0

    def sums(self, stage: Stage, effort: Effort) -> Doubles:
        job = self._job
        low, high = effort.span
        if job.stages and (key := _key(stage)) in job.stages:
            if key == self._wanted:
                raise _Stopped(_Reached(job.job_id, key, stage, high - low))
            return totals((each for kept in self._leases.found(job.job_id, key) for each in _terms(kept)), stage.size)
        began = time.monotonic()

        def go_on(done: float) -> bool:
            effort.report(done)
            own_s = time.monotonic() - began
            return not (
                own_s > _QUICK * self._part_s
                and self._is_long(self._unsaved_s + own_s, own_s * (1 - done) / max(done, 1e-9))
            )

        found, left = advance(stage, stage.tasks, effort.threads, go_on)
        own_s = time.monotonic() - began
        if own_s > _QUICK * self._part_s:
            self._found[_key(stage)] = found
            self._unsaved_s = self._unsaved_s + own_s
        if not left:
            return totals(found, stage.size)
        progress = high - (high - low) * _share(left)
        packed = {key: _packed_terms(terms) for key, terms in self._found.items()}
        raise _Stopped(Outcome.divided(self._limit_s, progress, packed, _parts(_key(stage), left, job.room)))

    def _is_long(self, spent_s: float, left_s: float) -> bool:
        """An express slot keeps a job that it can finish, since its parts would wait for the other slots."""
        if self._express:
            return spent_s > self._part_s and spent_s + left_s > EXPRESS_S
        return spent_s > _LATEST * self._part_s or (spent_s > self._part_s and left_s > _WORTH * self._part_s)


def _run_part(reached: _Reached, part: Part, room: int, threads: int, length_s: float) -> Outcome:
    until = time.monotonic() + length_s
    tasks = _arrays(part.tasks.partition(b" ")[2])
    found, left = advance(reached.stage, tasks, threads, lambda _: time.monotonic() < until)
    parts = _parts(reached.key, left, room)
    gain = max(reached.share * (_share(tasks) - _share(left)), 0)
    return Outcome.divided(0, gain, {reached.key: _packed_terms(found)}, parts)


def _key(stage: Stage) -> str:
    digest = hashlib.sha256(stage.name.encode())
    for each in (stage.size, *stage.inputs):
        digest.update(np.ascontiguousarray(each).data if isinstance(each, np.ndarray) else repr(each).encode())
    return digest.hexdigest()[:24]


def _share(tasks: Sequence[Task]) -> float:
    return float(sum(task[0] for task in tasks))


def _parts(key: str, tasks: Sequence[Task], most: int) -> list[bytes]:
    """Dealt out like cards, from the largest."""
    ordered = sorted(tasks, key=lambda task: -task[0])
    return [key.encode() + b" " + _packed(ordered[at::most]) for at in range(min(most, len(ordered)))]


def _packed_terms(found: list[Terms]) -> bytes:
    return _packed([np.append(start, values) for start, values in condensed(found)])


def _terms(packed: bytes) -> list[Terms]:
    return [Terms(int(row[0]), row[1:]) for row in _arrays(packed)]


def _packed(arrays: Sequence[Doubles]) -> bytes:
    """As doubles: their number, their lengths, and then each."""
    return zstandard.compress(np.concatenate([[len(arrays), *map(len, arrays)], *arrays]).astype("<f8").tobytes(), 1)


def _arrays(packed: bytes) -> list[Doubles]:
    numbers = np.frombuffer(zstandard.decompress(packed), "<f8").copy()
    count = int(numbers[0])
    ends = np.cumsum([1 + count, *numbers[1 : 1 + count]]).astype(int)
    return [numbers[start:end] for start, end in pairwise(ends)]
