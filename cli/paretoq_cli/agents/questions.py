"""The functions as tools. This runs in a child process, which can be ended to cancel a question."""

import inspect
import io
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import paretoq
from paretoq._analysis.results import Result
from paretoq._display.text import write_blocks
from paretoq_cli.agents.replies import Reply, refusal, reply_of
from paretoq_cli.limits import Tell, is_abandoned, watched
from paretoq_specs.errors import ParetoqError
from paretoq_tables.confinement import confined_to

FUNCTIONS: dict[str, Callable[..., Result]] = {
    name: getattr(paretoq, name) for name in ("front", "choose", "check", "knapsack", "hypervolume", "plan", "combine")
}
_ROWS_SHOWN = 20
# Progress is passed on in steps of at least this share of a stage.
_LEAST_STEP = 0.01


class Progress(NamedTuple):
    stage: str
    done: float | None


class Finished(NamedTuple):
    """`is_last` if the process ends now, because work that passed a limit still runs in it."""

    reply: Reply
    is_last: bool


def answer_all(parent: Connection, roots: list[Path]) -> None:
    """Until the server goes. A relative path starts at the first root."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.chdir(roots[0])
    try:
        with confined_to(roots):
            while not is_abandoned():
                name, arguments = parent.recv()
                parent.send(Finished(_reply(name, arguments, parent), is_abandoned()))
    except (EOFError, BrokenPipeError):
        pass
    os._exit(0)


def _reply(name: str, arguments: dict[str, Any], parent: Connection) -> Reply:
    latest = Progress("", None)

    def pass_on(stage: str, done: float | None) -> None:
        nonlocal latest
        if stage != latest.stage or abs((done or 0) - (latest.done or 0)) >= _LEAST_STEP:
            latest = Progress(stage, done)
            parent.send(latest)

    try:
        return watched(lambda tell: _answer(FUNCTIONS[name], arguments, tell), pass_on)
    except ParetoqError as error:
        return refusal(error)


def _answer(function: Callable[..., Result], arguments: dict[str, Any], tell: Tell) -> Reply:
    named = dict(arguments)
    tables = [named.pop("data", None)]
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL and name in named:
            tables.append(named.pop(name))
    result = function(*tables, **named, on_progress=tell)
    text = io.StringIO()
    write_blocks([*result._blocks(), *result._remarks()], text, _ROWS_SHOWN, "the structured answer")
    content = result.to_dict()
    # Where the answer has `ids` of its own, they name all the candidates, and its indices count those.
    every_id = {"candidate_ids": content.pop("ids")} if "ids" in content else {}
    return reply_of({"ids": result.ids, **content, **every_id, "warnings": result.warnings}, text.getvalue().rstrip())
