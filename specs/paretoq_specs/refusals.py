"""Why a document fails its schema, worded as the place, the value and the mend.

A validator's own report on a large document can take a hundred times the document's memory. So the fast validator only
points the way to the parts that fail, and jsonschema is asked about each of those alone, with its contents left out.
"""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any, cast

import jsonschema_rs
from jsonschema import Draft202012Validator, ValidationError

from paretoq_specs.errors import MAX_FAULTS, Fault, InvalidInput, LimitExceeded, pointer_to, quote, suggestion

Rule = dict[str, Any]
Steps = tuple[str | int, ...]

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


def refusal(schema: Rule, document: Any, limits: Collection[object]) -> InvalidInput:
    found = list(islice(_Search().errors(schema, document, ()), MAX_FAULTS))
    faults = [fault for path, value, error in found for fault in _faults(pointer_to(*path), value, error)]
    kind = LimitExceeded if found and all(_is_limit(error, limits) for _, _, error in found) else InvalidInput
    return kind.of(faults or [Fault(pointer="", message="the input does not fit its schema")])


class _Search:
    def __init__(self) -> None:
        self._validators: dict[int, jsonschema_rs.Draft202012Validator] = {}

    def errors(self, rule: Rule, value: Any, path: Steps) -> Iterator[tuple[Steps, Any, ValidationError]]:
        if id(rule) not in self._validators:
            self._validators[id(rule)] = jsonschema_rs.Draft202012Validator(rule)
        if self._validators[id(rule)].is_valid(value):
            return
        for step, inner in _parts(rule, value):
            yield from self.errors(inner, value[step], (*path, step))
        for error in Draft202012Validator(_own_keywords(rule)).iter_errors(_hollow(value)):
            yield path, value, error


def _parts(rule: Rule, value: Any) -> Iterator[tuple[Any, Rule]]:
    if isinstance(value, dict):
        for name in value:
            if isinstance(inner := rule.get("properties", {}).get(name, rule.get("additionalProperties")), dict):
                yield name, inner
    elif isinstance(value, list | tuple) and "items" in rule:
        yield from ((at, rule["items"]) for at in range(len(value)))


def _own_keywords(rule: Rule) -> Rule:
    """The rule without what it asks of the value's parts."""
    own = {name: each for name, each in rule.items() if name not in ("items", "properties", "additionalProperties")}
    if rule.get("additionalProperties") is False:
        own |= {"additionalProperties": False, "properties": dict.fromkeys(rule["properties"], True)}
    if "pattern" in rule:  # Python's $ also matches before a last line break, and JSON Schema's does not
        own["pattern"] = re.sub(r"\$$", r"\\Z", rule["pattern"])
    return own


def _hollow(value: Any) -> Any:
    if isinstance(value, dict):
        return dict.fromkeys(value, 0)
    return [0] * len(value) if isinstance(value, list | tuple) else value


def _is_limit(error: ValidationError, limits: Collection[object]) -> bool:
    bound: Any = error.validator_value
    return error.validator in _BOUNDS and abs(bound) in limits and (str(error.validator).startswith("max") or bound < 0)


def _faults(pointer: str, value: Any, error: ValidationError) -> list[Fault]:
    keyword, shown = str(error.validator), quote(value)
    asked: Any = error.validator_value
    if keyword == "required":
        name = next(name for name in asked if error.message.startswith(repr(name)))
        return [Fault(pointer=pointer + pointer_to(name), message=f"{quote(name)} is missing; add it")]
    if keyword == "additionalProperties":
        known = cast(Rule, error.schema)["properties"]
        return [
            Fault(
                pointer=pointer + pointer_to(name),
                message=f"{quote(name)} is not a field here; {suggestion(name, known)}",
            )
            for name in islice((name for name in value if name not in known), MAX_FAULTS)
        ]
    if keyword in _BOUNDS:
        message = _BOUNDS[keyword].format(value=shown, limit=asked)
    elif keyword == "type":
        message = (
            f"{shown} must be {' or '.join(_TYPES[name] for name in ([asked] if isinstance(asked, str) else asked))}"
        )
    elif keyword == "enum":
        message = f"{shown} is not allowed; {suggestion(value if isinstance(value, str) else shown, asked)}"
    elif keyword == "pattern":
        message = f"{shown} must match " + re.sub(r"\\Z$", "$", asked)
    else:
        message = error.message[:200]
    return [Fault(pointer=pointer, message=message)]
