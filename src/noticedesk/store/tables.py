"""A desk's tables. Whatever a notice said or a person typed is sealed; the rest is our own words and numbers."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKeyConstraint, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from noticedesk.core.cases.api_tokens import Scope
from noticedesk.core.cases.audit_check import AuditCheck
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.grouping import GroupedLetter
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.outgoing import Addressing
from noticedesk.core.cases.relations import Relation
from noticedesk.core.cases.replies import ReplyContent
from noticedesk.core.cases.states import Lane, State
from noticedesk.core.cases.summaries import EvidenceSummary, VersionSummary
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Tier
from noticedesk.core.reasons import Reason
from noticedesk.ports import DeliveryStatus
from noticedesk.store.columns import AuditedRow, DeskRow, Sealed


def _number() -> Mapped[int]:
    """Counted from 1 in each desk."""
    return mapped_column(primary_key=True, autoincrement=False)


def _refers(column: str, table: str) -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["desk_id", column], [f"{table}.desk_id", f"{table}.id"])


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": text(condition), "postgresql_where": text(condition)}


class DeskState(DeskRow):
    __tablename__ = "desks"

    paused_at: Mapped[datetime | None]
    paused_by: Mapped[str | None]
    audit_length: Mapped[int] = mapped_column(default=0)
    audit_head: Mapped[str] = mapped_column(default="")
    ledger_rows: Mapped[int | None]  # When it was last read and had not shrunk sharply.
    cases_to_reindex: Mapped[int] = mapped_column(server_default="0")  # Those up to this number.
    digests_length: Mapped[int] = mapped_column(server_default="0", default=0)
    digests_head: Mapped[str] = mapped_column(server_default="", default="")
    has_unlinked_replies: Mapped[bool] = mapped_column(server_default=false(), default=False)  # From release 0.1.0.
    sealed_last_check: Mapped[bytes | None]

    last_check = Sealed[AuditCheck | None](AuditCheck)


class Inbox(DeskRow):
    __tablename__ = "inboxes"

    name: Mapped[str] = mapped_column(primary_key=True)
    uid_validity: Mapped[int | None] = mapped_column(BigInteger)
    uid: Mapped[int] = mapped_column(BigInteger, default=0)
    since: Mapped[date | None]  # The setting under which the cursor was reached.
    read_at: Mapped[datetime | None]
    quiet_since: Mapped[datetime]


class RefreshToken(DeskRow):
    __tablename__ = "refresh_tokens"

    configured: Mapped[str] = mapped_column(primary_key=True)  # A MAC of the token that it descends from.
    sealed_latest: Mapped[bytes]

    latest = Sealed[str](str)


class HealthProblem(DeskRow):
    """Something that is wrong now. The row goes when it is mended."""

    __tablename__ = "troubles"

    part: Mapped[str] = mapped_column(primary_key=True)
    explanation: Mapped[str]
    since: Mapped[datetime]
    alarmed_at: Mapped[datetime | None]


class StoredNotice(AuditedRow):
    __tablename__ = "notices"
    __table_args__ = (
        UniqueConstraint("desk_id", "digest"),
        Index("notices_to_purge", "desk_id", "received_at", **_where("purged_at IS NULL")),
    )
    title = "Notice {0}"
    audited_columns = ("digest", "received_at", "vouched_by", "posted_by", "purged_at", "sealed_origin")

    id: Mapped[int] = _number()
    digest: Mapped[str]  # A MAC of the content, kept after a purge so that the message is not taken in again.
    received_at: Mapped[datetime]
    arrived_at: Mapped[datetime | None]  # In the inbox, by the mail server's clock.
    vouched_by: Mapped[str | None]
    posted_by: Mapped[str | None]  # The token that vouches for a message's From address, and for nothing in it.
    attempts: Mapped[int] = mapped_column(default=0)  # Drafting attempts that never finished.
    input_tokens: Mapped[int] = mapped_column(default=0)
    output_tokens: Mapped[int] = mapped_column(default=0)
    purged_at: Mapped[datetime | None]
    sealed_origin: Mapped[bytes | None]
    sealed_source: Mapped[bytes | None] = mapped_column(deferred=True)

    origin = Sealed[str | None](str)
    source = Sealed[bytes | None](bytes)


class Case(AuditedRow):
    __tablename__ = "cases"
    __table_args__ = (
        _refers("notice_id", "notices"),
        UniqueConstraint("desk_id", "notice_id", "position"),
        Index("cases_by_urgency", "desk_id", "lane", "urgency", "id"),
        Index("cases_by_age", "desk_id", "lane", "id"),
        Index("cases_by_state", "desk_id", "state", "id"),
        Index("cases_after_the_first", "desk_id", "position", **_where("position > 1")),
        Index("cases_waiting", "desk_id", "due_on", **_where("waiting_since IS NOT NULL")),
        Index("cases_overdue", "desk_id", "deadline_alarm_at", **_where("deadline_alarm_at IS NOT NULL")),
        Index("cases_reminding", "desk_id", "reminder_of", **_where("reminder_of IS NOT NULL")),
        Index("cases_to_alert", "desk_id", "alert_at", **_where("alert_at IS NOT NULL")),
        Index("cases_with_a_fault", "desk_id", "fault_alarm_at", **_where("fault_alarm_at IS NOT NULL")),
        Index("cases_by_day", "desk_id", "opened_at"),
        Index("cases_taken", "desk_id", "taken_by", "lane", **_where("taken_by IS NOT NULL")),
        Index("cases_snoozed", "desk_id", "snoozed_until", **_where("snoozed_until IS NOT NULL")),
        Index("cases_to_fetch", "desk_id", "fetch_at", **_where("fetch_at IS NOT NULL")),
    )
    title = "Case {0}"
    audited_columns = (
        *("notice_id", "position", "opened_at", "state", "version", "template", "tier"),
        *("released_by", "approval_id", "sealed_evidence"),
    )

    id: Mapped[int] = _number()
    notice_id: Mapped[int]
    position: Mapped[int]  # of the payment in its message
    opened_at: Mapped[datetime]
    changed_at: Mapped[datetime]
    revision: Mapped[int] = mapped_column(default=0)  # Goes up at each change, so that a stale page changes nothing.
    state: Mapped[State] = mapped_column(default=State.RECEIVED)
    lane: Mapped[Lane] = mapped_column(default=Lane.PERSON)
    reason: Mapped[Reason | None]
    explanation: Mapped[str] = mapped_column(default="")
    hold: Mapped[Hold | None]
    is_new: Mapped[bool] = mapped_column(server_default=false(), default=True)  # Until it first leaves `received`.
    is_trusted: Mapped[bool] = mapped_column(default=False)
    # Its headers failed the sender check as it came in, so it is drafted apart, and no letter waits for it.
    is_from_stranger: Mapped[bool] = mapped_column(server_default=false(), default=False)
    unserved_since: Mapped[datetime | None]  # Set while the mail server has yet to serve its message.
    fetch_at: Mapped[datetime | None]
    wants_a_look: Mapped[bool] = mapped_column(default=False)  # If refused, it is not to be left among the spam.
    is_said_to_be_notice: Mapped[bool] = mapped_column(default=False)
    version: Mapped[int] = mapped_column(default=0)
    template: Mapped[str | None]
    tier: Mapped[Tier | None]
    due_on: Mapped[date | None]
    waiting_since: Mapped[datetime | None]  # For the merchant's answer to its letter.
    remind_on: Mapped[date | None]
    deadline_alarm_at: Mapped[datetime | None]
    has_new_reply: Mapped[bool] = mapped_column(server_default=false(), default=False)
    reminder_of: Mapped[int | None]
    # Drafted as the deadline neared, and not because the processor asked again. Its notice has no source.
    is_scheduled_reminder: Mapped[bool] = mapped_column(server_default=false(), default=False)
    urgency: Mapped[int] = mapped_column(default=0)  # The queue's order, lowest first.
    taken_by: Mapped[str | None]  # Who stepped in, or was assigned it.
    snoozed_until: Mapped[date | None]  # The day on which it is back in its lane.
    hole: Mapped[str | None]  # What a person asked for when handing it back.
    released_by: Mapped[str | None]
    approval_id: Mapped[int | None]  # The approval in force.
    send_at: Mapped[datetime | None]
    alert_at: Mapped[datetime | None]
    has_open_fault: Mapped[bool] = mapped_column(server_default=false(), default=False)  # Found by a spot check.
    fault_alarm_at: Mapped[datetime | None]
    sealed_evidence: Mapped[bytes | None]

    evidence = Sealed[Evidence | None](Evidence)
    evidence_summary = Sealed[EvidenceSummary | None](EvidenceSummary, part_of="evidence")


class StoredVersion(AuditedRow):
    __tablename__ = "versions"
    __table_args__ = (_refers("case_id", "cases"),)
    title = "Version {1} of case {0}"

    case_id: Mapped[int] = _number()
    number: Mapped[int] = _number()
    made_at: Mapped[datetime]
    made_by: Mapped[str]
    asked_for: Mapped[str]  # The parts that it was meant to change, with commas between.
    sealed_content: Mapped[bytes]

    content = Sealed[Version](Version)
    summary = Sealed[VersionSummary](VersionSummary, part_of="content")


class Approval(AuditedRow):
    __tablename__ = "approvals"
    __table_args__ = (
        ForeignKeyConstraint(
            ["desk_id", "case_id", "version"], ["versions.desk_id", "versions.case_id", "versions.number"]
        ),
        UniqueConstraint("desk_id", "message_id"),
        Index(None, "desk_id", "case_id"),
        Index(None, "desk_id", "lead_id"),
    )
    title = "Approval {0}"

    id: Mapped[int] = _number()
    case_id: Mapped[int]
    version: Mapped[int]
    approved_at: Mapped[datetime]
    approved_by: Mapped[str]
    digest: Mapped[str]
    message_id: Mapped[str]  # In a grouped letter, only the lead's is the message's own.
    sealed_addressing: Mapped[bytes]
    lead_id: Mapped[int | None]  # The first approval of a grouped letter, in each of its approvals.
    sealed_grouped: Mapped[bytes | None]

    addressing = Sealed[Addressing](Addressing)
    grouped = Sealed[GroupedLetter | None](GroupedLetter)


class Send(DeskRow):
    """One attempt. Its status is unknown from before the connection is made until the server has answered."""

    __tablename__ = "sends"
    __table_args__ = (
        _refers("approval_id", "approvals"),
        Index("sends_at_most_once", "desk_id", "approval_id", unique=True, **_where("fate != 'deferred'")),
    )

    approval_id: Mapped[int] = _number()
    attempt: Mapped[int] = _number()
    started_at: Mapped[datetime]
    status: Mapped[DeliveryStatus] = mapped_column("fate", default=DeliveryStatus.UNKNOWN)
    why: Mapped[str] = mapped_column(default="")


class Reply(AuditedRow):
    """A stored message that answers a letter. Its attachments are kept only in that message's source."""

    __tablename__ = "replies"
    __table_args__ = (
        _refers("notice_id", "notices"),
        _refers("case_id", "cases"),
        _refers("approval_id", "approvals"),
        Index("replies_by_case", "desk_id", "case_id", "is_automatic", "notice_id"),
        Index(None, "desk_id", "had_a_case"),
    )
    title = "The reply in message {0}"

    notice_id: Mapped[int] = _number()
    case_id: Mapped[int]
    approval_id: Mapped[int]
    is_automatic: Mapped[bool]
    had_a_case: Mapped[bool]  # One of its own, now closed.
    sealed_content: Mapped[bytes | None]

    content = Sealed[ReplyContent | None](ReplyContent)


