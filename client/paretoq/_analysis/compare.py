"""`compare`: which of several sets of rows is the better front."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Sized
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoq._analysis.arguments import (
    Columns,
    Number,
    Options,
    PerCriterion,
    Tests,
    column_of,
    given,
    number_of,
)
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question
from paretoq._analysis.reading_arguments import DOUBTS
from paretoq._analysis.results import ExportedTable, Result
from paretoq._analysis.running import Runner
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import as_json_by, counted, listed_briefly, point_of
from paretoq_engine.tools.numbering import plain
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import Figure, amount, percentage
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.doubts import Decision
from paretoq_tables.files import are_files, files_of, is_file
from paretoq_tables.shaping.agreement import Scales
from paretoq_tables.shaping.selection import MissingValue

if TYPE_CHECKING:
    from paretoq._service.client import Client

_INDICATORS = {
    "hypervolume": "hypervolume",
    "igd_plus": "IGD+",
    "additive_epsilon": "epsilon",
    "front_share": "share of joint front",
}
_COVERAGE_SHOWN = 8


@question
def compare(
    data: Any,
    *others: Any,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    group_by: Columns = None,
    reference: PerCriterion = None,
    reference_set: Any = None,
    margin: Number | None = None,
    union: bool = False,
    client: Client | None = None,
    **options: Any,
) -> CompareResult:
    """Rank sets of rows by hypervolume, and give their IGD+, epsilon and coverage.

    The sets are several tables, a list of them or a dict of them by name, or the groups of one table.
    With `reference_set`, another table, IGD+ and epsilon are measured against its rows, and not the joint front.

    >>> compare({"old": [[1, 5], [5, 1]], "new": [[1, 5], [3, 3], [5, 1]]}, reference=6).best
    'new'
    """
    notes: list[str] = []
    tables = _tables([data, *others] if others else data, notes)
    sets: dict[str, Problem] = {}
    problems: list[Problem] = []
    several = len(tables) > 1 or reference_set is not None
    scales = Scales()
    for label, table in tables:
        problem = load(table, maximize, minimize, id, where, options, group_by=group_by, base_units=several)
        problems.append(problem)
        scales.add(problem.rows, label or problem.rows.sheet.label)
        column = column_of(group_by) or (None if union else problem.rows.sheet.set_column)
        _add_sets(sets, problem, label or problem.rows.sheet.label, column, len(tables) > 1)

    target = None if reference_set is None else _reference_set(reference_set, problems[0], maximize, minimize, options)
    if target:
        scales.add(target.rows, "the reference set")
        notes += target.warnings
    scales.check()
    if len(sets) < 2 and not target:
        raise InvalidInput(
            f"there is only one set to compare; give a second, or split this one with {option('group_by')}"
        )
    document = given(
        criteria=problems[0].criteria,
        sets=[{"name": name, "rows": part.table} for name, part in sets.items()],
        reference=problems[0].per_criterion(reference, "reference"),
        reference_set=target and list(map(target.rows.cells, range(len(target.rows)))),
        margin=None if margin is None else number_of(margin, "margin"),
    )
    output = Runner(client, options.get("on_progress")).run(("fronts-compare", "1.0.0"), document)
    return CompareResult(problems, sets, output, notes)


def _reference_set(data: Any, like: Problem, maximize: Columns, minimize: Columns, options: Options) -> Problem:
    """It has the same criteria and their units, but is read with no other option, and may lose no row."""
    sheet = like.rows.data.sheet
    units = {
        name: unit
        for name, unit in like.how.unit.items()
        if sheet.has(name) and sheet.names[sheet.find(name)] in like.rows.names
    }
    how = {
        "criteria": options.get("criteria"),
        "unit": units,
        "strict": True,
        "assume": like.how.assume,
        DOUBTS: like.how.doubts,
    }
    try:
        target = load(data, maximize, minimize, None, None, how, base_units=True)
    except MissingValue as gap:
        raise InvalidInput(f"{option('reference_set')}: {gap.fact}; give it a value, or take the row out") from None
    if not len(target.rows) or len(target.signs) != len(like.signs):
        shape = f"{counted(len(target.rows), 'row')} and {counted(len(target.signs), 'column')}"
        advice = f"give at least one row, with {counted(len(like.signs), 'column')}"
        raise InvalidInput(f"{option('reference_set')}: it has {shape}; {advice}")

    return target


def _tables(data: Any, notes: list[str]) -> list[tuple[str | None, Any]]:
    """Each with its name, unless that is its own label."""
    if isinstance(data, Mapping) and data and all(map(_is_table, data.values())):
        return [(str(name), table) for name, table in data.items()]
    if are_files(data):
        return [(None, file) for each in ([data] if is_file(data) else data) for file in files_of(each, notes)]
    if isinstance(data, list | tuple) and data and all(map(_is_table, data)):
        return [(None if is_file(table) else f"set {at}", table) for at, table in enumerate(data)]
    return [(None, data)]


def _is_table(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping | list | tuple | np.ndarray)
    if isinstance(data, Mapping):
        return bool(data) and all(isinstance(cells, Sized) and not isinstance(cells, str) for cells in data.values())
    return is_file(data) or len(getattr(data, "shape", ())) == 2


def _add_sets(sets: dict[str, Problem], problem: Problem, label: str, column: str | None, several: bool) -> None:
    if not len(problem.rows):
        raise problem.refusal(f"{label} has no rows that count; leave it out or loosen {option('where')}")
    width = len(next(iter(sets.values()), problem).signs)
    if len(problem.signs) != width:
        advice = f"name the criteria with {option('minimize')} and {option('maximize')}"
        raise InvalidInput(f"{label} has {len(problem.signs)} columns, not {width}; {advice}")
    for part in problem.groups(column):
        name = label
        if part.group is not None:
            name = f"{label}: {part.group}" if several else part.group or "(empty)"
        name = name[-200:]
        if name in sets:
            raise InvalidInput(f"the set {quote(name)} is given twice; give each once")
        sets[name] = part


class CompareResult(Result):
    """`indices` are the best set's rows, in its own table. With several tables, `skipped` names each row's."""

    def __init__(
        self, problems: Sequence[Problem], sets: Mapping[str, Problem], output: Output, further_warnings: Sequence[str]
    ) -> None:
        super().__init__(problems, further_warnings)
        self._sets = sets
        self._output = output

    @property
    def sets(self) -> list[dict[str, Any]]:
        """Each set's `name`, `rank` and indicators, the best first."""
        return sorted(self._output["sets"], key=itemgetter("rank"))

    @property
    def best(self) -> str:
        """The name of the set with the largest hypervolume; of equals, the first."""
        return str(self.sets[0]["name"])

    @property
    def indices(self) -> list[int]:
        return list(self._sets[self.best].rows.indices.tolist())

    @property
    def ids(self) -> list[str]:
        return self._sets[self.best].rows.ids_at(self.indices)

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self._output)) | given(units=self.units or None)

    def _decision(self) -> Decision:
        volumes = [f"{quote(each['name'])} {amount(each['hypervolume'], 12)}" for each in self.sets]
        return Decision(self.sets, f"the volumes are {listed_briefly(volumes)}")

    def _export(self, typed: bool) -> ExportedTable:
        names = ["rank", "name", *_INDICATORS]
        return names, ([each[name] for name in names] for each in self.sets)

    def _blocks(self) -> Iterator[Block]:
        def line(each: dict[str, Any]) -> list[str]:
            rows = len(self._sets[each["name"]].rows)
            return [str(each["rank"]), each["name"], f"{rows:,}", *(Figure(each[name]) for name in _INDICATORS)]

        names = list(self._sets)
        output = self._output
        title = f"{counted(len(names), 'set')}, with a joint front of {counted(output['joint_front_size'], 'point')}"
        yield Listing(["rank", "set", "rows", *_INDICATORS.values()], self.sets, line, title, len(names))
        yield f"Reference: {point_of(self._problems[0].rows, output['reference'])}"
        if "reference_set_size" in output:
            yield f"IGD+ and epsilon are against the reference set of {counted(output['reference_set_size'], 'point')}"
        if len(names) > _COVERAGE_SHOWN:
            yield f"{as_json_by()} gives the coverage of each set by each other"
            return
        lines = [
            [name, *(percentage(share, 1) for share in shares)]
            for name, shares in zip(names, output["coverage"], strict=True)
        ]
        yield Listing(["equals or beats", *names], lines, title="Coverage")
