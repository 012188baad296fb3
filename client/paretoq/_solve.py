"""The tools in this process, with no service."""

import os
from typing import Any


def solve(tool: str, version: str, input: dict[str, Any], *, threads: int | None = None) -> dict[str, Any]:
    """Check `input` and return the tool's output, exactly as the service would. `rows` may be a NumPy array.

    Raises `InvalidInput` for what the service refuses with 422, and `NotFound` for an unknown tool.
    """
    import orjson

    from paretoq_specs.checks import check
    from paretoq_specs.settings import load_settings
    from paretoq_worker.tools import Context, Effort, run_tool

    settings = load_settings(threads=threads)
    check(tool, version, input, settings)
    effort = Effort(settings.threads or os.cpu_count() or 1, memory_bytes=settings.memory_limit_bytes)
    output: dict[str, Any] = orjson.loads(run_tool(tool, version, input, Context(effort)))
    return output
