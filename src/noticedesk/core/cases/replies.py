"""A merchant's reply, as a person is shown it. It never reaches the model, and nothing is drafted from it.

`ReplyContent` is a stored format, as the models of `evidence` are.
"""

import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass, replace
from email.message import Message
from email.parser import BytesHeaderParser

import regex

from noticedesk.core.admission.sender import Trust, distrust
from noticedesk.core.cases.bounces import MAIL_SERVER
from noticedesk.core.cases.evidence import Stored
from noticedesk.core.cases.version import Letter
from noticedesk.core.decoding import decoded
from noticedesk.core.notice import Envelope
from noticedesk.core.reading import mime
from noticedesk.core.reading.blocks import Block, Grid, Line, Pair
from noticedesk.core.reading.headers import decoded_words, envelope_of
from noticedesk.core.reading.html import html_blocks
from noticedesk.core.vocabulary import pattern, plain, starts_with

LARGEST_FILE = 10_000_000
MOST_FILES = 20
LONGEST_TEXT = 20_000
_LONGEST_NAME = 100
_HEADER_BYTES = 200_000
_NOT_IN_A_NAME = regex.compile(r'[\p{C}/\\:"<>|?*]')
_QUOTE_MARKS = regex.compile(r"(?m)^[> \t]++")
_SENTENCE_END = regex.compile(r"(?<=[.?!])\s+|\n")
_WORD = regex.compile(r"\S+")


class Attachment(Stored):
    name: str
    size: int

    @property
    def is_too_large(self) -> bool:
        return self.size > LARGEST_FILE


class ReplyContent(Stored):
    sender: str | None = None
    subject: str = ""
    is_proven: bool = False  # Whether its headers prove that it is from `sender`.
    unread: str = "Its text could not be read."  # Why there is nothing below. Empty once it has been read.
    text: str = ""
    quoted: str = ""  # The earlier mail with which it ends.
    is_cut: bool = False
    attachments: tuple[Attachment, ...] = ()
    more_attachments: int = 0
    speaks_of_bank_details: bool = False


@dataclass(frozen=True)
class ReplyHeaders:
    thread: tuple[str, ...]  # The Message-IDs that it answers, the oldest first.
    is_automatic: bool
    content: ReplyContent


def reply_headers(raw: bytes, trust: Trust) -> ReplyHeaders | None:
    """None for mail that answers nothing, for a report on a delivery, and for a processor's own, which is a notice."""
    message = BytesHeaderParser().parsebytes(raw[:_HEADER_BYTES].lstrip())
    if "References" not in message and "In-Reply-To" not in message:  # As most mail, which needs no envelope then.
        return None
    envelope = envelope_of(message)
    if not envelope.thread or _is_about_delivery(message, envelope) or distrust(envelope, trust) is None:
        return None
    sender = envelope.poster if envelope.sender in trust.groups and envelope.poster else envelope.sender
    alone = frozenset(filter(None, [sender]))
    is_proven = distrust(envelope, replace(trust, senders=alone, dkim_senders=alone)) is None
    content = ReplyContent(sender=sender, subject=envelope.subject, is_proven=is_proven)
    thread = tuple(f"<{message_id}>" for message_id in envelope.thread)
    return ReplyHeaders(thread, _is_automatic(message, envelope), content)


def with_body(content: ReplyContent, raw: bytes, letter: Letter | None) -> ReplyContent:
    """`letter` is the one that it answers. Raises what `mime` does for a message that is damaged or too large."""
    message = mime.parse(raw)
    bodies, files = _bodies_and_files(message)
    texts = [(part.get_content_subtype(), _text_of(part)) for part in bodies]
    plain_text = "\n\n".join(text for kind, text in texts if kind != "html").strip()
    shown = plain_text or "\n\n".join(text for _, text in texts).strip()
    attachments = [Attachment(name=_name_of(part, at), size=len(_bytes_of(part))) for at, part in enumerate(files, 1)]
    said = [content.subject, *(text for _, text in texts), *(each.name for each in attachments)]
    text, quoted = _split_at_the_quotation(shown[:LONGEST_TEXT])
    return content.model_copy(
        update={
            "unread": "",
            "text": text,
            "quoted": quoted,
            "is_cut": len(shown) > LONGEST_TEXT,
            "attachments": tuple(attachments[:MOST_FILES]),
            "more_attachments": len(attachments[MOST_FILES:]),
            "speaks_of_bank_details": any(_speaks_of_bank_details(each, letter) for each in said),
        }
    )


