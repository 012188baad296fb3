"""JSON Schemas of requests."""

from collections.abc import Collection
from typing import Any

import jsonschema_rs

from paretoq_specs.errors import InvalidInput


class Schema:
    """A compiled schema. Passing a bound whose value is among `limits` is `limit_exceeded`, not `invalid_input`."""

    def __init__(self, schema: dict[str, Any], limits: Collection[object] = ()) -> None:
        self._schema = schema
        self._limits = limits
        self._validator = jsonschema_rs.Draft202012Validator(schema)

    def check(self, document: Any) -> None:
        try:
            if self._validator.is_valid(document):
                return
        except ValueError:  # something in it is `LazyJson`, or is no JSON at all
            pass
        from paretoq_specs.schema_errors import (
            raise_schema_errors,
        )  # jsonschema takes longer to import than most jobs to solve

        try:
            raise_schema_errors(self._schema, document, self._limits)
        except ValueError as failure:  # a Python value that JSON has no word for
            raise InvalidInput.at("", f"the input is not JSON data: {failure}") from None


def record(required: list[str], /, **properties: dict[str, Any]) -> dict[str, Any]:
    """An object with these fields and no others."""
    return {"type": "object", "additionalProperties": False, "required": required, "properties": properties}
