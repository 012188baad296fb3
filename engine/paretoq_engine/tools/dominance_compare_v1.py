"""dominance-compare 1.x."""

from dataclasses import dataclass

import numpy as np

from paretoq_engine.exact.columns import Ints
from paretoq_engine.measures import sizes
from paretoq_engine.measures.criteria import Epsilon
from paretoq_engine.measures.dominance import compared
from paretoq_engine.measures.epsilon import tolerances
from paretoq_engine.solvers.context import SolverContext
from paretoq_engine.tools.submission import Rows, Submission
from paretoq_engine.tools.tool import Output, Tool
from paretoq_specs.errors import InvalidInput, quote

_RELATIONS = np.array(["equal", "dominates", "dominated_by", "incomparable"], object)


@dataclass(frozen=True)
class Request:
    rows: Rows
    pairs: Ints
    epsilon: list[Epsilon] | None


def parse(submission: Submission) -> Request:
    rows = submission.rows()
    document = submission.document
    epsilon = rows.criteria.epsilon(document.get("epsilon"), submission.limits)
    count = rows.summary.rows
    count += len(document.get("skipped", ()))
    for at, pair in enumerate(document["pairs"]):
        last = max(pair)
        if last >= count:
            message = f"there is no row {quote(last)}; the table has {count:,}, counted from 0"
            raise InvalidInput.at(f"/pairs/{at}/{pair.index(last)}", message)
    pairs = np.array(document["pairs"], np.int64).reshape(-1, 2)
    positions = submission.positions()
    if positions is not None:
        skipped = np.argwhere(~np.isin(pairs, positions))
        if len(skipped):
            at, side = skipped[0]
            raise InvalidInput.at(f"/pairs/{at}/{side}", f"row {pairs[at, side]} was skipped; leave the pair out")
        pairs = np.searchsorted(positions, pairs)
    return Request(rows, pairs, epsilon)


def is_short(request: Request) -> bool:
    return len(request.pairs) <= sizes.SMALL_LIST and sizes.is_small(request.rows.summary, epsilon=True)


def run(request: Request, context: SolverContext) -> Output:
    table = request.rows.table
    first, second = request.pairs.T
    if request.epsilon is None:
        better, worse = compared(table.costs(), first, second)
    else:
        near = tolerances(table, request.epsilon)
        better = near.clearly_better(first, second)
        worse = near.clearly_better(second, first)
    return {"relations": _RELATIONS[better + 2 * worse].tolist()}


TOOL = Tool("dominance-compare", "1.0.0", parse, run, is_short=is_short)
