"""A frontier's settings: their schema, their typed form, and the rules beyond the schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, Literal

from paretoq_engine.frontiers.schedule import Schedule
from paretoq_engine.measures import objectives
from paretoq_engine.measures.criteria import Criteria
from paretoq_engine.measures.reference import Reference
from paretoq_specs import catalog, jsontext
from paretoq_specs.cells import Cell
from paretoq_specs.errors import InvalidInput, LimitExceeded, pointer_to, quote
from paretoq_specs.large_json.lazy import fully_parsed
from paretoq_specs.limits import ACCEPTED, MIB, Limits
from paretoq_specs.reading import REMEMBERED_OPTIONS, SOURCE_OPTIONS
from paretoq_specs.schemas import Schema, record
from paretoq_specs.webhooks import FRONTIER_HOOK_SCHEMA

_EVALUATE = catalog.manifest("objectives-evaluate", "1.0.0")["input_schema"]["properties"]
_NAME = {"type": "string", "minLength": 1, "maxLength": 200}
_DEFAULTS = {"max_size": 100, "archive_size": 500, "trim_by": "crowding"}
BY_NAME = {"type": "object", "additionalProperties": {"type": ["number", "string"]}}
PRICE = _EVALUATE["cost_per_1k_tokens"]
RUNS = _EVALUATE["candidates"]["items"]["properties"]["runs"]

_CRITERION = record(["name", "direction"], name=_NAME, direction={"type": "string", "enum": ["minimize", "maximize"]})
CRITERIA_SCHEMA = {"type": "array", "minItems": 1, "items": _CRITERION}
READING_FIELDS: dict[str, Any] = {
    "columns": {"type": "object", "additionalProperties": _NAME},
    "measured_at": _NAME,
    **{name: option.schema for name, option in SOURCE_OPTIONS.items()},
}
# `tasks` are those that an evaluation's export was measured on. `usual_id` is the column that came to name the rows.
READING_SCHEMA = record(
    [],
    usual_id={"type": "string"},
    tasks={"type": "array", "items": {"type": "string"}},
    **{name: READING_FIELDS[name] for name in ("columns", "measured_at", *REMEMBERED_OPTIONS)},
)
UNITS_SCHEMA = {"type": "object", "additionalProperties": _NAME}
DEFAULT_CONFIDENCE = 0.95
# What a frontier learns from its first file. Replacing its settings keeps these, unless they are named.
LEARNT_SETTINGS = ("reading", "units")
_SOURCE = record(["pattern"], pattern={"type": "string", "minLength": 1, "maxLength": 500}, **READING_FIELDS)
SETTINGS_SCHEMA = record(
    ["criteria"],
    criteria=CRITERIA_SCHEMA,
    reference=BY_NAME,
    weights=BY_NAME,
    epsilon={**BY_NAME, "type": ["number", "string", "array", "object"], "items": BY_NAME["additionalProperties"]},
    max_size={"type": "integer", "minimum": 1, "maximum": 10_000, "default": 100},
    archive_size={"type": "integer", "minimum": 0, "maximum": 100_000, "default": 500},
    trim_by={"type": "string", "enum": ["crowding", "hypervolume"], "default": "crowding"},
    method={"type": "string", "enum": ["exact", "estimate"], "default": "exact"},
    relative_error=catalog.manifest("hypervolume-compute", "1.0.0")["input_schema"]["properties"]["relative_error"],
    max_age_days={"type": "number", "exclusiveMinimum": 0, "maximum": 100_000},
    cost_per_1k_tokens=PRICE,
    custom=_EVALUATE["custom"],
    shipped={"type": "string", "minLength": 1, "maxLength": 1000},
    confidence={
        "type": ["number", "boolean"],
        "minimum": 0.5,
        "maximum": 0.999,
        "description": "False judges nothing, even where there are results by case.",
    },
    units=UNITS_SCHEMA,
    reading=READING_SCHEMA,
    webhooks={"type": "array", "maxItems": 20, "items": FRONTIER_HOOK_SCHEMA},
    source=_SOURCE,
    schedule=record(["cron"], cron=_NAME, timezone={**_NAME, "default": "UTC"}),
)
_SCHEMA = Schema(SETTINGS_SCHEMA, [10_000, 100_000])


@dataclass(frozen=True)
class SourceSettings:
    """Which files a frontier reads, and how."""

    pattern: str
    columns: Mapping[str, str] = field(default_factory=dict)
    measured_at: str | None = None
    # The reading options that it sets.
    reading: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Mapping[str, Any]) -> "SourceSettings":
        reading = {name: value for name, value in document.items() if name in SOURCE_OPTIONS}
        return cls(document["pattern"], document.get("columns", {}), document.get("measured_at"), reading)

    def check(self) -> None:
        path = PurePosixPath(self.pattern)
        if path.is_absolute() or ".." in path.parts or not path.parts or not self.pattern.isprintable():
            message = f'{quote(self.pattern)} must be a path inside PARETOQ_SOURCE_DIR, such as "evals/*.csv"'
            raise InvalidInput.at("/source/pattern", message)
        if any("**" in part and part != "**" for part in path.parts):
            raise InvalidInput.at("/source/pattern", '** must stand alone between slashes, as in "evals/**/*.csv"')


class FrontierSettings:
    """`document` is the settings as they are stored and shown, with their defaults."""

    def __init__(self, document: dict[str, Any], limits: Limits = ACCEPTED) -> None:
        self.document = document
        self.criteria = Criteria.parse(document["criteria"], limits)
        self.names: list[str] = [criterion["name"] for criterion in document["criteria"]]
        self.reference = self.criteria.reference(document.get("reference"), None, limits)
        self.weights = self.criteria.weights(document.get("weights"), limits)
        self.epsilon = self.criteria.epsilon(document.get("epsilon"), limits)
        self.max_size: int = document["max_size"]
        self.archive_size: int = document["archive_size"]
        self.trim_by: Literal["crowding", "hypervolume"] = document["trim_by"]
        self.estimate = document.get("method") == "estimate"
        self.relative_error: float = document.get("relative_error", 0.01)
        self.max_age_days: float | None = document.get("max_age_days")
        self.price: float | None = document.get("cost_per_1k_tokens")
        self.custom: objectives.Custom = document.get("custom", [])
        self.shipped: str | None = document.get("shipped")
        confidence = document.get("confidence")
        # With this one, every file must have results by case.
        self.confidence: float | None = confidence or None
        # That at which results by case are judged, where there are any.
        self.judged_at: float | None = None if confidence is False else confidence or DEFAULT_CONFIDENCE
        self.reading: dict[str, Any] | None = document.get("reading")
        self.source = SourceSettings.of(document["source"]) if "source" in document else None
        self.schedule = Schedule(**document["schedule"]) if "schedule" in document else None

    @property
    def units(self) -> dict[str, str]:
        """By criterion. Saying what a column's bare numbers are in also says so of those stored with no unit."""
        units = {}
        for options in (self.document.get("source", {}), self.reading or {}):
            by_column = options.get("unit", {})
            for name in self.names:
                unit = by_column.get(options.get("columns", {}).get(name, name)) or by_column.get(name)
                if unit:
                    units[name] = unit
        return units | dict(self.document.get("units", {}))

    def first_due_ms(self, now_ms: int) -> int | None:
        return self.schedule.next_due_ms(now_ms) if self.schedule else None

    def reference_with(self, pinned: Mapping[str, Cell] | None) -> Reference:
        """The one given, or else the one that an earlier generation pinned, or else one that follows the values."""
        if self.reference.given or not pinned:
            return self.reference
        return self.criteria.reference(pinned, None, ACCEPTED)


