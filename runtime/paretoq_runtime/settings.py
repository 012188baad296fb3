"""Every setting. Each is read from the environment as PARETOQ_<NAME>."""

import os
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, SecretStr, ValidationError, field_validator, model_validator

from paretoq_specs.errors import SetupError
from paretoq_specs.limits import MIB, Limits


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "paretoq"


def owners_by_key(keys: SecretStr | None) -> dict[str, str]:
    owners: dict[str, str] = {}
    for at, entry in enumerate(keys.get_secret_value().split(",") if keys else ()):
        owner, _, key = (part.strip() for part in entry.partition(":"))
        if not owner or not key:
            raise ValueError(f"entry {at + 1} is not of the form owner:key")
        if owners.setdefault(key, owner) != owner:
            raise ValueError(f"entry {at + 1} repeats another owner's key")
    return owners


class Settings(Limits):
    model_config = ConfigDict(extra="forbid")

    url: str | None = None
    api_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    webhook_format: str | None = None

    redis_url: SecretStr | None = None
    allow_volatile_redis: bool = False
    database_url: SecretStr | None = None
    key_prefix: str = Field(default="paretoq", pattern=r"^[A-Za-z0-9_.:-]+$")
    data_dir: Path = Field(default_factory=_default_data_dir)

    host: str = "127.0.0.1"
    port: int = Field(default=8750, ge=0, le=65535)
    api_keys: SecretStr | None = None
    root_path: str = Field(default="", pattern=r"^(/[A-Za-z0-9._~-]+)*$")
    no_auth: bool = False
    allowed_hosts: str = ""
    webhook_hosts: str = ""
    webhook_timeout_s: float = Field(default=15, gt=0)
    execute_wait_s: float = Field(default=30, ge=0)
    max_queue_depth: int = Field(default=500_000, gt=0)
    max_memory_share: float = Field(default=0.7, gt=0, le=1)
    max_owner_bytes: int | None = Field(default=None, gt=0)
    max_owner_jobs: int | None = Field(default=None, gt=0)
    max_import_bytes: int = Field(default=8192 * MIB, gt=0)
    max_check_s: float = Field(default=20, gt=0)

    short_slots: int = Field(default=2, gt=0)
    long_slots: int = Field(default=1, gt=0)
    threads: int | None = Field(default=None, gt=0)
    precompile: bool = True
    time_limit_s: float = Field(default=3600, gt=0)
    memory_limit_bytes: int = Field(default=4096 * MIB, gt=0)
    part_s: float = Field(default=2, gt=0)
    lease_s: float = Field(default=15, ge=1)
    startup_s: float = Field(default=0, ge=0)
    drain_s: float = Field(default=5, ge=0)
    retention_s: float = Field(default=7 * 24 * 3600, ge=1)
    source_dir: Path | None = None

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["json", "text"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _over_the_environment(cls, given: dict[str, Any]) -> dict[str, Any]:
        variables = {name.lower(): value for name, value in os.environ.items()}
        found = {name: variables.get(f"paretoq_{name}") for name in cls.model_fields}
        return {name: value for name, value in found.items() if value} | given

    @field_validator("port", mode="before")
    @classmethod
    def _not_a_link(cls, port: object) -> object:
        """Kubernetes sets PARETOQ_PORT=tcp://... in every pod if a Service is called paretoq."""
        return cls.model_fields["port"].default if str(port).startswith("tcp://") else port

    @field_validator("api_key")
    @classmethod
    def _sendable(cls, key: SecretStr | None) -> SecretStr | None:
        """A key read from a file often ends in a line break, and HTTP's own complaint would print it."""
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("a key may hold only printable ASCII")
        return SecretStr(text) if text else None

    @field_validator("api_keys")
    @classmethod
    def _well_formed(cls, keys: SecretStr | None) -> SecretStr | None:
        owners_by_key(keys)
        return keys

    @property
    def local_url(self) -> str:
        """Where a service started with these settings answers on this machine."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def as_environment(self) -> dict[str, str]:
        """The environment that gives a child process these settings."""
        environment = dict(os.environ)
        for name in self.model_fields_set:
            value = getattr(self, name)
            if isinstance(value, SecretStr):
                value = value.get_secret_value()
            environment[f"PARETOQ_{name.upper()}"] = "" if value is None else str(value)
        return environment


def load_settings(**flags: Any) -> Settings:
    """Settings from the environment, overridden by the flags that were given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        faults = [
            f"PARETOQ_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        ]
        raise SetupError("; ".join(faults)) from None


@cache
def process_settings() -> Settings:
    """Read once, since reading the environment takes longer than a small problem does."""
    return load_settings()
