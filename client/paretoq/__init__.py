"""Exact trade-off decisions: `Client` talks to a service, and `solve` runs the same tools in this process."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from paretoq._solve import solve
from paretoq_specs.errors import (
    BadInput,
    Conflict,
    InvalidInput,
    JobFailed,
    LimitExceeded,
    NoService,
    NotFound,
    ParetoqError,
    ResultNotReady,
)

if TYPE_CHECKING:
    from paretoq._client import Client
    from paretoq_specs.models import Batch, BatchResult, Job

__all__ = [
    "BadInput",
    "Batch",
    "BatchResult",
    "Client",
    "Conflict",
    "InvalidInput",
    "Job",
    "JobFailed",
    "LimitExceeded",
    "NoService",
    "NotFound",
    "ParetoqError",
    "ResultNotReady",
    "solve",
]


def __getattr__(name: str) -> Any:
    """The heavier names load on first use, which keeps `paretoq --help` instant."""
    if name not in __all__:
        raise AttributeError(f"module 'paretoq' has no attribute {name!r}")
    return getattr(import_module("paretoq._client" if name == "Client" else "paretoq_specs.models"), name)
