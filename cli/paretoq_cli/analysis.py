"""The commands that take a file and print an answer. Each parses its flags, and calls the function of its name."""

from enum import StrEnum
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import typer

import paretoq
from paretoq_cli.answering import answer, ask
from paretoq_cli.command import Command
from paretoq_cli.flags import (
    Confidence,
    Directions,
    Files,
    GroupBy,
    Margin,
    ReadingFlags,
    ReferencePoint,
    Showing,
    Solving,
    Union,
    with_groups,
)
from paretoq_cli.terminal import print_blocks, say
from paretoq_specs.errors import InvalidInput

Bound = Annotated[list[str] | None, typer.Option(metavar="COL=N", help="A bound on a criterion. Repeatable.")]


class Method(StrEnum):
    KNEE = "knee"
    WEIGHTS = "weights"
    LEXICOGRAPHIC = "lexicographic"
    HYPERVOLUME = "hypervolume"


def register(app: typer.Typer) -> None:
    for command in (front, choose, check, plan, combine, sort, hypervolume, compare, knapsack, evaluate, report):
        app.command(cls=Command, rich_help_panel="From a file to an answer")(with_groups(command))


OnePer = Annotated[str | None, typer.Option(metavar="COL", help="Take exactly one row for each value of this column.")]


def front(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    group_by: GroupBy = None,
    epsilon: Annotated[
        str | None,
        typer.Option(metavar="VALUES", help="Differences this small are noise: 0.01, accuracy=0.01 or cost=5%."),
    ] = None,
    explain: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Say who beats this row, and by how much. Repeatable.")
    ] = None,
    confidence: Confidence = None,
    showing: Showing,
    solving: Solving,
) -> None:
    """Find the rows that no other row beats, and say who beats the rest."""
    witnesses = bool(showing.json or showing.output or explain)
    answer(
        paretoq.front,
        files,
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        group_by=group_by,
        epsilon=epsilon,
        explain=explain,
        witnesses=witnesses,
        confidence=confidence,
    )


def choose(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    group_by: GroupBy = None,
    at_least: Bound = None,
    at_most: Bound = None,
    method: Annotated[
        Method | None, typer.Option(help="How to choose: the one whose option is given, or else knee.")
    ] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="VALUES", help="What each criterion counts for: 3,1 or accuracy=3,cost=1.")
    ] = None,
    order: Annotated[str | None, typer.Option(metavar="COLS", help="Criteria by importance: cost,accuracy.")] = None,
    reference: ReferencePoint = None,
    count: Annotated[int, typer.Option(min=1, metavar="K", help="How many rows to choose.")] = 1,
    confidence: Confidence = None,
    safe_bounds: Annotated[
        bool, typer.Option("--safe-bounds", help="Hold a candidate's whole interval to --at-least and --at-most.")
    ] = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Pick the rows to ship, and say what they gain and give up."""
    answer(
        paretoq.choose,
        files,
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        group_by=group_by,
        at_least=at_least,
        at_most=at_most,
        method=method and method.value,
        weights=weights,
        order=order,
        reference=reference,
        count=count,
        confidence=confidence,
        safe_bounds=safe_bounds,
    )


def check(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="The baseline's results and the challenger's, or a table of both."),
    ],
    directions: Directions,
    reading: ReadingFlags,
    *,
    baseline: Annotated[str | None, typer.Option(metavar="ID", help="In a table of both: the one in use.")] = None,
    challenger: Annotated[str | None, typer.Option(metavar="ID", help="The one that would replace it.")] = None,
    group_by: Annotated[str | None, typer.Option(metavar="COL", help="Gate each value of this column.")] = None,
    epsilon: Annotated[
        str | None, typer.Option(metavar="VALUES", help="The loss allowed: accuracy=0.02, or cost=5% of the baseline.")
    ] = None,
    confidence: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="How sure a pass or a failure must be (0.95).")
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a comment to post on a pull request.")] = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Exit 0 if the challenger is surely no worse, 3 if it is surely worse, and 4 if the data cannot say."""
    if markdown and showing.json:
        raise InvalidInput("give one of --markdown and --json")

    text = attrgetter("markdown") if markdown else None
    answer(
        paretoq.check,
        files,
        showing,
        solving,
        text,
        criteria=directions.criteria,
        **reading.arguments,
        baseline=baseline,
        challenger=challenger,
        group_by=group_by,
        epsilon=epsilon,
        confidence=confidence,
    )


