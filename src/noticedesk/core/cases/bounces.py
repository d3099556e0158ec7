"""Recognising the report that a letter was not delivered. It quotes the letter, so it must not reach the model."""

from dataclasses import dataclass
from email.message import Message

import regex

from noticedesk.core.cases.outgoing import Addressing
from noticedesk.core.reading import mime
from noticedesk.core.reading.limits import TooLargeError

_MESSAGE_ID = regex.compile(rb"<[^<>\s\0@]{1,200}@[^<>\s\0]{1,200}>")  # PostgreSQL cannot look up a NUL.
MAIL_SERVER = regex.compile(r"(?i)\b(?:mailer-daemon|postmaster)\b")
_DELAYED = regex.compile(r"(?i)delay|warning|not yet|still being retried")
_MOST_IDS = 100
_ADDRESS = regex.compile(r"[\w.+'=-]{1,64}@[\w.-]{0,200}\w")
_QUOTED_HEADER = regex.compile(r"(?im)^[> \t]{0,8}(?:received|return-path|from|message-id|dkim-signature):")
_LONGEST_REPORT = 10_000


@dataclass(frozen=True)
class Bounce:
    message_ids: frozenset[str]  # Every one that it quotes.
    recipients: frozenset[str]
    named: frozenset[str]  # The addresses in its own words, which may be all that it says of who failed.

    def failed_copies(self, addressing: Addressing) -> list[str]:
        """The blind copies that it is about. Empty unless it is plain that the merchant's letter is not among them."""
        is_only_copies = self.recipients and self.recipients.issubset(addressing.bcc)
        failed = self.recipients if is_only_copies else self.recipients | self.named
        return [] if addressing.recipient.lower() in failed else sorted(failed.intersection(addressing.bcc))


def bounce_in(raw: bytes) -> Bounce | None:
    """None for any other mail, also for a report of a delay and for a read receipt."""
    try:
        failed = _failed_recipients(message := mime.parse(raw))
        named = frozenset() if failed is None else _addresses_named(message)
    except (TooLargeError, LookupError, ValueError, TypeError, RecursionError):
        return None  # The pipeline says what is wrong with it.
    if failed is None:
        return None
    ids = (found.decode("ascii", "replace") for found in _MESSAGE_ID.findall(raw)[:_MOST_IDS])
    return Bounce(frozenset(ids), frozenset(address.strip(" <>").lower() for address in failed), named)


def _addresses_named(message: Message) -> frozenset[str]:
    """Before it quotes the letter. A server that was forwarding the mail gives the first address only here."""
    first = next(part for part in message.walk() if not part.is_multipart())
    words = _QUOTED_HEADER.split(mime.payload_of(first)[:_LONGEST_REPORT].decode("ascii", "replace"), maxsplit=1)[0]
    originals = (str(part["Original-Recipient"]) for part in message.walk() if _has_failed(part))
    return frozenset(_ADDRESS.findall(" ".join([words, *originals]).lower()))


def _has_failed(block: Message) -> bool:
    return str(block["Action"]).lower().startswith("fail")


def _failed_recipients(message: Message) -> list[str] | None:
    blocks = [
        block
        for part in message.walk()
        if part.get_content_type() == "message/delivery-status"
        for block in part.get_payload()
        if isinstance(block, Message) and "Action" in block
    ]
    if blocks and message.get_content_type() == "multipart/report":
        failed = [block for block in blocks if _has_failed(block)]
        return [str(block["Final-Recipient"]).rpartition(";")[2] for block in failed] or None
    if "X-Failed-Recipients" in message:
        return str(message["X-Failed-Recipients"]).split(",")
    if MAIL_SERVER.search(str(message["From"])) and not _DELAYED.search(str(message["Subject"])):
        return []
    return None
