"""The first schema."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, LargeBinary, Text, UniqueConstraint

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_frontiers()
    _create_generations()
    _create_candidates()
    _create_runs()
    if op.get_bind().dialect.name == "postgresql":
        _store_without_compressing()


def _frontier_id(*, primary_key: bool = True) -> Column[int]:
    reference = ForeignKey("frontiers.id", ondelete="CASCADE")
    return Column("frontier_id", BigInteger, reference, primary_key=primary_key, nullable=False, autoincrement=False)


def _create_frontiers() -> None:
    op.create_table("identity", Column("id", Text, primary_key=True), Column("is_restored", Boolean, nullable=False))
    op.create_table(
        "frontiers",
        Column("id", BigInteger, primary_key=True, autoincrement=False),
        *(Column(name, Text, nullable=False) for name in ("uid", "owner", "name")),
        Column("created_ms", BigInteger, nullable=False),
        *(Column(name, LargeBinary, nullable=False) for name in ("settings", "webhooks", "carry")),
        Column("next_run_ms", BigInteger),
        *(Column(name, BigInteger, nullable=False) for name in ("settings_revision", "candidates_revision")),
        Column("changed_since_generation", Boolean),
        Column("candidate_count", BigInteger, nullable=False),
        Column("latest_generation", Integer, nullable=False),
        Column("stored_bytes", BigInteger, nullable=False),
        UniqueConstraint("owner", "name", name="frontiers_by_name"),
    )
    op.create_index("frontiers_by_next_run", "frontiers", ["next_run_ms"])
    op.create_table(
        "receipts",
        Column("key", Text, primary_key=True),
        Column("created_ms", BigInteger, nullable=False),
        Column("answer", LargeBinary, nullable=False),
    )
    op.create_index("receipts_by_time", "receipts", ["created_ms"])


def _create_generations() -> None:
    op.create_table(
        "generations",
        _frontier_id(),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("run_id", Text),
        Column("created_at", Text, nullable=False),
        *(Column(name, LargeBinary, nullable=False) for name in ("summary", "document")),
        UniqueConstraint("run_id", name="generations_by_run"),
    )
    op.create_table(
        "rankings",
        _frontier_id(),
        Column("candidate_count", BigInteger, nullable=False),
        *(Column(name, LargeBinary, nullable=False) for name in ("archive", "ranks", "orders")),
    )


def _create_candidates() -> None:
    op.create_table(
        "candidates",
        Column("frontier_id", BigInteger, primary_key=True, autoincrement=False),
        Column("key", LargeBinary, primary_key=True),
        Column("document", LargeBinary, nullable=False),
        postgresql_with={"fillfactor": 50},
    )
    op.create_table(
        "ranked_groups",
        _frontier_id(),
        Column("number", Integer, primary_key=True, autoincrement=False),
        *(Column(name, LargeBinary, nullable=False) for name in ("ids", "crowding", "documents")),
    )
    op.create_table(
        "history",
        _frontier_id(),
        Column("generation", Integer, primary_key=True, autoincrement=False),
        Column("first_key", LargeBinary, primary_key=True),
        Column("members", LargeBinary, nullable=False),
    )


def _create_runs() -> None:
    op.create_table(
        "runs",
        Column("id", Text, primary_key=True),
        _frontier_id(primary_key=False),
        Column("number", BigInteger, nullable=False),
        Column("due_ms", BigInteger),
        Column("created_ms", BigInteger, nullable=False),
        Column("finished_ms", BigInteger),
        Column("status", Text),
        Column("error", LargeBinary),
        UniqueConstraint("frontier_id", "number", name="runs_by_number"),
        UniqueConstraint("frontier_id", "due_ms", name="runs_by_due_time"),
    )
    op.create_index("runs_by_status", "runs", ["status"])
    op.create_table(
        "events",
        Column("id", Text, primary_key=True),
        Column("created_ms", BigInteger, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("owner", "frontier", "type", "hook")),
        Column("facts", LargeBinary, nullable=False),
    )


def _store_without_compressing() -> None:
    """These are packed already, or would take longer to compress than to write."""
    columns_by_table = {
        "generations": ["document"],
        "rankings": ["archive", "ranks", "orders"],
        "ranked_groups": ["ids", "crowding", "documents"],
        "history": ["members"],
    }
    for table, columns in columns_by_table.items():
        for column in columns:
            op.execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL")
