"""The `paretoq frontier` commands."""

import typer

from paretoq._cli.frontiers import changing, creating, showing


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Keep candidates, and follow their front from night to night.")
    for command in (creating.create, changing.add, changing.remove, changing.recompute, showing.show, showing.history):
        group.command()(command)
    group.command("list")(showing.list_frontiers)
    group.command()(changing.delete)
    group.command()(changing.export)
    group.command("import")(changing.import_frontier)
    app.add_typer(group, name="frontier", rich_help_panel="Stored frontiers")
