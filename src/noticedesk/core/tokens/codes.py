"""Return codes."""

import regex

from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import ReturnCode

# Not inside an id or a link, as in `CASE-R01-7` or `/R01/`.
CODE = regex.compile(r"(?<![\w/=#@]|\w[.-](?=R[0-9]{2}-\w{0,20}[0-9]))R[0-9]{2}(?![^\W_]|[-.,/][0-9])")


def codes_in(cell: Cell) -> list[Sourced]:
    return [Sourced(ReturnCode(found[0]), Span(cell, *found.span())) for found in CODE.finditer(cell.text)]
