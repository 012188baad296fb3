"""The flags that commands share, each declared once. A command takes a group as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, cast

import typer

from paretoq_cli.command import FLAG_ORDER
from paretoq_cli.terminal import Json, Url
from paretoq_specs.reading import OPTIONS, Kind, Option

Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE...", help="Tables or evaluation results: files, patterns or folders; - for stdin."),
]
GroupBy = Annotated[
    str | None,
    typer.Option("--group-by", metavar="COL", help="Give one answer for each value of this column; a,b joins two."),
]
ReferencePoint = Annotated[
    str | None,
    typer.Option("--reference", metavar="VALUES", help="The worst point that counts: 0.5,10 or accuracy=0.5,cost=10."),
]
Margin = Annotated[
    str | None,
    typer.Option(metavar="SHARE", help="Without --reference: how far past the worst values to put it (0.1)."),
]
Confidence = Annotated[
    str | None,
    typer.Option(metavar="LEVEL", help="From results by case, say what is noise. 0.95 is usual."),
]
Union = Annotated[bool, typer.Option("--union", help="Take the sets of a whitespace table as one.")]


@dataclass(frozen=True)
class Directions:
    ctx: typer.Context
    maximize: Annotated[
        list[str] | None, typer.Option("--max", metavar="COL", help="A column where more is better. Repeatable.")
    ] = None
    minimize: Annotated[
        list[str] | None, typer.Option("--min", metavar="COL", help="A column where less is better. Repeatable.")
    ] = None

    @property
    def criteria(self) -> list[dict[str, str]]:
        """In the order in which they were typed."""
        names = {"--max": iter(self.maximize or ()), "--min": iter(self.minimize or ())}
        directions = {"--max": "maximize", "--min": "minimize"}
        typed = [flag for flag in self.ctx.meta[FLAG_ORDER] if flag in directions]
        return [{"name": next(names[flag]), "direction": directions[flag]} for flag in typed]


class ReadingFlags:
    """A flag for each of the reading options. `arguments` names them as the functions do."""

    def __init__(self, **arguments: Any) -> None:
        self.arguments = arguments


def _reading_parameter(name: str, option: Option) -> inspect.Parameter:
    types: dict[Kind, Any] = {"switch": bool, "price": float | None}
    if option.kind == "choice":
        types["choice"] = cast(Any, Literal)[option.choices] | None
    is_repeatable = option.kind in ("choices", "tests", "formulas", "units", "amounts")
    flag = typer.Option(
        *filter(None, ["--" + name.replace("_", "-"), option.other_flag]),
        metavar=option.placeholder,
        help=f"{option.help} Repeatable." if is_repeatable else option.help,
        rich_help_panel=option.section,
    )
    value_type = types.get(option.kind, list[str] | None if is_repeatable else str | None)
    default = False if option.kind == "switch" else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[value_type, flag]
    )


_READING_PARAMETERS = [_reading_parameter(name, option) for name, option in OPTIONS.items()]


@dataclass(frozen=True)
class Solving:
    url: Url = None
    via_queue: Annotated[
        bool, typer.Option("--via-queue", help="Start a throw-away service and solve there, unless one is named.")
    ] = False


@dataclass(frozen=True)
class Showing:
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the whole answer to a .csv, .json or .xlsx file."),
    ] = None
    json: Json = False


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as the parser sees it: each parameter that is a group stands for that group's flags."""
    groups: dict[str, tuple[type, list[inspect.Parameter]]] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        group = parameter.annotation
        if group is ReadingFlags or is_dataclass(group):
            members = (
                _READING_PARAMETERS
                if group is ReadingFlags
                else list(inspect.signature(cast(type, group)).parameters.values())
            )
            groups[name] = cast(type, group), members
            flat += members
        else:
            flat.append(parameter)

    def run(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group(**{member.name: values.pop(member.name) for member in members})
        command(**values)

    run.__name__ = command.__name__
    run.__doc__ = command.__doc__
    run.__annotations__ = {each.name: each.annotation for each in flat}
    vars(run)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    return run
