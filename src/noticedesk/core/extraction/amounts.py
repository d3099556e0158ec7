"""Which amount is the payment's own."""

from enum import IntEnum

import regex

from noticedesk.core.facts import Sourced
from noticedesk.core.figures import OTHER_CURRENCIES, Figure, amounts_in, is_amount_label
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.policy import REVIEWS, Kind
from noticedesk.core.vocabulary import ends_with, mentions, plain, starts_with

_PHRASE_END = regex.compile(r"[;:] | [-–—] |, (?:and|but|so)\b|[0-9]\.[0-9]{2}\b|\$[0-9,.]*[0-9]")


class _Fit(IntEnum):
    SUPERSEDED = -1
    OTHER = 0  # A fee, balance, limit or total.
    UNMARKED = 1
    PAYMENT = 2


def payment_amounts(cells: tuple[Cell, ...], kind: Kind) -> list[Sourced]:
    """The amounts that the notice gives as the payment's. More than one value means that it contradicts itself."""
    return [Sourced(figure.money, figure.span) for figure in _payment_figures(cells, kind) if figure.is_dollars]


def is_other_currency(cells: tuple[Cell, ...], kind: Kind) -> bool:
    current = [cell for cell in cells if cell.is_current]
    return (
        any(not figure.is_dollars for figure in _payment_figures(cells, kind))
        or any(
            mentions("labels.currency", cell.key) and not regex.match(r"(?i)us|u\.s|840|\$|$", cell.text)
            for cell in current
        )
        or any(regex.search(rf"(?i)\b(?:{OTHER_CURRENCIES})\b", cell.key) and amounts_in(cell) for cell in current)
        or any(
            regex.search(rf"\bin (?:{OTHER_CURRENCIES}|(?i:euros|(?:canadian|australian) dollars))\b", cell.line)
            for cell in current
        )
    )


def _payment_figures(cells: tuple[Cell, ...], kind: Kind) -> list[Figure]:
    fits = [
        (figure, _fit(figure, kind))
        for cell in cells
        if cell.is_current or cell.zone is Zone.QUOTED
        for figure in amounts_in(cell)
    ]
    withdrawn = {figure.money for figure, fit in fits if fit is _Fit.SUPERSEDED and figure.span.cell.is_current}

    def having(wanted: _Fit, *zones: Zone) -> list[Figure]:
        return [
            figure
            for figure, fit in fits
            if fit is wanted and figure.span.cell.zone in zones and figure.money not in withdrawn
        ]

    body = having(_Fit.PAYMENT, Zone.BODY) or having(_Fit.UNMARKED, Zone.BODY)
    body.sort(key=lambda figure: not figure.span.cell.label)
    subject = having(_Fit.PAYMENT, Zone.SUBJECT) + having(_Fit.UNMARKED, Zone.SUBJECT)
    return body + subject or having(_Fit.PAYMENT, Zone.QUOTED)


def _fit(figure: Figure, kind: Kind) -> _Fit:
    cell = figure.span.cell
    before, after = plain(figure.span.before()), plain(figure.span.after())
    if ends_with("amounts.superseded_before", before) or starts_with("amounts.superseded_after", after):
        return _Fit.SUPERSEDED
    if cell.label and not regex.search(r"[0-9]|\w+ \w+ \w+", before):
        return _labelled_fit(cell.key, before, after, kind)
    if mentions("labels.risk", cell.key) or mentions("labels.other_amount", cell.key):
        return _Fit.OTHER
    return _prose_fit(before, after, kind)


def _labelled_fit(key: str, before: str, after: str, kind: Kind) -> _Fit:
    if ends_with("amounts.other_before", before) or starts_with("amounts.other_after", after):
        return _Fit.OTHER
    if is_amount_label(key):
        return _payout_fit(kind) if mentions("terms.payout", key) else _Fit.PAYMENT
    if any(mentions(f"labels.{other}", key) for other in ("other_amount", "superseded", "risk")):
        return _Fit.OTHER
    # Under a label that is not an amount's, only the field's own words can make it the payment's.
    fit = _prose_fit(before, after, kind)
    return fit if fit is _Fit.PAYMENT or mentions("labels.event", key) else _Fit.OTHER


def _prose_fit(before: str, after: str, kind: Kind) -> _Fit:
    if ends_with("amounts.other_before", before) or starts_with("amounts.other_after", after):
        return _Fit.OTHER
    if ends_with("amounts.payout_before", before) or starts_with("amounts.payout_after", after):
        return _payout_fit(kind)
    if ends_with("amounts.payment_before", before) or starts_with("amounts.payment_after", after):
        return _Fit.PAYMENT
    phrase = f"{_PHRASE_END.split(before)[-1]} {_PHRASE_END.split(after)[0]}"
    return _Fit.OTHER if mentions("amounts.other_nearby", phrase) else _Fit.UNMARKED


def _payout_fit(kind: Kind) -> _Fit:
    """A payout's amount is the payment's when the payout came back, and may be when it is what was held."""
    return _Fit.PAYMENT if kind is Kind.PAYOUT else _Fit.UNMARKED if kind in REVIEWS else _Fit.OTHER
