"""What a new generation's webhooks say, if anything."""

from typing import Any

from paretoq_engine.frontiers.watch import Alerts
from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Change, Shipped
from paretoq_specs.sentences import (
    as_code,
    change_sentence,
    missing_sentence,
    regression_sentence,
    shipped_sentence,
    staleness,
)

_CHANGES_IN_TEXT = 3
_CHANGES_IN_DATA = 50


def messages_of(name: str, generation: dict[str, Any], alerts: Alerts) -> dict[str, bytes]:
    """By type of event, JSON of its text and its data."""
    stale = staleness(len(generation["stale"]), generation["candidate_count"])
    head = f"Frontier {as_code(name)}, generation {generation['generation']}{f' ({stale})' if stale else ''}: "
    data = {field: generation[field] for field in ("generation", "shipped", "hypervolume", "improvement")}
    data |= {"frontier": name, "stale_count": len(generation["stale"])}
    messages = {}
    if alerts.changes:
        changes = sorted(alerts.changes, key=lambda change: change["change"] != "left")
        listed = {"changes": changes[:_CHANGES_IN_DATA], "change_count": len(changes)}
        messages["frontier.changed"] = [head + _changes_text(changes), data | listed]
    for type, text in _shipped_texts(generation, alerts).items():
        messages[type] = [head + text, data]
    return {type: jsontext.dumps(message) for type, message in messages.items()}


def _changes_text(changes: list[dict[str, Any]]) -> str:
    told = [change_sentence(Change(**each), as_code) for each in changes[:_CHANGES_IN_TEXT]]
    others = len(changes) - len(told)
    return "; ".join(told) + (f"; and {others:,} more" if others else "")


def _shipped_texts(generation: dict[str, Any], alerts: Alerts) -> dict[str, str]:
    if not generation["shipped"]:
        return {}
    shipped = Shipped(**generation["shipped"])
    texts = {}
    if alerts.is_beaten:
        sure = f", at {generation['confidence'] * 100:g}% confidence" if generation["confidence"] else ""
        texts["frontier.shipped_beaten"] = shipped_sentence(shipped, as_code) + sure
    if alerts.regressed:
        texts["frontier.shipped_regressed"] = regression_sentence(shipped, as_code)
    if alerts.is_missing:
        texts["frontier.shipped_missing"] = missing_sentence(shipped, as_code)
    return texts
