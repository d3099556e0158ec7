"""The audit as rows: who sent what to whom, each guard hit, and each step that a person answers for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import BinaryIO
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import load_only

from noticedesk.core.cases.masking import masked
from noticedesk.core.cases.people import SYSTEM, Person, Right
from noticedesk.core.catalog import Field
from noticedesk.services.access import require
from noticedesk.services.compliance import audit_checks, spreadsheets
from noticedesk.services.compliance.spreadsheets import Cells
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import ACTIONS, Event, events_of
from noticedesk.store import audit
from noticedesk.store.audit import Action, AuditHead
from noticedesk.store.digests import row_name
from noticedesk.store.tables import Approval, AuditEntry, Case, Comment, StoredVersion
from noticedesk.store.transaction import Transaction
from noticedesk.store.verification import Fault

COLUMNS = (
    *("time_utc", "event", "case", "merchant_hint", "amount", "person", "what_they_did", "comment", "rule"),
    *("template", "tier", "subject", "recipient", "approved_by", "head", "return_code", "sender", "received_utc"),
    *("from_records", "time_local", "received_local", "timezone"),
)
# Left out unless asked for. Any other kind of event, a new one too, is exported.
_ROUTINE = (
    *(Action.RECEIVED, Action.FETCHED, Action.DRAFTED, Action.LINKED, Action.PURGED, Action.EXPORTED),
    *(Action.APPROVED, Action.SENDING, Action.DEFERRED),  # The row of a letter's delivery status says who approved it.
)
_BROKEN, _NO_HEAD = "audit_broken", "does not verify"
_BATCH = 200


@dataclass(frozen=True)
class Export:
    head: AuditHead
    faults: list[Fault]
    note: str | None  # On what the check cannot show.
    rows: Iterator[Cells]

    def csv_chunks(self) -> Iterator[str]:
        return spreadsheets.csv_chunks(COLUMNS, self.rows)

    def write_xlsx(self, file: BinaryIO) -> None:
        verdict = "The audit does not verify. The first rows say why." if self.faults else "The audit verifies."
        about = filter(None, [verdict, f"Its head is {self.head}", self.note])
        spreadsheets.write_xlsx(file, "Audit", COLUMNS, self.rows, about)


@contextmanager
def exporting(desk: Desk, person: Person, period: Period, *, with_routine: bool = False) -> Iterator[Export]:
    """The audit is checked, and the rows are read, as of one moment."""
    require(desk, person, Right.AUDIT)
    with desk.store.writing(person.name) as tx:
        audit.record(tx, Action.EXPORTED, first=str(period.first), last=str(period.last))
    with desk.store.reading() as tx:
        _, found = audit_checks.check_in(desk, tx)
        rows = _rows(tx, period, found.faults, () if with_routine else _ROUTINE)
        with_local_times = (row | _local_times(row, desk.settings.zone) for row in rows)
        yield Export(found.head, found.faults, audit_checks.coverage_note(tx), with_local_times)


def _local_times(row: Cells, zone: ZoneInfo) -> Cells:
    """The row's times as the desk's clocks showed them. A spreadsheet's time has no zone, so a column names it."""
    cells: Cells = {"timezone": zone.key}
    for name in ("time", "received"):
        if isinstance(moment := row.get(f"{name}_utc"), datetime):
            cells[f"{name}_local"] = moment.astimezone(zone).replace(tzinfo=None)
    return cells


def _rows(tx: Transaction, period: Period, faults: list[Fault], left_out: Sequence[Action]) -> Iterator[Cells]:
    """The faults come first, whatever the period. Nothing is taken from an altered row."""
    for fault in faults:
        said = f"found that the audit does not verify. {fault.text}"
        yield {"time_utc": tx.now, "event": _BROKEN, "person": SYSTEM, "what_they_did": said, "head": _NO_HEAD}
    altered = {fault.row for fault in faults if fault.row}
    for entries in _batches(tx, period, left_out, altered):
        yield from _Batch(tx, entries, altered).rows()


def _batches(
    tx: Transaction, period: Period, left_out: Sequence[Action], altered: set[str]
) -> Iterator[list[AuditEntry]]:
    wanted = select(AuditEntry.number, AuditEntry.action).where(period.entries, AuditEntry.action.not_in(left_out))

    def entries(numbers: list[int]) -> list[AuditEntry]:
        return list(tx.all(select(AuditEntry).where(AuditEntry.number.in_(numbers)).order_by(AuditEntry.number)))

    numbers: list[int] = []
    for number, action in tx.session.execute(wanted.order_by(AuditEntry.number).execution_options(yield_per=_BATCH)):
        if len(numbers) >= _BATCH and action != Action.OVERRIDE:  # The entries of one override make one row.
            yield entries(numbers)
            numbers = []
        if row_name(AuditEntry, number) not in altered:
            numbers.append(number)
    yield entries(numbers)


