"""One payment of a fixture, with its answer, as a profile needs it."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.candidates.names import names_in, party_label
from noticedesk.core.candidates.parties import parties_of
from noticedesk.core.catalog import CUSTOMER_RETURNS, Field, Kind
from noticedesk.core.fixture import Expected, Fixture
from noticedesk.core.notice import Cell, Item, Span
from noticedesk.core.proposal import Choice
from noticedesk.core.proposers.profile.lines import (
    SUBJECT,
    is_direction,
    is_incidental,
    is_status_label,
    label_of,
    lines_of,
    repeats_a_name,
)
from noticedesk.core.proposers.profile.slots import TAUGHT_FIELDS, Form, Slot, forms_of, is_named_otherwise, values_in
from noticedesk.core.proposers.profile.wording import ANY_WORD, NAME, Wording, wording_of, words_of
from noticedesk.core.reasons import Reason
from noticedesk.core.return_codes import DRAFTABLE
from noticedesk.core.vocabulary import mentions, plain

# The refusals that a fixture can teach for a whole layout. The others are about a value or the sender.
_OF_A_LAYOUT = (Reason.OUT_OF_SCOPE, Reason.NOT_A_NOTICE, Reason.UNSUPPORTED)


@dataclass(frozen=True, eq=False)
class Example:
    """The return code alone tells the two customer returns apart, so `choice` has one kind for both."""

    fixture: str
    choice: Choice
    wordings: frozenset[Wording]
    telling: frozenset[Wording]  # Those that might tell its letter from another.
    codes: frozenset[Wording]  # Those of them that are its own fields, with words that say more than a direction.
    status_labels: frozenset[str]
    slots: frozenset[Slot]  # Where its values stand,
    other_slots: frozenset[Slot]  # and where values of the same sorts stand that are not its own.
    merchant_label: str | None
    columns: tuple[str, ...]  # Empty unless it is a row of a report.
    repeats_a_name: bool
    has_scrubbed_code: bool
    own_kind: str | None = None


def examples_in(fixture: Fixture) -> Iterator[Example]:
    for item, expected in fixture.payments:
        choice = _choice_of(item, expected)
        if choice and not (item.fault or item.event) and (example := _example(fixture, item, expected, choice)):
            yield example


def _choice_of(item: Item, expected: Expected) -> Choice | None:
    if expected.template:
        return Kind.CUSTOMER_PAYMENT if expected.template in CUSTOMER_RETURNS else expected.template
    has_odd_code = any(code.value not in DRAFTABLE for cell in item.cells for code in codes_in(cell))
    figures = [figure for cell in item.cells for figure in amounts_in(cell)]
    has_odd_amount = bool(figures) and not any(figure.is_dollars and figure.money.cents for figure in figures)
    reason = next((reason for reason in expected.reasons if reason in _OF_A_LAYOUT), None)
    return None if reason is Reason.UNSUPPORTED and (has_odd_code or has_odd_amount) else reason


def _example(fixture: Fixture, item: Item, expected: Expected, choice: Choice) -> Example | None:
    """None when the answer points at a fee or the like."""
    stand_ins, names = frozenset(fixture.labels.stand_ins), _names(fixture, item, expected)
    wordings = {cell: wording_of(cell, label_of(cell, stand_ins), names, stand_ins) for cell in lines_of(item)}
    own = {cell: wording for cell, wording in wordings.items() if cell in item.cells}
    slots: dict[Slot, Cell] = {}
    other_slots: set[Slot] = set()
    for name in (name for name in TAUGHT_FIELDS if name in expected.fields):
        found = list(_slots(name, own, fixture))
        right = [(slot, span) for slot, span, value in found if value == expected.fields[name]]
        others = [(slot, span) for slot, span, _ in found if span.cell not in {one.cell for _, one in right}]
        plain_ones = [(slot, span) for slot, span in right if not is_named_otherwise(span)]
        is_rivalled = any(slot.form is Form.USUAL and not is_named_otherwise(span) for slot, span in others)
        if (
            right
            and not plain_ones
            and is_rivalled
            and (choice is not Kind.MERCHANT_DEBIT or _is_of_the_return(right[0][1]))
        ):
            return None
        first_forms = {span.cell: slot for slot, span in reversed(plain_ones or right)}
        slots |= {slot: cell for cell, slot in first_forms.items()}
        other_slots |= {slot for slot, span, _ in found if all(span != one for _, one in right)}
    fields = {cell: wording for cell, wording in own.items() if cell.label}
    # What goes with a value in its field, such as the name of a bank, varies with the value.
    valued = {cell for slot, cell in slots.items() if cell.label and slot.field is not Field.AMOUNT}
    open_ended = {cell for cell in fields if party_label(cell) or (cell in valued and len(words_of(cell)) <= 8)}
    open_ended |= {cell for slot, cell in slots.items() if cell.label and not any(map(str.isalpha, cell.text))}
    open_ended -= {cell for cell in fields if is_status_label(cell.key) and any(map(str.isalpha, _words(cell)))}
    wordings |= {cell: Wording(wordings[cell].label, None, "…") for cell in open_ended}
    telling = {cell: wording for cell, wording in wordings.items() if not is_incidental(cell)}
    coded = {cell: wording for cell, wording in telling.items() if cell in fields and wording.words}
    return Example(
        fixture.name,
        choice,
        frozenset(wordings.values()),
        frozenset(telling.values()),
        frozenset(wording for cell, wording in coded.items() if wording.has_words and not is_direction(cell)),
        frozenset(wording.label for cell, wording in coded.items() if is_status_label(cell.key)),
        frozenset(slots),
        frozenset(other_slots),
        _merchant_label(fields, expected),
        tuple(wording.label for wording in fields.values()) if item.is_row else (),
        repeats_a_name(item),
        any(_is_scrubbed_code(cell, wording) for cell, wording in coded.items()),
        expected.own_kind,
    )


def _words(cell: Cell) -> list[str]:
    return [word.text for word in words_of(cell)]


def _is_of_the_return(span: Span) -> bool:
    """A merchant may be debited for fees or a balance, but never for the fee of this very return."""
    return "return" in span.cell.key or "return" in plain(span.before(30) + span.after(20))


def _slots(name: Field, own: dict[Cell, Wording], fixture: Fixture) -> Iterator[tuple[Slot, Span, str]]:
    for cell, wording in own.items():
        sentence = None if cell.label and len(words_of(cell)) <= 8 and wording.label != SUBJECT else wording
        for form in forms_of(name):
            found = values_in(cell, name, form, fixture.notice.envelope.sent_on)
            for position, one in enumerate(found):
                slot = Slot(name, wording.label, wording if len(found) > 1 else sentence, form, position, len(found))
                yield slot, one.span, str(one.value)


def _names(fixture: Fixture, item: Item, expected: Expected) -> list[str]:
    """Scrubbing shows where the other names stood. In a fixture that was written by hand, they must be guessed."""
    names = [span.text for cell in item.cells if party_label(cell) for span in names_in(cell)]
    prose = (cell for cell in item.all_cells if regex.search(r"\b\p{Ll}{4}|(?:\b\p{Ll}{2}.*){2}", cell.text))
    for span in (span for cell in prose for span in names_in(cell)):
        words = plain(span.text)
        if mentions("parties.business", words) or not set(words.split()).isdisjoint(fixture.labels.stand_ins):
            names.append(span.text)
    if not fixture.labels.stand_ins:
        parties = parties_of(item, fixture.labels.platform, fixture.sender)
        names += (span.text for span in (*parties.merchants[:1], *parties.payers, *parties.staff))
    return [*names, *filter(None, [expected.fields.get(Field.MERCHANT_NAME)])]


def _merchant_label(fields: dict[Cell, Wording], expected: Expected) -> str | None:
    name = expected.fields.get(Field.MERCHANT_NAME, "").lower()
    cells = [cell for cell in fields if name and cell.text.lower().startswith(name)]
    return fields[min(cells, key=lambda cell: party_label(cell) != "merchant")].label if cells else None


def _is_scrubbed_code(cell: Cell, wording: Wording) -> bool:
    """Scrubbing took all or part of what may be the very code that tells its letter."""
    has_blank = not {NAME, ANY_WORD}.isdisjoint(wording.words or ())
    return has_blank and (is_status_label(cell.key) or len(cell.text.split()) == 1)
