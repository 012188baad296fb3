"""`report`: a table's front as plots, in one file to send to a colleague."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paretoq._analysis.arguments import ColumnName, Columns, Number, Tests, names_of
from paretoq._analysis.judging import Judged, judge_all
from paretoq._analysis.knapsack import KnapsackResult, knapsack
from paretoq._analysis.loading import load
from paretoq._analysis.problems import Problem
from paretoq._analysis.questions import question, with_reading_signature
from paretoq._analysis.row_results import JudgedResult
from paretoq._analysis.running import Runner
from paretoq._analysis.solving import Answer, Solved, solve_groups
from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import counted, headers_of, line_of, without_folders
from paretoq._display.verdicts import assumptions, outlook, percent, verdict_of
from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.tools.numbering import plain
from paretoq_specs.errors import InvalidInput
from paretoq_specs.options import option
from paretoq_tables.files import is_file
from paretoq_tables.for_frontiers.units import name_of, typed_units
from paretoq_tables.formats.writing import check_destination, writing
from paretoq_tables.shaping.selection import Selection
from paretoq_web.report import page_of

if TYPE_CHECKING:
    from paretoq._service.client import Client

_MOST_FRONT = 10_000
_MOST_DOMINATED = 3000
_MOST_SKIPPED = 200
_SUFFIXES = (".html", ".htm")


@with_reading_signature
def report(
    data: Any,
    *,
    maximize: Columns = None,
    minimize: Columns = None,
    id: Columns = None,
    where: Tests = None,
    title: str | None = None,
    confidence: Number | None = None,
    weight: ColumnName | None = None,
    value: ColumnName | None = None,
    capacity: Number | None = None,
    one_per: Columns = None,
    output: str | os.PathLike[str] | None = None,
    client: Client | None = None,
    **options: Any,
) -> ReportResult:
    """Plot the front in one page that needs no service and no network, and write it to `output` if that is given.

    Only the ids and the criteria go into the page, so sending it gives away no other column.
    With `weight`, `value` and `capacity` in place of criteria, the page is of that knapsack and its curve.

    >>> report([[1, 4], [2, 5], [3, 1]], title="Tonight").html[:15]
    '<!doctype html>'
    """
    if output is not None:
        check_destination(Path(output), [data], _SUFFIXES)
    heading = heading_of(data, title, where)

    if weight is not None and value is not None and capacity is not None:
        if names_of(maximize) or names_of(minimize) or options.get("criteria") or confidence is not None:
            raise InvalidInput(
                f"a report is of a front or of a knapsack; leave out {option('weight')}, or the criteria"
            )
        asked: dict[str, Any] = {"weight": weight, "value": value, "capacity": capacity, "one_per": one_per}
        solved = knapsack(data, id=id, where=where, curve=True, client=client, **asked, **options)
        result: ReportResult = _BudgetReport(solved, heading)
    elif any(each is not None for each in (weight, value, capacity, one_per)):
        raise InvalidInput(f"a knapsack's report needs {option('weight')}, {option('value')} and {option('capacity')}")
    else:
        result = _of_front(data, heading, maximize, minimize, id, where, confidence, client, **options)
    if output is not None:
        result.save(output)
    return result


def heading_of(data: Any, title: str | None, where: Tests) -> dict[str, Any]:
    # Only the file's name: the folders above it are nobody else's business.
    name = Path(data).name if is_file(data) and data != "-" else "Report"
    return {"title": title or name, "where": names_of(where)}


@question
def _of_front(
    data: Any,
    heading: dict[str, Any],
    maximize: Columns,
    minimize: Columns,
    id: Columns,
    where: Tests,
    confidence: Number | None,
    client: Client | None,
    **options: Any,
) -> ReportResult:
    problem = load(data, maximize, minimize, id, where, options, needs_cases=confidence is not None)
    runner = Runner(client, options.get("on_progress"))
    if not len(problem.rows):
        raise problem.refusal(f"no row counts, so there is nothing to plot; check the columns and {option('where')}")
    solved = solve_groups(runner, ReportResult._TOOL, problem, None)
    ranking = plain(solved.answers[0].output)
    shown, thinning_notes = _thinned(problem, ranking["ranks"])
    contents = heading | about_table(problem, thinning_notes) | _plotted(problem, ranking, shown)
    if confidence is not None:
        solved = replace(solved, judged=judge_all(runner, [problem], confidence))
        _add_verdicts(contents, solved.judged[0])
    return ReportResult(solved, contents, thinning_notes)


class ReportResult(JudgedResult):
    """`indices` are the rows on the front."""

    _TOOL = "front-sort", "1.0.0"

    def __init__(self, solved: Solved, contents: dict[str, Any], further_warnings: Sequence[str] = ()) -> None:
        super().__init__(solved, further_warnings)
        self._contents = contents

    @property
    def html(self) -> str:
        return page_of(self._contents).decode()

    def to_dict(self) -> dict[str, Any]:
        """What the page is drawn from."""
        return dict(self._contents)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to an .html file."""
        path = Path(path)
        check_destination(path, [self._problem.data], _SUFFIXES)
        with writing(path):
            path.write_bytes(page_of(self._contents))

    def _positions(self, answer: Answer) -> list[int]:
        return list(plain(answer.output["fronts"])[0])

    def _blocks(self) -> Iterator[Block]:
        rows = self._problem.rows
        title = f"{len(self.indices):,} of {counted(len(self._problem.rows), 'row')} on the front"
        yield Listing(headers_of(rows), self._positions(self._answers[0]), partial(line_of, rows), title)
        yield from self._verdict_blocks()


