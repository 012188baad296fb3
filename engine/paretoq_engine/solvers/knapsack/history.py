"""The decisions behind each state of a knapsack's search, kept a round of at most 63 at a time."""

from typing import Any, NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Ints

STEPS = 63
_STATE_BYTES = 12


class _Round(NamedTuple):
    """The items that a round took into the core, and for each state at its end: which it flipped, and its ancestor."""

    items: Ints
    flips: Ints
    ancestors: Ints


class History:
    def __init__(self, memory_bytes: int) -> None:
        self._rounds: list[_Round] = []
        self._memory_bytes = memory_bytes
        self.held_bytes = 0

    def add(self, items: Ints, flips: Ints, ancestors: Ints) -> None:
        self._rounds.append(_Round(items, flips.copy(), ancestors.astype(np.int32)))
        self.held_bytes += _STATE_BYTES * len(flips)
        if self.held_bytes > self._memory_bytes // 6:
            self.forget_dead_ends()
            if self.held_bytes > self._memory_bytes // 8:
                raise MemoryError

    def flipped_by(self, state: int) -> Ints:
        """The items in which a state of the last round differs from the greedy set."""
        changed = [np.zeros(0, np.int64)]
        for earlier in reversed(self._rounds):
            changed.append(flipped(earlier.items, earlier.flips[state]))
            state = earlier.ancestors[state]
        return np.concatenate(changed)

    def forget_dead_ends(self) -> None:
        rounds = self._rounds
        for at in range(len(rounds) - 1, 0, -1):
            needed, renumbered = np.unique(rounds[at].ancestors, return_inverse=True)
            rounds[at].ancestors[:] = renumbered
            items, flips, ancestors = rounds[at - 1]
            rounds[at - 1] = _Round(items, flips[needed], ancestors[needed])
        self.held_bytes = sum(_STATE_BYTES * len(past.flips) for past in rounds)


def flipped(items: Ints, flips: int) -> Any:
    return items[flips >> np.arange(STEPS) & 1 == 1]
