"""Intervals and verdicts in plain words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from paretoq._display.blocks import Block, Listing
from paretoq._display.phrases import headers_of, in_unit, name_of, with_gaps_noted
from paretoq_engine.tools.tool import Output
from paretoq_specs.digits import Figure, amount, told_apart
from paretoq_specs.options import option
from paretoq_tables.shaping.selection import Selection

_WORDS = {"on_front": "on the front", "undecided": "undecided", "beaten": "beaten"}
_OPEN_SHOWN = 10
_MOST_DIGITS = 17


def percent(confidence: float) -> str:
    return f"{confidence * 100:g}%"


def _ends(interval: Sequence[float | None]) -> list[str]:
    return told_apart(["" if end is None else Figure(end, 3) for end in interval])


def span(interval: Sequence[float | None]) -> str:
    low, high = _ends(interval)
    if low and high:
        return f"{low} to {high}"
    if low:
        return f"{low} or more"
    return f"{high} or less" if high else "unbounded"


def with_interval(value: float, interval: Sequence[float | None], unit: str | None) -> Figure:
    """It has the digits that it takes not to seem outside its interval. One with no width is left out."""
    low, high = interval
    if low == high == value:
        return in_unit(Figure(value, 4), unit)
    shown_low, shown_high = _ends(interval)
    least = float(shown_low or "-inf")
    most = float(shown_high or "inf")
    digits = next((each for each in range(4, _MOST_DIGITS) if least <= float(amount(value, each)) <= most), 4)
    return in_unit(Figure(value, digits), unit) + f" ({span(interval)})"


def verdict_of(entry: Mapping[str, Any]) -> str:
    return f"beaten by {entry['beaten_by']}" if entry["verdict"] == "beaten" else _WORDS[entry["verdict"]]


def outlook(more_cases: int | None, is_clustered: bool) -> str:
    if more_cases is None:
        return f"More cases are unlikely to settle it; {option('epsilon')} says what difference does not matter"
    where = " in new clusters" if is_clustered else ""
    return f"If the gap is real, about {more_cases:,} more cases{where} would settle it"


def verdict_blocks(rows: Selection, output: Output, confidence: float, titled: Callable[[str], str]) -> Iterator[Block]:
    entries = output["candidates"]
    kinds = list(_WORDS)
    counts = Counter(entry["verdict"] for entry in entries)
    order = sorted(
        range(len(entries)), key=lambda at: (kinds.index(entries[at]["verdict"]), -entries[at]["front_share"])
    )

    def line(at: int) -> list[str]:
        entry = entries[at]
        cells = [
            with_interval(value, [value, value] if name in output["constant"] else interval, rows.unit_names.get(name))
            for name, value, interval in zip(rows.names, entry["estimates"], entry["intervals"], strict=True)
        ]
        return [name_of(rows, at), *with_gaps_noted(cells, rows, at), f"{entry['count']:,}", verdict_of(entry)]

    tally = ", ".join(f"{counts[kind]:,} {word}" for kind, word in _WORDS.items() if counts[kind])
    yield Listing(
        [*headers_of(rows), "cases", "verdict"], order, line, titled(f"At {percent(confidence)} confidence: {tally}")
    )
    for at in [at for at in order if "open" in entries[at]][:_OPEN_SHOWN]:
        prospect = outlook(entries[at]["open"]["more_cases"], output["clustered"])
        yield f"{name_of(rows, at)}: {entries[at]['reason']}. {prospect}"
    for at, name in enumerate(rows.names):
        unseen = sorted(filter(None, (entry["largest_unseen"][at] for entry in entries)))
        if unseen:
            sizes = " to ".join(dict.fromkeys([amount(unseen[0], 3), amount(unseen[-1], 3)]))
            yield unseen_note(name, f"{sizes}, by candidate", output["clustered"])
    yield from assumptions(output, len(entries))


def unseen_note(name: str, largest: str, is_clustered: bool) -> str:
    unseen = "clusters with a mean" if is_clustered else "cases"
    return f"{name} allows for unseen {unseen} of up to {largest}. If one could be larger, give {option('cap')}"


def assumptions(output: Output, candidate_count: int) -> Iterator[str]:
    for name in output["constant"]:
        yield f"{name} never varies within a candidate, so it was taken to have no noise"
    if not output["paired"] and candidate_count > 1:
        yield f"The results were taken as independent. If a column names each one's test, give it as {option('case')}"
