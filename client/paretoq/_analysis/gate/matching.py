"""Which candidate is set against which: two that are named, or those of a baseline's table and a challenger's."""

from pathlib import Path
from typing import NamedTuple

from paretoq._analysis.problems import Problem
from paretoq._display.phrases import listed
from paretoq_specs.errors import InvalidInput, quote, suggestion
from paretoq_specs.options import option
from paretoq_tables.shaping.agreement import Scales
from paretoq_tables.shaping.export_reducing import conditions_of
from paretoq_tables.shaping.pairs import Side
from paretoq_tables.sheet import name_key


class Pair(NamedTuple):
    baseline: Side
    challenger: Side
    group: str | None
    # Whether it is one of several candidates that were matched by their ids.
    is_matched: bool = False

    @property
    def label(self) -> str:
        """What tells it from the other pairs."""
        parts = [self.group, self.baseline.id if self.is_matched else None]
        return ", ".join(part or "(empty)" for part in parts if part is not None)


def named_pairs(problem: Problem, baseline: str, challenger: str) -> list[Pair]:
    """One for each group. A group that has only one of the two cannot pass."""
    if name_key(baseline) == name_key(challenger):
        raise InvalidInput(f"{option('baseline')} and {option('challenger')} are the same candidate; name two")
    wanted = {name_key(baseline), name_key(challenger)}
    parts = [part for part in problem.groups(problem.how.group_by) if not wanted.isdisjoint(map(name_key, _ids(part)))]
    return [
        Pair(_side(part, baseline, "baseline"), _side(part, challenger, "challenger"), part.group)
        for part in parts or [problem]
    ]


def _ids(part: Problem) -> list[str]:
    return part.rows.ids_at(part.rows.indices.tolist())


def _side(part: Problem, name: str, argument: str) -> Side:
    ids = _ids(part)
    found = [at for at, each in enumerate(ids) if name_key(each) == name_key(name)]
    if not found:
        known = suggestion(name, list(dict.fromkeys(ids))[:5000]) if ids else "none counts"
        where = "" if part.group is None else f" in the group {quote(part.group)}"
        raise part.refusal(
            f"{option(argument)}: no {part.rows.noun} that counts{where} has the id {quote(name)}; {known}"
        )
    if len(found) > 1:
        advice = f"if they are its results, add {option('candidate', part.rows.id_column)} and {option('case')}"
        raise InvalidInput(f"{option(argument)}: {len(found):,} rows have the id {quote(name)}; {advice}")
    return Side(part.rows, found[0])


def matched_pairs(old: Problem, new: Problem) -> list[Pair]:
    """Two tables of one candidate each, or of the same several."""
    for table in (old, new):
        if not len(table.rows):
            raise table.refusal(f"{table.rows.sheet.label} has no row that counts; loosen {option('where')}")
    _check_alike(old, new)
    old_parts, new_parts = ({part.group: part for part in table.groups(table.how.group_by)} for table in (old, new))
    _check_same("group", old, [str(group) for group in old_parts], new, [str(group) for group in new_parts])
    is_one_each = all(len(set(_ids(table))) == 1 and not _has_lost_a_candidate(table) for table in (old, new))
    pairs = []
    for group, old_part in old_parts.items():
        new_part = new_parts[group]
        if is_one_each:
            ids = [(_ids(old_part)[0], _ids(new_part)[0])]
        else:
            _check_same("candidate", old, _ids(old_part), new, _ids(new_part))
            ids = [(id, id) for id in _ids(old_part)]
        for old_id, new_id in ids:
            sides = _side(old_part, old_id, "baseline"), _side(new_part, new_id, "challenger")
            pairs.append(Pair(*sides, group, is_matched=not is_one_each))
    return pairs


def _has_lost_a_candidate(table: Problem) -> bool:
    data = table.rows.data
    skipped = [each["index"] for each in table.rows.skipped if each["index"] not in data.not_candidates]
    return bool(set(data.ids_at(skipped)) - set(_ids(table)))


def _check_same(noun: str, old: Problem, old_names: list[str], new: Problem, new_names: list[str]) -> None:
    for having, names, lacking, other_names in ((old, old_names, new, new_names), (new, new_names, old, old_names)):
        other_keys = set(map(name_key, other_names))
        absent = [name for name in names if name_key(name) not in other_keys]
        if absent:
            raise lacking.refusal(
                f"{lacking.rows.sheet.label} has no result for the {noun} {listed(absent)}, which "
                f"{having.rows.sheet.label} has; give both the same, or keep those to compare with {option('where')}"
            )


def _check_alike(old: Problem, new: Problem) -> None:
    labels = [table.rows.sheet.label for table in (old, new)]
    scales = Scales()
    for table, label in zip((old, new), labels, strict=True):
        scales.add(table.rows, label)
    scales.check()
    if (old.rows.cases is None) != (new.rows.cases is None):
        by_case, summary = labels if old.rows.cases else labels[::-1]
        raise InvalidInput(f"{by_case} has results by case, and {summary} only a row a candidate; give both by case")
    _check_same_scales(old, new)
    conditions = [conditions_of(table.rows) for table in (old, new)]
    if all(conditions) and conditions[0] != conditions[1] and "comparable" not in old.how.assume:
        first, second = (
            f"{label} on {' and '.join(sorted(own))}" for label, own in zip(labels, conditions, strict=True)
        )
        advice = f"compare them anyway with {option('assume', 'comparable')}"
        raise InvalidInput(f"the two were not measured alike: {first}, and {second}; {advice}")


def _check_same_scales(old: Problem, new: Problem) -> None:
    """A score of 50 in per cent would otherwise pass against a share of 0.9."""
    for at, name in enumerate(old.rows.names):
        for shares, per_cent in ((old, new), (new, old)):
            if (shares.scale(at), per_cent.scale(at)) == ((0, 1), (0, 100)) and "comparable" not in old.how.assume:
                raise InvalidInput(
                    f"{quote(name)} runs from 0 to 1 in {shares.rows.sheet.label}, and up to 100 in "
                    f"{per_cent.rows.sheet.label}; write both alike, or give {option('assume', 'comparable')}"
                )


def names_of_sides(pairs: list[Pair]) -> tuple[str, str]:
    """For people: the two ids, or where those do not tell them apart, the two files."""
    sides = pairs[0].baseline, pairs[0].challenger
    if sides[0].id != sides[1].id:
        return sides[0].id, sides[1].id
    old, new = (Path(side.rows.sheet.label).name for side in sides)
    return (old, new) if old != new else ("the baseline", "the challenger")
