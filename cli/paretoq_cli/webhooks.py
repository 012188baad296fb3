"""The `paretoq webhook` commands, and the flag with which others take a hook."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Annotated

import typer

from paretoq_cli.command import Command
from paretoq_cli.connecting import Service, connect
from paretoq_cli.terminal import Json, Url, print_either, print_json, print_listing, say
from paretoq_specs.errors import InvalidInput

if TYPE_CHECKING:
    from paretoq_specs.models import Delivery

_SIGNED = "PARETOQ_WEBHOOK_SECRET, if set, signs it."
Webhook = Annotated[str | None, typer.Option(metavar="URL", help=f"Tell this URL when it ends. {_SIGNED}")]
Webhooks = Annotated[list[str] | None, typer.Option("--webhook", metavar="URL", help=f"Repeatable. {_SIGNED}")]
FrontierName = Annotated[str | None, typer.Option(metavar="NAME")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="DELIVERY_ID...")]
Every = Annotated[bool, typer.Option("--all", help="All of yours.")]
_PATIENCE_S = 30


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="See, test, repeat and stop the messages that the service sends.")
    group.command("list", cls=Command)(list_deliveries)
    group.command(cls=Command)(test)
    for command in (resend, cancel, delete):
        group.command(cls=Command)(command)
    app.add_typer(group, name="webhook", rich_help_panel="Stored frontiers")


def hook_of(url: str) -> dict[str, str | None]:
    from paretoq_runtime.settings import load_settings

    settings = load_settings()
    secret = settings.webhook_secret
    hook = {"url": url, "secret": secret.get_secret_value().strip() if secret else None}
    return hook | ({"format": settings.webhook_format} if settings.webhook_format else {})


def list_deliveries(
    frontier: FrontierName = None,
    status: Annotated[str | None, typer.Option(help="pending, delivered, failed or cancelled.")] = None,
    limit: Annotated[int, typer.Option(min=1)] = 20,
    url: Url = None,
    json: Json = False,
) -> None:
    """List deliveries with their errors, newest first."""
    with connect(url, stored=True) as service:
        found = list(service.client.deliveries.all(frontier=frontier, status=status, limit=limit))

    rows = [[each.id, each.type, each.status, str(each.attempts), each.error or ""] for each in found]
    headers = ["id", "event", "status", "attempts", "last error"]
    print_listing(json, "deliveries", found, headers, rows, if_none="No deliveries.")


def test(
    hook: Annotated[str | None, typer.Argument(metavar="URL", help=_SIGNED)] = None,
    frontier: FrontierName = None,
    url: Url = None,
    json: Json = False,
) -> None:
    """Send a test message to a URL, or to a frontier's hooks. Exits 1 unless it arrives at the first attempt."""
    if (hook is None) == (frontier is None):
        raise InvalidInput("give a URL, or --frontier NAME")
    with connect(url, stored=True) as service:
        client = service.client
        if hook:
            given = hook_of(hook)
            sent = [client.deliveries.test(hook, given["secret"], format=given.get("format"))]
        else:
            sent = client.frontiers.test_webhooks(frontier or "")
        _follow(service, sent, json)


def resend(id: Annotated[str, typer.Argument(metavar="DELIVERY_ID")], url: Url = None, json: Json = False) -> None:
    """Send a delivery again, under the same id. Exits 1 unless it arrives at the first attempt."""
    with connect(url, stored=True) as service:
        _follow(service, [service.client.deliveries.resend(id)], json)


def cancel(
    ids: Ids = None, frontier: FrontierName = None, every: Every = False, url: Url = None, json: Json = False
) -> None:
    """Make no further attempt at these deliveries, at a frontier's, or at any."""
    with connect(url, stored=True) as service:
        chosen = _chosen(service, ids, frontier, every, "pending")
        stopped = [id for id in chosen if service.client.deliveries.cancel(id).status == "cancelled"]
    print_either(json, {"cancelled": stopped}, f"Deliveries cancelled: {len(stopped):,}.")


def delete(
    ids: Ids = None, frontier: FrontierName = None, every: Every = False, url: Url = None, json: Json = False
) -> None:
    """Stop and free these deliveries, a frontier's, or all."""
    with connect(url, stored=True) as service:
        chosen = _chosen(service, ids, frontier, every, None)
        for id in chosen:
            service.client.deliveries.delete(id)
    print_either(json, {"deleted": chosen}, f"Deliveries deleted: {len(chosen):,}.")


def _chosen(
    service: Service, ids: list[str] | None, frontier: str | None, every: bool, status: str | None
) -> list[str]:
    if bool(ids) + bool(frontier) + every != 1:
        raise InvalidInput("give the deliveries' ids, or --frontier NAME, or --all")
    return ids or [each.id for each in service.client.deliveries.all(frontier=frontier, status=status)]


def _follow(service: Service, sent: list[Delivery], json: bool) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while any(each.status == "pending" and not each.error for each in sent) and time.monotonic() < deadline:
        time.sleep(0.1)
        sent = list(map(service.client.deliveries.get, sent))
    if json:
        print_json({"deliveries": [each.model_dump(mode="json") for each in sent]})
    else:
        for each in sent:
            trouble = each.error or "no worker has sent it yet; a worker needs PARETOQ_WEBHOOK_HOSTS too"
            say(f"{each.id} to {each.webhook['url']}: " + ("delivered" if each.status == "delivered" else trouble))
    raise typer.Exit(any(each.status != "delivered" for each in sent))
