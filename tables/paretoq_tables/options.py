"""What the reader is told: the user's options, and what the question needs of the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from paretoq_specs.limits import Limits
from paretoq_specs.reading import ReadingOptions
from paretoq_tables.doubts import Doubt, Doubts


def no_progress(share: float) -> None:
    pass


@dataclass(frozen=True)
class ReadOptions(ReadingOptions):
    limits: Limits = field(default_factory=Limits)
    # The columns whose numbers the question uses. Of several ways to lay out a file, the one that has them is meant.
    asked: Sequence[str] = ()
    # Convert even a column that is all in one unit, so that tables read apart agree.
    base_units: bool = False
    # Rows that differ in this column are never compared.
    group_by: str | None = None
    # The ids of the only candidates that are compared, if not all are.
    compared: Sequence[str] = ()
    # The question is about noise, which only results by case show.
    needs_cases: bool = False
    # Results by case are wanted if the data has them.
    keeps_cases: bool = False
    # Whether the caller knows all the names, so that two that look alike are not for the reader to merge.
    has_listed_candidates: bool = False
    has_listed_cases: bool = False
    # As `unit`, for those columns that the data has and gives no unit.
    usual_units: Mapping[str, str] = field(default_factory=dict)
    # As `id`, if the data has that column and neither `id` nor `candidate` is given.
    usual_id: str | None = None
    # Those of the options that a frontier remembered, and that the user did not give.
    remembered: Mapping[str, Any] = field(default_factory=dict)
    # Candidates will be compared in pairs, and missing results are settled for each pair then.
    is_gate: bool = False
    doubts: Doubts = field(default_factory=Doubts, repr=False)
    # Told the share of a file that has been read.
    progress: Callable[[float], None] = field(default=no_progress, repr=False)

    def choose(self, doubt: Doubt) -> str:
        """The name of the interpretation that the user gave, or else of the one to try."""
        for name in doubt.kind:
            if name in self.assume:
                return name
        return self.doubts.choose(doubt)
