"""Keeping the ledger loaded, and warning when it shrinks sharply."""

from dataclasses import dataclass

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.ledger.rows import ParsedLedger
from noticedesk.ports import UnreachableError
from noticedesk.services.access import NotFoundError, StaleError, require
from noticedesk.services.desk import Desk
from noticedesk.services.review.records import consult
from noticedesk.store import health
from noticedesk.store.audit import Action, record

_FEWEST_LOST = 10  # rows, as a new or tiny list may well halve


@dataclass(frozen=True)
class LedgerOverview:
    name: str
    reading: ParsedLedger | None
    problem: str = ""  # Why there is no reading.
    shrank_from: int | None = None


def watch(desk: Desk) -> str | None:
    """Loads a ledger that has changed, so that nobody waits for that. Gives a warning if it has shrunk sharply."""
    source, warning = consult(desk), None
    if source is None:
        health.report(desk.store, "records", None)
    elif source.ledger is None:
        return None
    elif _has_shrunk(usual := _usual_size(desk), size := source.ledger.size):
        warning = (
            f"The {source.name} has shrunk from {usual:,} rows to {size:,}. A merchant who is no longer in it is not "
            "checked for do-not-contact. If that is intended, a supervisor can accept it on the Records page."
        )
    elif size != usual:
        with desk.store.writing() as tx:
            tx.desk.ledger_rows = size
    health.report(desk.store, "records size", warning)
    return warning


def overview(desk: Desk, person: Person) -> LedgerOverview:
    require(desk, person, Right.READ)
    if desk.records is None:
        raise NotFoundError("This desk's settings name no records.")
    try:
        reading = desk.records.read_quickly()
    except UnreachableError as error:
        return LedgerOverview(desk.records.name, None, str(error))
    usual = _usual_size(desk)
    has_shrunk = _has_shrunk(usual, reading.ledger.size)
    return LedgerOverview(desk.records.name, reading, shrank_from=usual if has_shrunk else None)


def accept_size(desk: Desk, person: Person, seen: str) -> None:
    """`seen` is the number of rows that the person was shown."""
    require(desk, person, Right.SUPERVISE)
    source = consult(desk)
    if source is None or source.ledger is None or str(source.ledger.size) != seen:
        raise StaleError("The records have changed again, so nothing was done. Look at them once more.")
    with desk.store.writing(person.name) as tx:
        record(tx, Action.LEDGER_SIZE_ACCEPTED, why=f"{tx.desk.ledger_rows or 0:,} rows became {source.ledger.size:,}")
        tx.desk.ledger_rows = source.ledger.size
    watch(desk)


def _usual_size(desk: Desk) -> int:
    with desk.store.reading() as tx:
        return tx.desk.ledger_rows or 0


def _has_shrunk(usual: int, size: int) -> bool:
    return size <= usual / 2 and usual - size >= _FEWEST_LOST
