"""The permission and input checks that every action by a person goes through."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.form_input import LONGEST_COMMENT, typed_text
from noticedesk.core.cases.people import Person, Right, roles_with
from noticedesk.core.cases.states import State
from noticedesk.services.desk import Desk
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Transaction

T = TypeVar("T")
_LARGEST_ID = 2**31 - 1


class RejectedError(Exception):
    """Its text is shown to the person, beside the input `field`. Raising it rolls the transaction back."""

    def __init__(self, text: str, field: str | None = None) -> None:
        super().__init__(text)
        self.field = field


class ForbiddenError(RejectedError):
    pass


class NotFoundError(RejectedError):
    pass


class StaleError(RejectedError):
    pass


@dataclass(frozen=True)
class SeenCase:
    """A case as a person saw it when they decided."""

    case_id: int
    revision: int


def require(desk: Desk, person: Person, right: Right) -> None:
    if person.desk != desk.name or not person.may(right):
        raise ForbiddenError(f"To {right.value} you need the role of {' or '.join(roles_with(right))}.")


def case_numbered(tx: Transaction, case_id: int) -> Case:
    case = tx.get(Case, case_id) if 0 < case_id <= _LARGEST_ID else None
    if case is None:
        raise NotFoundError(f"This desk has no case {case_id}.")
    return case


@contextmanager
def acting(
    desk: Desk, person: Person, seen: SeenCase, right: Right, states: Collection[State]
) -> Iterator[tuple[Transaction, Case]]:
    require(desk, person, right)
    with desk.store.writing(person.name) as tx:
        yield tx, case_as_seen(tx, seen, states, "This case")


def case_as_seen(tx: Transaction, seen: SeenCase, states: Collection[State], called: str = "") -> Case:
    case = case_numbered(tx, seen.case_id)
    if case.revision != seen.revision:
        called = called or f"Case {case.id}"
        raise StaleError(f"{called} changed while you had it open, so nothing was done. Read it again.")
    if case.state not in states:
        raise RejectedError(f"That cannot be done to a case that is {case.state.replace('_', ' ')}.")
    return case


def evidence_for_a_letter(case: Case) -> Evidence:
    if (evidence := case.evidence) is None:
        raise RejectedError("The notice is no longer kept, so a letter cannot be checked against it.")
    return evidence


def parse_input(field: str, check: Callable[[], T]) -> T:
    try:
        return check()
    except ValueError as error:
        raise RejectedError(str(error), field) from None


def required_comment(text: str, asking: str, field: str = "comment") -> str:
    """A reason that has to be given."""
    if not (comment := parse_input(field, lambda: typed_text(text, LONGEST_COMMENT))):
        raise RejectedError(asking, field)
    return comment