class _BudgetReport(ReportResult):
    """`indices` are the rows taken."""

    def __init__(self, taken: KnapsackResult, heading: dict[str, Any]) -> None:
        rows = taken._problem.rows
        listing = taken._listing()
        lines, _ = listing.shown(len(rows))
        contents = {
            **heading,
            **about_table(taken._problem, []),
            "findings": [*taken._findings(), *taken._outlook()],
            "axes": [_named(rows)[at] for at in (0, -1)],
            "capacity": as_cell(taken._capacity),
            "curve": taken.curve,
            "next_step": taken.next_step,
            "taken": {"headers": listing.headers, "lines": lines},
        }
        super().__init__(taken._solved, contents)
        self._taken = taken

    def _positions(self, answer: Answer) -> list[int]:
        return self._taken._positions(answer)

    def _blocks(self) -> Iterator[Block]:
        return self._taken._blocks()


def _add_verdicts(contents: dict[str, Any], judged: Judged) -> None:
    for shown, entry in zip(contents["candidates"], judged.candidates, strict=True):
        shown |= {**entry, "verdict_text": verdict_of(entry)}
        if "open" in entry:
            shown["metadata"] = {
                "undecided": f"{entry['reason']}. {outlook(entry['open']['more_cases'], judged.output['clustered'])}"
            }
    contents["confidence"] = percent(judged.confidence)
    contents["notes"] += assumptions(judged.output, len(judged.candidates))


def _named(rows: Selection) -> list[str]:
    return [f"{name} ({rows.unit_names[name]})" if name in rows.unit_names else name for name in rows.names]


def _plotted(problem: Problem, ranking: dict[str, Any], shown: list[int]) -> dict[str, Any]:
    rows = problem.rows
    names = _named(problem.rows)
    return {
        "criteria": [
            {**each, **typed_units(each["name"], name_of(unit)), "name": name, "unit": ""}
            for each, name, unit in zip(problem.criteria, names, rows.units, strict=True)
        ],
        "id_column": rows.id_column,
        "front_size": len(ranking["fronts"][0]),
        "candidates": [
            {
                "id": rows.id_of(at),
                "values": {
                    name: float(rows.columns[place].doubles[at]) if rows.is_computed(place) else cell
                    for place, (name, cell) in enumerate(zip(names, rows.cells(at), strict=True))
                },
                "rank": ranking["ranks"][at],
                "crowding": ranking["crowding"][at],
            }
            for at in shown
        ],
    }


def about_table(problem: Problem, notes: list[str]) -> dict[str, Any]:
    """What every report says of its table."""
    from importlib.metadata import version

    rows = problem.rows
    return {
        "version": version("paretoq"),
        "total": len(rows),
        "notes": [*notes, *(without_folders(f"Warning: {each}", rows.sheet) for each in problem.all_warnings)],
        "skipped_count": len(rows.skipped),
        "skipped": [
            {
                "place": without_folders(rows.data.sheet.place(each["index"]), rows.sheet),
                "id": rows.data.ids_at([each["index"]])[0],
                "reason": each["reason"],
            }
            for each in rows.skipped[:_MOST_SKIPPED]
        ],
    }


def _thinned(problem: Problem, ranks: list[int]) -> tuple[list[int], list[str]]:
    """The positions to show, and a sentence for each group that lost some."""
    on_front = np.array(ranks) == 1
    costs = problem.table.costs()
    shown: list[int] = []
    notes = []
    for label, members, most in (
        ("rows on the front", np.flatnonzero(on_front), _MOST_FRONT),
        ("dominated rows", np.flatnonzero(~on_front), _MOST_DOMINATED),
    ):
        if len(members) > most:
            # Each criterion's best and worst stay, so that the axes span what they would with every row.
            ends = np.unique([members[pick(cost[members])] for cost in costs for pick in (np.argmin, np.argmax)])
            # At random, because a fixed stride can fall in step with a parameter sweep.
            rest = np.random.default_rng(0).permutation(np.setdiff1d(members, ends))
            notes.append(f"Thinned: a sample of {most:,} of the {len(members):,} {label} is shown. All were ranked.")
            members = np.concatenate([ends, rest])[:most]
        shown += members.tolist()
    return sorted(shown), notes
