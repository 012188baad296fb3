"""Checks a document against a JSON Schema, and words each fault as the place, the value and the mend."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice
from typing import Any

import jsonschema_rs

from paretoq_specs.errors import MAX_FAULTS, Fault, InvalidInput, LimitExceeded, pointer_to, quote

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "an integer",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
_BOUNDS = {
    "minimum": "{value} is too small; the least is {limit:,}",
    "maximum": "{value} is too large; the most is {limit:,}",
    "exclusiveMinimum": "{value} must be above {limit:,}",
    "minItems": "{value} is too short; give at least {limit:,}",
    "maxItems": "{value} is too long; the most is {limit:,}",
    "minLength": "{value} is too short; give at least {limit:,} characters",
    "maxLength": "{value} is too long; the most is {limit:,} characters",
}


def suggestion(word: str, known: Iterable[object]) -> str:
    """The tail of a message about an unknown name: the nearest known one, or a list of them."""
    names = list(known)
    if close := get_close_matches(word[:100], [name for name in names if isinstance(name, str)], 1):
        return f"did you mean {quote(close[0])}?"
    return "choose from " + ", ".join(map(quote, names[:30])) + (", ..." if len(names) > 30 else "")


class Schema:
    """A compiled schema. Passing a bound whose value is among `limits` is `limit_exceeded`, not `invalid_input`."""

    def __init__(self, schema: dict[str, Any], limits: Collection[object] = ()) -> None:
        self._schema, self._limits = schema, limits
        self._validator = jsonschema_rs.Draft202012Validator(schema)

    def check(self, document: Any) -> None:
        try:
            if self._validator.is_valid(document):
                return
            errors = self._errors(document)
        except ValueError as error:  # a Python value that JSON has no word for
            raise InvalidInput.at("", f"the input is not JSON data: {error}") from None
        faults = [fault for error in errors for fault in self._faults(error)]
        raise (LimitExceeded if all(map(self._is_limit, errors)) else InvalidInput).of(faults)

    def _errors(self, document: Any) -> list[jsonschema_rs.ValidationError]:
        if _is_small(document):
            return list(islice(self._validator.iter_errors(document), MAX_FAULTS))
        try:  # the validator collects every fault before it yields one, which a huge input cannot afford
            self._validator.validate(document)
        except jsonschema_rs.ValidationError as error:
            return [error]
        return []

    def _is_limit(self, error: jsonschema_rs.ValidationError) -> bool:
        bound: Any = error.kind.as_dict().get("limit")
        return bound is not None and abs(bound) in self._limits and (error.kind.name.startswith("max") or bound < 0)

    def _faults(self, error: jsonschema_rs.ValidationError) -> list[Fault]:
        keyword, value = error.kind.name, quote(error.instance)
        facts: dict[str, Any] = error.kind.as_dict()
        pointer = pointer_to(*error.instance_path)
        rule: Any = self._schema
        for step in error.schema_path[:-1]:
            rule = rule[step]
        if keyword == "required":
            name = facts["property"]
            return [Fault(pointer=pointer + pointer_to(name), message=f"{quote(name)} is missing; add it")]
        if keyword == "additionalProperties":
            return [
                Fault(
                    pointer=pointer + pointer_to(name),
                    message=f"{quote(name)} is not a field here; {suggestion(name, rule['properties'])}",
                )
                for name in facts["unexpected"][:MAX_FAULTS]
            ]
        if keyword in _BOUNDS:
            message = _BOUNDS[keyword].format(value=value, limit=facts["limit"])
        elif keyword == "type":
            message = f"{value} must be {' or '.join(_TYPES[name] for name in facts['types'])}"
        elif keyword == "enum":
            message = f"{value} is not allowed; {suggestion(str(error.instance), facts['options'])}"
        elif keyword == "pattern":
            message = f"{value} must match {facts['pattern']}"
        else:
            message = error.message[:200]
        return [Fault(pointer=pointer, message=message)]


def _is_small(document: Any) -> bool:
    pending, budget = [document], 5000
    while pending and budget > 0:
        node = pending.pop()
        if isinstance(node, dict | list):
            budget -= len(node)
            pending += islice(node.values() if isinstance(node, dict) else node, 5000)
    return budget > 0
