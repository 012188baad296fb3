"""`paretoq hypervolume`: how much of the space the rows dominate."""

from typing import Annotated, Any

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Problem, Reading, given, load, number_of
from paretoq._cli.analysis.options import (
    Decimal,
    Encoding,
    File,
    Format,
    GroupBy,
    Id,
    Margin,
    Max,
    Min,
    Output,
    Reference,
    SheetName,
    Strict,
    Where,
    directions,
)
from paretoq._cli.analysis.saving import Row, check_output, save, save_rows
from paretoq._cli.terminal import Json, Url, say
from paretoq_specs.errors import InvalidInput


def hypervolume(
    ctx: typer.Context,
    file: File,
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    group_by: GroupBy = None,
    reference: Reference = None,
    margin: Margin = None,
    contributions: Annotated[
        bool, typer.Option("--contributions", help="Give the volume that each row alone adds.")
    ] = False,
    exact: Annotated[bool, typer.Option("--exact", help="Give the volume as an exact fraction too.")] = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Estimate the volume, for tables out of exact reach.")
    ] = False,
    relative_error: Annotated[
        float | None, typer.Option(metavar="SHARE", help="The precision of an estimate (0.01).")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The random seed of an estimate (0).")] = None,
    union: Annotated[bool, typer.Option("--union", help="Take the sets of a whitespace table as one.")] = False,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Measure the volume that the rows dominate, up to a reference point."""
    from paretoq._cli.service import connect

    check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    if not estimate and (seed is not None or relative_error is not None):
        raise InvalidInput("--seed and --relative-error belong to an estimate; add --estimate")
    with connect(url) as service:
        whole = load(file, directions(ctx, maximize, minimize), reading)
        column = group_by or (None if union else whole.rows.sheet.set_column)
        parts = whole.groups(column)
        options = given(
            reference=whole.per_criterion(reference, "--reference"),
            margin=None if margin is None else number_of(margin, "--margin"),
            contributions=contributions or None,
            exact=exact or None,
            method="estimate" if estimate else None,
            relative_error=relative_error,
            seed=seed,
        )
        if len(parts) > 1:  # volumes can be compared only under one reference
            options["reference"] = _shared_reference(whole, options)
            options.pop("margin", None)
        results = {
            group: service.run("hypervolume-compute", "1.0.0", part.input(**options)) for group, part in parts.items()
        }
    if as_json:
        display.print_outputs({group: _in_file_terms(parts[group], result) for group, result in results.items()})
    else:
        _print(parts, results, column)
    if output and contributions:
        shares = (
            (index, [share])
            for group, result in results.items()
            for index, share in zip(parts[group].rows.indices.tolist(), result["contributions"], strict=True)
        )
        save_rows(output, whole.rows, ["contribution"], shares)
    elif output:
        headers = [column or "file", "rows", "hypervolume", *["hypervolume_exact"] * exact, *["low", "high"] * estimate]
        save(
            output,
            headers,
            (_summary(file if group is None else group, parts[group], result) for group, result in results.items()),
        )


def _shared_reference(whole: Problem, options: dict[str, Any]) -> list[Any]:
    from paretoq_specs.criteria import reference_of
    from paretoq_specs.numbers import as_cell

    document = {"criteria": whole.criteria, **options}
    return list(map(as_cell, reference_of(document, whole.signs, whole.table.bounds(), whole.rows.sheet.limits) or ()))


def _summary(name: str, part: Problem, result: dict[str, Any]) -> Row:
    fraction = [result["hypervolume_exact"]] if "hypervolume_exact" in result else []
    return [name, len(part.rows), result["hypervolume"], *fraction, *result.get("interval", ())]


def _in_file_terms(part: Problem, result: dict[str, Any]) -> dict[str, Any]:
    told = {**result, "outside_reference": display.by_index(part.rows, result["outside_reference"])}
    return told | (display.row_key(part.rows) if "contributions" in result else {})


def _print(parts: dict[str | None, Problem], results: dict[str | None, dict[str, Any]], column: str | None) -> None:
    for number, (group, result) in enumerate(results.items()):
        rows = parts[group].rows
        if number == 0 and result["reference"] is not None:
            say(f"Reference: {display.point_of(rows.names, result['reference'])}")
        text = f"Hypervolume: {display.amount(result['hypervolume'], 12)}"
        if "hypervolume_exact" in result:
            text += f" (exactly {result['hypervolume_exact']})"
        if "interval" in result:
            low, high = map(display.amount, result["interval"])
            text += f" (an estimate; 95% interval {low} to {high})"
        if outside := result["outside_reference"]:
            text += f", with nothing from {display.counted(len(outside), 'row')} outside the reference"
        say(display.titled(text, column, group))
        if "contributions" in result:
            _print_contributions(parts[group], result["contributions"])


def _print_contributions(part: Problem, shares: list[float]) -> None:
    largest_first = sorted(range(len(shares)), key=shares.__getitem__, reverse=True)
    headers = [*display.headers_of(part.rows), "contribution"]
    display.show(headers, largest_first, lambda at: [*display.line_of(part.rows, at), display.amount(shares[at])])
