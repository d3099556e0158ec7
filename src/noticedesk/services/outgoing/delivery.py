"""Sending approved letters, each at most once."""

import hmac
import time
from contextlib import suppress
from datetime import date, timedelta

import structlog
from sqlalchemy import func, select

from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.outgoing import Addressing, message_of
from noticedesk.core.cases.states import UNSENT, State
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.core.pipeline import Pipeline
from noticedesk.ports import DeliveryStatus, Receipt, UnreachableError
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.access import RejectedError
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import waits
from noticedesk.services.incoming.relating import is_behind, may_be_overtaken
from noticedesk.services.review import records
from noticedesk.services.review.approval_checks import addressing_for, digest_of, recipient_for, still_holds
from noticedesk.services.review.confirmations import Sending, has_new_concern
from noticedesk.services.review.grouping import still_holds_together
from noticedesk.services.review.next_state import advance, undo_approval
from noticedesk.store import health, undo_requests
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, cases_in_letter, move, version_of, withdraw
from noticedesk.store.denylist import with_denylist
from noticedesk.store.tables import Approval, Case, Send
from noticedesk.store.transaction import Transaction

_log = structlog.get_logger()
LONGEST_SEND = timedelta(minutes=20)  # Beyond every time-out of one attempt together.
# So that one hung letter delays no other. Microsoft 365 allows three connections, and each may end as "unknown".
AT_ONCE = 3
_SLOWEST_SEND = timedelta(seconds=20)
_FIRST_WAIT = timedelta(minutes=1)
_LONGEST_WAIT = timedelta(hours=1)
_GIVE_UP_AFTER = timedelta(days=2)
_TRIES_TO_RECORD = 120


def due(desk: Desk) -> list[int]:
    """None during a backlog, when each would only take the writer's turn to find that it must wait."""
    with desk.store.reading() as tx:
        query = select(Case.id).where(Case.state == State.APPROVED, Case.send_at <= tx.now).order_by(Case.send_at)
        return [] if tx.desk.paused_at or is_behind(tx) else list(tx.all(query))


def deliver_due(desk: Desk) -> None:
    for case_id in due(desk):
        deliver(desk, case_id)


def deliver(desk: Desk, case_id: int) -> None:
    if desk.transport is None:
        return
    pipeline, source = desk.pipeline(), records.consult(desk)
    with desk.store.writing() as tx:
        case = tx.one(Case, case_id)
        if tx.desk.paused_at or case.state is not State.APPROVED or (case.send_at or tx.now) > tx.now:
            return
        cases = cases_in_letter(tx, case)
        if any(may_be_overtaken(tx, each) for each in cases):
            return
        if (checked := _checked_again(desk, tx, cases, pipeline, source)) is None:
            return
        if any(_is_being_undone(desk, tx, each) for each in cases):
            return
        sends = {each.id: _begin(tx, each) for each in cases}
    # "Sending" is committed. Whatever happens from here on, this approval is not used again unless the server says no.
    message, addressing = checked
    hang = f"The mail server has not answered about case {case_id}'s letter for over {_SLOWEST_SEND.seconds} seconds."
    try:
        with health.deadline(
            desk.store, _SLOWEST_SEND, "sending", f"{hang} It may have gone, so do not send it again."
        ):
            receipt = desk.transport.send(message, addressing.from_address, addressing.recipient, addressing.bcc)
    except Exception as error:
        receipt = Receipt(DeliveryStatus.UNKNOWN, f"noticedesk failed while sending ({type(error).__name__}).")
    _store_receipt(desk, sends, receipt)
    health.report(desk.store, "outgoing", f"Letters cannot be sent. {receipt.why}" if receipt.concerns_server else None)
    if receipt.status is DeliveryStatus.ACCEPTED:
        why = " ".join(receipt.failed_copies)
        health.report(desk.store, "bcc", f"The last letter went without its copy. {why} Check bcc." if why else None)
    _log.info("delivery", desk=desk.name, case=case_id, fate=str(receipt.status))


