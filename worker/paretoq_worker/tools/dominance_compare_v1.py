"""dominance-compare 1.x."""

from fractions import Fraction

import numpy as np

from paretoq_specs.criteria import epsilon_of
from paretoq_specs.settings import ACCEPTED
from paretoq_worker.measures.epsilon import tolerances
from paretoq_worker.tools.context import Context, Document

_RELATIONS = np.array(["equal", "dominates", "dominated_by", "incomparable"], object)


def run(document: Document, context: Context) -> Document:
    table = context.table(document)
    near = tolerances(table, epsilon_of(document, ACCEPTED) or [Fraction(0)] * len(table.signs))
    first, second = np.array(document["pairs"], np.int64).reshape(-1, 2).T
    better = (near.ranks[:, first] < near.clear[:, second]).any(axis=0)
    worse = (near.ranks[:, second] < near.clear[:, first]).any(axis=0)
    return {"relations": _RELATIONS[better + 2 * worse].tolist()}
