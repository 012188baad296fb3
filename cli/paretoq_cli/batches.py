"""The `batch` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paretoq_cli.command import Command
from paretoq_cli.connecting import Service, connect
from paretoq_cli.terminal import Json, Priority, Url, note, print_either, print_json, read_bytes, stages
from paretoq_cli.webhooks import Webhook, hook_of
from paretoq_specs.errors import InvalidInput

if TYPE_CHECKING:
    from paretoq_specs.models import Batch


def register(app: typer.Typer) -> None:
    app.command(cls=Command, rich_help_panel="Jobs")(batch)


def batch(
    file: Annotated[str | None, typer.Argument(metavar="FILE.jsonl", help="One job a line; - for stdin.")] = None,
    resume: Annotated[
        str | None, typer.Option("--resume", "--id", metavar="BATCH_ID", help="Pick a batch up again.")
    ] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="With --resume: cancel what is unfinished.")] = False,
    wait: Annotated[bool, typer.Option(help="Wait and print the results, or print only the batch's id.")] = True,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write the results here.")] = None,
    priority: Priority = None,
    webhook: Webhook = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Run many jobs, and print their results as JSON Lines in input order. Exits 1 unless all succeeded."""
    if (file is None) == (resume is None) or (cancel and not resume):
        raise InvalidInput("give a FILE.jsonl to start a batch, or --resume BATCH_ID to follow or --cancel one")
    lines = read_bytes(file) if file else b""
    with connect(url, stored=bool(resume or webhook) or not wait) as service:
        client = service.client
        if not resume:
            state = client.submit_batch(lines, priority=priority, webhook=hook_of(webhook) if webhook else None)
        elif cancel:
            state = client.cancel_batch(resume)
        else:
            state = client.batch(resume)
        if not wait:
            print_either(json, state, state.id)
            return
        if not service.temporary:
            note(f"Batch {state.id}: {state.total:,} jobs. It outlives Ctrl-C: `paretoq batch --resume {state.id}`.")
        state = _follow(service, state)
        _write_results(service, state, output)
    note(", ".join(f"{count:,} {status}" for status, count in state.counts.items() if count))
    if state.counts["succeeded"] < state.total:
        raise typer.Exit(1)


def _follow(service: Service, state: Batch) -> Batch:
    with stages() as show:

        def watch(now: Batch) -> None:
            service.restart_dead_children()
            show(f"{now.total:,} jobs", 1 - (now.counts["queued"] + now.counts["running"]) / now.total)

        return service.client.wait_batch(state, on_progress=watch)


def _write_results(service: Service, state: Batch, output: Path | None) -> None:
    results = service.client.batch_results(state)
    if output is None:
        for result in results:
            print_json(result)
        return
    try:
        with output.open("w", encoding="utf-8") as file:
            file.writelines(result.model_dump_json(exclude_unset=True) + "\n" for result in results)
    except OSError as error:
        raise InvalidInput(f"cannot write {output}: {error.strerror}") from None
