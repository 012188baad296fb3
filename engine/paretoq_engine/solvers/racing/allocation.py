"""The answer that looks cheapest to prove, and the candidates that must run more cases to prove it.

An answer is a set of members. It is right if a member covers each candidate that is left out, and each member is safe
from every rival: either the rival does not dominate it, or it covers the rival.
A candidate that is proven to be dominated drops out, since whatever holds against its dominator holds against it too.

A claim's *ease* is infinite once it is proven, and minus infinity once no case is left that could prove it. In between,
the higher it is the fewer cases should be needed, and it is negative if the claim looks false.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from paretoq_engine.solvers.context import Doubles, Flags, Ints

PROVEN = np.inf
HOPELESS = -np.inf


class Claims(NamedTuple):
    """On one criterion, the ease of showing that a candidate is better than its rival, no worse, or within epsilon."""

    better: Doubles
    no_worse: Doubles
    within: Doubles


@dataclass(frozen=True)
class Allocation:
    """By candidate. `rivals` has who covers it or, for a member, the rival that is hardest to rule out."""

    is_member: Flags
    is_dominated: Flags
    is_proven: Flags
    rivals: Ints
    must_go_on: Flags


def allocate(claims: Sequence[Claims], levels: Ints, preference: Doubles) -> Allocation:
    """Of candidates that could stand for each other, the one with the lower `preference` is the member."""
    better = np.max([each.better for each in claims], axis=0)
    no_worse = np.min([each.no_worse for each in claims], axis=0)
    covers = np.min([each.within for each in claims], axis=0)
    safe = np.maximum(better, covers)
    np.fill_diagonal(safe, PROVEN)
    is_no_worse = no_worse == PROVEN
    # Going by the preference too keeps claims that contradict each other from forming a circle.
    dominates = is_no_worse & (better == PROVEN) & np.less.outer(preference, preference)
    is_dominated = dominates.any(axis=0)
    safe[:, is_dominated] = PROVEN

    in_turn = np.lexsort([preference, -safe.min(axis=1)])
    is_member = _members(in_turn[~is_dominated[in_turn]], safe.min(axis=1), covers, is_no_worse & is_no_worse.T)
    members = np.flatnonzero(is_member)
    witnesses = members[covers[members].argmax(axis=0)]
    is_covered = covers[witnesses, np.arange(len(levels))] == PROVEN
    witnesses = np.where(is_dominated & ~is_covered, dominates.argmax(axis=0), witnesses)

    # The ease of each claim that the answer rests on, by the candidate that needs it and the other one.
    needed = np.where(is_member[:, None], safe, PROVEN)
    left_out = np.flatnonzero(~is_member)
    needed[left_out, witnesses[left_out]] = covers[witnesses[left_out], left_out]
    rivals = np.where(is_member, needed.argmin(axis=1), witnesses)

    is_open = np.isfinite(needed)
    is_open |= is_open.T
    # A pair is compared on the cases that both have run, so only the one that is behind can add to those.
    is_not_ahead = np.less_equal.outer(levels, levels)
    must_go_on = np.asarray((is_open & is_not_ahead).any(axis=1))
    return Allocation(is_member, is_dominated, (needed == PROVEN).all(axis=1), rivals, must_go_on)


def _members(in_turn: Ints, keeping: Doubles, covers: Doubles, are_copies: Flags) -> Flags:
    """From the easiest to keep on, each joins unless it is as easy to show that an earlier member covers it."""
    is_member = np.zeros(len(keeping), np.bool_)
    leaving_out = np.full(len(keeping), HOPELESS)
    for candidate in in_turn.tolist():
        is_easier_to_keep = keeping[candidate] > leaving_out[candidate] or leaving_out[candidate] == HOPELESS
        if is_easier_to_keep or are_copies[candidate, is_member].any():
            is_member[candidate] = True
            leaving_out = np.maximum(leaving_out, covers[candidate])
    return is_member
