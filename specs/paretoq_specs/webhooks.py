"""Where a message goes. A hook's URL and secret are both secrets, so no message here repeats either."""

import base64
import hashlib
import hmac
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.schemas import record
from paretoq_specs.webhook_bodies import BODIES, Event, format_by_host, is_a_workflow

FRONTIER_EVENTS = (
    "frontier.changed",
    "frontier.shipped_beaten",
    "frontier.shipped_regressed",
    "frontier.shipped_missing",
    "frontier.failed",
)
_SECRET_BYTES = range(24, 64 + 1)

_URL = {"type": "string", "description": "Its host must be in PARETOQ_WEBHOOK_HOSTS."}
_SECRET = {"type": ["string", "null"], "description": "whsec_ and then 24 to 64 bytes in base64. It signs."}
_FORMAT = {"type": "string", "enum": list(BODIES), "description": "By default it goes by the host."}
HOOK_SCHEMA = record(["url"], url=_URL, secret=_SECRET, format=_FORMAT)
FRONTIER_HOOK_SCHEMA = record(
    ["url"],
    url=_URL,
    secret=_SECRET,
    format=_FORMAT,
    events={"type": "array", "minItems": 1, "items": {"type": "string", "enum": list(FRONTIER_EVENTS)}},
    id={"type": "string", "description": "As the service shows it. With it, the stored URL and secret are kept."},
    signed={"type": "boolean", "readOnly": True},
    disabled={"type": "boolean", "readOnly": True},
)
# No user name and no odd characters, so that every parser finds the same host.
_PLAIN_URL = re.compile(
    r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?([/?][!-\[\]-~]{0,2000})?", re.IGNORECASE
)
_BASE64 = re.compile(r"(?:whsec_)?([A-Za-z0-9+/]{2,200})={0,2}")
_HIDDEN = "/\N{HORIZONTAL ELLIPSIS}"


@dataclass(frozen=True, repr=False)
class Hook:
    """With no `format`, that goes by its host."""

    url: str
    secret: str = ""
    format: str = ""

    @classmethod
    def of(cls, stored: str) -> "Hook":
        return cls(*stored.split(" ")[1:])

    @property
    def stored(self) -> str:
        return f"{self.id} {self.url} {self.secret}" + (f" {self.format}" if self.format else "")

    @property
    def id(self) -> str:
        return hashlib.sha256(self.url.encode()).hexdigest()[:12]

    @property
    def shown(self) -> dict[str, Any]:
        parts = urlsplit(self.url)
        shown = {"id": self.id, "url": f"{parts.scheme}://{parts.netloc}{_HIDDEN}", "signed": bool(self.secret)}
        return shown | ({"format": self.format} if self.format else {})

    def body_of(self, event: Event) -> Event:
        return BODIES[self.format or format_by_host(self.url)](event)

    def refusal(self, hosts: str) -> str | None:
        """Why nothing may be sent to it, if `hosts` is the setting."""
        host = urlsplit(self.url).hostname
        if host in {each.strip().strip("[]").lower() for each in hosts.split(",")}:
            return None
        return f"{quote(host)} is not in PARETOQ_WEBHOOK_HOSTS; the service's operator must list it there"

    def signature(self, id: str, timestamp: int, body: bytes) -> str:
        key = _key_of(self.secret)
        return "v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()


@dataclass(frozen=True)
class Subscription:
    """One of a frontier's hooks, and the types of event that it gets."""

    hook: Hook
    events: list[str]


def checked_hook(
    given: Any, hosts: str, pointer: str, further: Collection[str] = (), stored: Collection[Hook] = ()
) -> Hook:
    """Checked by hand, because a schema's messages show the value. What a `stored` hook has is taken as it is."""
    known = ["url", "secret", "format", *further]
    if not isinstance(given, dict):
        raise InvalidInput.at(pointer, 'a webhook must be an object with "url" and, to sign it, "secret"')
    for name in given:
        if name not in known:
            raise InvalidInput.at(pointer, f"it has a field that a webhook does not; {suggestion(name, known)}")
    url = given.get("url")
    secret = given.get("secret")
    if not isinstance(url, str) or not _is_plain_url(url):
        message = "give an http or https URL in ASCII, with no user name, whose host is in PARETOQ_WEBHOOK_HOSTS"
        raise InvalidInput.at(f"{pointer}/url", message)
    same = next((each for each in stored if each.url == url), None)
    is_stored_secret = same and secret == same.secret
    if secret is not None and not is_stored_secret and not _is_secret(secret):
        message = (
            "a secret is whsec_ and then 24 to 64 bytes in base64; `echo whsec_$(openssl rand -base64 32)` makes one"
        )
        raise InvalidInput.at(f"{pointer}/secret", message)
    format = given.get("format")
    if format is None and same:
        format = same.format
    elif format is None:
        format = "teams" if is_a_workflow(url) else ""
    elif not isinstance(format, str) or format not in BODIES:
        raise InvalidInput.at(f"{pointer}/format", f"give one of {', '.join(BODIES)}")
    hook = Hook(url, secret or "", format)
    refusal = hook.refusal(hosts)
    if refusal:
        raise InvalidInput.at(f"{pointer}/url", refusal)
    return hook


def _is_secret(secret: object) -> bool:
    if not isinstance(secret, str):
        return False
    found = _BASE64.fullmatch(secret)
    return found is not None and len(found[1]) % 4 != 1 and len(_key_of(secret)) in _SECRET_BYTES


def _key_of(secret: str) -> bytes:
    return base64.b64decode(secret.removeprefix("whsec_") + "==")


def _is_plain_url(url: str) -> bool:
    found = _PLAIN_URL.fullmatch(url)
    if not found:
        return False
    host, port, _ = found.groups("")
    try:
        return urlsplit(f"//{host}{port}").port != 0
    except ValueError:
        return False
