"""The audit: an append-only chain, each entry's MAC covering the one before. It holds no value from a notice."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from noticedesk.store import digests
from noticedesk.store.tables import AuditEntry, Case, Comment
from noticedesk.store.transaction import Transaction

CONTENT = ("actor", "action", "case_id", "details", "digests_head")


class Action(StrEnum):
    RECEIVED = "received"
    FETCHED = "fetched"
    DRAFTED = "drafted"
    GUARD_HIT = "guard_hit"
    OVERRIDE = "override"
    OVERRULED = "record_overruled"
    NEW_ADDRESS = "new_address"
    CONFIRMED = "confirmed"
    UNCHECKED = "unchecked"
    LEDGER_SIZE_ACCEPTED = "ledger_size_accepted"
    FIXTURE_ADDED = "fixture_added"
    FIXTURE_REMOVED = "fixture_removed"
    MAIL_UPLOADED = "mail_uploaded"
    REREAD = "reread"
    LINKED = "linked"
    UNLINKED = "unlinked"
    WITHDRAWN = "withdrawn"
    VOUCHED = "vouched"
    RECHECKED = "rechecked"
    CALLED_A_NOTICE = "called_a_notice"
    EDITED = "edited"
    ACCEPTED = "accepted"
    STEPPED_IN = "stepped_in"
    HANDED_BACK = "handed_back"
    ASSIGNED = "assigned"
    UNASSIGNED = "unassigned"
    COMMENTED = "commented"
    SNOOZED = "snoozed"
    WOKEN = "woken"
    RELEASED = "released"
    APPROVED = "approved"
    UNDONE = "undone"
    SENDING = "sending"
    SENT = "sent"
    DEFERRED = "deferred"
    NOT_DELIVERED = "not_delivered"
    UNKNOWN = "unknown"
    BOUNCED = "bounced"
    COPY_FAILED = "copy_failed"
    REPLIED = "replied"
    AUTO_REPLIED = "auto_replied"
    REPLY_READ = "reply_read"
    REMINDER_DRAFTED = "reminder_drafted"
    DEADLINE_MISSED = "deadline_missed"
    WAIT_ENDED = "wait_ended"
    CLOSED = "closed"
    REOPENED = "reopened"
    NOTED = "noted"
    PURGED = "purged"
    EVENTS_DROPPED = "events_dropped"
    PAUSED = "paused"
    RESUMED = "resumed"
    EXPORTED = "exported"
    SAW_DENYLIST = "saw_denylist"
    SAW_HITS = "saw_hits"
    TERM_ADDED = "term_added"
    TERM_REMOVED = "term_removed"
    SPOT_CHECKED = "spot_checked"
    FAULT_RESOLVED = "fault_resolved"
    ROLES_SET = "roles_set"
    REMOVED = "removed"
    INVITED = "invited"
    TOKEN_ADDED = "token_added"
    TOKEN_REVOKED = "token_revoked"


@dataclass(frozen=True)
class AuditHead:
    """The end of the chain at some time. Kept elsewhere, it shows whether the tail was cut off."""

    length: int
    mac: str

    def __str__(self) -> str:
        return f"{self.length}:{self.mac}"


def record(
    tx: Transaction, action: Action, case: Case | None = None, comment: str = "", **details: str | int | None
) -> None:
    """`details` are ids and our own words only. A person's words go in `comment`, which is sealed."""
    desk = tx.desk
    number = desk.audit_length + 1
    if comment:
        details["comment"] = comment_mac(tx, comment)
        tx.add(Comment(entry=number), text=comment)
    digests.save(tx)
    entry = AuditEntry(
        desk_id=tx.desk_id,
        number=number,
        at=tx.now,
        actor=tx.actor,
        action=action,
        case_id=case.id if case else None,
        details=json.dumps({name: value for name, value in details.items() if value is not None}, sort_keys=True),
        digests_head=desk.digests_head,
    )
    entry.mac = mac_of(tx, desk.audit_head, number, entry.at, [getattr(entry, name) for name in CONTENT])
    desk.audit_length, desk.audit_head = number, entry.mac
    tx.session.add(entry)


def comment_mac(tx: Transaction, comment: str) -> str:
    return tx.key.mac("comment", comment.encode())[:32]


def comment_on(tx: Transaction, entry: AuditEntry) -> str:
    comment = tx.get(Comment, entry.number) if "comment" in details_of(entry) else None
    return comment.text if comment else ""


def details_of(entry: AuditEntry) -> dict[str, str | int]:
    """Empty when they were altered past reading, which the full check reports."""
    try:
        return dict(json.loads(entry.details))
    except (TypeError, ValueError):
        return {}


def head_of(tx: Transaction) -> AuditHead:
    return AuditHead(tx.desk.audit_length, tx.desk.audit_head)


def mac_of(tx: Transaction, previous: str, number: int, at: datetime, content: Sequence[object]) -> str:
    """`content` holds the columns named in CONTENT. Release 0.1.0 lacked the last."""
    covered = content[:-1] if content[-1] is None else content
    return tx.key.mac("audit", json.dumps([previous, tx.desk_id, number, at.timestamp(), *covered]).encode())
