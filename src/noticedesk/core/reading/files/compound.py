"""Compound files (MS-CFB), which hold Outlook's messages, .xls workbooks, and any workbook with a password."""

import struct
from io import BytesIO
from typing import Any

from noticedesk.core.reading.files.formats import UnreadableError

# What olefile raises on a damaged file.
DAMAGE = (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error)


def compound_file(data: bytes) -> Any:
    """As olefile opens it, with no stream larger than the file."""
    import olefile

    try:
        # olefile believes the header, and would follow a table of sectors that loops for as long as it says.
        if max(struct.unpack_from("<I16xI4xI", data, 44)) > len(data) // 4096 + 8:
            raise ValueError
        file = olefile.OleFileIO(BytesIO(data))
        if max(file.root.size, sum(map(file.get_size, file.listdir()))) > len(data):
            raise ValueError
    except DAMAGE:
        raise UnreadableError("The Outlook or Excel file is damaged. Save it again, or ask for it again.") from None
    return file
