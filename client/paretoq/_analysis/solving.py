"""One tool's answers about the rows of one table, for each group of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from paretoq._analysis.arguments import Columns, column_of
from paretoq._analysis.judging import Judged
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner, ToolVersion
from paretoq_engine.tools.tool import Output


class Answer(NamedTuple):
    """A tool's output for one group. It counts that group's rows."""

    part: Problem
    output: Output


@dataclass(frozen=True)
class Solved:
    """`problem` is the whole table. `judged` has each group's verdicts, if a confidence was given."""

    problem: Problem
    answers: Sequence[Answer]
    group_by: str | None = None
    judged: Sequence[Judged] = ()

    def only(self, group: str) -> "Solved":
        answers = [each for each in self.answers if each.part.group == group]
        judged = [each for each in self.judged if each.part.group == group]
        return replace(self, answers=answers, judged=judged)


def solve_groups(runner: Runner, tool: ToolVersion, problem: Problem, group_by: Columns, **request: Any) -> Solved:
    """`request` has the fields of the tool's input beside its criteria and rows."""
    column = column_of(group_by)
    answers = [Answer(part, runner.run(tool, part.input(**request), part.labels)) for part in problem.groups(column)]
    return Solved(problem, answers, column)
