"""What all results have in common."""

import copy
import io
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np

from paretoq._analysis.arguments import Columns, column_of, given
from paretoq._analysis.frames import is_frame, new_frame, rows_of_frame
from paretoq._analysis.judging import Judged
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block
from paretoq._display.notebook import html_of
from paretoq._display.phrases import left_out, listed_briefly, row_keys
from paretoq._display.text import write_blocks
from paretoq._display.verdicts import verdict_blocks
from paretoq_engine.exact.columns import Ints
from paretoq_engine.tools import TOOLS
from paretoq_engine.tools.numbering import plain
from paretoq_engine.tools.tool import Output
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.number_columns import KnownCells
from paretoq_tables.doubts import Decision
from paretoq_tables.formats.writing import check_destination, write_table
from paretoq_tables.shaping.selection import Skipped

Export = tuple[Sequence[str], Iterable[Sequence[Any]]]

_SHOWN = 30
_GROUPS_NAMED = 5
_NOTHING_QUALIFIES = 3


class Result(ABC):
    """An answer in the caller's terms.

    `indices` are positions in the caller's data, counted from 0, and `ids` name the same rows. `skipped` lists the rows
    that could not count, each as `{"index", "reason"}`. `warnings` says what was assumed or left out on the way; none
    of it changes the answer. A result is false if nothing qualified.
    """

    def __init__(self, problems: Sequence[Problem], warnings: Sequence[str] = ()) -> None:
        self._problems = problems
        self._warnings = warnings

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [each for problem in self._problems for each in problem.rows.skipped]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(chain(self._warnings, *(problem.all_warnings for problem in self._problems))))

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

    @abstractmethod
    def _export(self, typed: bool) -> Export:
        """Headers and rows. Unless `typed`, the data's other columns stay as they were written."""

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    def _remarks(self) -> list[str]:
        rows = [line for problem in self._problems for line in left_out(problem.rows)]
        return [*rows, *(f"Warning: {warning}" for warning in self.warnings)]

    def __repr__(self) -> str:
        write_blocks([*self._blocks(), *self._remarks()], text := io.StringIO(), _SHOWN, "save()")
        return text.getvalue().rstrip()

    def _repr_html_(self) -> str:
        return html_of([*self._blocks(), *self._remarks()], _SHOWN)


class Answer(NamedTuple):
    """A tool's output for one group. It counts that group's rows."""

    part: Problem
    output: Output


