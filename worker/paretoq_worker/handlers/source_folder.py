"""The files that a source's pattern matches. None may lie outside its owner's folder."""

from dataclasses import dataclass
from pathlib import Path

from paretoq_runtime.settings import Settings
from paretoq_specs.errors import JobFailed, quote


@dataclass(frozen=True, order=True)
class SourceFile:
    """`name` is its path from the owner's folder."""

    modified_ms: int
    name: str
    path: Path


def source_failure(message: str) -> JobFailed:
    return JobFailed(message, "source_error")


def folder_of(owner: str, settings: Settings, has_several_owners: bool) -> Path:
    if settings.source_dir is None:
        raise source_failure("this worker has no source folder; set PARETOQ_SOURCE_DIR")
    if not has_several_owners:
        return settings.source_dir.resolve()
    if owner in (".", "..") or Path(owner).name != owner:
        raise source_failure(f"the owner {quote(owner)} has no source folder, because no folder can have that name")
    folder = settings.source_dir / owner
    if not folder.is_dir():
        raise source_failure(
            f"with several owners, each reads only its own subfolder of PARETOQ_SOURCE_DIR; make {quote(owner)} there"
        )
    return folder.resolve()


def matching(folder: Path, pattern: str) -> list[SourceFile]:
    """Oldest first."""
    files = []
    for path in folder.glob(pattern):
        name = str(path.relative_to(folder))
        target = path.resolve()
        if not target.is_relative_to(folder):
            shown = name if path.parent.resolve().is_relative_to(folder) else pattern  # a name out there is not theirs
            raise source_failure(f"{quote(shown)} is a link that leads out of the source folder")
        if target.is_file():
            files.append(SourceFile(target.stat().st_mtime_ns // 1_000_000, name, target))
        elif not target.is_dir():
            raise source_failure(f"{quote(name)} is not a regular file")
    if not files:
        raise source_failure(f"no file in the source folder matches {quote(pattern)}")
    return sorted(files)
