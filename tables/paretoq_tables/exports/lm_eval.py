"""What lm-evaluation-harness writes: a file of results for each run, and one of samples for each of its tasks.

A model's runs make one candidate, unless they repeat a task or differ in the model's arguments.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from paretoq_tables.exports.evaluations import (
    Case,
    Evaluated,
    Evaluation,
    Evaluator,
    Object,
    ParsedFile,
    distinct_names,
    layout_of,
    value_of,
)
from paretoq_tables.exports.lm_eval_samples import add_groups, cases_of, column_name
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_TOOL = "lm-evaluation-harness"
_STAMP = r"\d{4}-\d\d-\d\dT[\d.-]+"
_STAMPED = re.compile(rf"(.+)_({_STAMP})")
_MODEL_ARGUMENT = re.compile(r"\b(?:pretrained|model|engine|path)\W+([^,\"]+)")
_NOT_METRICS = ("alias", "name", "sample_len", "samples", " ")


def _is_results(tree: Any) -> bool:
    if not isinstance(tree, dict) or not isinstance(tree.get("results"), dict):
        return False
    return "versions" in tree and ("configs" in tree or "config" in tree)


def _samples_of(tree: Any) -> list[Object]:
    samples = tree if isinstance(tree, list) else [tree]
    is_sample = samples and isinstance(samples[0], dict) and {"doc_id", "doc", "filtered_resps"} <= samples[0].keys()
    return samples if is_sample else []


@dataclass
class _Launch:
    """One run of the harness: its results if they were given, and its samples by task."""

    source: Source
    model: str
    results: Object
    samples: dict[str, list[Object]] = field(default_factory=dict)

    @property
    def tasks(self) -> set[str]:
        return {*self.results.get("results", ()), *self.samples}

    @property
    def arguments(self) -> str:
        given = (self.results.get("config") or {}).get("model_args") or ""
        return given if isinstance(given, str) else ",".join(f"{name}={value}" for name, value in given.items())

    def shots(self, task: str) -> str | None:
        stated = (self.results.get("n-shot") or {}).get(task, (self.results.get("config") or {}).get("num_fewshot"))
        return None if stated is None else str(stated)

    def size(self, task: str) -> int:
        """How many documents a task or a group was run on."""
        members = (self.results.get("group_subtasks") or {}).get(task)
        if members:
            return sum(map(self.size, members))
        counted = value_of(((self.results.get("n-samples") or {}).get(task) or {}).get("effective"))
        limit = value_of((self.results.get("config") or {}).get("limit"))
        return int(counted or limit or 0)


def _read(runs: Sequence[ParsedFile], options: ReadOptions) -> Evaluation:
    launches = _launches(runs)
    grouped = _by_candidate(launches)
    candidates = []
    directions: dict[str, int] = {}
    for own in grouped:
        with layout_of(_TOOL, own[0].source):
            candidates.append(_candidate(own, directions))
    ids = distinct_names(
        [each.id for each in candidates],
        [f"{each.details.get('shots')}-shot" for each in candidates],
        [own[0].arguments for own in grouped],
        [each.source.label for each in candidates],
    )
    for candidate, id in zip(candidates, ids, strict=True):
        candidate.id = id
    advice = "give the samples files too, which --log_samples writes"
    return Evaluation(candidates, advice, directions=directions, condition_column="shots")


def _launches(runs: Sequence[ParsedFile]) -> list[_Launch]:
    """A samples file does not name its model. It lies beside its results, and has the same time in its name."""
    launches: dict[tuple[Path, str], _Launch] = {}
    for source, tree in runs:
        if _is_results(tree):
            with layout_of(_TOOL, source):
                launches[Path(source.label).parent, source.label] = _Launch(source, _model(source, tree), tree)
    with_results = dict(launches)
    for source, tree in runs:
        if _is_results(tree):
            continue
        path = Path(source.label)
        stamped = _STAMPED.fullmatch(path.stem)
        task = stamped[1].removeprefix("samples_") if stamped else ""
        stamp = stamped[2] if stamped else path.stem
        neighbours = [launch for (folder, _), launch in with_results.items() if folder == path.parent]
        launch = _launch_of(task, stamp, neighbours)
        if launch is None:
            model = path.absolute().parent.name if stamped else path.stem
            launch = launches.setdefault((path.parent, stamp), _Launch(source, model, {}))
        tasks = list(launch.results.get("results", ()))
        launch.samples[task or (tasks[0] if len(tasks) == 1 else "")] = _samples_of(tree)
    return list(launches.values())


def _launch_of(task: str, stamp: str, neighbours: Sequence[_Launch]) -> _Launch | None:
    for launch in neighbours:
        if Path(launch.source.label).stem.endswith(stamp):
            return launch
    # Results that were renamed have lost their time, and so have samples.
    if len(neighbours) == 1 and task not in neighbours[0].samples:
        [launch] = neighbours
        has_other_time = task and _STAMPED.fullmatch(Path(launch.source.label).stem)
        has_task = task in launch.tasks if task else len(launch.tasks) == 1
        if has_task and not has_other_time:
            return launch
    return None


def _model(source: Source, tree: Object) -> str:
    if tree.get("model_name"):
        return str(tree["model_name"])
    arguments = (tree.get("config") or {}).get("model_args") or ""
    named = _MODEL_ARGUMENT.search(arguments if isinstance(arguments, str) else json.dumps(arguments))
    if named:
        return named[1]
    path = Path(source.label)
    return path.absolute().parent.name if path.stem.startswith("results") else path.stem


def _by_candidate(launches: Sequence[_Launch]) -> list[list[_Launch]]:
    """Where a model ran a task twice, nothing says which of its other runs belong with which, so all stay apart."""
    by_model: dict[tuple[str, str], list[_Launch]] = {}
    for launch in launches:
        # Without results, the model's name is only that of a folder, which another folder may have too.
        variant = launch.arguments if launch.results else str(Path(launch.source.label).parent)
        by_model.setdefault((launch.model, variant), []).append(launch)
    grouped = []
    for own in by_model.values():
        tasks = [task for launch in own for task in launch.tasks]
        grouped += [own] if len(set(tasks)) == len(tasks) else [[launch] for launch in own]
    return grouped


def _candidate(launches: Sequence[_Launch], directions: dict[str, int]) -> Evaluated:
    model = launches[0].model
    candidate = Evaluated(launches[0].source, model, {"model": model})
    for launch in launches:
        _add_figures(candidate, launch, directions)
        candidate.cases += _cases(launch, candidate.stated)
    shots = {task: launch.shots(task) for launch in launches for task in sorted(launch.tasks) if launch.shots(task)}
    if len(set(shots.values())) == 1:
        candidate.details["shots"] = Numeral(next(iter(shots.values())))
    elif shots:
        candidate.details["shots"] = ", ".join(f"{task}={count}" for task, count in shots.items())
    times = [value_of(Numeral(launch.results.get("total_evaluation_time_seconds"))) for launch in launches]
    if None not in times:
        candidate.stated["seconds"] = sum(filter(None, times))
        groups = {
            name for launch in launches for name, own in (launch.results.get("group_subtasks") or {}).items() if own
        }
        candidate.sizes["seconds"] = sum(launch.size(task) for launch in launches for task in launch.tasks - groups)
    return candidate


def _add_figures(candidate: Evaluated, launch: _Launch, directions: dict[str, int]) -> None:
    for task, metrics in launch.results.get("results", {}).items():
        higher_is_better = (launch.results.get("higher_is_better") or {}).get(task) or {}
        for key, value in metrics.items():
            if key in _NOT_METRICS or isinstance(value, dict | list):
                continue
            metric, _, filter = key.partition(",")
            column = column_name(task, filter, metric)
            candidate.stated[column] = None if value_of(value) is None else value
            candidate.sizes[column] = launch.size(task)
            if launch.shots(task) is not None:
                candidate.conditions[column] = f"{launch.shots(task)} shots"
            if isinstance(higher_is_better.get(metric), bool):
                directions[column] = -1 if higher_is_better[metric] else 1


def _cases(launch: _Launch, stated: Object) -> list[Case]:
    by_task = {}
    for task, samples in launch.samples.items():
        keys = launch.results.get("results", {}).get(task, ())
        filters = list(dict.fromkeys(key.partition(",")[2] for key in keys if "," in key))
        by_task[task] = cases_of(task, samples, filters)
    add_groups(by_task, launch.results.get("group_subtasks") or {}, stated)
    return [case for cases in by_task.values() for case in cases]


LM_EVAL = Evaluator(_TOOL, lambda tree: _is_results(tree) or bool(_samples_of(tree)), _read)
