"""The commands that run a service, or one role of it, and `doctor`."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paretoq_cli.command import Command
from paretoq_cli.terminal import Json, Url, note, print_json, say
from paretoq_specs.errors import ParetoqError, SetupError, quote
from paretoq_supervisor import require_posix

if TYPE_CHECKING:
    from paretoq_runtime.settings import Settings

Host = Annotated[str | None, typer.Option(help="The address to listen on. By default, 127.0.0.1.")]
Port = Annotated[int | None, typer.Option(help="By default, 8750.")]
NoAuth = Annotated[bool, typer.Option("--no-auth", help="Listen beyond this machine without keys.")]
RedisUrl = Annotated[str | None, typer.Option("--redis-url", metavar="URL", help="By default, PARETOQ_REDIS_URL.")]
DataDir = Annotated[Path | None, typer.Option(help="Where `serve` keeps its Redis's files and its database.")]

_QUEUES = ("short", "batch", "long")
_STOPPING_S = 10


def register(app: typer.Typer) -> None:
    for command in (serve, api, worker, scheduler, doctor, alive):
        app.command(cls=Command, rich_help_panel="Running a service")(command)


def _begin(role: str, **flags: Any) -> Settings:
    """Call it before importing the role, which needs modules that Windows lacks."""
    require_posix(f"`paretoq {role}`")
    from paretoq_runtime.lifeline import follow_parent
    from paretoq_runtime.logs import configure_logging
    from paretoq_runtime.settings import load_settings

    follow_parent()
    settings = load_settings(**flags)
    configure_logging(role, settings)
    return settings


def serve(
    host: Host = None,
    port: Port = None,
    data_dir: DataDir = None,
    redis_url: RedisUrl = None,
    ephemeral: Annotated[
        bool, typer.Option("--ephemeral", help="Keep nothing, unless a Redis is named. Needs no redis-server.")
    ] = False,
    no_auth: NoAuth = False,
) -> None:
    """Run Redis, the API, workers and the scheduler together, until Ctrl-C."""
    settings = _begin("serve", host=host, port=port, data_dir=data_dir, redis_url=redis_url, no_auth=no_auth or None)
    from paretoq._service.blocking import completed
    from paretoq._service.connections import BlockingTransport
    from paretoq_supervisor.service import running_service

    patience_s = settings.drain_s + _STOPPING_S
    with running_service(settings, durable=not ephemeral, patience_s=patience_s) as (supervisor, running):
        probe = BlockingTransport(running.local_url, None, timeout_s=0.5, retry_s=0)
        announced = False

        def announce() -> None:
            nonlocal announced
            with suppress(ParetoqError):
                if not announced and completed(probe.json("GET", "/readyz"))["workers"]:
                    announced = True
                    note(f"paretoq is ready at {running.local_url}")

        supervisor.run_until_signalled(announce)


def api(
    host: Host = None,
    port: Port = None,
    redis_url: RedisUrl = None,
    no_auth: NoAuth = False,
    fd: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Run the HTTP API and the dashboard."""
    settings = _begin("api", host=host, port=port, redis_url=redis_url, no_auth=no_auth or None)
    import socket

    from paretoq_api.server import run_api
    from paretoq_supervisor.listener import listen

    run_api(settings, listen(settings) if fd is None else socket.socket(fileno=fd))


def worker(
    queues: Annotated[str, typer.Option(help="Any of short, batch and long, with commas.")] = ",".join(_QUEUES),
    concurrency: Annotated[int | None, typer.Option(min=1, help="Slots for short jobs, and as many for long.")] = None,
    threads: Annotated[int | None, typer.Option(min=1, help="For each long job. By default, cores / slots.")] = None,
    redis_url: RedisUrl = None,
) -> None:
    """Run jobs. Long jobs get slots of their own."""
    asked = {name.strip() for name in queues.split(",")}
    unknown = asked - set(_QUEUES)
    if unknown:
        raise SetupError(f"there is no queue {quote(min(unknown))}; choose from {', '.join(_QUEUES)}")
    settings = _begin("worker", redis_url=redis_url, threads=threads)
    names = [name for name in _QUEUES if name in asked]
    if "long" in names and len(names) > 1:
        from paretoq_supervisor.processes import Supervisor, worker_roles

        with Supervisor(settings.drain_s + _STOPPING_S) as supervisor:
            for child in worker_roles(settings, names, concurrency):
                supervisor.start(child)
            supervisor.run_until_signalled()
        return
    from paretoq_worker.celery_app import run_worker

    usual_slots = settings.long_slots if "long" in names else settings.short_slots
    raise typer.Exit(run_worker(settings, names, concurrency or usual_slots))


def scheduler(redis_url: RedisUrl = None) -> None:
    """Rescue lost jobs, fire schedules and clear old jobs. Any number may run."""
    settings = _begin("scheduler", redis_url=redis_url)
    from paretoq_worker.scheduler import run_scheduler

    run_scheduler(settings)


def doctor(url: Url = None, redis_url: RedisUrl = None, data_dir: DataDir = None, json: Json = False) -> None:
    """Say what is wrong with a set-up, and how to mend it. Exits 1 if anything is."""
    from paretoq_cli.doctor import examine

    findings = list(examine(url=url, redis_url=redis_url, data_dir=data_dir))
    if json:
        print_json({"findings": [finding.model_dump() for finding in findings]})
    else:
        for finding in findings:
            say(f"{finding.level:8}{finding.message}")
    raise typer.Exit(any(finding.level == "problem" for finding in findings))


def alive(redis_url: RedisUrl = None) -> None:
    """Exit 0 if a worker or scheduler of this host has just reported to Redis. For a container's health check."""
    from paretoq_cli.doctor import host_is_serving

    raise typer.Exit(not host_is_serving(redis_url))
