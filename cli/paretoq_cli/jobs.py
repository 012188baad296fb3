"""The commands on single jobs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from paretoq_cli.command import Command
from paretoq_cli.connecting import Service, connect
from paretoq_cli.terminal import (
    Json,
    Priority,
    Url,
    note,
    print_either,
    print_json,
    print_table,
    read_bytes,
    say,
    waiting_phrase,
)
from paretoq_cli.webhooks import Webhook, hook_of
from paretoq_specs.digits import percentage
from paretoq_specs.errors import NotFound, quote

if TYPE_CHECKING:
    from paretoq_specs.models import Job

JobId = Annotated[str, typer.Argument(metavar="JOB_ID")]
Wait = Annotated[bool, typer.Option("--wait", help="Wait until the job is final.")]


def register(app: typer.Typer) -> None:
    for command in (submit, status, result, cancel, delete, jobs, tools):
        app.command(cls=Command, rich_help_panel="Jobs")(command)


def submit(
    tool: Annotated[str, typer.Argument(metavar="TOOL", help="An id from `paretoq tools`, or id@version.")],
    file: Annotated[str, typer.Argument(metavar="INPUT.json", help="The tool's input; - for stdin.")],
    version: Annotated[str | None, typer.Option(help="By default, the tool's newest.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and print the output in place of the job.")] = False,
    time_limit: Annotated[float | None, typer.Option(metavar="SECONDS")] = None,
    priority: Priority = None,
    webhook: Webhook = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Queue a job and print its id."""
    from paretoq_runtime.settings import load_settings
    from paretoq_specs import catalog, strict_json
    from paretoq_specs.errors import InvalidInput, MalformedRequest, NoService

    tool, _, suffix = tool.partition("@")
    version = version or suffix or catalog.versions(tool)[-1]
    try:
        document = strict_json.parse(read_bytes(file), load_settings())
    except MalformedRequest as error:
        raise InvalidInput(f"{file}: {error.detail}") from None
    if not isinstance(document, dict):
        raise InvalidInput(f"{file} must hold one JSON object: the tool's input")
    with connect(url, stored=bool(webhook)) as service:
        job = service.client.submit(
            tool,
            version,
            document,
            time_limit_s=time_limit,
            priority=priority,
            webhook=hook_of(webhook) if webhook else None,
        )
        if service.temporary and not wait:
            note("No service is running to keep the job, so this waits for its output.")
        if wait or service.temporary:
            try:
                print_json(service.client.result(service.wait(job)))
            except (KeyboardInterrupt, NoService):
                if not service.temporary:
                    note(f"The job goes on; paretoq result {job.id} --wait gets its output")
                raise
        else:
            print_either(json, job, job.id)


@contextmanager
def _about_job(id: str, url: str | None) -> Iterator[Service]:
    """A batch's id looks like a job's, and would be reported as expired."""
    with connect(url, stored=True) as service:
        try:
            yield service
        except NotFound as error:
            try:
                service.client.batch(id)
            except NotFound:
                raise error from None
            raise NotFound(f"{quote(id)} is a batch; use `paretoq batch --resume {id}`") from None


def status(job_id: JobId, wait: Wait = False, url: Url = None, json: Json = False) -> None:
    """Show a job. Exits 1 if it failed."""
    with _about_job(job_id, url) as service:
        job = service.client.status(job_id)
        if wait:
            job = service.wait(job)
    _print_job(job, json)
    if job.error:
        note(f"{job.error.code}: {job.error.message}")
        raise typer.Exit(1)


def result(job_id: JobId, wait: Wait = False, url: Url = None, json: Json = False) -> None:
    """Print a job's output, which is JSON."""
    with _about_job(job_id, url) as service:
        print_json(service.client.result(service.wait(service.client.status(job_id)) if wait else job_id))


def cancel(job_id: JobId, url: Url = None, json: Json = False) -> None:
    """Cancel a job. One that is already final stays as it is."""
    with _about_job(job_id, url) as service:
        job = service.client.cancel(job_id)
    _print_job(job, json)


def delete(
    id: Annotated[str, typer.Argument(metavar="ID", help="Of a job, a batch or a data set.")], url: Url = None
) -> None:
    """Free a final job, a finished batch or a data set now."""
    with connect(url, stored=True) as service:
        client = service.client
        for noun, free in (("job", client.delete), ("batch", client.delete_batch), ("data set", client.delete_dataset)):
            with suppress(NotFound):
                free(id)
                return say(f"Deleted {noun} {id}")
    raise NotFound(f"there is no job, batch or data set {quote(id)}")


def jobs(
    status: Annotated[str | None, typer.Option(help="queued, running, succeeded, failed or cancelled.")] = None,
    tool: str | None = None,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    url: Url = None,
    json: Json = False,
) -> None:
    """List jobs, newest first."""
    with connect(url, stored=True) as service:
        found = list(service.client.jobs(status=status, tool=tool, limit=limit))
    if json:
        print_json({"jobs": [job.model_dump(mode="json", exclude_unset=True) for job in found]})
    elif found:
        _print_jobs(found)
    else:
        say("No jobs. Send one with `paretoq submit`.")


def tools(url: Url = None, json: Json = False) -> None:
    """List the tools. With --json, their whole manifests."""
    with connect(url) as service:
        found = service.client.tools()
    if json:
        print_json({"tools": found})
    else:
        print_table(["tool", "version", "description"], [[t["id"], t["version"], t["description"]] for t in found])


def _print_job(job: Job, json: bool) -> None:
    if json:
        print_json(job)
        return
    say(f"id        {job.id}")
    say(f"tool      {job.tool} {job.version}")
    say(f"status    {_state(job)}")
    if job.waiting_for:
        say(f"waits for {waiting_phrase(job)}")
    say(f"attempts  {job.attempts}")
    say(f"created   {job.created_at.astimezone():%Y-%m-%d %H:%M:%S %Z}")


def _print_jobs(found: list[Job]) -> None:
    """Few enough columns for a terminal of 80."""
    rows = [[job.id, job.tool, _state(job), f"{job.created_at.astimezone():%b %d %H:%M}"] for job in found]
    print_table(["id", "tool", "status", "created"], rows)


def _state(job: Job) -> str:
    if job.error:
        return f"{job.status} ({job.error.code})"
    return f"running {percentage(job.progress)}" if job.status == "running" and job.progress is not None else job.status