class _Batch:
    """A run of entries, with all that they refer to read in a few queries."""

    def __init__(self, tx: Transaction, entries: list[AuditEntry], altered: set[str]) -> None:
        self._tx, self._entries, self._altered = tx, entries, altered
        vouched = [audit.details_of(entry).get("notice") for entry in entries if entry.action == Action.VOUCHED]
        self._cases_of_notice: dict[object, list[int]] = defaultdict(list)
        for notice, case in tx.session.execute(select(Case.notice_id, Case.id).where(Case.notice_id.in_(vouched))):
            self._cases_of_notice[notice].append(case)
        ids = {entry.case_id for entry in entries if entry.case_id}.union(*self._cases_of_notice.values())
        cases = select(Case).options(load_only(Case.opened_at, Case.sealed_evidence))
        self._cases = {case.id: case for case in tx.all(cases.where(Case.id.in_(self._sound(Case, ids))))}

        # Their keys first, as an altered row may hold what cannot even be loaded.
        approvals = self._sound(Approval, tx.all(select(Approval.id).where(Approval.case_id.in_(ids))))
        self._approvals = {row.id: row for row in tx.all(select(Approval).where(Approval.id.in_(approvals)))}
        self._unsound_cases = {int(name.split("/")[1]) for name in altered if _names_a_version(name, ids)}
        self._versions: dict[int, list[StoredVersion]] = defaultdict(list)
        versions = select(StoredVersion).where(StoredVersion.case_id.in_(ids - self._unsound_cases))
        for version in tx.all(versions.order_by(StoredVersion.case_id, StoredVersion.number.desc())):
            self._versions[version.case_id].append(version)
        # Only held, so that the events find them in the session.
        self._comments = tx.all(select(Comment).where(Comment.entry.in_([entry.number for entry in entries])))

    def rows(self) -> Iterator[Cells]:
        macs = {entry.number: entry.mac for entry in self._entries}
        for event in events_of(self._tx, self._entries):
            # Whoever vouches does so for the whole message.
            cases = self._cases_of_notice.get(event.details.get("notice")) if event.action == Action.VOUCHED else None
            for case_id in sorted(cases) if cases else [event.case_id]:
                is_sound = not self._altered or self._is_sound(event, case_id)
                yield {
                    "time_utc": event.at,
                    "event": event.action,
                    "case": case_id,
                    "person": event.actor,
                    "what_they_did": event.description if is_sound else ACTIONS.get(event.action, event.action),
                    "comment": event.comment if is_sound else None,
                    "rule": event.details.get("rule"),
                    "head": str(AuditHead(event.number, macs[event.number])) if is_sound else _NO_HEAD,
                    **(self._letter_at(event, case_id) if case_id else {}),
                }

    def _sound(self, table: type[Case | Approval], ids: Iterable[int]) -> list[int]:
        return [number for number in ids if row_name(table, number) not in self._altered]

    def _is_sound(self, event: Event, case_id: int | None) -> bool:
        named = row_name(Case, case_id), row_name(Approval, event.details.get("approval"))
        comment = row_name(Comment, event.number)
        return self._altered.isdisjoint([*named, comment]) and case_id not in self._unsound_cases

    def _letter_at(self, event: Event, case_id: int) -> Cells:
        """As it was at the time, since a case can change after a letter has gone."""
        cells: Cells = {}
        if case := self._cases.get(case_id):
            cells["received_utc"] = case.opened_at
            if notice := case.evidence_summary:
                cells["sender"] = notice.sender
                cells["merchant_hint"] = masked(notice.merchant.text)[0] if notice.merchant else None
        if approval := self._approvals.get(int(event.details.get("approval", 0))):
            cells |= {"recipient": approval.addressing.recipient, "approved_by": approval.approved_by}
        if stored := self._version_at(event, case_id, approval):
            version = stored.summary
            amount, code = version.facts.get(Field.AMOUNT), version.facts.get(Field.RETURN_CODE)
            cells |= {"amount": Decimal(amount.value) if amount else None, "return_code": code.value if code else None}
            cells["from_records"] = "; ".join(version.from_records()) or None
            if version.template:
                cells |= {"template": version.template.id, "tier": version.tier}
            if approval and version.letter:
                cells["subject"] = (grouped.letter if (grouped := approval.grouped) else version.letter).subject
        return cells

    def _version_at(self, event: Event, case_id: int, approval: Approval | None) -> StoredVersion | None:
        newest_first = self._versions[case_id]
        if number := approval.version if approval else event.details.get("version"):
            return next((version for version in newest_first if version.number == number), None)
        first = newest_first[-1] if newest_first and event.action == Action.VOUCHED else None  # It comes after.
        return next((version for version in newest_first if version.made_at <= event.at), first)


def _names_a_version(name: str, case_ids: set[int]) -> bool:
    table, case_id, *_ = name.split("/")
    return table == StoredVersion.__tablename__ and case_id.isdecimal() and int(case_id) in case_ids
