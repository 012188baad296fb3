"""How the candidate that is in use stands."""

from fractions import Fraction
from typing import Any

from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.frontiers.standing import Standing
from paretoq_engine.frontiers.verdicts import Judgement

_RIVALS_SHOWN = 20


def shipped_standing(id: str, names: list[str], standing: Standing, judgement: Judgement | None) -> dict[str, Any]:
    """With a judgement, only those that beat it beyond noise count."""
    candidates = standing.candidates
    rivals = list[int]()
    status = "absent"
    row = candidates.row_of(id)
    if row is not None and judgement:
        rivals = sorted(judgement.shipped_rivals, key=lambda rival: standing.ranks[rival])
        status = judgement.verdicts[id]["verdict"] if id in judgement.verdicts else "undecided"
    elif row is not None:
        rivals = standing.leaders_of(row)
        status = "beaten" if rivals else "on_front"
    own = list[Fraction]() if row is None else candidates.table.row(row)
    return {
        "id": id,
        "status": status,
        "on_front": None if status == "undecided" else status == "on_front",
        "values": None if row is None else candidates[row]["values"],
        "beaten_by": [
            {
                "id": candidates.ids[rival],
                "on_front": bool(standing.ranks[rival] == 1),
                "differences": {
                    name: as_cell(theirs - ours)
                    for name, theirs, ours in zip(names, candidates.table.row(rival), own, strict=True)
                },
            }
            for rival in rivals[:_RIVALS_SHOWN]
        ],
        "beaten_by_count": len(rivals),
    }
