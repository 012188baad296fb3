"""The night watch's memory, and the time at which a schedule's next run was worked out."""

from alembic import op
from sqlalchemy import BigInteger, Column, ForeignKey, LargeBinary

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    frontier = ForeignKey("frontiers.id", ondelete="CASCADE")
    op.create_table(
        "watches",
        Column("frontier_id", BigInteger, frontier, primary_key=True, autoincrement=False),
        Column("memory", LargeBinary, nullable=False),
    )
    op.add_column("frontiers", Column("scheduled_ms", BigInteger))
    op.create_index("frontiers_by_scheduling", "frontiers", ["scheduled_ms"])
