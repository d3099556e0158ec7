"""Everything that the case page shows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import select

from noticedesk.core.cases.changes import Change, changes_between
from noticedesk.core.cases.grouping import GroupedLetter
from noticedesk.core.cases.people import SYSTEM, Person, Right
from noticedesk.core.cases.relations import Relation
from noticedesk.core.cases.version import Version
from noticedesk.services.access import case_numbered, require
from noticedesk.services.desk import Desk
from noticedesk.services.people.members import reviewers
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.services.queries.events import Event, event_of, events_of
from noticedesk.services.queries.queue import readers_of
from noticedesk.services.queries.replies import Correspondence, correspondence_of
from noticedesk.store import health
from noticedesk.store.audit import Action
from noticedesk.store.cases import linked_cases, links_of
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import Approval, AuditEntry, Case, StoredNotice, StoredVersion, Visit
from noticedesk.store.transaction import Transaction

_MOST_EVENTS = 200


@dataclass(frozen=True)
class Related:
    view: CaseView
    relation: Relation
    is_earlier: bool


@dataclass(frozen=True)
class CaseDetail:
    view: CaseView
    notice: StoredNotice
    related: list[Related]
    history: list[Event]
    changes: list[Change]  # Since the version that this person read before.
    readers: list[str]
    reviewers: list[str]  # To whom it can be assigned.
    recipient: str | None  # Of the letter that was approved or sent.
    bcc: tuple[str, ...]  # Of that letter.
    grouped: GroupedLetter | None  # That letter, if it is for other cases too.
    correspondence: Correspondence

    @property
    def faults(self) -> list[Event]:
        """The spot checks that found one."""
        return [event for event in self.history if event.details.get("verdict") == "faulty"]

    @property
    def failed_copies(self) -> list[str]:
        """Why each copy of the letter that did not arrive did not."""
        failures = (event.details for event in self.history if event.action == Action.COPY_FAILED)
        return [str(each.get("why")) for each in failures if each.get("approval") == self.view.case.approval_id]


@dataclass(frozen=True)
class CaseBrief:
    """What a page of several cases says of each, beside its view."""

    notice: StoredNotice
    comment: Event | None  # The latest.
    is_related: bool
    changes: list[Change]
    readers: list[str]


def open_detail(desk: Desk, person: Person, case_id: int) -> CaseDetail:
    """Notes that the person has seen this version. The case itself is not changed."""
    require(desk, person, Right.READ)
    _note_visits(desk, person, lambda tx: [case_numbered(tx, case_id)])
    with desk.store.reading() as tx:
        case, visit = case_numbered(tx, case_id), tx.get(Visit, case_id, person.name)
        (view,) = views_of(tx, [case])
        entries = select(AuditEntry).where(AuditEntry.case_id == case_id).order_by(AuditEntry.number.desc())
        approval = tx.get(Approval, case.approval_id or 0)
        return CaseDetail(
            view,
            tx.one(StoredNotice, case.notice_id),
            _related(tx, case),
            events_of(tx, tx.all(entries.limit(_MOST_EVENTS))),
            _changes(tx, view, person, visit.earlier_version if visit else None),
            readers_of(tx, person, [case]).get(case_id, []),
            reviewers(tx),
            approval.addressing.recipient if approval else None,
            approval.addressing.bcc if approval else (),
            approval.grouped if approval else None,
            correspondence_of(tx, case),
        )


def open_briefs(desk: Desk, person: Person, views: Sequence[CaseView]) -> list[CaseBrief]:
    """As `open_detail`, for a page that shows these cases together, and in a few queries for them all."""
    require(desk, person, Right.READ)
    cases = [view.case for view in views]
    _note_visits(desk, person, lambda _: cases)
    with desk.store.reading() as tx:
        stored = tx.all(select(StoredNotice).where(StoredNotice.id.in_({case.notice_id for case in cases})))
        notices = {notice.id: notice for notice in stored}
        entries = tx.all(select(AuditEntry).where(AuditEntry.case_id.in_([case.id for case in cases])))
        comments = {
            entry.case_id: entry
            for entry in sorted(entries, key=lambda entry: entry.number)
            if entry.action == Action.COMMENTED
        }
        read_before = {visit.case_id: visit.earlier_version for visit in _visits(tx, person, cases)}
        linked, readers = linked_cases(tx, cases), readers_of(tx, person, cases)
        return [
            CaseBrief(
                notices[case.notice_id],
                event_of(tx, comments[case.id]) if case.id in comments else None,
                bool(linked[case.id]),
                _changes(tx, view, person, read_before.get(case.id)),
                readers.get(case.id, []),
            )
            for view, case in zip(views, cases, strict=True)
        ]


def _note_visits(desk: Desk, person: Person, cases_in: Callable[[Transaction], Sequence[Case]]) -> None:
    if not health.is_writable(desk.store):
        return
    with suppress(DatabaseError), desk.store.writing(person.name) as tx:  # A case can be read even so.
        cases = cases_in(tx)
        visits = {visit.case_id: visit for visit in _visits(tx, person, cases)}
        for case in cases:
            visit = visits.get(case.id) or tx.add_unflushed(
                Visit(case_id=case.id, person=person.name, version=case.version)
            )
            if visit.version != case.version:
                visit.earlier_version, visit.version = visit.version, case.version
            visit.seen_at = tx.now


def _visits(tx: Transaction, person: Person, cases: Sequence[Case]) -> Sequence[Visit]:
    return tx.all(select(Visit).where(Visit.case_id.in_([case.id for case in cases]), Visit.person == person.name))


def still_open(desk: Desk, person: Person, case_id: int) -> int:
    """Notes that the person still has the case open, and gives its revision."""
    require(desk, person, Right.READ)
    with desk.store.bookkeeping() as tx:
        case = case_numbered(tx, case_id)
        if visit := tx.get(Visit, case_id, person.name):
            visit.seen_at = tx.now
        return case.revision


def _related(tx: Transaction, case: Case) -> list[Related]:
    links = links_of(tx, case)
    others = [tx.one(Case, link.other_than(case.id)) for link in links]
    views = views_of(tx, others)
    return [Related(view, link.relation, link.later_id == case.id) for link, view in zip(links, views, strict=True)]


def _changes(tx: Transaction, view: CaseView, person: Person, earlier: int | None) -> list[Change]:
    before = tx.one(StoredVersion, view.case.id, earlier).content if earlier else Version()
    if not (before.template or before.facts):  # There was nothing yet that they could have relied on.
        return []
    since = select(StoredVersion).where(StoredVersion.case_id == view.case.id, StoredVersion.number > earlier)
    # What a colleague changed is news to this reader.
    asked_for = {
        part for row in tx.all(since) if row.made_by in (person.name, SYSTEM) for part in row.asked_for.split(",")
    }
    return changes_between(before, view.version, asked_for)
