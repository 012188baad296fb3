"""A race's candidates and cases, which may be any objects, with the names that its log and its result use."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from typing import Any

from paretoq._analysis.frames import is_frame
from paretoq_engine.exact.numbers import plain_number
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option

_NAME_FIELDS = ("id", "name")
_LONGEST_CONTENT = 200
_SHOWN_OF_LONG_CONTENT = 60
_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class Named:
    """Where `are_positions`, the items have no names of their own, so a list in another order would mix them up."""

    items: list[Any]
    names: list[str]
    are_positions: bool = False


def named(given: Iterable[Any] | Mapping[Any, Any], argument: str) -> Named:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InvalidInput(f"{option(argument)} takes a list, or a dict by name; this is {quote(given)}")
    if isinstance(given, Mapping):
        return _checked(Named(list(given.values()), [str(plain_number(key)) for key in given]), argument)
    items = _rows_of(given) if is_frame(given) and hasattr(given, "columns") else list(given)
    if all(map(_is_scalar, items)):
        return _checked(Named(items, [str(plain_number(item)) for item in items]), argument)
    for name_of in (_own_name, _content):
        names = [name for name in map(name_of, items) if name]
        if len(set(names)) == len(items):
            return Named(items, names)
    return Named(items, [str(position) for position in range(len(items))], are_positions=True)


def _rows_of(frame: Any) -> list[Any]:
    return list(frame.to_dict("records") if hasattr(frame, "iloc") else frame.to_dicts())


def _is_scalar(item: Any) -> bool:
    return isinstance(plain_number(item), str | int | float)


def _own_name(item: Any) -> str | None:
    if isinstance(item, Mapping):
        found = [item.get(field) for field in _NAME_FIELDS]
    else:
        found = [item, *(getattr(item, field, None) for field in (*_NAME_FIELDS, "__name__"))]
    return next((str(plain_number(name)) for name in found if _is_scalar(name)), None)


def _content(item: Any) -> str | None:
    """As JSON. A long one is cut short, and ends in a digest of the whole."""
    try:
        text = json.dumps(asdict(item) if is_dataclass(item) and not isinstance(item, type) else item, sort_keys=True)
    except (TypeError, ValueError):
        return None
    if len(text) <= _LONGEST_CONTENT:
        return text
    digest = hashlib.sha256(text.encode()).hexdigest()
    return f"{text[:_SHOWN_OF_LONG_CONTENT]}... {digest[:_DIGEST_LENGTH]}"


def _checked(found: Named, argument: str) -> Named:
    if not found.names:
        raise InvalidInput(f"{option(argument)} is empty; give at least one")
    if not all(name.strip() for name in found.names):
        raise InvalidInput(f"{option(argument)}: one has an empty name; give them as a dict by name")
    [(name, uses)] = Counter(found.names).most_common(1)
    if uses > 1:
        raise InvalidInput(f"{option(argument)}: {quote(name)} is there {uses} times; give each a name of its own")
    return found
