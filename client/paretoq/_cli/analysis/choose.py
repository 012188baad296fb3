"""`paretoq choose`: from a front to a decision."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Problem, Reading, assignments, given, load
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
    Reference,
    SheetName,
    Strict,
    Where,
    directions,
)
from paretoq._cli.analysis.saving import check_output, save_rows
from paretoq._cli.terminal import Json, Url, print_table, say

_TRADES_SHOWN = 30


class Method(StrEnum):
    KNEE = "knee"
    WEIGHTS = "weights"
    LEXICOGRAPHIC = "lexicographic"
    HYPERVOLUME = "hypervolume"


def choose(
    ctx: typer.Context,
    file: File,
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    group_by: GroupBy = None,
    at_least: Annotated[
        list[str] | None, typer.Option(metavar="COL=N", help="A lower bound on a criterion. Repeatable.")
    ] = None,
    at_most: Annotated[
        list[str] | None, typer.Option(metavar="COL=N", help="An upper bound on a criterion. Repeatable.")
    ] = None,
    method: Annotated[
        Method | None, typer.Option(help="How to choose: the one whose option is given, or else knee.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="VALUES", help="What each criterion counts for: 3,1 or accuracy=3,cost=1.")
    ] = None,
    order: Annotated[str | None, typer.Option(metavar="COLS", help="Criteria by importance: cost,accuracy.")] = None,
    reference: Reference = None,
    count: Annotated[int, typer.Option(min=1, metavar="K", help="How many rows to choose.")] = 1,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Pick the rows to ship, and say what they gain and give up."""
    from paretoq._cli.service import connect

    check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    with connect(url) as service:
        whole = load(file, directions(ctx, maximize, minimize), reading)
        constraints = [
            {"criterion": whole.criterion(name, flag), end: bound}
            for flag, end, texts in (("--at-least", "min", at_least), ("--at-most", "max", at_most))
            for text in texts or ()
            for name, bound in assignments(text, flag)
        ]
        options = given(
            constraints=constraints or None,
            method=method and method.value,
            weights=whole.per_criterion(weights, "--weights", rest=0),
            order=None if order is None else [whole.criterion(name, "--order") for name in order.split(",")],
            reference=whole.per_criterion(reference, "--reference"),
            count=count,
        )
        parts = whole.groups(group_by)
        results = {
            group: service.run("candidates-choose", "1.0.0", part.input(**options)) for group, part in parts.items()
        }
    if as_json:
        display.print_outputs({group: _in_file_terms(parts[group], result) for group, result in results.items()})
    for group, result in results.items():
        if not as_json and result["choices"]:
            _print_choices(parts[group], result, group_by, group, count)
        elif not as_json:
            _print_misses(parts[group], result, group_by, group)
        display.warn_of_zeros(parts[group], result["selected_indices"])
    if output:
        answers = (
            (index, [place])
            for group, result in results.items()
            for place, index in enumerate(display.by_index(parts[group].rows, result["selected_indices"]), 1)
        )
        save_rows(output, whole.rows, ["choice"], answers)


def _amounts(part: Problem, entries: list[dict[str, Any]]) -> str:
    names = [part.rows.names[at] if isinstance(at := entry["criterion"], int) else at for entry in entries]
    pairs = zip(map(display.beside_a_number, names), entries, strict=True)
    return ", ".join(f"{name} {display.amount(entry['by'])}" for name, entry in pairs)


def _print_choices(part: Problem, result: dict[str, Any], column: str | None, group: str | None, count: int) -> None:
    import numpy as np

    rows = part.rows
    how = result["method"] + ("" if result["exact"] else " (greedily: a better set may exist)")
    feasible = display.counted(result["feasible_count"], "row")
    title = f"Chosen by {how}, from a front of {result['front_size']:,} among {feasible}"
    if result["front_size"] == 1:  # no method had a say
        title = f"The best of {feasible}"
    sheet = rows.sheet
    tested = [at for at in rows.tested if sheet.names[at] not in (*rows.names, rows.id_column)]
    display.show(
        [*display.headers_of(rows), *(sheet.names[at] for at in tested)],
        result["selected_indices"],
        lambda row: [*display.line_of(rows, row), *(sheet.columns[at][rows.indices[row]].strip() for at in tested)],
        display.titled(title, column, group),
    )
    first = result["selected_indices"][0]
    if (equals := int(np.all([each.keys == each.keys[first] for each in rows.columns], axis=0).sum())) > 1:
        say(f"{display.name_of(rows, first)} is the first of {equals:,} rows that tie on every criterion")
    if len(result["selected_indices"]) < count:
        say("The front has no more to choose from; `paretoq sort --select` goes on to the rows behind it")

    def trade(pair: tuple[int, dict[str, Any]]) -> list[str]:
        chosen, neighbour = pair
        names = [display.name_of(rows, at) for at in (chosen, neighbour["index"])]
        return [*names, _amounts(part, neighbour["gains"]), _amounts(part, neighbour["gives_up"])]

    if pairs := [(choice["index"], neighbour) for choice in result["choices"] for neighbour in choice["neighbours"]]:
        print_table(["choice", "against", "gains", "gives up"], list(map(trade, pairs[:_TRADES_SHOWN])), "Trade-offs")
    if len(pairs) > _TRADES_SHOWN:
        say(f"... and {len(pairs) - _TRADES_SHOWN:,} more; --json gives them all")


def _print_misses(part: Problem, result: dict[str, Any], column: str | None, group: str | None) -> None:
    if not result["nearest_misses"]:
        say(display.titled("There are no rows to choose from", column, group))
        return
    display.show(
        [*display.headers_of(part.rows), "misses by"],
        result["nearest_misses"],
        lambda miss: [*display.line_of(part.rows, miss["index"]), _amounts(part, miss["misses"])],
        display.titled("No row meets the bounds. These come nearest", column, group),
    )


def _in_file_terms(part: Problem, result: dict[str, Any]) -> dict[str, Any]:
    def renumbered(entry: dict[str, Any]) -> dict[str, Any]:
        inner = {"neighbours": list(map(renumbered, entry["neighbours"]))} if "neighbours" in entry else {}
        return {**entry, "index": int(part.rows.indices[entry["index"]]), **inner}

    return {
        **result,
        "selected_indices": display.by_index(part.rows, result["selected_indices"]),
        **{key: list(map(renumbered, result[key])) for key in ("choices", "nearest_misses")},
    }
