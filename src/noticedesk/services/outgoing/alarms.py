"""Telling the team that the desk itself needs them."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import select

from noticedesk.ports import UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import posted_events
from noticedesk.services.outgoing import alerts, case_alarms, outbox
from noticedesk.services.queries.queue import waiting_since
from noticedesk.store import health
from noticedesk.store.database import DatabaseError
from noticedesk.store.problems import Problem
from noticedesk.store.tables import Inbox

_GRACE = timedelta(minutes=10)  # Mail servers have short outages.
_DATABASE_GRACE = timedelta(minutes=1)  # Enough for a restart.
_AGAIN = timedelta(days=1)
_ALREADY_OLD = ("silence ", "waiting", "sending", "audit")


def send_alarms(desk: Desk, database_grace: timedelta = _DATABASE_GRACE) -> None:
    """Each problem once a day while it lasts. It works without the database."""
    with suppress(DatabaseError):
        _report_delays(desk)
    if desk.event_endpoint is None:  # It may have left the settings while it was failing.
        health.report(desk.store, outbox.PART, None)
    if desk.settings.stripe is None:
        posted_events.report_stripe_health(desk, None)
    if desk.notifier is None:
        health.report(desk.store, "alerts", None)
        return
    if due := health.claim_alarms(desk.store, partial(_is_due, desk.store.clock, database_grace)):
        posted = alerts.post(desk, desk.notifier, "\n".join(f"Alarm: {problem.explanation}" for problem in due))
        if posted.problem:
            health.release_alarms(desk.store, due)
            raise UnreachableError(posted.problem)
    if health.is_writable(desk.store):
        with suppress(DatabaseError):
            case_alarms.announce(desk, desk.notifier)


def _is_due(clock: Callable[[], datetime], database_grace: timedelta, problem: Problem) -> bool:
    now, grace = clock(), database_grace if problem.part == health.DATABASE else _GRACE
    has_lasted = problem.part.startswith(_ALREADY_OLD) or now - problem.since >= grace
    return problem.part != "alerts" and has_lasted and (not problem.alarmed_at or now - problem.alarmed_at >= _AGAIN)


def _report_delays(desk: Desk) -> None:
    limits, local = desk.settings.alerts, desk.settings.local
    with desk.store.reading() as tx:
        now = tx.now
        inboxes = tx.all(select(Inbox))
    oldest = waiting_since(desk)
    for inbox in inboxes:
        if inbox.name not in desk.mailboxes:  # It has left the settings.
            health.report(desk.store, f"inbox {inbox.name}", None)
            health.report(desk.store, f"slow inbox {inbox.name}", None)
        is_silent = limits and inbox.name in desk.mailboxes and _hours(now - inbox.quiet_since) >= limits.silent_hours
        silence = f"The inbox {inbox.name} has had no mail since {local(inbox.quiet_since):%Y-%m-%d %H:%M %Z}."
        health.report(desk.store, f"silence {inbox.name}", silence if is_silent else None)
    is_late = limits and _hours(now - oldest) >= limits.waiting_hours
    waiting = f"The oldest case has been waiting since {local(oldest):%Y-%m-%d %H:%M %Z}."
    health.report(desk.store, "waiting", waiting if is_late else None)


def _hours(span: timedelta) -> float:
    return span / timedelta(hours=1)
