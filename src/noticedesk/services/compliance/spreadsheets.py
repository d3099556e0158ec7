"""Rows as a CSV or XLSX file, in which whatever a notice said or a person typed stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count, islice
from typing import TYPE_CHECKING, BinaryIO

import regex

if TYPE_CHECKING:
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

Cell = str | int | Decimal | datetime | None
Cells = dict[str, Cell]  # By column. One that is left out is empty.

_FORMULA = regex.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\p{Cs}\ufffe\uffff]")
_LIKE_AN_ESCAPE = regex.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would show "_x0041_" as "A".
_ROWS_AT_ONCE = 500
_ROWS_TO_A_SHEET = 1_000_000  # Excel opens no more than 1,048,576.


def csv_chunks(columns: Sequence[str], rows: Iterable[Cells]) -> Iterator[str]:
    lines = ([_csv_cell(row.get(name)) for name in columns] for row in rows)
    chunk: list[Sequence[str]] = [columns]
    while chunk:
        text = io.StringIO()
        csv.writer(text, quoting=csv.QUOTE_ALL).writerows(chunk)
        yield text.getvalue()
        chunk = list(islice(lines, _ROWS_AT_ONCE))


def write_xlsx(file: BinaryIO, title: str, columns: Sequence[str], rows: Iterable[Cells], about: Iterable[str]) -> None:
    """The lines of `about` go on a last sheet."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    book, remaining = Workbook(write_only=True), iter(rows)
    for number in count(1):
        sheet, written = book.create_sheet(title if number == 1 else f"{title} {number}"), 0
        sheet.freeze_panes = "A2"
        for position in range(1, len(columns) + 1):
            sheet.column_dimensions[get_column_letter(position)].width = 22  # In a narrower one, a time shows as "###".
        sheet.append(list(columns))
        for row in islice(remaining, _ROWS_TO_A_SHEET):
            sheet.append([_xlsx_cell(sheet, row.get(name)) for name in columns])
            written += 1
        if written < _ROWS_TO_A_SHEET:
            break
    sheet = book.create_sheet("About")
    for line in about:
        sheet.append([_xlsx_cell(sheet, line)])
    book.save(file)


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):  # A spreadsheet runs a cell that starts like a formula, even in quotes.
        return f"'{cell}" if _FORMULA.match(cell) else cell
    if isinstance(cell, datetime):  # Spreadsheets take the ISO form, with its T, for text.
        return _plain_time(cell).isoformat(" ")
    return "" if cell is None else str(cell)


def _xlsx_cell(sheet: "WriteOnlyWorksheet", cell: Cell) -> object:
    if isinstance(cell, datetime):
        return _plain_time(cell)
    if not isinstance(cell, str):
        return cell
    text = _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", cell))
    if not text.startswith(("=", "#")):
        return text or None
    from openpyxl.cell import WriteOnlyCell

    typed = WriteOnlyCell(sheet, text)
    typed.data_type = "s"  # Else it would be stored as a formula, or as an error such as "#N/A".
    return typed


def _plain_time(moment: datetime) -> datetime:
    """In UTC, unless it comes with no zone."""
    return (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None, microsecond=0)