class OutboxEvent(DeskRow):
    """An event that the desk's endpoint has yet to take. The row goes once it has."""

    __tablename__ = "outbox"

    number: Mapped[int] = _number()  # Only for the order: one is used again when the outbox has emptied.
    id: Mapped[str]  # Random, so that none is used again after a restore.
    payload: Mapped[str]  # JSON
    made_at: Mapped[datetime]
    due_at: Mapped[datetime]
    failures: Mapped[int] = mapped_column(default=0)
    problem: Mapped[str | None]  # Of the last try.


class Link(DeskRow):
    __tablename__ = "links"
    __table_args__ = (
        _refers("later_id", "cases"),
        _refers("earlier_id", "cases"),
        Index(None, "desk_id", "earlier_id"),
    )

    later_id: Mapped[int] = _number()
    earlier_id: Mapped[int] = _number()
    relation: Mapped[Relation]
    # Why each of the two is held, until a person has looked.
    later_hold: Mapped[Hold | None]
    earlier_hold: Mapped[Hold | None]

    def other_than(self, case_id: int) -> int:
        return self.earlier_id if case_id == self.later_id else self.later_id

    def hold_on(self, case_id: int) -> Hold | None:
        return self.later_hold if case_id == self.later_id else self.earlier_hold

    def set_hold(self, case_id: int, hold: Hold | None) -> None:
        if case_id == self.later_id:
            self.later_hold = hold
        else:
            self.earlier_hold = hold


