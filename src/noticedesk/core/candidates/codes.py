"""Return codes, and the words that some processors give in their place."""

import regex

from noticedesk.core.candidates.days import starts_with_a_date
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import ReturnCode
from noticedesk.core.vocabulary import table

# Not inside an id or a link, as in `CASE-R01-7` or `/R01/`.
CODE = regex.compile(
    r"(?<![\w=#@]|(?<!(?:^|\s)[A-Za-z-]+)/|\w[.-](?=R[0-9]{2}-\w{0,20}[0-9]))R[0-9]{2}(?![^\W_]|[-.,/][0-9])"
)
_WORDS = regex.compile(
    r"(?i)(?<![\w/=#@.-])(?:"
    + "|".join(
        f"(?P<{name}>{entry['says'].replace(' ', '[ _-]')})" for name, entry in table("return_codes")["words"].items()
    )
    + r")(?![\w/=@-])"
)
# "03", "03 - No account" or "No account (03)".
_BARE = regex.compile(
    r"(?:[Rr][ -]?|0)?([0-9]{2})(?:$|\)?(?: ?[-–—:=/(] ?| )[\"“]?(?=\p{L}))|\p{L}[^0-9]*\(([0-9]{2})\)$"
)


def codes_in(cell: Cell) -> list[Sourced]:
    codes = [Sourced(ReturnCode(found[0]), Span(cell, *found.span())) for found in CODE.finditer(cell.text)]
    if codes or not cell.has_worded_reasons:
        return codes
    return [
        Sourced(ReturnCode(str(found.lastgroup)), Span(cell, *found.span())) for found in _WORDS.finditer(cell.text)
    ]


def bare_codes_in(cell: Cell) -> list[Sourced]:
    """Two digits that open a field, under any label. Only the label or a title can tell that they are a code."""
    found = _BARE.match(cell.text) if cell.label else None
    if found is None or starts_with_a_date(cell.text):
        return []
    group = 1 if found[1] else 2
    return [Sourced(ReturnCode(f"R{found[group]}"), Span(cell, *found.span(group)))]
