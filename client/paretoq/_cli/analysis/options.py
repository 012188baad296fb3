"""The options that every command on a table shares."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from paretoq._cli.command import FLAG_ORDER


class Mark(StrEnum):
    POINT = "point"
    COMMA = "comma"


def _reading(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Reading the file")


File = Annotated[
    str, typer.Argument(metavar="FILE", help="CSV, TSV, JSON, YAML, xlsx, Parquet or a whitespace table; - for stdin.")
]
Max = Annotated[
    list[str] | None, typer.Option("--max", metavar="COL", help="A column where more is better. Repeatable.")
]
Min = Annotated[
    list[str] | None, typer.Option("--min", metavar="COL", help="A column where less is better. Repeatable.")
]
Id = Annotated[str | None, typer.Option("--id", metavar="COL", help="The column that names the rows; a,b joins two.")]
Where = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="TEST", help="Keep only such rows, as in 'accuracy >= 0.9'. Repeatable."),
]
GroupBy = Annotated[
    str | None, typer.Option("--group-by", metavar="COL", help="Give one answer for each value of this column.")
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write all rows to a .csv, .json or .xlsx file.")
]
Reference = Annotated[
    str | None,
    typer.Option("--reference", metavar="VALUES", help="The worst point that counts: 0.5,10 or accuracy=0.5,cost=10."),
]
Margin = Annotated[
    str | None,
    typer.Option(metavar="SHARE", help="Without --reference: how far past the worst values to put it (0.1)."),
]
Strict = Annotated[bool, _reading("--strict", None, "Refuse an empty, NaN or infinite value; do not skip its row.")]
Decimal = Annotated[Mark | None, _reading("--decimal", None, "The decimal mark, where 1,234 could mean either.")]
Format = Annotated[
    str | None, _reading("--format", "NAME", "csv, tsv, json, jsonl, yaml, xlsx, parquet or whitespace.")
]
SheetName = Annotated[str | None, _reading("--sheet", "NAME", "The sheet of a workbook.")]
Encoding = Annotated[str | None, _reading("--encoding", "NAME", "The code page of a text file, such as cp1251.")]


def directions(ctx: typer.Context, maximize: list[str] | None, minimize: list[str] | None) -> list[tuple[str, int]]:
    """Each criterion with its sign: 1 to minimise, -1 to maximise. They keep the order as typed."""
    left = {"--max": [(name, -1) for name in maximize or ()], "--min": [(name, 1) for name in minimize or ()]}
    return [left[flag].pop(0) for flag in ctx.meta[FLAG_ORDER] if flag in left]
