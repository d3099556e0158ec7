"""The question that is put to each proposer, and all that a proposer can say. Only `decide` weighs the proposals."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from noticedesk.core.candidates.parties import Parties, parties_of
from noticedesk.core.catalog import Field, Kind
from noticedesk.core.facts import Discarded
from noticedesk.core.ledger.records import Record
from noticedesk.core.letter import Template
from noticedesk.core.notice import Cell, Envelope, Item, Span
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.values import Value

Choice = Kind | Reason  # A letter, or NO_NOTICE.
NO_NOTICE: Choice = Reason.NOT_A_NOTICE
ANY_KIND = frozenset(Kind)
ANY_CHOICE = frozenset[Choice]({*Kind, NO_NOTICE})


@dataclass(frozen=True)
class Question:
    """One payment of a message."""

    envelope: Envelope
    item: Item
    platform: str
    template_ids: dict[Kind, str]
    own_kinds: Sequence[Template] = ()
    shared_ids: frozenset[str] = frozenset()  # Those that stand on several of the message's payments.

    @property
    def kinds_by_id(self) -> dict[str, Kind]:
        """All that a model may answer. To `decide`, a desk's own kind is the built-in one that it is like."""
        return {name: kind for kind, name in self.template_ids.items()} | {one.id: one.kind for one in self.own_kinds}

    @cached_property
    def parties(self) -> Parties:
        return parties_of(self.item, self.platform, self.envelope.sender)


class Proposer(StrEnum):
    PROFILE = "profile"
    FORMAT = "format"
    RULES = "rules"
    MODEL = "model"
    RECORDS = "records"


@dataclass(frozen=True)
class Clue:
    """The choices that a piece of evidence leaves open. Below `Rank.STATEMENT`, it can only break a tie."""

    allows: frozenset[Choice]
    rank: Rank
    cell: Cell | None = None


@dataclass(frozen=True)
class Mention:
    """A value that stands in the notice. For a kind in neither set, its label says nothing either way."""

    field: Field
    value: Value
    span: Span
    rank: Rank
    fits: frozenset[Kind] = frozenset()  # For these letters it is given as the payment's.
    unfit: frozenset[Kind] = frozenset()  # For these it is given as something else, such as a fee.


@dataclass(frozen=True)
class Objection:
    """A reason not to write any of the letters in `against`."""

    refusal: Refusal
    cell: Cell | None = None
    against: frozenset[Kind] = ANY_KIND
    holds: bool = True  # Else it only points out a line, where something else holds the case.
    is_grave: bool = False  # From a profile: only what the rules read in that very line can answer it.


@dataclass(frozen=True)
class ReferencedRecord:
    """The team's record whose reference the notice gives as its payment's."""

    source: str  # The name of the records.
    record: Record
    reference: Span
    is_labelled: bool  # Else the reference stands in a sentence.
    fits: frozenset[Kind]  # The letters that may be about this payment.
    mentioned: frozenset[Field]  # The notice has a figure for these, so the record may not supply them.
    obstacle: str = ""  # Why it may supply nothing, in words that follow "as".


@dataclass(frozen=True)
class Proposal:
    """With nothing but its source, it abstains."""

    source: Proposer
    clues: tuple[Clue, ...] = ()
    mentions: tuple[Mention, ...] = ()
    objections: tuple[Objection, ...] = ()
    merchant: Span | None = None
    # From a model: its letters, likeliest first, and those of its values that do not stand in the notice.
    likeliest: tuple[Choice, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    # From a profile: the cells whose meaning the sender's fixtures show, so that the rules give no clue there.
    explained: frozenset[Cell] = frozenset()
    boilerplate: frozenset[Cell] = frozenset()  # These are known to stop no letter.
    unknown: frozenset[Cell] = frozenset()  # No fixture has these.
    remarks: tuple[str, ...] = ()
    referenced: ReferencedRecord | None = None  # From the records.
