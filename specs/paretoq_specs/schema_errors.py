"""Why a document fails its schema, worded as the place, the value and the mend.

A validator's own report on a large document can take a hundred times the document's memory. So the fast validator only
points the way to the parts that fail, and jsonschema is asked about each of those alone, with its contents left out.
"""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any, cast

import jsonschema_rs
from jsonschema import Draft202012Validator, ValidationError

from paretoq_specs.errors import MAX_FAULTS, Fault, InvalidInput, LimitExceeded, pointer_to, quote, suggestion
from paretoq_specs.large_json.lazy import LazyJson, elements, holds_lazy, is_lazy_list, slices

Rule = dict[str, Any]
Steps = tuple[str | int, ...]

_OF_PARTS = {"items", "properties", "additionalProperties"}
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


def raise_schema_errors(schema: Rule, document: Any, limits: Collection[object]) -> None:
    found = list(islice(_Search().errors(schema, document, ()), MAX_FAULTS))
    faults = [fault for path, value, error in found for fault in _faults(pointer_to(*path), value, error)]
    if not faults:
        return
    if all(_is_limit(error, limits) for _, _, error in found):
        raise LimitExceeded.of(faults)
    raise InvalidInput.of(faults)


class _Search:
    def __init__(self) -> None:
        self._validators: dict[tuple[int, bool], jsonschema_rs.Draft202012Validator] = {}

    def errors(self, rule: Rule, value: Any, path: Steps) -> Iterator[tuple[Steps, Any, ValidationError]]:
        verdict = self._passes(rule, value)
        if verdict:
            return
        own_errors = Draft202012Validator(_own_keywords(rule)).iter_errors(_without_contents(rule, value))
        is_explained = False
        for each in chain(self._errors_of_parts(rule, value, path), ((path, value, error) for error in own_errors)):
            is_explained = True
            yield each
        if verdict is False and not is_explained:
            raise InvalidInput.at(pointer_to(*path), "the input does not fit its schema")

    def _errors_of_parts(self, rule: Rule, value: Any, path: Steps) -> Iterator[tuple[Steps, Any, ValidationError]]:
        if not rule.keys() & _OF_PARTS:
            return
        for first, part in slices(value):
            if part is not value and self._passes(rule, part, parts_only=True):
                continue
            for step, inner_rule in _parts(rule, part):
                step_in_whole = first + step if isinstance(step, int) else step
                yield from self.errors(inner_rule, part[step], (*path, step_in_whole))

    def _passes(self, rule: Rule, value: Any, parts_only: bool = False) -> bool | None:
        """None where the validator cannot tell, because the value is long or may hold one that is."""
        key = (id(rule), parts_only)
        if key not in self._validators:
            asked = {name: rule[name] for name in rule.keys() & _OF_PARTS} if parts_only else rule
            self._validators[key] = jsonschema_rs.Draft202012Validator(asked)
        try:
            return None if isinstance(value, LazyJson) else self._validators[key].is_valid(value)
        except ValueError:
            if not holds_lazy(value):
                raise
            return None


def _parts(rule: Rule, value: Any) -> Iterator[tuple[Any, Rule]]:
    if isinstance(value, dict):
        for name in value:
            inner = rule.get("properties", {}).get(name, rule.get("additionalProperties"))
            if isinstance(inner, dict):
                yield name, inner
    elif isinstance(value, list | tuple) and "items" in rule:
        yield from ((at, rule["items"]) for at in range(len(value)))


def _own_keywords(rule: Rule) -> Rule:
    """The rule without what it asks of the value's parts."""
    own = {name: each for name, each in rule.items() if name not in _OF_PARTS}
    if rule.get("additionalProperties") is False:
        own |= {"additionalProperties": False, "properties": dict.fromkeys(rule["properties"], True)}
    if "pattern" in rule:  # Python's $ also matches before a last line break, and JSON Schema's does not
        own["pattern"] = re.sub(r"\$$", r"\\Z", rule["pattern"])
    return own


def _without_contents(rule: Rule, value: Any) -> Any:
    """No more of the value than the rule's own keywords can see."""
    if isinstance(value, list | tuple) or is_lazy_list(value):
        longest_that_matters = max(rule.get("maxItems", 0), rule.get("minItems", 0)) + 1
        return [0] * min(len(value), longest_that_matters)
    if not isinstance(value, dict | LazyJson):
        return value
    known = rule.get("properties", {})
    names: dict[str, int] = {}
    for name in elements(value):
        if name in known or len(names) < len(known) + MAX_FAULTS:
            names[name] = 0
    return names


def _is_limit(error: ValidationError, limits: Collection[object]) -> bool:
    if error.validator not in _BOUNDS:
        return False
    bound: Any = error.validator_value
    bounds_a_size = str(error.validator).startswith("max") or bound < 0
    return bounds_a_size and abs(bound) in limits


def _faults(pointer: str, value: Any, error: ValidationError) -> list[Fault]:
    keyword = str(error.validator)
    shown = quote(value)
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
            for name in cast(Rule, error.instance)
            if name not in known
        ]
    if keyword in _BOUNDS:
        message = _BOUNDS[keyword].format(value=shown, limit=asked)
    elif keyword == "type":
        types = [asked] if isinstance(asked, str) else asked
        message = f"{shown} must be " + " or ".join(_TYPES[name] for name in types)
    elif keyword == "enum":
        message = f"{shown} is not allowed; {suggestion(value if isinstance(value, str) else shown, asked)}"
    elif keyword == "pattern":
        message = f"{shown} must match " + re.sub(r"\\Z$", "$", asked)
    else:
        message = error.message[:200]
    return [Fault(pointer=pointer, message=message)]
