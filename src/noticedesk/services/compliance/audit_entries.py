"""The audit's entries, a page at a time."""

from dataclasses import dataclass

from sqlalchemy import select

from noticedesk.core.cases.people import Person, Right
from noticedesk.services.access import require
from noticedesk.services.compliance import audit_checks
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import Event, events_of
from noticedesk.store.audit import Action
from noticedesk.store.tables import AuditEntry

PAGE_SIZE = 100


@dataclass(frozen=True)
class EntriesPage:
    events: list[Event]  # The newest first.
    number: int
    has_more: bool
    coverage_note: str | None


def page_of(desk: Desk, person: Person, period: Period, only: Action | None, number: int) -> EntriesPage:
    require(desk, person, Right.AUDIT)
    query = select(AuditEntry).where(period.entries).order_by(AuditEntry.at.desc(), AuditEntry.number.desc())
    query = query.where(AuditEntry.action == only) if only else query
    with desk.store.reading() as tx:
        entries = tx.all(query.offset((number - 1) * PAGE_SIZE).limit(PAGE_SIZE + 1))
        events = events_of(tx, entries[:PAGE_SIZE])
        return EntriesPage(events, number, len(entries) > PAGE_SIZE, audit_checks.coverage_note(tx))
