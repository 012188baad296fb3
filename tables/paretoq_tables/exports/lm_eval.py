"""What lm-evaluation-harness writes: a file of results for each run, and one of samples for each task.

A model's files make one candidate, with a column `task.metric`, or `task.filter.metric` where there is a filter.
"""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput
from paretoq_tables.exports.evaluations import Evaluator, Object, Records, Run, figure, layout_of, mean_of, value_of
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import Source

_SAMPLES = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.-]+")
# Its figure for these is not the mean of the samples' values.
_NOT_MEANS = ("perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte")


def _is_results(tree: Any) -> bool:
    return isinstance(tree, dict) and isinstance(tree.get("results"), dict) and {"configs", "versions"} <= tree.keys()


def _samples_of(tree: Any) -> list[Object]:
    first = tree[0] if isinstance(tree, list) and tree else tree
    is_sample = isinstance(first, dict) and {"doc_id", "doc", "filtered_resps"} <= first.keys()
    return [] if not is_sample else tree if isinstance(tree, list) else [tree]


def _read(runs: Sequence[Run], options: ReadOptions) -> Records:
    results, samples = ([run for run in runs if _is_results(run.tree) == wanted] for wanted in (True, False))
    if options.per_case and not samples:
        raise InvalidInput(f"{runs[0].source.label} holds no cases; give the samples files, which --log_samples writes")
    # A samples file does not name its model, but it lies beside that model's results.
    models = {Path(source.label).parent: _model(source, tree) for source, tree in results}
    records, found = Records(), list[tuple[Source, str, Object]]()
    for source, tree in samples if options.per_case or not results else ():
        path = Path(source.label)
        named = _SAMPLES.fullmatch(path.stem)
        model = models.get(path.parent) or (path.absolute().parent.name if named else path.stem)
        with layout_of("lm-evaluation-harness", source):
            found.append((source, model, _by_column(_samples_of(tree), named[1] if named else "")))
    if options.per_case:
        for (source, model, columns), id in zip(found, _ids(found), strict=True):
            for case in dict.fromkeys(case for values in columns.values() for case in values):
                row = {name: figure(values.get(case)) for name, values in columns.items()}
                records.add(source, {"id": id, "model": model, "case": case, **row})
        return records
    found = [
        (source, model, {name: mean_of(list(values.values())) for name, values in columns.items()})
        for source, model, columns in found
    ]
    for source, tree in results:
        with layout_of("lm-evaluation-harness", source):
            found.append((source, _model(source, tree), _figures(tree)))
    rows: dict[str, tuple[Source, Object]] = {}
    for (source, model, figures), id in zip(found, _ids(found), strict=True):
        rows.setdefault(id, (source, {"id": id, "model": model}))[1].update(figures)
    for source, row in rows.values():
        records.add(source, row)
    return records


def _ids(found: Sequence[tuple[Source, str, Object]]) -> list[str]:
    """Files of one model are one candidate, unless two of them have the same figure: then it was run twice."""
    uses = Counter((model, name) for _, model, columns in found for name in columns if name != "seconds")
    repeated = {model for (model, _), count in uses.items() if count > 1}
    return [f"{model} [{source.label}]" if model in repeated else model for source, model, _ in found]


def _model(source: Source, tree: Object) -> str:
    return str(tree.get("model_name") or Path(source.label).stem)


def _column(task: str, filter: str, metric: str) -> str:
    return ".".join(part for part in (task, filter if filter != "none" else "", metric) if part)


def _figures(tree: Object) -> Object:
    figures = {
        _column(task, key.partition(",")[2], key.partition(",")[0]): None if value_of(value) is None else value
        for task, metrics in tree["results"].items()
        for key, value in metrics.items()
        if "," in key
    }
    return figures | {"seconds": tree.get("total_evaluation_time_seconds")}


def _by_column(samples: Sequence[Object], task: str) -> dict[str, dict[str, Fraction]]:
    """Each metric's values by case."""
    columns: dict[str, dict[str, Fraction]] = {}
    for sample in samples:
        for metric in sample.get("metrics") or list(sample)[list(sample).index("filtered_resps") + 1 :]:
            if metric not in _NOT_MEANS and (value := value_of(sample.get(metric))) is not None:
                column = columns.setdefault(_column(task, sample.get("filter", "none"), metric), {})
                column[f"{task}/{sample['doc_id']}".lstrip("/")] = value
    return columns


LM_EVAL = Evaluator("lm-evaluation-harness", lambda tree: _is_results(tree) or bool(_samples_of(tree)), _read)
