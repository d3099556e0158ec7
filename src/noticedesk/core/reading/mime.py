"""The parts of a message, tolerant of the damage that ordinary mail has."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.feedparser import BytesFeedParser
from email.message import Message
from email.policy import Policy, compat32
from itertools import count

import regex

from noticedesk.core.decoding import decoded
from noticedesk.core.reading import limits, repairs
from noticedesk.core.reading.files.formats import Format, format_of

_TABLE_TYPES = ("text/csv", "application/csv", "text/tab-separated-values", "text/comma-separated-values")
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
_SIGNATURE_TYPES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_MARKUP = regex.compile(r"(?i)\s*+<(?:!doctype html|html|body|table)\b")


@dataclass(frozen=True)
class Text:
    content: str
    is_html: bool
    is_file: bool = False


@dataclass
class Parts:
    """`texts` holds, for each body and text attachment in order, the versions in which it was sent."""

    texts: list[list[Text]] = field(default_factory=list)
    files: list[bytes] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    images: int = 0

    @property
    def has_figures(self) -> bool:
        """Whether a body does, and so is more than a stub."""
        return any(regex.search("[0-9]", versions[0].content) for versions in self.texts if not versions[0].is_file)

    def add(self, inner: "Parts", *, is_same_body: bool) -> None:
        """What a container held. winmail.dat has further versions of the body that it came with."""
        _check_size([*self.texts, *inner.texts])
        body = next((versions for versions in self.texts if not versions[0].is_file), None)
        for versions in inner.texts:
            if is_same_body and body and not versions[0].is_file:
                body += versions
            else:
                self.texts.append(versions)
        self.files += inner.files
        self.messages += inner.messages
        self.images += inner.images


def parse(raw: bytes) -> Message:
    limits.check(len(raw), limits.MESSAGE_BYTES, "bytes")
    limits.check(max(raw.count(b"\n"), raw.count(b"\r")), limits.MESSAGE_LINES, "lines")
    made = count()

    def counted(policy: Policy = compat32) -> Message:
        limits.check(next(made) - 1, limits.PARTS, "parts")
        return Message(policy)

    # compat32, because the newer policy raises on headers that real mail has.
    parser = BytesFeedParser(counted)
    parser.feed(repairs.with_sound_headers(raw))
    message = parser.close()
    for part in message.walk():
        longest = max((len(value) for _, value in part.raw_items()), default=0)
        limits.check(longest, limits.HEADER_CHARACTERS, "characters in a header")
    return message


def parts_of(message: Message) -> Parts:
    parts = Parts()
    parts.texts = list(_texts(message, parts, 0))
    _check_size(parts.texts)
    return parts


def _check_size(texts: list[list[Text]]) -> None:
    size = sum(len(text.content) for versions in texts for text in versions)
    limits.check(size, limits.TEXT_CHARACTERS, "characters of text")


def file_text(data: bytes) -> Text:
    limits.check(len(data), 2 * limits.TEXT_CHARACTERS, "bytes in a text file")
    content = decoded(data)
    return Text(content, is_html=_MARKUP.match(content) is not None, is_file=True)


def _texts(part: Message, tally: Parts, depth: int) -> Iterator[list[Text]]:
    limits.check(depth, limits.PART_NESTING, "levels of nested parts")
    kind = part.get_content_type()
    if kind.startswith("multipart/"):
        found = [list(_texts(child, tally, depth + 1)) for child in children_of(part)]
        if kind == "multipart/alternative" and any(found):
            yield [text for child in found if child for text in child[0]]
            found = [child[1:] for child in found]
        yield from (versions for child in found for versions in child)
    elif kind in ("message/rfc822", "message/global"):
        tally.messages += (_decoded_attachment(part, attached) for attached in children_of(part))
    elif kind.startswith("image/"):
        tally.images += 1
    elif kind not in _SIGNATURE_TYPES and not kind.startswith("message/"):
        yield from _leaf(part, tally)


def _leaf(part: Message, tally: Parts) -> Iterator[list[Text]]:
    kind, name, data = part.get_content_type(), _parameter(part.get_filename), payload_of(part)
    is_text = kind in ("text/plain", "text/html", *_TABLE_TYPES) or name.endswith(_TEXT_SUFFIXES)
    is_file = bool(name) or kind in _TABLE_TYPES
    is_mislabelled = format_of(data) not in (Format.TEXT, Format.MAIL, Format.OTHER) or name.endswith(".eml")
    if is_text and not is_mislabelled and (data.strip() or not is_file):
        content = decoded(data, _parameter(part.get_content_charset))
        yield [Text(content, kind == "text/html" or _MARKUP.match(content) is not None, is_file)]
    else:
        tally.files.append(data)


def children_of(part: Message) -> list[Message]:
    if not part.is_multipart():
        # Its header names no boundary, or not the one that its body uses.
        body = payload_of(part)
        boundary = repairs.boundary_in(body.decode("latin-1"))
        header = f'multipart/mixed; boundary="{boundary}"' if boundary else "text/plain"
        part = parse(f"Content-Type: {header}\n\n".encode("latin-1") + body)
        if not boundary:
            return [part]
    return [child for child in part.get_payload() if isinstance(child, Message)] if part.is_multipart() else []


def _decoded_attachment(part: Message, attached: Message) -> Message:
    """MIME forbids encoding an attached message, so the parser does not expect it; mail programs do it anyway."""
    if attached.keys() or "Content-Transfer-Encoding" not in part:
        return attached
    attached["Content-Transfer-Encoding"] = part["Content-Transfer-Encoding"]
    return parse(payload_of(attached))


def _parameter(get: Callable[[], str | None]) -> str:
    with suppress(LookupError, ValueError, TypeError):
        return (get() or "").lower()
    return ""


def payload_of(part: Message) -> bytes:
    if encoding := part["Content-Transfer-Encoding"]:
        part.replace_header("Content-Transfer-Encoding", repairs.transfer_encoding(str(encoding)))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""