def checked_settings(document: Any, limits: Limits) -> FrontierSettings:
    """A null stands for a setting left out."""
    if isinstance(document, dict):
        document = {name: value for name, value in document.items() if value is not None}
    _SCHEMA.check(document)
    size = len(jsontext.dumps(document))
    if size > MIB:
        raise LimitExceeded.at("", f"the settings take {size:,} bytes; the most is {MIB:,}")
    document = {**_DEFAULTS, **fully_parsed(document)}
    for name in ("max_size", "archive_size"):  # JSON Schema takes 100.0 for an integer
        document[name] = int(document[name])
    if "schedule" in document:
        document["schedule"] = {"timezone": "UTC", **document["schedule"]}
    if document.get("confidence") is True:
        document["confidence"] = DEFAULT_CONFIDENCE
    settings = FrontierSettings(document, limits)
    for name in document.get("units", ()):
        settings.criteria.position(name, pointer_to("units", name))
    objectives.check_custom(settings.custom)
    if "relative_error" in document and not settings.estimate:
        raise InvalidInput.at("/relative_error", '"relative_error" belongs to an estimate; add "method": "estimate"')
    if settings.estimate and settings.trim_by == "hypervolume":
        raise InvalidInput.at("/trim_by", "trimming by hypervolume needs exact volumes; drop it or the estimate")
    if settings.schedule:
        settings.schedule.check()
    if settings.source:
        settings.source.check()
    return settings
