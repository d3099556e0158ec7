"""Cutting account, routing and card numbers to their last four.

Labels cannot be relied on to point them out, so every number of five digits or more is cut unless it is plainly an
amount, a date or a return code. Cutting too much can only cost a draft: answers are checked against the uncut notice.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import Figure, amounts_in, is_amount_label
from noticedesk.core.candidates.days import ANY_YEAR, days_in
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import LARGEST_AMOUNT
from noticedesk.core.vocabulary import mentions

_NUMBER = regex.compile(
    r"""(?x)
      \d{9} (?= [ /,] \d{4} )  # A routing number is no part of the account number after it,
    | \d (?: (?! [ /,] \d{9} \b )  # nor of the one before it.
             (?: [\s\p{Cf}\p{Pd}]{1,3} | [._,/]
               | [A-Za-z*•●\#]{1,12} | [ -]? (?: [*•●Xx]{2,6}+ [ -]? ){1,3} )? \d )*+"""
)
_RETURN_CODE = regex.compile(r"\b[Rr][ -]?[0-9]{2}\b")
_CURRENCY_SIGN = regex.compile(r"\p{Sc}")
_LONG_FIGURE = regex.compile(r"[0-9]{7}|^[^.,]*[0-9]{5}[^.,]*$")
_JOINED_BEFORE = regex.compile(r"\d[-./]$")
_JOINED_AFTER = regex.compile(r"[-./]\d")
_BROKEN_OFF = regex.compile(r"(?<![*•●xX.,/\d])\d{3,}-?$")
_CARRIED_ON = regex.compile(r"\d{3}|\d\d(?![.)] )")
_COMPACT_DAY = regex.compile(r"(?:20)?[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01])")


def rejoined(cells: Iterable[Cell]) -> list[Cell]:
    """A number that was wrapped over two lines is made one again, or each half would keep four digits."""
    whole: list[Cell] = []
    for cell in cells:
        if whole and not cell.label and _CARRIED_ON.match(cell.text) and _BROKEN_OFF.search(whole[-1].text[-40:]):
            whole[-1] = replace(whole[-1], text=f"{whole[-1].text} {cell.text}")
        else:
            whole.append(cell)
    return whole


def masked(cell: Cell) -> Cell:
    pieces, at = [], 0
    for span in sorted(_to_keep(cell), key=lambda span: span.start):
        if span.start >= at:
            pieces += [_cut_all(cell.text[at : span.start]), span.text]
            at = span.end
    label = masked(Cell("", cell.label)).text if cell.label else ""
    return Cell(label, "".join(pieces) + _cut_all(cell.text[at:]), cell.zone)


def _cut_all(text: str) -> str:
    return _NUMBER.sub(_cut, text)


def _cut(number: regex.Match[str]) -> str:
    digits = "".join(filter(str.isdecimal, number[0]))
    return f"****{digits[-4:]}" if len(digits) > 4 else number[0]


def _to_keep(cell: Cell) -> Iterator[Span]:
    accounts = [found.span for found in accounts_in(cell)]
    figures = amounts_in(cell)
    yield from (figure.span for figure in figures if _CURRENCY_SIGN.search(figure.span.text))
    likely = [
        *(figure.span for figure in figures if _is_likely_money(figure)),
        *(found.span for found in days_in(cell, ANY_YEAR)),
        *(Span(cell, *found.span()) for found in _RETURN_CODE.finditer(cell.text)),
    ]
    if _is_bare_value(cell):
        likely.append(Span.whole(cell))
    for span in likely:
        is_in_account = any(span.start < account.end and account.start < span.end for account in accounts)
        if not (is_in_account or _JOINED_BEFORE.search(span.before(2)) or _JOINED_AFTER.match(span.after(2))):
            yield span


def _is_likely_money(figure: Figure) -> bool:
    """A spreadsheet writes an account number as `123456789.00`, and a sentence may put USD after one."""
    key = figure.span.cell.key
    if figure.money.cents > LARGEST_AMOUNT.cents:
        return False
    if mentions("labels.account_number", key) or mentions("labels.identifier", key):
        return "amount" in key.split() or "balance" in key.split()
    return is_amount_label(key) or not _LONG_FIGURE.search(figure.span.text)


def _is_bare_value(cell: Cell) -> bool:
    """`Amount: 125000` and `Date: 20261113`, of which only the label says what they are."""
    if cell.key.endswith("amount"):
        return cell.text.isdecimal()
    return (cell.key.endswith("date") or mentions("labels.deadline", cell.key)) and bool(
        _COMPACT_DAY.fullmatch(cell.text)
    )
