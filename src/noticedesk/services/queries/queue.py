"""The queue: its lanes, search, and the state of the desk as a whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

import regex
from sqlalchemy import ColumnElement, Select, func, literal_column, or_, select

from noticedesk.core.cases import search_keys
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import OPEN_LANES, UNFINISHED_LANES, Lane, State
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.outgoing.reminders import overdue
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.services.queries.sent_letters import SentLetter, letters_of
from noticedesk.settings import SettingsError
from noticedesk.store import health, lookups
from noticedesk.store.tables import Case, Inbox, Reply, StoredNotice, Visit
from noticedesk.store.transaction import Transaction

PAGE_SIZE = 25
_MOST_OVERDUE = 10
PRESENT_FOR = timedelta(seconds=90)  # An open page reports in more often than this.


class View(StrEnum):
    """Cases from several lanes."""

    MINE = "mine"
    SNOOZED = "snoozed"


@dataclass(frozen=True)
class QueuePage:
    views: list[CaseView]
    readers: dict[int, list[str]]  # Who else has each case open.
    has_more: bool
    letters: dict[int, SentLetter]


@dataclass(frozen=True)
class DeskStatus:
    """Whether the desk is at work, and if not, why."""

    paused_by: str | None
    problems: list[str]
    read_at: dict[str, datetime | None]  # By inbox.
    is_behind: bool  # Mail may have come that could not be taken in.


@dataclass(frozen=True)
class DeskCounts:
    lanes: dict[Lane, int]
    messages: int
    messages_with_a_case: int  # Of their own, or as a reply.
    overdue: list[int]  # The first few cases whose merchant has missed the deadline.

    @property
    def cases(self) -> int:
        return sum(self.lanes.values())


def lane_page(desk: Desk, person: Person, lane: Lane, number: int) -> QueuePage:
    order = (Case.urgency, Case.id) if lane in (*OPEN_LANES, Lane.WAITING) else (Case.id.desc(),)
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        query = select(Case).where(Case.lane == lane, is_awake(desk))
        return _page(tx, person, query.order_by(*order).offset(_before(number)))


def view_page(desk: Desk, person: Person, view: View, number: int) -> QueuePage:
    order = (Case.snoozed_until, Case.id) if view is View.SNOOZED else (Case.urgency, Case.id)
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        query = select(Case).where(_is_in(view, desk, person))
        return _page(tx, person, query.order_by(*order).offset(_before(number)))


def tab_counts(desk: Desk, person: Person, counts: DeskCounts) -> dict[str, int]:
    """By lane and by view. A snoozed case is not counted in its lane."""
    with desk.store.reading() as tx:
        snoozed = Counter(tx.all(select(Case.lane).where(_is_in(View.SNOOZED, desk, person))))
        tabs: dict[str, int] = {lane: count - snoozed[lane] for lane, count in counts.lanes.items()}
        return tabs | {View.MINE: _count(tx, _is_in(View.MINE, desk, person)), View.SNOOZED: snoozed.total()}


def is_awake(desk: Desk) -> ColumnElement[bool]:
    return or_(Case.snoozed_until.is_(None), Case.snoozed_until <= desk.today())


def state_page(desk: Desk, person: Person, lane: Lane, state: State) -> QueuePage:
    """The most urgent of a lane's cases that are in one state."""
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        query = select(Case).where(Case.lane == lane, Case.state == state, is_awake(desk))
        return _page(tx, person, query.order_by(Case.urgency, Case.id))


def search_page(desk: Desk, person: Person, text: str, number: int) -> QueuePage:
    """In every lane, by `#` and a case's number, or by the words and values that `search_keys` knows."""
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        most = _before(number) + PAGE_SIZE + 1
        terms = search_keys.terms_in(text)
        found = set(lookups.newest_matching(tx, terms, most) if terms else ())
        if case_number := regex.fullmatch(r"#([0-9]{1,9})", text.strip()):
            found.add(int(case_number[1]))
        ids = sorted(found, reverse=True)[_before(number) : most]
        return _page(tx, person, select(Case).where(Case.id.in_(ids)).order_by(Case.id.desc()))


