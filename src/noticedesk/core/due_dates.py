"""The deadline of a notice that is out of scope, by which someone else must act on it."""

from dataclasses import replace
from datetime import date, timedelta

from noticedesk.core.admission.scope import CHANGE_NOTIFICATION, CHARGEBACK, PROOF_REQUEST, asks_for_proof
from noticedesk.core.candidates.days import days_in
from noticedesk.core.notice import Item
from noticedesk.core.proposers.rules.requests import deadlines
from noticedesk.core.reasons import Refusal
from noticedesk.core.values import Day
from noticedesk.core.vocabulary import is_exactly

# Nacha's time limits. Those of a card dispute vary, so only the notice can give one.
_BANKING_DAYS = {CHANGE_NOTIFICATION: 6, PROOF_REQUEST: 10, CHARGEBACK: None}
_SATURDAY = 5


def with_due_date(refusal: Refusal, item: Item, sent_on: date | None) -> Refusal:
    if refusal not in _BANKING_DAYS:
        return refusal
    due = _due(item, sent_on, _BANKING_DAYS[refusal])
    if due is None:
        return refusal
    return replace(refusal, due=due, explanation=f"{refusal.explanation} It is due by {Day(due).written()}.")


def due_remarks(item: Item, sent_on: date | None) -> tuple[str, ...]:
    """For a return that gets its letter, and whose notice also asks for proof of authorization."""
    return (with_due_date(PROOF_REQUEST, item, sent_on).explanation,) if asks_for_proof(item) else ()


def banking_days_after(start: date, count: int) -> date:
    """The Federal Reserve's days: unlike the government, it is open on the Friday before a Saturday holiday."""
    import holidays

    closed = holidays.financial_holidays("XFED")
    day = start
    while count:
        day += timedelta(days=1)
        count -= day.weekday() < _SATURDAY and day not in closed
    return day


def _due(item: Item, sent_on: date | None, banking_days: int | None) -> date | None:
    start = sent_on or _dated(item)
    days = [found.value.date for found in deadlines(item.all_cells, start) if isinstance(found.value, Day)]
    if start and banking_days and start.year < date.max.year:
        days.append(banking_days_after(start, banking_days))
    return min(days, default=None)


def _dated(item: Item) -> date | None:
    """The date that a file gives itself, as it has no Date header."""
    cells = (cell for cell in item.all_cells if cell.is_current and is_exactly("labels.notice_date", cell.key))
    days = (found.value for cell in cells for found in days_in(cell, None))
    return min((day.date for day in days if isinstance(day, Day)), default=None)
