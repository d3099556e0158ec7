"""Recognising the report that a letter was not delivered. It quotes the letter, so it must not reach the model."""

from dataclasses import dataclass
from email.message import Message

import regex

from noticedesk.core.reading import mime
from noticedesk.core.reading.limits import TooLargeError

_MESSAGE_ID = regex.compile(rb"<[^<>\s@]{1,200}@[^<>\s]{1,200}>")
MAIL_SERVER = regex.compile(r"(?i)\b(?:mailer-daemon|postmaster)\b")
_DELAYED = regex.compile(r"(?i)delay|warning|not yet|still being retried")
_MOST_IDS = 100


@dataclass(frozen=True)
class Bounce:
    message_ids: frozenset[str]  # Every one that it quotes.
    recipients: frozenset[str]


def bounce_in(raw: bytes) -> Bounce | None:
    """None for any other mail, also for a report of a delay and for a read receipt."""
    try:
        failed = _failed_recipients(mime.parse(raw))
    except (TooLargeError, LookupError, ValueError, TypeError, RecursionError):
        return None  # The pipeline says what is wrong with it.
    if failed is None:
        return None
    ids = (found.decode("ascii", "replace") for found in _MESSAGE_ID.findall(raw)[:_MOST_IDS])
    return Bounce(frozenset(ids), frozenset(address.strip(" <>").lower() for address in failed))


def _failed_recipients(message: Message) -> list[str] | None:
    blocks = [
        block
        for part in message.walk()
        if part.get_content_type() == "message/delivery-status"
        for block in part.get_payload()
        if isinstance(block, Message) and "Action" in block
    ]
    if blocks and message.get_content_type() == "multipart/report":
        failed = [block for block in blocks if str(block["Action"]).lower().startswith("fail")]
        return [str(block["Final-Recipient"]).rpartition(";")[2] for block in failed] or None
    if "X-Failed-Recipients" in message:
        return str(message["X-Failed-Recipients"]).split(",")
    if MAIL_SERVER.search(str(message["From"])) and not _DELAYED.search(str(message["Subject"])):
        return []
    return None
