"""The arguments that the frontier commands share."""

from typing import Annotated

import typer

from paretoq_specs.errors import InvalidInput, quote

Name = Annotated[str, typer.Argument(metavar="NAME", help="The frontier.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="CRITERION=COL", help="Read a criterion from a column of another name. Repeatable."
    ),
]
MeasuredAt = Annotated[str | None, typer.Option(metavar="COL", help="The column that says when a row was measured.")]
Recompute = Annotated[bool, typer.Option("--recompute", help="Then make a new generation, and show it.")]


def column_mapping(pairs: list[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InvalidInput(f"--column: write {quote(pair)} as CRITERION=COLUMN")
    return dict(pair.split("=", 1) for pair in pairs or ())
