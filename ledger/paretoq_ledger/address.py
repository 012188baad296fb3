"""One Redis URL, as redis-py and as Celery want it."""

import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry
from redis.sentinel import Sentinel, SentinelConnectionPool

from paretoq_specs.errors import SetupError

_FORMS = (
    "redis://[user:password@]host:port/db, rediss://..., unix:///path "
    "or redis+sentinel://[user:password@]host:port,host:port/service/db"
)
_SCHEMES = ("redis", "rediss", "unix", "redis+socket", "redis+sentinel", "rediss+sentinel")
_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


@dataclass(frozen=True, repr=False)
class Address:
    hosts: list[tuple[str, int]]
    path: str | None
    service: str | None
    db: int
    username: str | None
    password: str | None
    sentinel_password: str | None
    tls: dict[str, Any] | None

    @classmethod
    def parse(cls, url: str) -> "Address":
        try:
            return cls._parse(url)
        except (ValueError, IndexError):  # the URL may hold a password, so the message does not repeat it
            options = ", ".join(("db", "sentinel_password", *_TLS_OPTIONS))
            raise SetupError(f"PARETOQ_REDIS_URL must be {_FORMS}, with no options but {options}") from None

    @classmethod
    def _parse(cls, url: str) -> "Address":
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        steps = [unquote(step) for step in parts.path.split("/") if step]
        checks = query.pop("ssl_cert_reqs", None)
        if parts.scheme not in _SCHEMES or set(query) - {"db", "sentinel_password", *_TLS_OPTIONS}:
            raise ValueError
        socket = parts.scheme in ("unix", "redis+socket")
        sentinel = parts.scheme.endswith("sentinel")
        service = steps.pop(0) if sentinel else None
        hosts = [urlsplit(f"//{host}") for host in parts.netloc.rpartition("@")[2].split(",")]
        tls = {name: query[name] for name in _TLS_OPTIONS if name in query}
        uses_tls = parts.scheme.startswith("rediss")
        if (tls or checks) and not uses_tls:
            raise SetupError("PARETOQ_REDIS_URL has TLS options, but would connect without TLS; start it with rediss")
        if checks not in (None, "required", "CERT_REQUIRED"):
            raise SetupError("PARETOQ_REDIS_URL: the certificate is always checked; name its issuer with ssl_ca_certs")
        return cls(
            hosts=[(host.hostname or "localhost", host.port or (26379 if sentinel else 6379)) for host in hosts],
            path=unquote(parts.path) if socket else None,
            service=service,
            db=int(steps[0] if steps and not socket else query.get("db", 0)),
            username=unquote(parts.username or "") or None,
            password=unquote(parts.password or "") or None,
            sentinel_password=query.get("sentinel_password"),
            tls={"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, **tls} if uses_tls else None,
        )

    def __str__(self) -> str:
        return self.path or ",".join(f"{host}:{port}" for host, port in self.hosts)

    def pool(self, timeout_s: float) -> redis.ConnectionPool:
        """Connections that never retry by themselves: each caller knows better how long it can wait."""
        options: dict[str, Any] = {"db": self.db, "username": self.username, "password": self.password, "protocol": 2}
        options |= {"socket_timeout": timeout_s, "retry": Retry(NoBackoff(), 0), "max_connections": 1000}
        if self.path:
            return redis.ConnectionPool(connection_class=redis.UnixDomainSocketConnection, path=self.path, **options)
        options |= {"socket_connect_timeout": min(timeout_s, 2), "socket_keepalive": True, **(self.tls or {})}
        if self.service:
            sentinels = Sentinel(self.hosts, sentinel_kwargs=self._sentinel_options())
            return SentinelConnectionPool(self.service, sentinels, ssl=bool(self.tls), **options)  # type: ignore[no-untyped-call]
        kind = redis.SSLConnection if self.tls else redis.Connection
        return redis.ConnectionPool(connection_class=kind, host=self.hosts[0][0], port=self.hosts[0][1], **options)

    def _sentinel_options(self) -> dict[str, Any]:
        options = {"password": self.sentinel_password, "socket_timeout": 0.5, "socket_connect_timeout": 0.5}
        return options | {"retry": Retry(NoBackoff(), 0)} | ({"ssl": True, **self.tls} if self.tls else {})

    def for_celery(self) -> tuple[str, dict[str, Any]]:
        """The broker URL, and the transport options that go with it."""
        login = f"{quote(self.username or '', safe='')}:{quote(self.password, safe='')}@" if self.password else ""
        if self.path:
            return f"redis+socket://{login}{quote(self.path)}?virtual_host={self.db}", {}
        scheme = "sentinel" if self.service else "redis"
        url = ";".join(
            f"{scheme}://{login}{f'[{host}]' if ':' in host else host}:{port}/{self.db}" for host, port in self.hosts
        )
        return url, {"master_name": self.service, "sentinel_kwargs": self._sentinel_options()} if self.service else {}
