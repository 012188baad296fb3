"""A GEPA result's `to_dict()`. Candidates go by their index, and a case is an example of the validation set."""

from collections.abc import Sequence
from typing import Any

from paretoq_tables.exports.evaluations import Evaluator, Object, Records, Run, layout_of
from paretoq_tables.options import ReadOptions


def _recognises(tree: Any) -> bool:
    return isinstance(tree, dict) and {"candidates", "val_aggregate_scores", "val_subscores"} <= tree.keys()


def _read(runs: Sequence[Run], options: ReadOptions) -> Records:
    records = Records()
    for source, result in runs:
        with layout_of("GEPA", source):
            scores = [each if isinstance(each, dict) else dict(enumerate(each)) for each in result["val_subscores"]]
            for at, candidate in enumerate(result["candidates"]):
                texts = candidate if isinstance(candidate, dict) else {"text": candidate}
                named = {
                    "id": f"{at} [{source.label}]" if len(runs) > 1 else str(at),
                    "characters": sum(map(len, texts.values())),
                }
                cases = [{"case": str(case), "score": score} for case, score in scores[at].items()]
                for row in (
                    cases
                    if options.per_case
                    else [_candidate_row(result, at) | {"cases": len(cases), "candidate": texts}]
                ):
                    records.add(source, named | row)
            if len({frozenset(each) for each in scores}) > 1 and not options.per_case:
                records.notes.append(
                    f"{source.label}: its candidates were scored on different cases, so their means may not compare"
                )
    return records


def _candidate_row(result: Object, at: int) -> Object:
    lists = {"score": "val_aggregate_scores", "objectives": "val_aggregate_subscores", "parents": "parents"}
    return {
        column: result[name][at]
        for column, name in (lists | {"metric_calls": "discovery_eval_counts"}).items()
        if result.get(name)
    }


GEPA = Evaluator("GEPA", _recognises, _read)