class RowsResult(Result):
    """The answer of one tool about the rows of one table, for each group of them."""

    _TOOL: ClassVar[tuple[str, str]]
    # How a message starts that says which rows they are.
    _ANSWER: ClassVar[str] = "the front is"
    _judged: Sequence[Judged] = ()

    def __init__(self, whole: Problem, answers: Sequence[Answer], group_by: str | None = None) -> None:
        super().__init__([whole])
        self._whole = whole
        self._answers = answers
        self._group_by = group_by

    @classmethod
    def _solve(cls, runner: Runner, whole: Problem, group_by: Columns, **options: Any) -> Self:
        column = column_of(group_by)
        return cls(
            whole,
            [Answer(part, runner.run(*cls._TOOL, part.input(**options))) for part in whole.groups(column)],
            column,
        )

    @cached_property
    def indices(self) -> list[int]:
        found: list[list[int]] = [each.part.indices_of(self._positions(each)).tolist() for each in self._answers]
        return found[0] if len(found) == 1 else list(chain(*found))

    @cached_property
    def ids(self) -> list[str]:
        return self._whole.rows.ids_at(self.indices)

    def __bool__(self) -> bool:
        return bool(self._answers) and all(len(self._positions(each)) for each in self._answers)

    def _decision_on_estimates(self) -> Decision:
        unjudged = copy.copy(self)
        unjudged._judged = ()
        return unjudged._decision()

    def _decision(self) -> Decision:
        members = [sorted(row_keys(each.part.rows, self._positions(each))) for each in self._answers]
        words = [
            self._titled(listed_briefly(names), each.part) for names, each in zip(members, self._answers, strict=True)
        ]
        verdicts = [
            sorted(f"{quote(entry['id'])} {entry['verdict']}" for entry in each.candidates) for each in self._judged
        ]
        words = [f"{self._ANSWER} {'; '.join(words[:_GROUPS_NAMED]) or 'nothing'}"]
        words += [f"with the verdicts {listed_briefly(each)}" for each in verdicts[:1]]
        groups = [each.part.group for each in self._answers]
        return Decision((groups, members, verdicts), ", ".join(words))

    @property
    def groups(self) -> dict[str, Self]:
        """With `group_by`, the result for each group."""
        groups = {}
        for answer in self._answers:
            name = answer.part.group
            if name is not None:
                groups[name] = type(self)(self._whole, [answer], self._group_by)
                groups[name]._judged = [each for each in self._judged if each.part.group == name]
        return groups

    def to_dict(self) -> dict[str, Any]:
        told = [{**given(group=each.part.group), **self._told(each)} for each in self._answers]
        return (told[0] if self._group_by is None else {"groups": told}) | self._context()

    def _context(self) -> dict[str, Any]:
        """Where rows were reduced, an index counts the candidates, and `ids` names them."""
        rows = self._whole.rows
        judged = [{**entry, **given(group=each.part.group)} for each in self._judged for entry in each.candidates]
        ids = rows.cases and rows.ids_at(range(len(rows.sheet)))
        missing = {rows.id_of(at): rows.results_left_out(at) for at in range(len(rows) if rows.cases else 0)}
        return given(
            units=self.units or None,
            ids=ids,
            missing={id: counts for id, counts in missing.items() if counts} or None,
            candidates=judged if self._judged else None,
        )

    def to_frame(self) -> Any:
        """The data's rows at `indices`, with what the answer adds to each."""
        added = {
            name: [math.inf if each == "Infinity" else each for each in values]
            for name, values in self._added().items()
        }
        if is_frame(self._whole.data) and not any(
            isinstance(cells, KnownCells) for cells in self._whole.rows.sheet.columns
        ):
            return rows_of_frame(
                self._whole.data, self.indices, dict(zip(self._free(added), added.values(), strict=True))
            )
        return new_frame(*self._rows_with(added, self._lines(added), typed=True), like=self._whole.data)

    @abstractmethod
    def _positions(self, answer: Answer) -> Sequence[int] | Ints:
        """The rows of a group that `indices` lists."""

    def _added(self) -> dict[str, list[Any]]:
        """Further columns, with a value for each of `indices`."""
        return {}

    def _told(self, answer: Answer) -> dict[str, Any]:
        """The output with indices into the caller's data."""
        rows = answer.part.rows
        numbering = TOOLS[self._TOOL].numbering
        told: dict[str, Any] = plain(numbering.renumbered(answer.output, rows.indices))
        if told.keys() & numbering.per_row and len(rows) < len(rows.sheet):
            told["indices"] = rows.indices.tolist()
        return told

    def _only(self, name: str) -> Any:
        """A field of the output, which has one value only if there is one group."""
        if len(self._answers) != 1:
            raise InvalidInput(f"there are {len(self._answers)} groups, each with its own {name}; look in `groups`")
        part, output = self._answers[0]
        if part.every_row_counts:
            return plain(output.get(name))
        return self._told(Answer(part, {name: output[name]})).get(name) if name in output else None

    def _by_row(self, name: str) -> list[Any]:
        """A field with one entry a row, for each of `indices`."""
        entries = ((plain(each.output[name]), plain(self._positions(each))) for each in self._answers)
        return [values[at] for values, positions in entries for at in positions]

    def _spread(self, name: str) -> list[Any]:
        """The same for each row of the data, with None for those that have no entry."""
        if self._whole.every_row_counts and name in self._answers[0].output:
            return cast(list[Any], plain(self._answers[0].output[name]))
        entries = np.full(len(self._whole.rows.sheet), None, object)
        for part, output in self._answers:
            entries[part.rows.indices] = plain(output.get(name))
        return list(entries)

    def _verdict_blocks(self) -> Iterator[Block]:
        for each in self._judged:
            yield from verdict_blocks(
                each.part.rows, each.output, each.confidence, partial(self._titled, part=each.part)
            )

    def _titled(self, text: str, part: Problem) -> str:
        return text if part.group is None else f"{self._group_by} = {part.group or '(empty)'}: {text}"

    def _export(self, typed: bool) -> Export:
        added = self._added()
        return self._rows_with(added, self._lines(added), typed)

    def _lines(self, added: Mapping[str, list[Any]]) -> Iterator[tuple[int, Sequence[Any]]]:
        return ((index, more) for index, *more in zip(self.indices, *added.values(), strict=True))

    def _free(self, names: Iterable[str]) -> list[str]:
        taken = {name.casefold() for name in self._whole.rows.sheet.names}
        spellings = (("pareto_" * count + name for count in range(len(taken) + 1)) for name in names)
        return [next(name for name in each if name not in taken) for each in spellings]

    def _rows_with(self, names: Iterable[str], lines: Iterable[tuple[int, Sequence[Any]]], typed: bool) -> Export:
        """Every column of the data for each index in `lines`, followed by what the answer adds to it."""
        rows = self._whole.rows
        return [*rows.sheet.names, *self._free(names)], ([*rows.record(index, typed), *more] for index, more in lines)


class JudgedResult(RowsResult):
    """A result that may come with verdicts."""

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """With `confidence`: each candidate's `estimates`, `intervals` and `verdict`."""
        return list(self._context().get("candidates", ()))
