"""Calls one of the functions for a command, and prints its result."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from paretoq_cli.connecting import service_for_files
from paretoq_cli.flags import Showing, Solving
from paretoq_cli.limits import reading_watched, watched
from paretoq_cli.terminal import note, print_blocks, print_json, stages

if TYPE_CHECKING:
    from paretoq._analysis.results import Result


Answer = TypeVar("Answer", bound="Result")

_OTHER_FILES = ("join", "reference_set", "cases", "candidates", "apply")


def answer(
    function: Callable[..., Answer],
    data: list[str],
    showing: Showing,
    solving: Solving,
    text: Callable[[Answer], str] | None = None,
    suffixes: Sequence[str] | None = None,
    /,
    **arguments: Any,
) -> None:
    """It ends with the result's exit status. `text` gives what to print in place of the result's tables.

    `suffixes` are those of the files that it can write, if they are not those of a table.
    """
    if showing.output:
        from paretoq_tables.formats.writing import TABLE_SUFFIXES, check_destination

        check_destination(showing.output, [data, *map(arguments.get, _OTHER_FILES)], suffixes or TABLE_SUFFIXES)
    result = ask(function, data, solving, **arguments)
    if text:
        sys.stdout.write(text(result))
    elif showing.json:
        print_json(result.to_dict())
    else:
        print_blocks(result._blocks())
    if showing.output and result._can_save(showing.output):
        result.save(showing.output)
        note(f"Wrote {showing.output}")
    raise typer.Exit(result.exit_code)


def ask(function: Callable[..., Answer], data: Any, solving: Solving, **arguments: Any) -> Answer:
    """In this process, unless a service is named or asked for."""
    data = data[0] if len(data) == 1 else data
    with service_for_files(solving.url, solving.via_queue) as service, stages() as show:
        if service is None:
            result = watched(lambda tell: function(data, on_progress=tell, **arguments), show)
        else:

            def tell(stage: str, done: float | None) -> None:
                service.restart_dead_children()
                show(stage, done)

            client = service.client
            result = reading_watched(lambda told: function(data, client=client, on_progress=told, **arguments), tell)
    for remark in result._remarks():
        note(remark)
    return result
