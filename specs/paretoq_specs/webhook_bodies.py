"""The body that each kind of receiver takes. A chat tool gets only an event's text."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

Event = Mapping[str, Any]

# Discord's limit, which is the lowest.
_LONGEST_TEXT = 2000
_FORMAT_BY_HOST = {
    "hooks.slack.com": "slack",
    "hooks.slack-gov.com": "slack",
    "discord.com": "discord",
    "discordapp.com": "discord",
    "chat.googleapis.com": "google-chat",
    "webhook.office.com": "teams",
}
# Teams's workflows live here, but so do other flows, which may have been built on the standard body.
_WORKFLOW_HOSTS = ("logic.azure.com", "api.powerplatform.com")


def _text(event: Event) -> str:
    text: str = event["text"]
    if len(text) <= _LONGEST_TEXT:
        return text
    start = text[: _LONGEST_TEXT - 4]
    return start + "`" * (start.count("`") % 2) + "..."  # a name that is cut stays set off


def _plain(event: Event) -> Event:
    return {"text": _text(event)}


def _discord(event: Event) -> Event:
    return {"content": _text(event), "allowed_mentions": {"parse": []}}


def _teams(event: Event) -> Event:
    """An Adaptive Card. Unlike a text block, a text run is never read as Markdown."""
    runs = [
        {"type": "TextRun", "text": piece, "fontType": "Monospace" if at % 2 else "Default"}
        for at, piece in enumerate(_text(event).split("`"))
        if piece
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": [{"type": "RichTextBlock", "inlines": runs}]}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


BODIES: dict[str, Callable[[Event], Event]] = {
    "standard": lambda event: event,
    "slack": _plain,
    "discord": _discord,
    "teams": _teams,
    "google-chat": _plain,
}


def format_by_host(url: str) -> str:
    parts = urlsplit(url)
    found = next((name for host, name in _FORMAT_BY_HOST.items() if _is_under(parts.hostname, host)), "standard")
    return "slack" if found == "discord" and parts.path.endswith("/slack") else found


def is_a_workflow(url: str) -> bool:
    return any(_is_under(urlsplit(url).hostname, host) for host in _WORKFLOW_HOSTS)


def _is_under(name: str | None, host: str) -> bool:
    return f".{name}".endswith(f".{host}")
