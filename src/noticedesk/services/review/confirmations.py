"""Asking for confirmation before sending a letter that is probably wrong.

To ask about something more, write a function from a `Sending` to its concerns, and list it in `CHECKS`. The page shows
each concern, the letter waits until all are confirmed, and each confirmation goes into the audit.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sqlalchemy import select

from noticedesk.core.cases.claims import Claim, MatchStatus
from noticedesk.core.cases.evidence import Evidence, Quote
from noticedesk.core.cases.masking import masked
from noticedesk.core.cases.titles import PARTS, written
from noticedesk.core.cases.typed_values import unsupported_values
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Field
from noticedesk.core.ledger.checking import RECIPIENT, LedgerComparison, LedgerSource
from noticedesk.services.access import RejectedError, evidence_for_a_letter, required_comment
from noticedesk.services.desk import Desk
from noticedesk.services.review.failed_addresses import last_failure
from noticedesk.store.audit import Action, details_of, record
from noticedesk.store.tables import AuditEntry, Case
from noticedesk.store.transaction import Transaction


@dataclass(frozen=True)
class Sending:
    """A letter, and the address that it is about to go to."""

    desk: Desk
    tx: Transaction
    case: Case
    version: Version
    recipient: str
    source: LedgerSource | None = None

    @cached_property
    def evidence(self) -> Evidence:
        return evidence_for_a_letter(self.case)

    @cached_property
    def comparison(self) -> LedgerComparison | None:
        return LedgerComparison(self.source, self.version, self.evidence) if self.source else None


@dataclass(frozen=True)
class Concern:
    name: str  # What the form's `confirmed` must hold.
    title: str  # It goes into the audit, so it holds no value from the notice or the records.
    text: str
    part: str  # A field, or "recipient".
    quote: Quote | None = None
    claim: Claim | None = None  # To be shown beside what the records have.
    needs_reason: bool = False
    action: Action = Action.CONFIRMED


@dataclass(frozen=True)
class Confirmation:
    """The concerns that the person was shown, by name and with commas between, and why they send anyway."""

    names: str = ""
    reason: str = ""


class UnconfirmedError(RejectedError):
    def __init__(self, concerns: list[Concern], text: str = "", field: str | None = None) -> None:
        super().__init__(text, field)
        self.concerns = concerns


def _typed_values(sending: Sending) -> Iterator[Concern]:
    for typed in unsupported_values(sending.version, sending.evidence):
        name, fact = typed.field, sending.version.facts[typed.field]
        fault = "the notice has it as something else" if typed.quote else "it was not found in the notice"
        text = f"The letter says {written(typed.value, name)}, which {fact.by} took from “{fact.source}”."
        if typed.given:
            text += f" The notice gives {' or '.join(written(value, name) for value in typed.given)}."
        yield Concern(f"typed_{name}", f"{PARTS[name]}: {fault}", text, name, typed.quote)


def _passed_deadline(sending: Sending) -> Iterator[Concern]:
    name, template = Field.RESPOND_BY, sending.version.template
    deadline = sending.version.facts.get(name) if template and name in template.fields else None
    if deadline and date.fromisoformat(deadline.value) < sending.desk.settings.local(sending.tx.now).date():
        text = f"The letter asks for an answer by {written(deadline.value, name)}. "
        text += "Ask the processor for a new date, or take the date out."
        yield Concern("deadline", "The deadline has passed", text, name)


def _address_in_the_records(sending: Sending) -> Iterator[Concern]:
    if (comparison := sending.comparison) is None:
        return
    (claim, _), ledger = comparison.recipient(sending.recipient), comparison.source.name
    merchant = masked(sending.evidence.merchant.text)[0] if sending.evidence.merchant else "this merchant"
    if claim.standing is MatchStatus.CONTRADICTS:
        title = "That is another merchant's address"
        text = f"The {ledger} has this address for another merchant. The letter is for {merchant}."
        yield Concern(claim.standing, title, text, RECIPIENT, claim=claim, needs_reason=True, action=Action.OVERRULED)
    template = sending.version.template
    stops_payouts = template is not None and template.stops_payouts
    if claim.standing is MatchStatus.ABSENT and (comparison.knows_an_address or stops_payouts):
        title, text = "This address is new for this merchant", f"The {ledger} does not have it for {merchant}."
        if claim.recorded:
            text += f" It has it for {', '.join(claim.recorded)}."
        if comparison.is_near_miss(sending.recipient):
            title = "This address may be mistyped"
            text = f"It is a near miss: the {ledger} has one for {merchant} that differs by a letter or two."
        elif comparison.knows_an_address:
            text = f"The {ledger} has another address for {merchant}."
        if stops_payouts:
            event = "This merchant's payouts are paused" if sending.version.is_account_review else "A payout came back"
            text += f" {event}, and a new address at such a time is how accounts get taken over."
            text += " Make sure of it by a number that you already have."
        yield Concern(claim.standing, title, text, RECIPIENT, action=Action.NEW_ADDRESS)


def _unreadable_records(sending: Sending) -> Iterator[Concern]:
    if sending.source and sending.source.ledger is None:
        text = f"The {sending.source.name} cannot be read, so this merchant may be marked do-not-contact, or this "
        text += "address may be another merchant's. Make sure in some other way, or wait until it is fixed."
        yield Concern(MatchStatus.UNCHECKED, "Do-not-contact cannot be checked", text, RECIPIENT)


def _failed_address(sending: Sending) -> Iterator[Concern]:
    if failure := last_failure(sending.tx, sending.recipient):
        day = written(sending.desk.settings.local(failure.approved_at).date().isoformat(), Field.RESPOND_BY)
        text = f"The letter of case {failure.case_id}, sent to it on {day}, bounced or was refused."
        yield Concern("bounced", "This address has bounced", text, RECIPIENT)


Check = Callable[[Sending], Iterator[Concern]]
# What these find can come about while an approved letter waits.
_CHECKED_AGAIN: tuple[Check, ...] = (_passed_deadline, _unreadable_records, _address_in_the_records, _failed_address)
CHECKS: tuple[Check, ...] = (_typed_values, *_CHECKED_AGAIN)


def concerns_about(sending: Sending) -> list[Concern]:
    return [concern for check in CHECKS for concern in check(sending)]


def confirm(sending: Sending, confirmation: Confirmation, approval: int) -> list[Concern]:
    """Logs each concern as confirmed, or raises UnconfirmedError with them all."""
    tx, case, concerns = sending.tx, sending.case, concerns_about(sending)
    if not {concern.name for concern in concerns} <= set(confirmation.names.split(",")):
        raise UnconfirmedError(concerns)
    for concern in concerns:
        try:
            asking = "Say why the letter should be sent anyway."
            reason = required_comment(confirmation.reason, asking) if concern.needs_reason else ""
        except RejectedError as error:
            raise UnconfirmedError(concerns, str(error), error.field) from None
        about = {"concern": concern.name, "why": concern.title, "parts": concern.part}
        record(tx, concern.action, case, reason, template=case.template, approval=approval, **about)
    return concerns


def has_new_concern(sending: Sending, approval: int) -> bool:
    """Whether something has come up that the person who approved was not asked about."""
    names = {concern.name for check in _CHECKED_AGAIN for concern in check(sending)}
    logged = select(AuditEntry).where(AuditEntry.case_id == sending.case.id, AuditEntry.action == Action.APPROVED)
    entries = map(details_of, sending.tx.all(logged) if names else ())
    confirmed = next((entry.get("confirmed") for entry in entries if entry.get("approval") == approval), None)
    # Release 0.1.0 asked about nothing, and what it approved is promised to go.
    return confirmed is not None and not names <= set(str(confirmed).split(","))
