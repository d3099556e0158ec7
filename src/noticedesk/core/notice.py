"""A message as it was read: labelled cells, grouped into one item for each payment."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum, auto
from functools import cached_property

import regex

from noticedesk.core.catalog import Field
from noticedesk.core.event import Event
from noticedesk.core.reasons import Refusal
from noticedesk.core.vocabulary import plain_label

_REPLY = regex.compile(r"(?i)\bre:")


class Zone(Enum):
    """Where a cell stands, which settles how much it may decide."""

    SUBJECT = auto()
    BODY = auto()
    QUOTED = auto()  # An earlier message: it may fill a gap, but the newest message outranks it.
    ASIDE = auto()  # A footer, signature, legend or list of past payments: decides nothing.
    MEMO = auto()  # The payer's own words: decides nothing.


@dataclass(frozen=True)
class Cell:
    """A field with its label, or a sentence with none."""

    label: str
    text: str
    zone: Zone = Zone.BODY
    has_worded_reasons: bool = False  # Its sender is declared to give a return's reason as words, with no code.

    def __hash__(self) -> int:
        """Cells are the keys of many caches, and a string remembers its hash where an enum does not."""
        return hash((self.label, self.text))

    @cached_property
    def key(self) -> str:
        """The label in plain lower-case words: `TXN_AMT` is "transaction amount"."""
        return plain_label(self.label)

    @property
    def line(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text

    @property
    def is_current(self) -> bool:
        return self.zone in (Zone.SUBJECT, Zone.BODY)

    @property
    def may_give_values(self) -> bool:
        return self.is_current or self.zone is Zone.QUOTED


@dataclass(frozen=True)
class Span:
    """A stretch of a cell's text."""

    cell: Cell
    start: int
    end: int

    @classmethod
    def whole(cls, cell: Cell) -> "Span":
        return cls(cell, 0, len(cell.text))

    @property
    def text(self) -> str:
        return self.cell.text[self.start : self.end]

    def before(self, reach: int = 120) -> str:
        return self.cell.text[max(0, self.start - reach) : self.start]

    def after(self, reach: int = 120) -> str:
        return self.cell.text[self.end : self.end + reach]


@dataclass(frozen=True)
class Entry:
    """The fields of an entry in a NACHA file. One that the file leaves out has no text."""

    company: Cell
    description: Cell
    entry_class: Cell
    direction: Cell
    receiver: Cell
    account: Cell
    amount: Cell
    currencies: Cell
    code: Cell


@dataclass(frozen=True)
class Item:
    """One payment: a whole message, or one row of a report with the report's own text as `context`."""

    cells: tuple[Cell, ...]
    context: tuple[Cell, ...] = ()
    is_row: bool = False
    fault: Refusal | None = None
    is_from_file: bool = False
    entry: Entry | None = None
    event: Event | None = None
    envelope: "Envelope | None" = None  # Its own, as one forward may enclose several messages.

    @property
    def is_of_a_known_format(self) -> bool:
        """Then no model is asked."""
        return bool(self.entry or self.event)

    @property
    def all_cells(self) -> tuple[Cell, ...]:
        return self.context + self.cells


@dataclass(frozen=True)
class Envelope:
    """What the headers say. `sender` is None unless there is exactly one From with exactly one address."""

    sender: str | None = None
    authentication_results: str | None = None  # The topmost.
    further_results: tuple[str, ...] = ()  # Those that follow it with no other header between.
    return_path: str = ""
    arc_seals: tuple[str, ...] = ()
    subject: str = ""
    sent_on: date | None = None
    is_automatic_reply: bool = False
    is_forwarded: bool = False  # By hand. The rest is then the original's, as the forwarder gives it.
    # What a Google Group says of whoever posted to it. Anyone can write these headers.
    poster: str | None = None
    poster_results: str | None = None
    omits: frozenset[Field] = frozenset()  # What the desk's settings say that this sender never gives.
    # For finding the earlier messages that this one bears on. They prove nothing.
    sent_at: datetime | None = field(default=None, compare=False)
    message_id: str = field(default="", compare=False)
    thread: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Notice:
    """Always holds at least one item; a message that cannot be read has one with a fault."""

    envelope: Envelope
    items: tuple[Item, ...]
    remarks: tuple[str, ...] = ()
    unread: Refusal | None = None  # Why an attachment, which may be a report, was not read.


def is_reply(subject: str) -> bool:
    """A reply keeps the subject of the first message, whatever has happened since."""
    return _REPLY.search(subject) is not None
