"""`paretoq knapsack`: the most valuable set of rows within a capacity."""

from typing import Annotated

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Reading, number_of
from paretoq._cli.analysis.options import Decimal, Encoding, File, Format, Id, Output, SheetName, Strict, Where
from paretoq._cli.analysis.saving import check_output, save_rows
from paretoq._cli.terminal import Json, Url, print_json, say
from paretoq_specs.errors import InvalidInput, printable, quote


def knapsack(
    file: File,
    weight: Annotated[str, typer.Option(metavar="COL", help="The column that uses up the capacity.")],
    value: Annotated[str, typer.Option(metavar="COL", help="The column whose sum is maximised.")],
    capacity: Annotated[str, typer.Option(metavar="N", help="The most that the weights may add up to.")],
    id_column: Id = None,
    where: Where = None,
    lexicographic: Annotated[
        bool, typer.Option("--lexicographic", help="Of equally good sets take the earliest rows, at any size.")
    ] = False,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Take the rows of most value whose weights fit a capacity."""
    from paretoq._cli.analysis.whole_numbers import scaled_knapsack
    from paretoq._cli.service import connect
    from paretoq_specs.numbers import as_cell, exact

    check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    room = exact(number_of(capacity, "--capacity"))
    if room < 0:
        raise InvalidInput(f"--capacity: {quote(capacity)} is negative; give 0 or more")
    with connect(url) as service:
        table = reading.open(file)
        # One column may be both weight and value, as in a subset-sum problem.
        rows = reading.select(table, list(dict.fromkeys(table.names[table.find(name)] for name in (weight, value))))
        scaled = scaled_knapsack(rows, room)
        ties = {"tie_break": "lexicographic"} if lexicographic and scaled.version != "1.0.0" else {}
        result = service.run("knapsack-01-solve", scaled.version, scaled.input | ties)
    taken = result["selected_indices"]
    worth, used = result["optimum_value"] * scaled.value_unit, result["total_weight"] * scaled.weight_unit
    if as_json:
        indices = display.by_index(rows, taken)
        print_json({"optimum_value": as_cell(worth), "total_weight": as_cell(used), "selected_indices": indices})
    else:
        title = f"Take {len(taken):,} of {display.counted(len(rows), 'row')}"
        display.show(display.headers_of(rows), taken, lambda at: display.line_of(rows, at), title)
        totals = [display.amount(total, 40) for total in (worth, used, room)]
        say(printable(f"Total {rows.names[-1]}: {totals[0]}, using {rows.names[0]} {totals[1]} of {totals[2]}"))
    if output:
        save_rows(output, rows, [], ((index, []) for index in display.by_index(rows, taken)))
