"""The tools in this process, with no service."""

from typing import Any

from paretoq._analysis.running import context_here
from paretoq._inputs import with_plain_values, with_tables
from paretoq_engine import tools
from paretoq_engine.tools.numbering import plain
from paretoq_runtime.settings import process_settings
from paretoq_specs.errors import InvalidInput, SetupError, quote


def solve(tool: str, version: str, input: dict[str, Any], *, threads: int | None = None) -> dict[str, Any]:
    """Check `input` and return the tool's output, exactly as the service would. `rows` may be an array or a frame.

    Raises `InvalidInput` for what the service refuses with 422, and `NotFound` for an unknown tool.
    """
    if threads is not None and not (str(threads).removesuffix(".0").isdecimal() and float(threads) >= 1):
        raise SetupError(f"threads is {quote(threads)}; give 1 or more")
    document = with_tables(input)
    try:
        task = tools.check(tool, version, document, process_settings())
    except InvalidInput:  # NumPy's values are looked for only now, because that takes longer than most solving
        task = tools.check(tool, version, with_plain_values(document), process_settings())
    output: dict[str, Any] = plain(task.run(context_here(threads and int(float(threads)))))
    return output