def plan(
    results: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RESULTS]...", help="The results so far, with a row for each candidate and case."),
    ] = None,
    *,
    directions: Directions,
    reading: ReadingFlags,
    cases: Annotated[
        str | None, typer.Option(metavar="FILE", help="All the cases: one a line in a .txt file, or a table.")
    ] = None,
    candidates: Annotated[
        str | None, typer.Option(metavar="FILE", help="All the candidates, likewise. By default, those with results.")
    ] = None,
    epsilon: Annotated[
        str | None,
        typer.Option(metavar="VALUES", help="Differences this small do not matter: score=0.02,cost=10%."),
    ] = None,
    confidence: Annotated[str, typer.Option(metavar="LEVEL", help="The least chance of a right answer.")] = "0.95",
    budget: Annotated[int | None, typer.Option(metavar="N", help="The most evaluations, in all rounds.")] = None,
    seed: Annotated[int, typer.Option(help="Sets the order of the cases. Keep it the same from round to round.")] = 0,
    replay: Annotated[
        bool, typer.Option("--replay", help="From a finished table, say what a race would have saved.")
    ] = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Say which candidates to evaluate on which cases next, or that their front is known."""
    answer(
        paretoq.plan,
        results or [],
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        cases=cases,
        candidates=candidates,
        epsilon=epsilon,
        confidence=confidence,
        budget=budget,
        seed=seed,
        replay=replay,
    )


def combine(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    at_most: Bound = None,
    at_least: Bound = None,
    route_by: Annotated[
        str | None, typer.Option(metavar="COL", help="Also try a route by this column, which is known before the call.")
    ] = None,
    escalate_if: Annotated[
        str | None, typer.Option(metavar="TEST", help="Also try cascades, which go on when this holds: 'passed = 0'.")
    ] = None,
    adds_up: Annotated[
        str | None,
        typer.Option(metavar="COLS", help="Further criteria that add up over a cascade's steps, as costs do."),
    ] = None,
    confidence: Annotated[str, typer.Option(metavar="LEVEL", help="That of the intervals, and of a gain.")] = "0.95",
    seed: Annotated[int, typer.Option(help="Sets how the cases are split into folds.")] = 0,
    apply: Annotated[
        str | None, typer.Option(metavar="POLICY", help="Score the policy in this file, in place of a search.")
    ] = None,
    showing: Showing,
    solving: Solving,
) -> None:
    """Find the best mixture, route or cascade of candidates. --output takes policy.json or report.html too."""
    from paretoq._analysis.combine import SUFFIXES

    answer(
        paretoq.combine,
        files,
        showing,
        solving,
        None,
        SUFFIXES,
        criteria=directions.criteria,
        **reading.arguments,
        at_most=at_most,
        at_least=at_least,
        route_by=route_by,
        escalate_if=escalate_if,
        adds_up=adds_up,
        confidence=confidence,
        seed=seed,
        apply=apply,
    )


def sort(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    group_by: GroupBy = None,
    select: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="Keep the best K rows: by front, then by crowding.")
    ] = None,
    crowding: Annotated[bool, typer.Option(help="Give each row's crowding distance.")] = True,
    showing: Showing,
    solving: Solving,
) -> None:
    """Rank all rows into successive fronts."""
    answer(
        paretoq.sort,
        files,
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        group_by=group_by,
        select=select,
        crowding=crowding,
    )


def hypervolume(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    group_by: GroupBy = None,
    reference: ReferencePoint = None,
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
    union: Union = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Measure the volume that the rows dominate, up to a reference point."""
    answer(
        paretoq.hypervolume,
        files,
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        group_by=group_by,
        reference=reference,
        margin=margin,
        contributions=contributions,
        exact=exact,
        estimate=estimate,
        relative_error=relative_error,
        seed=seed,
        union=union,
    )


