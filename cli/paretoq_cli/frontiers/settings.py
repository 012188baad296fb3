"""`paretoq frontier create` and `set`, and the flags that stand for a frontier's settings."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from paretoq_cli.connecting import connect
from paretoq_cli.flags import Directions, ReadingFlags
from paretoq_cli.frontiers.options import Columns, MeasuredAt, Name, column_mapping
from paretoq_cli.frontiers.showing import local_time
from paretoq_cli.terminal import Json, Url, note, print_json, say
from paretoq_cli.webhooks import Webhooks, hook_of
from paretoq_specs.errors import Conflict, InvalidInput, NotFound, quote
from paretoq_specs.options import option
from paretoq_specs.reading import REMEMBERED_OPTIONS, SOURCE_OPTIONS

_NIGHTLY = "0 2 * * *"

ByName = Annotated[str | None, typer.Option(metavar="NAME=NUMBER,...")]


@dataclass(frozen=True)
class SettingFlags:
    reference: ByName = None
    weights: ByName = None
    epsilon: ByName = None
    max_size: Annotated[int | None, typer.Option(help="The most solutions in a generation (100).")] = None
    archive_size: Annotated[int | None, typer.Option(help="The most past solutions kept (500).")] = None
    trim_by: Annotated[str | None, typer.Option(help="crowding or hypervolume.")] = None
    estimate: Annotated[bool, typer.Option("--estimate", help="Estimate the volume, for many criteria.")] = False
    relative_error: Annotated[float | None, typer.Option(metavar="SHARE", help="An estimate's precision (0.01).")] = (
        None
    )
    max_age_days: Annotated[float | None, typer.Option(help="Leave out candidates measured longer ago.")] = None
    nightly: Annotated[bool, typer.Option("--nightly", help=f"Recompute on the schedule {_NIGHTLY}.")] = False
    cron: Annotated[str | None, typer.Option(help="Recompute on this schedule: five fields, or @daily.")] = None
    timezone: Annotated[str | None, typer.Option(help="The schedule's IANA time zone (UTC).")] = None
    shipped: Annotated[str | None, typer.Option(metavar="ID", help="The candidate that is in use.")] = None
    confidence: Annotated[
        str | None, typer.Option(metavar="LEVEL", help="For judging results by case (0.95), or off.")
    ] = None
    webhooks: Webhooks = None
    events: Annotated[list[str] | None, typer.Option("--event", help="Send the webhooks only these. Repeatable.")] = (
        None
    )
    source: Annotated[str | None, typer.Option(metavar="PATTERN", help="Files to read, in PARETOQ_SOURCE_DIR.")] = None
    columns: Columns = None
    measured_at: MeasuredAt = None


def create(
    name: Name,
    directions: Directions,
    reading: ReadingFlags,
    flags: SettingFlags,
    replace: Annotated[
        bool, typer.Option("--replace", help="If it exists, replace the settings that are given, and keep the others.")
    ] = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Create a frontier with these criteria."""
    if not directions.criteria:
        raise InvalidInput("name the criteria with --max NAME and --min NAME")
    settings = _named_settings(directions, reading, flags)
    with connect(url, stored=True) as service:
        frontiers = service.client.frontiers
        try:
            before = frontiers.get(name)
        except NotFound:
            frontier = frontiers.put(name, **_placed(settings, {}))
        else:
            if not replace:
                advice = "change it with `paretoq frontier set`, or pass --replace"
                raise Conflict(f"there is already a frontier {quote(name)}; {advice}")
            settings = _placed(settings, before.model_dump())
            frontier = frontiers.update(name, **settings)
            kept = [each for each in before.model_extra or {} if each not in settings]
            if kept:
                note(f"Kept as they were: {', '.join(kept)}. `paretoq frontier set --unset` takes a setting away.")
    _report(frontier, f"Frontier {quote(name)} is ready.", json)


