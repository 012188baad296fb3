"""Alembic runs this file, with the connection that `migrate` gave it."""

from alembic import context

from paretoq_frontiers.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
