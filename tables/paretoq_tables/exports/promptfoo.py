"""What `promptfoo eval --output` writes, as JSON or JSON Lines.

Its own metrics for a prompt are totals, in which a cached answer is free and a failed call is quick. So all figures are
worked out from the single tests, except derived metrics, which only the JSON's summary holds.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option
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
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source

_LONGEST_LABEL = 80
_PROVIDER_ERRED = 2
_CSV_HEADING = re.compile(r"\[.+\] .*", re.DOTALL)
_CSV_GRADE = re.compile(r"\[?(?:PASS|FAIL|ERROR)\b")


@dataclass(frozen=True)
class Test:
    """`cost` and `latency_ms` are None where they are not known."""

    case: str
    passed: bool
    erred: bool
    cached: bool
    score: float
    latency_ms: float | None
    cost: float | None
    prompt_tokens: int
    completion_tokens: int
    scores: dict[str, float]
    weights: dict[str, float]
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
        errors = len(self.tests) - len(self.answered)
        return f"{quote(self.id)}: {errors:,} of {len(self.tests):,} calls ended in an error, and count as failed tests"


def is_promptfoo(tree: Any) -> bool:
    results = _summary(tree).get("results")
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and {"success", "provider", "prompt"} <= first.keys()


def is_promptfoo_table(sheet: Sheet) -> bool:
    """Its CSV has a column of answers for each provider and prompt, and a grade in or beside each answer."""
    if not any(map(_CSV_HEADING.fullmatch, sheet.names)):
        return False
    return any(all(map(_CSV_GRADE.match, cells[:5])) for cells in sheet.columns)


def prompts_of(runs: Sequence[ParsedFile], price: float | None) -> list[Prompt]:
    prompts = []
    for source, tree in runs:
        with layout_of("promptfoo", source):
            prompts += _prompts(source, tree, price)
    names = distinct_names(
        [f"{each.label} [{each.provider}]" for each in prompts], [each.source.label for each in prompts]
    )
    for prompt, name in zip(prompts, names, strict=True):
        prompt.id = name
    return prompts


def _read(runs: Sequence[ParsedFile], options: ReadOptions) -> Evaluation:
    prompts = prompts_of(runs, options.cost_per_1k_tokens)
    notes = [prompt.errors_note for prompt in prompts if len(prompt.answered) < len(prompt.tests)]
    return Evaluation(list(map(_candidate, prompts)), "export it again", sums=("total_cost", "errors"), notes=notes)


def _candidate(prompt: Prompt) -> Evaluated:
    details = {"prompt": prompt.label, "provider": prompt.provider, "tests": len(prompt.tests)}
    stated = {f"scores.{name}": value for name, value in prompt.derived.items()}
    candidate = Evaluated(prompt.source, prompt.id, details, list(map(_case, prompt.tests)), stated)
    candidate.sizes = dict.fromkeys(stated, len(prompt.answered))
    give_price = f"give {option('cost_per_1k_tokens')}"
    if not prompt.answered:
        no_cost = no_latency = "unknown, as every call ended in an error"
    elif any(test.cached for test in prompt.answered):
        no_latency = "unknown, as the answers came from the cache; run promptfoo with --no-cache"
        no_cost = f"{no_latency}, or {give_price}"
    else:
        no_latency = "unknown"
        no_cost = f"unknown, as promptfoo recorded no cost for this provider; {give_price}"
    candidate.unknown = {"cost": no_cost, "total_cost": no_cost, "latency_ms": no_latency}
    return candidate


def _case(test: Test) -> Case:
    """An error fails the test. What it would have taken and cost is missing."""
    used: dict[str, float | None] = {
        "latency_ms": test.latency_ms,
        "cost": test.cost,
        "tokens": float(test.tokens),
        "total_cost": test.cost,
    }
    results: dict[str, float | None] = {"pass_rate": float(test.passed), "score": test.score}
    results |= dict.fromkeys(used) if test.erred else used
    results["errors"] = float(test.erred)
    results |= {f"scores.{name}": score for name, score in test.scores.items()}
    # promptfoo counts each test that it ran, also where two of them are the same.
    weights = dict.fromkeys(results, 1.0) | {f"scores.{name}": weight for name, weight in test.weights.items()}
    return Case(test.case, results, weights, test.details)


def _summary(tree: Any) -> Object:
    if isinstance(tree, list):  # the JSON Lines form holds only the tests
        return {"results": tree}
    if not isinstance(tree, dict):
        return {}
    if isinstance(tree.get("results"), dict):
        return dict(tree["results"])
    return {"results": [tree]} if "success" in tree else tree


def _prompts(source: Source, tree: Any, price: float | None) -> list[Prompt]:
    summary = _summary(tree)
    listed = summary.get("prompts") or summary.get("table", {}).get("head", {}).get("prompts", [])
    config = (tree.get("config") if isinstance(tree, dict) else None) or {}
    derived_names = {each["name"] for each in config.get("derivedMetrics") or ()}
    found: dict[tuple[int, str, str], Prompt] = {}
    uses: Counter[tuple[Any, ...]] = Counter()
    for result in summary["results"]:
        place = -1 if result.get("promptIdx") is None else int(result["promptIdx"])
        # The label of a prompt that has none of its own is its text, which differs from test to test.
        label = _label(result["prompt"])
        key = (place, label if place < 0 else "", _provider(result))
        if key not in found:
            entry = listed[place] if 0 <= place < len(listed) else {}
            totals = (entry.get("metrics") or {}).get("namedScores") or {}
            derived = {name: total for name, total in totals.items() if name in derived_names}
            found[key] = Prompt(source, label, _provider(result), derived)
        found[key].tests.append(_test(result, price))
        if result.get("testIdx") is not None:
            uses[key, str(result["testIdx"]), str(result.get("repeatIndex"))] += 1
    _refuse_twins(source, uses)
    return [found[key] for key in sorted(found, key=lambda key: key[0])]


def _refuse_twins(source: Source, uses: Counter[tuple[Any, ...]]) -> None:
    """promptfoo files the results of two providers with one id under one prompt, in the order in which they came."""
    for ((_, _, provider), test, _), count in uses.most_common(1):
        if count > 1:
            raise InvalidInput(
                f"{source.label}: test {test} stands {count} times for one prompt and the provider {quote(provider)}, "
                "and nothing says whose each result is; give each provider its own label, and run promptfoo again"
            )


def _test(result: Object, price: float | None) -> Test:
    response = result.get("response") or {}
    usage = response.get("tokenUsage") or result.get("tokenUsage") or {}
    cached = bool(response.get("cached"))
    completion = int(value_of(usage.get("completion")) or 0)
    # A cached answer reports only its total.
    prompt = int(value_of(usage.get("prompt")) or max((value_of(usage.get("total")) or 0) - completion, 0))
    cost = value_of(result.get("cost"))
    # promptfoo writes 0 for a cached answer, and for a provider whose prices it does not know.
    if not cost and (cached or value_of(response.get("cost")) is None):
        cost = None if price is None or not prompt + completion else price * (prompt + completion) / 1000
    test_case = result.get("testCase") or {}
    variables = result.get("vars") or test_case.get("vars") or {}
    details = {"vars": variables, "metadata": test_case.get("metadata") or {}}
    return Test(
        case=_case_name(test_case or {"vars": variables}, result.get("testIdx")),
        passed=bool(result["success"]),
        erred=value_of(result.get("failureReason")) == _PROVIDER_ERRED or bool(response.get("error")),
        cached=cached,
        score=value_of(result.get("score")) or 0.0,
        latency_ms=value_of((response if cached else result).get("latencyMs")),
        cost=cost,
        prompt_tokens=prompt,
        completion_tokens=completion,
        scores=_numbers(result.get("namedScores")),
        weights=_numbers((result.get("gradingResult") or {}).get("namedScoreWeights")),
        details={
            "test": str(
                test_case.get("description") or ", ".join(map(str, variables.values())) or result.get("testIdx")
            )
        }
        | {
            f"{part}.{key}": value
            for part, each in details.items()
            for key, value in each.items()
            if isinstance(value, str)
        },
    )


def _case_name(test: Object, index: Any) -> str:
    """By what it asks: each repeat has its own index, and two runs may list their tests in another order."""
    asked = {name: test.get(name) for name in ("description", "vars", "assert")}
    if not any(asked.values()):
        return str(index)
    return _digest(json.dumps(asked, sort_keys=True, default=str))[:12]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _numbers(named: Object | None) -> dict[str, float]:
    values = {name: value_of(node) for name, node in (named or {}).items()}
    return {name: value for name, value in values.items() if value is not None}


def _label(prompt: Object) -> str:
    """One that is cut ends in a digest of the whole, so that two prompts with the same start stay two."""
    label = " ".join(str(prompt.get("label") or prompt.get("display") or prompt.get("raw") or "prompt").split())
    if len(label) <= _LONGEST_LABEL:
        return label
    ending = f"... {_digest(label)[:6]}"
    return label[: _LONGEST_LABEL - len(ending)] + ending


def _provider(holder: Object) -> str:
    provider = holder.get("provider") or ""
    return str(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)


PROMPTFOO = Evaluator("promptfoo", is_promptfoo, _read)