def next_ready(desk: Desk, person: Person) -> int | None:
    """The most urgent ready case that this person may send, and that nobody else has open."""
    page = lane_page(desk, person, Lane.READY, 1)
    free = (view.case for view in page.views if view.case.id not in page.readers)
    return next((case.id for case in free if desk.is_free_for(case, person.name)), None)


def desk_status(desk: Desk) -> DeskStatus:
    off = []
    try:
        desk.pipeline()
    except SettingsError as error:
        off.append(f"Drafting and sending are off. {error}")
    if desk.transport is None:
        off.append("Letters cannot be sent: the desk's settings have no `outgoing` table.")
    problems = health.problems(desk.store)
    off += (problem.explanation for problem in problems if problem.part != "settings")
    is_behind = any(problem.part.startswith((health.DATABASE, "inbox ")) for problem in problems)
    with desk.store.reading() as tx:
        read_at = {inbox.name: inbox.read_at for inbox in tx.all(select(Inbox))}
        return DeskStatus(tx.desk.paused_by, off, {name: read_at.get(name) for name in desk.mailboxes}, is_behind)


def desk_counts(desk: Desk) -> DeskCounts:
    with desk.store.reading() as tx:
        counts = {lane: _count(tx, Case.lane == lane) for lane in Lane}
        # Notices are numbered without gaps, and each one's first case has position 1. The others are fewer to count.
        firsts = sum(counts.values()) - _count(tx, Case.position > literal_column("1"))
        replies = tx.first(select(func.count()).select_from(Reply).where(~Reply.had_a_case)) or 0
        reminders = _count(tx, Case.reminder_of.is_not(None) & Case.is_scheduled_reminder)  # No message is behind one.
        messages, late = (
            tx.next_number(StoredNotice.id) - 1,
            [case.id for case in overdue(tx, desk.today(), _MOST_OVERDUE)],
        )
        return DeskCounts(counts, messages - reminders, firsts + replies - reminders, late)


def waiting_since(desk: Desk) -> datetime:
    """When the oldest case that somebody has to act on came in; now, if there is none."""
    with desk.store.reading() as tx:
        # A fault has an alarm of its own.
        opened = select(Case.opened_at).where(~Case.has_open_fault, ~Case.has_new_reply).order_by(Case.id)
        times = [tx.first(opened.where(Case.lane == lane, is_awake(desk))) for lane in OPEN_LANES]
        # A case that a reply brought back has waited only since then.
        replied = select(Case.changed_at).where(Case.lane.in_(OPEN_LANES), Case.has_new_reply, is_awake(desk))
        return min(filter(None, [*times, tx.first(replied.order_by(Case.changed_at))]), default=tx.now)


def readers_of(tx: Transaction, person: Person, cases: Sequence[Case]) -> dict[int, list[str]]:
    present = select(Visit).where(
        Visit.case_id.in_([case.id for case in cases]),
        Visit.seen_at > tx.now - PRESENT_FOR,
        Visit.person != person.name,
    )
    readers = defaultdict(list)
    for visit in tx.all(present):
        readers[visit.case_id].append(visit.person)
    return dict(readers)


def _is_in(view: View, desk: Desk, person: Person) -> ColumnElement[bool]:
    if view is View.SNOOZED:
        return Case.snoozed_until > desk.today()
    return (Case.taken_by == person.name) & Case.lane.in_(UNFINISHED_LANES) & is_awake(desk)


def _count(tx: Transaction, condition: ColumnElement[bool]) -> int:
    return tx.first(select(func.count()).select_from(Case).where(condition)) or 0


def _before(page_number: int) -> int:
    return (page_number - 1) * PAGE_SIZE


def _page(tx: Transaction, person: Person, query: Select[Case]) -> QueuePage:
    cases = tx.all(query.limit(PAGE_SIZE + 1))
    shown = cases[:PAGE_SIZE]
    return QueuePage(views_of(tx, shown), readers_of(tx, person, shown), len(cases) > PAGE_SIZE, letters_of(tx, shown))
