"""Alarms about single cases, named by number. They do not count as problems of the desk's health."""

from datetime import datetime, timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import InstrumentedAttribute

from noticedesk.ports import Notifier, UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.services.outgoing import alerts
from noticedesk.store.tables import Case

_AGAIN = timedelta(days=1)
_MOST_NAMED = 15


def announce(desk: Desk, notifier: Notifier) -> None:
    """Repeats each alarm daily, until its cause is dealt with."""
    missed = "The merchant's deadline has passed in {cases}. Call them, or ask the processor for more time."
    _announce(desk, notifier, Case.deadline_alarm_at, missed)
    found = "A spot check found a fault in {cases}. A supervisor has to deal with it."
    _announce(desk, notifier, Case.fault_alarm_at, found)


def _announce(desk: Desk, notifier: Notifier, due_at: InstrumentedAttribute[datetime | None], text: str) -> None:
    with desk.store.reading() as tx:
        if tx.first(select(Case.id).where(due_at <= tx.now)) is None:
            return
    with desk.store.writing() as tx:
        lease = tx.now + alerts.LEASE
        ids = sorted(
            tx.session.scalars(update(Case).where(due_at <= tx.now).values({due_at: lease}).returning(Case.id))
        )
    if not ids:  # Another worker was first.
        return
    cases = f"{'case' if len(ids) == 1 else 'cases'} {', '.join(map(str, ids[:_MOST_NAMED]))}"
    cases += f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    posted = alerts.post(desk, notifier, f"Alarm: {text.format(cases=cases)}")
    with desk.store.writing() as tx:
        again = tx.now if posted.problem else tx.now + _AGAIN
        tx.session.execute(update(Case).where(due_at == lease).values({due_at: again}))
    if posted.problem:
        raise UnreachableError(posted.problem)
