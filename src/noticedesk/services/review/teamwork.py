"""Assigning a case, commenting on it and snoozing it. None of these changes a letter."""

from datetime import date, timedelta

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import OPEN_LANES, UNFINISHED_LANES, State
from noticedesk.core.values import Day
from noticedesk.services.access import RejectedError, SeenCase, acting, case_numbered, require, required_comment
from noticedesk.services.desk import Desk
from noticedesk.services.people.members import reviewers
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import touch
from noticedesk.store.tables import Case

_LONGEST_SNOOZE = timedelta(days=90)


def assign(desk: Desk, person: Person, seen: SeenCase, assignee: str) -> None:
    """With no name, it is nobody's. A colleague's open page is stale afterwards, so they learn whose it is."""
    with acting(desk, person, seen, Right.REVIEW, set(State)) as (tx, case):
        if not can_be_assigned(case):
            raise RejectedError("There is nothing left to do on this case.")
        if assignee and assignee not in reviewers(tx):
            raise RejectedError("Choose someone who works on this desk's cases.", "assignee")
        if case.taken_by != (assignee or None):
            case.taken_by = assignee or None
            touch(tx, case)
            record(tx, Action.ASSIGNED if assignee else Action.UNASSIGNED, case, person=case.taken_by)


def comment(desk: Desk, person: Person, case_id: int, text: str) -> None:
    """The case's revision stays, so that nobody's open form goes stale."""
    require(desk, person, Right.REVIEW)
    with desk.store.writing(person.name) as tx:
        record(tx, Action.COMMENTED, case_numbered(tx, case_id), required_comment(text, "Write the comment.", "text"))


def snooze(desk: Desk, person: Person, seen: SeenCase, until: str) -> None:
    with acting(desk, person, seen, Right.REVIEW, set(State)) as (tx, case):
        if not can_be_snoozed(case):
            raise RejectedError("Only a case that is waiting for your team can be snoozed.")
        day = _day_to_wake(until, desk.today(), case.due_on)
        touch(tx, case)
        case.snoozed_until = day
        record(tx, Action.SNOOZED, case, until=day.isoformat())


def wake(desk: Desk, person: Person, seen: SeenCase) -> None:
    with acting(desk, person, seen, Right.REVIEW, set(State)) as (tx, case):
        if case.snoozed_until:
            touch(tx, case)
            record(tx, Action.WOKEN, case)


def can_be_assigned(case: Case) -> bool:
    return case.lane in UNFINISHED_LANES


def can_be_snoozed(case: Case) -> bool:
    return case.lane in OPEN_LANES and case.state is not State.RECEIVED


def _day_to_wake(text: str, today: date, due_on: date | None) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise RejectedError(f"Give a day, like {today + timedelta(days=1)}.", "until") from None
    if not today < day <= today + _LONGEST_SNOOZE:
        raise RejectedError(f"Give a day after today, and within {_LONGEST_SNOOZE.days} days.", "until")
    if due_on and today <= due_on < day:
        raise RejectedError(f"That is after its deadline, {Day(due_on).written()}.", "until")
    return day
