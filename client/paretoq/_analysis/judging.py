"""Asks front-confidence about the rows that a problem's candidates were reduced from."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from paretoq._analysis.arguments import Number, given, number_of
from paretoq._analysis.problems import Problem
from paretoq._analysis.running import Runner
from paretoq_engine.exact.numbers import exact
from paretoq_engine.exact.tables import Table
from paretoq_engine.tools.tool import Output
from paretoq_specs.errors import InvalidInput, quote
from paretoq_specs.options import option


class Judged(NamedTuple):
    """`confidence` is that of the whole answer, of which this group's verdicts may be a part."""

    part: Problem
    output: Output
    confidence: float

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """In the order of the problem's rows."""
        return list(self.output["candidates"])


def confidence_of(value: Number) -> float:
    if not 0.5 <= (confidence := float(exact(number_of(value, "confidence")))) <= 0.999:
        raise InvalidInput(f"{option('confidence')}: {quote(value)} is not between 0.5 and 0.999; write it as 0.95")
    return confidence


def judge_all(runner: Runner, parts: Sequence[Problem], confidence: Number, **options: Any) -> list[Judged]:
    level = confidence_of(confidence)
    return [judge(runner, part, level, 1 / len(parts), **options) for part in parts if len(part.rows)]


def judge(runner: Runner, part: Problem, confidence: float, share: float = 1, **options: Any) -> Judged:
    """It runs `share` times the risk that `confidence` allows."""
    rows, ids = part.rows, part.rows.ids_at(part.rows.indices.tolist())
    if (cases := rows.cases) is None:
        mend = f"name their column with {option('candidate')}, and that of the tests with {option('case')}"
        raise InvalidInput(f"{option('confidence')} needs several rows for each candidate; {mend}")
    for name in (name for name, count in Counter(ids).items() if count > 1):
        raise InvalidInput(f"several candidates have the id {quote(name)}; leave out {option('id')}")
    kept, measures = np.flatnonzero(np.isin(cases.owners, rows.indices)), rows.measures()
    labels = {
        name: codes[kept].tolist() for name in ("cases", "clusters") if (codes := getattr(cases, name)) is not None
    }
    document = {
        "criteria": [
            {**criterion, "aggregate": each.how, "missing": np.flatnonzero(~each.present[kept]).tolist()}
            for criterion, each in zip(part.criteria, measures, strict=True)
        ],
        "rows": Table([each.column.take(kept) for each in measures], part.signs),
        "candidates": [ids[at] for at in rows.indices.searchsorted(cases.owners[kept]).tolist()],
        "confidence": confidence if share == 1 else float(np.clip(1 - (1 - confidence) * share, 0.5, 0.999999)),
    }
    return Judged(part, runner.run("front-confidence", "1.0.0", document | labels | given(**options)), confidence)
