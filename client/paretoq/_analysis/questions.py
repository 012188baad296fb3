"""`@question` answers a function under each way of reading doubtful data, and refuses if the answers differ."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeVar, cast

from paretoq._analysis.reading_arguments import DOUBTS
from paretoq._analysis.results import Result
from paretoq_specs.reading import OPTIONS
from paretoq_tables.doubts import Decision, Doubt, Doubts, settled
from paretoq_tables.shaping.missing import is_about_missing

Function = TypeVar("Function", bound=Callable[..., Result])


def question(function: Function) -> Function:
    @wraps(function)
    def ask(data: Any, *other_tables: Any, **arguments: Any) -> Result:
        if DOUBTS in arguments:  # it is part of another question, which compares the answers
            return function(data, *other_tables, **arguments)
        tables = [rereadable(table) for table in (data, *other_tables)]
        arguments = {name: rereadable(value) for name, value in arguments.items()}

        def attempt(doubts: Doubts) -> Result:
            return function(*tables, **arguments, **{DOUBTS: doubts})

        return settled(attempt, _decision)

    return cast(Function, with_reading_signature(ask))


def rereadable(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) else value


def _decision(result: Result, doubt: Doubt) -> Decision:
    """Verdicts hold whatever the missing results were, so those can put only the estimates in doubt."""
    return result._decision_on_estimates() if is_about_missing(doubt) else result._decision()


def with_reading_signature(function: Function) -> Function:
    """`help` and notebooks then list the reading options, which the function takes as `**options`."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    added = [inspect.Parameter(name, keyword, default=None) for name in OPTIONS if name not in signature.parameters]
    vars(function)["__signature__"] = signature.replace(parameters=[*own, *added, rest])
    return function
