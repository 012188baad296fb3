"""What a new generation's webhooks say, if anything."""

from typing import Any

from paretoq_specs import jsontext
from paretoq_specs.frontier_models import Change, Generation, Shipped
from paretoq_specs.sentences import as_code, change_sentence, shipped_sentence

_IN_TEXT, _IN_DATA = 3, 50


def news_of(name: str, generation: dict[str, Any], previous: Generation | None) -> dict[str, bytes]:
    """By type of event, JSON of its text and its data."""
    head = f"Frontier {as_code(name)}, generation {generation['generation']}: "
    data = {
        "frontier": name,
        **{field: generation[field] for field in ("generation", "shipped", "hypervolume", "improvement")},
    }
    stale = f". Stale values: {len(generation['stale']):,}" if generation["stale"] else ""
    news = {}
    # Trimming and noise move solutions in and out every night.
    if changes := sorted(filter(_is_news, generation["changes"]), key=lambda change: change["change"] != "left"):
        told = "; ".join(change_sentence(Change(**each), as_code) for each in changes[:_IN_TEXT])
        more = f"; and {len(changes) - _IN_TEXT:,} more" if changes[_IN_TEXT:] else ""
        news["frontier.changed"] = jsontext.dumps(
            [head + told + more + stale, data | {"changes": changes[:_IN_DATA], "change_count": len(changes)}]
        )
    shipped, before = generation["shipped"] and Shipped(**generation["shipped"]), previous and previous.shipped
    if shipped and shipped.status == "beaten" and not (before and (before.id, before.status) == (shipped.id, "beaten")):
        sure = f", at {generation['confidence'] * 100:g}% confidence" if generation["confidence"] else ""
        news["frontier.shipped_beaten"] = jsontext.dumps(
            [head + shipped_sentence(shipped, as_code) + sure + stale, data]
        )
    return news


def _is_news(change: dict[str, Any]) -> bool:
    only_trimming = change["reason"] == "trimmed" or change.get("was_trimmed", False)
    return change.get("beyond_noise", True) and not only_trimming
