"""Starting and supervising the processes of a service on this machine."""

import os
import shutil

from paretoq_specs.errors import SetupError

INSTALL_REDIS = "`apt-get install redis-server`, `dnf install valkey` or `brew install redis`"


def require_posix(what: str) -> None:
    if not hasattr(os, "fork"):
        raise SetupError(
            f"{what} does not run on Windows; run the service in WSL or a container, and name it with --url"
        )


def redis_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")
