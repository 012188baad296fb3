"""One module a tool version, each with `run(document, context)`: from checked input to output."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from paretoq_specs import catalog, jsontext
from paretoq_worker.solvers.effort import Effort
from paretoq_worker.tools.context import Context, Document

__all__ = ["Context", "Effort", "preload", "run_tool"]


def run_tool(tool: str, version: str, document: Document, context: Context) -> bytes:
    """The tool's output as JSON."""
    return jsontext.dumps(_runner(tool, version)(document, context))


def preload() -> None:
    """Import every tool, so that no job waits for an import."""
    import_module("moocore")
    for tool, version in catalog.manifests():
        _runner(tool, version)


@cache
def _runner(tool: str, version: str) -> Callable[[Document, Context], dict[str, Any]]:
    runner: Callable[[Document, Context], dict[str, Any]] = import_module(
        f"{__name__}.{catalog.module_name(tool, version)}"
    ).run
    return runner
