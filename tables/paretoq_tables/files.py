"""The files that a path, a pattern, a folder or a list of those stands for."""

import glob
import os
import re
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, LimitExceeded, quote
from paretoq_tables.confinement import check_allowed
from paretoq_tables.formats.registry import BY_SUFFIX
from paretoq_tables.sheet import label_of
from paretoq_tables.sources import HeldFile

_IN_A_FOLDER = {*BY_SUFFIX, "parquet", "eval", "dat"} - {"md", "markdown"}
_MOST_FILES = 10_000


def is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def are_files(data: object) -> bool:
    several = isinstance(data, list | tuple) and bool(data) and all(map(is_file, data))
    return several or is_file(data) or isinstance(data, HeldFile)


def files_of(data: Any, notes: list[str]) -> list[str | Path]:
    """In the order given, each folder and pattern by name, and no file twice."""
    found = [file for each in ([data] if is_file(data) else data) for file in _expanded(each, notes)]
    if len(found) > _MOST_FILES:
        raise LimitExceeded(f"that is {len(found):,} files; give at most {_MOST_FILES:,}")
    return found if len(found) == 1 else list({os.path.realpath(file): file for file in found}.values())


def _expanded(given: Any, notes: list[str]) -> list[str | Path]:
    name = os.fspath(given)
    check_allowed(name)
    if name != "-" and os.path.isdir(name):  # noqa: PTH112  it does not raise for an impossible name
        inside = sorted(
            path for path in Path(name).rglob("*") if path.is_file() and not _is_hidden(path.relative_to(name))
        )
        tables = [path for path in inside if path.suffix.lower()[1:] in _IN_A_FOLDER]
        if not tables:
            raise InvalidInput(f"the folder {label_of(name)} holds no CSV, JSON, YAML, xlsx, Parquet or Inspect file")
        others = [path.name for path in inside if path not in tables]
        if others:
            notes.append(f"in {label_of(name)}, {len(others):,} other files were not read, such as {quote(others[0])}")
        return list(tables)
    if os.path.lexists(name) or not re.search(r"[*?[]", name):
        return [given if isinstance(given, str) else Path(name)]
    matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207  it takes absolute patterns too
    for match in matches:
        check_allowed(match, given_as=name)
    if not matches:
        raise InvalidInput(f"no file matches {label_of(name)}")
    return [file for match in matches for file in _expanded(Path(match), notes)]


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "~$")) for part in path.parts)
