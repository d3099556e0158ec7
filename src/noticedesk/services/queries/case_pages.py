"""A desk's cases for a program, a page at a time. A page costs the same however many cases the desk has."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, select

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.services.access import case_numbered, require
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.store.tables import Case

LONGEST_PAGE = 500
_MOST_SEARCHED = 10_000  # cases for one page, as not every filter has an index
_EARLIEST, _LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class CaseFilter:
    states: Collection[State] = ()
    kind: str | None = None
    notice: int | None = None
    received: Period | None = None
    changed_since: datetime | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.states:
            yield Case.state.in_(self.states)
        if self.kind:
            yield Case.template.is_not(None)
        if self.notice:
            yield Case.notice_id == self.notice
        if self.received:
            yield Case.opened_at.between(*self.received.bounds)
        if self.changed_since:
            yield Case.changed_at >= min(max(self.changed_since, _EARLIEST), _LATEST)


@dataclass(frozen=True)
class CasePage:
    views: list[CaseView]  # It may be short, or empty, and still not be the last.
    next_after: int | None


def page_of(desk: Desk, person: Person, wanted: CaseFilter, after: int, limit: int) -> CasePage:
    """Oldest first. Cases are numbered under the desk's lock, so a new one never appears behind a page already read."""
    require(desk, person, Right.READ)
    most_opened = LONGEST_PAGE if wanted.kind else limit  # A kind is sealed, so the database cannot choose by it.
    last_searched = after + _MOST_SEARCHED
    query = select(Case).where(Case.id > after, Case.id <= last_searched, *wanted.conditions()).order_by(Case.id)
    with desk.store.reading() as tx:
        cases = tx.all(query.limit(most_opened + 1))
        views = [view for view in views_of(tx, cases[:most_opened]) if wanted.kind in (None, view.kind)]
        if len(views) > limit:
            return CasePage(views[:limit], views[limit - 1].case.id)
        if len(cases) > most_opened:
            return CasePage(views, cases[most_opened - 1].id)
        return CasePage(views, last_searched if tx.first(select(Case.id).where(Case.id > last_searched)) else None)


def one_case(desk: Desk, person: Person, case_id: int) -> CaseView:
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        return views_of(tx, [case_numbered(tx, case_id)])[0]
