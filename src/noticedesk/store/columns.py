"""The kinds of column that the tables are made of."""

from collections.abc import Iterable
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar, Generic, Self, TypeVar, cast, overload

from pydantic import TypeAdapter
from sqlalchemy import DateTime, Dialect, Enum, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, object_session
from sqlalchemy.orm.attributes import instance_state

from noticedesk.secret_key import SecretKey

T = TypeVar("T")


class UtcTime(TypeDecorator[datetime]):
    """SQLite drops an offset without converting, so times are stored in UTC with none."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_key",
            "uq": "%(table_name)s_%(column_0_N_name)s_unique",
            "fk": "%(table_name)s_%(column_0_N_name)s_link",
            "ix": "%(table_name)s_by_%(column_0_N_name)s",
        }
    )
    type_annotation_map = {
        str: Text,
        datetime: UtcTime,
        # As plain text, so that a new member needs no migration.
        StrEnum: Enum(StrEnum, native_enum=False, length=40, values_callable=lambda kind: list(map(str, kind))),
    }


class DeskRow(Row):
    """A row of one desk. The desk is in every key, as constraints take no notice of row-level security."""

    __abstract__ = True

    desk_id: Mapped[str] = mapped_column(primary_key=True, sort_order=-1)


class AuditedRow(DeskRow):
    """A row that the audit covers, so that it shows if one is edited, removed or added by any other way than ours.

    Deriving from this is all that a table needs. Its rows must change as objects, within `Store.writing`: a bulk
    statement or a migration that changes a covered value counts as tampering. A column added later must start empty.
    """

    __abstract__ = True

    audited_columns: ClassVar[tuple[str, ...]] = ()  # By default all.
    title: ClassVar[str] = "The row {name}"  # How a fault names it; "{0}" is the first part of its key.


class Sealed(Generic[T]):
    """The value that the column `sealed_NAME` holds encrypted. The row must be in a transaction, which has the key."""

    def __init__(self, shape: Any, part_of: str | None = None) -> None:
        """With `part_of`, it reads another sealed value as a smaller shape."""
        self._part_of = part_of
        self._json: TypeAdapter[T] | None = None if shape is bytes else TypeAdapter(shape)

    def __set_name__(self, owner: type[DeskRow], name: str) -> None:
        self._table = owner.__tablename__
        self._column = f"sealed_{self._part_of or name}"

    @overload
    def __get__(self, row: None, owner: type) -> Self: ...
    @overload
    def __get__(self, row: DeskRow, owner: type) -> T: ...
    def __get__(self, row: DeskRow | None, owner: type) -> Self | T:
        if row is None:
            return self
        if (sealed := getattr(row, self._column)) is None:
            return cast(T, None)
        return self.opened(_key_of(row), _primary_key_of(row), sealed)

    def opened(self, key: SecretKey, primary_key: Iterable[object], sealed: bytes) -> T:
        """For a query that gives columns, which is far quicker than one that gives whole rows."""
        data = key.unseal(self._place(primary_key), sealed)
        return self._json.validate_json(data) if self._json else cast(T, data)

    def __set__(self, row: DeskRow, value: T) -> None:
        if value is None:
            setattr(row, self._column, None)
        else:
            data = self._json.dump_json(value) if self._json else cast(bytes, value)
            setattr(row, self._column, _key_of(row).seal(self._place(_primary_key_of(row)), data))

    def _place(self, primary_key: Iterable[object]) -> str:
        return "/".join(map(str, (self._table, *primary_key, self._column)))


def _primary_key_of(row: DeskRow) -> Iterable[object]:
    state = instance_state(row)
    return state.identity or state.mapper.primary_key_from_instance(row)


def _key_of(row: DeskRow) -> SecretKey:
    session = object_session(row)
    if session is None:
        raise RuntimeError("a sealed value can be reached only inside its transaction")
    return cast(SecretKey, session.info["key"])