class Lookup(DeskRow):
    """A MAC of something that a case can be found by, as the values themselves are sealed."""

    __tablename__ = "lookups"
    __table_args__ = (_refers("case_id", "cases"), Index(None, "desk_id", "case_id"))

    token: Mapped[str] = mapped_column(primary_key=True)
    case_id: Mapped[int] = _number()


class Comment(AuditedRow):
    """What a person wrote beside an audit entry. It may quote the notice, so it stays out of the entry itself."""

    __tablename__ = "comments"
    title = "The comment on entry {0}"

    entry: Mapped[int] = _number()
    sealed_text: Mapped[bytes]

    text = Sealed[str](str)


class AuditEntry(DeskRow):
    __tablename__ = "audit"
    __table_args__ = (
        Index(None, "desk_id", "case_id", "number"),
        Index(None, "desk_id", "action", "at"),
        Index(None, "desk_id", "at", "number"),
    )

    number: Mapped[int] = _number()
    at: Mapped[datetime]
    actor: Mapped[str]
    action: Mapped[str]
    case_id: Mapped[int | None]
    details: Mapped[str]  # JSON
    digests_head: Mapped[str | None]  # The latest `RowDigests.mac` at the time. None from release 0.1.0.
    mac: Mapped[str]


class RowDigests(DeskRow):
    """A link in the chain of changes to the audited rows."""

    __tablename__ = "row_digests"

    number: Mapped[int] = _number()
    at: Mapped[datetime]
    changes: Mapped[str]  # JSON: by each row's name, its digests from before and after.
    mac: Mapped[str]


