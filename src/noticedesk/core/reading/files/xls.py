"""Workbooks of Excel 97 to 2003. xlrd gives each cell's format, which tells a euro from a dollar; calamine does not."""

import struct
from collections.abc import Iterator
from io import StringIO
from typing import Any

from noticedesk.core.reading import limits
from noticedesk.core.reading.files.compound import compound_file
from noticedesk.core.reading.files.formats import UnreadableError
from noticedesk.core.reading.files.sheets import GRID_CELLS, SHEETS, Sheet, SheetCell

_RECORDS = 400_000
_START, _SHEET, _PASSWORD, _SHARED_STRINGS, _NUMBERS, _BLANKS = 0x0809, 0x0085, 0x002F, 0x00FC, 0x00BD, 0x00BE
_CELLS = (0x0006, 0x00D6, 0x00FD, 0x0201, 0x0203, 0x0204, 0x0205, 0x027E, _NUMBERS, _BLANKS)
_NEEDS_A_PASSWORD = "The workbook or document needs a password. Open it by hand."


def xls_sheets(data: bytes) -> Iterator[Sheet]:
    """The sheets that are not hidden."""
    import xlrd

    stream = _workbook_stream(data)
    _check_size(stream)
    book = xlrd.open_workbook(
        file_contents=stream, logfile=StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
    )
    for at in range(book.nsheets):
        if not (sheet := book.sheet_by_index(at)).visibility:
            yield ([_cell(book, *cell) for cell in enumerate(row)] for row in sheet.get_rows())


def _workbook_stream(data: bytes) -> bytes:
    file = compound_file(data)
    if name := next(filter(file.exists, ("Workbook", "Book")), None):
        return bytes(file.openstream(name).read())
    is_locked = file.exists("EncryptedPackage")
    raise UnreadableError(_NEEDS_A_PASSWORD if is_locked else "The file is no workbook. Save it as XLSX, CSV or PDF.")


def _check_size(stream: bytes) -> None:
    """xlrd believes the counts that it reads, and fills each row up to its last cell."""
    at = records = start = cells = 0
    starts, sheets = set(), []
    widths: dict[tuple[int, int], int] = {}
    while at + 12 <= len(stream):
        kind, length, row, column, strings = struct.unpack_from("<HHHHI", stream, at)
        if kind == _PASSWORD:
            raise UnreadableError(_NEEDS_A_PASSWORD)
        if kind == _START:
            starts.add(start := at)
        elif kind == _SHEET:
            sheets.append(column << 16 | row)
        elif kind == _SHARED_STRINGS:
            limits.check(strings, _RECORDS, "texts in a workbook")
        elif kind in _CELLS:
            width = column + (length // 2 if kind in (_NUMBERS, _BLANKS) else 1)
            cells += max(0, width - widths.get((start, row), 0))
            widths[start, row] = max(width, widths.get((start, row), 0))
            limits.check(cells, GRID_CELLS, "cells in a workbook")
        at, records = at + 4 + length, records + 1
        limits.check(records, _RECORDS, "records in a workbook")
    limits.check(len(sheets), SHEETS, "sheets")
    if not starts.issuperset(sheets) or len(set(sheets)) < len(sheets):
        raise ValueError


def _cell(book: Any, column: int, cell: Any) -> SheetCell:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return SheetCell(column, cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")
    if cell.ctype == xlrd.XL_CELL_DATE:
        return SheetCell(column, xlrd.xldate_as_datetime(cell.value, book.datemode))
    if cell.ctype == xlrd.XL_CELL_ERROR:  # Its value is a number, which must not pass for an amount.
        return SheetCell(column, xlrd.error_text_from_code[cell.value])
    return SheetCell(column, bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value or None)
