"""What a generation says, in words. The commands and the webhooks' texts share them; `name` sets off a user's text."""

from collections.abc import Callable
from fractions import Fraction

from paretoq_specs.cells import Cell
from paretoq_specs.digits import amounts, signed
from paretoq_specs.errors import printable
from paretoq_specs.frontier_models import Change, Rival, Shipped

Name = Callable[[str], str]

_RIVALS_SHOWN = 3
_UNBEATEN = {
    "on_front": "is on the front",
    "undecided": "is undecided: its differences from the others may be noise",
    "absent": "is not among the candidates",
}


def as_code(text: str, most: int = 80) -> str:
    """Text that a chat tool shows as it is: no mention, link or emphasis can start in it."""
    short = printable(text if len(text) <= most else text[: most - 3] + "...")
    return "`" + short.translate(str.maketrans("`<>", "'\u2039\u203a")) + "`"


def change_sentence(change: Change, name: Name) -> str:
    text = f"{name(change.id)} {_what_happened(change, name)}"
    if change.reason in ("improved", "worsened"):
        text += f" ({moves(change.old or {}, change.new or {}, name)})"
    if change.beyond_noise is False:
        text += "; this may be noise"
    return text


def _what_happened(change: Change, name: Name) -> str:
    rival = change.by and name(change.by)
    if (change.reason == "improved" and change.was_trimmed) or (change.reason == "uncovered" and not rival):
        return "is no longer trimmed"
    by_reason = {
        "new": "is new on the front",
        "improved": "improved, and entered the front",
        "uncovered": f"entered the front: {rival}, which beat it, went or got worse",
        "beaten": f"left the front: {rival} beats it",
        "worsened": f"got worse, and left the front: {rival} beats it",
        "removed": "left the front: it is no longer among the candidates",
        "aged_out": "left the front: its values are too old to count",
        "trimmed": "is still on the front, but was trimmed from the solutions",
    }
    return by_reason.get(change.reason, f"{change.change} the front")


def moves(old: dict[str, Cell], new: dict[str, Cell], name: Name) -> str:
    moved = [each for each in new if each in old and Fraction(str(old[each])) != Fraction(str(new[each]))]
    return ", ".join(f"{name(each)} {_move(old[each], new[each])}" for each in moved)


def _move(old: Cell, new: Cell) -> str:
    return " to ".join(amounts([old, new]))


def shipped_sentence(shipped: Shipped, name: Name) -> str:
    who = f"The shipped {name(shipped.id)}"
    if shipped.status != "beaten":
        return f"{who} {_UNBEATEN[shipped.status]}"
    rivals = [_rival_phrase(rival, name) for rival in shipped.beaten_by[:_RIVALS_SHOWN]]
    more = shipped.beaten_by_count - len(rivals)
    return f"{who} is beaten by {', '.join(rivals)}" + (f" and {more:,} more" if more else "")


def _rival_phrase(rival: Rival, name: Name) -> str:
    gaps = [f"{name(criterion)} {signed(gap)}" for criterion, gap in rival.differences.items() if Fraction(str(gap))]
    return f"{name(rival.id)} ({', '.join(gaps)})"


def regression_sentence(shipped: Shipped, name: Name) -> str:
    falls = (f"{name(each.criterion)} {_move(each.old, each.new)}" for each in shipped.regressions)
    return f"The shipped {name(shipped.id)} is worse than when it was shipped: {', '.join(falls)}"


def missing_sentence(shipped: Shipped, name: Name) -> str:
    causes = {
        "absent": "it is not among the candidates",
        "stale": "its latest evaluation failed, so its values are stale",
        "too_old": "its values are too old to count",
    }
    return f"The shipped {name(shipped.id)} is missing: {causes[shipped.missing or 'absent']}"


def shipped_sentences(shipped: Shipped, name: Name) -> list[str]:
    """All that there is to say of it, the worst first."""
    sentences = [missing_sentence(shipped, name)] if shipped.missing else []
    if shipped.regressions:
        sentences.append(regression_sentence(shipped, name))
    if shipped.status != "absent" or not shipped.missing:
        sentences.append(shipped_sentence(shipped, name))
    return sentences


def staleness(stale_count: int, candidate_count: int) -> str:
    """Empty if there is none."""
    if not stale_count:
        return ""
    if stale_count == candidate_count:
        return "all values are stale"
    return f"the values of {stale_count:,} of {candidate_count:,} candidates are stale"
