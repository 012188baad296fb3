"""Candidates from the files that a frontier's `source` matches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.frontiers.candidates import Candidates, checked_candidates
from paretoq_engine.frontiers.front_of_values import front_of
from paretoq_engine.frontiers.settings import FrontierSettings, SourceSettings
from paretoq_specs import jsontext
from paretoq_specs.cells import Cell
from paretoq_specs.errors import BadInput, InvalidInput, quote
from paretoq_specs.limits import Limits
from paretoq_specs.options import option, spelled_as
from paretoq_specs.times import stamp
from paretoq_tables.doubts import Decision, Doubt, Doubts, settled
from paretoq_tables.for_frontiers.candidates import ReadCandidates, frontier_decision
from paretoq_tables.for_frontiers.files import FileReader, in_kept_units
from paretoq_tables.for_frontiers.units import KeptUnits
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.agreement import Scales
from paretoq_tables.shaping.export_reducing import conditions_of
from paretoq_worker.handlers.source_folder import SourceFile, matching, source_failure


@dataclass
class Sourced:
    """Each file's name and candidates, newer files last; a line for each skipped row; and the reader's warnings.

    `failures` is by id, where the newest file to name a candidate has no values for it: that file's time, and why.
    """

    files: list[str] = field(default_factory=list)
    candidates: list[Candidates] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    failures: dict[str, tuple[str, str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    # What the files say that they were measured on, each with the name of a file that does.
    tasks: dict[str, str] = field(default_factory=dict)

    def add(self, name: str, modified_at: str, candidates: Candidates, read: ReadCandidates, root: Path) -> None:
        self.files.append(name)
        self.candidates.append(candidates)
        self.units |= read.units
        for id in self.failures.keys() & candidates.ids:
            del self.failures[id]
        self.failures |= {id: (modified_at, f"{name}, {why}"[:1000]) for id, why in read.failures.items()}
        if not read.candidates:
            self.warnings.append(f"{name} has no usable row")
        if read.rows is not None:
            self.tasks |= dict.fromkeys(conditions_of(read.rows), name)
            notes = [*read.rows.sheet.notes, *read.rows.warnings]
            self.warnings += [_about(name, note, root) for note in notes]
            sheet = read.rows.data.sheet
            self.skipped += [f"{name}, {sheet.place(row['index'])}: {row['reason']}" for row in read.rows.skipped]

    def marked(self, candidates: Candidates) -> Candidates:
        """Those that go on with values from before their failure are marked as stale."""
        lines = list(candidates.lines) if self.failures else candidates.lines
        for id, (when, reason) in self.failures.items():
            row = candidates.row_of(id)
            if row is not None and candidates[row]["measured_at"] <= when:
                [lines[row]] = jsontext.lines([candidates[row] | {"stale": reason}])
        return replace(candidates, lines=lines)

    def gone(self, files_before: list[str]) -> list[str]:
        gone = sorted(set(files_before) - set(self.files)) if self.files else []
        return [f"{name} has gone since the last generation, and its rows with it" for name in gone]


def reader_of(source: SourceSettings, price: float | None, limits: Limits) -> FileReader:
    options = ReadOptions(limits, cost_per_1k_tokens=price, **source.reading)
    return FileReader(options, source.columns, source.measured_at, tests_for_every_file=options.where)


def read_source(
    root: Path,
    frontier: FrontierSettings,
    limits: Limits,
    stored: Sequence[Candidates],
    units: KeptUnits,
    earlier_tasks: Sequence[str],
) -> Sourced:
    """A doubt that matters fails the run. `stored` are the candidates that the source's will stand beside."""
    source = frontier.source
    assert source is not None
    reader = reader_of(source, frontier.price, limits)

    def attempt(doubts: Doubts) -> Sourced:
        sourced = _read_files(root, matching(root, source.pattern), frontier, reader, units, doubts)
        if "comparable" not in reader.options.assume:
            _require_one_task(sourced.tasks, earlier_tasks)
        return sourced

    def decision(read: Sourced, doubt: Doubt) -> Decision:
        values = _values_of(read.candidates)
        return frontier_decision(values, doubt, lambda: front_of(_values_of(stored) | values, frontier.criteria.signs))

    try:
        with spelled_as("flags"):  # those of `frontier create`
            read = settled(attempt, decision)
    except BadInput as error:
        raise source_failure(error.detail.replace(f"{root}/", "")) from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).replace(f"{root}/", "")
        raise source_failure(f"the files of {quote(source.pattern)} cannot be read: {reason}") from None
    if not any(read.candidates):
        cause = next(iter([*read.skipped, *read.warnings]))
        raise source_failure(
            f"the files of {quote(source.pattern)} have no usable row, so the last generation stands: {cause}"
        )
    return read


def _read_files(
    root: Path,
    files: list[SourceFile],
    frontier: FrontierSettings,
    reader: FileReader,
    units: KeptUnits,
    doubts: Doubts,
) -> Sourced:
    sourced = Sourced()
    scales = Scales()
    for file in files:
        with _naming(file, root):
            read = reader.read(file.path, frontier, doubts)
        if read.rows is not None:
            scales.add(read.rows, file.name)
        scales.check()
        with _naming(file, root):
            read = in_kept_units(read, frontier, units)
            reader.check_tests(read)
            checked = checked_candidates(
                {"candidates": read.candidates}, frontier, reader.options.limits, file.modified_ms
            )
        if checked and units.samples is None:  # the later files are held to this one
            samples = zip(frontier.names, (column.doubles.tolist() for column in checked.table.columns), strict=True)
            units = KeptUnits({**read.units, **units.units}, dict(samples))
        sourced.add(file.name, stamp(file.modified_ms), checked, read, root)
    sourced.warnings += [remark.replace(f"{root}/", "") for remark in doubts.remarks]
    sourced.warnings = list(dict.fromkeys(sourced.warnings))
    return sourced


def _require_one_task(tasks: dict[str, str], earlier_tasks: Sequence[str]) -> None:
    """Among tonight's files, and beside the generation before."""
    compare_anyway = f"compare them with {option('assume', 'comparable')}"
    if len(tasks) > 1:
        first, second = [f"{name} on {task}" for task, name in tasks.items()][:2]
        advice = f"keep one with {option('where')}, or {compare_anyway}"
        raise InvalidInput(f"the files were not measured alike: {first}, and {second}; {advice}")
    for task, name in tasks.items():
        if earlier_tasks and task not in earlier_tasks:
            advice = f"give it a frontier of its own, or {compare_anyway}"
            raise InvalidInput(f"{name} was measured on {task}, and the frontier on {earlier_tasks[0]}; {advice}")


@contextmanager
def _naming(file: SourceFile, root: Path) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise InvalidInput(_about(file.name, error.detail, root)) from None


def _values_of(parts: Sequence[Candidates]) -> dict[str, list[Cell]]:
    """By id. A later part goes before an earlier."""
    return {id: list(map(as_cell, part.table.row(row))) for part in parts for row, id in enumerate(part.ids)}


def _about(name: str, message: str, root: Path) -> str:
    """It names the file, and not the worker's folders."""
    message = message.replace(f"{root}/", "")
    return message if Path(name).name in message else f"{name}: {message}"
