"""One name typed in several ways. The column is given one spelling, so that all later steps see one name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from paretoq_specs.errors import quote
from paretoq_tables.bulk import distinct
from paretoq_tables.doubts import Doubt, assuming
from paretoq_tables.options import ReadOptions
from paretoq_tables.sheet import Sheet, name_key, tidy

# Underscores, except between digits, and markup around a name.
_DECORATION = re.compile(r"(?<!\d)_|_(?!\d)|\*\*|`|</?[a-z]{1,6}>|&nbsp;")


def loose_key(name: str) -> str:
    """Letter case, underscores, markup and a last full stop do not count here, though they may tell two names apart."""
    return _DECORATION.sub("", name_key(name)).casefold().rstrip(".")


def unify_names(sheet: Sheet, column: str, options: ReadOptions, case_column: str | None = None) -> None:
    """For candidates or groups. Spellings that differ only in spacing or Unicode form are one name.

    So are those that look alike, if no case stands under both. Otherwise that is a doubt.
    """
    at = sheet.find_or_join(column)
    _respell(sheet, at, _alike(distinct(sheet.columns[at]), name_key))
    look_alikes = _alike(distinct(sheet.columns[at]), loose_key)
    doubtful = look_alikes
    if case_column is not None:
        doubtful = _overlapping(sheet, at, look_alikes, sheet.find_or_join(case_column))
    if doubtful and options.choose(_doubt(sheet, at, doubtful)) == "different-names":
        look_alikes = [spellings for spellings in look_alikes if spellings not in doubtful]
    _respell(sheet, at, look_alikes)


def fill_in_names(sheet: Sheet, at: int, options: ReadOptions) -> None:
    """A pivot table, like a person, writes a name once and leaves the rest of its rows blank."""
    cells = sheet.columns[at]
    if len(cells) < 4 or not cells[0].strip() or cells[1].strip():
        return
    starts = [row for row, cell in enumerate(cells) if cell.strip()]
    lengths = [end - start for start, end in pairwise([*starts, len(cells)])]
    are_spreads = any(sheet.columns[other][1].startswith("(") for other in sheet.places_of(options.asked))
    if len(starts) > 1 and min(lengths) > 1 and not are_spreads and at not in sheet.places_of(options.asked):
        sheet.columns[at] = [cells[start] for start, length in zip(starts, lengths, strict=True) for _ in range(length)]


def unify_cases(sheet: Sheet, column: str, candidate_column: str) -> None:
    """Cases that look alike are one, unless a candidate ran both: a test may well be about spacing or capitals."""
    at = sheet.find_or_join(column)
    look_alikes = _alike(distinct(sheet.columns[at]), loose_key)
    both_run = _overlapping(sheet, at, look_alikes, sheet.find_or_join(candidate_column))
    _respell(sheet, at, [spellings for spellings in look_alikes if spellings not in both_run])


def _alike(names: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    """The sets of two or more names that share a key."""
    by_key = defaultdict(list)
    for name in names:
        by_key[key(name)].append(name)
    return sorted(sorted(spellings) for spellings in by_key.values() if len(spellings) > 1)


def _overlapping(sheet: Sheet, at: int, sets: list[list[str]], other_at: int) -> list[list[str]]:
    """The sets in which two spellings stand beside the same cell of another column."""
    beside: dict[str, set[str]] = {name: set() for spellings in sets for name in spellings}
    if beside:
        for name, other in zip(sheet.columns[at], sheet.columns[other_at], strict=True):
            if name in beside:
                beside[name].add(tidy(other))
    overlapping = []
    for spellings in sets:
        uses = Counter(other for name in spellings for other in beside[name])
        if max(uses.values()) > 1:
            overlapping.append(spellings)
    return overlapping


def _respell(sheet: Sheet, at: int, sets: list[list[str]]) -> None:
    """Each set takes its most frequent spelling; of equals, the first in the table."""
    if not sets:
        return
    uses = Counter(sheet.columns[at])
    rank = {name: place for place, (name, _) in enumerate(uses.most_common())}
    usual = {name: min(spellings, key=rank.__getitem__) for spellings in sets for name in spellings}
    sheet.columns[at] = [usual.get(name, name) for name in sheet.columns[at]]


def _doubt(sheet: Sheet, at: int, sets: list[list[str]]) -> Doubt:
    cells = sheet.columns[at]
    first_row, second_row = sorted(map(cells.index, sets[0]))[:2]
    fact = f"{quote(cells[second_row])} looks like {quote(cells[first_row])} ({sheet.place(first_row)})"
    if len(sets) > 1:
        fact += f", and {len(sets) - 1:,} more names have such a twin"
    return Doubt(
        sheet.fault(second_row, at, fact).detail,
        assuming("different-names", "as two names"),
        assuming("same-names", "as one name"),
    )
