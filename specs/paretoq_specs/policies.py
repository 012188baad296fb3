"""A policy: the JSON document that says which candidates get a request. policies-combine's manifest has its schema."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from paretoq_specs import catalog
from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.schemas import Schema

VERSION = 1
TOOL = "policies-combine", "1.0.0"

# Shares that someone has rounded by hand, such as three of 0.33, still count as a whole.
_MOST_ROUNDING = 0.015
_PARTS = {
    "single": {"candidate"},
    "mixture": {"shares"},
    "route": {"route_by", "routes", "default"},
    "cascade": {"steps", "escalate_if"},
}


@cache
def _schema() -> Schema:
    return Schema(catalog.manifest(*TOOL)["input_schema"]["properties"]["policy"])


def check_policy(document: Any, pointer: str = "") -> None:
    """Against its schema, and for what a schema cannot say."""
    _schema().check(document)
    kind = document["kind"]
    for part in sorted(set().union(*_PARTS.values())):
        if (part in document) != (part in _PARTS[kind]):
            fault = "takes no" if part in document else "needs"
            raise InvalidInput.at(f"{pointer}/{part}", f"a policy of the kind {quote(kind)} {fault} {quote(part)}")
    for part in ("shares", "default"):
        if part in document:
            _check_shares(document[part], f"{pointer}/{part}")
    for value, shares in document.get("routes", {}).items():
        _check_shares(shares, f"{pointer}/routes{pointer_to(value)}")


def _check_shares(shares: Mapping[str, float], pointer: str) -> None:
    total = sum(shares.values())
    if abs(total - 1) > _MOST_ROUNDING:
        raise InvalidInput.at(pointer, f"the shares add up to {total:g}; make them add up to 1")
