"""hypervolume-compute 1.x."""

from fractions import Fraction

from paretoq_specs.criteria import reference_of
from paretoq_specs.numbers import as_cell, canonical
from paretoq_specs.settings import ACCEPTED
from paretoq_worker.measures.boxes import Boxes
from paretoq_worker.tools.context import Context, Document


def run(document: Document, context: Context) -> Document:
    table, effort = context.table(document), context.effort
    reference = reference_of(document, table.signs, table.bounds(), ACCEPTED)
    boxes = Boxes(table, reference or [Fraction(0)] * len(table.signs))
    output: Document = {
        "hypervolume": 0.0,
        "reference": reference and [as_cell(point) for point in reference],
        "outside_reference": boxes.outside,
    }
    if document.get("contributions"):
        output["contributions"], effort = boxes.contributions(effort.part(0, 0.8)), effort.part(0.8, 1)
    if document.get("method") == "estimate":
        seed, error = int(document.get("seed", 0)), document.get("relative_error", 0.01)
        output["hypervolume"], *output["interval"] = boxes.estimate(seed, error, effort)
    elif document.get("exact"):
        volume = boxes.exact_volume()
        output["hypervolume"], output["hypervolume_exact"] = float(volume), canonical(volume)
    else:
        output["hypervolume"] = boxes.volume(effort)
    return output
