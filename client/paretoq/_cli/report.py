"""`paretoq report`: a table's front as plots, in one file to send to a colleague."""

from pathlib import Path
from typing import Annotated, Any

import typer

from paretoq._cli.analysis.loading import Problem, Reading, load
from paretoq._cli.analysis.options import (
    Decimal,
    Encoding,
    File,
    Format,
    Id,
    Max,
    Min,
    SheetName,
    Strict,
    Where,
    directions,
)
from paretoq._cli.command import Command
from paretoq._cli.terminal import Url, note, say, write_bytes
from paretoq_specs.errors import InvalidInput

_MOST_FRONT, _MOST_DOMINATED, _MOST_SKIPPED = 10_000, 3000, 200


def register(app: typer.Typer) -> None:
    app.command(cls=Command, rich_help_panel="From a file to an answer")(report)


def report(
    ctx: typer.Context,
    file: File,
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .html file to write.")] = Path(
        "report.html"
    ),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading. By default, the file's name.")] = None,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Plot the front in one HTML file that needs no service and no network."""
    from paretoq._cli.service import connect
    from paretoq._report import page_of

    _check_output(output, file)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    with connect(url) as service:
        problem = load(file, directions(ctx, maximize, minimize), reading)
        if not len(problem.rows):
            raise InvalidInput("no row counts, so there is nothing to plot; check the columns and --where")
        ranking = service.run("front-sort", "1.0.0", problem.input())
    contents = _contents(problem, ranking)
    for remark in contents["notes"]:
        note(remark)
    # Only the file's name: the folders above it are nobody else's business.
    heading = title or ("Report" if file == "-" else Path(file).name)
    write_bytes(output, page_of({"title": heading, "where": where or [], **contents}))
    say(f"Wrote {output}: {contents['front_size']:,} of {contents['total']:,} rows on the front")


def _check_output(output: Path, file: str) -> None:
    """Refuse before the work is done, not after."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise InvalidInput(f"--output {output}: end the name in .html")
    if not output.parent.is_dir():
        raise InvalidInput(f"--output {output}: there is no such folder; create it first")
    if output.exists() and Path(file).exists() and output.samefile(file):
        raise InvalidInput(f"--output {output} would overwrite the input; choose another name")


def _contents(problem: Problem, ranking: dict[str, Any]) -> dict[str, Any]:
    """Only names and criteria go in, so that sending a report gives away no other column."""
    from importlib.metadata import version

    from paretoq_specs.readers import zero_warnings

    rows, front = problem.rows, ranking["fronts"][0]
    shown, notes = _thinned(problem, ranking["ranks"])
    return {
        "version": version("paretoq"),
        "criteria": [{**each, "name": name} for each, name in zip(problem.criteria, rows.names, strict=True)],
        "id_column": rows.id_column,
        "total": len(rows),
        "front_size": len(front),
        "notes": [*notes, *(f"Warning: {warning}" for warning in zero_warnings(rows, problem.signs, front))],
        "candidates": [
            {
                "id": rows.id_of(at),
                "values": dict(zip(rows.names, rows.cells(at), strict=True)),
                "rank": ranking["ranks"][at],
                "crowding": ranking["crowding"][at],
            }
            for at in shown
        ],
        "skipped_count": len(rows.skipped),
        "skipped": [
            {"place": rows.sheet.place(each["index"]), "id": rows.ids_at([each["index"]])[0], "reason": each["reason"]}
            for each in rows.skipped[:_MOST_SKIPPED]
        ],
    }


def _thinned(problem: Problem, ranks: list[int]) -> tuple[list[int], list[str]]:
    """The positions to show, and a sentence for each group that lost some."""
    import numpy as np

    on_front, costs = np.array(ranks) == 1, problem.table.costs()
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
