"""The only values that can enter a letter.

Each has a plain form, `str(value)`, used in answers and JSON. `phrasebook` gives its form in a letter.
"""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cache
from typing import Self

import regex

from noticedesk.core.vocabulary import table

# Not strftime, whose names follow the machine's locale.
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_compiled = cache(regex.compile)  # Its own cache takes ten times as long as one of these matches.


def _require(pattern: str, text: str, what: str) -> None:
    if not _compiled(pattern).fullmatch(text):
        raise ValueError(f"not {what}")


@dataclass(frozen=True)
class Money:
    cents: int

    def __post_init__(self) -> None:
        if self.cents < 0:
            raise ValueError("an amount has no sign")

    @classmethod
    def parse(cls, text: str) -> Self:
        _require(r"[0-9]{1,10}\.[0-9]{2}", text, "an amount like 1284.50")
        return cls(int(text.replace(".", "")))

    def __str__(self) -> str:
        return f"{self.cents // 100}.{self.cents % 100:02}"

    def written(self) -> str:
        return f"${self.cents // 100:,}.{self.cents % 100:02}"


LARGEST_AMOUNT = Money(99_999_999_99)  # An ACH entry has ten digits for it.


@dataclass(frozen=True)
class LastFour:
    digits: str

    def __post_init__(self) -> None:
        _require(r"[0-9]{4}", self.digits, "four digits")

    def __str__(self) -> str:
        return self.digits

    def written(self) -> str:
        return self.digits


@dataclass(frozen=True)
class Day:
    date: date

    @classmethod
    def parse(cls, text: str) -> Self:
        _require(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text, "a date like 2026-11-30")
        return cls(date.fromisoformat(text))

    def __str__(self) -> str:
        return self.date.isoformat()

    def written(self) -> str:
        return f"{MONTHS[self.date.month - 1]} {self.date.day}, {self.date.year}"


@dataclass(frozen=True)
class ReturnCode:
    """`R02`, or `account_closed` from a sender that gives words. For its written forms, see `phrasebook`."""

    stated: str

    def __post_init__(self) -> None:
        if not self.is_worded:
            _require(r"R[0-9]{2}", self.stated, "a return code like R01")

    @property
    def is_worded(self) -> bool:
        return self.stated in table("return_codes")["words"]

    @property
    def code(self) -> str:
        """The code whose rules apply. Where the sender gave words it is our own match, and is never shown."""
        return str(table("return_codes")["words"][self.stated]["like"]) if self.is_worded else self.stated

    def __str__(self) -> str:
        return self.stated


@dataclass(frozen=True)
class InvoiceNumber:
    """The merchant's own."""

    text: str

    def __post_init__(self) -> None:
        _require(r"(?=.*[0-9])[A-Za-z0-9][A-Za-z0-9/-]{0,19}", self.text, "an invoice number")

    def __str__(self) -> str:
        return self.text

    def written(self) -> str:
        return self.text


@dataclass(frozen=True)
class Name:
    """A business's from the records, or a person's from their account. Never one from a notice."""

    text: str

    def __post_init__(self) -> None:
        _require(r"[\p{L}0-9][\p{L}\p{M}0-9 .,&+#/!()'’-]{0,79}", self.text, "a name")

    def __str__(self) -> str:
        return self.text

    def written(self) -> str:
        return self.text


class Document(StrEnum):
    INVOICE = "invoice"
    AGREEMENT = "agreement"
    PROOF_OF_WORK = "proof_of_work"
    PHOTOS = "photos"
    RECEIPTS = "receipts"
    AUTHORIZATION = "authorization"
    CORRESPONDENCE = "correspondence"
    STATEMENTS = "statements"
    LICENSE = "license"


@dataclass(frozen=True)
class DocumentKinds:
    """A choice from our own list, so that the processor's wording never reaches the merchant."""

    kinds: frozenset[Document]

    def __post_init__(self) -> None:
        if not self.kinds:
            raise ValueError("no document is named")

    @classmethod
    def parse(cls, text: str) -> Self:
        return cls(frozenset(Document(name.strip()) for name in text.split(",")))

    def __str__(self) -> str:
        return ",".join(kind for kind in Document if kind in self.kinds)


class Attempt(StrEnum):
    """Which presentment of a debit came back. Nacha allows three in all."""

    FIRST = "first"
    SECOND = "second"
    LAST = "last"
    NOT_FIRST = "not_first"  # A retry, and nothing says which.


class Retry(StrEnum):
    """What the processor says of presenting the debit again."""

    AUTOMATIC = "automatic"
    POSSIBLE = "possible"  # It may do so itself.
    BARRED = "barred"


Value = Money | LastFour | Day | ReturnCode | InvoiceNumber | Name | DocumentKinds | Attempt | Retry
