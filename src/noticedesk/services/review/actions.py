"""What a person decides about a case, apart from its letter and its recipient."""

from collections.abc import Sequence

from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import MOVES, NO_NOTICE, UNSENT, State, is_refused
from noticedesk.core.catalog import NOTICE_FIELDS
from noticedesk.core.reasons import Reason
from noticedesk.services.access import (
    RejectedError,
    SeenCase,
    acting,
    case_as_seen,
    evidence_for_a_letter,
    require,
    required_comment,
)
from noticedesk.services.desk import Desk
from noticedesk.services.incoming.relating import clear_hold, hold_on_return
from noticedesk.services.outgoing.delivery import mark_sent
from noticedesk.services.review.next_state import advance
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import cases_in_letter, move, touch, version_of, vouch_for, withdraw
from noticedesk.store.tables import Case, StoredNotice
from noticedesk.store.transaction import Transaction

CORRECTABLE_PARTS = (TEMPLATE, *NOTICE_FIELDS)
CLOSABLE = frozenset(state for state, moves in MOVES.items() if State.CLOSED in moves)


def vouch(desk: Desk, person: Person, seen: SeenCase, how: str) -> None:
    """For the whole message. What is out of scope stays so."""
    with acting(desk, person, seen, Right.SUPERVISE, {State.REFUSED}) as (tx, case):
        if case.is_trusted or case.reason is Reason.OUT_OF_SCOPE:
            raise RejectedError("Vouching for its sender would change nothing about this case.")
        notice = _with_source(tx, case)
        record(
            tx, Action.VOUCHED, case, required_comment(how, "Say how you made sure of the sender."), notice=notice.id
        )
        vouch_for(tx, notice, person.name)


def mark_as_notice(desk: Desk, person: Person, seen: SeenCase) -> None:
    with acting(desk, person, seen, Right.REVIEW, {State.REFUSED}) as (tx, case):
        if not case.is_trusted or case.reason not in NO_NOTICE:
            raise RejectedError("This case was not refused as “Not a notice”.")
        _with_source(tx, case)
        case.is_said_to_be_notice = True
        move(tx, case, State.RECEIVED)
        record(tx, Action.CALLED_A_NOTICE, case)


def accept(desk: Desk, person: Person, seen: SeenCase) -> None:
    """The person has looked at why the case was held, and the letter is still due."""
    with acting(desk, person, seen, Right.REVIEW, {State.NEEDS_PERSON, State.BOUNCED}) as (tx, case):
        if case.hold is None:
            raise RejectedError("This case is not on hold.")
        evidence_for_a_letter(case)
        record(tx, Action.ACCEPTED, case, hold=case.hold, version=case.version)
        clear_hold(tx, case)
        advance(tx, case, version_of(tx, case))


def release(desk: Desk, person: Person, seen: SeenCase) -> None:
    with acting(desk, person, seen, Right.SUPERVISE, {State.NEEDS_SUPERVISOR}) as (tx, case):
        _release(tx, case)


def release_several(desk: Desk, person: Person, ticked: Sequence[SeenCase]) -> None:
    """All of them, or none."""
    require(desk, person, Right.SUPERVISE)
    if not ticked:
        raise RejectedError("Tick each letter that you have read and want to release.")
    with desk.store.writing(person.name) as tx:
        for seen in ticked:
            _release(tx, case_as_seen(tx, seen, {State.NEEDS_SUPERVISOR}))


def _release(tx: Transaction, case: Case) -> None:
    move(tx, case, State.READY)
    case.released_by = tx.actor
    record(tx, Action.RELEASED, case, version=case.version, template=case.template)


def step_in(desk: Desk, person: Person, seen: SeenCase) -> None:
    """From now on the notice is not drafted again, unless it is handed back."""
    with acting(desk, person, seen, Right.REVIEW, UNSENT | {State.RECEIVED}) as (tx, case):
        if case.state is State.RECEIVED:
            if is_refused(case.reason, is_trusted=case.is_trusted):
                raise RejectedError("The sender and the scope of this message have not been checked yet.")
            withdraw(tx, case)
        case.taken_by, case.hole = person.name, None
        touch(tx, case)
        record(tx, Action.STEPPED_IN, case)


def hand_back(desk: Desk, person: Person, seen: SeenCase, hole: str) -> None:
    """To be drafted again, say after a fixture was added. What comes back is held for a look."""
    with acting(desk, person, seen, Right.REVIEW, {State.NEEDS_PERSON}) as (tx, case):
        if case.is_scheduled_reminder:
            raise RejectedError("A reminder has no notice of its own to be read again. Change it, or close it.")
        if hole not in CORRECTABLE_PARTS:
            raise RejectedError("Choose what is missing or wrong.", "hole")
        if case.taken_by not in (None, person.name) and not person.may(Right.SUPERVISE):
            raise RejectedError(f"{case.taken_by} has this case. Only they or a supervisor can have it read again.")
        _with_source(tx, case)
        case.taken_by, case.hole = None, hole
        move(tx, case, State.RECEIVED)
        record(tx, Action.HANDED_BACK, case, hole=hole)


def close(desk: Desk, person: Person, seen: SeenCase, why: str) -> None:
    with acting(desk, person, seen, Right.REVIEW, CLOSABLE) as (tx, case):
        asking = "Say who it was handed to." if case.reason is Reason.OUT_OF_SCOPE else "Say why no letter is needed."
        record(tx, Action.CLOSED, case, required_comment(why, asking), state=case.state)
        move(tx, case, State.CLOSED)


def reopen(desk: Desk, person: Person, seen: SeenCase) -> None:
    with acting(desk, person, seen, Right.REVIEW, {State.CLOSED}) as (tx, case):
        if case.unserved_since is None:  # Else it is reopened to be fetched.
            _with_source(tx, case)
        if is_refused(case.reason, is_trusted=case.is_trusted):
            move(tx, case, State.REFUSED)
        else:
            withdraw(tx, case, hold_on_return(tx, case, Hold.REOPENED))
        record(tx, Action.REOPENED, case)


def decide_unknown(desk: Desk, person: Person, seen: SeenCase, *, was_sent: bool, how: str) -> None:
    with acting(desk, person, seen, Right.SUPERVISE, {State.UNKNOWN}) as (tx, case):
        how = required_comment(how, "Say how you found out.")
        action = Action.SENT if was_sent else Action.NOT_DELIVERED
        for each in cases_in_letter(tx, case):
            record(tx, action, each, how, approval=each.approval_id, template=each.template)
            if was_sent:
                mark_sent(tx, each, desk.today())
            else:
                withdraw(tx, each, hold_on_return(tx, each, Hold.NOT_DELIVERED))


def add_recovery_note(desk: Desk, person: Person, seen: SeenCase, note: str) -> None:
    """What was done about a sent letter, such as a call to put it right. It goes to no merchant."""
    with acting(desk, person, seen, Right.REVIEW, {State.SENT}) as (tx, case):
        record(tx, Action.NOTED, case, required_comment(note, "Write the note."))
        touch(tx, case)


def _with_source(tx: Transaction, case: Case) -> StoredNotice:
    notice = tx.one(StoredNotice, case.notice_id)
    if notice.purged_at:
        raise RejectedError("The notice is no longer kept, so no letter can be drafted from it.")
    if case.sealed_evidence is None and case.reason in (Reason.TOO_LARGE, Reason.UNREADABLE):
        raise RejectedError("The message could not be fetched. Save it from the inbox, and import it.")
    return notice
