"""The tables, the same on SQLite and PostgreSQL. A change needs a file under migrations/versions, and a new `REVISION`.

Times are milliseconds since 1970. Exact numbers stand in JSON as their users wrote them. Whatever may hold any text of
a user's is JSON or bytes, because PostgreSQL's text has no room for a zero character. "Packed" is defined in
`paretoq_runtime.packing`.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0002"
VERSION_TABLE = "paretoq_version"

metadata = MetaData()


def _frontier_id(*, primary_key: bool = True) -> Column[int]:
    reference = ForeignKey("frontiers.id", ondelete="CASCADE")
    return Column("frontier_id", BigInteger, reference, primary_key=primary_key, nullable=False, autoincrement=False)


# One row. `is_restored` holds from a restore until the first role starts on this database.
identity = Table(
    "identity",
    metadata,
    Column("id", Text, primary_key=True),
    Column("is_restored", Boolean, nullable=False),
)

# `records.FrontierRecord` explains the columns.
frontiers = Table(
    "frontiers",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("uid", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("created_ms", BigInteger, nullable=False),
    Column("settings", LargeBinary, nullable=False),
    Column("webhooks", LargeBinary, nullable=False),
    Column("carry", LargeBinary, nullable=False),
    Column("next_run_ms", BigInteger),
    Column("settings_revision", BigInteger, nullable=False),
    Column("candidates_revision", BigInteger, nullable=False),
    Column("changed_since_generation", Boolean),
    Column("candidate_count", BigInteger, nullable=False),
    Column("latest_generation", Integer, nullable=False),
    Column("stored_bytes", BigInteger, nullable=False),
    Column("scheduled_ms", BigInteger),
    UniqueConstraint("owner", "name", name="frontiers_by_name"),
    Index("frontiers_by_scheduling", "scheduled_ms"),
    Index("frontiers_by_next_run", "next_run_ms"),
)

# `document` is the generation and `summary` the same without its lists, each as packed JSON.
generations = Table(
    "generations",
    metadata,
    _frontier_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("run_id", Text),
    Column("created_at", Text, nullable=False),
    Column("summary", LargeBinary, nullable=False),
    Column("document", LargeBinary, nullable=False),
    UniqueConstraint("run_id", name="generations_by_run"),
)

# What the latest generation leaves beside itself. `archive` is packed JSON. `ranks` and `orders` are NumPy arrays with
# a place for each ranked candidate: its front, and for each criterion how many distinct values are better than its own.
rankings = Table(
    "rankings",
    metadata,
    _frontier_id(),
    Column("candidate_count", BigInteger, nullable=False),
    Column("archive", LargeBinary, nullable=False),
    Column("ranks", LargeBinary, nullable=False),
    Column("orders", LargeBinary, nullable=False),
)

# The engine's `watch.state.WatchState`, as packed JSON.
watches = Table("watches", metadata, _frontier_id(), Column("memory", LargeBinary, nullable=False))

# A recomputation. Its `id` is its job's. `due_ms` is set if a schedule started it, and `status` once it has ended.
runs = Table(
    "runs",
    metadata,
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
    Index("runs_by_status", "status"),
)

# A message for one webhook, until Redis has its delivery. It outlasts its frontier, as a delivery does.
events = Table(
    "events",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_ms", BigInteger, nullable=False),
    Column("owner", Text, nullable=False),
    Column("frontier", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("hook", Text, nullable=False),
    Column("facts", LargeBinary, nullable=False),
)

# What a change answered, for a retry with the same Idempotency-Key.
receipts = Table(
    "receipts",
    metadata,
    Column("key", Text, primary_key=True),
    Column("created_ms", BigInteger, nullable=False),
    Column("answer", LargeBinary, nullable=False),
    Index("receipts_by_time", "created_ms"),
)

# `key` is `candidates.key_of` the id, and `document` the candidate with its cases, as packed JSON. There is no foreign
# key, which PostgreSQL would check row by row. They are written only under their frontier's lock, and go with it.
candidates = Table(
    "candidates",
    metadata,
    Column("frontier_id", BigInteger, primary_key=True, autoincrement=False),
    Column("key", LargeBinary, primary_key=True),
    Column("document", LargeBinary, nullable=False),
    postgresql_with={"fillfactor": 50},  # room for each row's next values beside it, which spares the index
)

# Every generation writes the next two for all of its candidates, and no such row ever changes. So a row holds a group
# of candidates, which is several times quicker and smaller than a row for each.

# The candidates as the latest generation saw them, in order of id. `ids` and `crowding` are packed JSON lists, and
# `documents` is packed JSON Lines.
ranked_groups = Table(
    "ranked_groups",
    metadata,
    _frontier_id(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("ids", LargeBinary, nullable=False),
    Column("crowding", LargeBinary, nullable=False),
    Column("documents", LargeBinary, nullable=False),
)

# The values and ranks of every generation. `history.py` has the form of `members`.
history = Table(
    "history",
    metadata,
    _frontier_id(),
    Column("generation", Integer, primary_key=True, autoincrement=False),
    Column("first_key", LargeBinary, primary_key=True),
    Column("members", LargeBinary, nullable=False),
)
