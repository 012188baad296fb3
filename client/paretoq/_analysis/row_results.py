"""The results that are one tool's answer about the rows of one table."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import Any, ClassVar, Self, cast

import numpy as np

from paretoq._analysis.arguments import given
from paretoq._analysis.frames import is_frame, new_frame, rows_of_frame
from paretoq._analysis.problems import Problem
from paretoq._analysis.results import ExportedTable, Result
from paretoq._analysis.running import ToolVersion
from paretoq._analysis.solving import Answer, Solved
from paretoq._display.blocks import Block
from paretoq._display.phrases import listed_briefly, row_keys
from paretoq._display.verdicts import verdict_blocks
from paretoq_engine.exact.columns import Ints
from paretoq_engine.tools import tool_named
from paretoq_engine.tools.numbering import plain
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.cells.number_columns import KnownCells
from paretoq_tables.doubts import Decision

_GROUPS_NAMED = 5


class RowsResult(Result):
    _TOOL: ClassVar[ToolVersion]
    # How a message starts that says which rows they are.
    _ANSWER: ClassVar[str] = "the front is"

    def __init__(self, solved: Solved, further_warnings: Sequence[str] = ()) -> None:
        super().__init__([solved.problem], further_warnings)
        self._solved = solved
        self._problem = solved.problem
        self._answers = solved.answers

    @cached_property
    def indices(self) -> list[int]:
        by_group: list[list[int]] = [each.part.indices_of(self._positions(each)).tolist() for each in self._answers]
        return by_group[0] if len(by_group) == 1 else list(chain(*by_group))

    @cached_property
    def ids(self) -> list[str]:
        return self._problem.rows.ids_at(self.indices)

    def __bool__(self) -> bool:
        return bool(self._answers) and all(len(self._positions(each)) for each in self._answers)

    @property
    def groups(self) -> dict[str, Self]:
        """With `group_by`, the result for each group."""
        names = [each.part.group for each in self._answers]
        return {name: self._of_group(name) for name in names if name is not None}

    def to_dict(self) -> dict[str, Any]:
        outputs = [given(group=each.part.group) | self._in_callers_rows(each) for each in self._answers]
        answer = outputs[0] if self._solved.group_by is None else {"groups": outputs}
        return answer | self._about_the_table()

    def to_frame(self) -> Any:
        """The data's rows at `indices`, with what the answer adds to each."""
        data = self._problem.data
        added = {
            name: [math.inf if each == "Infinity" else each for each in values]
            for name, values in self._added().items()
        }
        has_computed_columns = any(isinstance(cells, KnownCells) for cells in self._problem.rows.sheet.columns)
        if is_frame(data) and not has_computed_columns:
            return rows_of_frame(data, self.indices, dict(zip(self._unused_names(added), added.values(), strict=True)))
        return new_frame(*self._rows_with(added, self._lines(added), typed=True), like=data)

    @abstractmethod
    def _positions(self, answer: Answer) -> Sequence[int] | Ints:
        """The rows of a group that `indices` lists."""

    def _added(self) -> dict[str, list[Any]]:
        """Further columns, with a value for each of `indices`."""
        return {}

    def _of_group(self, name: str) -> Self:
        return type(self)(self._solved.only(name))

    def _decision(self) -> Decision:
        groups = [each.part.group for each in self._answers]
        members = [sorted(row_keys(each.part.rows, self._positions(each))) for each in self._answers]
        phrases = [
            self._titled(listed_briefly(names), each.part) for names, each in zip(members, self._answers, strict=True)
        ]
        return Decision((groups, members), f"{self._ANSWER} {'; '.join(phrases[:_GROUPS_NAMED]) or 'nothing'}")

    def _about_the_table(self) -> dict[str, Any]:
        """Where rows were reduced, an index counts the candidates, and `ids` names them."""
        rows = self._problem.rows
        about = given(units=self.units or None)
        if rows.cases:
            left_out = {rows.id_of(at): rows.results_left_out(at) for at in range(len(rows))}
            missing = {id: counts for id, counts in left_out.items() if counts}
            about |= given(ids=rows.ids_at(range(len(rows.sheet))), missing=missing or None)
        return about

    def _in_callers_rows(self, answer: Answer) -> dict[str, Any]:
        """The output, with indices into the caller's data."""
        rows = answer.part.rows
        numbering = tool_named(*self._TOOL).numbering
        output: dict[str, Any] = plain(numbering.renumbered(answer.output, rows.indices))
        if output.keys() & numbering.per_row and len(rows) < len(rows.sheet):
            output["indices"] = rows.indices.tolist()
        return output

    def _only(self, name: str) -> Any:
        """A field of the output, which has one value only if there is one group."""
        if len(self._answers) != 1:
            raise InvalidInput(f"there are {len(self._answers)} groups, each with its own {name}; look in `groups`")
        part, output = self._answers[0]
        if name not in output or part.every_row_counts:
            return plain(output.get(name))
        return self._in_callers_rows(Answer(part, {name: output[name]}))[name]

    def _by_row(self, name: str) -> list[Any]:
        """A field with one entry a row, for each of `indices`."""
        entries = ((plain(each.output[name]), plain(self._positions(each))) for each in self._answers)
        return [values[at] for values, positions in entries for at in positions]

    def _by_row_of_data(self, name: str) -> list[Any]:
        """The same for each row of the data, with None for those that have no entry."""
        if self._problem.every_row_counts and name in self._answers[0].output:
            return cast(list[Any], plain(self._answers[0].output[name]))
        entries = np.full(len(self._problem.rows.sheet), None, object)
        for part, output in self._answers:
            entries[part.rows.indices] = plain(output.get(name))
        return list(entries)

    def _titled(self, text: str, part: Problem) -> str:
        if part.group is None:
            return text
        return f"{self._solved.group_by} = {part.group or '(empty)'}: {text}"

    def _export(self, typed: bool) -> ExportedTable:
        added = self._added()
        return self._rows_with(added, self._lines(added), typed)

    def _lines(self, added: Mapping[str, list[Any]]) -> Iterator[tuple[int, Sequence[Any]]]:
        return ((index, more) for index, *more in zip(self.indices, *added.values(), strict=True))

    def _unused_names(self, names: Iterable[str]) -> Iterator[str]:
        """Each with a prefix, if the data has a column of that name."""
        taken = {name.casefold() for name in self._problem.rows.sheet.names}
        for name in names:
            while name in taken:
                name = f"pareto_{name}"
            yield name

    def _rows_with(
        self, names: Iterable[str], lines: Iterable[tuple[int, Sequence[Any]]], typed: bool
    ) -> ExportedTable:
        """Every column of the data for each index in `lines`, followed by what the answer adds to it."""
        rows = self._problem.rows
        headers = [*rows.sheet.names, *self._unused_names(names)]
        return headers, ([*rows.record(index, typed), *more] for index, more in lines)


class JudgedResult(RowsResult):
    """A result that may come with verdicts."""

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """With `confidence`: each candidate's `estimates`, `intervals` and `verdict`."""
        return [entry | given(group=each.part.group) for each in self._solved.judged for entry in each.candidates]

    def _about_the_table(self) -> dict[str, Any]:
        return super()._about_the_table() | given(candidates=self.candidates or None)

    def _decision_on_estimates(self) -> Decision:
        return super()._decision()

    def _decision(self) -> Decision:
        on_estimates = self._decision_on_estimates()
        if not self._solved.judged:
            return on_estimates
        verdicts = [
            sorted(f"{quote(entry['id'])} {entry['verdict']}" for entry in each.candidates)
            for each in self._solved.judged
        ]
        key, words = on_estimates
        return Decision((key, verdicts), f"{words}, with the verdicts {listed_briefly(verdicts[0])}")

    def _verdict_blocks(self) -> Iterator[Block]:
        for each in self._solved.judged:
            titled = partial(self._titled, part=each.part)
            yield from verdict_blocks(each.part.rows, each.output, each.confidence, titled)
