"""What all results have in common. A result is built whole, and never changed."""

import io
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from paretoq._analysis.frames import new_frame
from paretoq._analysis.problems import Problem
from paretoq._display.blocks import Block
from paretoq._display.notebook import html_of
from paretoq._display.phrases import left_out
from paretoq._display.text import write_blocks
from paretoq_tables.doubts import Decision
from paretoq_tables.formats.writing import check_destination, write_table
from paretoq_tables.shaping.selection import Skipped

ExportedTable = tuple[Sequence[str], Iterable[Sequence[Any]]]

_SHOWN = 30
_NOTHING_QUALIFIES = 3


class Result(ABC):
    """An answer in the caller's terms.

    `indices` are positions in the caller's data, counted from 0, and `ids` name the same rows. `skipped` lists the rows
    that could not count, each as `{"index", "reason"}`. `warnings` says what was assumed or left out on the way; none
    of it changes the answer. A result is false if nothing qualified.
    """

    def __init__(self, problems: Sequence[Problem], further_warnings: Sequence[str] = ()) -> None:
        self._problems = problems
        self._further_warnings = further_warnings

    @cached_property
    def skipped(self) -> list[Skipped]:
        if len(self._problems) == 1:
            return list(self._problems[0].rows.skipped)
        return [{**each, "table": at} for at, problem in enumerate(self._problems) for each in problem.rows.skipped]

    @property
    def warnings(self) -> list[str]:
        of_tables = [warning for problem in self._problems for warning in problem.all_warnings]
        return list(dict.fromkeys([*of_tables, *self._further_warnings]))

    @property
    def units(self) -> dict[str, str]:
        """By criterion: the unit that the answer's numbers are in, where the data's cells named one."""
        return {name: unit for problem in self._problems for name, unit in problem.rows.unit_names.items()}

    @property
    @abstractmethod
    def indices(self) -> list[int]: ...

    @property
    @abstractmethod
    def ids(self) -> list[str]: ...

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""

    def __bool__(self) -> bool:
        return True

    @property
    def exit_code(self) -> int:
        """That of the command."""
        return 0 if self else _NOTHING_QUALIFIES

    @abstractmethod
    def _decision(self) -> Decision:
        """What must be the same for another reading of the data to give the same answer."""

    def _decision_on_estimates(self) -> Decision:
        """The same without any verdicts."""
        return self._decision()

    def to_frame(self) -> Any:
        """The answer as a DataFrame: a Polars one if the data was, and otherwise a pandas one."""
        return new_frame(*self._export(typed=True), like=self._problems[0].data if self._problems else None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write what the command writes with `--output`: a .csv, .tsv, .json or .xlsx file."""
        path = Path(path)
        check_destination(path, (problem.data for problem in self._problems))
        write_table(path, *self._export(typed=path.suffix.lower() not in (".csv", ".tsv")))

    def _can_save(self, path: Path) -> bool:
        """False where the answer is that there is nothing to write."""
        return True

    @abstractmethod
    def _export(self, typed: bool) -> ExportedTable:
        """Headers and rows. Unless `typed`, the data's other columns stay as they were written."""

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    def _remarks(self) -> list[str]:
        rows = [line for problem in self._problems for line in left_out(problem.rows)]
        return [*rows, *(f"Warning: {warning}" for warning in self.warnings)]

    def __repr__(self) -> str:
        text = io.StringIO()
        write_blocks([*self._blocks(), *self._remarks()], text, _SHOWN, "save()")
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        return html_of([*self._blocks(), *self._remarks()], _SHOWN)
