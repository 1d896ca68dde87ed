"""A trial's own lease and the advice that it has had; a study's count of residuals, its candidates and any claim on it.

From this format on, a trial's details may also hold attrs and residuals, which earlier versions cannot read.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("trials", sa.Column("lease", sa.Double))
    op.add_column("trials", sa.Column("stops_advised", sa.Integer))
    op.add_column("studies", sa.Column("residual_count", sa.Integer))
    op.add_column("studies", sa.Column("claim", sa.Text))
    op.add_column("studies", sa.Column("claimed_until", sa.Double))
    op.create_table(
        "candidates",
        sa.Column("study", sa.Integer, sa.ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
