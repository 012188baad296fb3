"""The `paretoq frontier` commands."""

import typer

from paretoq_cli.command import Command
from paretoq_cli.flags import with_groups
from paretoq_cli.frontiers import changing, settings, showing


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Keep candidates, and follow their front from night to night.")
    group.command(cls=Command)(with_groups(settings.create))
    group.command("set", cls=Command)(with_groups(settings.set_settings))
    for command in (
        with_groups(changing.add),
        changing.remove,
        changing.ship,
        changing.recompute,
        showing.show,
        showing.diff,
        showing.history,
        changing.prune,
    ):
        group.command(cls=Command)(command)
    group.command("list", cls=Command)(showing.list_frontiers)
    group.command(cls=Command)(changing.delete)
    group.command(cls=Command)(changing.export)
    group.command("import", cls=Command)(changing.import_frontier)
    app.add_typer(group, name="frontier", rich_help_panel="Stored frontiers")