def attached_file(raw: bytes, position: int) -> bytes:
    """Counted from 1, as `with_body` lists them."""
    return _bytes_of(_bodies_and_files(mime.parse(raw))[1][position - 1])


def _is_about_delivery(message: Message, envelope: Envelope) -> bool:
    """A bounce quotes its letter's id too. A read receipt is a report, but from the merchant."""
    is_report = message.get_content_type() == "multipart/report"
    is_receipt = str(message.get_param("report-type")).lower() == "disposition-notification"
    is_from_a_server = MAIL_SERVER.search(envelope.sender or str(message["From"]))
    return bool(is_from_a_server) or "X-Failed-Recipients" in message or (is_report and not is_receipt)


def _is_automatic(message: Message, envelope: Envelope) -> bool:
    """Never by its body: a person may well write that they were out of the office."""
    return (
        envelope.is_automatic_reply
        or str(message["Auto-Submitted"]).strip().lower().startswith("auto-")
        or str(message["Precedence"]).strip().lower() == "auto_reply"
        or starts_with("replies.automatic_subject", plain(envelope.subject))
    )


def _bodies_and_files(message: Message) -> tuple[list[Message], list[Message]]:
    bodies, files = [], []
    for part in _leaves(message):
        is_text = part.get_content_type() in ("text/plain", "text/html")
        if is_text and not part.get_filename() and part.get_content_disposition() != "attachment":
            bodies.append(part)
        else:
            files.append(part)
    return bodies, files


def _leaves(part: Message) -> Iterator[Message]:
    """An attached message is one file."""
    if part.get_content_maintype() == "multipart":
        yield from (leaf for child in mime.children_of(part) for leaf in _leaves(child))
    else:
        yield part


def _bytes_of(part: Message) -> bytes:
    if part.is_multipart():
        return b"".join(child.as_bytes() for child in mime.children_of(part))
    return mime.payload_of(part)


def _name_of(part: Message, position: int) -> str:
    """Safe to save under. A long one loses its middle, as the ending tells what sort of file it is."""
    name = _NOT_IN_A_NAME.sub("_", decoded_words(part.get_filename() or "")).strip(". ")
    if len(name) > _LONGEST_NAME:
        name = f"{name[: _LONGEST_NAME // 2]}…{name[-_LONGEST_NAME // 2 :]}"
    return name or f"attachment-{position}{mimetypes.guess_extension(part.get_content_type()) or ''}"


def _text_of(part: Message) -> str:
    text = decoded(mime.payload_of(part), part.get_content_charset() or "")
    if part.get_content_subtype() == "html":
        return "\n".join(f"{'> ' * block.quoted}{line}" for block in html_blocks(text) for line in _lines_of(block))
    return "\n".join(text.splitlines())


def _lines_of(block: Block) -> list[str]:
    match block:
        case Line():
            return [block.text]
        case Pair():
            return [f"{block.label}: {block.value}"]
        case Grid():
            more = [line for lines in block.more for each in lines for line in _lines_of(each)]
            return [" | ".join(row) for row in (block.header, *block.rows)] + more
    return [""]


def _split_at_the_quotation(text: str) -> tuple[str, str]:
    """Only what is quoted at the very end, so that an answer between quoted lines stays in view."""
    lines = text.split("\n")
    end = next((at for at in range(len(lines), 0, -1) if lines[at - 1].strip()[:1] not in ("", ">")), 0)
    return "\n".join(lines[:end]), "\n".join(lines[end:]).strip()


def _speaks_of_bank_details(text: str, letter: Letter | None) -> bool:
    """Our own sentences, which a reply quotes, do not count. Anything else does, even if it is marked as quoted."""
    words = _plain_words(text)
    for sentence in _SENTENCE_END.split(letter.text if letter else ""):
        if (own := _plain_words(sentence)) and pattern("replies.bank_details").search(own):
            words = words.replace(own, " ")
    return pattern("replies.bank_details").search(words) is not None


def _plain_words(text: str) -> str:
    """A word at a time, as `plain` keeps what it is given in a cache."""
    return " ".join(plain(word[:_LONGEST_NAME]) for word in _WORD.findall(_QUOTE_MARKS.sub("", text)))
