"""An answer as a file, in which text stays text and never becomes a formula."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from paretoq_specs.errors import InvalidInput, printable
from paretoq_tables.files import are_files, files_of
from paretoq_tables.formats.registry import BY_SUFFIX

TABLE_SUFFIXES = [f".{suffix}" for suffix, format in BY_SUFFIX.items() if format.write]


def check_destination(path: Path, inputs: Iterable[object], suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
    """Refuse before the work is done, not after."""
    name = printable(str(path))
    if path.suffix.lower() not in suffixes:
        raise InvalidInput(f"cannot write {name}: end the name in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise InvalidInput(f"cannot write {name}: there is no such folder; create it first")
    files = [Path(file) for each in inputs if are_files(each) and path.exists() for file in files_of(each, [])]
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise InvalidInput(f"writing {name} would overwrite the input; choose another name")


def write_table(path: Path, headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    write = BY_SUFFIX[path.suffix.lower()[1:]].write
    assert write is not None
    with writing(path):
        write(path, headers, rows)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInput(f"cannot write {printable(str(path))}: {error.strerror}") from None
