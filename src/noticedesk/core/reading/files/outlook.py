"""Outlook's .msg files (MS-OXMSG), rebuilt as the messages that they were.

python-oxmsg is not used, as it reads no enclosed message, and keeps only the last of two headers with one name.
"""

import struct
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.mime.message import MIMEMessage
from email.utils import format_datetime
from typing import Any

from noticedesk.core.decoding import decoded
from noticedesk.core.reading import limits, mime
from noticedesk.core.reading.files import mapi
from noticedesk.core.reading.files.compound import DAMAGE, compound_file
from noticedesk.core.reading.files.formats import UnreadableError

_SUBMIT_TIME = struct.pack("<HH", 0x0040, 0x0039)
_PROPERTIES = "__properties_version1.0"


def outlook_message(data: bytes) -> Message | None:
    """None for another kind of compound file."""
    file = compound_file(data)
    if not file.exists(_PROPERTIES):
        return None
    limits.check(sum(path[-1] == _PROPERTIES for path in file.listdir()), 5 * limits.PARTS, "parts")
    try:
        return _Storage(file, file.root, []).message()
    except DAMAGE:
        raise UnreadableError("The Outlook file is damaged. Save the message again, or as .eml.") from None


class _Storage:
    """A folder of the file, which holds a message or an attachment with one stream for each property."""

    def __init__(self, file: Any, folder: Any, path: list[str]) -> None:
        limits.check(len(path), limits.PART_NESTING, "levels of nested parts")
        self._file = file
        self._path = path
        self._children = {child.name: child for child in folder.kids}

    def message(self) -> Message:
        attachments = [
            self._inner(name).attachment() for name in sorted(self._children) if name.startswith("__attach_")
        ]
        html = self._text(mapi.HTML) or decoded(self._binary(mapi.HTML))
        message = mapi.message(self._text(mapi.BODY), html, attachments)
        for name, value in self._headers():
            if not name.lower().startswith("content-"):
                message[name] = value
            elif value.lower().startswith("multipart/report"):
                message.set_type("multipart/report")
        return message

    def attachment(self) -> Message:
        if (embedded := f"__substg1.0_{mapi.FILE:04X}000D") in self._children:
            return MIMEMessage(self._inner(embedded).message())
        return mapi.attachment(self._binary(mapi.FILE), self._text(mapi.FILE_NAME), self._text(mapi.FILE_TYPE))

    def _headers(self) -> list[tuple[str, str]]:
        """The original headers. A message that never left Exchange has none, and so no proof of its sender."""
        if arrived_with := self._text(mapi.HEADERS).removeprefix("Microsoft Mail Internet Headers Version 2.0").strip():
            return list(mime.parse(arrived_with.encode() + b"\n\n").raw_items())
        return [("From", mapi.sender(self._text)), ("Subject", self._text(mapi.SUBJECT)), ("Date", self._submitted())]

    def _submitted(self) -> str:
        properties = self._stream(_PROPERTIES)
        for at in range(24 if self._path else 32, len(properties) - 15, 16):
            if properties.startswith(_SUBMIT_TIME, at):
                (ticks,) = struct.unpack_from("<Q", properties, at + 8)
                return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))
        return ""

    def _inner(self, name: str) -> "_Storage":
        return _Storage(self._file, self._children[name], [*self._path, name])

    def _stream(self, name: str) -> bytes:
        return bytes(self._file.openstream([*self._path, name]).read()) if name in self._children else b""

    def _binary(self, property_id: int) -> bytes:
        return self._stream(f"__substg1.0_{property_id:04X}0102")

    def _text(self, property_id: int) -> str:
        wide, narrow = (self._stream(f"__substg1.0_{property_id:04X}{kind}") for kind in ("001F", "001E"))
        return (wide.decode("utf-16-le", "replace") or decoded(narrow.rstrip(b"\0"))).rstrip("\0")
