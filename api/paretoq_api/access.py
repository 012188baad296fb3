"""Who is asking. With keys, the key names the owner. Without, the one owner is shielded from other sites' pages."""

import hashlib
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paretoq_api.problems import problem
from paretoq_runtime.settings import Settings, owners_by_key
from paretoq_specs.errors import Forbidden, Unauthorized, quote

LOCAL_OWNER = "local"

_PROBES = ("/healthz", "/readyz")
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
]


def owner_of(request: Request) -> str:
    owner: str = request.scope["owner"]
    return owner


class Access:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        # Keys are looked up by digest, so the time that takes says nothing about them.
        self._owners = {
            hashlib.sha256(key.encode()).digest(): owner for key, owner in owners_by_key(settings.api_keys).items()
        }
        self._hosts = {"localhost", *(host.strip().lower() for host in settings.allowed_hosts.split(","))} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        app = self._app
        try:
            if scope["path"] not in _PROBES:
                scope["owner"] = self._identify(scope["path"], dict(scope["headers"]))
        except Unauthorized as error:
            app = problem(error, {"WWW-Authenticate": "Bearer"})
        except Forbidden as error:
            app = problem(error)
        return await app(scope, receive, send_with_headers)

    def _identify(self, path: str, headers: dict[bytes, bytes]) -> str | None:
        if not self._owners:
            self._check_site(headers.get(b"host", b"").decode("latin-1"), headers.get(b"origin"))
            return LOCAL_OWNER
        if path == "/" or path.startswith("/static/"):  # the dashboard's files hold no data, and it asks for the key
            return None
        scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
        owner = self._owners.get(hashlib.sha256(key.strip()).digest()) if scheme.lower() == b"bearer" else None
        if owner is None:
            cause = "that is not a known key" if scheme else "this service needs a key"
            raise Unauthorized(f"{cause}; send it as `Authorization: Bearer KEY`. The commands read PARETOQ_API_KEY")
        return owner

    def _check_site(self, host: str, origin: bytes | None) -> None:
        if not self._is_ours(host):
            raise Forbidden(f"{quote(host)} is not a known host name; add it to PARETOQ_ALLOWED_HOSTS, or use keys")
        if origin is not None and origin.decode("latin-1").partition("://")[2].lower() != host.lower():
            raise Forbidden("a page on another origin may not use this service")

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot take on an address or `localhost`."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._hosts or bool(ip_address(name))
        return False
