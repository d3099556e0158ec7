"""Amounts of money."""

from dataclasses import dataclass
from functools import lru_cache

import regex

from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import is_exactly, mentions

LARGEST_FEE = 5_000  # cents; a larger figure is not taken for a return's fee
OTHER_CURRENCIES = "AUD|BRL|CAD|CHF|CNY|DKK|EUR|GBP|HKD|INR|JPY|MXN|NOK|NZD|PLN|SEK|SGD|ZAR"
_AMOUNT = regex.compile(
    rf"""(?x)
    (?<! [\w.,\#$€£¥₹] | / (?! USD | \$ ) | [0-9][-:'’] )
    (?! (?<= (?<![0-9./-]) [0-9]{{1,3}} ,? [ ] ) [0-9]{{3}} \b )  # not the tail of `1 200.50`
    (?: (?: (?P<dollar> (?:USD[ ]?|US)?\$ | USD )
      | (?P<other> (?:{OTHER_CURRENCIES})[ ]?\$? | [A-Z]{{1,3}}\$ | [€£¥₹] ) )
        [ ]? [-−(]? )?
    (?> (?P<whole> [0-9]{{1,3}} (?:,[0-9]{{3}})+ | [0-9]{{1,10}} ) (?: \. (?P<cents> [0-9]{{2}} ) )? )
    (?! [.,'’/:]? [0-9] | [^\W0-9_](?<! [UCD] ) | [UCD](?! SD\b | [RB]\b ) | _
      | [ ]?% | [ ] (?i:thousand|million|billion|grand|k) \b )
    (?(cents) | (?! \p{{N}} | ,? [ ][0-9]{{3}}\b | , $ | [ ][0-9]{{2}} $ ) )  # nor its head
    (?! [-–] [0-9] | [ ]? [-–] [ ]? \$ )  # nor one end of a range
    (?: [ )]{{0,2}} \(? (?: (?P<dollar> USD (?! [ ][0-9]++[.,][0-9] ) | (?i: (?:U\.?S\.?[ ])? dollars ) )
        | (?P<other> (?i: {OTHER_CURRENCIES} | euros? | pounds | pesos | canadian | australian ) | € ) ) (?!\w) )?
    """
)
# `1.284,50`, as a whole field. With exactly two digits after the comma it can mean nothing else.
_DECIMAL_COMMA = regex.compile(
    r"[-−(]?(?:\$|USD)? ?-?(?P<whole>[0-9]{1,3}(?:[. ][0-9]{3}){0,2}|[0-9]{1,10}),"
    r"(?P<cents>[0-9]{2})[-)]?(?: (?:USD|CR|DR|\$(?: US)?))?"
)
# `$4 310.25`, as a whole field. In a sentence it could be two numbers.
_SPACED = regex.compile(r"[-−(]?(?:\$|USD) ?-?(?P<whole>[0-9]{1,3}(?:\s[0-9]{3}){1,2})\.(?P<cents>[0-9]{2})\)?")
_UNIT = regex.compile(r" (\p{L}{2,4})\b\.?")
_ONE_DECIMAL = regex.compile(r"-?(?P<whole>[0-9]{1,10})\.(?P<cents>[0-9])")
_WHOLE_NUMBER = regex.compile(r"-?([0-9]{1,12})")


@dataclass(frozen=True)
class Figure:
    money: Money
    span: Span
    is_dollars: bool = True


def is_amount_label(key: str) -> bool:
    """Whether a label names a payment's own amount."""
    return mentions("labels.amount", key) and not any(
        mentions(f"labels.{other}", key) for other in ("other_amount", "no_amount", "superseded")
    )


@lru_cache(maxsize=8192)
def amounts_in(cell: Cell) -> tuple[Figure, ...]:
    """Every amount of money in a cell. The sign is left out: it tells the direction at most."""
    whole_field = Span.whole(cell)
    if number := _WHOLE_NUMBER.fullmatch(cell.text):
        # `amount=12845` may be dollars or cents, so the label must say which.
        unit = 1 if mentions("labels.cents", cell.key) else 100 if mentions("labels.dollars", cell.key) else 0
        return (Figure(Money(int(number[1]) * unit), whole_field),) if unit else ()
    is_id = mentions("labels.identifier", cell.key) and not is_amount_label(cell.key)
    if is_id and "$" not in cell.text and "USD" not in cell.text:
        return ()
    found = _DECIMAL_COMMA.fullmatch(cell.text) or _SPACED.fullmatch(cell.text)
    if found := found or (_ONE_DECIMAL.fullmatch(cell.text) if is_amount_label(cell.key) else None):
        return (Figure(_money(found), whole_field),)
    return tuple(
        Figure(
            _money(found), Span(cell, *found.span()), is_dollars=not found["other"] and not _has_other_unit(cell, found)
        )
        for found in _AMOUNT.finditer(cell.text)
        if found["cents"] or found["dollar"] or found["other"] or ("," in found["whole"] and found[0] == cell.text)
    )


def _has_other_unit(cell: Cell, found: regex.Match[str]) -> bool:
    """No list of currencies is whole, so any short unit that we do not know is taken for one."""
    unit = _UNIT.match(cell.text, found.end())
    if unit is None or found["dollar"] not in ("$", None) or is_exactly("amounts.not_a_currency", unit[1].lower()):
        return False
    is_whole_field = bool(cell.label) and found.start() <= 1 and unit.end() == len(cell.text)
    return is_whole_field or (unit[1].isupper() and not cell.text.isupper())


def _money(found: regex.Match[str]) -> Money:
    return Money(int(regex.sub(r"[^0-9]", "", found["whole"])) * 100 + int((found["cents"] or "").ljust(2, "0")))
