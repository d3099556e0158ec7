"""Outlook's winmail.dat (MS-OXTNEF), rebuilt as the message that it holds.

tnefparse is not used, as it runs for hours on one damaged count, and cuts the closing zeros off an attached workbook.
"""

import struct
from collections.abc import Iterator
from email.message import Message
from email.mime.message import MIMEMessage
from io import BytesIO

from noticedesk.core.decoding import decoded
from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import squeezed
from noticedesk.core.reading.files import mapi
from noticedesk.core.reading.files.formats import Format, UnreadableError, format_of
from noticedesk.core.reading.files.rich_text import plain_text

_NEW_ATTACHMENT = 0x9002
_PROPERTY_LISTS = (0x9003, 0x9005)  # of the message, and of an attachment
_OLD_ATTRIBUTES = {0x8004: mapi.SUBJECT, 0x800C: mapi.BODY, 0x800F: mapi.FILE, 0x8010: mapi.FILE_NAME}
_OF_THE_MESSAGE = 1  # an attribute's level
_OBJECT, _WIDE_TEXT, _MANY = 0x000D, 0x001F, 0x1000
_WITH_A_LENGTH = (_OBJECT, 0x001E, _WIDE_TEXT, 0x0102)
_SIZES = dict.fromkeys((0x2, 0x3, 0x4, 0xA, 0xB), 4) | dict.fromkeys((0x5, 0x6, 0x7, 0x14, 0x40), 8) | {0x48: 16}
_VALUES = 100_000  # attributes and property values, with those of the messages inside
_DAMAGED = "The winmail.dat file is damaged. Open it by hand, or ask for it again."

_Properties = dict[int, bytes | str]


class Winmail:
    """`faults` tells of what is missing from the `message`."""

    def __init__(self, data: bytes, *, reads_rich_text: bool) -> None:
        self.faults: list[UnreadableError] = []
        self._values = 0
        self.message = self._message(data, reads_rich_text, 0)

    def _message(self, data: bytes, reads_rich_text: bool, depth: int) -> Message:
        limits.check(depth, limits.FORWARDS, "forwards inside one another")
        own, *attachments = self._holders(data)
        plain, html = _text(own, mapi.BODY), _text(own, mapi.HTML)
        if reads_rich_text and not plain and not html and isinstance(rich := own.get(mapi.RICH_TEXT), bytes):
            try:
                plain = plain_text(rich)
            except UnreadableError as error:
                self.faults.append(error)
        message = mapi.message(plain, html, [self._attachment(one, depth) for one in attachments if mapi.FILE in one])
        message["From"] = squeezed(mapi.sender(lambda name: _text(own, name)))
        message["Subject"] = squeezed(_text(own, mapi.SUBJECT))
        return message

    def _attachment(self, properties: _Properties, depth: int) -> Message:
        content = properties[mapi.FILE]
        data = content if isinstance(content, bytes) else content.encode()
        if format_of(data) is Format.TNEF:
            return MIMEMessage(self._message(data, True, depth + 1))
        return mapi.attachment(data, _text(properties, mapi.FILE_NAME), _text(properties, mapi.FILE_TYPE))

    def _holders(self, data: bytes) -> list[_Properties]:
        """The message's properties, then each attachment's, as far as the file is sound."""
        holders: list[_Properties] = [{}]
        try:
            for level, name, content, is_sound in self._attributes(data):
                holder = holders[0 if level == _OF_THE_MESSAGE else -1]
                if name == _NEW_ATTACHMENT:
                    holders.append({})
                    limits.check(len(holders) - 1, limits.FILES, "attached files")
                elif not is_sound and (name in _PROPERTY_LISTS or name in _OLD_ATTRIBUTES):
                    self.faults.append(UnreadableError(_DAMAGED))
                elif name in _PROPERTY_LISTS:
                    holder.update(self._properties(BytesIO(content)))
                elif name in _OLD_ATTRIBUTES:
                    holder.setdefault(_OLD_ATTRIBUTES[name], content)
        except (EOFError, KeyError):
            self.faults.append(UnreadableError(_DAMAGED))
        return holders

    def _attributes(self, data: bytes) -> Iterator[tuple[int, int, bytes, bool]]:
        stream, end = BytesIO(data), len(data.rstrip(b"\0\r\n"))  # Some relays add a line end.
        _take(stream, 6)
        while stream.tell() < end:
            self._count(1)
            level, name, _, length = struct.unpack("<BHHI", _take(stream, 9))
            content = _take(stream, length)
            yield level, name, content, sum(content) % 65536 == int.from_bytes(_take(stream, 2), "little")

    def _properties(self, stream: BytesIO) -> Iterator[tuple[int, bytes | str]]:
        for _ in self._count(_number(stream)):
            kind, name = struct.unpack("<HH", _take(stream, 4))
            if name >= 0x8000:  # Its real name follows: a GUID, then a number or a text.
                _take(stream, 16)
                _ = _counted(stream) if _number(stream) else _number(stream)
            has_length = (one := kind & ~_MANY) in _WITH_A_LENGTH
            for _ in self._count(_number(stream) if has_length or kind & _MANY else 1):
                value = _counted(stream) if has_length else _take(stream, _SIZES[one])
                if one == _WIDE_TEXT:
                    yield name, value.decode("utf-16-le", "replace")
                else:
                    yield name, value[16:] if one == _OBJECT else value

    def _count(self, values: int) -> range:
        self._values += values
        if self._values > _VALUES:
            raise EOFError
        return range(values)


def _take(stream: BytesIO, length: int) -> bytes:
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data


def _number(stream: BytesIO) -> int:
    return int.from_bytes(_take(stream, 4), "little")


def _counted(stream: BytesIO) -> bytes:
    """A value after its length, padded to four bytes."""
    value = _take(stream, _number(stream))
    stream.read(-len(value) % 4)
    return value


def _text(properties: _Properties, name: int) -> str:
    value = properties.get(name, "")
    return (value if isinstance(value, str) else decoded(value.rstrip(b"\0"))).rstrip("\0")
