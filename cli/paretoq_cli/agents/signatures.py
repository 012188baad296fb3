"""A tool's description and input schema, made from a function's docstring and annotations."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import paretoq
from paretoq_specs.reading import OPTIONS

JsonSchema = dict[str, Any]

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", PathLike: "string", NoneType: "null"}
_FLAG = re.compile("--([a-z-]+)")
# These are objects of Python's, which an agent cannot send.
_NOT_OFFERED = ("client", "on_progress")
_TABLE: JsonSchema = {
    "description": "Rows, each an object by column. Or the path of a file, a folder or a pattern, or several paths.",
    "type": ["array", "string", "object", "null"],
    "items": {"type": ["object", "array", "string", "number"]},
}


def description_of(function: Callable[..., Any]) -> str:
    """Without its example in Python."""
    return (inspect.getdoc(function) or "").partition(">>>")[0].strip()


def help_of_arguments(command: Any) -> dict[str, str]:
    """What a command says of its flags, which are its function's arguments."""
    texts = {
        flag.name: flag.help.removesuffix(" Repeatable.") for flag in command.params if getattr(flag, "help", None)
    }
    return {name: _FLAG.sub(lambda flag: flag[1].replace("-", "_"), text) for name, text in texts.items()}


def input_schema_of(function: Callable[..., Any], helps: Mapping[str, str]) -> JsonSchema:
    hints = get_type_hints(inspect.unwrap(function), {**vars(inspect.getmodule(function)), "Client": paretoq.Client})
    properties = {}
    required = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name in _NOT_OFFERED or parameter.kind is parameter.VAR_KEYWORD:
            continue
        properties[name] = _schema_of_argument(name, hints.get(name))
        if name in helps:
            properties[name]["description"] = helps[name]
        if parameter.default is parameter.empty and parameter.kind is not parameter.VAR_POSITIONAL:
            required.append(name)
        elif parameter.default not in (None, parameter.empty):
            properties[name]["default"] = parameter.default
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _schema_of_argument(name: str, hint: Any) -> JsonSchema:
    """A reading option has no annotation of its own, or one that says less than its declaration."""
    if name not in OPTIONS:
        return dict(_TABLE) if hint is Any else _schema_of(hint)
    option = OPTIONS[name]
    by_kind = {
        "table": _TABLE,
        "price": _schema_of(float),
        "amounts": _schema_of(Mapping[str, float | str]),
        "columns": _schema_of(str | list[str]),
        "tests": _schema_of(str | list[str]),
        "formulas": _schema_of(str | list[str]),
    }
    return {**(by_kind.get(option.kind) or option.schema), "description": option.help}


def _schema_of(hint: Any) -> JsonSchema:
    """The forms of a type that JSON can hold. A null is left out, since it means the same as giving nothing."""
    schema: JsonSchema = {}
    types: list[str] = []
    for member in get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]:
        origin = get_origin(member) or member
        arguments = get_args(member) or (Any,)
        if origin is Literal:
            types.append("string")
            schema["enum"] = list(arguments)
        elif origin in _JSON_TYPES:
            types.append(_JSON_TYPES[origin])
        elif isinstance(origin, type) and issubclass(origin, Mapping):
            types.append("object")
            schema["additionalProperties"] = _schema_of(arguments[-1])
        elif isinstance(origin, type) and issubclass(origin, Iterable) and origin.__module__ != "numpy":
            types.append("array")
            schema["items"] = _schema_of(arguments[0])
    kept = [each for each in dict.fromkeys(types) if each != "null" and not (each == "integer" and "number" in types)]
    return {"type": kept if len(kept) > 1 else kept[0], **schema} if kept else {}