def set_settings(
    name: Name,
    directions: Directions,
    reading: ReadingFlags,
    flags: SettingFlags,
    unset: Annotated[
        list[str] | None,
        typer.Option(metavar="SETTING", help="Take a setting away, such as schedule or source.where. Repeatable."),
    ] = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Change the settings that are named, and no others."""
    changes = _named_settings(directions, reading, flags)
    for setting in unset or ():
        _take_away(changes, setting)
    if not changes:
        raise InvalidInput("name a setting to change, such as --max-size 20 or --unset schedule")
    with connect(url, stored=True) as service:
        frontiers = service.client.frontiers
        changes = _placed(changes, frontiers.get(name).model_dump())
        frontier = frontiers.update(name, **changes)
    _report(frontier, f"Changed in frontier {quote(name)}: {', '.join(changes)}.", json)


def _report(frontier: Any, done: str, json: bool) -> None:
    if json:
        print_json(frontier)
    elif frontier.next_run_at:
        say(f"{done} Next run: {local_time(frontier.next_run_at)}.")
    else:
        say(done)


def _named_settings(directions: Directions, reading: ReadingFlags, flags: SettingFlags) -> dict[str, Any]:
    """Only those that a flag gave."""
    from paretoq._analysis.arguments import given
    from paretoq._analysis.judging import confidence_of
    from paretoq._analysis.reading_arguments import reading_values

    how = reading_values(reading.arguments)
    price = how.pop("cost_per_1k_tokens", None)
    how = {name: value for name, value in how.items() if value}
    not_kept = how.keys() - SOURCE_OPTIONS.keys()
    if not_kept:
        raise InvalidInput(f"a frontier keeps no {option(min(not_kept))}")
    if flags.nightly and flags.cron:
        raise InvalidInput("give one of --nightly and --cron")
    if flags.events and not flags.webhooks:
        raise InvalidInput("--event says what to send to a --webhook; give one")
    columns = column_mapping(flags.columns) or None
    source = given(pattern=flags.source, **how, columns=columns, measured_at=flags.measured_at)
    schedule = given(cron=_NIGHTLY if flags.nightly else flags.cron, timezone=flags.timezone)
    return given(
        criteria=directions.criteria or None,
        shipped=flags.shipped,
        confidence=False if flags.confidence == "off" else flags.confidence and confidence_of(flags.confidence),
        webhooks=flags.webhooks and [given(**hook_of(each), events=flags.events) for each in flags.webhooks],
        reference=_by_name(flags.reference, "reference"),
        weights=_by_name(flags.weights, "weights"),
        epsilon=flags.epsilon and _epsilon(flags.epsilon),
        max_size=flags.max_size,
        archive_size=flags.archive_size,
        trim_by=flags.trim_by,
        method="estimate" if flags.estimate else None,
        relative_error=flags.relative_error,
        max_age_days=flags.max_age_days,
        cost_per_1k_tokens=price,
        source=source or None,
        schedule=schedule or None,
    )


def _placed(named: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """The reading flags are about the source. Where there is none, they are about the files that are added."""
    criteria = named.get("criteria")
    if (
        criteria
        and len(criteria) == len(stored.get("criteria", ()))
        and all(each in criteria for each in stored["criteria"])
    ):
        named = named | {"criteria": stored["criteria"]}  # the order of the flags means nothing
    schedule = named.get("schedule")
    if schedule and "cron" not in schedule and "schedule" not in stored:
        raise InvalidInput("--timezone goes with --nightly or --cron; give one")
    options = named.get("source")
    if not options or "pattern" in options or "source" in stored:
        return named
    of_one_file = options.keys() - {*REMEMBERED_OPTIONS, "columns", "measured_at"}
    if of_one_file:
        flag = option(min(of_one_file))
        raise InvalidInput(f"{flag} says how one file is written; give it with --source, or to `frontier add`")
    others = {name: value for name, value in named.items() if name != "source"}
    return others | {"reading": options | (named.get("reading") or {})}


def _take_away(changes: dict[str, Any], setting: str) -> None:
    """`source.where` is a part of a setting, and so is `weights.cost`."""
    name, _, part = setting.partition(".")
    name = name.replace("-", "_")
    if name in ("source", "reading"):
        part = part.replace("-", "_")
    holder = changes.setdefault(name, {}) if part else changes
    key = part or name
    if not isinstance(holder, dict) or holder.get(key) is not None:
        raise InvalidInput(f"--unset {quote(setting)} contradicts another flag; give one of the two")
    holder[key] = None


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
