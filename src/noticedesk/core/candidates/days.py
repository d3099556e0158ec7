"""Dates, in figures or with the month's name."""

from contextlib import suppress
from datetime import date
from functools import lru_cache

import regex

from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import MONTHS, Day

# Stands in for the day of sending where the year does not matter. In mid-2000, even "Feb 29" is a date of that year.
ANY_YEAR = date(2000, 6, 30)
_DIGIT = regex.compile("[0-9]")
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept"
_DAY = regex.compile(
    rf"""(?xi) (?<! [\w/.-] ) (?:
        (?P<year> 20[0-9]{{2}} ) [-/] (?P<month> [0-9]{{2}} ) [-/] (?P<day> [0-9]{{2}} ) (?= T[0-9] | \b )
      | (?P<month> [0-9]{{1,2}} ) (?P<mark> [/-] ) (?P<day> [0-9]{{1,2}} ) (?P=mark) (?P<year> (?:20)?[0-9]{{2}} ) \b
      | (?P<month> [0-9]{{1,2}} ) / (?P<day> [0-9]{{1,2}} ) (?! [\w/] )
      | (?P<name> {MONTH} ) \.? [ ] (?:the[ ])? (?P<day> [0-9]{{1,2}} ) (?:st|nd|rd|th)? \b
        (?: ,? [ ] (?P<year> 20[0-9]{{2}} ) \b )?
      | (?P<day> [0-9]{{1,2}} ) (?:st|nd|rd|th)? (?: [ ](?:day[ ])?of )? [ /-] (?P<name> {MONTH} ) \b \.?
        (?: ,? [ /-] (?P<year> 20[0-9]{{2}} | (?<=[/-]) [0-9]{{2}} ) \b )?
    )"""
)


@lru_cache(maxsize=4096)
def _dates_in(text: str) -> tuple[regex.Match[str], ...]:
    return tuple(_DAY.finditer(text)) if _DIGIT.search(text) else ()


def is_a_date(text: str) -> bool:
    return any(found[0] == text for found in _dates_in(text))


def starts_with_a_date(text: str) -> bool:
    return any(found.start() == 0 for found in _dates_in(text))


def days_in(cell: Cell, sent_on: date | None) -> list[Sourced]:
    """Numeric dates are month first, as ACH is American. One with no year is the nearest to the day of sending."""
    days = []
    for found in _dates_in(cell.text):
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
