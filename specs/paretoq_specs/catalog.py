"""The tools on offer. Each file under manifests/ is the one authority on a tool version."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from paretoq_specs.errors import NotFound, quote, suggestion
from paretoq_specs.schemas import Schema

Manifest = dict[str, Any]


@cache
def manifests() -> dict[tuple[str, str], Manifest]:
    """Every manifest by id and version, in that order."""
    found = [json.loads(file.read_bytes()) for file in (files("paretoq_specs") / "manifests").iterdir()]
    found.sort(key=lambda item: (item["id"], [int(part) for part in item["version"].split(".")]))
    return {(item["id"], item["version"]): item for item in found}


def tool_ids() -> list[str]:
    return sorted({tool for tool, _ in manifests()})


def versions(tool: str) -> list[str]:
    """A tool's versions, oldest first."""
    known = [version for name, version in manifests() if name == tool]
    if not known:
        raise NotFound.at("/tool", f"there is no tool {quote(tool)}; {suggestion(tool, tool_ids())}")
    return known


def manifest(tool: str, version: str) -> Manifest:
    if (tool, version) not in manifests():
        known = ", ".join(versions(tool))
        raise NotFound.at("/version", f"{tool} has no version {quote(version)}; it has {known}")
    return manifests()[tool, version]


@cache
def input_schema(tool: str, version: str) -> Schema:
    found = manifest(tool, version)
    return Schema(found["input_schema"], list(found["limits"].values()))