def recover(desk: Desk, older_than: timedelta = LONGEST_SEND) -> None:
    """A letter whose process died while sending may have been sent. A supervisor has to decide."""
    with desk.store.reading() as tx:
        stuck = select(Case).where(Case.state == State.SENDING, Case.send_at <= tx.now - older_than)
        is_sending, is_stuck = tx.first(select(Case.id).where(Case.state == State.SENDING)), tx.first(stuck)
    if not is_sending:
        health.report(desk.store, "sending", None)  # The process that told of a hang may have died.
    if not is_stuck:
        return
    with desk.store.writing() as tx:
        for case in tx.all(stuck):
            _leave_to_a_supervisor(tx, case, "noticedesk was stopped while it was sending this letter.")


def mark_sent(tx: Transaction, case: Case, today: date) -> None:
    case.hold, case.explanation = None, ""
    move(tx, case, State.SENT)
    waits.begin(tx, case, today)


def _checked_again(
    desk: Desk, tx: Transaction, cases: list[Case], pipeline: Pipeline, source: LedgerSource | None
) -> tuple[bytes, Addressing] | None:
    """The message, if it is still exactly what was approved. If not, the case at fault goes back to a person."""
    if not all(_is_as_approved(desk, tx, case, pipeline, source) for case in cases):
        return None
    approval, version = tx.one(Approval, cases[0].approval_id), version_of(tx, cases[0])
    grouped, addressing = approval.grouped, approval.addressing
    letter = grouped.letter if grouped else version.letter
    is_whole = not grouped or still_holds_together(tx, cases, grouped, with_denylist(tx, pipeline).guard, source)
    with suppress(ValueError):
        if letter and is_whole:
            return message_of(letter, addressing, tx.now, version.template, pipeline.registry.logo), addressing
    for case in cases:
        withdraw(tx, case, Hold.CHANGED)
        case.alert_at = tx.now
    return None


def _is_as_approved(desk: Desk, tx: Transaction, case: Case, pipeline: Pipeline, source: LedgerSource | None) -> bool:
    approval = tx.get(Approval, case.approval_id or 0)
    with suppress(BrokenSealError, RejectedError, ValueError):
        if approval and not _was_used(tx, approval) and still_holds(tx, case, pipeline):
            version, approved = version_of(tx, case), approval.addressing
            recipient = recipient_for(desk, tx, case, approved.recipient)
            if _is_stopped(Sending(desk, tx, case, version, recipient, source), approval):
                case.alert_at = tx.now
                return False
            message_id = approval.message_id if approval.lead_id in (None, approval.id) else approved.message_id
            addressing = addressing_for(desk, recipient, message_id)
            if hmac.compare_digest(
                approval.digest, digest_of(tx, case, approval, version, addressing, approval.grouped)
            ):
                return True
    withdraw(tx, case, Hold.CHANGED)
    case.alert_at = tx.now
    return False


def _is_stopped(sending: Sending, approval: Approval) -> bool:
    """Gives the case back to a person if something has come up since the approval, as in the current records."""
    tx, case, comparison = sending.tx, sending.case, sending.comparison
    checked = records.checked_against(sending.source, sending.version, sending.evidence)
    if checked.is_do_not_contact or checked.contradictions:
        add_version(tx, case, checked)
        advance(tx, case, checked)
    elif (comparison and comparison.recipient(sending.recipient)[1]) or has_new_concern(sending, approval.id):
        withdraw(tx, case, Hold.OUTDATED)
    return case.state is not State.APPROVED


def _is_being_undone(desk: Desk, tx: Transaction, case: Case) -> bool:
    """Asked last of all, as an Undo may come at any moment and must then wait for this transaction."""
    if undo_requests.is_waiting(desk.store, tx, case.id):
        return True
    if failed := undo_requests.failed_since(desk.store, case.id, tx.one(Approval, case.approval_id).approved_at):
        tx.actor = failed.person
        undo_approval(tx, case)
    return failed is not None


