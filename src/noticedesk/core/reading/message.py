"""Reading a whole message."""

import regex

from noticedesk.core.notice import Cell, Envelope, Item, Notice, Zone
from noticedesk.core.reading import limits, mime, totals
from noticedesk.core.reading.footers import with_footer_aside
from noticedesk.core.reading.headers import envelope_of
from noticedesk.core.reading.html import html_blocks
from noticedesk.core.reading.items import cells_of, divide
from noticedesk.core.reading.text import text_blocks
from noticedesk.core.reading.zones import Table, zoned
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.tokens.accounts import accounts_in
from noticedesk.core.tokens.amounts import amounts_in
from noticedesk.core.tokens.codes import CODE
from noticedesk.core.vocabulary import mentions, plain

_VERSIONS_DIFFER = Refusal(Reason.CONFLICT, "The plain-text and HTML versions of the message do not say the same.")


def read(raw: bytes) -> Notice:
    envelope = Envelope()
    try:
        message = mime.parse(raw)
        envelope = envelope_of(message)
        return _notice(envelope, mime.parts_of(message))
    except limits.TooLargeError as error:
        fault = Refusal(Reason.TOO_LARGE, str(error))
    except (LookupError, ValueError, TypeError):
        # The standard library's parser raises these on broken MIME headers.
        fault = Refusal(Reason.UNREADABLE, "The message is too damaged to be read.")
    return Notice(envelope, (Item((), fault=fault),))


def _notice(envelope: Envelope, parts: mime.Parts) -> Notice:
    body: list[Cell | Table] = []
    fault = None
    for versions in parts.texts:
        read_as = [_read_text(text) for text in versions]
        figures = list(map(_figures, read_as)) if len(versions) > 1 else [set()]
        # The fullest version, and of equals the last, which is the one that mail programs show.
        fullest = max(range(len(versions)), key=lambda at: (len(figures[at]), bool(read_as[at]), at))
        body += read_as[fullest]
        if any(_contradicts(others, figures[fullest]) for others in figures):
            fault = _VERSIONS_DIFFER
    subject = [Cell("", envelope.subject, Zone.SUBJECT)] if envelope.subject else []
    items = divide([*subject, *body])
    if fault := fault or (None if items[0].fault else _unreadable(body, parts)):
        items = [Item(item.cells, item.context, item.is_row, fault) for item in items]
    remarks = list(totals.gaps(items))
    if parts.unread_attachments:
        remarks.append(f"Attachments that are not text or CSV were not read: {parts.unread_attachments}.")
    return Notice(envelope, tuple(items), tuple(remarks))


def _read_text(text: mime.Text) -> list[Cell | Table]:
    return with_footer_aside(zoned(html_blocks(text.content) if text.is_html else text_blocks(text.content)))


def _figures(parts: list[Cell | Table]) -> set[tuple[str, str]]:
    """What one version of a body says, by sort: its amounts, return codes, last fours, decisions and parties."""
    figures: set[tuple[str, str]] = set()
    for cell in (cell for part in parts for cell in cells_of(part) if cell.zone is not Zone.ASIDE):
        figures.update(("amount", str(figure.money)) for figure in amounts_in(cell))
        figures.update(("code", code) for code in CODE.findall(cell.text))
        figures.update(("last4", str(found.value)) for found in accounts_in(cell))
        figures.update(
            ("decision", name) for name in ("released", "declined") if mentions(f"events.{name}", plain(cell.line))
        )
        figures.update(
            ("whose", name)
            for name in ("payout", "merchant_debit", "customer")
            if mentions(f"parties.{name}", plain(cell.line))
        )
    return figures


def _contradicts(one: set[tuple[str, str]], other: set[tuple[str, str]]) -> bool:
    """Each version has a value of some sort that the other lacks. One that merely says less is no contradiction."""
    return not {sort for sort, _ in one - other}.isdisjoint(sort for sort, _ in other - one)


def _has_values(part: Cell | Table) -> bool:
    return isinstance(part, Table) or bool(amounts_in(part) or (part.label and CODE.search(part.text)))


def _unreadable(body: list[Cell | Table], parts: mime.Parts) -> Refusal | None:
    if any(map(_has_values, body)):
        return None
    text = plain(" ".join(part.line for part in body if isinstance(part, Cell)))
    if mentions("layout.secure_portal", text):
        return Refusal(Reason.UNREADABLE, "The message is encrypted or only points to a portal. Open it by hand.")
    words = len(text.split())
    if not words or parts.unread_attachments or (parts.images and (words < 40 or regex.search("attach|scan", text))):
        return Refusal(Reason.UNREADABLE, "The message has no readable text about a payment. Open it by hand.")
    return None
