"""Candidates from the files that a frontier's `source` matches, which may not lie outside the source folder."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from paretoq_engine.exact.numbers import as_cell
from paretoq_engine.frontiers.candidates import Candidates, checked_candidates
from paretoq_engine.frontiers.readings import front_of
from paretoq_engine.frontiers.settings import FrontierSettings, SourceSettings
from paretoq_engine.measures.criteria import Criteria
from paretoq_runtime.settings import Settings
from paretoq_specs import jsontext
from paretoq_specs.cells import Cell
from paretoq_specs.errors import BadInput, InvalidInput, JobFailed, quote
from paretoq_specs.limits import Limits
from paretoq_specs.options import option, spelled_as_flags
from paretoq_specs.times import stamp
from paretoq_tables.candidates import ReadCandidates, frontier_decision, read_candidates
from paretoq_tables.doubts import Decision, Doubt, Doubts, settled
from paretoq_tables.options import ReadOptions
from paretoq_tables.shaping.agreement import Scales
from paretoq_tables.shaping.export_reducing import conditions_of
from paretoq_tables.shaping.shaped import Criterion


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

    def add(self, name: str, modified_at: str, candidates: Candidates, read: ReadCandidates, root: Path) -> None:
        self.files.append(name)
        self.candidates.append(candidates)
        for id in candidates.ids if self.failures else ():
            self.failures.pop(id, None)
        self.failures |= {id: (modified_at, f"{name}, {why}"[:1000]) for id, why in read.failures.items()}
        if not read.candidates:
            self.warnings.append(f"{name} has no usable row")
        if read.rows is not None:
            notes = [*read.rows.sheet.notes, *read.rows.warnings]
            self.warnings += [_about(name, note, root) for note in notes]
            sheet = read.rows.data.sheet
            self.skipped += [f"{name}, {sheet.place(row['index'])}: {row['reason']}" for row in read.rows.skipped]

    def marked(self, candidates: Candidates) -> Candidates:
        """Those that go on with values from before their failure are marked as stale."""
        lines = list(candidates.lines) if self.failures else candidates.lines
        for id, (when, reason) in self.failures.items():
            if (row := candidates.row_of(id)) is not None and candidates[row]["measured_at"] <= when:
                [lines[row]] = jsontext.lines([candidates[row] | {"stale": reason}])
        return replace(candidates, lines=lines)

    def gone(self, files_before: list[str]) -> list[str]:
        gone = sorted(set(files_before) - set(self.files)) if self.files else []
        return [f"{name} has gone since the last generation, and its rows with it" for name in gone]


def options_of(source: SourceSettings, price: float | None, limits: Limits, needs_cases: bool) -> ReadOptions:
    return ReadOptions(limits, cost_per_1k_tokens=price, needs_cases=needs_cases, **source.reading)


def criteria_in(source: SourceSettings, criteria: Criteria) -> dict[str, Criterion]:
    """By criterion: its column in the files, and its sign."""
    names = map(str, criteria.names)
    return {name: (source.columns.get(name, name), sign) for name, sign in zip(names, criteria.signs, strict=True)}


def read_source(
    source: SourceSettings, frontier: FrontierSettings, settings: Settings, stored: Sequence[Candidates]
) -> Sourced:
    """A doubt that matters fails the run. `stored` are the candidates that the source's will stand beside."""
    if settings.source_dir is None:
        raise _failure("this worker has no source folder; set PARETOQ_SOURCE_DIR")
    root = settings.source_dir.resolve()
    how = options_of(source, frontier.price, settings, needs_cases=bool(frontier.confidence))

    def attempt(doubts: Doubts) -> Sourced:
        return _read_files(root, source, frontier, replace(how, doubts=doubts))

    def decision(read: Sourced, doubt: Doubt) -> Decision:
        values = _values_of(read.candidates)
        return frontier_decision(values, doubt, lambda: front_of(_values_of(stored) | values, frontier.criteria.signs))

    try:
        with spelled_as_flags():  # those of `frontier create`
            read = settled(attempt, decision)
    except BadInput as error:
        raise _failure(error.detail.replace(f"{root}/", "")) from None
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).replace(f"{root}/", "")
        raise _failure(f"the files of {quote(source.pattern)} cannot be read: {reason}") from None
    if not any(read.candidates):
        cause = next(iter([*read.skipped, *read.warnings]))
        raise _failure(
            f"the files of {quote(source.pattern)} have no usable row, so the last generation stands: {cause}"
        )
    return read


def _read_files(root: Path, source: SourceSettings, frontier: FrontierSettings, how: ReadOptions) -> Sourced:
    sourced = Sourced()
    scales = Scales()
    tasks: dict[str, str] = {}
    for modified_ms, name, path in sorted(_matches(root, source.pattern)):
        try:
            read = read_candidates(path, criteria_in(source, frontier.criteria), how, source.measured_at)
            checked = checked_candidates({"candidates": read.candidates}, frontier, how.limits, modified_ms)
        except BadInput as error:
            raise InvalidInput(_about(name, error.detail, root)) from None
        sourced.add(name, stamp(modified_ms), checked, read, root)
        if read.rows is not None:
            scales.add(read.rows, name)
            tasks |= dict.fromkeys(conditions_of(read.rows), name)
    for clash in scales.clashes():
        raise InvalidInput(clash)
    if len(tasks) > 1 and "comparable" not in how.assume:
        first, second = [f"{name} on {condition}" for condition, name in tasks.items()][:2]
        mend = f"keep one with {option('where')}, or compare them with {option('assume', 'comparable')}"
        raise InvalidInput(f"the files were not measured alike: {first}, and {second}; {mend}")
    sourced.warnings += [remark.replace(f"{root}/", "") for remark in how.doubts.remarks]
    sourced.warnings = list(dict.fromkeys(sourced.warnings))
    return sourced


def _values_of(parts: Sequence[Candidates]) -> dict[str, list[Cell]]:
    """By id. A later part goes before an earlier."""
    return {id: list(map(as_cell, part.table.row(row))) for part in parts for row, id in enumerate(part.ids)}


def _about(name: str, message: str, root: Path) -> str:
    """It names the file, and not the worker's folders."""
    message = message.replace(f"{root}/", "")
    return message if Path(name).name in message else f"{name}: {message}"


def _matches(root: Path, pattern: str) -> list[tuple[int, str, Path]]:
    matches = []
    for path in root.glob(pattern):
        name, target = str(path.relative_to(root)), path.resolve()
        if not target.is_relative_to(root):
            raise _failure(f"{quote(name)} is a link that leads out of the source folder")
        if not target.is_dir():
            if not target.is_file():
                raise _failure(f"{quote(name)} is not a regular file")
            matches.append((target.stat().st_mtime_ns // 1_000_000, name, target))
    if not matches:
        raise _failure(f"no file in the source folder matches {quote(pattern)}")
    return matches


def _failure(message: str) -> JobFailed:
    return JobFailed(message, "source_error")
