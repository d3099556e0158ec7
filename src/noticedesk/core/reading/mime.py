"""The parts of a message as text, tolerant of the damage that ordinary mail has."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.feedparser import BytesFeedParser
from email.message import Message
from email.policy import Policy, compat32
from itertools import count

from noticedesk.core.reading import limits

_TABLE_TYPES = ("text/csv", "application/csv", "text/tab-separated-values", "text/comma-separated-values")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_SIGNATURE_TYPES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


@dataclass(frozen=True)
class Text:
    content: str
    is_html: bool


@dataclass
class Parts:
    """`texts` holds, for each body and text attachment in order, the versions in which it was sent."""

    texts: list[list[Text]] = field(default_factory=list)
    unread_attachments: int = 0
    images: int = 0


def parse(raw: bytes) -> Message:
    limits.check(len(raw), limits.MESSAGE_BYTES, "bytes")
    limits.check(max(raw.count(b"\n"), raw.count(b"\r")), limits.MESSAGE_LINES, "lines")
    made = count()

    def counted(policy: Policy = compat32) -> Message:
        limits.check(next(made) - 1, limits.PARTS, "parts")
        return Message(policy)

    # compat32, because the newer policy raises on headers that real mail has.
    parser = BytesFeedParser(counted)
    parser.feed(raw.removeprefix(codecs.BOM_UTF8))
    message = parser.close()
    for part in message.walk():
        longest = max((len(value) for _, value in part.raw_items()), default=0)
        limits.check(longest, limits.HEADER_CHARACTERS, "characters in a header")
    return message


def parts_of(message: Message) -> Parts:
    parts = Parts()
    parts.texts = list(_texts(message, parts, 0))
    size = sum(len(text.content) for versions in parts.texts for text in versions)
    limits.check(size, limits.TEXT_CHARACTERS, "characters of text")
    return parts


def _texts(part: Message, tally: Parts, depth: int) -> Iterator[list[Text]]:
    limits.check(depth, limits.PART_NESTING, "levels of nested parts")
    kind = part.get_content_type()
    if kind.startswith("multipart/") and part.is_multipart():
        inner = [child for child in part.get_payload() if isinstance(child, Message)]
        found = [list(_texts(child, tally, depth + 1)) for child in inner]
        if kind == "multipart/alternative" and any(found):
            yield [text for child in found if child for text in child[0]]
            found = [child[1:] for child in found]
        yield from (versions for child in found for versions in child)
    elif kind in ("text/plain", "text/html", *_TABLE_TYPES) or _file_name(part).endswith(_TEXT_SUFFIXES):
        yield [Text(_content(part), is_html=kind == "text/html")]
    elif kind.startswith("image/"):
        tally.images += 1
    elif kind not in _SIGNATURE_TYPES:
        tally.unread_attachments += 1


def _file_name(part: Message) -> str:
    with suppress(LookupError, ValueError, TypeError):
        return (part.get_filename() or "").lower()
    return ""


def _content(part: Message) -> str:
    if encoding := part["Content-Transfer-Encoding"]:
        # With a trailing space or a comment, the standard library leaves the part encoded.
        part.replace_header("Content-Transfer-Encoding", (str(encoding).replace(";", " ").split() or [""])[0])
    payload = part.get_payload(decode=True)
    return decoded(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""


def decoded(data: bytes, charset: str | None) -> str:
    """Senders mislabel: "ASCII" and "Latin-1" are often UTF-8 or Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        charset = "utf-16"
    declared = [] if charset in (None, "us-ascii", "iso-8859-1", "latin1", "punycode", "idna") else [charset]
    for name in (*declared, "utf-8"):
        with suppress(LookupError, ValueError):
            return data.decode(name or "")
    return data.decode("cp1252", errors="replace")
