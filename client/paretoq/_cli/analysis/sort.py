"""`paretoq sort`: every row's front and crowding distance."""

from typing import Annotated, Any

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Problem, Reading, load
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
from paretoq._cli.analysis.saving import check_output, save_rows
from paretoq._cli.terminal import Json, Url


def sort(
    ctx: typer.Context,
    file: File,
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    group_by: GroupBy = None,
    select: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="Keep the best K rows: by front, then by crowding.")
    ] = None,
    crowding: Annotated[bool, typer.Option(help="Give each row's crowding distance.")] = True,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Rank all rows into successive fronts."""
    from paretoq._cli.service import connect

    check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    with connect(url) as service:
        whole = load(file, directions(ctx, maximize, minimize), reading)
        parts = whole.groups(group_by)
        results = {
            group: service.run("front-sort", "1.0.0", part.input(select=select, crowding=crowding))
            for group, part in parts.items()
        }
    if as_json:
        display.print_outputs({group: _in_file_terms(parts[group], result) for group, result in results.items()})
    for group, result in results.items():
        if not as_json:
            _print(parts[group], result, group_by, group)
        display.warn_of_zeros(parts[group], result["fronts"][0] if result["fronts"] else [])
    if output:
        answers = (
            (int(parts[group].rows.indices[at]), [result[key][at] for key in ("ranks", "crowding") if key in result])
            for group, result in results.items()
            for at in _order(result)
        )
        save_rows(output, whole.rows, ["front", "crowding"][: 1 + crowding], answers)


def _order(result: dict[str, Any]) -> list[int]:
    if "selected_indices" in result:
        return list(result["selected_indices"])
    return [at for members in result["fronts"] for at in members]


def _print(part: Problem, result: dict[str, Any], column: str | None, group: str | None) -> None:
    rows, crowding = part.rows, result.get("crowding")

    def line(at: int) -> list[str]:
        distance = [] if crowding is None else [f"{float(crowding[at]):.4g}"]
        return [str(result["ranks"][at]), *display.line_of(rows, at), *distance]

    title = f"{display.counted(len(rows), 'row')} in {display.counted(len(result['fronts']), 'front')}"
    if "selected_indices" in result:
        title = f"The best {len(result['selected_indices']):,} of {title}"
    headers = ["front", *display.headers_of(rows), *([] if crowding is None else ["crowding"])]
    display.show(headers, _order(result), line, display.titled(title, column, group))


def _in_file_terms(part: Problem, result: dict[str, Any]) -> dict[str, Any]:
    indices = part.rows.indices.tolist()
    told = {**result, "fronts": [[indices[at] for at in members] for members in result["fronts"]]}
    if "selected_indices" in result:
        told["selected_indices"] = display.by_index(part.rows, result["selected_indices"])
    return told | display.row_key(part.rows)
