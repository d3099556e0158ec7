"""Which amounts in a text are payments that it reports, as against fees, totals and background."""

from collections.abc import Iterable
from functools import lru_cache

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import Figure, amounts_in
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.vocabulary import ends_with, mentions, plain, starts_with

_CLAUSE_START = regex.compile(r"(?r)[;(]|, | [/|·–—-] |[0-9] ")


@lru_cache(maxsize=8192)
def payments_in(cell: Cell) -> tuple[Figure, ...]:
    if cell.zone is not Zone.BODY or not (figures := amounts_in(cell)):
        return ()
    if mentions("layout.other_figure", cell.key) or mentions("layout.past", cell.key):
        return ()
    if mentions("layout.background", plain(cell.line)):
        return ()
    return tuple(figure for figure in figures if figure.money.cents and not _is_something_else(figure))


def _is_something_else(figure: Figure) -> bool:
    before, after = figure.span.before(), plain(figure.span.after(40))
    clause = plain(before[start.end() :] if (start := _CLAUSE_START.search(before)) else before)
    return (
        ends_with("layout.before_other_figure", clause)
        or starts_with("layout.after_other_figure", after)
        or mentions("layout.past", plain(before))
    )


def codes_of(cells: Iterable[Cell]) -> set[str]:
    return {code for cell in cells if cell.zone is Zone.BODY for code in CODE.findall(cell.text)}


def accounts_of(cells: Iterable[Cell]) -> set[str]:
    return {str(found.value) for cell in cells if cell.zone is Zone.BODY for found in accounts_in(cell)}


def tells_an_outcome(cells: Iterable[Cell]) -> bool:
    return any(
        cell.is_current and (CODE.search(cell.text) or mentions("layout.outcome", plain(cell.line))) for cell in cells
    )


def speaks_of_a_pause(cells: Iterable[Cell]) -> bool:
    """Whether all of a merchant's payouts are paused. Such entries have no amounts to tell them apart."""
    return any(cell.is_current and mentions("layout.pause", plain(cell.line)) for cell in cells)
