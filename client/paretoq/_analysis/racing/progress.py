"""A race's progress: how many evaluations it has made, and who is still in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from paretoq_specs.errors import printable

# Told a stage, and the share of all possible evaluations that have been made.
Show = Callable[[str, float | None], None]

_NAMES_SHOWN = 6
_LONGEST_NAME = 24


def still_in(names: Sequence[str], size: int) -> str:
    shown = [printable(name)[:_LONGEST_NAME] for name in names[:_NAMES_SHOWN]]
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return f"{len(names)} of {size} still in: {', '.join(shown)}{more}"


@contextmanager
def progress_bar(pool_size: int) -> Iterator[Show | None]:
    """On standard error, in a terminal or a notebook. Elsewhere there is none."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.table import Column

    console = Console(stderr=True)
    if not (console.is_terminal or console.is_jupyter):
        yield None
        return
    count = TextColumn("{task.completed:,} of at most {task.total:,}")
    names = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    columns = BarColumn(20), count, TimeElapsedColumn(), names
    with Progress(*columns, console=console, transient=True, expand=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=pool_size)
        yield lambda stage, share: bar.update(task, description=stage, completed=round((share or 0) * pool_size))
