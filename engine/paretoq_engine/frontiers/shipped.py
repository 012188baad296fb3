"""How the candidate that is in use stands."""

from typing import Any

from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.frontiers.ranking import Ranking
from paretoq_engine.frontiers.verdicts import Judgement

_RIVALS_SHOWN = 20


def shipped_status(id: str, names: list[str], ranking: Ranking, judgement: Judgement | None) -> dict[str, Any]:
    """With a judgement, only those that beat it beyond noise count."""
    row = ranking.candidates.row_of(id)
    if row is None:
        return {"id": id, "status": "absent", "on_front": False, "values": None, "beaten_by": [], "beaten_by_count": 0}

    if judgement:
        rivals = sorted(judgement.shipped_rivals, key=lambda rival: ranking.ranks[rival])
        status = judgement.verdicts[id]["verdict"] if id in judgement.verdicts else "undecided"
    else:
        rivals = ranking.leaders_of(row)
        status = "beaten" if rivals else "on_front"
    return {
        "id": id,
        "status": status,
        "on_front": None if status == "undecided" else status == "on_front",
        "values": ranking.candidates[row]["values"],
        "beaten_by": [_rival(ranking, rival, row, names) for rival in rivals[:_RIVALS_SHOWN]],
        "beaten_by_count": len(rivals),
    }


def _rival(ranking: Ranking, row: int, shipped_row: int, names: list[str]) -> dict[str, Any]:
    table = ranking.candidates.table
    values = zip(names, table.row(row), table.row(shipped_row), strict=True)
    return {
        "id": ranking.candidates.ids[row],
        "on_front": bool(ranking.ranks[row] == 1),
        "differences": {name: as_cell(theirs - ours) for name, theirs, ours in values},
    }
