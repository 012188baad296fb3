"""An Optuna `Study` in memory, as the table that its `trials_dataframe()` would be. Optuna is not imported."""

from typing import Any

from paretoq_specs.errors import InvalidInput
from paretoq_specs.limits import Limits
from paretoq_tables.formats.frames import sheet_of_object
from paretoq_tables.sheet import Sheet, fold

_SIGNS = {"MINIMIZE": 1, "MAXIMIZE": -1}
# The reader knows a table of trials by these.
_TELLTALES = ("number", "state", "datetime_start")


def is_study(data: Any) -> bool:
    return hasattr(data, "get_trials") and hasattr(data, "study_name")


def sheet_of_study(study: Any, limits: Limits) -> Sheet:
    trials = study.get_trials(deepcopy=False)
    if not trials:
        raise InvalidInput("the study has no trials yet")
    metrics = _metrics_of(study)
    columns: dict[str, list[Any]] = {"number": [trial.number for trial in trials]}
    for at, name in enumerate(metrics):
        columns[name] = [trial.values[at] if trial.values else None for trial in trials]
    columns["state"] = [trial.state.name for trial in trials]
    for name in ("datetime_start", "datetime_complete", "duration"):
        if name not in map(fold, metrics):
            columns[name] = [getattr(trial, name) for trial in trials]
    for kind in ("params", "user_attrs", "system_attrs"):
        by_trial = [getattr(trial, kind) for trial in trials]
        for key in dict.fromkeys(key for each in by_trial for key in each):
            if kind != "system_attrs" or key.startswith("constraints"):
                columns.setdefault(f"{kind}_{key}", [each.get(key) for each in by_trial])

    sheet = sheet_of_object(columns, limits)
    sheet.label = "the study"
    sheet.unit = "trial"
    sheet.typed = True
    names = sheet.names[1 : 1 + len(metrics)]
    sheet.goals = {name: _SIGNS[direction.name] for name, direction in zip(names, study.directions, strict=True)}
    sheet.directions = sheet.goals
    sheet.aliases = {name: [f"values_{name}", f"values_{at}"] for at, name in enumerate(names)}
    return sheet


def _metrics_of(study: Any) -> list[str]:
    count = len(study.directions)
    names = study.metric_names
    if not names or len(set(names)) < count:
        return ["value"] if count == 1 else [f"values_{at}" for at in range(count)]
    return [f"values_{name}" if fold(name) in map(fold, _TELLTALES) else name for name in names]
