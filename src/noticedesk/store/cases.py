"""The few ways in which a stored case changes."""

from collections.abc import Iterable, Sequence
from datetime import date

from sqlalchemy import ColumnElement, bindparam, select

from noticedesk.core.cases.authors import author_of
from noticedesk.core.cases.case_events import EventType
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.states import MOVES, OPEN_LANES, Lane, State, lane_of
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field
from noticedesk.core.reasons import Reason
from noticedesk.store import lookups, outbox
from noticedesk.store.audit import Action, record
from noticedesk.store.tables import Approval, Case, Link, StoredNotice, StoredVersion
from noticedesk.store.transaction import Transaction

# A deadline's urgency is the number of its day. Returned payouts come after every deadline, and then the rest.
_PAYOUT = date.max.toordinal() + 1
_USUAL = _PAYOUT + 1
# One side at a time: given both in one query, SQLite reads every link of the desk.
_LINKS = [select(Link).where(side == bindparam("case")) for side in (Link.later_id, Link.earlier_id)]


def open_case(tx: Transaction, notice: StoredNotice, position: int) -> Case:
    return tx.add(new_case(tx, tx.next_number(Case.id), notice, position))


def new_case(tx: Transaction, number: int, notice: StoredNotice, position: int) -> Case:
    """The caller adds it to the transaction."""
    return Case(
        id=number,
        notice_id=notice.id,
        position=position,
        opened_at=notice.received_at,
        changed_at=tx.now,
        urgency=_USUAL,
    )


def first_case_of(tx: Transaction, notice: StoredNotice) -> Case | None:
    return tx.first(select(Case).where(Case.notice_id == notice.id).order_by(Case.position))


def touch(tx: Transaction, case: Case) -> None:
    case.snoozed_until = None  # Whatever has changed, somebody should see it.
    case.revision += 1
    case.changed_at = tx.now


def move(tx: Transaction, case: Case, to: State) -> None:
    """A grouped letter goes whole or not at all, so when one of its cases is taken back, the others are ready again."""
    if case.state is State.APPROVED and to is not State.SENDING:
        for other in cases_in_letter(tx, case):
            if other is not case:
                action = Action.UNDONE if to is State.READY else Action.WITHDRAWN
                record(tx, action, other, approval=other.approval_id, with_case=case.id)
                _move(tx, other, State.READY)
    _move(tx, case, to)


def _move(tx: Transaction, case: Case, to: State) -> None:
    if to not in MOVES[case.state]:
        raise RuntimeError(f"case {case.id} cannot go from {case.state} to {to}")
    outbox.note(tx, case)
    if case.is_new:  # Not as it is opened, when nobody knows its kind yet.
        case.is_new = False
        outbox.note(tx, case, EventType.CREATED)
    case.is_from_stranger = False  # It is known only of the message as it came in.
    case.state = to
    case.lane = _lane(case)
    if to in (State.NEEDS_PERSON, State.READY):
        case.approval_id = case.send_at = None
    if to is State.NEEDS_PERSON:
        case.released_by = None
    touch(tx, case)


def set_fault(tx: Transaction, case: Case, *, is_open: bool) -> None:
    """A fault that a spot check found keeps the case with the supervisors, whatever else becomes of it."""
    case.has_open_fault, case.fault_alarm_at = is_open, tx.now if is_open else None
    place(tx, case)


def place(tx: Transaction, case: Case) -> None:
    """In its lane, after something other than its state has changed."""
    case.lane = _lane(case)
    touch(tx, case)


def _lane(case: Case) -> Lane:
    if case.has_open_fault:
        return Lane.SUPERVISOR
    lane = lane_of(case.state, case.reason, wants_a_look=case.wants_a_look)
    if case.has_new_reply and lane not in OPEN_LANES:
        return Lane.PERSON
    return Lane.WAITING if case.waiting_since and case.state is State.SENT else lane


def set_deadline(case: Case, day: date | None) -> None:
    if day:
        case.due_on, case.urgency = day, day.toordinal()


