"""The frontier commands that add, remove, recompute, prune, delete, export and import."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from paretoq_cli.connecting import Service, connect
from paretoq_cli.flags import Files, ReadingFlags
from paretoq_cli.frontiers.options import Columns, MeasuredAt, Name, Recompute, column_mapping
from paretoq_cli.frontiers.showing import print_generation
from paretoq_cli.limits import reading_watched
from paretoq_cli.terminal import Json, Url, note, print_either, print_json, read_bytes, say, stages, write_bytes
from paretoq_specs.errors import InvalidInput, quote

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]


def add(
    name: Name,
    files: Files,
    reading: ReadingFlags,
    columns: Columns = None,
    measured_at: MeasuredAt = None,
    then_recompute: Recompute = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Add a file's rows as candidates, replacing those with the same ids."""
    with connect(url, stored=True) as service:
        frontiers = service.client.frontiers
        arguments = {"columns": column_mapping(columns), "measured_at": measured_at, **reading.arguments}
        with stages() as show:
            added = reading_watched(lambda tell: frontiers.add(name, files, on_progress=tell, **arguments), show)
        for remark in added.remarks:
            note(remark)
        if not json:
            counts = f"Added {added.added:,}, replaced {added.replaced:,}, skipped {len(added.skipped):,}"
            say(f"{counts}; {added.candidate_count:,} in all.")
        if then_recompute:
            _recompute(service, name, json)
        elif json:
            print_json(added)


def remove(
    name: Name,
    ids: Annotated[list[str], typer.Argument(metavar="ID...")],
    then_recompute: Recompute = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Remove candidates."""
    with connect(url, stored=True) as service:
        for id in ids:
            service.client.frontiers.remove(name, id)
            if not json:
                say(f"Removed {quote(id)}.")
        if then_recompute:
            _recompute(service, name, json)
        elif json:
            print_json({"removed": ids})


def ship(
    name: Name,
    id: Annotated[str | None, typer.Argument(metavar="ID", help="The candidate that is in use.")] = None,
    none: Annotated[bool, typer.Option("--none", help="Say that none is.")] = False,
    then_recompute: Recompute = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Say which candidate is in use, so that each generation says whether it is beaten."""
    if (id is None) != none:
        raise InvalidInput("give the candidate's ID, or --none")
    with connect(url, stored=True) as service:
        frontier = service.client.frontiers.ship(name, id)
        if not json:
            say("No candidate is shipped." if none else f"Shipped {quote(id)}. The next generation says how it stands.")
        if then_recompute:
            _recompute(service, name, json)
        elif json:
            print_json(frontier)


def recompute(
    name: Name,
    wait: Annotated[bool, typer.Option(help="Wait and show the generation, or print only the job's id.")] = True,
    url: Url = None,
    json: Json = False,
) -> None:
    """Make a new generation now."""
    with connect(url, stored=True) as service:
        if wait:
            return _recompute(service, name, json)
        job = service.client.frontiers.recompute(name)
    return print_either(json, job, job.id)


def _recompute(service: Service, name: str, json: bool) -> None:
    from paretoq_specs.frontier_models import Generation

    generation = service.client.result(service.wait(service.client.frontiers.recompute(name)))
    if json:
        print_json(generation)
    else:
        print_generation(Generation(**generation))


def prune(
    name: Name,
    before: Annotated[int, typer.Option(min=1, metavar="N", help="The oldest generation to keep.")],
    yes: Yes = False,
    url: Url = None,
    json: Json = False,
) -> None:
    """Delete the older generations. The latest always stays."""
    _confirm(f"Delete the generations of {quote(name)} before {before}?", yes)
    with connect(url, stored=True) as service:
        pruned = service.client.frontiers.prune(name, before)
    oldest = f" The oldest is now generation {pruned.oldest_generation}." if pruned.oldest_generation else ""
    print_either(json, pruned, f"Generations deleted: {pruned.deleted:,}.{oldest}")


def _confirm(question: str, yes: bool) -> None:
    if not yes and sys.stdin.isatty():
        typer.confirm(question, abort=True, err=True)


def delete(name: Name, yes: Yes = False, url: Url = None, json: Json = False) -> None:
    """Delete a frontier with its candidates and its history."""
    _confirm(f"Delete {quote(name)} and all of its history?", yes)
    with connect(url, stored=True) as service:
        service.client.frontiers.delete(name)
    print_either(json, {"deleted": name}, f"Deleted {quote(name)}.")


def export(
    name: Name,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, standard output.")] = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Write a whole frontier as one JSON file, for backup or for moving it."""
    from paretoq_specs import jsontext

    with connect(url, stored=True) as service:
        content = service.client.frontiers.export(name)
    if output:
        write_bytes(output, content)
    if json or not output:
        print_json({"exported": name} if output else jsontext.loads(content))


def import_frontier(
    name: Name, file: Annotated[str, typer.Argument(metavar="FILE")], url: Url = None, json: Json = False
) -> None:
    """Make a new frontier from an exported file."""
    with connect(url, stored=True) as service:
        frontier = service.client.frontiers.restore(name, read_bytes(file))
    if getattr(frontier, "webhooks_dropped", False):
        note("Its webhooks were not imported, because an export has no URL or secret. Set them again.")
    generations = frontier.latest.generation - (frontier.oldest_generation or 1) + 1 if frontier.latest else 0
    counts = f"{frontier.candidate_count:,} candidates, {generations:,} generations"
    print_either(json, frontier, f"Imported {quote(name)}: {counts}.")
