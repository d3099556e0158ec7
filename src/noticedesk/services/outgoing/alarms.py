"""Telling the team that the desk itself needs them."""

from datetime import datetime, timedelta

from sqlalchemy import select, update

from noticedesk.ports import UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.services.showing.queue import waiting_since
from noticedesk.store import troubles
from noticedesk.store.tables import Inbox, Trouble

_GRACE = timedelta(minutes=10)  # Mail servers have short outages.
_AGAIN = timedelta(days=1)
_ALREADY_OLD = ("silence ", "waiting")


def sound_alarms(desk: Desk) -> None:
    """Each trouble once a day while it lasts."""
    _watch_the_clock(desk)
    if desk.notifier is None:
        return
    with desk.store.reading() as tx:
        if not any(_is_due(trouble, tx.now) for trouble in tx.all(select(Trouble))):
            return
    with desk.store.writing() as tx:
        due = {trouble.part: trouble for trouble in tx.all(select(Trouble)) if _is_due(trouble, tx.now)}
        for trouble in due.values():
            trouble.alarmed_at = tx.now
    posted = desk.notifier.post("\n".join(f"Alarm: {trouble.explanation}" for trouble in due.values())) if due else None
    if posted and posted.trouble:
        if posted.retry_after is not None:
            with desk.store.writing() as tx:
                tx.session.execute(update(Trouble).where(Trouble.part.in_(due)).values(alarmed_at=None))
        raise UnreachableError(posted.trouble)


def _is_due(trouble: Trouble, now: datetime) -> bool:
    has_lasted = trouble.part.startswith(_ALREADY_OLD) or now - trouble.since >= _GRACE
    return trouble.part != "alerts" and has_lasted and (not trouble.alarmed_at or now - trouble.alarmed_at >= _AGAIN)


def _watch_the_clock(desk: Desk) -> None:
    limits = desk.settings.alerts
    with desk.store.reading() as tx:
        now = tx.now
        inboxes = tx.all(select(Inbox))
    oldest = waiting_since(desk)
    for inbox in inboxes:
        if inbox.name not in desk.mailboxes:  # It has left the settings.
            troubles.report(desk.store, f"inbox {inbox.name}", None)
        is_silent = limits and inbox.name in desk.mailboxes and _hours(now - inbox.quiet_since) >= limits.silent_hours
        silence = f"The inbox {inbox.name} has had no mail since {inbox.quiet_since:%Y-%m-%d %H:%M} UTC."
        troubles.report(desk.store, f"silence {inbox.name}", silence if is_silent else None)
    is_late = limits and _hours(now - oldest) >= limits.waiting_hours
    waiting = f"The oldest case has been waiting since {oldest:%Y-%m-%d %H:%M} UTC."
    troubles.report(desk.store, "waiting", waiting if is_late else None)


def _hours(span: timedelta) -> float:
    return span / timedelta(hours=1)
