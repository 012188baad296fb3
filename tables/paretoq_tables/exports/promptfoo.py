"""The JSON that `promptfoo eval --output` writes, in its versions 2 and 3."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paretoq_specs.errors import InvalidInput, printable
from paretoq_tables.formats.json_text import as_json
from paretoq_tables.sources import Source

Object = dict[str, Any]

_LONGEST_LABEL = 80


def is_promptfoo(tree: Any) -> bool:
    results = _summary(tree).get("results")
    first = results[0] if isinstance(results, list) and results else None
    return isinstance(first, dict) and {"success", "provider", "prompt"} <= first.keys()


def evaluation_of(tree: Any, source: Source) -> Object:
    with _layout_faults(source):
        return {"candidates": [_candidate(name, tests) for name, _, tests in _prompts(tree, source)]}


def prompt_records(tree: Any, source: Source) -> list[Object]:
    """One row for each prompt and provider. promptfoo's own metrics are totals, which would punish more tests."""
    records = []
    with _layout_faults(source):
        for name, prompt, tests in _prompts(tree, source):
            metrics = prompt.get("metrics") or _totals(tests)
            count = sum(metrics.get(f"test{end}Count") or 0 for end in ("Pass", "Fail", "Error"))
            totals = {
                "pass_rate": metrics.get("testPassCount"),
                "score": metrics.get("score"),
                "latency_ms": metrics.get("totalLatencyMs"),
                "cost": metrics.get("cost"),
                "tokens": (metrics.get("tokenUsage") or {}).get("total"),
            }
            record = {"id": name, "prompt": _label(prompt), "provider": _provider(prompt), "tests": count}
            record |= {key: _mean(total, count) for key, total in totals.items()}
            record["total_cost"] = metrics.get("cost")
            for key, total in (metrics.get("namedScores") or {}).items():
                record[f"scores.{key}"] = _mean(total, (metrics.get("namedScoresCount") or {}).get(key, count))
            records.append(record)
    return records


@contextmanager
def _layout_faults(source: Source) -> Iterator[None]:
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        cause = printable(repr(error)[:100])
        raise InvalidInput(f"{source.label} departs from promptfoo's layout ({cause}); export it again") from None


def _summary(tree: Any) -> Object:
    if isinstance(tree, list):  # the JSON Lines form holds only the tests
        return {"results": tree}
    if not isinstance(tree, dict):
        return {}
    inner = tree.get("results")
    return inner if isinstance(inner, dict) else tree


def _prompts(tree: Any, source: Source) -> list[tuple[str, Object, list[Object]]]:
    """Each pair of prompt and provider: a name of its own, its entry in the summary, and its tests."""
    summary = _summary(tree)
    listed = as_json(summary.get("prompts") or summary.get("table", {}).get("head", {}).get("prompts", []), source)
    tests: dict[int | tuple[str, str], list[Object]] = {}
    for result in summary["results"]:
        # Only these: a test's variables and outputs can be large and deeply nested.
        kept = ("promptIdx", "provider", "prompt", "success", "score", "latencyMs", "cost", "namedScores")
        test = as_json({key: result.get(key) for key in kept}, source)
        usage = (result.get("response") or {}).get("tokenUsage") or result.get("tokenUsage") or {}
        test["tokenUsage"] = as_json(usage, source)
        place = test["promptIdx"]
        tests.setdefault((_label(test["prompt"]), _provider(test)) if place is None else place, []).append(test)
    by_name = {(_label(prompt), _provider(prompt)): at for at, prompt in enumerate(listed)}
    found = []
    for key, group in tests.items():
        at = key if isinstance(key, int) else by_name.get(key, len(listed))
        prompt = listed[at] if at < len(listed) else {**group[0]["prompt"], "provider": group[0]["provider"]}
        found.append((at, prompt, group))
    found.sort(key=lambda item: item[0])
    names = [f"{_label(prompt)} [{_provider(prompt)}]" for _, prompt, _ in found]
    uses = Counter(names)
    return [
        (name if uses[name] == 1 else f"{name} #{number}", prompt, group)
        for number, (name, (_, prompt, group)) in enumerate(zip(names, found, strict=True), 1)
    ]


def _label(prompt: Object) -> str:
    label = " ".join(str(prompt.get("label") or prompt.get("display") or prompt.get("raw") or "prompt").split())
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."


def _provider(holder: Object) -> str:
    provider = holder.get("provider") or ""
    return str(provider.get("label") or provider.get("id") if isinstance(provider, dict) else provider)


def _mean(total: float | None, count: int) -> float | None:
    return None if total is None or not count else float(f"{total / count:.15g}")


def _tokens(test: Object) -> tuple[int, int]:
    usage = test["tokenUsage"]
    completion = usage.get("completion") or 0
    # A cached answer reports only its total.
    return usage.get("prompt") or max((usage.get("total") or 0) - completion, 0), completion


def _totals(tests: list[Object]) -> Object:
    passed = sum(bool(test["success"]) for test in tests)
    scores = [(key, score) for test in tests for key, score in (test["namedScores"] or {}).items()]
    counts = Counter(key for key, _ in scores)
    return {
        "testPassCount": passed,
        "testFailCount": len(tests) - passed,
        "score": sum(test["score"] or 0 for test in tests),
        "totalLatencyMs": sum(test["latencyMs"] or 0 for test in tests),
        "cost": _cost(tests),
        "tokenUsage": {"total": sum(sum(_tokens(test)) for test in tests)},
        "namedScores": {name: sum(score for key, score in scores if key == name) for name in counts},
        "namedScoresCount": counts,
    }


def _cost(tests: list[Object]) -> float | None:
    costs = [test["cost"] for test in tests if test["cost"] is not None]
    return sum(costs) if costs else None


def _candidate(name: str, tests: list[Object]) -> Object:
    runs = []
    for test in tests:
        prompt_tokens, completion_tokens = _tokens(test)
        run = {
            "success": bool(test["success"]),
            "duration_ms": test["latencyMs"] or 0,
            "prompt_tokens": prompt_tokens,
            "completion_tokens": completion_tokens,
            "quality_score": test["score"] or 0,
        }
        runs.append(run | ({"metrics": test["namedScores"]} if test["namedScores"] else {}))
    cost, tokens = _cost(tests), sum(sum(_tokens(test)) for test in tests)
    if cost is None or (cost and not tokens):
        return {"id": name, "runs": runs}
    # The one price at which these tokens cost what promptfoo reported.
    return {"id": name, "runs": runs, "cost_per_1k_tokens": _mean(cost * 1000, tokens) or 0}
