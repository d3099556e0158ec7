"""XLSX workbooks. openpyxl gives each cell's format, which tells a euro from a dollar; calamine does not."""

from collections.abc import Iterable, Iterator
from io import BytesIO

import regex

from noticedesk.core.reading import limits
from noticedesk.core.reading.files.archives import Archive
from noticedesk.core.reading.files.sheets import SHEETS, Sheet, SheetCell

_UNPACKED_BYTES = 20_000_000
_TAGS = 400_000
_ATTRIBUTES = 1_000_000
_TAG_BYTES = 200_000  # of one tag with its text
_OTHER_TAGS = 40_000  # Styles and the like, each of which costs far more than a cell.
_CELL_TAG = regex.compile(rb"<(?:\w{1,8}:)?(?:c|v|f|t|is|si|row|Cell|Data|Row)[ />]")
_PICTURES = (b"\x89PNG", b"\xff\xd8", b"GIF8")


def xlsx_sheets(data: bytes) -> Iterator[Sheet]:
    """The sheets that are not hidden."""
    import openpyxl  # It parses with defusedxml, as that is installed.

    archive = Archive(data)
    limits.check(sum(member.file_size for member in archive.entries), _UNPACKED_BYTES, "bytes in a workbook, unpacked")
    check_xml(content for content in map(archive.read, archive.entries) if not content.startswith(_PICTURES))
    book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)
    limits.check(len(book.worksheets), SHEETS, "sheets")
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some writers state a size that is too small.
        yield (
            [
                SheetCell(at, cell.value, cell.number_format or "")
                for at, cell in enumerate(row, 1)
                if cell.value is not None or at == len(row)
            ]
            for row in sheet.iter_rows()
        )


def check_xml(contents: Iterable[bytes]) -> None:
    """Checks the size of a workbook's XML before it is parsed."""
    tags = other_tags = attributes = 0
    for content in contents:
        opened = max(content.count(b"<") - content.count(b"</"), content.count(b"</"))
        tags += opened
        limits.check(tags, _TAGS, "XML tags in a workbook")
        attributes += content.count(b"=")
        limits.check(attributes, _ATTRIBUTES, "XML attributes in a workbook")
        limits.check(max(map(len, content.split(b"<"))), _TAG_BYTES, "bytes in one XML tag")
        other_tags += opened - len(_CELL_TAG.findall(content))
        limits.check(other_tags, _OTHER_TAGS, "XML tags outside a workbook's cells")