class Membership(AuditedRow):
    __tablename__ = "memberships"
    title = "The membership of {0}"

    person: Mapped[str] = mapped_column(primary_key=True)
    roles: Mapped[str]  # With commas between.
    generation: Mapped[int | None]  # Of the account, when the roles were given.


class ApiToken(AuditedRow):
    __tablename__ = "api_tokens"
    __table_args__ = (UniqueConstraint("desk_id", "digest"),)
    title = "Token {0}"
    audited_columns = ("name", "scope", "sources", "digest", "made_at", "made_by", "revoked_at")

    id: Mapped[int] = _number()
    name: Mapped[str]
    scope: Mapped[Scope]
    sources: Mapped[str]  # With commas between.
    digest: Mapped[str]  # A MAC of the secret.
    made_at: Mapped[datetime]
    made_by: Mapped[str]
    revoked_at: Mapped[datetime | None]
    used_at: Mapped[datetime | None]


class SampledCase(DeskRow):
    """A letter that was drawn for an auditor to spot-check, and has no verdict yet."""

    __tablename__ = "sampled_cases"
    __table_args__ = (_refers("case_id", "cases"),)

    person: Mapped[str] = mapped_column(primary_key=True)
    case_id: Mapped[int] = _number()


class Visit(DeskRow):
    """When a person last had a case open, and which version they have read."""

    __tablename__ = "visits"
    __table_args__ = (_refers("case_id", "cases"),)

    case_id: Mapped[int] = _number()
    person: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime]
    version: Mapped[int]
    earlier_version: Mapped[int | None]  # The one read before it.
