"""Shorthand for the JSON Schemas of requests that are not tool inputs."""

from typing import Any


def record(required: list[str], /, **properties: dict[str, Any]) -> dict[str, Any]:
    """An object with these fields and no others."""
    return {"type": "object", "additionalProperties": False, "required": required, "properties": properties}
