"""What a tool gives back, cut to a size that leaves an agent room to think."""

from typing import Any, NamedTuple

from paretoq_specs import jsontext
from paretoq_specs.errors import ParetoqError, pointer_to

MOST_BYTES = 40_000
MOST_CHARACTERS = 6_000
_MOST_ITEMS = 1000
_LONGEST_STRING = 2000
_FEWEST_FIELDS = 40
_CUTS_NAMED = 20


class Reply(NamedTuple):
    """With no `content`, the text is a refusal."""

    text: str
    content: dict[str, Any] | None = None


def refusal(error: ParetoqError) -> Reply:
    further = [type(error).of([fault]).detail for fault in error.errors[1:]]
    return Reply(_shortened("\n".join([error.detail, *further, *getattr(error, "__notes__", ())])))


def reply_of(content: dict[str, Any], text: str | None = None) -> Reply:
    """With no `text`, the content's JSON is the text too."""
    most = _MOST_ITEMS
    while True:
        cuts: dict[str, int] = {}
        kept = _cut(content, most, "", cuts)
        if len(jsontext.dumps(kept)) <= MOST_BYTES or most == 1:
            break
        most //= 2
    if not cuts:
        return Reply(_shortened(text or jsontext.dumps(kept).decode()), jsontext.loads(jsontext.dumps(kept)))
    named = dict(list(cuts.items())[:_CUTS_NAMED])
    kept = {"cut": {"most_items": most, "whole_lengths": named}} | kept
    lengths = ", ".join(f"{pointer} has {length:,}" for pointer, length in named.items())
    notice = f"The structured answer is cut to {most:,} items a list; {lengths} in all"
    return Reply(f"{_shortened(text or jsontext.dumps(kept).decode())}\n{notice}", jsontext.loads(jsontext.dumps(kept)))


def _cut(value: Any, most: int, pointer: str, cuts: dict[str, int]) -> Any:
    """`cuts` gets the whole length of each part that is cut. An object keeps enough for all its named fields."""
    if isinstance(value, str):
        kept: Any = value[:_LONGEST_STRING]
    elif isinstance(value, list | tuple):
        kept = [_cut(item, most, f"{pointer}/{at}", cuts) for at, item in enumerate(value[:most])]
    elif isinstance(value, dict):
        names = list(value)[: max(most, _FEWEST_FIELDS)]
        kept = {name: _cut(value[name], most, pointer + pointer_to(name), cuts) for name in names}
    else:
        return value
    if len(kept) < len(value):
        cuts[pointer] = len(value)
    return kept


def _shortened(text: str) -> str:
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[:MOST_CHARACTERS]}\n... cut at {MOST_CHARACTERS:,} of {len(text):,} characters"
