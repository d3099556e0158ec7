"""What came of one payment."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from noticedesk.core.catalog import RETRY_FIELDS, Field, Kind, Tier
from noticedesk.core.decide.doubt import Doubt
from noticedesk.core.facts import Discarded, Facts, FromRecord, Sourced
from noticedesk.core.guard.findings import Finding
from noticedesk.core.guard.terms import Term
from noticedesk.core.letter import Draft
from noticedesk.core.notice import Envelope, Item, Span
from noticedesk.core.proposal import Proposer
from noticedesk.core.reasons import Outcome, Refusal


@dataclass(frozen=True)
class Result:
    """A draft that the guard cleared, or a refusal with the facts that did hold.

    `draft` is also set when the guard held the letter, so that a person can see what it found.
    """

    refusal: Refusal | None = None
    is_trusted: bool = True
    kind: Kind | None = None  # That of `template`.
    own_kind: str | None = None  # The desk's own, which is like `kind`.
    template: str | None = None
    tier: Tier | None = None
    candidates: tuple[str, ...] = ()
    chosen_by: tuple[Proposer, ...] = ()
    facts: Facts = field(default_factory=dict)
    from_record: FromRecord | None = None
    rivals: dict[Field, tuple[Sourced, ...]] = field(default_factory=dict)
    doubts: tuple[Doubt, ...] = ()
    merchant: Span | None = None
    missing: tuple[Field, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    draft: Draft | None = None
    findings: tuple[Finding, ...] = ()
    withheld: dict[str, int] = field(default_factory=dict)
    envelope: Envelope = field(default_factory=Envelope, compare=False)
    item: Item = field(default_factory=lambda: Item(()), compare=False)
    terms: frozenset[Term] | None = None  # What must not leave the notice; None when that could not be gathered.
    remarks: tuple[str, ...] = ()

    @property
    def kind_name(self) -> str | None:
        return self.own_kind or (str(self.kind) if self.kind else None)

    @property
    def sender(self) -> str | None:
        return self.envelope.sender

    @property
    def outcome(self) -> Outcome:
        return self.refusal.reason.outcome if self.refusal else Outcome.DRAFT

    @property
    def due(self) -> date | None:
        return self.refusal.due if self.refusal else None

    @property
    def fields(self) -> dict[str, str]:
        values = {name: fact.value for name, fact in self.facts.items()}
        return plain_fields(values, self.merchant.text if self.merchant else None)


def plain_fields(values: Mapping[Field, object], merchant: str | None) -> dict[str, str]:
    """The values in their plain forms, with the hint of who the merchant is."""
    left_out = (Field.DOCUMENTS, Field.SENDER_NAME, *RETRY_FIELDS)
    fields = {str(name): str(value) for name, value in values.items() if name not in left_out}
    return fields | ({str(Field.MERCHANT_NAME): merchant} if merchant else {})
