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

FRONTIER_EVENTS = ("frontier.changed", "frontier.shipped_beaten", "frontier.failed")

_URL = {"type": "string", "description": "Its host must be in PARETOQ_WEBHOOK_HOSTS."}
_SECRET = {"type": ["string", "null"], "description": "whsec_ and then base64. Without one, nothing is signed."}
HOOK_SCHEMA = record(["url"], url=_URL, secret=_SECRET)
FRONTIER_HOOK_SCHEMA = record(
    ["url"],
    url=_URL,
    secret=_SECRET,
    events={"type": "array", "minItems": 1, "items": {"type": "string", "enum": list(FRONTIER_EVENTS)}},
    id={"type": "string", "description": "As the service shows it. With it, the stored URL and secret are kept."},
    signed={"type": "boolean", "readOnly": True},
)
# No user name and no odd characters, so that every parser finds the same host.
_PLAIN_URL = re.compile(
    r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?([/?][!-\[\]-~]{0,2000})?", re.IGNORECASE
)
_BASE64 = re.compile(r"(?:whsec_)?([A-Za-z0-9+/]{2,200})={0,2}")
_HIDDEN = "/\N{HORIZONTAL ELLIPSIS}"


@dataclass(frozen=True, repr=False)
class Hook:
    url: str
    secret: str = ""

    @classmethod
    def of(cls, stored: str) -> "Hook":
        return cls(*stored.split(" ")[1:])

    @property
    def stored(self) -> str:
        return f"{self.id} {self.url} {self.secret}"

    @property
    def id(self) -> str:
        return hashlib.sha256(self.url.encode()).hexdigest()[:12]

    @property
    def shown(self) -> dict[str, Any]:
        parts = urlsplit(self.url)
        return {"id": self.id, "url": f"{parts.scheme}://{parts.netloc}{_HIDDEN}", "signed": bool(self.secret)}

    def refusal(self, hosts: str) -> str | None:
        """Why nothing may be sent to it, if `hosts` is the setting."""
        host = urlsplit(self.url).hostname
        if host in {each.strip().strip("[]").lower() for each in hosts.split(",")}:
            return None
        return f"{quote(host)} is not in PARETOQ_WEBHOOK_HOSTS; the service's operator must list it there"

    def signature(self, id: str, timestamp: int, body: bytes) -> str:
        key = base64.b64decode(self.secret.removeprefix("whsec_") + "==")
        return "v1," + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()


@dataclass(frozen=True)
class Subscription:
    """One of a frontier's hooks, and the types of event that it gets."""

    hook: Hook
    events: list[str]


def checked_hook(given: Any, hosts: str, pointer: str, further: Collection[str] = ()) -> Hook:
    """Checked by hand, because a schema's messages show the value."""
    known = ["url", "secret", *further]
    if not isinstance(given, dict):
        raise InvalidInput.at(pointer, 'a webhook must be an object with "url" and, to sign it, "secret"')
    for name in (name for name in given if name not in known):
        raise InvalidInput.at(pointer, f"it has a field that a webhook does not; {suggestion(name, known)}")
    url, secret = given.get("url"), given.get("secret")
    if not (isinstance(url, str) and (found := _PLAIN_URL.fullmatch(url)) and _is_address(found[1], found[2])):
        message = "give an http or https URL in ASCII, with no user name, whose host is in PARETOQ_WEBHOOK_HOSTS"
        raise InvalidInput.at(f"{pointer}/url", message)
    if secret is not None and not (
        isinstance(secret, str) and (key := _BASE64.fullmatch(secret)) and len(key[1]) % 4 != 1
    ):
        message = "a secret is whsec_ and then base64; `echo whsec_$(openssl rand -base64 32)` makes one"
        raise InvalidInput.at(f"{pointer}/secret", message)
    if refusal := (hook := Hook(url, secret or "")).refusal(hosts):
        raise InvalidInput.at(f"{pointer}/url", refusal)
    return hook


def _is_address(host: str, port: str | None) -> bool:
    try:
        return urlsplit(f"//{host}{port or ''}").port != 0
    except ValueError:
        return False
