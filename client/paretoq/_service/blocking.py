"""Runs a coroutine with no event loop. That works because nothing suspends on a `BlockingTransport`."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


def completed(coroutine: Coroutine[Any, Any, Value]) -> Value:
    try:
        coroutine.send(None)
    except StopIteration as end:
        value: Value = end.value
        return value
    raise AssertionError("the coroutine waits for an event loop")


def iterated(items: AsyncGenerator[Value, None]) -> Iterator[Value]:
    try:
        while True:
            yield completed(anext(items))
    except StopAsyncIteration:
        return
    finally:
        completed(items.aclose())


def blocking(
    method: Callable[Concatenate[Any, Arguments], Coroutine[Any, Any, Value]],
) -> Callable[Concatenate[Any, Arguments], Value]:
    """The same method for a class whose `_coroutines` is an object that has it."""

    @wraps(method)
    def call(self: Any, /, *positional: Arguments.args, **named: Arguments.kwargs) -> Value:
        return completed(method(self._coroutines, *positional, **named))

    return call


def blocking_iterator(
    method: Callable[Concatenate[Any, Arguments], AsyncGenerator[Value, None]],
) -> Callable[Concatenate[Any, Arguments], Iterator[Value]]:
    @wraps(method)
    def call(self: Any, /, *positional: Arguments.args, **named: Arguments.kwargs) -> Iterator[Value]:
        return iterated(method(self._coroutines, *positional, **named))

    return call
