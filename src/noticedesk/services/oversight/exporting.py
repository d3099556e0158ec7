"""The audit as a spreadsheet: who sent what to whom, and each guard hit and override."""

import csv
import io
from collections.abc import Iterator

import regex
from sqlalchemy import select

from noticedesk.core.guard.findings import Rule
from noticedesk.core.review.people import Person, Right
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.oversight.compliance import Period
from noticedesk.store import audit
from noticedesk.store.audit import Action, Head
from noticedesk.store.tables import Approval, AuditEntry, StoredVersion
from noticedesk.store.transaction import Transaction

_EXPORTED = (
    Action.SENT,
    Action.UNKNOWN,
    Action.NOT_DELIVERED,
    Action.BOUNCED,
    Action.GUARD_HIT,
    Action.OVERRIDE,
    Action.OVERRULED,
    Action.NEW_ADDRESS,
    Action.UNCHECKED,
)
_COLUMNS = ("time_utc", "event", "case", "person", "template", "subject", "recipient", "rule", "comment", "head")
_FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def export(desk: Desk, person: Person, period: Period) -> tuple[str, Head]:
    """The CSV, and the audit's head at the time."""
    require(desk, person, Right.AUDIT)
    with desk.store.writing(person.name) as tx:
        audit.record(tx, Action.EXPORTED, first=str(period.first), last=str(period.last))
        head = audit.head_of(tx)
    text = io.StringIO()
    sheet = csv.DictWriter(text, _COLUMNS, quoting=csv.QUOTE_ALL)
    sheet.writeheader()
    with desk.store.reading() as tx:
        sheet.writerows({name: _as_text(cell) for name, cell in row.items()} for row in _rows(tx, period))
    return text.getvalue(), head


def _rows(tx: Transaction, period: Period) -> Iterator[dict[str, object]]:
    query = select(AuditEntry).where(AuditEntry.action.in_(_EXPORTED), period.entries)
    for entry in tx.all(query.order_by(AuditEntry.number)):
        details = audit.details_of(entry)
        row: dict[str, object] = {
            "time_utc": f"{entry.at:%Y-%m-%dT%H:%M:%SZ}",
            "event": entry.action,
            "case": entry.case_id,
            "person": entry.actor,
            "template": details.get("template", ""),
            "comment": audit.comment_on(tx, entry) or details.get("why", ""),
            "rule": details.get("parts", ""),
            "head": Head(entry.number, entry.mac),
        }
        if rule := details.get("rule"):
            row["rule"] = f"{rule} {Rule.numbered(str(rule)).title}"
        if approval := tx.get(Approval, details.get("approval", 0)):
            version = tx.one(StoredVersion, approval.case_id, approval.version).content
            row["person"] = approval.approved_by
            row["recipient"] = approval.addressing.recipient
            row["template"] = version.template.id if version.template else ""
            row["subject"] = version.letter.subject if version.letter else ""
        yield row


def _as_text(cell: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, even in quotes."""
    return f"'{cell}" if _FORMULA.match(str(cell)) else str(cell)
