"""The tools in this process, with no service."""

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paretoq_specs.settings import Settings


@cache
def _settings(threads: int | None) -> "Settings":
    """Reading the environment takes longer than a small problem does, so it is done once."""
    from paretoq_specs.settings import load_settings

    return load_settings(threads=threads)


def solve(tool: str, version: str, input: dict[str, Any], *, threads: int | None = None) -> dict[str, Any]:
    """Check `input` and return the tool's output, exactly as the service would. `rows` may be a NumPy array.

    Raises `InvalidInput` for what the service refuses with 422, and `NotFound` for an unknown tool.
    """
    import orjson

    from paretoq_specs.checks import check
    from paretoq_worker.cores import usable_cores
    from paretoq_worker.tools import Context, Effort, run_tool

    settings = _settings(threads)
    check(tool, version, input, settings)
    effort = Effort(settings.threads or usable_cores(), memory_bytes=settings.memory_limit_bytes)
    output: dict[str, Any] = orjson.loads(run_tool(tool, version, input, Context(effort)))
    return output
