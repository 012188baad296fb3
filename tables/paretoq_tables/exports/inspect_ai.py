"""Inspect's logs. A candidate's figures are those that Inspect reports; a case's are its sample's scores."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
from paretoq_tables.exports.evaluations import (
    Evaluator,
    Object,
    Records,
    Run,
    distinct_names,
    figure,
    layout_of,
    value_of,
)
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Numeral
from paretoq_tables.sources import Source

_GRADES = {"C": 1, "P": Fraction(1, 2), "I": 0, "N": 0, "yes": 1, "true": 1, "no": 0, "false": 0}
_MEANS = ("accuracy", "mean")


def _recognises(tree: Any) -> bool:
    return (
        isinstance(tree, dict)
        and "status" in tree
        and isinstance(tree.get("eval"), dict)
        and {"task", "model"} <= tree["eval"].keys()
    )


def _read(runs: Sequence[Run], options: ReadOptions) -> Records:
    models, tasks = ([str(tree["eval"][name]) for _, tree in runs] for name in ("model", "task"))
    records = Records()
    for (source, log), id in zip(
        runs, distinct_names(models, tasks, [source.label for source, _ in runs]), strict=True
    ):
        named = {"id": id, "model": log["eval"]["model"], "task": log["eval"]["task"]}
        unfinished = None if log["status"] == "success" else f"the run's status is {quote(log['status'])}, not success"
        with layout_of("Inspect", source):
            rows = _case_rows(source, log, records) if options.per_case and not unfinished else [_candidate_row(log)]
            for row in rows:
                records.add(source, named | row, unfinished)
            results = log.get("results") or {}
            if not unfinished and results.get("completed_samples") != results.get("total_samples"):
                done, total = results.get("completed_samples"), results.get("total_samples")
                records.notes.append(
                    f"{quote(id)}: only {done} of {total} samples were completed, and its scores are of those"
                )
    if len(set(tasks)) > 1:
        records.notes.append(
            f"these runs are of different tasks, whose scores do not compare; add {option('group_by', 'task')}"
        )
    return records


def _candidate_row(log: Object) -> Object:
    scores, row = (log.get("results") or {}).get("scores") or [], dict[str, Any]()
    for score in scores:
        for name, metric in score["metrics"].items():
            row[_prefix(score, scores) + name] = metric["value"]
    usage, samples = _usage(log, log.get("stats") or {}), value_of((log.get("results") or {}).get("total_samples"))
    tokens = value_of(usage.get("total_tokens"))
    return (
        row
        | usage
        | {"tokens": figure(tokens / samples) if samples and tokens is not None else None, "samples": figure(samples)}
    )


def _prefix(score: Object, scores: Sequence[Object]) -> str:
    """As much as it takes to tell a log's scores apart: `match.` or `match.max.`."""
    parts = [
        str(score.get(name) or "mean") for name in ("name", "reducer") if len({each.get(name) for each in scores}) > 1
    ]
    return "".join(f"{part}." for part in parts)


def _usage(log: Object, holder: Object) -> Object:
    """That of the model under test, and not of a model that graded it."""
    usage = (holder.get("model_usage") or {}).get(log["eval"]["model"]) or {}
    return {
        name: usage[name] for name in ("total_tokens", "input_tokens", "output_tokens", "total_cost") if name in usage
    }


def _case_rows(source: Source, log: Object, records: Records) -> Iterator[Object]:
    if not log.get("samples"):
        raise InvalidInput(f"{source.label} holds no samples, so it has no cases; run Inspect with log_samples on")
    scores, columns = log["results"]["scores"], {}
    for score in scores:
        if score.get("reducer") in (None, "mean"):
            metric = next((name for name in score["metrics"] if name in _MEANS), "score")
            columns[_prefix(score, scores) + metric] = score["scorer"], score["name"]
    if not columns:
        records.notes.append(
            f"{source.label}: its epochs are not reduced by their mean, but each case's `score` here is"
        )
        columns = {
            (f"{each['name']}." if len(scores) > 1 else "") + "score": (each["scorer"], each["name"]) for each in scores
        }
    for sample in log["samples"]:
        usage, given = _usage(log, sample), sample.get("scores") or {}
        yield {
            "case": f"{log['eval']['task']}/{sample['id']}",
            "epoch": sample["epoch"],
            **{column: _score(given.get(scorer), name) for column, (scorer, name) in columns.items()},
            **usage,
            "tokens": usage.get("total_tokens"),
            "seconds": sample.get("working_time"),
            **{
                f"metadata.{key}": value
                for key, value in (sample.get("metadata") or {}).items()
                if isinstance(value, str)
            },
        }


def _score(score: Object | None, name: str) -> float | None:
    value = score and score["value"]
    value = value.get(name) if isinstance(value, dict) else value
    if isinstance(value, str) and not isinstance(value, Numeral):
        value = _GRADES.get(value, _GRADES.get(value.lower(), Numeral(value)))
    return figure(value if isinstance(value, Fraction) else value_of(value))


INSPECT = Evaluator("Inspect", _recognises, _read)
