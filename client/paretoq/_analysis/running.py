"""Runs a tool: in this process, or through a service."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING, Any

from paretoq_engine import tools
from paretoq_engine.solvers.effort import Effort
from paretoq_engine.tools.tool import Output
from paretoq_runtime.cores import usable_cores
from paretoq_runtime.settings import process_settings
from paretoq_specs.errors import InvalidInput, JobFailed, ParetoqError
from paretoq_specs.options import option

if TYPE_CHECKING:
    from paretoq._client import Client

SOLVING = "Solving"
# A program that has asked this often is taken to go on asking.
_OFTEN = 100
_asked = count()

# The fields of a tool's input that are not named as the arguments which fill them.
_ARGUMENTS = {"criteria": ("maximize", "minimize"), "constraints": ("at_least", "at_most")}
_DATA = ("rows", "dataset", "sets", "items", "candidates", "custom")


def effort_here(threads: int | None = None, report: Callable[[float], None] = lambda _: None) -> Effort:
    settings = process_settings()
    lasting = next(_asked) >= _OFTEN
    return Effort(threads or settings.threads or _cores(), report, settings.memory_limit_bytes, lasting=lasting)


_cores = cache(usable_cores)


@dataclass(slots=True)
class Runner:
    client: Client | None
    on_progress: Callable[[str, float | None], None] | None = None

    def run(self, tool: str, version: str, input: dict[str, Any]) -> Output:
        try:
            return self._through(self.client, tool, version, input) if self.client else self._here(tool, version, input)
        except InvalidInput:
            with naming_arguments():
                raise

    def _report(self, stage: str, done: float | None) -> None:
        if self.on_progress:
            self.on_progress(stage, done)

    def _here(self, tool: str, version: str, input: dict[str, Any]) -> Output:
        task = tools.check(tool, version, input, process_settings())
        self._report(SOLVING, None)
        try:
            return task.run(effort_here(report=partial(self._report, SOLVING)) if self.on_progress else effort_here())
        except MemoryError as error:
            raise JobFailed(str(error) or "the solver ran out of memory", "out_of_memory") from None

    def _through(self, client: Client, tool: str, version: str, input: dict[str, Any]) -> Output:
        self._report("Sending", None)
        job = client.submit(tool, version, input)
        watch = (lambda state: self._report(SOLVING, state.progress)) if self.on_progress else None
        try:
            return client.result(client.wait(job, on_progress=watch))
        except KeyboardInterrupt:  # nobody has the job's id
            with suppress(ParetoqError):
                client.cancel(job)
            raise


@contextmanager
def naming_arguments() -> Iterator[None]:
    """The caller gave arguments, and has never seen the input that an error's pointer leads into."""
    try:
        yield
    except InvalidInput as error:
        if not error.errors:
            raise
        pointer = error.errors[0]["pointer"].removeprefix("/input")
        message = error.errors[0]["message"]
        name = pointer[1:].partition("/")[0]
        place = pointer if name in _DATA else " and ".join(map(option, _ARGUMENTS.get(name, (name,))))
        raise type(error)(message if pointer in ("", "/rows") else f"{place}: {message}", error.errors) from None
