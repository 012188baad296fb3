"""A job's labels: what its caller says that its rows and numbers stand for. They change no result."""

from paretoq_specs.schemas import record

MOST_NAMES = 2000
LONGEST_NAME = 100

_NAME = {"type": "string", "maxLength": LONGEST_NAME}
_NAMES = {"type": "array", "maxItems": MOST_NAMES, "items": _NAME}
_UNIT = {"type": "string", "pattern": "^[1-9][0-9]{0,399}(/[1-9][0-9]{0,399})?$"}

LABELS_SCHEMA = record(
    [],
    title={"type": "string", "maxLength": 500},
    notes={"type": "array", "maxItems": 10, "items": {"type": "string", "maxLength": 500}},
    criteria={**_NAMES, "description": "A name for each criterion. For a knapsack, that of the weight and the value."},
    rows={**_NAMES, "description": "A name for each row or item. Those of a knapsack's groups follow one another."},
    groups={
        "type": "array",
        "maxItems": MOST_NAMES,
        "items": record(["name", "size"], name=_NAME, size={"type": "integer", "minimum": 0}),
    },
    weight_unit={**_UNIT, "description": "What a knapsack's weight of 1 stands for, such as 1/2."},
    value_unit=_UNIT,
    is_rounded={"type": "boolean", "description": "Whether a knapsack's numbers were rounded to those units."},
)
