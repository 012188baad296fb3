"""The cases in lm-evaluation-harness's samples. A column is `task.metric`, or `task.filter.metric`."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from paretoq_tables.exports.evaluations import Case, Object, value_of

# The harness's figure for these is not the mean of the samples' values.
_NOT_MEANS = ("perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte")
_SAME_FIGURE = 1e-6


def column_name(task: str, filter: str, metric: str) -> str:
    parts = (task, "" if filter == "none" else filter, metric)
    return ".".join(part for part in parts if part)


def cases_of(task: str, samples: Sequence[Object], filters: Sequence[str]) -> list[Case]:
    """A document stands once for each filter. Older files name none, and follow the order of `filters`."""
    unnamed = Counter(str(sample["doc_id"]) for sample in samples if "filter" not in sample)
    filter_count = max(unnamed.values(), default=1)
    if len(filters) != filter_count:
        filters = [f"filter{number}" for number in range(1, filter_count + 1)] if filter_count > 1 else ["none"]
    results: dict[str, dict[str, float | None]] = {}
    weights: dict[str, dict[str, float]] = {}
    seen: Counter[str] = Counter()
    for sample in samples:
        document = str(sample["doc_id"])
        filter = sample["filter"] if "filter" in sample else filters[seen[document]]
        seen[document] += "filter" not in sample
        results.setdefault(document, {})
        weights.setdefault(document, {})
        for metric in _metrics(sample):
            column = column_name(task, filter, metric)
            value = sample.get(metric)
            if _is_truths(value):  # each counts, as each instruction of a prompt does
                results[document][column] = sum(value) / len(value)
                weights[document][column] = len(value)
            elif value_of(value) is not None:
                results[document][column] = value_of(value)
    return [Case(f"{task}/{document}".lstrip("/"), results[document], weights[document]) for document in results]


def _metrics(sample: Object) -> list[str]:
    keys = list(sample)
    names = sample.get("metrics") or keys[keys.index("filtered_resps") + 1 :]
    return [name for name in names if name not in _NOT_MEANS]


def _is_truths(value: object) -> TypeGuard[list[bool]]:
    return isinstance(value, list) and bool(value) and all(isinstance(each, bool) for each in value)


def add_groups(by_task: Mapping[str, list[Case]], members: Mapping[str, list[str]], stated: Object) -> None:
    """Give the cases of a group's tasks the group's columns too, weighted in the way that gives its stated figure."""

    def shares_of(name: str, column_end: str) -> list[tuple[Case, float, float]]:
        """Each case below a task or group, with its result and its share of the figure."""
        if not members.get(name):
            column = f"{name}.{column_end}"
            cases = [case for case in by_task.get(name, ()) if column in case.results]
            weights = [case.weights.get(column, 1) for case in cases]
            total = sum(weights)
            return [
                (case, case.results[column] or 0.0, weight / total) for case, weight in zip(cases, weights, strict=True)
            ]
        parts = list(filter(None, (shares_of(member, column_end) for member in members[name])))
        size = sum(map(len, parts))
        by_size = [(case, value, share * len(part) / size) for part in parts for case, value, share in part]
        if _comes_to(by_size, stated.get(f"{name}.{column_end}")):
            return by_size
        return [(case, value, share / len(parts)) for part in parts for case, value, share in part]

    for group in filter(members.get, members):
        for column in [column for column in stated if column.startswith(f"{group}.")]:
            for case, value, share in shares_of(group, column.removeprefix(f"{group}.")):
                case.results[column] = value
                case.weights = {**case.weights, column: share}


def _comes_to(shares: Sequence[tuple[Case, float, float]], stated: object) -> bool:
    figure = value_of(stated)
    total = math.fsum(value * share for _, value, share in shares)
    return figure is None or math.isclose(total, figure, rel_tol=_SAME_FIGURE)
