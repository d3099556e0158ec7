"""Asking again for the messages that a mail server listed but would not serve."""

from datetime import timedelta

from sqlalchemy import select

from noticedesk.core.cases.people import SYSTEM, Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.ports import NOT_SERVED, Cursor, Fetched, UnreachableError
from noticedesk.services.access import RejectedError, SeenCase, acting
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import intake
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import first_case_of, move, touch
from noticedesk.store.tables import Case, Inbox, StoredNotice
from noticedesk.store.transaction import Transaction

_LONGEST_WAIT = timedelta(hours=1)
_GIVE_UP_AFTER = timedelta(days=7)
_GONE = Refusal(Reason.UNREADABLE, "The mail server never served this message, and it is no longer where it was.")


def fetch_due(desk: Desk, *, waits: bool = True) -> None:
    """Without `waits`, also those whose next try is not due yet. Raises UnreachableError."""
    with desk.store.reading() as tx:
        is_due = Case.fetch_at <= tx.now if waits else Case.fetch_at.is_not(None)
        due = tx.all(select(Case.id).where(is_due, Case.state == State.REFUSED).order_by(Case.fetch_at))
    for case_id in due:
        _fetch(desk, case_id, SYSTEM)


def fetch_again(desk: Desk, person: Person, seen: SeenCase) -> None:
    with acting(desk, person, seen, Right.REVIEW, {State.REFUSED}) as (_, case):
        if case.unserved_since is None:
            raise RejectedError("This case is not waiting for its message.")
    try:
        fault = _fetch(desk, seen.case_id, person.name)
    except UnreachableError as error:
        raise RejectedError(f"The message could not be fetched. {error}") from None
    if fault:
        raise RejectedError("The mail server still will not serve it." if fault is NOT_SERVED else fault.explanation)


def _fetch(desk: Desk, case_id: int, actor: str) -> Refusal | None:
    """Why the case still has no message."""
    with desk.store.reading() as tx:
        inbox, cursor = _place_of(tx, tx.one(StoredNotice, tx.one(Case, case_id).notice_id))
    fetched = desk.mailboxes[inbox].fetch_one(cursor) if cursor and inbox in desk.mailboxes else None
    with desk.store.writing(actor) as tx:
        case = tx.one(Case, case_id)
        if case.state is not State.REFUSED or case.unserved_since is None:
            return None  # Someone else was first.
        if fetched and fetched.fault is not NOT_SERVED:
            _take(tx, case, intake.part_for_desk(fetched, intake.settings_of(desk, inbox)))
            return None
        waited = tx.now - case.unserved_since
        case.fetch_at = tx.now + min(waited, _LONGEST_WAIT) if fetched and waited < _GIVE_UP_AFTER else None
        fault = NOT_SERVED if fetched else _GONE
        if case.explanation != fault.explanation:
            case.explanation = fault.explanation
            touch(tx, case)
        return fault


def _place_of(tx: Transaction, notice: StoredNotice) -> tuple[str, Cursor | None]:
    """No cursor if the folder was made anew since, as the UID then means another message."""
    inbox, _, uid = (notice.origin or "").rpartition(", UID ")
    row = tx.get(Inbox, inbox)
    if row is None or row.uid_validity is None:
        return inbox, None
    cursor = Cursor(row.uid_validity, int(uid))
    # Release 0.1.0 stored Exchange's stand-in for a message, whose digest says nothing of the folder.
    is_same_folder = notice.source or notice.digest == intake.digest_of(tx, intake.placeholder_for(inbox, cursor))
    return inbox, cursor if is_same_folder else None


def _take(tx: Transaction, case: Case, fetched: Fetched | None) -> None:
    notice = tx.one(StoredNotice, case.notice_id)
    case.unserved_since = case.fetch_at = None
    record(tx, Action.FETCHED, case, notice=notice.id)
    if fetched is None:
        _close(tx, case, "It is another desk's mail.")
        return
    if fetched.raw:
        digest = intake.digest_of(tx, fetched.raw)
        if twin := intake.notice_with(tx, digest):
            first = first_case_of(tx, tx.one(StoredNotice, twin))
            _close(tx, case, f"The same message came in as {f'case {first.id}' if first else 'a reply'}.")
            return
        notice.source, notice.digest, notice.arrived_at = fetched.raw, digest, fetched.arrived_at
    if fetched.fault:
        case.reason, case.explanation = fetched.fault.reason, fetched.fault.explanation
        touch(tx, case)
    else:
        case.reason, case.explanation, case.alert_at = None, "", None
        move(tx, case, State.RECEIVED)


def _close(tx: Transaction, case: Case, why: str) -> None:
    case.explanation, case.alert_at = why, None
    move(tx, case, State.CLOSED)
    record(tx, Action.CLOSED, case, why=why)
