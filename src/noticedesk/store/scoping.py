"""Keeping every query of a session to one desk, so that none can forget it."""

from functools import cache
from weakref import WeakKeyDictionary

from sqlalchemy import Executable, event
from sqlalchemy.orm import ORMExecuteState, Session, with_loader_criteria

from noticedesk.store.columns import DeskRow


class _Scope:
    def __init__(self, desk_id: str) -> None:
        self._own_rows = with_loader_criteria(DeskRow, lambda row: row.desk_id == desk_id, include_aliases=True)
        # SQLAlchemy walks through each new statement to find its SQL, so one that was built once must stay the same.
        self._scoped: WeakKeyDictionary[Executable, Executable] = WeakKeyDictionary()

    def applied_to(self, statement: Executable) -> Executable:
        if (scoped := self._scoped.get(statement)) is None:
            scoped = self._scoped[statement] = statement.options(self._own_rows)
        return scoped


_scope_of = cache(_Scope)


def keep_to(session: Session, desk_id: str) -> None:
    session.info["scope"] = _scope_of(desk_id)


@event.listens_for(Session, "do_orm_execute")
def _apply_scope(state: ORMExecuteState) -> None:
    if (scope := state.session.info.get("scope")) and not state.is_insert:
        state.statement = scope.applied_to(state.statement)
