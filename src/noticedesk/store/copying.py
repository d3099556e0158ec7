"""Copying every desk from one database into another, of either kind. A backup is such a copy, in an SQLite file."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from sqlalchemy import Connection, Table, delete, insert, select

from noticedesk.ports import UnreachableError
from noticedesk.settings import UsageError
from noticedesk.store import isolation
from noticedesk.store.columns import Row
from noticedesk.store.database import Database
from noticedesk.store.shared_tables import Account
from noticedesk.store.tables import DeskState

_BATCH = 100  # rows, each of which may hold a whole message


def back_up(database: Database, file: Path) -> None:
    """Of one moment, while the desks go on working. The file appears only when it is whole."""
    if file.exists():
        raise UsageError(f"{file} exists already. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as aside:
            with _sqlite_at(Path(aside, "backup.db")) as backup:
                with backup.connection(writes=True) as into:
                    copy(database, into)
                mark_as_backup(backup, True)
            Path(aside, "backup.db").rename(file)
    except OSError as error:
        raise UnreachableError(f"Cannot write {file}: {error.strerror}.") from None


def mark_as_backup(database: Database, is_one: bool) -> None:
    """In the SQLite file's header, as a backup that is copied into place by hand looks like any other database."""
    with database.connection(writes=True) as connection:
        connection.exec_driver_sql(f"PRAGMA user_version = {int(is_one)}")


def is_backup(database: Database) -> bool:
    with database.connection(writes=False) as connection:
        return database.file is not None and bool(connection.exec_driver_sql("PRAGMA user_version").scalar())


@contextmanager
def scratch_copy(file: Path) -> Iterator[Database]:
    """An SQLite file's content, migrated to this release. The file itself is not changed."""
    with tempfile.TemporaryDirectory() as aside:
        scratch = Path(aside, "scratch.db")
        with _existing_database(file) as source, closing(sqlite3.connect(scratch)) as target:
            source.backup(target)
        with _sqlite_at(scratch) as database:
            yield database


@contextmanager
def existing(file: Path) -> Iterator[Database]:
    """The SQLite file itself, migrated to this release."""
    with _existing_database(file), _sqlite_at(file) as database:
        yield database


def desks_in(database: Database) -> list[str]:
    """On PostgreSQL only the owner can tell."""
    with database.connection(writes=False) as connection:
        return _desks(connection)


def copy(source: Database, into: Connection) -> None:
    """Into a database in which nothing has happened yet."""
    _clear(into)
    desks = desks_in(source)
    with source.connection(writes=False) as out_of:
        for desk in (None, *desks):
            for table in _tables(desk, out_of, into):
                own = select(table).where(table.c.desk_id == desk) if desk else select(table)
                for rows in out_of.execute(own, execution_options={"yield_per": _BATCH}).mappings().partitions(_BATCH):
                    into.execute(insert(table), [dict(row) for row in rows])


def _clear(connection: Connection) -> None:
    """Deletes the rows that merely starting a command creates."""
    for desk in (*_desks(connection), None):
        tables = _tables(desk, connection)
        history = select(DeskState.audit_length).where(DeskState.desk_id == desk) if desk else select(Account.name)
        if connection.scalar(history):
            raise UsageError("The database is in use already. Name a new, empty one in the settings.")
        for table in reversed(tables):
            own = [table.c.desk_id == desk] if desk else []
            if connection.execute(select(table).where(*own).limit(1)).first():  # An insert-only table has no rows.
                connection.execute(delete(table).where(*own))


def _tables(desk: str | None, *connections: Connection) -> list[Table]:
    """A desk's, with the connections let into it, or with no desk the shared ones. Those referred to come first."""
    for connection in connections:
        if desk and connection.dialect.name == "postgresql":
            isolation.enter(connection, desk)
    return [table for table in Row.metadata.sorted_tables if ("desk_id" in table.c) == (desk is not None)]


def _desks(connection: Connection) -> list[str]:
    if connection.dialect.name == "postgresql":
        return isolation.all_desks(connection)
    return list(connection.scalars(select(DeskState.desk_id).order_by(DeskState.desk_id)))


@contextmanager
def _existing_database(file: Path) -> Iterator[sqlite3.Connection]:
    """Checked first, as opening any other file would create it, or add our tables to it."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True)) as connection:
            connection.execute("SELECT 1 FROM alembic_version, desks").fetchall()
            yield connection
    except sqlite3.Error as error:
        raise UnreachableError(f"Cannot read {file} as a database of noticedesk's: {error}.") from None


@contextmanager
def _sqlite_at(file: Path) -> Iterator[Database]:
    database = Database(f"sqlite:///{quote(file.name)}", file.parent)
    try:
        database.open()
        yield database
    finally:
        database.engine.dispose()  # Which also folds the write-ahead log into the file.
