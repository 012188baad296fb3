"""A small array of doubles, with no option that needs checking, goes straight to its solver.

On the way that all other data takes, the checks would last several times as long as the solving.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from paretoq._analysis.arrays import ArrayProblem
from paretoq._analysis.loading import load_array
from paretoq._analysis.questions import rereadable
from paretoq._analysis.results import Result
from paretoq._analysis.solving import Answer, Solved
from paretoq_engine.measures.sizes import SMALL_CELLS
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.tool import Output

Function = TypeVar("Function", bound=Callable[..., Result])

ONE_THREAD = SolverContext()


def with_shortcut(shortcut: Callable[..., Result | None]) -> Callable[[Function], Function]:
    """`shortcut` takes the problem, and those of the function's options that it allows. It may give None."""
    _, *allowed = inspect.signature(shortcut).parameters
    known = {*allowed, "maximize", "minimize"}

    def decorate(function: Function) -> Function:
        @wraps(function)
        def ask(data: Any, **arguments: Any) -> Result:
            result = None
            if type(data) is np.ndarray and data.size <= SMALL_CELLS and known.issuperset(arguments):
                options = dict(arguments)
                for name in ("maximize", "minimize"):
                    arguments[name] = rereadable(options.pop(name)) if name in options else None
                problem = load_array(data, arguments["maximize"], arguments["minimize"])
                result = None if problem is None else shortcut(problem, **options)
            return function(data, **arguments) if result is None else result

        return cast(Function, ask)

    return decorate


def solved_as(problem: ArrayProblem, output: Output) -> Solved:
    return Solved(problem, [Answer(problem, output)])
