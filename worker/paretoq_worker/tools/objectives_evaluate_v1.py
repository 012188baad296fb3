"""objectives-evaluate 1.x."""

from paretoq_specs import objectives
from paretoq_specs.criteria import weights_of
from paretoq_specs.settings import ACCEPTED
from paretoq_specs.tables import signs_of
from paretoq_worker.measures.fitness import Scale
from paretoq_worker.tools.context import Context, Document


def run(document: Document, context: Context) -> Document:
    candidates, price, custom = document["candidates"], document.get("cost_per_1k_tokens"), document.get("custom", [])
    if not candidates:
        return {"candidates": []}
    criteria = objectives.STANDARD + custom
    names = [criterion["name"] for criterion in criteria]
    found = context.effort.map(lambda candidate: objectives.evaluate(candidate, price, custom), candidates)
    rows = [[values[name] for name in names] for values in found]
    bounds = [(min(column), max(column)) for column in zip(*rows, strict=True)]
    scale = Scale(signs_of(criteria), bounds, weights_of(document.get("weights"), criteria, ACCEPTED))
    return {
        "candidates": [
            {
                "id": candidate["id"],
                "objectives": dict(zip(names, map(float, row), strict=True)),
                **scale.shown(names, row),
                "total_cost": float(objectives.total_cost(candidate, price)),
            }
            for candidate, row in zip(candidates, rows, strict=True)
        ]
    }