def withdraw(tx: Transaction, case: Case, hold: Hold | None = None) -> None:
    """Back to a person. Any release or approval is void."""
    if case.state is State.APPROVED:
        record(tx, Action.WITHDRAWN, case, approval=case.approval_id, hold=hold)
    if case.state is not State.NEEDS_PERSON:
        move(tx, case, State.NEEDS_PERSON)
    case.hold = hold or case.hold
    touch(tx, case)


def approvals_of_letter(tx: Transaction, approval: Approval) -> Sequence[Approval]:
    """Those of its grouped letter, in the order of the sections, or else itself."""
    if approval.lead_id is None:
        return [approval]
    together = tx.all(select(Approval).where(Approval.lead_id == approval.lead_id))
    return sorted(together, key=lambda one: one.id)


def cases_in_letter(tx: Transaction, case: Case) -> list[Case]:
    """It and the others of its grouped letter that are as far along as it is."""
    approval = tx.get(Approval, case.approval_id or 0)
    if approval is None or approval.lead_id is None:
        return [case]
    cases = ((one.id, tx.one(Case, one.case_id)) for one in approvals_of_letter(tx, approval))
    return [other for number, other in cases if other.approval_id == number and other.state is case.state] or [case]


def vouch_for(tx: Transaction, notice: StoredNotice, name: str) -> None:
    """Its cases that were refused for their sender are drafted again. What is out of scope stays so."""
    notice.vouched_by = name
    for case in tx.all(select(Case).where(Case.notice_id == notice.id, Case.is_from_stranger)):
        case.is_from_stranger = False
    for case in tx.all(select(Case).where(Case.notice_id == notice.id, Case.state == State.REFUSED)):
        if not case.is_trusted and case.reason is not Reason.OUT_OF_SCOPE:
            move(tx, case, State.RECEIVED)


def opened_after(parameter: str) -> ColumnElement[bool]:
    """For cases that are found by other means. Given the bare comparison, SQLite walks through all since that time."""
    return (Case.opened_at > bindparam(parameter)).is_(True)


def links_of(tx: Transaction, case: Case) -> list[Link]:
    return [link for query in _LINKS for link in tx.all(query, case=case.id)]


def linked_cases(tx: Transaction, cases: Sequence[Case]) -> dict[int, set[int]]:
    """By each one's number, the numbers of those that it is linked to."""
    linked: dict[int, set[int]] = {case.id: set() for case in cases}
    for link in tx.all(select(Link).where(Link.later_id.in_(linked))):
        linked[link.later_id].add(link.earlier_id)
    for link in tx.all(select(Link).where(Link.earlier_id.in_(linked))):
        linked[link.earlier_id].add(link.later_id)
    return linked


def version_of(tx: Transaction, case: Case) -> Version:
    """Empty until the notice has been read."""
    return tx.one(StoredVersion, case.id, case.version).content if case.version else Version()


def add_version(tx: Transaction, case: Case, version: Version, asked_for: Iterable[str] = ()) -> None:
    hits = version.findings_since(version_of(tx, case))
    case.version += 1
    row = StoredVersion(
        case_id=case.id, number=case.version, made_at=tx.now, made_by=tx.actor, asked_for=",".join(asked_for)
    )
    case.template = version.template.id if version.template else None
    case.tier = version.tier if version.template else None
    if deadline := version.facts.get(Field.RESPOND_BY):
        case.due_on = date.fromisoformat(deadline.value)
    stops_payouts = version.template is not None and version.template.stops_payouts
    case.urgency = case.due_on.toordinal() if case.due_on else _PAYOUT if stops_payouts else _USUAL
    touch(tx, case)
    tx.add_unflushed(row, content=version)
    lookups.index(tx, case, version)
    for finding in hits:
        about = {"rule": finding.rule, "template": case.template, "version": case.version}
        record(tx, Action.GUARD_HIT, case, "", written_by=author_of(version, finding).person or None, **about)
