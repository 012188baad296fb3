"""What differs between two of a frontier's generations."""

from collections.abc import Iterable

from paretoq_engine.exact.numbers import exact
from paretoq_specs.cells import Cell
from paretoq_specs.frontier_models import Change, Generation, GenerationDiff, volumes_overlap


def changes_to(ids: set[str], generation: Generation) -> list[Change]:
    """Each with the generation's number."""
    own = (change for change in generation.changes if change.id in ids)
    return [change.model_copy(update={"generation": generation.generation}) for change in own]


def diff_of(old: Generation, new: Generation, explained: Iterable[Change]) -> GenerationDiff:
    """`explained` has the latest change of each candidate that entered or left, where one is known."""
    before, after = ({each.id: each.values for each in generation.solutions} for generation in (old, new))
    changes = {
        id: Change(
            id=id, change="left" if id in before else "entered", reason="unknown", old=before.get(id), new=after.get(id)
        )
        for id in [*sorted(after.keys() - before.keys()), *sorted(before.keys() - after.keys())]
    }
    changes |= {change.id: change for change in explained}
    starts = {id: each.new for id, each in changes.items() if each.new} | before
    comparable = (
        old.reference == new.reference and old.hypervolume and not volumes_overlap(new.hypervolume, new.interval, old)
    )
    improvement = min(new.hypervolume / old.hypervolume - 1, 1e300) if comparable else None
    outside = {*old.outside_reference, *new.outside_reference}
    if not improvement and any(before.get(id) != after.get(id) for id in outside):  # which the volume cannot see
        improvement = None
    return GenerationDiff(
        old=old.generation,
        new=new.generation,
        changes=list(changes.values()),
        moved=[
            {"id": id, "old": starts[id], "new": after[id]}
            for id in sorted(after)
            if _exactly(starts[id]) != _exactly(after[id])
        ],
        hypervolumes=(old.hypervolume, new.hypervolume),
        improvement=improvement,
        shipped=(old.shipped, new.shipped),
    )


def _exactly(values: dict[str, Cell]) -> object:
    return {name: exact(cell) for name, cell in values.items()}
