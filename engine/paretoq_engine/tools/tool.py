"""What a tool is."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.numbering import Numbering
from paretoq_engine.tools.submission import Submission

Request = TypeVar("Request")
# JSON data, in which a list of numbers may be a NumPy array, and a long list of others `Records` or `RowsByRank`.
Output = dict[str, Any]


@dataclass(frozen=True)
class Tool(Generic[Request]):
    """A version of a tool. Its manifest holds its schemas and limits.

    `parse` turns an input that fits the schema into a request. `check` refuses what could not be solved, so that no job
    fails for what could be seen at submission; unlike `parse`, it does not run again on the worker. `is_short` promises
    bounded work with no compiled kernel.
    """

    id: str
    version: str
    parse: Callable[[Submission], Request]
    run: Callable[[Request, SolverContext], Output]
    check: Callable[[Request], None] = lambda _: None
    is_short: Callable[[Request], bool] = lambda _: False
    numbering: Numbering = field(default_factory=Numbering)
