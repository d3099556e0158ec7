"""XLSX workbooks, as rows of text."""

import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from io import BytesIO
from typing import Any

import regex

from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import squeezed, visible
from noticedesk.core.reading.files.formats import UnreadableError

_MEMBERS = 1_000
_UNPACKED_BYTES = 20_000_000
_TAGS = 400_000
_ATTRIBUTES = 1_000_000
_TAG_BYTES = 200_000  # of one tag with its text
_OTHER_TAGS = 40_000  # Styles and the like, each of which costs far more than a cell.
_SHEETS = 50
_GRID_CELLS = 2_000_000  # Empty ones too: a single value in the last row or column makes a sheet huge.
_CELL_TAG = regex.compile(rb"<(?:\w{1,8}:)?(?:c|v|f|t|is|si|row)[ />]")
_PICTURES = (b"\x89PNG", b"\xff\xd8", b"GIF8")
_EXACT_DIGITS = 15  # Past these, a spreadsheet has replaced a number's digits with zeros.


def sheets_in(data: bytes) -> list[list[list[str]]] | None:
    """The rows of each sheet that is not hidden. None when the archive is no workbook."""
    limits.check(data.count(b"PK\x01\x02"), _MEMBERS, "files in an archive")
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if not any(name.startswith("xl/") for name in archive.namelist()):
                return None
            _check_size(archive)
        with warnings.catch_warnings(action="ignore"):
            return list(_sheets(data))
    except limits.TooLargeError:
        raise
    except Exception:  # What openpyxl raises on a damaged file has no common base.
        raise UnreadableError("The workbook or archive is damaged. Open it by hand, or ask for it again.") from None


def _check_size(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    limits.check(sum(member.file_size for member in members), _UNPACKED_BYTES, "bytes in a workbook, unpacked")
    tags = other_tags = attributes = 0
    for member in members:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # No spreadsheet uses the others, which zipfile unpacks without bound.
        with archive.open(member) as file:
            content = file.read(member.file_size + 1)
        if not content.startswith(_PICTURES):
            opened = max(content.count(b"<") - content.count(b"</"), content.count(b"</"))
            tags += opened
            limits.check(tags, _TAGS, "XML tags in a workbook")
            attributes += content.count(b"=")
            limits.check(attributes, _ATTRIBUTES, "XML attributes in a workbook")
            limits.check(max(map(len, content.split(b"<"))), _TAG_BYTES, "bytes in one XML tag")
            other_tags += opened - len(_CELL_TAG.findall(content))
            limits.check(other_tags, _OTHER_TAGS, "XML tags outside a workbook's cells")


def _sheets(data: bytes) -> Iterator[list[list[str]]]:
    import openpyxl  # It parses with defusedxml, as that is installed.

    book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    limits.check(len(book.worksheets), _SHEETS, "sheets")
    cells = characters = 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some writers state a size that is too small.
        rows = []
        for row in sheet.iter_rows():
            cells += len(row) + 1
            limits.check(cells, _GRID_CELLS, "cells in a workbook")
            texts = {at: _text(cell) for at, cell in enumerate(row) if cell.value is not None}
            characters += sum(map(len, texts.values()))
            limits.check(characters, limits.TEXT_CHARACTERS, "characters of text")
            if texts := {at: text for at, text in texts.items() if text}:
                rows.append(texts)
                limits.check(len(rows), limits.ROWS + 10, "rows")
        columns = sorted({at for texts in rows for at in texts})
        limits.check(len(columns), limits.COLUMNS, "columns")
        yield [[texts.get(at, "") for at in columns] for texts in rows]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, cell.number_format or "")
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
