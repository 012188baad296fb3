"""A GEPA result's `to_dict()`. Candidates go by their index, and a case is an example of the validation set."""

from collections.abc import Sequence
from typing import Any

from paretoq_tables.exports.evaluations import (
    Case,
    Evaluated,
    Evaluation,
    Evaluator,
    Object,
    ParsedFile,
    layout_of,
    value_of,
)
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet
from paretoq_tables.sources import Source

_DETAILS = {"parents": "parents", "metric_calls": "discovery_eval_counts"}


def is_gepa_result(data: Any) -> bool:
    return hasattr(data, "val_aggregate_scores") and hasattr(data, "to_dict") and not hasattr(data, "columns")


def with_gepas_goals(sheet: Sheet) -> Sheet:
    """GEPA makes its score and each objective as high as it can."""
    goals = [name for name in sheet.names if name == "score" or name.startswith("objectives.")]
    sheet.goals = dict.fromkeys(goals, -1)
    return sheet


def _recognises(tree: Any) -> bool:
    return isinstance(tree, dict) and {"candidates", "val_aggregate_scores", "val_subscores"} <= tree.keys()


def _read(runs: Sequence[ParsedFile], options: ReadOptions) -> Evaluation:
    candidates = []
    for source, result in runs:
        with layout_of("GEPA", source):
            for at in range(len(result["candidates"])):
                id = f"{at} [{source.label}]" if len(runs) > 1 else str(at)
                candidates.append(_candidate(source, result, at, id))
    return Evaluation(candidates, "give a result whose val_subscores are filled in")


def _candidate(source: Source, result: Object, at: int, id: str) -> Evaluated:
    program = result["candidates"][at]
    texts = program if isinstance(program, dict) else {"text": program}
    scores = result["val_subscores"][at]
    by_case = scores.items() if isinstance(scores, dict) else enumerate(scores)
    cases = [Case(str(case), {"score": value_of(score)}) for case, score in by_case]
    details = {"characters": sum(map(len, texts.values())), "cases": len(cases), "candidate": texts}
    details |= {column: result[name][at] for column, name in _DETAILS.items() if result.get(name)}
    stated = {"score": result["val_aggregate_scores"][at]}
    if result.get("val_aggregate_subscores"):
        stated |= {f"objectives.{name}": value for name, value in result["val_aggregate_subscores"][at].items()}
    return Evaluated(source, id, details, cases, stated, sizes=dict.fromkeys(stated, len(cases)))


GEPA = Evaluator("GEPA", _recognises, _read)
