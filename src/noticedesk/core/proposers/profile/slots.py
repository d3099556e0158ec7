"""Where a sender's notices give each value: under a label, in a column, or at a place in a sentence."""

from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.candidates.days import days_in
from noticedesk.core.catalog import Field
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span
from noticedesk.core.proposers.profile.wording import Wording
from noticedesk.core.values import LastFour, Money, ReturnCode
from noticedesk.core.vocabulary import ends_with, plain, starts_with

TAUGHT_FIELDS = (Field.AMOUNT, Field.LAST4, Field.RETURN_CODE, Field.RESPOND_BY)

_WHOLE_NUMBER = regex.compile(r"-?([0-9]{1,12})(?: (?i:usd|cents))?")
_DECIMAL = regex.compile(r"-?([0-9]{1,10})(?:\.([0-9]{1,2}))?")
_LOOSE_CODE = regex.compile(r"(?<![\w$.,:-]|[0-9]/)(?:[Rr][ -]?|0)?([0-9]{2})(?![\w%]|[.,:/-][0-9])")
_DIGITS = regex.compile(r"(?<![0-9.,$/:-])[0-9](?:-?[0-9]){3,18}+(?![.,/:-]?[0-9])")


class Form(StrEnum):
    USUAL = "usual"
    CENTS = "cents"
    DOLLARS = "dollars"  # A bare number, which may have no decimals.
    WORDS = "words"  # A reason with no code.


@dataclass(frozen=True)
class Slot:
    """The value at `position` among the `count` of its sort under a label or, with no label, in a sentence."""

    field: Field
    label: str
    sentence: Wording | None
    form: Form
    position: int
    count: int

    def read(self, cell: Cell, sent_on: date | None) -> Sourced | None:
        found = values_in(cell, self.field, self.form, sent_on)
        return found[self.position] if len(found) == self.count else None


def forms_of(name: Field) -> tuple[Form, ...]:
    others = {Field.AMOUNT: (Form.CENTS, Form.DOLLARS), Field.RETURN_CODE: (Form.WORDS,)}
    return (Form.USUAL, *others.get(name, ()))


def values_in(cell: Cell, name: Field, form: Form, sent_on: date | None) -> list[Sourced]:
    """The cell's values in this form. The label is ignored, since the fixtures teach what it means."""
    whole = Span.whole(cell)
    match name, form:
        case Field.AMOUNT, Form.CENTS:
            found = _WHOLE_NUMBER.fullmatch(cell.text)
            return [Sourced(Money(int(found[1])), whole)] if found else []
        case Field.AMOUNT, Form.DOLLARS if found := _DECIMAL.fullmatch(cell.text):
            return [Sourced(Money(int(found[1] + (found[2] or "").ljust(2, "0"))), whole)]
        case Field.AMOUNT, _:
            figures = amounts_in(cell) or amounts_in(Cell("", cell.text))
            return [Sourced(one.money, replace(one.span, cell=cell)) for one in figures]
        case Field.LAST4, _:
            numbers = ((one[0].replace("-", ""), Span(cell, *one.span())) for one in _DIGITS.finditer(cell.text))
            return list(accounts_in(cell)) or [Sourced(LastFour(digits[-4:]), span) for digits, span in numbers]
        case Field.RETURN_CODE, Form.WORDS:
            worded = codes_in(replace(cell, has_worded_reasons=True))
            return list({one.value: Sourced(one.value, replace(one.span, cell=cell)) for one in worded}.values())
        case Field.RETURN_CODE, _:
            codes = (
                Sourced(ReturnCode(f"R{one[1]}"), Span(cell, *one.span())) for one in _LOOSE_CODE.finditer(cell.text)
            )
            return codes_in(cell) or list(codes)
        case _:
            return days_in(cell, sent_on)


def is_named_otherwise(span: Span) -> bool:
    """Whether the notice plainly calls it a fee, a balance, a limit or a routing number."""
    before = plain(span.before()) or span.cell.key
    return ends_with("variation.never_the_payment", before) or starts_with("terms.fee", plain(span.after()))
