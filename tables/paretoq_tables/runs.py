"""Test runs, as objectives-evaluate takes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import InvalidInput, quote
from paretoq_tables.exports.evaluations import ParsedFile, figure
from paretoq_tables.exports.promptfoo import Prompt, is_promptfoo, prompts_of
from paretoq_tables.files import are_files
from paretoq_tables.for_frontiers.candidates import held_candidates
from paretoq_tables.formats.json_text import as_json
from paretoq_tables.options import ReadOptions
from paretoq_tables.reading import open_runs, read_sheet, sheet_of_runs
from paretoq_tables.shaping.selection import Selection, select
from paretoq_tables.sources import Source

_FIELDS = ("success", "duration_ms", "prompt_tokens", "completion_tokens", "quality_score")


@dataclass
class EvaluationInput:
    """The tool's input. `rows` are those of the table that it came from, if it did."""

    input: dict[str, Any]
    rows: Selection | None = None
    warnings: list[str] = field(default_factory=list)
    # By candidate: the share of its runs that were paid for, where some were not.
    paid: dict[str, Fraction] = field(default_factory=dict)


def read_evaluation(data: Any, options: ReadOptions) -> EvaluationInput:
    """From promptfoo's output, from such an input, or from a table with a row a run."""
    notes: list[str] = []
    runs = (
        open_runs(data, options, notes) if are_files(data) else [ParsedFile(Source("the data", "", b"", options), data)]
    )
    if all(is_promptfoo(tree) for _, tree in runs):
        evaluation = EvaluationInput({"candidates": []}, warnings=notes)
        for prompt in prompts_of(runs, options.cost_per_1k_tokens):
            _add_prompt(evaluation, prompt)
        return evaluation
    source, tree = runs[0]
    held = held_candidates(tree, source) if len(runs) == 1 else None
    if held is not None:
        settings = {key: value for key, value in tree.items() if key != "candidates"} if "candidates" in tree else {}
        return EvaluationInput({**as_json(settings, source), "candidates": held})
    sheet = sheet_of_runs(runs) if are_files(data) else read_sheet(data, options)
    rows = None if any(sheet.having(name) is None for name in _FIELDS) else select(sheet, _FIELDS, options)
    if rows is None or rows.id_column is None:
        raise InvalidInput(
            f'{sheet.label} holds no runs; give promptfoo\'s JSON output, {{"candidates": [{{"id", "runs"}}]}}, '
            f"or a table with the columns id, {', '.join(_FIELDS)}"
        )
    candidates = [
        {"id": id, "runs": [_run(rows, at) for at in group.tolist()]}
        for id, group in rows.groups(rows.id_column).items()
    ]
    return EvaluationInput({"candidates": candidates}, rows, [*notes, *sheet.notes, *rows.warnings])


def _add_prompt(evaluation: EvaluationInput, prompt: Prompt) -> None:
    """A call that ended in an error is a failed run that takes as long and costs as much as the answered ones do."""
    tests = prompt.tests
    answered = prompt.answered
    name = quote(prompt.id)
    latency = _mean([test.latency_ms for test in answered])
    cost = _mean([test.cost for test in answered])
    if latency is None:
        cause = "cached answers, whose latency is unknown" if answered else "only calls that ended in an error"
        evaluation.warnings.append(f"{name} was left out: it has {cause}")
        return
    tokens = round(sum(test.tokens for test in answered) / len(answered))
    runs = [
        {
            "success": test.passed,
            "duration_ms": latency if test.erred else test.latency_ms,
            "prompt_tokens": tokens if test.erred else test.prompt_tokens,
            "completion_tokens": 0 if test.erred else test.completion_tokens,
            "quality_score": figure(test.score),
            **({"metrics": {key: figure(score) for key, score in test.scores.items()}} if test.scores else {}),
        }
        for test in tests
    ]
    candidate: dict[str, Any] = {"id": prompt.id, "runs": runs}
    total = sum(tokens if test.erred else test.tokens for test in tests)
    if cost is not None and (total or not cost):  # the one price at which these tokens cost what promptfoo reported
        candidate["cost_per_1k_tokens"] = figure(exact(cost) * len(tests) * 1000 / total) if cost else 0
    evaluation.input["candidates"].append(candidate)
    if len(answered) < len(tests):
        evaluation.paid[prompt.id] = Fraction(len(answered), len(tests))
        evaluation.warnings.append(prompt.errors_note)


def _mean(values: Sequence[float | None]) -> float | None:
    """None unless every value is known."""
    return None if not values or None in values else figure(math.fsum(filter(None, values)) / len(values))


def _run(rows: Selection, position: int) -> dict[str, Any]:
    run: dict[str, Any] = {
        name: float(exact(cell)) if isinstance(cell, str) else cell
        for name, cell in zip(_FIELDS, rows.cells(position), strict=True)
    }
    if run["success"] not in (0, 1):
        raise rows.sheet.fault(
            int(rows.indices[position]), rows.sheet.find("success"), "write true or false, or 1 or 0"
        )
    return run | {"success": bool(run["success"])}
