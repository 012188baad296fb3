"""Candidate selection for the `gepa` prompt optimiser. This module does not import it."""

import math
import random
from collections.abc import Sequence
from typing import Any

from paretoq._solve import solve
from paretoq_specs.errors import InvalidInput, quote, suggestion

__all__ = ["ParetoSelector"]


class ParetoSelector:
    """Pass it to `gepa.optimize` as `candidate_selection_strategy`.

    Each call draws `tournament_size` candidates, with replacement, and returns the one on the best front; of those, the
    least crowded. The criteria are the overall score and the adapter's objectives, all maximised but for those named in
    `minimize`. A candidate that lacks one of them is taken to be the worst on it.
    """

    def __init__(self, *, seed: int = 0, tournament_size: int = 2, minimize: Sequence[str] | str = ()) -> None:
        if not isinstance(tournament_size, int) or tournament_size < 1:
            raise InvalidInput(f"tournament_size is {quote(tournament_size)}; give 1 or more")
        self._random = random.Random(seed)
        self._size = tournament_size
        self._minimize = [minimize] if isinstance(minimize, str) else list(minimize)

    def select_candidate_idx(self, state: Any) -> int:
        objectives = state.prog_candidate_objective_scores
        names = sorted({name for each in objectives for name in each})
        for name in self._minimize:
            if names and name not in names:
                raise InvalidInput(f"the adapter reports no objective {quote(name)}; {suggestion(name, names)}")
        columns = [
            _gains(state.program_full_scores_val_set, 1),
            *(_gains([each.get(name) for each in objectives], -1 if name in self._minimize else 1) for name in names),
        ]
        criteria = [{"direction": "maximize"}] * len(columns)
        found = solve("front-sort", "1.0.0", {"criteria": criteria, "rows": list(zip(*columns, strict=True))})
        drawn = self._random.choices(range(len(found["ranks"])), k=self._size)
        return min(drawn, key=lambda at: (found["ranks"][at], -float(found["crowding"][at])))


def _gains(values: Sequence[float | None], sign: int) -> list[float]:
    known = {at: sign * float(value) for at, value in enumerate(values) if value is not None and math.isfinite(value)}
    return [known.get(at, min(known.values(), default=0)) for at in range(len(values))]
