"""All that the commands print. A user's text is shown, and never acted on by the terminal."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paretoq._display.blocks import Block, Listing
from paretoq._display.text import write_blocks
from paretoq_specs.errors import InvalidInput, printable

if TYPE_CHECKING:
    from paretoq_specs.models import Job

Priority = Annotated[int | None, typer.Option(help="Of your own work, higher goes first (0).")]
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="The service to use. By default, PARETOQ_URL.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]

_ON_TERMINAL = 50
_IN_PIPE = 1000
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
    if not text.isascii() or "\x7f" in text:
        text = escaped.sub(lambda found: json.dumps(found[0]).strip('"'), text)
    print(text)


def print_either(json: bool, value: object, text: str) -> None:
    if json:
        print_json(value)
    else:
        say(text)


def print_listing(
    json: bool, name: str, models: Sequence[Any], headers: Sequence[str], rows: Sequence[Sequence[str]], if_none: str
) -> None:
    if json:
        print_json({name: [each.model_dump(mode="json") for each in models]})
    elif rows:
        print_table(headers, rows)
    else:
        say(if_none)


def print_blocks(blocks: Iterable[Block]) -> None:
    write_blocks(blocks, sys.stdout, _ON_TERMINAL if sys.stdout.isatty() else _IN_PIPE, "--output FILE.csv")


def print_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print_blocks([Listing(headers, rows, most=len(rows))])


@contextmanager
def stages() -> Iterator[Callable[[str, float | None], None]]:
    """A bar on standard error, where that is a terminal, told a stage and the share done, or None to pulse."""
    if not sys.stderr.isatty():
        yield lambda _, __: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def show(stage: str, done: float | None) -> None:
            if not bar.tasks or bar.tasks[0].description != printable(stage):
                for earlier in bar.task_ids:
                    bar.remove_task(earlier)
                bar.add_task(printable(stage), total=None)
            if done is not None:
                bar.update(bar.task_ids[0], total=1, completed=done)

        yield show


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


def waiting_phrase(job: "Job") -> str:
    return {
        "worker": "a worker that serves its queue",
        "slot": "a free slot",
        "earlier_jobs": f"{job.ahead or 0:,} of your earlier jobs",
        "storage": "room in Redis for its result",
    }.get(job.waiting_for or "", "its turn")
