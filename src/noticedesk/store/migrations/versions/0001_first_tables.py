"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_INSERT_ONLY = ("versions", "approvals", "comments", "audit")


def upgrade() -> None:
    _create_tables()
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN RAISE EXCEPTION 'this table is insert-only'; END $$"
        )
        for table in _INSERT_ONLY:
            op.execute(
                f"CREATE TRIGGER insert_only BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}"
                " FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()"
            )
    else:
        for table, change in ((table, change) for table in _INSERT_ONLY for change in ("update", "delete")):
            op.execute(
                f"CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table}"
                " BEGIN SELECT RAISE(ABORT, 'this table is insert-only'); END"
            )


def _create_tables() -> None:
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=True),
        sa.Column("oidc_subject", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("name", name="accounts_key"),
        sa.UniqueConstraint("oidc_subject", name="accounts_oidc_subject_unique"),
    )
    op.create_table(
        "audit",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=True),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("mac", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", "number", name="audit_key"),
    )
    op.create_index("audit_by_desk_id_action_at", "audit", ["desk_id", "action", "at"], unique=False)
    op.create_index("audit_by_desk_id_case_id_number", "audit", ["desk_id", "case_id", "number"], unique=False)
    op.create_table(
        "comments",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("entry", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sealed_text", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", "entry", name="comments_key"),
    )
    op.create_table(
        "desks",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("paused_at", sa.DateTime(), nullable=True),
        sa.Column("paused_by", sa.Text(), nullable=True),
        sa.Column("audit_length", sa.Integer(), nullable=False),
        sa.Column("audit_head", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", name="desks_key"),
    )
    op.create_table(
        "inboxes",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("uid_validity", sa.BigInteger(), nullable=True),
        sa.Column("uid", sa.BigInteger(), nullable=False),
        sa.Column("read_at", sa.DateTime(), nullable=True),
        sa.Column("quiet_since", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", "name", name="inboxes_key"),
    )
    op.create_table(
        "installation",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key_check", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="installation_key"),
    )
    op.create_table(
        "memberships",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("roles", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", "person", name="memberships_key"),
    )
    op.create_table(
        "notices",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.Column("vouched_by", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("purged_at", sa.DateTime(), nullable=True),
        sa.Column("sealed_origin", sa.LargeBinary(), nullable=True),
        sa.Column("sealed_source", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("desk_id", "id", name="notices_key"),
        sa.UniqueConstraint("desk_id", "digest", name="notices_desk_id_digest_unique"),
    )
    op.create_index(
        "notices_to_purge",
        "notices",
        ["desk_id", "received_at"],
        unique=False,
        sqlite_where=sa.text("purged_at IS NULL"),
        postgresql_where=sa.text("purged_at IS NULL"),
    )
    op.create_table(
        "passes",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("token_hash", name="passes_key"),
    )
    op.create_index("passes_by_account", "passes", ["account"], unique=False)
    op.create_table(
        "refresh_tokens",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("configured", sa.Text(), nullable=False),
        sa.Column("sealed_latest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("desk_id", "configured", name="refresh_tokens_key"),
    )
    op.create_table(
        "throttles",
        sa.Column("name_hash", sa.Text(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("last_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("name_hash", name="throttles_key"),
    )
    op.create_table(
        "troubles",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("part", sa.Text(), nullable=False),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("alarmed_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("desk_id", "part", name="troubles_key"),
    )
    op.create_table(
        "cases",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("notice_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("opened_at", sa.DateTime(), nullable=False),
        sa.Column("changed_at", sa.DateTime(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(40), nullable=False),
        sa.Column("lane", sa.String(40), nullable=False),
        sa.Column("reason", sa.String(40), nullable=True),
        sa.Column("explanation", sa.Text(), nullable=False),
        sa.Column("hold", sa.String(40), nullable=True),
        sa.Column("is_trusted", sa.Boolean(), nullable=False),
        sa.Column("wants_a_look", sa.Boolean(), nullable=False),
        sa.Column("is_said_to_be_notice", sa.Boolean(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("template", sa.Text(), nullable=True),
        sa.Column("tier", sa.String(40), nullable=True),
        sa.Column("due_on", sa.Date(), nullable=True),
        sa.Column("urgency", sa.Integer(), nullable=False),
        sa.Column("taken_by", sa.Text(), nullable=True),
        sa.Column("hole", sa.Text(), nullable=True),
        sa.Column("released_by", sa.Text(), nullable=True),
        sa.Column("approval_id", sa.Integer(), nullable=True),
        sa.Column("send_at", sa.DateTime(), nullable=True),
        sa.Column("alert_at", sa.DateTime(), nullable=True),
        sa.Column("sealed_evidence", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["desk_id", "notice_id"], ["notices.desk_id", "notices.id"], name="cases_desk_id_notice_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "id", name="cases_key"),
        sa.UniqueConstraint("desk_id", "notice_id", "position", name="cases_desk_id_notice_id_position_unique"),
    )
    op.create_index(
        "cases_after_the_first",
        "cases",
        ["desk_id", "position"],
        unique=False,
        sqlite_where=sa.text("position > 1"),
        postgresql_where=sa.text("position > 1"),
    )
    op.create_index("cases_by_age", "cases", ["desk_id", "lane", "id"], unique=False)
    op.create_index("cases_by_state", "cases", ["desk_id", "state", "id"], unique=False)
    op.create_index("cases_by_urgency", "cases", ["desk_id", "lane", "urgency", "id"], unique=False)
    op.create_index(
        "cases_to_alert",
        "cases",
        ["desk_id", "alert_at"],
        unique=False,
        sqlite_where=sa.text("alert_at IS NOT NULL"),
        postgresql_where=sa.text("alert_at IS NOT NULL"),
    )
    op.create_table(
        "links",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("later_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("earlier_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("relation", sa.String(40), nullable=False),
        sa.ForeignKeyConstraint(
            ["desk_id", "earlier_id"], ["cases.desk_id", "cases.id"], name="links_desk_id_earlier_id_link"
        ),
        sa.ForeignKeyConstraint(
            ["desk_id", "later_id"], ["cases.desk_id", "cases.id"], name="links_desk_id_later_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "later_id", "earlier_id", name="links_key"),
    )
    op.create_index("links_by_desk_id_earlier_id", "links", ["desk_id", "earlier_id"], unique=False)
    op.create_table(
        "lookups",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["desk_id", "case_id"], ["cases.desk_id", "cases.id"], name="lookups_desk_id_case_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "token", "case_id", name="lookups_key"),
    )
    op.create_index("lookups_by_desk_id_case_id", "lookups", ["desk_id", "case_id"], unique=False)
    op.create_table(
        "versions",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("asked_for", sa.Text(), nullable=False),
        sa.Column("sealed_content", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["desk_id", "case_id"], ["cases.desk_id", "cases.id"], name="versions_desk_id_case_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "case_id", "number", name="versions_key"),
    )
    op.create_table(
        "visits",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("person", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("earlier_version", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["desk_id", "case_id"], ["cases.desk_id", "cases.id"], name="visits_desk_id_case_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "case_id", "person", name="visits_key"),
    )
    op.create_table(
        "approvals",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("case_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("approved_at", sa.DateTime(), nullable=False),
        sa.Column("approved_by", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.Column("sealed_addressing", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["desk_id", "case_id", "version"],
            ["versions.desk_id", "versions.case_id", "versions.number"],
            name="approvals_desk_id_case_id_version_link",
        ),
        sa.PrimaryKeyConstraint("desk_id", "id", name="approvals_key"),
        sa.UniqueConstraint("desk_id", "message_id", name="approvals_desk_id_message_id_unique"),
    )
    op.create_index("approvals_by_desk_id_case_id", "approvals", ["desk_id", "case_id"], unique=False)
    op.create_table(
        "sends",
        sa.Column("desk_id", sa.Text(), nullable=False),
        sa.Column("approval_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("attempt", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("started_at", sa.DateTime(), nullable=False),
        sa.Column("fate", sa.String(40), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["desk_id", "approval_id"], ["approvals.desk_id", "approvals.id"], name="sends_desk_id_approval_id_link"
        ),
        sa.PrimaryKeyConstraint("desk_id", "approval_id", "attempt", name="sends_key"),
    )
    op.create_index(
        "sends_at_most_once",
        "sends",
        ["desk_id", "approval_id"],
        unique=True,
        sqlite_where=sa.text("fate != 'deferred'"),
        postgresql_where=sa.text("fate != 'deferred'"),
    )
