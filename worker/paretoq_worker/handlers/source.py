"""Candidates from the files that a frontier's `source` matches, which may not lie outside the source folder."""

from pathlib import Path

from paretoq_engine.frontiers.candidates import StoredCandidate, checked_candidates
from paretoq_engine.frontiers.settings import FrontierSettings, SourceSettings
from paretoq_runtime.settings import Settings
from paretoq_specs.errors import BadInput, JobFailed, quote
from paretoq_specs.options import spelled_as_flags
from paretoq_tables.candidates import read_candidates
from paretoq_tables.options import ReadOptions


def read_source(
    source: SourceSettings, frontier: FrontierSettings, settings: Settings
) -> tuple[list[StoredCandidate], list[str]]:
    """The candidates, those of newer files last, and a line for each row that was skipped."""
    if settings.source_dir is None:
        raise _failure("this worker has no source folder; set PARETOQ_SOURCE_DIR")
    root, columns = settings.source_dir.resolve(), {name: source.columns.get(name, name) for name in frontier.names}
    how = ReadOptions(
        settings, id=source.id, where=source.where, strict=source.strict, decimal=source.decimal, sheet=source.sheet
    )
    candidates, skipped = [], []
    try:
        for modified_ms, name, path in sorted(_matches(root, source.pattern)):
            try:
                with spelled_as_flags():  # those of `frontier create`
                    found, rows = read_candidates(path, columns, how, source.measured_at)
                candidates += checked_candidates({"candidates": found}, frontier, settings, modified_ms)
            except BadInput as error:
                detail = error.detail.replace(f"{root}/", "")
                raise _failure(detail if path.name in detail else f"{name}: {detail}") from None
            if rows is not None:
                skipped += [f"{name}, {rows.sheet.place(row['index'])}: {row['reason']}" for row in rows.skipped]
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).replace(f"{root}/", "")
        raise _failure(f"the files of {quote(source.pattern)} cannot be read: {reason}") from None
    return candidates, skipped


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
