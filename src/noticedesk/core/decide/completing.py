"""The part of `decide` that takes what a notice lacks from the record with the payment's reference."""

from collections.abc import Sequence
from contextlib import suppress

from noticedesk.core.candidates.names import same_name
from noticedesk.core.catalog import PARSERS, Field, Kind
from noticedesk.core.facts import FromRecord
from noticedesk.core.notice import Span
from noticedesk.core.proposal import ANY_KIND, Proposal, ReferencedRecord
from noticedesk.core.ranking import Rank
from noticedesk.core.values import Money, Value


def from_record(
    referenced: ReferencedRecord,
    kind: Kind,
    missing: Sequence[Field],
    merchant: Span | None,
    proposals: Sequence[Proposal],
) -> FromRecord | str:
    """The values that the record supplies, or else the reason for none, worded to follow "was not used, as"."""
    record = referenced.record
    if referenced.obstacle:
        return referenced.obstacle
    if kind not in referenced.fits:
        return "it may be of another type of payment"
    if merchant and not same_name(merchant.text, record.merchant):
        return "it is another merchant's"
    if not referenced.is_labelled and not _tells_what_happened(referenced.reference, kind, proposals):
        return "the notice may mention that payment only in passing"
    if not referenced.mentioned.isdisjoint(missing):
        return "the notice has a figure that may be the missing one"
    values: dict[Field, Value] = {}
    for name in (Field.AMOUNT, Field.LAST4):
        with suppress(ValueError):
            if name in missing and (value := PARSERS[name](record.value(name))) != Money(0):
                values[name] = value
    if not values:
        return "it does not have that either"
    return FromRecord(referenced.source, record.reference, record.merchant, values)


def _tells_what_happened(reference: Span, kind: Kind, proposals: Sequence[Proposal]) -> bool:
    """Whether the sentence with the reference is one of those that the letter rests on."""
    clues = (clue for proposal in proposals for clue in proposal.clues if clue.cell == reference.cell)
    return any(clue.rank <= Rank.STATEMENT and kind in clue.allows and clue.allows < ANY_KIND for clue in clues)
