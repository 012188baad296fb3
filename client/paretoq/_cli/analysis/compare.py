"""`paretoq compare`: which of several sets of rows is the better front."""

from typing import Annotated

import typer

from paretoq._cli.analysis import display
from paretoq._cli.analysis.loading import Problem, Reading, given, load, number_of
from paretoq._cli.analysis.options import (
    Decimal,
    Encoding,
    Format,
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
from paretoq._cli.analysis.saving import check_output, save
from paretoq._cli.terminal import Json, Url, print_json, print_table, say
from paretoq_specs.errors import InvalidInput, quote

_INDICATORS = {
    "hypervolume": "hypervolume",
    "igd_plus": "IGD+",
    "additive_epsilon": "epsilon",
    "front_share": "share of joint front",
}
_COVERAGE_SHOWN = 8


def compare(
    ctx: typer.Context,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Several files, or one that holds several sets.")
    ],
    maximize: Max = None,
    minimize: Min = None,
    id_column: Id = None,
    where: Where = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="COL", help="Make one set of each value of this column.")
    ] = None,
    reference: Reference = None,
    margin: Margin = None,
    union: Annotated[bool, typer.Option("--union", help="Take the sets of each whitespace table as one.")] = False,
    output: Output = None,
    as_json: Json = False,
    url: Url = None,
    strict: Strict = False,
    decimal: Decimal = None,
    format: Format = None,
    sheet: SheetName = None,
    encoding: Encoding = None,
) -> None:
    """Compare fronts by hypervolume, IGD+, epsilon and coverage."""
    from paretoq._cli.service import connect

    check_output(output, *files)
    reading = Reading(id_column, where, strict, decimal, format, sheet, encoding)
    sets: dict[str, Problem] = {}
    with connect(url) as service:
        for file in files:
            whole = load(file, directions(ctx, maximize, minimize), reading)
            _add_sets(sets, whole, group_by or (None if union else whole.rows.sheet.set_column), len(files) > 1)
        if len(sets) < 2:
            raise InvalidInput(
                "there is only one set to compare; give a second file, or split this one with --group-by"
            )
        first = next(iter(sets.values()))
        document = given(
            criteria=first.criteria,
            sets=[{"name": name, "rows": part.table} for name, part in sets.items()],
            reference=first.per_criterion(reference, "--reference"),
            margin=None if margin is None else number_of(margin, "--margin"),
        )
        result = service.run("fronts-compare", "1.0.0", document)
    ranked = sorted(result["sets"], key=lambda entry: entry["rank"])
    if as_json:
        print_json(result)
    else:
        lines = [
            [
                str(entry["rank"]),
                entry["name"],
                f"{len(sets[entry['name']].rows):,}",
                *(display.amount(entry[key]) for key in _INDICATORS),
            ]
            for entry in ranked
        ]
        title = f"{len(sets)} sets, with a joint front of {display.counted(result['joint_front_size'], 'point')}"
        print_table(["rank", "set", "rows", *_INDICATORS.values()], lines, title)
        say(f"Reference: {display.point_of(first.rows.names, result['reference'])}")
        _print_coverage(list(sets), result["coverage"])
    if output:
        keys = ["rank", "name", *_INDICATORS]
        save(output, keys, ([entry[key] for key in keys] for entry in ranked))


def _add_sets(sets: dict[str, Problem], whole: Problem, column: str | None, by_file: bool) -> None:
    label = whole.rows.sheet.label
    if not len(whole.rows):
        raise InvalidInput(f"{label} has no rows that count; leave the file out or loosen --where")
    width = len(next(iter(sets.values()), whole).signs)
    if len(whole.signs) != width:
        raise InvalidInput(
            f"{label} has {len(whole.signs)} columns, not {width}; name the criteria with --min and --max"
        )
    for group, part in whole.groups(column).items():
        name = label if group is None else f"{label}: {group}" if by_file else group or "(empty)"
        if (name := name[-200:]) in sets:
            raise InvalidInput(f"the set {quote(name)} is given twice; give each file once")
        sets[name] = part


def _print_coverage(names: list[str], coverage: list[list[float]]) -> None:
    if len(names) > _COVERAGE_SHOWN:
        say("--json gives the coverage of each set by each other")
        return
    lines = [[name, *(f"{share:.1%}" for share in shares)] for name, shares in zip(names, coverage, strict=True)]
    print_table(["equals or beats", *names], lines, "Coverage")
