"""The options that every command on a table shares."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

_FLAG_ORDER = "paretoq.criterion_flags"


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
Id = Annotated[str | None, typer.Option("--id", metavar="COL", help="The column that names the rows.")]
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


class CriteriaCommand(TyperCommand):
    """Remembers how --max and --min were interleaved, so that `--reference 1,2` follows the order as typed."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta[_FLAG_ORDER] = [flag for arg in args if (flag := arg.partition("=")[0]) in ("--max", "--min")]
        return super().parse_args(ctx, args)


def directions(ctx: typer.Context, maximize: list[str] | None, minimize: list[str] | None) -> list[tuple[str, int]]:
    """Each criterion with its sign: 1 to minimise, -1 to maximise. Without CriteriaCommand, maximised ones lead."""
    left = {"--max": [(name, -1) for name in maximize or ()], "--min": [(name, 1) for name in minimize or ()]}
    typed = [left[flag].pop(0) for flag in ctx.meta.get(_FLAG_ORDER, ()) if left[flag]]
    return typed + left["--max"] + left["--min"]
