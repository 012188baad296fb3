"""`paretoq front`: the rows that no other row beats."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, itemgetter, or_
from typing import Annotated, Any

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Problem, Reading, given, load
from paretoq._cli.analysis.options import (
    Decimal,
    Encoding,
    File,
    Format,
    GroupBy,
    Id,
    Max,
    Min,
    Output,
    SheetName,
    Strict,
    Where,
    directions,
)
from paretoq._cli.analysis.saving import Row, check_output, save_rows
from paretoq._cli.terminal import Json, Url, print_json, say
from paretoq_specs.errors import InvalidInput, printable, quote

Answers = list[tuple[str | None, Problem, dict[str, Any]]]

_EXCLUDED_SHOWN = 10


def front(
    ctx: typer.Context,
    file: File,
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    group_by: GroupBy = None,
    epsilon: Annotated[
        str | None, typer.Option(metavar="VALUES", help="Differences this small are noise: 0.01 or accuracy=0.01.")
    ] = None,
    explain: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Say who beats this row, and by how much. Repeatable.")
    ] = None,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Find the rows that no other row beats, and say who beats the rest."""
    from paretoq._cli.service import connect

    check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    with connect(url) as service:
        whole = load(file, directions(ctx, maximize, minimize), reading)
        noise = whole.per_criterion(epsilon, "--epsilon", rest=0)
        asked = _indices_named(whole, explain or [])
        # For a large table, fetching every row's witness takes longer than finding the front.
        witnesses = bool(as_json or output or asked or noise)
        answers = [
            (group, part, service.run("pareto-front-find", "2.0.0", part.input(epsilon=noise, witnesses=witnesses)))
            for group, part in whole.groups(group_by).items()
        ]
    if as_json:
        print_json(_document(whole, answers))
    else:
        for group, part, found in answers:
            _print(part, found, group_by, group, asked)
    on_front = [
        index for _, part, found in answers for index in display.by_index(part.rows, found["nondominated_indices"])
    ]
    display.warn_of_zeros(whole, whole.rows.indices.searchsorted(on_front).tolist())
    if output:
        save_rows(output, whole.rows, ["status", "beaten_by", "reason"], _verdicts(whole, answers))


def _indices_named(whole: Problem, names: list[str]) -> set[int]:
    from paretoq_specs.schemas import suggestion

    if not names:
        return set()
    indices = whole.rows.indices.tolist()
    ids = whole.rows.ids_at(indices)
    for name in names:
        if name not in ids:
            raise InvalidInput(
                f"--explain: no row that counts has the id {quote(name)}; {suggestion(name, ids[:5000])}"
            )
    return {index for index, name in zip(indices, ids, strict=True) if name in names}


def _print(part: Problem, found: dict[str, Any], column: str | None, group: str | None, asked: set[int]) -> None:
    import numpy as np

    rows, costs = part.rows, part.table.costs()
    members = np.array(found["nondominated_indices"], np.intp)
    best_first = members[np.lexsort([cells[members] for cells in reversed(costs)])]
    title = f"{len(members):,} of {display.counted(len(rows), 'row')} on the front"
    display.show(
        display.headers_of(rows),
        best_first.tolist(),
        lambda at: display.line_of(rows, at),
        display.titled(title, column, group),
    )
    losers = np.delete(np.arange(len(rows)), members)
    shown = np.flatnonzero(np.isin(rows.indices[losers], list(asked))).tolist() if asked else range(len(losers))
    for position in members[np.isin(rows.indices[members], list(asked))].tolist():
        say(f"{printable(display.name_of(rows, position))} is on the front: no row beats it")

    def beaten(at: int) -> list[str]:
        loser = int(losers[at])
        winner = found["excluded"][at]["dominated_by"] if "excluded" in found else _first_to_beat(costs, loser)
        return [display.name_of(rows, loser), display.name_of(rows, winner), display.lead(rows, winner, loser)]

    if shown:
        headers = [rows.id_column or "index", "beaten by", "which has"]
        display.show(
            headers, shown, beaten, display.titled("Excluded", column, group), None if asked else _EXCLUDED_SHOWN
        )


def _first_to_beat(costs: Sequence[Any], loser: int) -> int:
    """The tool's witness for one row: the first that is nowhere worse and somewhere better."""
    nowhere_worse = reduce(and_, (cells <= cells[loser] for cells in costs))
    somewhere_better = reduce(or_, (cells < cells[loser] for cells in costs))
    return int((nowhere_worse & somewhere_better).argmax())


def _document(whole: Problem, answers: Answers) -> dict[str, Any]:
    members, excluded = [], []
    for group, part, found in answers:
        rows, tag = part.rows, given(group=group)
        indices = rows.indices.tolist()
        ids = rows.ids_at(indices)
        members += [
            {"index": indices[at], "id": ids[at], "values": dict(zip(rows.names, rows.cells(at), strict=True)), **tag}
            for at in found["nondominated_indices"]
        ]
        excluded += [
            {
                "index": indices[entry["index"]],
                "id": ids[entry["index"]],
                "dominated_by": indices[entry["dominated_by"]],
                **tag,
            }
            for entry in found["excluded"]
        ]
    for entries in (members, excluded):
        entries.sort(key=itemgetter("index"))
    return {"front": members, "excluded": excluded, "skipped": whole.rows.skipped}


def _verdicts(whole: Problem, answers: Answers) -> Iterator[tuple[int, Row]]:
    for _, part, found in answers:
        for index in display.by_index(part.rows, found["nondominated_indices"]):
            yield index, ["front", None, None]
    for _, part, found in answers:
        for entry in found["excluded"]:
            rows, loser, winner = part.rows, entry["index"], entry["dominated_by"]
            yield int(rows.indices[loser]), ["excluded", rows.id_of(winner), display.lead(rows, winner, loser)]
    for skipped in whole.rows.skipped:
        yield skipped["index"], ["skipped", None, skipped["reason"]]
