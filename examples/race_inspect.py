"""Races several models on an Inspect task. Call `race` again with the same file of results to carry on."""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.log import EvalSample
from inspect_ai.scorer import value_to_float

import paretoq

COLUMNS = ["candidate", "case", "score", "tokens"]


def row_of(model: str, sample: EvalSample) -> list[object]:
    """With the first scorer's value. A sample that ended in an error has empty cells, which are missing results."""
    if sample.error or not sample.scores:
        return [model, sample.id, None, None]
    score = value_to_float()(next(iter(sample.scores.values())).value)
    usage = sample.model_usage.get(model)
    return [model, sample.id, score, usage and usage.total_tokens]


def race(task: Task, models: list[str], results: Path) -> paretoq.PlanResult:
    """Every sample of the task's data set needs an id."""
    sample_ids = {str(sample.id): sample.id for sample in task.dataset}
    if not results.exists():
        results.write_text(",".join(COLUMNS) + "\n")
    while True:
        plan = paretoq.plan(results, list(sample_ids), candidates=models, maximize="score", minimize="tokens")
        if not plan.next:
            return plan
        wanted = defaultdict(list)
        for model, case in plan.next:
            wanted[model].append(sample_ids[case])
        for model, ids in wanted.items():
            [log] = eval(task, model=model, sample_id=ids, fail_on_error=False, display="none")
            if log.status != "success" or not log.samples:
                sys.exit(f"the run of {model} ended as {log.status}; see {log.location}")
            with results.open("a", newline="") as file:
                csv.writer(file).writerows(row_of(model, sample) for sample in log.samples)
