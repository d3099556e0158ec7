"""Delivering the events in a desk's outbox, each at least once. Nothing else ever waits for the endpoint."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog
from sqlalchemy import delete, func, select

from noticedesk.ports import EventEndpoint, PostResult, ThrottledError, UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.settings import SettingsError
from noticedesk.store import health
from noticedesk.store.audit import Action, record
from noticedesk.store.tables import OutboxEvent

_log = structlog.get_logger()
PART = "events"  # of the desk's health
KEPT_FOR = timedelta(days=7)
MOST_KEPT = 100_000
LEASE = timedelta(minutes=1)  # After it, events whose poster died are posted by another.
_BATCH = 50
_BATCH_SECONDS = 15  # No post is begun after this, so that the last one too ends within the lease.
_FIRST_WAIT = timedelta(seconds=5)
_LONGEST_WAIT = timedelta(hours=1)
_FAILING = "Events cannot be delivered, and wait in the outbox."
_HANGING = "The events endpoint has not answered for over a minute. Events wait in the outbox."


@dataclass(frozen=True)
class Backlog:
    count: int
    oldest: datetime | None


def backlog(desk: Desk) -> Backlog:
    with desk.store.reading() as tx:
        count, oldest = tx.session.execute(select(func.count(OutboxEvent.number), func.min(OutboxEvent.made_at))).one()
    return Backlog(count, oldest)


def send_events(desk: Desk) -> None:
    """Tries each event that is due once, oldest first. Raises UnreachableError if any did not get through."""
    if (endpoint := desk.event_endpoint) is None:
        return
    try:
        endpoint.check_settings()
    except SettingsError as error:
        health.report(desk.store, PART, f"{_FAILING} {error}")
        raise UnreachableError(f"{_FAILING} {error}") from None
    last, failure = 0, None
    while events := _claim(desk, after=last):
        with health.deadline(desk.store, LEASE, "slow events", _HANGING):
            results = _post(endpoint, events)
        _store_results(desk, events, results)
        last = events[len(results) - 1].number
        if failed := [result for result in results if result.problem]:
            failure = failed[-1]
            health.report(desk.store, PART, f"{_FAILING} {failure.problem}")
        if results[-1].concerns_service:
            break
    if failure:
        raise ThrottledError(f"{_FAILING} {failure.problem}", failure.retry_after)
    health.report(desk.store, PART, problem(desk))


def problem(desk: Desk) -> str | None:
    """It lasts for as long as any event that has failed is still waiting."""
    with desk.store.reading() as tx:
        failed = select(OutboxEvent.problem).where(OutboxEvent.failures > 0).order_by(OutboxEvent.due_at.desc())
        why = tx.first(failed)
    return why and f"{_FAILING} {why}"


def drop_old(desk: Desk) -> None:
    """So that an endpoint that is gone for good does not fill the database. The audit says how many were given up."""
    with desk.store.reading() as tx:
        too_many = tx.first(select(OutboxEvent.number).order_by(OutboxEvent.number.desc()).offset(MOST_KEPT)) or 0
        is_old = (OutboxEvent.made_at < tx.now - KEPT_FOR) | (OutboxEvent.number <= too_many)
        if tx.first(select(OutboxEvent.number).where(is_old)) is None:
            return
    with desk.store.writing() as tx:
        if dropped := len(tx.session.scalars(delete(OutboxEvent).where(is_old).returning(OutboxEvent.number)).all()):
            record(tx, Action.EVENTS_DROPPED, why=f"{dropped} of them")
            _log.warning("gave up on events", desk=desk.name, events=dropped)


def _claim(desk: Desk, after: int) -> Sequence[OutboxEvent]:
    with desk.store.reading() as tx:
        due = select(OutboxEvent).where(OutboxEvent.number > after, OutboxEvent.due_at <= tx.now)
        if tx.first(due) is None:  # As it mostly is, and then SQLite's write lock is not needed.
            return []
    with desk.store.bookkeeping() as tx:
        events = tx.all(due.order_by(OutboxEvent.number).limit(_BATCH).with_for_update(skip_locked=True))
        for event in events:
            event.due_at = tx.now + LEASE
    return events


def _post(endpoint: EventEndpoint, events: Sequence[OutboxEvent]) -> list[PostResult]:
    """One result for each event that was tried. An event that the endpoint refuses holds up no other."""
    results, end = [], time.monotonic() + _BATCH_SECONDS
    for event in events:
        results.append(endpoint.post(event.id, event.payload))
        if results[-1].concerns_service or time.monotonic() > end:
            break
    return results


def _store_results(desk: Desk, events: Sequence[OutboxEvent], results: Sequence[PostResult]) -> None:
    """By id, as another poster may have delivered an event meanwhile, and a new one have taken its number."""
    result_of = {event.id: result for event, result in zip(events, results, strict=False)}
    claimed = select(OutboxEvent).where(
        OutboxEvent.number.between(events[0].number, events[-1].number),
        OutboxEvent.id.in_([event.id for event in events]),
    )
    with desk.store.bookkeeping() as tx:
        for event in tx.all(claimed.order_by(OutboxEvent.number).with_for_update()):
            if (result := result_of.get(event.id)) is None:
                event.due_at = tx.now
            elif result.problem:
                # The first retry comes with the next round, as most failures are a moment's.
                wait = min(_FIRST_WAIT * (2 ** min(event.failures, 10) - 1), _LONGEST_WAIT)
                event.due_at = tx.now + max(wait, timedelta(seconds=result.retry_after))
                event.failures, event.problem = event.failures + 1, result.problem
            else:
                tx.session.delete(event)
