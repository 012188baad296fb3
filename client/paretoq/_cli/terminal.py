"""All that the commands print. A user's text is shown, and never acted on by the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from paretoq_specs.errors import InvalidInput, printable

Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="The service to use. By default, PARETOQ_URL.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]

_LONGEST_UNBROKEN = 32
_NUMBER = re.compile(r"[-+]?[0-9.][-+0-9.,/e%]*|Infinity|-?")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BEYOND_ASCII = re.compile("[^\x00-\x7e]")


def say(text: str) -> None:
    print(printable(text))


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    """One line. `value` may be a wire model."""
    from paretoq_specs import jsontext

    dump = getattr(value, "model_dump", None)
    text = jsontext.dumps(dump(mode="json", exclude_unset=True) if dump else value).decode()
    escaped = _UNSAFE_IN_JSON if sys.stdout.encoding == "utf-8" else _BEYOND_ASCII
    print(text if text.isascii() and "\x7f" not in text else escaped.sub(lambda m: json.dumps(m[0])[1:-1], text))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], title: str | None = None) -> None:
    """Numbers are set to the right. Nothing is cut: a narrow terminal wraps, and a pipe gets whole lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[printable(cell) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, header in enumerate(headers):
        numeric = all(_NUMBER.fullmatch(row[at]) for row in cells)
        # The first column names the rows, and a name that is broken over two lines cannot be copied.
        whole = at == 0 and max((len(row[0]) for row in cells), default=0) <= _LONGEST_UNBROKEN
        table.add_column(
            Text(printable(header)), justify="right" if numeric else "left", overflow="fold", no_wrap=whole
        )
    for row in cells:
        table.add_row(*map(Text, row))
    if title:
        say(title)
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


@contextmanager
def progress(description: str) -> Iterator[Callable[[float], None]]:
    """A bar on standard error, where that is a terminal. It pulses until it is first given a share."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(printable(description), total=None)
        yield lambda done: bar.update(task, total=1, completed=done)


def read_bytes(file: str) -> bytes:
    """A file's content, or for `-` that of standard input."""
    try:
        return sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    except OSError as error:
        raise InvalidInput(f"cannot read {file}: {error.strerror}") from None


def write_bytes(file: Path, content: bytes) -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise InvalidInput(f"cannot write {file}: {error.strerror}") from None
