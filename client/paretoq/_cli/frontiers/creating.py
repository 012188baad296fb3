"""`paretoq frontier create`."""

from typing import Annotated, Any

import typer

from paretoq._cli.flags import Directions, ReadingFlags
from paretoq._cli.frontiers.options import Columns, MeasuredAt, Name, column_mapping
from paretoq._cli.frontiers.showing import local_time
from paretoq._cli.service import connect
from paretoq._cli.terminal import Json, Url, note, print_json, say
from paretoq._cli.webhooks import Webhooks, hook_of
from paretoq_specs.errors import Conflict, InvalidInput, quote
from paretoq_specs.options import option
from paretoq_specs.reading import OPTIONS, SOURCE_OPTIONS

_NIGHTLY = "0 2 * * *"

ByName = Annotated[str | None, typer.Option(metavar="NAME=NUMBER,...")]


def create(
    name: Name,
    directions: Directions,
    reading: ReadingFlags,
    reference: ByName = None,
    weights: ByName = None,
    epsilon: ByName = None,
    max_size: Annotated[int | None, typer.Option(help="The most solutions in a generation (100).")] = None,
    archive_size: Annotated[int | None, typer.Option(help="The most past solutions kept (500).")] = None,
    trim_by: Annotated[str | None, typer.Option(help="crowding or hypervolume.")] = None,
    estimate: Annotated[bool, typer.Option("--estimate", help="Estimate the volume, for many criteria.")] = False,
    relative_error: Annotated[
        float | None, typer.Option(metavar="SHARE", help="An estimate's precision (0.01).")
    ] = None,
    max_age_days: Annotated[float | None, typer.Option(help="Leave out candidates measured longer ago.")] = None,
    nightly: Annotated[bool, typer.Option("--nightly", help=f"Recompute on the schedule {_NIGHTLY}.")] = False,
    cron: Annotated[str | None, typer.Option(help="Recompute on this schedule: five fields, or @daily.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The schedule's IANA time zone (UTC).")] = None,
    shipped: Annotated[str | None, typer.Option(metavar="ID", help="The candidate that is in use.")] = None,
    confidence: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="Keep results by case, and judge them.")
    ] = None,
    webhooks: Webhooks = None,
    events: Annotated[
        list[str] | None, typer.Option("--event", help="Send the webhooks only these. Repeatable.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="PATTERN", help="Files to read, in PARETOQ_SOURCE_DIR.")] = None,
    columns: Columns = None,
    measured_at: MeasuredAt = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the settings of one that exists.")] = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Create a frontier with these criteria."""
    from paretoq._analysis.arguments import given
    from paretoq._analysis.judging import confidence_of
    from paretoq._analysis.reading_arguments import reading_values

    criteria = directions.criteria
    how = reading_values(reading.arguments)
    price = how.pop("cost_per_1k_tokens", None)
    how = {name: value for name, value in how.items() if value}
    how |= given(columns=column_mapping(columns) or None, measured_at=measured_at)
    if not criteria:
        raise InvalidInput("name the criteria with --max NAME and --min NAME")
    if (nightly and cron) or (timezone and not (nightly or cron)):
        raise InvalidInput("give one of --nightly and --cron; --timezone goes with either")
    for flag in how.keys() & (OPTIONS.keys() - SOURCE_OPTIONS.keys()):
        raise InvalidInput(f"a source takes no {option(flag)}")
    if how and not source:
        raise InvalidInput(
            f"{option(next(iter(how)).replace('columns', 'column'))} says how to read a --source; give one"
        )
    if events and not webhooks:
        raise InvalidInput("--event says what to send to a --webhook; give one")
    settings = given(
        shipped=shipped,
        confidence=confidence and confidence_of(confidence),
        webhooks=webhooks and [hook_of(each) | given(events=events) for each in webhooks],
        reference=_by_name(reference, "reference"),
        weights=_by_name(weights, "weights"),
        epsilon=epsilon and _epsilon(epsilon),
        max_size=max_size,
        archive_size=archive_size,
        trim_by=trim_by,
        method="estimate" if estimate else None,
        relative_error=relative_error,
        max_age_days=max_age_days,
        cost_per_1k_tokens=price,
        source=source and {"pattern": source, **how},
        schedule=given(cron=cron or _NIGHTLY, timezone=timezone) if nightly or cron else None,
    )
    with connect(url, stored=True) as service:
        frontiers = service.client.frontiers
        before = next((each.model_extra or {} for each in frontiers.all() if each.name == name), None)
        if before is not None and not replace:
            raise Conflict(f"there is already a frontier {quote(name)}; pass --replace to replace all of its settings")
        frontier = frontiers.put(name, criteria, **settings)
    if dropped := [each for each, value in (before or {}).items() if value and not getattr(frontier, each, None)]:
        note(f"No longer set, since --replace replaces all settings: {', '.join(dropped)}")
    if json:
        print_json(frontier)
    else:
        say(
            f"Frontier {quote(name)} is ready."
            + (f" Next run: {local_time(frontier.next_run_at)}." if frontier.next_run_at else "")
        )


def _epsilon(text: str) -> Any:
    """An amount, or with % a share of the value."""
    from paretoq._analysis.arguments import assignments, number_of

    if "=" in text:
        return {name: _epsilon(value) for name, value in assignments(text, "epsilon")}
    number = number_of(text, "epsilon")
    return text.replace(" ", "") if text.strip().endswith("%") else number


def _by_name(text: str | None, name: str) -> dict[str, Any] | None:
    from paretoq._analysis.arguments import numbers_by_name

    return None if text is None else numbers_by_name(text, name)
