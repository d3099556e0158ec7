"""The guard's hits and the overrides of a period, counted and filtered. Counts and lists use the same rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sqlalchemy import func, select

from noticedesk.core.cases.people import Person, Right
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import Event, event_of
from noticedesk.store.audit import Action, details_of
from noticedesk.store.tables import AuditEntry
from noticedesk.store.transaction import Transaction

T = TypeVar("T")
PAGE_SIZE = 50
RECORDS = "records"  # Takes the place of a rule when the records were overruled.
FILTERS = ("rule", "template", "person")
_OVERRIDES = (Action.OVERRIDE, Action.OVERRULED)

Filter = dict[str, str]  # By the names in FILTERS.


@dataclass(frozen=True)
class Counts:
    hits: Counter[str] = field(default_factory=Counter)
    overrides: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class GuardReport:
    by: dict[str, Counts]  # By the names in FILTERS, and "day". An override of two rules counts under each.
    sent: int


@dataclass(frozen=True)
class Listing(Generic[T]):
    """One page of a list."""

    rows: Sequence[T]
    total: int
    number: int
    choices: dict[str, list[str]]  # For each filter, the values that the period has.

    @property
    def start(self) -> int:
        return (self.number - 1) * PAGE_SIZE

    @property
    def has_more(self) -> bool:
        return self.start + len(self.rows) < self.total


@dataclass(frozen=True)
class Counted:
    """A hit, or one override with the entries of all its findings."""

    entries: list[AuditEntry]
    about: dict[str, set[str]]

    def fits(self, only: Filter) -> bool:
        return all(value in self.about[name] for name, value in only.items())


def guard_report(desk: Desk, person: Person, period: Period) -> GuardReport:
    require(desk, person, Right.AUDIT)
    by = {name: Counts() for name in (*FILTERS, "day")}
    with desk.store.reading() as tx:
        for counted in counted_in(tx, period, (Action.GUARD_HIT, *_OVERRIDES)):
            is_hit = counted.entries[0].action == Action.GUARD_HIT
            for name, counts in by.items():
                (counts.hits if is_hit else counts.overrides).update(counted.about[name])
        sent = tx.first(select(func.count(AuditEntry.number)).where(AuditEntry.action == Action.SENT, period.entries))
    return GuardReport(by, sent or 0)


def overrides(desk: Desk, person: Person, period: Period, only: Filter, number: int) -> Listing[Event]:
    """Of the guard and of the records, the newest first."""
    require(desk, person, Right.AUDIT)
    with desk.store.reading() as tx:
        every = list(counted_in(tx, period, _OVERRIDES))
        fitting = [counted for counted in every if counted.fits(only)]
        number, shown = page_of(fitting, number)
        return Listing([event_of(tx, *one.entries) for one in shown], len(fitting), number, choices_in(every))


def counted_in(tx: Transaction, period: Period, actions: Sequence[Action]) -> Iterator[Counted]:
    """The newest first."""
    together: dict[object, list[AuditEntry]] = defaultdict(list)
    entries = tx.all(select(AuditEntry).where(AuditEntry.action.in_(actions), period.entries))
    for entry in sorted(entries, key=lambda entry: entry.number):
        is_override = entry.action == Action.OVERRIDE
        together[(entry.case_id, details_of(entry).get("version")) if is_override else entry.number].append(entry)
    for same in reversed(together.values()):
        first, details = same[0], [details_of(entry) for entry in same]
        about = {
            "rule": {str(each.get("rule", RECORDS)) for each in details},
            "template": {str(details[0].get("template", "none"))},
            "person": {str(details[0].get("written_by", first.actor))},
            "day": {period.day_of(first.at).isoformat()},
        }
        yield Counted(same, about)


def choices_in(every: Sequence[Counted]) -> dict[str, list[str]]:
    return {name: sorted({value for counted in every for value in counted.about[name]}) for name in FILTERS}


def page_of(rows: Sequence[T], number: int) -> tuple[int, Sequence[T]]:
    """The page's number and its rows. Past the end, it is the last page."""
    number = max(1, min(number, -(-len(rows) // PAGE_SIZE)))
    return number, rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
