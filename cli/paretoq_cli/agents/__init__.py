"""`paretoq mcp`: the functions as tools for an agent, over the Model Context Protocol."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from paretoq_cli.command import Command
from paretoq_cli.terminal import Url
from paretoq_specs.errors import SetupError, printable


def register(app: typer.Typer) -> None:
    app.command(cls=Command, rich_help_panel="For agents")(mcp)


def mcp(
    root: Annotated[
        list[Path] | None,
        typer.Option(metavar="FOLDER", help="A folder whose files may be read. Repeatable. By default, this one."),
    ] = None,
    url: Url = None,
) -> None:
    """Answer an agent's questions, as an MCP server on standard input and output."""
    if find_spec("mcp") is None:
        raise SetupError("the MCP server needs an extra; install it with pip install 'paretoq[mcp]'")
    roots = [folder.expanduser().resolve() for folder in root or [Path.cwd()]]
    for folder in roots:
        if not folder.is_dir():
            raise SetupError(f"--root: {printable(str(folder))} is not a folder")
    if not root and roots[0] == roots[0].parent:  # where some hosts start their servers
        raise SetupError("the working folder is the whole file system; name the folder with your results with --root")

    import asyncio

    from paretoq_cli.agents.server import serve
    from paretoq_runtime.settings import load_settings

    asyncio.run(serve(roots, load_settings(url=url).url))