def _was_used(tx: Transaction, approval: Approval) -> bool:
    return (
        tx.first(select(Send).where(Send.approval_id == approval.id, Send.status != DeliveryStatus.DEFERRED))
        is not None
    )


def _begin(tx: Transaction, case: Case) -> Send:
    attempts = tx.first(select(func.count(Send.attempt)).where(Send.approval_id == case.approval_id)) or 0
    move(tx, case, State.SENDING)
    case.send_at = tx.now
    record(tx, Action.SENDING, case, approval=case.approval_id, attempt=attempts + 1)
    return tx.add(Send(approval_id=case.approval_id, attempt=attempts + 1, started_at=tx.now))


def _store_receipt(desk: Desk, sends: dict[int, Send], receipt: Receipt) -> None:
    """Only this process knows whether the letter went, so it waits out a restart of the database."""
    for tries_left in reversed(range(_TRIES_TO_RECORD)):
        try:
            with desk.store.writing() as tx:
                # A grouped letter goes whole or not at all.
                may_retry = not any(tx.one(Case, case_id).hold for case_id in sends)
                for case_id, send in sends.items():
                    attempt = tx.one(Send, send.approval_id, send.attempt)
                    # Else a commit went through, and only its answer was lost.
                    if attempt.status is DeliveryStatus.UNKNOWN:
                        _finish(tx, tx.one(Case, case_id), attempt, receipt, desk.today(), may_retry=may_retry)
            return
        except UnreachableError:
            if not tries_left:
                raise
            time.sleep(1)


def _finish(tx: Transaction, case: Case, send: Send, receipt: Receipt, today: date, *, may_retry: bool) -> None:
    is_current = case.approval_id == send.approval_id
    if receipt.status is DeliveryStatus.ACCEPTED:
        send.status = DeliveryStatus.ACCEPTED
        record(tx, Action.SENT, case, approval=send.approval_id, template=case.template)
        for why in receipt.failed_copies:
            record(tx, Action.COPY_FAILED, case, approval=send.approval_id, why=why)
        if is_current and case.state in (State.SENDING, State.UNKNOWN):
            mark_sent(tx, case, today)
            case.explanation = " ".join(receipt.failed_copies)
        elif case.state in UNSENT and case.hold is not Hold.BOUNCED:  # It was given up for lost, and might go again.
            withdraw(tx, case, Hold.POSSIBLE_DUPLICATE)
    elif is_current and case.state is State.SENDING:
        send.status, send.why = receipt.status, receipt.why
        if receipt.status is DeliveryStatus.UNKNOWN:
            _leave_to_a_supervisor(tx, case, receipt.why)
        else:
            _not_accepted(tx, case, send, may_retry=may_retry)


def _not_accepted(tx: Transaction, case: Case, send: Send, *, may_retry: bool) -> None:
    case.explanation = send.why
    waited = tx.now - tx.one(Approval, send.approval_id).approved_at
    if send.status is DeliveryStatus.DEFERRED and waited < _GIVE_UP_AFTER and may_retry:
        record(tx, Action.DEFERRED, case, approval=send.approval_id, why=send.why)
        move(tx, case, State.APPROVED)
        case.send_at = tx.now + min(_FIRST_WAIT * 2 ** min(send.attempt - 1, 10), _LONGEST_WAIT)
    else:
        record(tx, Action.NOT_DELIVERED, case, approval=send.approval_id, why=send.why)
        withdraw(tx, case, case.hold or Hold.NOT_DELIVERED)
        case.alert_at = tx.now


def _leave_to_a_supervisor(tx: Transaction, case: Case, why: str) -> None:
    move(tx, case, State.UNKNOWN)
    case.explanation, case.alert_at = why, tx.now
    record(tx, Action.UNKNOWN, case, approval=case.approval_id, why=why)
