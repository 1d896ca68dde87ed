"""A trial's own lease, and the advice that it has had.

From this format on, a trial's details may also hold attrs, which earlier versions cannot read.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("trials", sa.Column("lease", sa.Double))
    op.add_column("trials", sa.Column("stops_advised", sa.Integer))
