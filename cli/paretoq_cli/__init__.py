"""The `paretoq` command. Its modules import anything heavy only when a command runs."""

import atexit
import copy
import gc
import io
import os
import sys
from typing import Annotated

import typer

from paretoq_cli import agents, analysis, backups, batches, frontiers, jobs, roles, webhooks
from paretoq_cli.limits import is_abandoned
from paretoq_cli.terminal import note, say
from paretoq_specs.errors import BadInput, NewerFormat, ParetoqError, WrongDatabase
from paretoq_specs.options import spelled_as

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _options(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Exact trade-off decisions: which candidates are worth keeping, which to pick, and whether the best improved."""
    if version:
        from importlib.metadata import version as version_of

        say(version_of("paretoq"))
        raise typer.Exit


for _commands in (analysis, jobs, batches, frontiers, webhooks, roles, backups, agents):
    _commands.register(app)


def main() -> None:
    """Exit 0 on success, 1 for a failed job or no service, and 2 for bad input or a set-up that cannot work."""
    # Only the search for cascades calls BLAS, whose idle threads would cost every process time and cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal's encoding lacks is spelled out
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # by default, collecting would take a tenth of a short command's time
    status: list[int] = []
    atexit.register(_leave_at_once, status)  # it is the first, so it runs last
    try:
        _run()
    except SystemExit as ending:
        if isinstance(ending.code, int):
            status.append(ending.code)
        if is_abandoned():
            _leave_at_once(status or [1])
        raise


def _leave_at_once(status: list[int]) -> None:
    """If the status is known. Freeing a large table piece by piece would take a twentieth of the command's time."""
    if status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


def _for_command(first_word: str) -> typer.Typer:
    """With only the command that was typed. Building the parsers of all takes longer than most commands."""
    typed = [each for each in app.registered_commands if getattr(each.callback, "__name__", None) == first_word]
    groups = [each for each in app.registered_groups if each.name == first_word]
    if not typed and not groups:
        return app
    narrowed = copy.copy(app)
    narrowed.registered_commands = typed
    narrowed.registered_groups = groups
    return narrowed


def _run() -> None:
    try:
        with spelled_as("flags"):
            first_word = sys.argv[1] if len(sys.argv) > 1 else ""
            _for_command(first_word)(prog_name="paretoq")
    except ParetoqError as error:
        for remark in getattr(error, "__notes__", ()):
            note(remark)
        note(f"error: {error.detail}")
        for fault in error.errors[1:]:
            note(f"error: {type(error).of([fault]).detail}")
        sys.exit(2 if isinstance(error, BadInput | NewerFormat | WrongDatabase) else 1)
