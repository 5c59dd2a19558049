"""Failed jobs, heartbeats, watermarks, and events whose jobs are yet to be queued."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "failures", sa.Column("id", sa.Text(), primary_key=True), sa.Column("body", sa.Text(), nullable=False)
    )
    op.create_table(
        "workers", sa.Column("id", sa.Text(), primary_key=True), sa.Column("seen_at", sa.BigInteger(), nullable=False)
    )
    op.create_table(
        "watermarks", sa.Column("channel", sa.Text(), primary_key=True), sa.Column("ts", sa.Text(), nullable=False)
    )
    op.create_table(
        "arrivals",
        sa.Column("id", sa.Text(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
    )
