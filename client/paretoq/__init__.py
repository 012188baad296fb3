"""Exact trade-off decisions.

`front`, `choose` and the others answer a question about a file, a frame, a list or an array. `Client` and
`AsyncClient` talk to a service, and `solve` runs one of its tools in this process.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from paretoq_specs.errors import (
    BadInput,
    Conflict,
    Forbidden,
    IdempotencyMismatch,
    InvalidInput,
    JobFailed,
    LimitExceeded,
    MalformedRequest,
    NoService,
    NotFound,
    ParetoqError,
    QueueFull,
    ResultNotReady,
    SetupError,
    StoreUnavailable,
    TooLarge,
    Unauthorized,
)

if TYPE_CHECKING:
    from paretoq._analysis.check import CheckResult, check
    from paretoq._analysis.choose import ChooseResult, choose
    from paretoq._analysis.combine import CombineResult, combine
    from paretoq._analysis.compare import CompareResult, compare
    from paretoq._analysis.evaluate import EvaluateResult, evaluate
    from paretoq._analysis.front import FrontResult, front
    from paretoq._analysis.hypervolume import HypervolumeResult, hypervolume
    from paretoq._analysis.knapsack import KnapsackResult, knapsack
    from paretoq._analysis.plan import PlanResult, plan
    from paretoq._analysis.race import RaceResult, race
    from paretoq._analysis.report import ReportResult, report
    from paretoq._analysis.results import Result
    from paretoq._analysis.sort import SortResult, sort
    from paretoq._service.async_client import AsyncClient
    from paretoq._service.client import Client
    from paretoq._solve import solve
    from paretoq_specs.models import Batch, BatchResult, Job

__all__ = [
    "AsyncClient",
    "BadInput",
    "Batch",
    "BatchResult",
    "CheckResult",
    "ChooseResult",
    "Client",
    "CombineResult",
    "CompareResult",
    "Conflict",
    "EvaluateResult",
    "Forbidden",
    "FrontResult",
    "HypervolumeResult",
    "IdempotencyMismatch",
    "InvalidInput",
    "Job",
    "JobFailed",
    "KnapsackResult",
    "LimitExceeded",
    "MalformedRequest",
    "NoService",
    "NotFound",
    "ParetoqError",
    "PlanResult",
    "QueueFull",
    "RaceResult",
    "ReportResult",
    "Result",
    "ResultNotReady",
    "SetupError",
    "SortResult",
    "StoreUnavailable",
    "TooLarge",
    "Unauthorized",
    "check",
    "choose",
    "combine",
    "compare",
    "evaluate",
    "front",
    "hypervolume",
    "knapsack",
    "plan",
    "race",
    "report",
    "solve",
    "sort",
]

_HOMES = {
    **dict.fromkeys(("Batch", "BatchResult", "Job"), "paretoq_specs.models"),
    "AsyncClient": "paretoq._service.async_client",
    "Client": "paretoq._service.client",
    "Result": "paretoq._analysis.results",
    "solve": "paretoq._solve",
}


def __getattr__(name: str) -> Any:
    """The heavier names load on first use, which keeps `paretoq --help` instant."""
    if name == "gepa":
        return import_module("paretoq.gepa")
    if name not in __all__:
        raise AttributeError(f"module 'paretoq' has no attribute {name!r}")
    home = _HOMES.get(name) or f"paretoq._analysis.{name.removesuffix('Result').lower()}"
    globals()[name] = getattr(import_module(home), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
