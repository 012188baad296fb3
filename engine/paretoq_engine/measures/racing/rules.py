"""What a race is asked to find out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from paretoq_engine.exact.meanings import Range
from paretoq_engine.measures.criteria import Epsilon

# With "bound", every claim holds whatever the missing results were.
MissingRule = Literal["bound", "ignore", "worst", "shared"]


@dataclass(frozen=True)
class RaceCriterion:
    """A `scale` is what one result can be. Where none is declared, the name and the results so far may show one."""

    name: str
    sign: int
    epsilon: Epsilon
    scale: Range | None = None
    is_scale_declared: bool = False
    # Whether it has noise even if no candidate's results have varied yet.
    is_noisy: bool = False


@dataclass(frozen=True)
class Rules:
    criteria: Sequence[RaceCriterion]
    confidence: float
    missing: MissingRule
