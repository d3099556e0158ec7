"""Purging old notices, and whatever quotes them. Letters, approvals and the audit stay."""

from datetime import timedelta

from sqlalchemy import or_, select

from noticedesk.core.cases.states import OPEN_LANES, State
from noticedesk.services.desk import Desk
from noticedesk.services.queries.replies import replies_by_case
from noticedesk.store import lookups
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import version_of
from noticedesk.store.tables import Case, Reply, StoredNotice

_BATCH = 100


def purge(desk: Desk) -> int:
    """How many notices were purged. One with a case that is still being worked on is kept until that is done."""
    if desk.settings.retention_days is None:
        return 0
    purged = 0
    while True:
        with desk.store.writing() as tx:
            cutoff = tx.now - timedelta(days=desk.settings.retention_days)
            in_use = select(Case.notice_id).where(
                or_(Case.lane.in_(OPEN_LANES), Case.state.in_([State.APPROVED, State.SENDING]))
            )
            # A reminder is guarded against the notice of the letter before it.
            awaited = select(Case.id).where(Case.waiting_since.is_not(None), Case.due_on >= desk.today())
            reminded = select(Case.notice_id).where(or_(Case.id.in_(awaited), Case.reminder_of.in_(awaited)))
            replied_to = tx.all(select(Case.id).where(Case.lane.in_(OPEN_LANES), Case.has_new_reply))
            unread = {number for numbers in replies_by_case(tx, replied_to).values() for number in numbers}
            old = select(StoredNotice).where(StoredNotice.purged_at.is_(None), StoredNotice.received_at < cutoff)
            old = old.where(*(StoredNotice.id.not_in(kept) for kept in (in_use, reminded, unread)))
            notices = tx.all(old.limit(_BATCH))
            for notice in notices:
                notice.source, notice.origin, notice.purged_at = None, None, tx.now
                if reply := tx.get(Reply, notice.id):
                    reply.content = None
                for case in tx.all(select(Case).where(Case.notice_id == notice.id)):
                    case.evidence = None
                    lookups.index(tx, case, version_of(tx, case))
                    case.revision += 1
                record(tx, Action.PURGED, notice=notice.id)
        purged += len(notices)
        if len(notices) < _BATCH:
            return purged
