"""The values in a notice at which a person can point, each with its place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.candidates.days import days_in
from noticedesk.core.cases.evidence import Evidence, Place, Quote
from noticedesk.core.cases.masking import masked
from noticedesk.core.cases.titles import written
from noticedesk.core.catalog import Field
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell
from noticedesk.core.proposers.profile.slots import Form, values_in
from noticedesk.core.return_codes import DRAFTABLE
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import mentions

FIELDS = (Field.AMOUNT, Field.LAST4, Field.RETURN_CODE, Field.RESPOND_BY)

_MOST_LINES = 2_000  # No more are searched for values, as a person is waiting for the page.
_REACH = 40  # characters
_MOST_BARE_DIGITS = 8  # A routing number has nine.


@dataclass(frozen=True)
class Option:
    """One way to read a stretch of the notice: `125000` may be cents, dollars, or an account that ends in 5000."""

    field: Field
    value: str
    place: Place
    form: Form = Form.USUAL

    @property
    def described(self) -> dict[str, str]:
        """For the page's script."""
        unit = "" if self.form is Form.USUAL else self.form
        return {"field": self.field, "value": self.value, "written": written(self.value, self.field), "unit": unit}


@dataclass(frozen=True)
class Piece:
    """A stretch of a line, with long numbers masked."""

    text: str
    options: tuple[Option, ...] = ()
    name: str = ""  # With the words before it, for someone who hears the page.


class NoticeText:
    """A case's own record of its notice. The message is not read again, as a later release may cut it differently."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self.cells = evidence.cells()
        own = self.cells[evidence.row_start or 0 :]
        self._has_a_code = any(codes_in(cell) for cell in own if cell.may_give_values)

    @property
    def has_columns(self) -> bool:
        start = self._evidence.row_start
        return start is not None and any(cell.label for cell in self.cells[start:])

    def options(self, line: int) -> list[Option]:
        """A payer's memo has none."""
        if not 0 <= line < min(len(self.cells), _MOST_LINES) or not self.cells[line].may_give_values:
            return []
        found = _values_in(
            self.cells[line], self._evidence.sent_on, lacks_amount=self._lacks_amount, has_a_code=self._has_a_code
        )
        options = {
            (name, one.span.start, str(one.value)): Option(
                name, str(one.value), Place(line=line, start=one.span.start, end=one.span.end), form
            )
            for name, form, one in found
        }
        return sorted(options.values(), key=lambda option: option.place.start)

    def place_of(self, name: Field, value: str, line: str) -> Place | None:
        """`line` is what a form gave. None unless that line has the value."""
        options = self.options(int(line)) if line.isascii() and line.isdecimal() and len(line) < 6 else []
        return next((one.place for one in options if (one.field, one.value) == (name, value)), None)

    def quote(self, place: Place) -> Quote | None:
        """None once the notice is purged."""
        if all(option.place != place for option in self.options(place.line)):
            return None
        cell = self.cells[place.line]
        before, text, after = cell.text[: place.start], cell.text[place.start : place.end], cell.text[place.end :]
        return Quote(label=cell.label, before=before, text=text, after=after)

    def pieces(self, line: int) -> Iterator[Piece]:
        """Options that overlap share a piece."""
        cell, groups = self.cells[line], list[list[Option]]()
        for option in self.options(line):
            if groups and option.place.start < max(one.place.end for one in groups[-1]):
                groups[-1].append(option)
            else:
                groups.append([option])
        label, text = masked(cell.line.removesuffix(cell.text), cell.text)
        yield Piece(label)
        done = 0
        for group in groups:
            start, end = group[0].place.start, max(one.place.end for one in group)
            yield Piece(text[done:start])
            yield Piece(text[start:end], tuple(group), label + text[max(0, start - _REACH) : end])
            done = end
        yield Piece(text[done:])

    @property
    def _lacks_amount(self) -> bool:
        found = self._evidence.found.get(Field.AMOUNT)
        return found is None or self._evidence.is_in_doubt(Field.AMOUNT, found.value)


def _values_in(
    cell: Cell, sent_on: date | None, *, lacks_amount: bool, has_a_code: bool
) -> Iterator[tuple[Field, Form, Sourced]]:
    days = days_in(cell, sent_on)
    figures = amounts_in(cell) or amounts_in(replace(cell, label=""))
    taken = [day.span for day in days] + [figure.span for figure in figures if not figure.span.text.isdecimal()]

    def is_free(one: Sourced) -> bool:
        return not any(one.span.start < span.end and span.start < one.span.end for span in taken)

    yield from ((Field.RESPOND_BY, Form.USUAL, day) for day in days)
    for figure in (figure for figure in figures if figure.is_dollars and figure.money.cents):
        yield Field.AMOUNT, Form.USUAL, Sourced(figure.money, figure.span)
    if not figures and _may_be_a_bare_amount(cell, lacks_amount=lacks_amount):
        for form in (Form.DOLLARS, Form.CENTS):
            bare = values_in(cell, Field.AMOUNT, form, sent_on)
            yield from ((Field.AMOUNT, form, one) for one in bare if one.value != Money(0))
    for account in filter(is_free, values_in(cell, Field.LAST4, Form.USUAL, sent_on)):
        yield Field.LAST4, Form.USUAL, account
    # Beside a code that is written out, any two digits or any words would be noise.
    codes = codes_in(cell) or [
        one
        for form in (() if has_a_code else (Form.USUAL, Form.WORDS))
        for one in filter(is_free, values_in(cell, Field.RETURN_CODE, form, sent_on))
    ]
    yield from ((Field.RETURN_CODE, Form.USUAL, one) for one in codes if one.value in DRAFTABLE)


def _may_be_a_bare_amount(cell: Cell, *, lacks_amount: bool) -> bool:
    """Offering a number as an amount shows it whole, so one that may be an account or an id is not offered."""
    if is_amount_label(cell.key):
        return True
    is_other = accounts_in(cell) or mentions("labels.identifier", cell.key) or cell.text.startswith("0")
    return lacks_amount and not is_other and sum(map(str.isdigit, cell.text)) <= _MOST_BARE_DIGITS
