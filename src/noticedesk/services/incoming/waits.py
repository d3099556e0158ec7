"""Waiting for the merchant, from the letter that asks for something to whatever ends the wait.

A reminder is a case of its own, as a case has one letter. The wait and the replies stay with the first letter's case.
"""

from collections.abc import Iterator, Sequence
from datetime import date

from sqlalchemy import select

from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.payment import Comparison
from noticedesk.core.cases.relations import Relation
from noticedesk.core.cases.states import UNSENT, State
from noticedesk.core.cases.waiting import asks_again, is_outcome, reminder_day
from noticedesk.core.guard.scan import Guard
from noticedesk.services.incoming.matching import payment_of
from noticedesk.services.review.next_state import advance
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, links_of, move, place, set_deadline, version_of, withdraw
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Transaction


def original_of(tx: Transaction, case: Case) -> Case:
    return tx.one(Case, case.reminder_of) if case.reminder_of else case


def reminders_of(tx: Transaction, case: Case) -> Sequence[Case]:
    return sorted(tx.all(select(Case).where(Case.reminder_of == case.id)), key=lambda reminder: reminder.id)


def begin(tx: Transaction, sent: Case, today: date) -> None:
    """The letter has gone. If it is a reminder that gives a new deadline, that is the one to wait for."""
    case = original_of(tx, sent)
    if case.state is not State.SENT or not version_of(tx, sent).asks_for_something:
        return
    if any(is_outcome(pair, relation) for _, pair, relation in _linked(tx, case, later=True)):
        return
    if case.waiting_since is None and sent.is_scheduled_reminder:
        return  # The wait was ended while the reminder was on its way.
    if not sent.is_scheduled_reminder:
        set_deadline(case, sent.due_on or case.due_on)
        case.remind_on, case.deadline_alarm_at = reminder_day(today, case.due_on), None
    case.waiting_since = case.waiting_since or tx.now
    place(tx, case)
    for earlier, _, relation in _linked(tx, case, later=False):
        if relation in (Relation.CORRECTS, Relation.REPEATS):
            end(tx, earlier, f"the letter of case {case.id} takes its place")


def end(tx: Transaction, case: Case, why: str, comment: str = "") -> None:
    """`why` goes into the audit, so it is in our own words."""
    if case.waiting_since is None:
        return
    case.waiting_since = case.remind_on = case.deadline_alarm_at = None
    place(tx, case)
    record(tx, Action.WAIT_ENDED, case, comment, why=why)
    hold_reminders(tx, case)
    for reminder in reminders_of(tx, case):
        if reminder.is_scheduled_reminder and reminder.state is State.NEEDS_PERSON:
            record(tx, Action.CLOSED, reminder, why=f"case {case.id} is no longer waiting")
            reminder.hold = reminder.alert_at = None
            move(tx, reminder, State.CLOSED)


def hold_reminders(tx: Transaction, case: Case, but: Case | None = None) -> None:
    """The case has had news, so no reminder of it goes until a person has looked."""
    for reminder in reminders_of(tx, case):
        if reminder is not but and reminder.state in UNSENT - {State.BOUNCED}:
            withdraw(tx, reminder, reminder.hold or Hold.MAY_BE_ANSWERED)
        elif reminder is not but and reminder.state is State.SENDING:
            reminder.hold = Hold.MAY_BE_ANSWERED  # It takes effect if the server puts the letter off.


def update_for_notice(tx: Transaction, notice: Case, guard: Guard) -> None:
    """What a processor's notice means for the waits that it is linked to, once it is filed or changed."""
    asked_in = None
    for other, pair, relation in _linked(tx, notice, later=False):
        case = original_of(tx, other)
        if is_outcome(pair, relation):
            end(tx, case, f"case {notice.id} gives the outcome")
        elif case.waiting_since or case.id == notice.reminder_of:
            hold_reminders(tx, case, but=notice)
            asked_in = case.id if asks_again(pair) else asked_in
    if not notice.is_scheduled_reminder:
        _word_as_reminder(tx, notice, asked_in, guard)


def _word_as_reminder(tx: Transaction, case: Case, of: int | None, guard: Guard) -> None:
    """Any hold stays: only a person can tell a second request from a second copy."""
    if not (of or case.reminder_of) or (evidence := case.evidence) is None:
        return
    case.reminder_of, version = of, version_of(tx, case)
    if version.is_reminder != bool(of):
        version = version.model_copy(update={"is_reminder": bool(of)})
        version = composed(version, guard, evidence.denylist) if version.letter else version
        add_version(tx, case, version)
        if case.state is not State.RECEIVED:
            advance(tx, case, version)


def _linked(tx: Transaction, case: Case, *, later: bool) -> Iterator[tuple[Case, Comparison, Relation]]:
    """The later cases that are linked to this one, or the earlier ones that asked the merchant for something."""
    for link in links_of(tx, case):
        other = tx.one(Case, link.other_than(case.id))
        is_in_a_wait = other.waiting_since or other.reminder_of or other.id == case.reminder_of
        if later and link.later_id == other.id:
            yield other, Comparison(payment_of(tx, other), payment_of(tx, case)), link.relation
        elif not later and link.earlier_id == other.id and is_in_a_wait:
            yield other, Comparison(payment_of(tx, case), payment_of(tx, other)), link.relation
