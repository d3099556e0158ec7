"""Row-level security on PostgreSQL: a transaction sees the rows of the desk that it names, and no others."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

from noticedesk.settings import SettingsError

# Once a transaction has set it, the setting is '' and not NULL on that connection.
_OWN_ROWS = "desk_id = NULLIF(current_setting('noticedesk.desk', true), '')"

# From the catalogue, so that a table added by a later migration cannot be forgotten. Permissive policies add up, so
# a table is confined only when ours is the only one.
_DESK_TABLES = text("""
    SELECT t.oid::regclass::text, t.relrowsecurity AND t.relforcerowsecurity AND coalesce((
        SELECT bool_and(polname = 'one_desk' AND pg_get_expr(polqual, polrelid) LIKE '%noticedesk.desk%')
        FROM pg_policy WHERE polrelid = t.oid AND polpermissive
    ), false)
    FROM pg_class t JOIN pg_attribute a ON a.attrelid = t.oid
    WHERE a.attname = 'desk_id' AND t.relkind = 'r' AND t.relnamespace = to_regnamespace(quote_ident(current_schema()))
    ORDER BY 1
""")
_ENTER = text(
    "SELECT set_config('noticedesk.desk', :desk, true), set_config('idle_in_transaction_session_timeout', :idle, true)"
)
_WRITER_MAY_IDLE = "60s"  # A machine that is lost while it holds a desk's lock would keep it for hours.


def enter(connection: Connection, desk_id: str, *, writes: bool = False) -> None:
    """For this transaction alone: a plain SET would pass to the connection's next user."""
    connection.execute(_ENTER, {"desk": desk_id, "idle": _WRITER_MAY_IDLE if writes else "0"})


def confine(connection: Connection) -> None:
    """As the owner. A table that is already confined is not touched, and so not locked."""
    for table in _unconfined(connection):
        connection.exec_driver_sql(f"""
            ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
            DROP POLICY IF EXISTS one_desk ON {table};
            CREATE POLICY one_desk ON {table} USING ({_OWN_ROWS})
        """)
    if tables := _unconfined(connection):
        raise SettingsError(f"A policy that is not noticedesk's lets rows of {', '.join(tables)} through. Drop it.")


@contextmanager
def lifted(connection: Connection) -> Iterator[None]:
    """Lets the owner see every desk: under FORCE a migration would change no rows, and say nothing.

    The tables are locked until the transaction ends, so nobody else ever sees them unconfined.
    """
    for table, _ in connection.execute(_DESK_TABLES).all():
        connection.exec_driver_sql(f"ALTER TABLE {table} NO FORCE ROW LEVEL SECURITY")
    yield
    confine(connection)


def all_desks(connection: Connection) -> list[str]:
    """As the owner. Also those that have left the settings."""
    with connection.begin_nested() as savepoint:
        connection.exec_driver_sql("SET LOCAL lock_timeout = '30s'; ALTER TABLE desks NO FORCE ROW LEVEL SECURITY")
        names = list(connection.scalars(text("SELECT desk_id FROM desks ORDER BY 1")))
        savepoint.rollback()
    return names


def grant(connection: Connection, role: str) -> None:
    """What the service needs, on later tables too. Not TRUNCATE, which takes no notice of a policy."""
    if connection.scalar(text("SELECT 1 FROM pg_roles WHERE rolname = :role"), {"role": role}) is None:
        raise SettingsError(f"PostgreSQL has no role named {role}. Make it with CREATE ROLE, or name another.")
    check_role(connection, role)
    quoted = connection.dialect.identifier_preparer.quote_identifier
    schema, grantee = quoted(connection.scalar(text("SELECT current_schema()"))), quoted(role)
    connection.exec_driver_sql(f"GRANT USAGE ON SCHEMA {schema} TO {grantee}")
    for kind, rights in (("TABLES", "SELECT, INSERT, UPDATE, DELETE"), ("SEQUENCES", "USAGE")):
        connection.exec_driver_sql(f"""
            GRANT {rights} ON ALL {kind} IN SCHEMA {schema} TO {grantee};
            ALTER DEFAULT PRIVILEGES IN SCHEMA {schema} GRANT {rights} ON {kind} TO {grantee}
        """)


def check_role(connection: Connection, role: str | None = None) -> None:
    """By default the connection's own."""
    bypassing = text("""
        SELECT rolname FROM pg_roles
        WHERE (rolsuper OR rolbypassrls) AND rolname IN (coalesce(:role, current_user), coalesce(:role, session_user))
    """)
    if name := connection.scalar(bypassing, {"role": role}):
        raise SettingsError(
            f"The database role {name} bypasses row-level security, so it would see every desk. "
            "Run noticedesk under a role that is no superuser and lacks BYPASSRLS."
        )


def check_tables(connection: Connection) -> None:
    if tables := _unconfined(connection):
        raise SettingsError(
            f"Row-level security is not in force on {', '.join(tables)}. Run `noticedesk db upgrade` as the owner."
        )


def _unconfined(connection: Connection) -> list[str]:
    return [table for table, is_confined in connection.execute(_DESK_TABLES) if not is_confined]
