"""Verifying the whole audit, and reporting a fault. The last result is kept for the pages."""

from contextlib import suppress
from datetime import timedelta

from sqlalchemy import select

from noticedesk.core.cases.audit_check import AuditCheck
from noticedesk.core.cases.people import Person, Right
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.store import health
from noticedesk.store.audit import AuditHead
from noticedesk.store.database import DatabaseError
from noticedesk.store.tables import AuditEntry, RowDigests
from noticedesk.store.transaction import Transaction
from noticedesk.store.verification import Verification, verify

PROBLEM = "audit"
EXPLANATION = "The audit does not verify: stored data was altered. An auditor sees what under Compliance."
EVERY = timedelta(hours=6)
SHORT_AUDIT = 2000  # entries, which take no longer to check than a page takes to show
_SAME_CHECK = timedelta(minutes=1)  # So that reading page after page writes nothing.
_MOST_FAULTS_KEPT = 20


def check(desk: Desk) -> AuditCheck:
    with desk.store.reading() as tx:
        return check_in(desk, tx)[0]


def check_in(desk: Desk, tx: Transaction) -> tuple[AuditCheck, Verification]:
    """Verifies what `tx` sees. Comparing with the last check's head detects entries deleted since."""
    last = _last_check(tx)
    known = AuditHead(last.length, last.mac) if last else AuditHead(0, "")
    found = verify(tx, known)
    head, texts = known if found.faults else found.head, tuple(fault.text for fault in found.faults)
    result = AuditCheck(
        at=tx.now, length=head.length, mac=head.mac, faults=texts[:_MOST_FAULTS_KEPT], fault_count=len(texts)
    )
    is_news = last is None or last.faults != result.faults or not last.at <= tx.now < last.at + _SAME_CHECK
    if is_news and health.is_writable(desk.store):
        with suppress(DatabaseError), desk.store.writing() as writing:  # The result is of use even so.
            if (latest := _last_check(writing)) == last or latest is None or latest.at <= result.at:
                writing.desk.last_check = result
    health.report(desk.store, PROBLEM, EXPLANATION if texts else None)
    return result, found


def check_when_due(desk: Desk) -> None:
    with desk.store.reading() as tx:
        last = _last_check(tx)
        is_due = last is None or not last.at <= tx.now < last.at + EVERY
    if is_due:
        check(desk)


def latest_check(desk: Desk, person: Person) -> AuditCheck | None:
    """For a page. A short audit is checked on the spot."""
    require(desk, person, Right.READ)
    with desk.store.reading() as tx:
        return check_in(desk, tx)[0] if tx.desk.audit_length <= SHORT_AUDIT else _last_check(tx)


def faults_now(desk: Desk) -> tuple[str, ...]:
    """For when a row is missing or cannot be read. A long audit is not checked again for each page that fails."""
    with desk.store.reading() as tx:
        last = _last_check(tx)
        if last and tx.desk.audit_length > SHORT_AUDIT and (last.faults or tx.now < last.at + _SAME_CHECK):
            return last.faults
        return check_in(desk, tx)[0].faults


def coverage_note(tx: Transaction) -> str | None:
    """None at a desk that began after release 0.1.0."""
    is_older = tx.first(select(AuditEntry.digests_head.is_(None)).where(AuditEntry.number == 1))
    with suppress(TypeError, ValueError):  # An altered time, which the check reports.
        if is_older and (since := tx.first(select(RowDigests.at).where(RowDigests.number == 1))):
            return (
                "The letters, approvals, recipients and comments that release 0.1.0 stored are covered from the "
                f"upgrade on, {since:%Y-%m-%d %H:%M} UTC. A change made to them before then would not show."
            )
    return None


def _last_check(tx: Transaction) -> AuditCheck | None:
    with suppress(BrokenSealError):
        return tx.desk.last_check
    return None
