"""The progress of the letters that a person has just approved."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import select

from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.people import Person
from noticedesk.core.cases.states import State
from noticedesk.core.reasons import Reason
from noticedesk.services.desk import Desk
from noticedesk.store.audit import Action, details_of
from noticedesk.store.tables import Approval, AuditEntry, Case, Send
from noticedesk.store.transaction import Transaction

_RECENT = timedelta(minutes=30)
_LOOKED_THROUGH = 200  # The desk's latest approvals, whoever made them.
_MOST = 10


class Progress(StrEnum):
    WAITING = "waiting"
    PAUSED = "paused"
    DEFERRED = "deferred"
    SENDING = "sending"
    SENT = "sent"
    UNDONE = "undone"
    STOPPED = "stopped"
    NOT_DELIVERED = "not_delivered"
    BOUNCED = "bounced"
    UNKNOWN = "unknown"


_BY_HOLD = {
    Hold.MAY_HAVE_BEEN_SENT: Progress.UNKNOWN,
    Hold.NOT_DELIVERED: Progress.NOT_DELIVERED,
    Hold.BOUNCED: Progress.BOUNCED,
}
_BY_STATE = {
    State.SENDING: Progress.SENDING,
    State.SENT: Progress.SENT,
    State.UNKNOWN: Progress.UNKNOWN,
    State.BOUNCED: Progress.BOUNCED,
}


@dataclass(frozen=True)
class RecentSend:
    approval: int
    case: Case
    recipient: str
    progress: Progress
    is_new_address: bool
    letter: int  # The same for all the approvals of a grouped letter.
    others: int  # The other cases in it.

    @property
    def can_be_undone(self) -> bool:
        return self.progress in (Progress.WAITING, Progress.PAUSED, Progress.DEFERRED)

    @property
    def has_failed(self) -> bool:
        return self.progress in (Progress.STOPPED, Progress.NOT_DELIVERED, Progress.BOUNCED, Progress.UNKNOWN)


def recent_sends(desk: Desk, person: Person, since: int | None = None) -> list[RecentSend]:
    """Those still to go, then those that lately failed. From the approval `since` on, those that went as well."""
    with desk.store.reading() as tx:
        own = select(Approval, Case).join(Case, Case.id == Approval.case_id).where(Approval.approved_by == person.name)
        latest = own.where(Approval.id >= tx.next_number(Approval.id) - _LOOKED_THROUGH)
        recent = latest.where(Approval.approved_at > tx.now - _RECENT)
        waiting = own.where(Case.state == State.APPROVED, Case.approval_id == Approval.id)
        queries = [recent, waiting, *([latest.where(Approval.id >= since)] if since else [])]
        rows = [row for query in queries for row in tx.session.execute(query)]
        by_case = {case.id: (approval, case) for approval, case in sorted(rows, key=lambda row: row[0].id)}
        # Most went well, and their recipients need not be unsealed.
        progress = {approval: _progress(tx, approval, case) for approval, case in by_case.values()}
        shown = [
            _send(tx, approval, case, progress[approval])
            for approval, case in by_case.values()
            if progress[approval] not in (Progress.SENT, Progress.UNDONE) or (since and approval.id >= since)
        ]
    by_letter: dict[int, RecentSend] = {}
    for send in sorted(
        shown, key=lambda send: (not send.can_be_undone, not send.has_failed, -send.letter, send.approval)
    ):
        by_letter.setdefault(send.letter, send)
    return list(by_letter.values())[:_MOST]


def _send(tx: Transaction, approval: Approval, case: Case, progress: Progress) -> RecentSend:
    is_new = case.state is State.APPROVED and _is_to_a_new_address(tx, approval)
    letter, others = approval.lead_id or approval.id, len(grouped.case_ids) - 1 if (grouped := approval.grouped) else 0
    return RecentSend(approval.id, case, approval.addressing.recipient, progress, is_new, letter, others)


def _progress(tx: Transaction, approval: Approval, case: Case) -> Progress:
    if case.approval_id == approval.id and case.state is State.APPROVED:
        was_tried = tx.get(Send, approval.id, 1) is not None
        return Progress.PAUSED if tx.desk.paused_at else Progress.DEFERRED if was_tried else Progress.WAITING
    if case.approval_id == approval.id and case.state in _BY_STATE:
        return _BY_STATE[case.state]
    if case.state is State.NEEDS_PERSON and case.hold:
        return _BY_HOLD.get(case.hold, Progress.STOPPED)
    if case.state is State.NEEDS_PERSON and case.reason is Reason.RECORD:
        return Progress.STOPPED
    return Progress.UNDONE


def _is_to_a_new_address(tx: Transaction, approval: Approval) -> bool:
    noted = select(AuditEntry).where(AuditEntry.case_id == approval.case_id, AuditEntry.action == Action.NEW_ADDRESS)
    return any(details_of(entry).get("approval") == approval.id for entry in tx.all(noted))
