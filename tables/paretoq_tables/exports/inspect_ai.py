"""Inspect's logs. A log is a candidate, and each epoch of each sample is a run of a case."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from paretoq_specs.errors import printable, quote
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
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_SPREAD = re.compile(r"std|var|error|ci\b|ci_", re.IGNORECASE)
_GRADING_ROLE = re.compile(r"grad|judg|scor", re.IGNORECASE)
_PICKS_SAMPLES = re.compile(r"split|subset|dataset|subject|difficulty|level|language|categor", re.IGNORECASE)
_USAGE = ("total_tokens", "input_tokens", "output_tokens", "total_cost")


def _recognises(tree: Any) -> bool:
    return (
        isinstance(tree, dict)
        and "status" in tree
        and isinstance(tree.get("eval"), dict)
        and {"task", "model"} <= tree["eval"].keys()
    )


def _read(runs: Sequence[ParsedFile], options: ReadOptions) -> Evaluation:
    models = [str(log["eval"]["model"]) for _, log in runs]
    tasks = [str(log["eval"]["task"]) for _, log in runs]
    ids = distinct_names(models, tasks, [source.label for source, _ in runs])
    # Tasks that the user calls comparable are variants on the same samples.
    tasks_share_samples = "comparable" in options.assume
    candidates = []
    clusters = set()
    for (source, log), id in zip(runs, ids, strict=True):
        with layout_of("Inspect", source):
            reader = _Log(source, log, case_prefix="" if tasks_share_samples else f"{log['eval']['task']}/")
            candidates.append(reader.candidate(id))
            clusters |= reader.cluster_keys()
    cluster = f"metadata.{min(clusters)}" if clusters else None
    if not all(cluster in case.details for candidate in candidates for case in candidate.cases):
        cluster = None
    setups = {each.details["setup"] for each in candidates}
    apart = "task" if len(setups) == len(set(tasks)) else "setup"
    return Evaluation(candidates, "run Inspect with log_samples on", _USAGE, cluster=cluster, condition_column=apart)


class _Log:
    def __init__(self, source: Source, log: Object, case_prefix: str) -> None:
        self._source = source
        self._log = log
        self._case_prefix = case_prefix
        self._model = log["eval"]["model"]
        self._results = log.get("results") or {}
        self._scores: list[Object] = self._results.get("scores") or []
        self._reductions = {
            (each["scorer"], each.get("reducer")): {str(sample["sample_id"]): sample for sample in each["samples"]}
            for each in log.get("reductions") or self._results.get("sample_reductions") or ()
        }

    @cached_property
    def _setup(self) -> str:
        """The task, with what else decides its samples and their scoring. Other arguments are ways to solve it."""
        spec = self._log["eval"]
        arguments = {
            name: value for name, value in (spec.get("task_args") or {}).items() if _PICKS_SAMPLES.search(name)
        }
        parts = [f"{name}={value}" for name, value in sorted(arguments.items())]
        if str(spec.get("task_version") or 0) != "0":
            parts.append(f"version {spec['task_version']}")
        return printable(", ".join([f"the task {quote(spec['task'])}", *parts]))

    def cluster_keys(self) -> set[str]:
        """A standard error that is clustered names the samples' metadata by which."""
        metrics = [metric for score in self._scores for metric in score["metrics"].values()]
        settings = [metric.get("params") or metric.get("options") or {} for metric in metrics]
        return {str(each["cluster"]) for each in settings if each.get("cluster")}

    def candidate(self, id: str) -> Evaluated:
        task = self._log["eval"]["task"]
        details = {
            "model": self._model,
            "task": task,
            "setup": self._setup,
            "samples": self._results.get("total_samples"),
        }
        candidate = Evaluated(self._source, id, details)
        if self._log["status"] != "success":
            candidate.failure = f"the run's status is {quote(self._log['status'])}, not success"
        elif self._log.get("invalidated"):
            candidate.failure = "its log is marked as invalidated"
        else:
            candidate.cases = [self._case(sample) for sample in self._log.get("samples") or ()]
        completed = value_of(self._results.get("completed_samples"))
        epochs = value_of((self._log["eval"].get("config") or {}).get("epochs")) or 1
        for score in self._scores:
            scored = value_of(score.get("scored_samples")) or (completed or 0) / epochs
            reducer = score.get("reducer") or "mean"
            condition = self._setup + ("" if reducer == "mean" else f", reduced by {reducer} of {epochs:g} epochs")
            details["setup"] = max(details["setup"], condition, key=len)
            for name, metric in score["metrics"].items():
                candidate.stated[self._prefix(score) + name] = metric["value"]
                candidate.sizes[self._prefix(score) + name] = round(scored)
            candidate.conditions |= dict.fromkeys([*self._mean_columns(score), *self._metric_columns(score)], condition)
        self._add_usage(candidate, completed)
        return candidate

    def _add_usage(self, candidate: Evaluated, completed: float | None) -> None:
        """The log's totals stand in only where no sample has its own."""
        columns = (*_USAGE, "tokens", "seconds")
        candidate.conditions |= dict.fromkeys(columns, self._setup)
        candidate.unknown = dict.fromkeys(columns, "unknown, as no sample records it; answers from the cache do not")
        if any(case.results["tokens"] is not None for case in candidate.cases):
            return
        totals = self._usage(self._log.get("stats") or {})
        if completed and "total_tokens" in totals:
            totals["tokens"] = totals["total_tokens"] / completed
        candidate.stated |= totals
        candidate.sizes |= dict.fromkeys(totals, int(completed or 0))

    def _prefix(self, score: Object) -> str:
        """As much as it takes to tell a log's scores apart: `match.` or `match.max.`."""
        differing = [part for part in ("name", "reducer") if len({each.get(part) for each in self._scores}) > 1]
        return "".join(f"{score.get(part) or 'mean'}." for part in differing)

    def _metric_columns(self, score: Object) -> list[str]:
        return [self._prefix(score) + name for name in score["metrics"]]

    def _mean_columns(self, score: Object) -> list[str]:
        """Those that may be the mean of the samples' scores. Whether each is shows when it is set against the log's."""
        names = [name for name in score["metrics"] if not _SPREAD.search(name)]
        return [self._prefix(score) + name for name in dict.fromkeys([*names, "score"])]

    def _case(self, sample: Object) -> Case:
        results: dict[str, float | None] = {}
        for score in self._scores:
            results |= dict.fromkeys(self._mean_columns(score), self._score(sample, score))
        # A sample that ended in an error stopped early, so what it used is not what an answer takes.
        erred = bool(sample.get("error"))
        usage = self._usage(sample)
        for name in _USAGE:
            if name in usage or name in self._usage(self._log.get("stats") or {}):
                results[name] = None if erred else usage.get(name)
        results["tokens"] = results.get("total_tokens")
        is_cached = not usage and results.keys() & _USAGE
        results["seconds"] = None if erred or is_cached else value_of(sample.get("working_time"))
        metadata = sample.get("metadata") or {}
        details = {f"metadata.{key}": value for key, value in metadata.items() if not isinstance(value, dict | list)}
        id = str(sample["id"])
        # Spaces around a name do not count elsewhere, so quotes keep such ids apart.
        name = self._case_prefix + (id if id == id.strip() else quote(id))
        return Case(name, results, details={"epoch": sample["epoch"], **details})

    def _score(self, sample: Object, score: Object) -> float | None:
        """Under any reducer but the mean, each epoch stands for what its sample's epochs were reduced to."""
        reducer = score.get("reducer")
        given = (sample.get("scores") or {}).get(score["scorer"])
        if given is not None and reducer not in (None, "mean"):
            given = self._reductions.get((score["scorer"], reducer), {}).get(str(sample["id"]))
        if given is None:
            return None
        value = given["value"]
        return _number(value.get(score["name"]) if isinstance(value, dict) else value)

    def _usage(self, holder: Object) -> dict[str, float]:
        """That of the model under test, without what it used as its own grader."""
        used = (holder.get("model_usage") or {}).get(self._model) or {}
        amounts = {name: value_of(used.get(name)) for name in _USAGE}
        usage = {name: value for name, value in amounts.items() if value is not None}
        for role, role_used in (holder.get("role_usage") or {}).items():
            if _GRADING_ROLE.search(role) and self._plays(role):
                for name in usage:
                    usage[name] -= value_of(role_used.get(name)) or 0
        return usage if usage.get("total_tokens") else {}

    def _plays(self, role: str) -> bool:
        """A role that was given no model falls to the one under test."""
        given = (self._log["eval"].get("model_roles") or {}).get(role)
        return given is None or (isinstance(given, dict) and given.get("model") == self._model)


def _number(value: Any) -> float | None:
    """As Inspect's metrics take a score: NaN is unscored, and what is neither a grade nor a number is 0."""
    if value is None or json.dumps(value, default=str).strip('"') == "NaN":
        return None
    if isinstance(value, str) and not isinstance(value, Numeral):
        value = _GRADES.get(value, _WORDS.get(value.lower(), Numeral(value)))
    return value_of(value) or 0.0


INSPECT = Evaluator("Inspect", _recognises, _read)
