"""What a case keeps of its notice. All of it quotes the source, so it is sealed and purged with the source.

These models are a stored format: a field may be added, with a default, but never renamed or removed.
"""

from datetime import date, datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

from noticedesk.core.catalog import Field
from noticedesk.core.event import source_of
from noticedesk.core.facts import Discarded
from noticedesk.core.guard.terms import Term
from noticedesk.core.notice import Cell, Span, Zone

_REACH = 200  # characters quoted on each side of a value


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)  # A preview imports them, and uses none.


class Quote(Stored):
    """A stretch of the notice, within its line."""

    label: str
    before: str
    text: str
    after: str

    @classmethod
    def of(cls, span: Span) -> Self:
        return cls(label=span.cell.label, before=span.before(_REACH), text=span.text, after=span.after(_REACH))


class Place(Stored):
    """Where a value stands in `Evidence.cells()`. It quotes nothing, so it may outlive the notice."""

    line: int
    start: int
    end: int


class Found(Stored):
    value: str  # In its plain form.
    quote: Quote
    found_by: tuple[str, ...] = ()  # The proposers that gave it as the payment's.


class StoredDoubt(Stored):
    explanation: str
    source: str = ""  # The proposer that raised it. Empty when it came of comparing them.
    line: str = ""  # Of the notice.
    fields: tuple[Field, ...] = ()  # The values that a person should check.


class Identifiers(Stored):
    """What tells which payment a message is about. A message that is no notice has them too."""

    message_id: str = ""
    event_id: str = ""  # With its source. Only an event has one.
    thread: tuple[str, ...] = ()  # The ids of the messages that it answers.
    sent_at: datetime | None = None
    is_row: bool = False
    is_labelled: bool = False  # Its values stand in fields, and not only in sentences.
    is_free_text: bool = False  # Any name in its lines may be that of whom it is about.
    merchant: str | None = None
    merchant_guesses: tuple[str, ...] = ()  # The names in it that may be a merchant's.
    merchant_ids: tuple[str, ...] = ()
    payers: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # Without those that turned out to stand on many payments.
    payment_ids: dict[str, tuple[str, ...]] = {}  # By series. Only two of one series can be said to differ.
    amounts: tuple[str, ...] = ()
    last_fours: tuple[str, ...] = ()
    has_return_code: bool = False
    quotes: bool = False  # It quotes or forwards another message, so its values may be that one's.
    wording: str = ""  # Equal for two messages that differ only in their values.


class Evidence(Stored):
    sender: str | None = None
    subject: str = ""
    sent_on: date | None = None
    lines: tuple[str, ...] = ()
    label_lengths: tuple[int, ...] = ()  # For each line. Release 0.1.0 stored none.
    memo_lines: tuple[int, ...] = ()  # This and the next count as `cells()` does.
    row_start: int | None = None  # The first line of the payment's own row, in a report.
    found: dict[Field, Found] = {}
    merchant: Quote | None = None
    merchant_is_labelled: bool = False
    other_amounts: tuple[Found, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    candidates: tuple[str, ...] = ()  # Likeliest first.
    chosen_by: tuple[str, ...] = ()  # The proposers that speak for the letter, or for the candidates.
    rivals: dict[Field, tuple[Found, ...]] = {}
    missing: tuple[Field, ...] = ()  # What the likeliest letter lacks.
    doubts: tuple[StoredDoubt, ...] = ()
    withheld: dict[str, int] = {}
    remarks: tuple[str, ...] = ()
    repeat: str = ""  # That the account has had returns before.
    denylist: tuple[Term, ...] | None = None  # None when it could not be gathered: then no letter can be cleared.
    payer_addresses: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # The processor's ids of this payment.
    is_correction: bool = False
    identifiers: Identifiers = Identifiers()

    def cells(self) -> list[Cell]:
        """The subject, and then the lines. Of their zones, only a memo's is kept."""
        lengths = self.label_lengths or [max(0, line.find(": ")) for line in self.lines]
        return [Cell("", self.subject, Zone.SUBJECT)] + [
            Cell(line[:cut], line[cut + 2 :] if cut else line, Zone.MEMO if at in self.memo_lines else Zone.BODY)
            for at, (line, cut) in enumerate(zip(self.lines, lengths, strict=True), 1)
        ]

    @property
    def is_of_an_event(self) -> bool:
        return source_of(self.sender) is not None

    def rival(self, name: Field, value: str) -> Found | None:
        return next((found for found in self.rivals.get(name, ()) if found.value == value), None)

    def is_in_doubt(self, name: Field, value: str) -> bool:
        is_as_found = name in self.found and self.found[name].value == value
        return is_as_found and any(name in doubt.fields for doubt in self.doubts)

    @property
    def ids(self) -> set[str]:
        """All of the processor's ids in the notice, the merchant's among them."""
        return {term.text for term in self.denylist or () if term.kind in ("processor_id", "ticket_number")}

    @property
    def denied(self) -> list[str]:
        return [term.text for term in self.denylist or ()]
