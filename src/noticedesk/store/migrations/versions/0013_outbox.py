"""The outbox of events for other systems."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("cases", sa.Column("is_new", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE cases SET is_new = true WHERE state = 'received' AND version = 0")
    op.create_table(
        "outbox",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.PrimaryKeyConstraint("desk_id", "number", name="outbox_key"),
    )
