"""Keeps the reader inside some folders, for a caller who may not read all that the process can."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from paretoq_specs.errors import InvalidInput
from paretoq_tables.sheet import label_of

_ROOTS: ContextVar[Sequence[Path] | None] = ContextVar("roots", default=None)


@contextmanager
def confined_to(roots: Sequence[Path]) -> Iterator[None]:
    """`roots` have no links in them."""
    token = _ROOTS.set(roots)
    try:
        yield
    finally:
        _ROOTS.reset(token)


def check_allowed(path: str | Path, given_as: str | None = None) -> None:
    """The refusal is the same whether or not such a file exists. A pattern's match is named by its pattern."""
    roots = _ROOTS.get()
    if roots is None:
        return
    label = label_of(given_as or path)
    if path == "-" or "\0" in str(path):
        raise InvalidInput(f"{label} is not a file; give a file's path, or the rows themselves")
    target = Path(os.path.realpath(path))
    if not any(map(target.is_relative_to, roots)):
        folders = ", ".join(map(label_of, roots))
        raise InvalidInput(f"{label} leads outside the folders that may be read, which are {folders}")
    if os.path.lexists(target) and not (target.is_file() or target.is_dir()):
        raise InvalidInput(f"{label} is not a regular file")
