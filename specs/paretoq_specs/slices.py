"""Lists and objects of a JSON text that are too long to hold parsed, and are gone through a slice at a time.

`outlines.outline` makes them. The functions here take ordinary values too, so callers need no second path.
"""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from paretoq_specs.errors import InvalidInput

_SORTED = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Long:
    """Each reader parses one slice anew. A member that is itself long is alone in its slice."""

    def __init__(
        self, is_list: bool, count: int, readers: Sequence[Callable[[], Any]], text: Callable[[], bytes]
    ) -> None:
        self.is_list = is_list
        self.count = count
        self.readers = readers
        self._text = text

    def __len__(self) -> int:
        return self.count

    @property
    def described(self) -> str:
        return f"a list of {self.count}" if self.is_list else "an object"

    def as_json(self) -> bytes:
        return self._text().translate(None, b"\r\n")

    def tolist(self) -> Any:
        return whole(self)


def slices(value: Any) -> Iterator[tuple[int, Any]]:
    """Each slice, with the number of members before it."""
    if not isinstance(value, Long):
        yield 0, value
        return
    first = 0
    for read in value.readers:
        yield first, (part := read())
        first += len(part)


def elements(listed: Any) -> Iterator[Any]:
    return (each for _, part in slices(listed) for each in part)


def holds_long(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(holds_long, value.values()))
    return isinstance(value, Long) or (isinstance(value, list) and len(value) == 1 and holds_long(value[0]))


def whole(value: Any, but: Collection[str] = ()) -> Any:
    """`value` parsed throughout, except for members with the names in `but`."""
    if isinstance(value, dict):
        return {
            name: whole(each, but) if type(each) in (dict, Long) and name not in but else each
            for name, each in value.items()
        }
    if isinstance(value, Long) and value.is_list:
        return [each for _, part in slices(value) for each in ([whole(part[0], but)] if len(part) == 1 else part)]
    if isinstance(value, Long):
        return {name: each for _, part in slices(value) for name, each in whole(part, but).items()}
    return value


def sorted_json(value: Any) -> Iterator[str]:
    """What `json.dumps(value, sort_keys=True)` gives for the whole value, in pieces."""
    if isinstance(value, Long) and value.is_list:
        for first, part in slices(value):
            yield ", " if first else "["
            yield from sorted_json(part[0]) if len(part) == 1 else [_SORTED(part)[1:-1]]
        yield "]"
        return
    try:
        yield _SORTED(value)
    except TypeError:  # something in it is long
        members = {name: each for _, part in slices(value) for name, each in part.items()}
        yield "{"
        for at, name in enumerate(sorted(members)):
            yield f"{', ' if at else ''}{json.dumps(name)}: "
            yield from sorted_json(members[name])
        yield "}"


@contextmanager
def counted_from(first: int, pointer: str = "") -> Iterator[None]:
    """Faults in a slice of the list at `pointer` are given their places in the whole list."""
    try:
        yield
    except InvalidInput as error:
        for fault in error.errors:
            index, slash, rest = fault["pointer"].removeprefix(f"{pointer}/").partition("/")
            if index.isdigit():
                fault["pointer"] = f"{pointer}/{first + int(index)}{slash}{rest}"
        raise error.under("") from None
