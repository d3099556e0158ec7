"""Opening the database, and making sure that it fits this release and this key."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, NoSuchModuleError
from sqlalchemy.orm import Session

from noticedesk.ports import UnreachableError
from noticedesk.secret_key import SecretKey
from noticedesk.settings import SettingsError
from noticedesk.store import isolation, jobs
from noticedesk.store.shared_tables import Installation

REVISION = "0013"  # The newest migration. Known here, so that a start need not import Alembic.
_MIGRATIONS = Path(__file__).with_name("migrations")
_BUSY_SECONDS = 30
# Without these, a server that has gone from the network is waited for, for minutes or hours. The URL overrides them.
_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}
# Behind PgBouncer each transaction may get another connection, which would not know a prepared statement.
_UNPREPARED = {"prepare_threshold": None}


class DatabaseError(UnreachableError):
    """The database could not be read or written."""


class Database:
    def __init__(self, url: str, folder: Path) -> None:
        """A relative SQLite path starts at `folder`."""
        self.url = _checked(url, folder)
        self.file = Path(self.url.database or "") if self.url.get_backend_name() == "sqlite" else None
        options = {"timeout": _BUSY_SECONDS} if self.file else _UNPREPARED
        try:
            self.engine = create_engine(
                self.url, hide_parameters=True, max_overflow=40, pool_pre_ping=not self.file, connect_args=options
            )
        except (ImportError, NoSuchModuleError):
            raise SettingsError("PostgreSQL needs its driver. Install noticedesk with the `postgres` extra.") from None
        if self.file:
            event.listen(self.engine, "connect", _prepare_sqlite)
            event.listen(self.engine, "begin", _begin_sqlite)
            self._reader, self._writer = self.engine, self.engine.execution_options(writes=True)
        else:
            # A reader sees one moment, as on SQLite. A writer must see what was committed while it waited for its lock.
            self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            self._writer = self.engine.execution_options(isolation_level="READ COMMITTED")
        self._session_class = Session
        self._opened: os.stat_result | None = None  # The SQLite file, as `open` found it.

    def psycopg_options(self) -> dict[str, Any]:
        """For connections made without SQLAlchemy, whose way of writing a URL libpq does not always take."""
        _, options = self.engine.dialect.create_connect_args(self.url)
        return {name: value for name, value in options.items() if name != "context"} | _UNPREPARED

    def queue_work(self) -> None:
        """From now on, each transaction queues the jobs that it gives rise to."""
        self._session_class = jobs.QueueingSession

    @contextmanager
    def session(self, *, writes: bool, desk_id: str | None = None) -> Iterator[Session]:
        """One transaction. A writer holds a lock throughout, so it must make no network or model call."""
        engine = self._writer if writes else self._reader
        with self._reachable(), self._session_class(engine, expire_on_commit=False) as session, session.begin():
            if desk_id and not self.file:
                isolation.enter(session.connection(), desk_id, writes=writes)
            elif writes and not self.file:  # The shared tables have one writer at a time, as on SQLite.
                session.execute(_lock("noticedesk shared tables"))
            yield session

    @contextmanager
    def connection(self, *, writes: bool) -> Iterator[Connection]:
        """One transaction, for plain SQL."""
        with self._reachable(), (self._writer if writes else self._reader).begin() as connection:
            yield connection

    def open(self) -> None:
        """SQLite is created and upgraded on the spot; PostgreSQL only by its owner."""
        if self.file:
            if self.revision() != REVISION:
                self.upgrade()
            self._opened = self.file.stat()
            return
        with self.connection(writes=False) as connection:
            isolation.check_role(connection)
            self.check_revision()
            isolation.check_tables(connection)

    def check_revision(self) -> None:
        if self.revision() != REVISION:
            raise SettingsError("The database does not fit this release. Run `noticedesk db upgrade` as its owner.")

    def upgrade(self, grant_to: str | None = None) -> None:
        """All or nothing. `grant_to` is the PostgreSQL role that the service runs as."""
        self._create_file()
        with self.connection(writes=True) as connection:
            if self.file:
                _migrate(connection)
                return
            connection.execute(_lock("noticedesk db upgrade"))
            if _revision_of(connection) != REVISION:
                with isolation.lifted(connection):
                    _migrate(connection)
            isolation.confine(connection)
            jobs.install(connection)
            if grant_to:
                isolation.grant(connection, grant_to)

    def has_key(self) -> bool:
        if (self.file and not self.file.exists()) or self.revision() is None:
            return False
        with self.session(writes=False) as session:
            return session.scalar(select(Installation.id)) is not None

    def bind_to(self, key: SecretKey, restored_at: datetime | None = None) -> None:
        check = key.mac("key check", b"")
        if not self.has_key():
            with self.session(writes=True) as session:
                if session.get(Installation, 1) is None:  # Else another process was first.
                    session.add(Installation(id=1, key_check=check, restored_at=restored_at))
        with self.session(writes=False) as session:
            if session.scalar(select(Installation.key_check)) != check:
                raise SettingsError(
                    "The secret key is not the one that this database was sealed with. Restore that one."
                )

    def revision(self) -> str | None:
        self._create_file()
        with self.connection(writes=False) as connection:
            return _revision_of(connection)

    def _create_file(self) -> None:
        """Readable only by its owner, which SQLite would not ensure."""
        with self._reachable():
            if self.file and not self.file.exists():
                self.file.parent.mkdir(parents=True, exist_ok=True)
                self.file.touch(mode=0o600)

    def _check_same_file(self) -> None:
        """SQLite goes on writing to a file that was deleted, so letters would be sent with no lasting record."""
        if self.file and self._opened and not (self.file.exists() and os.path.samestat(self._opened, self.file.stat())):
            raise DatabaseError(f"The database {self.file} was removed or replaced while in use. Restart noticedesk.")

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        place = self.file or self.url.set(query={}).render_as_string(hide_password=True)
        try:
            self._check_same_file()
            yield
        except DBAPIError as error:
            # The first line only: PostgreSQL's further ones quote the row.
            cause = str(error.orig).partition("\n")[0]
            if getattr(error.orig, "sqlstate", None) == "42501":
                cause += ". Its owner gives the service its rights, with `noticedesk db upgrade --grant-to ROLE`"
            raise DatabaseError(f"Cannot use the database {place}: {cause}.") from None
        except (PermissionError, FileExistsError, NotADirectoryError) as error:
            raise DatabaseError(f"Cannot use the database {place}: {error.strerror}.") from None


def _checked(text: str, folder: Path) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgresql", "postgres"):  # Hosting services hand out the short name.
        return url.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **url.query})
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(folder / Path(url.database or "").expanduser()))
    raise SettingsError("database must be like sqlite:///noticedesk.db or postgresql://user@host/name.")


def _lock(name: str) -> Executable:
    """Held until the transaction ends."""
    return select(func.pg_advisory_xact_lock(func.hashtext(name)))


def _revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise SettingsError("The database was made by a later release. Upgrade noticedesk.") from None


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # The driver's own transactions begin too late, and break savepoints.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = wal")
            break
        except sqlite3.OperationalError as error:  # Changing the mode of a new file does not wait for a lock.
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    for pragma in ("synchronous = full", "foreign_keys = on", "secure_delete = on"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    """A transaction that reads and only then asks for the write lock fails at once if another wrote meanwhile."""
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")
