"""A list or an object that is parsed a slice at a time. The functions take ordinary values too."""

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from paretoq_specs.errors import InvalidInput

_SORTED = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class LazyJson:
    """Each reader parses one slice anew. A member that is itself long is alone in its slice.

    It is no dataclass, because a JSON writer would then write its fields.
    """

    def __init__(
        self, is_list: bool, count: int, readers: Sequence[Callable[[], Any]], text: Callable[[], bytes]
    ) -> None:
        self.is_list = is_list
        self.count = count
        self.readers = readers
        self.text = text

    def __len__(self) -> int:
        return self.count

    @property
    def described(self) -> str:
        return f"a list of {self.count}" if self.is_list else "an object"

    def as_json(self) -> bytes:
        return self.text().translate(None, b"\r\n")

    def tolist(self) -> Any:
        return fully_parsed(self)


def is_lazy_list(value: object) -> bool:
    return isinstance(value, LazyJson) and value.is_list


def slices(value: Any) -> Iterator[tuple[int, Any]]:
    """Each slice, with the number of members before it."""
    if not isinstance(value, LazyJson):
        yield 0, value
        return
    first = 0
    for read in value.readers:
        part = read()
        yield first, part
        first += len(part)


def elements(listed: Any) -> Iterator[Any]:
    return (each for _, part in slices(listed) for each in part)


def holds_lazy(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(holds_lazy, value.values()))
    if isinstance(value, list):
        return len(value) == 1 and holds_lazy(value[0])
    return isinstance(value, LazyJson)


def fully_parsed(value: Any, but: Collection[str] = ()) -> Any:
    """`value` parsed throughout, except for members with the names in `but`."""
    if isinstance(value, dict):
        members = dict(value)
        for name, member in value.items():
            if type(member) in (dict, LazyJson) and name not in but:
                members[name] = fully_parsed(member, but)
        return members
    if not isinstance(value, LazyJson):
        return value
    if not value.is_list:
        return {name: each for _, part in slices(value) for name, each in fully_parsed(part, but).items()}

    items: list[Any] = []
    for _, part in slices(value):
        items += [fully_parsed(part[0], but)] if len(part) == 1 else part
    return items


def sorted_json(value: Any) -> Iterator[str]:
    """What `json.dumps(value, sort_keys=True)` gives for the whole value, in pieces."""
    if is_lazy_list(value):
        for first, part in slices(value):
            yield ", " if first else "["
            if len(part) == 1:  # which may be lazy itself
                yield from sorted_json(part[0])
            else:
                yield _SORTED(part)[1:-1]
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
