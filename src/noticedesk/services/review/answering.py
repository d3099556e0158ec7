"""Marking a reply as read, and ending the wait for a merchant."""

from noticedesk.core.cases.form_input import LONGEST_COMMENT, typed_text
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.services.access import RejectedError, SeenCase, acting, parse_input, required_comment
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import waits
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import place
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Transaction


def mark_read(desk: Desk, person: Person, seen: SeenCase, note: str = "") -> None:
    """Any wait goes on. A further reply changes the case's revision, so none is marked as read unseen."""
    with acting(desk, person, seen, Right.REVIEW, set(State)) as (tx, case):
        if not case.has_new_reply:
            raise RejectedError("This case has no reply that is waiting to be read.")
        _read(tx, case, _optional(note))


def stop_waiting(desk: Desk, person: Person, seen: SeenCase, note: str = "") -> None:
    with acting(desk, person, seen, Right.REVIEW, {State.SENT}) as (tx, case):
        if case.waiting_since is None:
            raise RejectedError("This case is not waiting for the merchant.")
        if case.has_new_reply:
            _read(tx, case, "")
            waits.end(tx, case, "the merchant has answered", _optional(note))
        else:
            waits.end(tx, case, "no answer is needed", required_comment(note, "Say why the wait is over.", "outcome"))


def _optional(note: str) -> str:
    return parse_input("outcome", lambda: typed_text(note, LONGEST_COMMENT))


def _read(tx: Transaction, case: Case, note: str) -> None:
    case.has_new_reply = False
    place(tx, case)
    record(tx, Action.REPLY_READ, case, note)
