"""The frontier commands that only read."""

from __future__ import annotations

import shutil
from collections import Counter, deque
from collections.abc import Mapping
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from paretoq_cli.connecting import connect
from paretoq_cli.frontiers.options import Name
from paretoq_cli.terminal import Json, Url, print_json, print_listing, print_table, say
from paretoq_specs.digits import Figure, amount, amounts, in_full_if_short
from paretoq_specs.errors import quote

if TYPE_CHECKING:
    from paretoq_specs.frontier_models import Change, Generation, GenerationSummary, HistoryEntry

_IDS_SHOWN = 10
_GENERATIONS_SHOWN = 30
_LONGEST_BAR = 24
_BESIDE_BAR = 72


def show(
    name: Name,
    generation: Annotated[int | None, typer.Option(help="An earlier generation.")] = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Print the front, with what changed."""
    with connect(url, stored=True) as service:
        frontier = service.client.frontiers.get(name)
        shown = frontier.latest if generation is None else service.client.frontiers.generation(name, generation)
    if json:
        print_json(frontier if generation is None else shown)
        return
    if shown:
        print_generation(shown)
    else:
        say("No generation yet. Add candidates, then run `paretoq frontier recompute`.")
    run = frontier.last_run
    if run and run.status != "succeeded":
        say(f"Last run, {local_time(run.created_at)}: {run.status}" + (f": {run.error.message}" if run.error else ""))
    if frontier.latest and frontier.changed_since_generation:
        say("The candidates have changed since the latest generation; `paretoq frontier recompute` counts them.")
    for hook in getattr(frontier, "webhooks", ()):
        if hook.get("disabled"):
            say(f"The webhook to {hook['url']} answered 410 and is disabled; `paretoq webhook test` turns it on again.")
    if frontier.next_run_at:
        say(f"Next run: {local_time(frontier.next_run_at)}")


def print_generation(generation: Generation) -> None:
    from paretoq_specs.sentences import shipped_sentences, staleness

    title = f"Generation {generation.generation}, {local_time(generation.created_at)}"
    tally = f"{generation.front_size:,} of {generation.candidate_count:,} candidates on the front"
    how_stale = staleness(len(generation.stale), generation.candidate_count)
    say(f"{title}: {tally}; {how_stale}" if how_stale else f"{title}: {tally}")
    if generation.solutions:
        _print_solutions(generation)
    say(_hypervolume_sentence(generation))
    if generation.shipped:
        for sentence in shipped_sentences(generation.shipped, quote):
            say(sentence)
    if generation.generation > 1:  # on a first night every solution is new, as the table says
        listed: Counter[str] = Counter(each.change for each in generation.other_changes)
        counts = {"left": generation.others_left, "entered": generation.others_entered}
        unlisted = {kind: count - listed[kind] for kind, count in counts.items()}
        _print_changes([*generation.changes, *generation.other_changes], unlisted=unlisted)
    _print_other_candidates(generation)
    for warning in generation.warnings:
        say(f"Warning: {warning}")


def _print_solutions(generation: Generation) -> None:
    entered = set(generation.entered)
    verdicts = {each.id: each.verdict.replace("_", " ") for each in generation.verdicts}
    names = list(generation.reference or ())
    rows = []
    for each in generation.solutions:
        values = [in_full_if_short(each.values[name]) for name in names]
        verdict = [verdicts.get(each.id, "")] if verdicts else []
        rows.append([each.id, *values, Figure(each.fitness, 4), *verdict, "new" if each.id in entered else ""])
    print_table(["id", *names, "fitness", *(["verdict"] if verdicts else []), ""], rows)


def _hypervolume_sentence(generation: Generation) -> str:
    text = f"Hypervolume {amount(generation.hypervolume)}"
    if generation.improvement is not None:
        text += f" ({_gain(generation.improvement)})"
    if generation.interval:
        low, high = amounts(generation.interval)
        text += f"; an estimate, with a 95% interval from {low} to {high}"
    if generation.gain_outside_reference:
        text += "; the front gained outside the reference, which it does not measure"
    elif generation.stalled_for:
        text += f"; generations without gain: {generation.stalled_for}"
    return text


def _print_other_candidates(generation: Generation) -> None:
    for stale in generation.stale[:_IDS_SHOWN]:
        say(f"Stale: {quote(stale.id)} keeps its values of {local_time(stale.measured_at)}; {stale.reason}")
    trimmed = {each.id for each in generation.changes if each.reason == "trimmed"} | set(generation.trimmed)
    ids_by_label = {
        "Also stale": [each.id for each in generation.stale[_IDS_SHOWN:]],
        "Left": [id for id in generation.left if id not in trimmed],
        "Trimmed": generation.trimmed,
        "Outside the reference": generation.outside_reference,
        "Skipped": generation.skipped,
    }
    for label, ids in ids_by_label.items():
        if ids:
            more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
            say(f"{label}: {', '.join(ids[:_IDS_SHOWN])}{more}")


def _print_changes(changes: list[Change], dated: bool = False, unlisted: Mapping[str, int] = {}) -> None:
    from paretoq_specs.sentences import change_sentence

    for kind in ("left", "entered"):
        own = [each for each in changes if each.change == kind]
        for change in own[:_IDS_SHOWN]:
            when = dated and getattr(change, "generation", None)
            say((f"Generation {when}: " if when else "") + change_sentence(change, quote))
        if own[_IDS_SHOWN:]:
            beyond = unlisted.get(kind, 0)
            how_many = "more" if beyond else "them all"
            say(f"... and {len(own) + beyond - _IDS_SHOWN:,} more {kind}; --json lists {how_many}")


def diff(
    name: Name,
    first: Annotated[int, typer.Argument(metavar="A", help="A generation's number.")],
    second: Annotated[int, typer.Argument(metavar="B", help="Another's.")],
    url: Url = None,
    json: Json = False,
) -> None:
    """Say what changed from the earlier of two generations to the later, and why."""
    from paretoq_specs.sentences import moves, shipped_sentences

    with connect(url, stored=True) as service:
        found = service.client.frontiers.diff(name, first, second)
    if json:
        return print_json(found)
    old, new = amounts(found.hypervolumes)
    change = "which cannot be compared" if found.improvement is None else _gain(found.improvement)
    say(f"Generation {found.old} to {found.new}: hypervolume {old} to {new}, {change}")
    _print_changes(found.changes, dated=found.new > found.old + 1)
    entered = {each.id for each in found.changes}
    for each in found.moved[:_IDS_SHOWN]:
        stayed = "then stayed" if each["id"] in entered else "stayed"
        say(f"{quote(each['id'])} {stayed}, with {moves(each['old'], each['new'], quote)}")
    if found.moved[_IDS_SHOWN:]:
        say(f"... and {len(found.moved) - _IDS_SHOWN:,} more moved; --json lists them all")
    if not found.changes and not found.moved:
        say("The solutions are the same.")
    for number, shipped in zip((found.old, found.new), found.shipped, strict=True):
        if shipped:
            for sentence in shipped_sentences(shipped, quote):
                say(f"Generation {number}: {sentence}")
    return None


def history(
    name: Name,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="A candidate.")] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Only the latest generations. By default 30, or all of a candidate's.")
    ] = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Print the hypervolume over time, or one candidate's values and rank."""
    with connect(url, stored=True) as service:
        frontiers = service.client.frontiers
        if id is None:
            _print_hypervolumes(list(islice(frontiers.history(name), limit or _GENERATIONS_SHOWN)), json)
        else:
            _print_candidate_history(list(deque(frontiers.history(name, id), limit)), json)


def _print_candidate_history(entries: list[HistoryEntry], json: bool) -> None:

    criteria = list(dict.fromkeys(name for each in entries for name in each.values))
    rows = []
    for each in entries:
        values = [_with_interval(each, name) for name in criteria]
        rows.append([str(each.generation), local_time(each.created_at), *values, str(each.rank)])
    headers = ["no.", "time", *criteria, "rank"]
    print_listing(json, "history", entries, headers, rows, if_none="No generation has ranked it yet.")


def _with_interval(entry: HistoryEntry, criterion: str) -> str:
    from paretoq._display.verdicts import span

    if criterion not in entry.values:
        return ""
    low, high = (entry.intervals or {}).get(criterion, (0, 0))
    has_noise = low is None or low != high
    return in_full_if_short(entry.values[criterion]) + (f" ({span([low, high])})" if has_noise else "")


def _print_hypervolumes(found: list[GenerationSummary], json: bool) -> None:

    largest = max((each.hypervolume for each in found), default=0) or 1
    bar = max(1, min(_LONGEST_BAR, shutil.get_terminal_size((200, 0)).columns - _BESIDE_BAR))
    rows = [
        [
            str(each.generation),
            local_time(each.created_at),
            str(each.front_size),
            f"+{each.entered_count} -{each.left_count}",
            Figure(each.hypervolume),
            _change(each),
            "#" * round(bar * each.hypervolume / largest),
        ]
        for each in reversed(found)
    ]
    headers = ["no.", "time", "front", "in/out", "hypervolume", "change", ""]
    print_listing(json, "generations", found, headers, rows, if_none="No generation yet.")


def list_frontiers(url: Url = None, json: Json = False) -> None:
    """List the frontiers."""
    with connect(url, stored=True) as service:
        found = service.client.frontiers.all()

    rows = [
        [
            each.name,
            str(each.latest.generation if each.latest else 0),
            amount(each.latest.hypervolume) if each.latest else "",
            each.last_run.status if each.last_run else "",
            local_time(each.next_run_at),
            ", ".join(each.latest.shipped.troubles) if each.latest and each.latest.shipped else "",
        ]
        for each in found
    ]
    headers = ["name", "generation", "hypervolume", "last run", "next run", "the shipped is"]
    if_none = "No frontiers. Make one with `paretoq frontier create`."
    print_listing(json, "frontiers", found, headers, rows, if_none)


def local_time(when: datetime | None) -> str:
    return f"{when.astimezone():%Y-%m-%d %H:%M %Z}" if when else ""


def _change(generation: GenerationSummary) -> str:
    if generation.improvement is None:
        return "outside" if generation.gain_outside_reference else ""
    return _gain(generation.improvement)


def _gain(share: float) -> str:
    """A small one is not shown as none."""
    return f"{share:+.2%}" if abs(share) >= 0.00005 or not share else f"{share * 100:+.2g}%"
