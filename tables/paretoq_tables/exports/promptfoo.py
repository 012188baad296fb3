"""What `promptfoo eval --output` writes, as JSON or JSON Lines.

Its own metrics for a prompt are totals, in which a cached answer is free and a failed call is quick. So all figures are
worked out from the single tests, except derived metrics, which only the JSON's summary holds.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from paretoq_engine.exact.numbers import exact
from paretoq_specs.errors import quote
from paretoq_specs.options import option
from paretoq_tables.exports.evaluations import (
    Evaluator,
    Object,
    Records,
    Run,
    distinct_names,
    figure,
    layout_of,
    mean_of,
    value_of,
)
from paretoq_tables.options import ReadOptions
from paretoq_tables.sources import Source

_LONGEST_LABEL = 80
_PROVIDER_ERRED = 2


@dataclass(frozen=True)
class Test:
    """`cost` and `latency_ms` are None where they are not known."""

    case: str
    passed: bool
    erred: bool
    score: Fraction
    latency_ms: Fraction | None
    cost: Fraction | None
    prompt_tokens: int
    completion_tokens: int
    scores: dict[str, Fraction]
    weights: dict[str, Fraction]
    details: Object

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


@dataclass
class Prompt:
    """One prompt with one provider."""

    source: Source
    label: str
    provider: str
    derived: Object
    tests: list[Test] = field(default_factory=list)
    id: str = ""

    @property
    def answered(self) -> list[Test]:
        return [test for test in self.tests if not test.erred]

    @property
    def errors_note(self) -> str:
        return (
            f"{quote(self.id)}: {len(self.tests) - len(self.answered):,} of {len(self.tests):,} calls ended in an "
            "error. "
            "They count as failed tests, and its cost and latency are those of the answered calls"
        )


def is_promptfoo(tree: Any) -> bool:
    results = _summary(tree).get("results")
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and {"success", "provider", "prompt"} <= first.keys()


def prompts_of(runs: Sequence[Run], price: float | None) -> list[Prompt]:
    prompts = []
    for source, tree in runs:
        with layout_of("promptfoo", source):
            prompts += _prompts(source, tree, None if price is None else exact(price))
    names = distinct_names(
        [f"{each.label} [{each.provider}]" for each in prompts], [each.source.label for each in prompts]
    )
    for prompt, name in zip(prompts, names, strict=True):
        prompt.id = name
    return prompts


def _read(runs: Sequence[Run], options: ReadOptions) -> Records:
    records = Records()
    for prompt in prompts_of(runs, options.price):
        named = {"id": prompt.id, "prompt": prompt.label, "provider": prompt.provider}
        for row in map(_case_row, prompt.tests) if options.per_case else [_candidate_row(prompt)]:
            records.add(prompt.source, named | row)
        if len(prompt.answered) < len(prompt.tests):
            records.notes.append(prompt.errors_note)
        if any(test.cost is None for test in prompt.answered):
            mend = f"run promptfoo with --no-cache, or give {option('cost_per_1k_tokens')}"
            records.note(f"{quote(prompt.id)} has cached answers, whose cost is unknown; {mend}", "cost", "total_cost")
        if any(test.latency_ms is None for test in prompt.answered):
            records.note(
                f"{quote(prompt.id)} has cached answers, whose latency is unknown; run promptfoo with --no-cache",
                "latency_ms",
            )
    return records


def _candidate_row(prompt: Prompt) -> Object:
    tests, answered = prompt.tests, prompt.answered
    costs = [test.cost for test in answered]
    row: Object = {
        "tests": len(tests),
        "pass_rate": mean_of([Fraction(test.passed) for test in tests]),
        "score": mean_of([test.score for test in tests]),
        "latency_ms": mean_of([test.latency_ms for test in answered]),
        "cost": mean_of(costs),
        "tokens": mean_of([Fraction(test.tokens) for test in answered]),
        "total_cost": mean_of([cost and cost * len(costs) for cost in costs]),
        "errors": len(tests) - len(answered),
    }
    for name in dict.fromkeys(name for test in tests for name in test.scores):
        scored = [(test.scores[name], test.weights.get(name, Fraction(1))) for test in tests if name in test.scores]
        weight = sum(weight for _, weight in scored)
        row[f"scores.{name}"] = (
            figure(sum(score * each for score, each in scored) / Fraction(weight)) if weight else None
        )
    return row | {f"scores.{name}": value for name, value in prompt.derived.items()}


def _case_row(test: Test) -> Object:
    used = {"latency_ms": figure(test.latency_ms), "cost": figure(test.cost), "tokens": test.tokens}
    return {
        "case": test.case,
        "pass_rate": int(test.passed),
        "score": figure(test.score),
        **(dict.fromkeys(used) if test.erred else used),
        "errors": int(test.erred),
        **{f"scores.{name}": figure(score) for name, score in test.scores.items()},
        **test.details,
    }


def _summary(tree: Any) -> Object:
    if isinstance(tree, list):  # the JSON Lines form holds only the tests
        return {"results": tree}
    if not isinstance(tree, dict):
        return {}
    inner = tree.get("results")
    return inner if isinstance(inner, dict) else {"results": [tree]} if "success" in tree else tree


def _prompts(source: Source, tree: Any, price: Fraction | None) -> list[Prompt]:
    summary, found = _summary(tree), dict[Any, Prompt]()
    listed = summary.get("prompts") or summary.get("table", {}).get("head", {}).get("prompts", [])
    declared = (
        {each["name"] for each in (tree.get("config") or {}).get("derivedMetrics") or ()}
        if isinstance(tree, dict)
        else ()
    )
    for result in summary["results"]:
        label, provider = _label(result["prompt"]), _provider(result)
        place = int(result["promptIdx"]) if result.get("promptIdx") is not None else None
        if (key := (label, provider) if place is None else place) not in found:
            entry = listed[place] if place is not None and place < len(listed) else {}
            totals = (entry.get("metrics") or {}).get("namedScores") or {}
            found[key] = Prompt(source, label, provider, {name: totals[name] for name in totals if name in declared})
        found[key].tests.append(_test(result, price))
    return [found[key] for key in (sorted(found) if all(isinstance(key, int) for key in found) else found)]


def _test(result: Object, price: Fraction | None) -> Test:
    response, grading = result.get("response") or {}, result.get("gradingResult") or {}
    usage = response.get("tokenUsage") or result.get("tokenUsage") or {}
    completion, cached = int(value_of(usage.get("completion")) or 0), bool(response.get("cached"))
    # A cached answer reports only its total.
    prompt = int(value_of(usage.get("prompt")) or max((value_of(usage.get("total")) or 0) - completion, 0))
    cost = value_of(result.get("cost"))
    if cost is None or (cached and not cost):
        cost = None if price is None else price * (prompt + completion) / 1000
    variables = result.get("vars") or (result.get("testCase") or {}).get("vars") or {}
    details = {"vars": variables, "metadata": (result.get("testCase") or {}).get("metadata") or {}}
    return Test(
        case=_case(result.get("testCase") or {"vars": variables}, result.get("testIdx")),
        passed=bool(result["success"]),
        erred=value_of(result.get("failureReason")) == _PROVIDER_ERRED or bool(response.get("error")),
        score=value_of(result.get("score")) or Fraction(0),
        latency_ms=value_of(response.get("latencyMs")) if cached else value_of(result.get("latencyMs")) or Fraction(0),
        cost=cost,
        prompt_tokens=prompt,
        completion_tokens=completion,
        scores=_numbers(result.get("namedScores")),
        weights=_numbers(grading.get("namedScoreWeights")),
        details={
            f"{part}.{key}": value
            for part, each in details.items()
            for key, value in each.items()
            if isinstance(value, str)
        },
    )


def _case(test: Object, index: Any) -> str:
    """By what it asks: each repeat has its own index, and two runs may list their tests in another order."""
    asked = {name: test.get(name) for name in ("description", "vars", "assert")}
    if not any(asked.values()):
        return str(index)
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()[:12]


def _numbers(named: Object | None) -> dict[str, Fraction]:
    return {name: value for name, node in (named or {}).items() if (value := value_of(node)) is not None}


def _label(prompt: Object) -> str:
    label = " ".join(str(prompt.get("label") or prompt.get("display") or prompt.get("raw") or "prompt").split())
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."


def _provider(holder: Object) -> str:
    provider = holder.get("provider") or ""
    return str(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)


PROMPTFOO = Evaluator("promptfoo", is_promptfoo, _read)
