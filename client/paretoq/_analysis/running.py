"""Runs a tool: in this process, or through a service."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from paretoq_engine import tools
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.tool import Output
from paretoq_runtime.cores import usable_cores
from paretoq_runtime.settings import process_settings
from paretoq_specs.errors import InvalidInput, JobFailed, ParetoqError
from paretoq_specs.options import option

if TYPE_CHECKING:
    from paretoq._service.client import Client

SOLVING = "Solving"
# A tool's id and version.
ToolVersion = tuple[str, str]

# The fields of a tool's input that are not named as the arguments which fill them.
_ARGUMENTS = {"criteria": ("maximize", "minimize"), "constraints": ("at_least", "at_most")}
_DATA = ("rows", "dataset", "sets", "items", "candidates", "custom", "pool")


def context_here(threads: int | None = None, report: Callable[[float], None] = lambda _: None) -> SolverContext:
    settings = process_settings()
    return SolverContext(threads or settings.threads or _cores(), report, settings.memory_limit_bytes)


_cores = cache(usable_cores)


@dataclass(slots=True)
class Runner:
    client: Client | None
    on_progress: Callable[[str, float | None], None] | None = None

    def run(self, tool: ToolVersion, input: dict[str, Any], labels: Callable[[], dict[str, Any]] = dict) -> Output:
        """`labels` are asked for only where a service solves."""
        try:
            if self.client:
                return self._through(self.client, *tool, input, labels())
            return self._here(*tool, input)
        except InvalidInput as error:
            raise in_terms_of_arguments(error) from None

    def _report(self, stage: str, done: float | None) -> None:
        if self.on_progress:
            self.on_progress(stage, done)

    def _here(self, tool: str, version: str, input: dict[str, Any]) -> Output:
        task = tools.check(tool, version, input, process_settings())
        self._report(SOLVING, None)
        context = context_here(report=partial(self._report, SOLVING)) if self.on_progress else context_here()
        try:
            return task.run(context)
        except MemoryError as error:
            raise JobFailed(str(error) or "the solver ran out of memory", "out_of_memory") from None

    def _through(
        self, client: Client, tool: str, version: str, input: dict[str, Any], labels: dict[str, Any]
    ) -> Output:
        self._report("Sending", None)
        job = client.submit(tool, version, input, labels=labels or None)
        watch = (lambda state: self._report(SOLVING, state.progress)) if self.on_progress else None
        try:
            return client.result(client.wait(job, on_progress=watch))
        except KeyboardInterrupt:  # nobody has the job's id
            with suppress(ParetoqError):
                client.cancel(job)
            raise


def in_terms_of_arguments(error: InvalidInput) -> InvalidInput:
    """The caller gave arguments, and has never seen the input that an error's pointer leads into."""
    if not error.errors:
        return error
    pointer = error.errors[0]["pointer"].removeprefix("/input")
    message = error.errors[0]["message"]
    if pointer not in ("", "/rows"):
        field = pointer[1:].partition("/")[0]
        place = pointer if field in _DATA else " and ".join(map(option, _ARGUMENTS.get(field, [field])))
        message = f"{place}: {message}"
    return type(error)(message, error.errors)
