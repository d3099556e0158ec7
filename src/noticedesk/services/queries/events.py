"""The audit's entries in words. An entry holds only numbers, so its particulars come from the version that it names."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from sqlalchemy.exc import NoResultFound

from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.masking import mask_private_numbers, masked_quote
from noticedesk.core.cases.titles import HOLDS, KINDS, PARTS, REASONS, written
from noticedesk.core.cases.version import Origin, Version
from noticedesk.core.catalog import Field
from noticedesk.core.guard.findings import Rule
from noticedesk.core.ledger.checking import RECIPIENT
from noticedesk.secret_key import BrokenSealError
from noticedesk.store import audit
from noticedesk.store.audit import Action
from noticedesk.store.tables import Approval, AuditEntry, StoredVersion
from noticedesk.store.transaction import Transaction

ACTIONS: dict[str, str] = {
    Action.RECEIVED: "took the message in",
    Action.FETCHED: "fetched the message on a later try",
    Action.DRAFTED: "read the notice",
    Action.GUARD_HIT: "made a version that the guard stopped",
    Action.OVERRIDE: "overrode a finding",
    Action.OVERRULED: "overruled the records",
    Action.NEW_ADDRESS: "used an address that is new for the merchant",
    Action.CONFIRMED: "was warned, and confirmed the letter",
    Action.UNCHECKED: "approved while the records could not be read",
    Action.LEDGER_SIZE_ACCEPTED: "said that the records are meant to be shorter",
    Action.FIXTURE_ADDED: "made a fixture of the notice",
    Action.FIXTURE_REMOVED: "removed a fixture",
    Action.MAIL_UPLOADED: "uploaded past mail",
    Action.REREAD: "changed the sender's fixtures, so the notice is read again",
    Action.LINKED: "linked it to an earlier case",
    Action.UNLINKED: "found that it is not about an earlier case's payment after all",
    Action.WITHDRAWN: "voided the approval",
    Action.VOUCHED: "vouched for the sender",
    Action.RECHECKED: "had the sender checked again",
    Action.CALLED_A_NOTICE: "said that it is a notice",
    Action.EDITED: "changed the letter",
    Action.ACCEPTED: "reviewed the hold, and let the case go on",
    Action.STEPPED_IN: "took the case",
    Action.HANDED_BACK: "had the notice read again",
    Action.ASSIGNED: "assigned the case",
    Action.UNASSIGNED: "unassigned the case",
    Action.COMMENTED: "commented",
    Action.SNOOZED: "snoozed the case until a day",
    Action.WOKEN: "ended the snooze",
    Action.RELEASED: "released the letter",
    Action.APPROVED: "typed the recipient and approved",
    Action.UNDONE: "undid the approval",
    Action.SENDING: "began to send",
    Action.SENT: "recorded the letter as sent",
    Action.DEFERRED: "will try again later",
    Action.NOT_DELIVERED: "recorded the letter as not delivered",
    Action.UNKNOWN: "could not tell whether the letter was sent",
    Action.BOUNCED: "received a bounce",
    Action.COPY_FAILED: "recorded a copy of the letter as not delivered",
    Action.REPLIED: "received a reply",
    Action.AUTO_REPLIED: "received an automatic reply",
    Action.REPLY_READ: "read the reply",
    Action.REMINDER_DRAFTED: "drafted a reminder",
    Action.DEADLINE_MISSED: "found that the merchant's deadline had passed",
    Action.WAIT_ENDED: "stopped waiting for the merchant",
    Action.CLOSED: "closed the case",
    Action.REOPENED: "reopened the case",
    Action.NOTED: "added a recovery note",
    Action.PURGED: "purged a notice",
    Action.EVENTS_DROPPED: "gave up on events that the endpoint had not taken",
    Action.PAUSED: "paused the desk",
    Action.RESUMED: "resumed the desk",
    Action.EXPORTED: "exported the audit",
    Action.SAW_DENYLIST: "viewed the denylist",
    Action.SAW_HITS: "viewed the words that the guard stopped",
    Action.FAULT_RESOLVED: "dealt with a spot check's fault",
    Action.TERM_ADDED: "added a term to the desk's denylist",
    Action.TERM_REMOVED: "removed a term from the desk's denylist",
    Action.SPOT_CHECKED: "spot-checked the letter",
    Action.ROLES_SET: "set someone's roles",
    Action.REMOVED: "removed someone from the desk",
    Action.INVITED: "made a password link",
    Action.TOKEN_ADDED: "made an API token",
    Action.TOKEN_REVOKED: "revoked an API token",
}
_AS_THEY_ARE = (
    *("verdict", "vouched_by", "person", "roles", "hole", "parts", "why", "cases", "fixture", "until"),
    *("token", "allows"),
)
_ALTERED = (LookupError, TypeError, ValueError, NoResultFound, BrokenSealError)

Details = dict[str, str | int]


@dataclass(frozen=True)
class Event:
    number: int  # Of its entry.
    at: datetime
    actor: str
    action: str
    case_id: int | None
    details: Details
    comment: str
    description: str  # What the actor did, with its particulars: "overrode a finding (G04 An internal id: ...)".


def events_of(tx: Transaction, entries: Sequence[AuditEntry]) -> list[Event]:
    """One for each entry, except that an override is one event, however many findings it was of."""

    def step(entry: AuditEntry) -> object:
        is_override = entry.action == Action.OVERRIDE
        return (entry.case_id, audit.details_of(entry).get("version")) if is_override else entry.number

    return [event_of(tx, *same) for _, same in groupby(entries, step)]


def event_of(tx: Transaction, entry: AuditEntry, *same_override: AuditEntry) -> Event:
    details, comment = audit.details_of(entry), ""
    if same_override:
        rules = {str(audit.details_of(each).get("rule")) for each in (entry, *same_override)}
        details["rule"] = ", ".join(sorted(rules))
    is_removal = entry.action == Action.ROLES_SET and details.get("roles") == ""  # As release 0.1.0 recorded one.
    description = ACTIONS.get(Action.REMOVED if is_removal else entry.action, entry.action)
    # An altered entry may name anything. It must still be listed, beside the verdict that it was altered.
    with suppress(*_ALTERED):
        if particulars := "; ".join(_particulars(tx, entry, details)):
            description += f" ({mask_private_numbers(particulars)})"
    with suppress(*_ALTERED):
        comment = mask_private_numbers(audit.comment_on(tx, entry)) if "comment" in details else ""
    return Event(entry.number, entry.at, entry.actor, entry.action, entry.case_id, details, comment, description)


def _particulars(tx: Transaction, entry: AuditEntry, details: Details) -> Iterator[str]:
    def version(back: int = 0) -> Version:
        number = int(details["version"]) - back
        return tx.one(StoredVersion, entry.case_id, number).content if number else Version()

    parts = str(details.get("parts", "")).split(",")
    if "approval" in details and entry.action != Action.COPY_FAILED:
        yield _addressed(tx.one(Approval, details["approval"]))
    match entry.action:
        case Action.CONFIRMED | Action.NEW_ADDRESS if "why" in details:
            yield str(details["why"])
        case Action.DRAFTED | Action.ACCEPTED:
            reasons = (REASONS.get(str(details.get("reason"))), HOLDS.get(str(details.get("hold"))))
            yield from filter(None, reasons)
            yield from _from_records(tx, entry, details)
        case Action.GUARD_HIT:  # Its quote is the very thing that must not get out.
            yield rule_in(details)
        case Action.OVERRIDE:
            yield from _overridden(version(), str(details["rule"]).split(", "))
        case Action.OVERRULED if parts == [RECIPIENT]:
            yield "they give the recipient's address to another merchant"
        case Action.OVERRULED:
            yield from _overruled(version(), parts)
        case Action.EDITED:
            yield from _edits(version(1), version(), parts)
        case _:
            yield from (str(details[name]).replace(",", ", ") for name in _AS_THEY_ARE if details.get(name))


def _from_records(tx: Transaction, entry: AuditEntry, details: Details) -> list[str]:
    if entry.action != Action.DRAFTED or not details.get("version"):
        return []
    return tx.one(StoredVersion, entry.case_id, int(details["version"])).summary.from_records()


def _addressed(approval: Approval) -> str:
    cases = (
        f", in one letter for cases {', '.join(map(str, grouped.case_ids))}" if (grouped := approval.grouped) else ""
    )
    addressing = approval.addressing
    copies = f", with a blind copy to {' and '.join(addressing.bcc)}" if addressing.bcc else ""
    return f"to {addressing.recipient}{copies}{cases}"


def rule_in(details: Details) -> str:
    rule = Rule.numbered(str(details["rule"]))
    return f"{rule.number} {rule.title}"


def _overridden(version: Version, rules: list[str]) -> Iterator[str]:
    for rule in rules:
        quotes = (f"“{masked_quote(finding)}”" for finding in version.waived if finding.rule == rule)
        yield f"{rule_in({'rule': rule})}: {', '.join(quotes)}"


def _overruled(version: Version, parts: list[str]) -> Iterator[str]:
    for claim in (claim for claim in version.overruled if claim.what in parts):
        recorded = " or ".join(written(value, claim.what) for value in claim.recorded)
        why = f"where they have {recorded}" if recorded else "whose record has changed or gone"
        yield f"{PARTS[claim.what].lower()} {written(claim.value, claim.what)}, {why}"


def _edits(before: Version, version: Version, parts: list[str]) -> Iterator[str]:
    if TEMPLATE in parts:
        yield f"chose {_letter_of(version)}{f', in place of {_letter_of(before)}' if before.template else ''}"
    elif version.letter and not before.letter and not any(parts):
        yield f"confirmed {_letter_of(version)}"
    elif version.check != before.check and not any(parts):
        yield "checked it against the records again"
    for part in (part for part in parts if part not in ("", TEMPLATE)):
        fact = version.facts.get(Field(part)) if part in set(Field) else None
        if fact is None:
            yield PARTS[part].lower()
        elif fact.place:
            yield f"pointed at {PARTS[part].lower()} {written(fact.value, part)} in line {fact.place.line}"
        elif fact.is_chosen:
            yield f"chose {PARTS[part].lower()} {written(fact.value, part)} from among the notice's values"
        elif fact.origin is Origin.PERSON:
            yield f"typed {PARTS[part].lower()} {written(fact.value, part)}, from “{fact.source}”"
        else:
            yield f"{PARTS[part].lower()}, from the {fact.source or 'notice'}"


def _letter_of(version: Version) -> str:
    return f"“{KINDS[version.template.kind]}”, {version.template.id}" if version.template else "no letter"
