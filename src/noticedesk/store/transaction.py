"""Transactions that see one desk."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, TypeVar, cast

from sqlalchemy import Select, bindparam, func, inspect, select
from sqlalchemy.exc import IntegrityError, NoResultFound
from sqlalchemy.orm import InstrumentedAttribute, Session

from noticedesk.core.cases.people import SYSTEM
from noticedesk.secret_key import SecretKey
from noticedesk.store import digests, outbox, scoping
from noticedesk.store.columns import DeskRow
from noticedesk.store.database import Database
from noticedesk.store.problems import LocalProblems
from noticedesk.store.tables import DeskState

R = TypeVar("R", bound=DeskRow)
T = TypeVar("T")
_TURN = 0.25  # seconds for which long work keeps the write lock
_SQLITE_RETRY = 0.11  # SQLite has no queue for its lock: whoever waits tries again every tenth of a second.
_MOST_KEPT = 500  # rows
_LOCK_DESK = select(DeskState).with_for_update()


def utc_now() -> datetime:
    return datetime.now(UTC)


class Transaction:
    """Building a query costs several times as much as running it.

    So one that runs for every notice is built once, with a `bindparam` for each of the `values` that it is given here.
    """

    def __init__(self, session: Session, store: "Store", actor: str, *, writes: bool) -> None:
        self.session = session
        self.desk_id = store.desk_id
        self.key = store.key
        self.actor = actor
        self.now = store.clock()
        # The session forgets a row that nothing refers to. A reader may go through a whole table, so it keeps none.
        self._kept: deque[DeskRow] = deque(maxlen=_MOST_KEPT if writes else 0)
        session.info["key"] = store.key
        scoping.keep_to(session, store.desk_id)

    @cached_property
    def desk(self) -> DeskState:
        return self.one(DeskState)

    def get(self, table: type[R], *key: object) -> R | None:
        key = (self.desk_id, *key)
        row = cast("R | None", self.session.identity_map.get(inspect(table).identity_key_from_primary_key(key)))
        if row is None:
            row = self.scalar(_by_key(table), **{f"key_{at}": part for at, part in enumerate(key)})
        if row is not None:
            self._kept.append(row)
        return row

    def one(self, table: type[R], *key: object) -> R:
        if (row := self.get(table, *key)) is None:
            raise NoResultFound(digests.row_name(table, *key))
        return row

    def all(self, query: Select[T], **values: object) -> Sequence[T]:
        return self.session.scalars(query, values).all()

    def first(self, query: Select[T]) -> T | None:
        return self.scalar(query.limit(1))

    def scalar(self, query: Select[T], **values: object) -> T | None:
        """For a query that gives at most one row."""
        return self.session.scalar(query, values)

    def add(self, row: R, **sealed: Any) -> R:
        """`sealed` are the row's sealed values, which can be set only once it is in the transaction."""
        if self.session.new:  # It may refer to one of those, and a flush does not order its tables by that.
            self.session.flush()
        self.add_unflushed(row, **sealed)
        self.session.flush()
        return row

    def add_unflushed(self, row: R, **sealed: Any) -> R:
        """To be written with the next flush. Until then it lacks its defaults."""
        row.desk_id = self.desk_id
        self.session.add(row)
        for name, value in sealed.items():
            setattr(row, name, value)
        self._kept.append(row)
        return row

    def next_number(self, column: InstrumentedAttribute[int]) -> int:
        return (self.scalar(_highest(column)) or 0) + 1


@cache
def _by_key(table: type[DeskRow]) -> Select[Any]:
    columns = inspect(table).primary_key
    return select(table).where(*(column == bindparam(f"key_{at}") for at, column in enumerate(columns)))


@cache
def _highest(column: InstrumentedAttribute[int]) -> Select[int]:
    return select(func.max(column))


@dataclass(frozen=True)
class Store:
    database: Database
    key: SecretKey
    desk_id: str
    clock: Callable[[], datetime] = utc_now
    has_outbox: bool = False
    problems: LocalProblems = field(default_factory=LocalProblems, init=False, compare=False, repr=False)

    def prepare(self) -> None:
        with self.reading() as tx:
            desk = tx.get(DeskState)
            has_undigested_rows = desk is not None and digests.has_undigested_rows(tx)
        if has_undigested_rows:
            with self.writing() as tx:
                if digests.has_undigested_rows(tx):  # Else another process was first.
                    digests.digest_stored_rows(tx)
        if desk is None:
            with self._transaction(SYSTEM, writes=True) as tx, suppress(IntegrityError), tx.session.begin_nested():
                tx.add(DeskState())

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self._transaction(SYSTEM, writes=False) as tx:
            yield tx

    @contextmanager
    def writing(self, actor: str = SYSTEM) -> Iterator[Transaction]:
        """A desk has one writer at a time: the audit is one chain, and two notices of one payment must meet."""
        with self._transaction(actor, writes=True) as tx:
            tx.desk = tx.session.scalars(_LOCK_DESK).one()
            tx.now = self.clock()
            yield tx
            if self.has_outbox:
                outbox.save(tx)
            digests.save(tx)

    def in_short_transactions(self, items: Iterable[T], write: Callable[[Transaction, T], None]) -> None:
        """For work that is too long to keep other writers waiting. What was written before a failure stays."""
        waiting = deque(items)
        while waiting:
            with self.writing() as tx:
                end = time.monotonic() + _TURN
                write(tx, waiting.popleft())
                while waiting and time.monotonic() < end:
                    write(tx, waiting.popleft())
            if waiting and self.database.file:
                time.sleep(_SQLITE_RETRY)

    @contextmanager
    def bookkeeping(self) -> Iterator[Transaction]:
        """For a cursor or a counter. It does not wait for the desk's writer, so it must touch no case and no audit."""
        with self._transaction(SYSTEM, writes=True) as tx:
            yield tx
            if changed := digests.unsaved(tx):
                raise RuntimeError(f"only the desk's writer may change {', '.join(changed)}")

    @contextmanager
    def _transaction(self, actor: str, *, writes: bool) -> Iterator[Transaction]:
        with self.database.session(writes=writes, desk_id=self.desk_id) as session:
            yield Transaction(session, self, actor, writes=writes)
