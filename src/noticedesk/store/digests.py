"""How the audit covers the rows that its entries are about, such as versions, approvals and comments.

Each change to an `AuditedRow` is noticed as it is flushed, and the row's digests from before and after go into a keyed
chain. Every audit entry's MAC covers that chain's head, so neither can be rewritten without the other showing it.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row as Values
from sqlalchemy import event, insert, inspect, select, type_coerce
from sqlalchemy.orm import Session
from sqlalchemy.types import NullType

from noticedesk.store.columns import AuditedRow, DeskRow, Row
from noticedesk.store.tables import AuditEntry, RowDigests

if TYPE_CHECKING:
    from noticedesk.store.transaction import Transaction

Change = tuple[str | None, str | None]  # A row's digest before and after. None: there is no such row.
_BATCH = 1000
_ADD_LINK = insert(RowDigests)


def audited_tables() -> dict[str, type[AuditedRow]]:
    tables = (mapper.class_ for mapper in Row.registry.mappers)
    return {table.__tablename__: table for table in tables if issubclass(table, AuditedRow)}


def row_name(table: type[DeskRow], *key: object) -> str:
    """Such as "versions/4/2"."""
    return "/".join((table.__tablename__, *map(str, key)))


def unsaved(tx: "Transaction") -> dict[str, Change]:
    session = tx.session
    if any(isinstance(row, AuditedRow) for row in (*session.new, *session.dirty, *session.deleted)):
        session.flush()
    return _changes_in(session)


def save(tx: "Transaction") -> None:
    """Chains what the transaction has changed so far."""
    if changes := unsaved(tx):
        _append(tx, changes)
        changes.clear()


def has_undigested_rows(tx: "Transaction") -> bool:
    """Release 0.1.0 kept no digests. Deleting them cannot pass for that, as each later entry's MAC says otherwise."""
    latest = tx.get(AuditEntry, tx.desk.audit_length)
    return tx.desk.digests_length == 0 and latest is not None and latest.digests_head is None


def digest_stored_rows(tx: "Transaction") -> None:
    """Takes them as they are now."""
    changes = ((name, (None, digest)) for name, digest in stored_digests(tx))
    while batch := dict(islice(changes, _BATCH)):
        _append(tx, batch)


def stored_digests(tx: "Transaction") -> Iterator[tuple[str, str]]:
    """Each audited row's name and digest, as the database has it now."""
    for table in audited_tables().values():
        key, columns = _key_of(table), _columns_of(table)
        for values in unconverted(tx, table, *key, *columns):
            yield row_name(table, *values[: len(key)]), _digest(columns, values[len(key) :])


def unconverted(tx: "Transaction", table: type[DeskRow], *columns: str) -> Iterable[Values[*tuple[Any, ...]]]:
    """A whole table in the order of its key, as the driver gives it: quickly, and whatever was written into it."""
    mapper = inspect(table)
    query = select(*(type_coerce(mapper.columns[name], NullType()).label(f"_{at}") for at, name in enumerate(columns)))
    query = query.where(mapper.columns["desk_id"] == tx.desk_id).order_by(*mapper.primary_key)
    return tx.session.connection().execute(query, execution_options={"yield_per": _BATCH})


def mac_of(tx: "Transaction", previous: str, number: int, at: object, changes: str) -> str:
    return tx.key.mac("row digests", f"{previous}\n{tx.desk_id}\n{number}\n{_as_text(at)}\n{changes}".encode())


def _append(tx: "Transaction", changes: dict[str, Any]) -> None:
    desk, text = tx.desk, json.dumps(changes, separators=(",", ":"))
    number = desk.digests_length + 1
    mac = mac_of(tx, desk.digests_head, number, tx.now, text)
    link = {"desk_id": tx.desk_id, "number": number, "at": tx.now, "changes": text, "mac": mac}
    tx.session.connection().execute(_ADD_LINK, link)
    desk.digests_length, desk.digests_head = number, mac


@event.listens_for(Session, "after_flush")
def _note_changes(session: Session, _: object) -> None:
    """The digest from before is kept too: else an honest change would vouch for whatever was altered until then."""
    changes, new, deleted = _changes_in(session), session.new, session.deleted
    for row in (*deleted, *session.dirty, *new):
        if not isinstance(row, AuditedRow):
            continue
        table, columns = type(row), _columns_of(type(row))
        before = None if row in new else _digest(columns, _loaded(row, columns))
        after = None if row in deleted else _digest(columns, [getattr(row, name) for name in columns])
        if before != after:
            name = row_name(table, *(getattr(row, name) for name in _key_of(table)))
            changes[name] = changes[name][0] if name in changes else before, after


def _changes_in(session: Session) -> dict[str, Change]:
    changes: dict[str, Change] = session.info.setdefault("audited changes", {})
    return changes


def _loaded(row: AuditedRow, columns: Sequence[str]) -> Iterator[object]:
    """The values from before this flush."""
    state = inspect(row)
    unchanged = state.unmodified_intersection(columns)
    for name in columns:
        if name in unchanged:
            yield getattr(row, name)
        else:
            history = state.attrs[name].history
            yield next(iter(history.deleted or history.unchanged), None)


@cache
def _key_of(table: type[AuditedRow]) -> list[str]:
    return [column.name for column in inspect(table).primary_key if column.name != "desk_id"]


@cache
def _columns_of(table: type[AuditedRow]) -> list[str]:
    return sorted(table.audited_columns or inspect(table).columns.keys())


def _digest(columns: Sequence[str], values: Iterable[object]) -> str:
    """Empty columns are left out, so that a migration can add one."""
    digest = hashlib.sha256()
    for name, value in zip(columns, values, strict=True):
        if value is not None:
            data = value if type(value) is bytes else _as_text(value).encode()
            digest.update(f"{name} {len(data)} ".encode() + data)
    return digest.hexdigest()[:32]


def _as_text(value: object) -> str:
    """As SQLite stores it, so that a row has the same digest in memory and in either database."""
    if isinstance(value, datetime):
        return (value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value).isoformat(" ", "microseconds")
    return str(int(value) if isinstance(value, bool) else value)