def compare(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Several files, or one that holds several sets.")
    ],
    directions: Directions,
    reading: ReadingFlags,
    *,
    group_by: Annotated[
        str | None, typer.Option(metavar="COL", help="Make one set of each value of this column.")
    ] = None,
    reference: ReferencePoint = None,
    reference_set: Annotated[
        str | None, typer.Option(metavar="FILE", help="Measure IGD+ and epsilon against its rows.")
    ] = None,
    margin: Margin = None,
    union: Union = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Compare fronts by hypervolume, IGD+, epsilon and coverage."""
    answer(
        paretoq.compare,
        files,
        showing,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        group_by=group_by,
        reference=reference,
        reference_set=reference_set,
        margin=margin,
        union=union,
    )


def knapsack(
    files: Files,
    weight: Annotated[str, typer.Option(metavar="COL", help="The column that uses up the capacity.")],
    value: Annotated[str, typer.Option(metavar="COL", help="The column whose sum is maximised.")],
    capacity: Annotated[str, typer.Option(metavar="N", help="The most that the weights may add up to.")],
    reading: ReadingFlags,
    *,
    one_per: OnePer = None,
    curve: Annotated[bool, typer.Option("--curve", help="Also show what each budget buys, and the next step.")] = False,
    lexicographic: Annotated[
        bool, typer.Option("--lexicographic", help="Of equally good sets take the earliest rows, at any size.")
    ] = False,
    showing: Showing,
    solving: Solving,
) -> None:
    """Take the rows of most value whose weights fit a capacity."""
    answer(
        paretoq.knapsack,
        files,
        showing,
        solving,
        **reading.arguments,
        weight=weight,
        value=value,
        capacity=capacity,
        one_per=one_per,
        curve=curve,
        lexicographic=lexicographic,
    )


def evaluate(
    files: Files,
    reading: ReadingFlags,
    *,
    weights: Annotated[
        str | None, typer.Option(metavar="VALUES", help="What counts for fitness: accuracy=3,cost=1.")
    ] = None,
    showing: Showing,
    solving: Solving,
) -> None:
    """Turn test runs into accuracy, latency, cost and robustness."""
    answer(paretoq.evaluate, files, showing, solving, **reading.arguments, weights=weights)


def report(
    files: Files,
    directions: Directions,
    reading: ReadingFlags,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .html file to write.")] = Path(
        "report.html"
    ),
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The heading. By default, the file's name.")] = None,
    confidence: Confidence = None,
    weight: Annotated[
        str | None, typer.Option(metavar="COL", help="Plot a knapsack's curve, with this weight.")
    ] = None,
    value: Annotated[str | None, typer.Option(metavar="COL", help="The knapsack's value.")] = None,
    capacity: Annotated[str | None, typer.Option(metavar="N", help="The knapsack's capacity.")] = None,
    one_per: OnePer = None,
    solving: Solving,
) -> None:
    """Plot the front, or what each budget buys, in one HTML file that needs no service and no network."""
    result = ask(
        paretoq.report,
        files,
        solving,
        criteria=directions.criteria,
        **reading.arguments,
        title=title,
        output=output,
        confidence=confidence,
        weight=weight,
        value=value,
        capacity=capacity,
        one_per=one_per,
    )
    page = result.to_dict()
    print_blocks(result._verdict_blocks())
    if confidence is None and not weight:
        say(f"Wrote {output}: {page['front_size']:,} of {page['total']:,} rows on the front")
    else:
        say(f"Wrote {output}")
    raise typer.Exit(result.exit_code)
