"""Brings a database to the current schema, with Alembic. A file under versions/ never changes once it is released."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection


def configuration() -> Config:
    config = Config()
    folder = str(Path(__file__).parent)
    config.set_main_option("script_location", folder.replace("%", "%%"))
    return config


def migrate(connection: Connection) -> None:
    """Inside the caller's transaction, so that a process that is killed leaves the schema as it was."""
    config = configuration()
    config.attributes["connection"] = connection
    command.upgrade(config, "head")
