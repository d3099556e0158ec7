"""The ids by which a notice names the payment that it is about, and no batch, merchant or earlier payment."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from noticedesk.core.catalog import PAYMENT_REVIEWS, RETURNS, Kind
from noticedesk.core.event import REFERENCE_LABEL
from noticedesk.core.notice import Cell, Item, Span, Zone
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.vocabulary import is_exactly, is_made_of, mentions, pattern, plain, plain_label

# A short number may as well be an invoice's or an order's.
_ID = regex.compile(r"(?<![\w$./-])(?![0-9]{1,5}\b(?!-))(?=[\w-]{0,200}[0-9_])\w[\w-]{1,200}\w(?![\w/@-]|[.,]\w)")
_PREFIX = regex.compile(r"\p{L}+[_-]?")


@dataclass(frozen=True)
class Reference:
    span: Span
    is_labelled: bool
    name: str  # The words that say what it is the id of.

    @property
    def text(self) -> str:
        return self.span.text

    @property
    def kinds(self) -> frozenset[Kind]:
        """The letters whose own payment it may name. A refund's notice also gives the id of the payment refunded."""
        if mentions("references.refund", self.name):
            return frozenset({Kind.REFUND})
        if mentions("terms.payout", self.name):
            return frozenset({Kind.PAYOUT})
        return (RETURNS | PAYMENT_REVIEWS) - {Kind.REFUND}


def references_of(item: Item) -> list[Reference]:
    """Empty if the notice has two ids with the same prefix, as it then speaks of two payments."""
    if item.event:
        name = "refund" if Kind.REFUND in item.event.kinds else "reference"
        own = (cell for cell in item.cells if cell.label == REFERENCE_LABEL)
        return [Reference(Span.whole(cell), True, name) for cell in own]
    cells = [cell for cell in _own_cells(item) if rank_of(cell) <= Rank.STATEMENT]
    found = [one for cell in cells for one in _in_field(cell)]
    rivals = {one.text for one in found}
    if not found:
        found = [one for cell in cells for one in _in_sentence(cell)]
        rivals = ids_in(item)
    shared = {text for cell in item.all_cells if _is_shared_label(cell) for text in _ID.findall(cell.text)}
    if any(text != one.text and _series(text) == _series(one.text) for one in found for text in rivals):
        return []
    return [one for one in found if one.text not in shared]


def ids_in(item: Item) -> set[str]:
    """Whatever may be an id in the payment's own text."""
    return {text for cell in item.cells if cell.is_current for text in _ID.findall(cell.text)}


def _own_cells(item: Item) -> Iterator[Cell]:
    """Without the fields below a signature, a footer or a heading about other payments.

    Outside a report's row, a field below a memo is left out too, as it may be a further line of the memo.
    """
    is_apart = False
    for cell in item.cells:
        if cell.zone is Zone.MEMO:
            is_apart |= not item.is_row
        elif not (cell.label and cell.text) and cell.zone is not Zone.SUBJECT:
            lists = ("labels.superseded", "references.other_payments", "layout.footer_topic", "layout.disclaimer")
            is_apart = cell.zone is not Zone.BODY or any(mentions(name, plain(cell.line)) for name in lists)
        if not is_apart:
            yield cell


def _in_field(cell: Cell) -> Iterator[Reference]:
    is_its_label = (
        mentions("references.id", cell.key)
        and is_made_of(cell.key, "references.id", "references.label_word")
        and not is_exactly("references.bare", cell.key)
    )
    if cell.zone is Zone.BODY and is_its_label and (found := _ID.fullmatch(cell.text, cell.text.startswith("#"))):
        yield Reference(Span(cell, *found.span()), True, cell.key)


def _in_sentence(cell: Cell) -> Iterator[Reference]:
    if cell.label or mentions("references.contrast", plain(cell.text)) or not (found := _ID.search(cell.text)):
        return
    before = plain_label(cell.text[: found.start()].replace("#", " "))
    noun = pattern("references.noun").search(before)
    if not noun or not is_made_of(before[noun.end() :], "references.after_noun"):
        return
    if not mentions("labels.superseded", before) and not mentions("corrections.shared_id", before):
        yield Reference(Span(cell, *found.span()), False, noun[0])


def _is_shared_label(cell: Cell) -> bool:
    return mentions("corrections.shared_id", cell.key)


def _series(text: str) -> str | int:
    """`po_` for `po_1Kd8`. Ids with no prefix are told apart by their length."""
    prefix = _PREFIX.match(text)
    return prefix[0].casefold() if prefix else len(text)
