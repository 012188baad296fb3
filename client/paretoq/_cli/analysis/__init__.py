"""The commands that take a file and print an answer.

Each imports NumPy, the readers and the client only when it runs, so that `paretoq --help` stays instant.
"""

import typer

from paretoq._cli.analysis.choose import choose
from paretoq._cli.analysis.compare import compare
from paretoq._cli.analysis.evaluate import evaluate
from paretoq._cli.analysis.front import front
from paretoq._cli.analysis.hypervolume import hypervolume
from paretoq._cli.analysis.knapsack import knapsack
from paretoq._cli.analysis.sort import sort
from paretoq._cli.command import Command


def register(app: typer.Typer) -> None:
    for command in (front, choose, sort, hypervolume, compare, knapsack, evaluate):
        app.command(cls=Command, rich_help_panel="From a file to an answer")(command)
