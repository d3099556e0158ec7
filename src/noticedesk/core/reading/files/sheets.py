"""A workbook's sheets as rows of text, whatever the format that it was saved in."""

import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import regex

from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import squeezed, visible
from noticedesk.core.reading.files.formats import UnreadableError

SHEETS = 50
GRID_CELLS = 2_000_000  # Empty ones too: a single value in the last row or column makes a sheet huge.
_EXACT_DIGITS = 15  # Past these, a spreadsheet has replaced a number's digits with zeros.


class SheetCell(NamedTuple):
    column: int
    value: object
    number_format: str = ""


Sheet = Iterable[list[SheetCell]]  # For each row, its cells from left to right; empty ones may be left out.


def rows_of(sheets: Iterable[Sheet]) -> list[list[list[str]]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            found = list(_rows(sheets))
    except (limits.TooLargeError, UnreadableError):
        raise
    except Exception:  # The sheets are parsed only now, and what the libraries raise has no common base.
        raise UnreadableError("The workbook is damaged. Open it by hand, or ask for it again.") from None
    if not any(found):
        raise UnreadableError("The workbook is empty. Ask for it again.")
    return found


def _rows(sheets: Iterable[Sheet]) -> Iterator[list[list[str]]]:
    cells = characters = 0
    for sheet in sheets:
        rows = []
        for row in sheet:
            cells += (row[-1].column if row else 0) + 1
            limits.check(cells, GRID_CELLS, "cells in a workbook")
            texts = {cell.column: _text(cell) for cell in row if cell.value is not None}
            characters += sum(map(len, texts.values()))
            limits.check(characters, limits.TEXT_CHARACTERS, "characters of text")
            if texts := {at: text for at, text in texts.items() if text}:
                rows.append(texts)
                limits.check(len(rows), limits.TABLE_ROWS, "rows")
        columns = sorted({at for texts in rows for at in texts})
        limits.check(len(columns), limits.COLUMNS, "columns")
        yield [[texts.get(at, "") for at in columns] for texts in rows]


def _text(cell: SheetCell) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, cell.number_format)
    limits.check(len(str(value)), limits.CELL_LENGTH, "characters in one sentence or field")
    return squeezed(visible(str(value)))


def _number(value: float, shown_as: str) -> str:
    """With what its format adds: a currency, cents, or the zeros before an account's last digits."""
    if abs(value) >= 10**_EXACT_DIGITS:
        return f"{value:E}"
    signs = regex.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", lambda found: found[1] or "", shown_as)
    currency = regex.search(r"[A-Z]{0,2}\p{Sc}|\b[A-Z]{3}\b", signs)
    # Sums in binary leave dust far below a cent.
    if abs(value - round(value, 2)) < 1e-6 and (currency or ".0" in shown_as or value != round(value)):
        return f"{currency[0] if currency else ''}{value:.2f}"
    digits = f"{value:.{_EXACT_DIGITS}g}"
    return digits.zfill(len(shown_as)) if regex.fullmatch("0+", shown_as) else digits
