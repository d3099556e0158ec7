"""A bounce reopens the case whose letter it is about."""

from datetime import timedelta

import regex
from sqlalchemy import select

from noticedesk.core.cases.bounces import Bounce
from noticedesk.core.cases.case_events import EventType
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.states import TOLD, State
from noticedesk.core.reading.headers import decoded_words
from noticedesk.core.reasons import Reason
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import waits
from noticedesk.services.incoming.relating import hold_on_return
from noticedesk.store import outbox
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import approvals_of_letter, move, version_of
from noticedesk.store.tables import Approval, Case, StoredNotice
from noticedesk.store.transaction import Transaction

_LATEST = timedelta(days=7)  # Servers give up on a message well within this.
_SUBJECT = regex.compile(rb"(?im)^Subject:(.{0,998}(?:\n[ \t].{0,998}){0,9})")


def take(desk: Desk, notice_id: int, bounce: Bounce, raw: bytes) -> bool | None:
    """None when it is about no letter of this desk. False when it has to wait, as its letter is still being sent."""
    with desk.store.writing() as tx:
        approval = _approval_of(tx, bounce, raw)
        if approval is None:
            return None
        case, notice = tx.one(Case, approval.case_id), tx.one(StoredNotice, notice_id)
        notice.attempts = 0
        if case.state is State.SENDING:
            return False
        copies = bounce.failed_copies(approval.addressing)
        what = f"{'a copy of ' if copies else ''}case {case.id}'s letter"
        for own in tx.all(select(Case).where(Case.notice_id == notice_id, Case.state == State.RECEIVED)):
            own.reason, own.explanation = Reason.NOT_A_NOTICE, f"This is the bounce of {what}."
            move(tx, own, State.REFUSED)
            move(tx, own, State.CLOSED)
            record(tx, Action.CLOSED, own, bounce_of=case.id)
        for each in approvals_of_letter(tx, approval):
            case = tx.one(Case, each.case_id)
            if copies:
                why = f"The copy to {' and '.join(copies)} bounced."
                record(tx, Action.COPY_FAILED, case, approval=each.id, why=why)
                if case.state is State.SENT:
                    case.explanation = why
            elif case.state in TOLD and case.approval_id == each.id:
                outbox.note(tx, case, EventType.BOUNCED)  # Also when it was not known to have gone.
                move(tx, case, State.BOUNCED if case.state is State.SENT else State.NEEDS_PERSON)
                case.hold, case.alert_at = hold_on_return(tx, case, Hold.BOUNCED), tx.now
                record(tx, Action.BOUNCED, case, approval=each.id, notice=notice_id)
                waits.end(tx, case, "the letter bounced")
        return True


def _approval_of(tx: Transaction, bounce: Bounce, raw: bytes) -> Approval | None:
    ids = [message_id for message_id in bounce.message_ids if message_id.isprintable()]
    if quoted := tx.first(select(Approval).where(Approval.message_id.in_(ids))):
        return quoted
    # A provider may have replaced our Message-ID. Then the recipient and the subject must both fit.
    recent = select(Case).where(Case.state.in_(TOLD), Case.changed_at > tx.now - _LATEST).order_by(Case.id.desc())
    # A subject that is not all ASCII, as a Spanish one, is quoted as it was encoded.
    subjects = (decoded_words(b" ".join(found.split()).decode("latin-1")) for found in _SUBJECT.findall(raw)[:10])
    text = b" ".join([*raw.split(), *(subject.encode() for subject in subjects)])
    for case in tx.all(recent) if bounce.recipients else ():
        approval = tx.one(Approval, case.approval_id)
        if approval.addressing.recipient.lower() in bounce.recipients:
            letter = grouped.letter if (grouped := approval.grouped) else version_of(tx, case).letter
            if letter and letter.subject.encode() in text:
                return approval
    return None
