"""Whole tokens that could be a last four, a return code or a date. Which of them count is settled elsewhere."""

from contextlib import suppress
from datetime import date
from functools import lru_cache

import regex

from noticedesk.core.facts import Sourced
from noticedesk.core.figures import CODE
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import MONTHS, Day, LastFour, ReturnCode
from noticedesk.core.vocabulary import mentions

_WHOLE = r"(?![\w%]|[.,/-][0-9]|\p{N})"
_MASKED = regex.compile(
    rf"""(?xi)
    (?: (?: [*•●·∙×\#…]{{2}} | [*•●…] | \.\.\. | (?<![a-z]) x{{1,20}} ) [ -]?
      | \b (?: end(?:ing|s) (?:[ ](?:in|with))? | (?:last|final) [ -]? (?:4|four) (?:[ ]digits)? (?:[ ](?:of|are|is))? ) [ :\#(-]{{0,3}}
    ) \K [0-9]{{4}} {_WHOLE}"""
)
_NAMED = regex.compile(
    rf"""(?xi) \b (?: account | acct\.? | a/c | checking | savings | dda | card | visa | mastercard | amex | discover )
    (?: [ ] (?:number|no\.?|is|was) ){{0,2}} [ :\#(-]{{1,3}} \K [0-9] (?: -? [0-9] ){{3,18}}+ {_WHOLE}"""
)
_WHOLE_FIELD = regex.compile(
    r"(?:[\p{L}.&' ]{1,40}[ (/,#-]{1,3})?\K[0-9](?:[ -]?[0-9]){3,18}+(?=\)?(?: [(·/|-]? ?\p{L}[\p{L} .&']*\)?)?$)"
)

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept"
_DAY = regex.compile(
    rf"""(?xi) (?<! [\w/.-] ) (?:
        (?P<year> 20[0-9]{{2}} ) [-/] (?P<month> [0-9]{{2}} ) [-/] (?P<day> [0-9]{{2}} ) (?= T[0-9] | \b )
      | (?P<month> [0-9]{{1,2}} ) (?P<mark> [/-] ) (?P<day> [0-9]{{1,2}} ) (?P=mark) (?P<year> (?:20)?[0-9]{{2}} ) \b
      | (?P<month> [0-9]{{1,2}} ) / (?P<day> [0-9]{{1,2}} ) (?! [\w/] )
      | (?P<name> {_MONTH} ) \.? [ ] (?:the[ ])? (?P<day> [0-9]{{1,2}} ) (?:st|nd|rd|th)? \b (?: ,? [ ] (?P<year> 20[0-9]{{2}} ) \b )?
      | (?P<day> [0-9]{{1,2}} ) (?:st|nd|rd|th)? (?: [ ](?:day[ ])?of )? [ -] (?P<name> {_MONTH} ) \b \.? (?: ,? [ -] (?P<year> 20[0-9]{{2}} ) \b )?
    )"""
)


@lru_cache(maxsize=8192)
def accounts_in(cell: Cell) -> tuple[Sourced, ...]:
    """A masked number, or a whole one that is called an account or card."""
    found = [*_MASKED.finditer(cell.text), *_NAMED.finditer(cell.text)]
    if not found and mentions("labels.account", cell.key) and not days_in(cell, date.min):
        found += filter(None, [_WHOLE_FIELD.match(cell.text)])
    digits = {match.span(): regex.sub("[ -]", "", match[0]) for match in found}
    return tuple(Sourced(LastFour(digits[span][-4:]), Span(cell, *span)) for span in sorted(digits))


def codes_in(cell: Cell) -> list[Sourced]:
    return [Sourced(ReturnCode(found[0].upper()), Span(cell, *found.span())) for found in CODE.finditer(cell.text)]


def days_in(cell: Cell, sent_on: date | None) -> list[Sourced]:
    """Numeric dates are month first, as ACH is American. One with no year is the nearest to the day of sending."""
    days = []
    for found in _DAY.finditer(cell.text):
        month = int(found["month"] or [name[:3] for name in MONTHS].index(found["name"][:3].title()) + 1)
        with suppress(ValueError):
            if found["year"]:
                year = 2000 + int(found["year"][-2:])
            elif sent_on:
                year = sent_on.year + (month < sent_on.month - 6) - (month > sent_on.month + 6)
            else:
                continue
            days.append(Sourced(Day(date(year, month, int(found["day"]))), Span(cell, *found.span())))
    return days
