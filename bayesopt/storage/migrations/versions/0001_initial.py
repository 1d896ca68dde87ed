"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "studies",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("tags", sa.Text, nullable=False),
        sa.Column("note", sa.JSON, nullable=False),
        sa.Column("definition", sa.LargeBinary, nullable=False),
        sa.Column("updated", sa.Double, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("defined_at", sa.BigInteger, nullable=False),
        sa.Column("trial_count", sa.BigInteger, nullable=False),
        sa.Column("spent", sa.BigInteger, nullable=False),
        sa.Column("optimizer_state", sa.JSON, nullable=False),
        sa.UniqueConstraint("name", "owner"),
        sa.Index("studies_by_owner", "owner"),
        sa.Index("studies_by_updated", "updated"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "trials",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("params", sa.JSON, nullable=False),
        sa.Column("metrics", sa.JSON, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("ended", sa.Double),
        sa.Column("key", sa.Text),
        sa.Column("deadline", sa.Double),
        sa.Column("tags", sa.Text, nullable=False),
        sa.Index("trials_by_revision", "study", "revision"),
        sa.Index("trials_by_state", "study", "state", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "events",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("revision", sa.BigInteger, primary_key=True),
        sa.Column("time", sa.Double, nullable=False),
        sa.Column("who", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("trial", sa.BigInteger),
        sa.Column("change", sa.JSON, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "reports",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("trial", sa.BigInteger, primary_key=True),
        sa.Column("step", sa.Double, primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "lessons",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("results", sa.JSON, nullable=False),
    )
    op.create_table(
        "receipts",
        sa.Column("request_id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("outcome", sa.JSON, nullable=False),
        sa.Column("time", sa.Double, nullable=False, index=True),
        sqlite_with_rowid=False,
    )
    op.create_table("users", sa.Column("name", sa.Text, primary_key=True))

    op.create_table(
        "shares",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("user", sa.Text, primary_key=True, index=True),
        sa.Column("role", sa.Text, nullable=False),
    )

    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE")),
        sa.Column("role", sa.Text),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("expires", sa.Double),
        sa.Column("lineage", sa.Text, nullable=False),
    )
