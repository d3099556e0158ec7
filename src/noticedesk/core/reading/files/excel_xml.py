"""Workbooks in Excel 2003's XML, which portals export under the name .xls."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import regex

from noticedesk.core.decoding import decoded
from noticedesk.core.reading import limits
from noticedesk.core.reading.files.sheets import SHEETS, Sheet, SheetCell
from noticedesk.core.reading.files.xlsx import check_xml

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_NUMBER = regex.compile(r"-?(?!0[0-9])[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")  # With a leading zero, it is text.
_BYTES = 20_000_000
_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
# "Currency" is that of whichever computer opens the file, so it names none.
_NAMED_FORMATS = {"Currency": "0.00", "Fixed": "0.00", "Standard": "0.00", "Euro Currency": "€0.00"}


def excel_xml_sheets(data: bytes) -> Iterator[Sheet]:
    """The sheets that are not hidden."""
    from defusedxml.ElementTree import fromstring

    limits.check(len(data), _BYTES, "bytes in a workbook")
    text = decoded(data).strip()
    check_xml([text.encode()])
    book = fromstring(text, forbid_dtd=True)
    formats = _formats(book)
    sheets = book.findall(f"{_SS}Worksheet")
    limits.check(len(sheets), SHEETS, "sheets")
    for sheet in sheets:
        if "Hidden" not in sheet.findtext("{*}WorksheetOptions/{*}Visible", ""):
            yield from (_rows(table, formats) for table in sheet.findall(f"{_SS}Table"))


def _formats(book: "Element") -> dict[str, str]:
    """Each style's number format, which may be its parent's."""
    formats: dict[str, str] = {}
    for style in book.iter(f"{_SS}Style"):
        own = style.find(f"{_SS}NumberFormat")
        name = formats.get(_attribute(style, "Parent"), "") if own is None else _attribute(own, "Format")
        formats[_attribute(style, "ID")] = _NAMED_FORMATS.get(name, name)
    return formats


def _rows(table: "Element", formats: dict[str, str]) -> Sheet:
    columns = list(_placed(table.findall(f"{_SS}Column"), "Span"))[: limits.COLUMNS]
    styles = {at: _attribute(column, "StyleID") for span, column in columns for at in span[: limits.COLUMNS]}
    for row in table.findall(f"{_SS}Row"):
        cells = []
        for span, cell in _placed(row.findall(f"{_SS}Cell"), "MergeAcross"):
            style = _attribute(cell, "StyleID") or _attribute(row, "StyleID") or styles.get(span.start)
            number_format = formats.get(style or _attribute(table, "StyleID") or "Default", "")
            cells.append(_cell(span.start, cell.find(f"{_SS}Data"), number_format))
        yield cells


def _placed(elements: list["Element"], reach: str) -> Iterator[tuple[range, "Element"]]:
    """With the columns that each covers. Empty cells are left out, and the next one then gives its index."""
    following = 1
    for element in elements:
        start = max(following, int(_attribute(element, "Index") or 0))
        following = start + 1 + abs(int(_attribute(element, reach) or 0))
        yield range(start, following), element


def _cell(column: int, data: "Element | None", number_format: str) -> SheetCell:
    if data is None:
        return SheetCell(column, None)
    kind, text = _attribute(data, "Type"), "".join(data.itertext()).strip()
    if kind == "Number" and _NUMBER.fullmatch(text):
        # Programs write 89.00 here with no format, and its zeros are all that tells dollars from cents.
        return SheetCell(column, float(text), f"{number_format};0.00" if text[-3:-2] == "." else number_format)
    return SheetCell(column, text[:10] if kind == "DateTime" else str(text == "1") if kind == "Boolean" else text)


def _attribute(element: "Element", name: str) -> str:
    return element.get(f"{_SS}{name}") or element.get(name) or ""
