"""A frontier's settings: their schema, and the rules beyond it."""

from fractions import Fraction
from pathlib import PurePosixPath
from typing import Any

from paretoq_specs import catalog, objectives
from paretoq_specs.criteria import check_unique, epsilon_of, per_criterion, position, reference_of, weights_of
from paretoq_specs.errors import InvalidInput, pointer_to, quote
from paretoq_specs.frontiers.schedule import check_schedule
from paretoq_specs.schemas import Schema
from paretoq_specs.settings import ACCEPTED, Limits
from paretoq_specs.shapes import record
from paretoq_specs.tables import Bounds, check_size, signs_of

Document = dict[str, Any]

_EVALUATE = catalog.manifest("objectives-evaluate", "1.0.0")["input_schema"]["properties"]
_NAME = {"type": "string", "minLength": 1, "maxLength": 200}
_DEFAULTS = {"max_size": 100, "archive_size": 500, "trim_by": "crowding"}
BY_NAME = {"type": "object", "additionalProperties": {"type": ["number", "string"]}}
PRICE = _EVALUATE["cost_per_1k_tokens"]
RUNS = _EVALUATE["candidates"]["items"]["properties"]["runs"]

_CRITERION = record(["name", "direction"], name=_NAME, direction={"type": "string", "enum": ["minimize", "maximize"]})
_SOURCE = record(
    ["pattern"],
    pattern={"type": "string", "minLength": 1, "maxLength": 500},
    columns={"type": "object", "additionalProperties": _NAME},
    id=_NAME,
    measured_at=_NAME,
    where={"type": "array", "maxItems": 20, "items": {"type": "string", "maxLength": 500}},
    decimal={"type": "string", "enum": ["point", "comma"]},
    sheet=_NAME,
    strict={"type": "boolean"},
)
SETTINGS_SCHEMA = record(
    ["criteria"],
    criteria={"type": "array", "minItems": 1, "items": _CRITERION},
    reference=BY_NAME,
    weights=BY_NAME,
    epsilon={**BY_NAME, "type": ["number", "string", "array", "object"], "items": BY_NAME["additionalProperties"]},
    max_size={"type": "integer", "minimum": 1, "maximum": 10_000, "default": 100},
    archive_size={"type": "integer", "minimum": 0, "maximum": 100_000, "default": 500},
    trim_by={"type": "string", "enum": ["crowding", "hypervolume"], "default": "crowding"},
    max_age_days={"type": "number", "exclusiveMinimum": 0, "maximum": 100_000},
    cost_per_1k_tokens=PRICE,
    custom=_EVALUATE["custom"],
    source=_SOURCE,
    schedule=record(["cron"], cron=_NAME, timezone={**_NAME, "default": "UTC"}),
)
_SCHEMA = Schema(SETTINGS_SCHEMA, [10_000, 100_000])


def checked_settings(document: Any, limits: Limits) -> Document:
    """The settings with their defaults. A null stands for a setting left out."""
    if isinstance(document, dict):
        document = {name: value for name, value in document.items() if value is not None}
    _SCHEMA.check(document)
    settings: Document = {**_DEFAULTS, **document}
    settings["max_size"], settings["archive_size"] = int(settings["max_size"]), int(settings["archive_size"])
    criteria = settings["criteria"]
    check_size(0, len(criteria), limits, "/criteria")
    check_unique([criterion["name"] for criterion in criteria], "/criteria", "name")
    if "reference" in settings:
        per_criterion(settings["reference"], criteria, limits, "/reference")
    weights_of(settings.get("weights"), criteria, limits)
    epsilon_of(settings, limits)
    objectives.check_custom(settings.get("custom", []))
    if "schedule" in settings:
        settings["schedule"] = {"timezone": "UTC", **settings["schedule"]}
        check_schedule(settings["schedule"]["cron"], settings["schedule"]["timezone"])
    if source := settings.get("source"):
        from paretoq_specs.readers.conditions import comparisons

        path = PurePosixPath(source["pattern"])
        if path.is_absolute() or ".." in path.parts or not path.parts or not source["pattern"].isprintable():
            message = f'{quote(source["pattern"])} must be a path inside PARETOQ_SOURCE_DIR, such as "evals/*.csv"'
            raise InvalidInput.at("/source/pattern", message)
        if any("**" in part and part != "**" for part in path.parts):
            raise InvalidInput.at("/source/pattern", '** must stand alone between slashes, as in "evals/**/*.csv"')
        for at, test in enumerate(source.get("where", ())):
            try:
                comparisons(test, limits, source.get("decimal"))
            except InvalidInput as error:
                raise InvalidInput.at(f"/source/where/{at}", error.detail) from None
        for name in source.get("columns", {}):
            position(criteria, name, pointer_to("source", "columns", name))
    return settings


def frontier_reference(settings: Document, carry: Document, bounds: Bounds) -> list[Fraction] | None:
    """The one given, or else the one pinned, or else one for these bounds."""
    given = {"criteria": settings["criteria"], "reference": settings.get("reference") or carry.get("reference")}
    return reference_of(given, signs_of(settings["criteria"]), bounds, ACCEPTED)
