"""What a processor's event says, whichever format it came in. It says it in fields, so nothing is inferred."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from noticedesk.core.catalog import Field, Kind
from noticedesk.core.reasons import Refusal
from noticedesk.core.values import Value

# No From address has a colon, so no mail can pass for a source, and no source for a mail's sender.
_SENDER_PREFIX = "event:"

# The labels of an event's lines, in words that the readers of mail know too.
VALUE_LABELS = {
    Field.AMOUNT: "Amount",
    Field.LAST4: "Account ending",
    Field.RETURN_CODE: "Return code",
    Field.RESPOND_BY: "Respond by",
    Field.DOCUMENTS: "Documents requested",
}
TYPE_LABEL, MERCHANT_LABEL, REFERENCE_LABEL = "Event", "Merchant", "Reference"


class OutOfScope(StrEnum):
    """What an event may tell of, and no letter ever does."""

    CHARGEBACK = "chargeback"
    BANK_CHANGE = "bank_change"
    NOTIFICATION_OF_CHANGE = "notification_of_change"
    PROOF_REQUEST = "proof_request"


@dataclass(frozen=True)
class Event:
    """With neither `kinds` nor `out_of_scope` it is no notice, and `objection` says why."""

    source: str
    id: str
    type: str  # As its source calls it.
    fingerprint: str  # Equal for two events only if the second has nothing to add.
    kinds: frozenset[Kind] = frozenset()  # Several where it does not say which.
    out_of_scope: OutOfScope | None = None
    objection: Refusal | None = None  # Why it gets no letter by itself.
    values: Mapping[Field, Value] = field(default_factory=dict, hash=False)
    occurred_at: datetime | None = None
    references: tuple[str, ...] = ()  # The ids of its payment, the most exact first.
    merchant_name: str = ""
    merchant_id: str = ""
    payer_name: str = ""
    payer_email: str = ""
    memo: str = ""
    other_ids: tuple[str, ...] = ()
    withhold: tuple[str, ...] = ()
    details: tuple[tuple[str, str], ...] = ()  # Labelled lines for a person to read. They decide nothing.
    remarks: tuple[str, ...] = ()

    @property
    def is_notice(self) -> bool:
        return bool(self.kinds or self.out_of_scope)

    @property
    def sender(self) -> str:
        """Stands where a mail's From address does: on the case, in a fixture and in a category."""
        return sender_for(self.source)

    @property
    def identity(self) -> bytes:
        """The same for a repeat, however it is spelt and whichever way it came. Only a notice has one of its own."""
        return f"{self.source}\n{self.fingerprint}".encode()

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.id, self.merchant_id, *self.references, *self.other_ids)))


def sender_for(source: str) -> str:
    return _SENDER_PREFIX + source


def source_of(sender: str | None) -> str | None:
    """None for a mail's sender."""
    return sender.removeprefix(_SENDER_PREFIX) if sender and sender.startswith(_SENDER_PREFIX) else None
