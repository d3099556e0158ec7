"""Transactions that see one desk."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import Select, event, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import InstrumentedAttribute, ORMExecuteState, Session, with_loader_criteria

from noticedesk.core.cases.people import SYSTEM
from noticedesk.secret_key import SecretKey
from noticedesk.store import digests, outbox
from noticedesk.store.columns import DeskRow
from noticedesk.store.database import Database
from noticedesk.store.problems import LocalProblems
from noticedesk.store.tables import DeskState

R = TypeVar("R", bound=DeskRow)
T = TypeVar("T")
_TURN = 0.25  # seconds for which long work keeps the write lock
_SQLITE_RETRY = 0.11  # SQLite has no queue for its lock: whoever waits tries again every tenth of a second.


def utc_now() -> datetime:
    return datetime.now(UTC)


class Transaction:
    def __init__(self, session: Session, store: "Store", actor: str) -> None:
        self.session = session
        self.desk_id = store.desk_id
        self.key = store.key
        self.actor = actor
        self.now = store.clock()
        session.info["key"] = store.key
        event.listen(session, "do_orm_execute", self._keep_to_the_desk)

    def _keep_to_the_desk(self, state: ORMExecuteState) -> None:
        """Added to every query, so that none can forget it."""
        desk_id = self.desk_id
        if not state.is_insert:
            own = with_loader_criteria(DeskRow, lambda row: row.desk_id == desk_id, include_aliases=True)
            state.statement = state.statement.options(own)

    @property
    def desk(self) -> DeskState:
        return self.one(DeskState)

    def get(self, table: type[R], *key: object) -> R | None:
        return self.session.get(table, (self.desk_id, *key))

    def one(self, table: type[R], *key: object) -> R:
        return self.session.get_one(table, (self.desk_id, *key))

    def all(self, query: Select[T]) -> Sequence[T]:
        return self.session.scalars(query).all()

    def first(self, query: Select[T]) -> T | None:
        return self.session.scalar(query.limit(1))

    def add(self, row: R, **sealed: Any) -> R:
        """`sealed` are the row's sealed values, which can be set only once it is in the transaction."""
        row.desk_id = self.desk_id
        self.session.add(row)
        for name, value in sealed.items():
            setattr(row, name, value)
        self.session.flush()
        return row

    def next_number(self, column: InstrumentedAttribute[int]) -> int:
        return (self.session.scalar(select(func.max(column))) or 0) + 1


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
            lacks_cover = desk is not None and digests.lacks_cover(tx)
        if lacks_cover:
            with self.writing() as tx:
                if digests.lacks_cover(tx):  # Else another process was first.
                    digests.cover_stored_rows(tx)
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
            locked = tx.session.scalars(select(DeskState).with_for_update()).one()  # noqa: F841 (kept loaded)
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
            yield Transaction(session, self, actor)
