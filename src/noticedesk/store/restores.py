"""A restored database cannot know which letters went after its backup was made."""

from datetime import datetime

from sqlalchemy import select, update

from noticedesk.core.cases.holds import Hold
from noticedesk.store.audit import Action, details_of
from noticedesk.store.database import Database
from noticedesk.store.shared_tables import Installation
from noticedesk.store.tables import AuditEntry, Case, StoredNotice
from noticedesk.store.transaction import Transaction

_RESTORED_AT = select(Installation.restored_at)


def mark_restored(database: Database, at: datetime) -> None:
    """For every desk, also one that the backup does not have."""
    with database.session(writes=True) as session:
        session.execute(update(Installation).values(restored_at=at))


def may_have_been_sent(tx: Transaction, case: Case) -> bool:
    """Its notice was there before the last restore, and nobody has said since that its letter is still due."""
    restored_at = tx.session.connection().scalar(_RESTORED_AT)
    if restored_at is None or not _came_by(tx, case, restored_at):
        return False
    looks = select(AuditEntry).where(
        AuditEntry.case_id == case.id, AuditEntry.action == Action.ACCEPTED, AuditEntry.at >= restored_at
    )
    return all(details_of(look).get("hold") != Hold.MAY_HAVE_BEEN_SENT for look in tx.all(looks))


def _came_by(tx: Transaction, case: Case, time: datetime) -> bool:
    notice = tx.one(StoredNotice, case.notice_id)
    if notice.received_at <= time:
        return True
    if notice.arrived_at:
        return notice.arrived_at <= time
    sent_on = case.evidence.sent_on if case.evidence else None  # A file that is imported again has only its date.
    return sent_on is not None and sent_on <= time.date()
