"""Putting a message's body and files together as one notice."""

from dataclasses import replace

import regex

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.notice import Cell, Envelope, Item, Notice, Zone
from noticedesk.core.reading import totals
from noticedesk.core.reading.documents import Document
from noticedesk.core.reading.files.spreadsheets import ambiguities
from noticedesk.core.reading.items import divide
from noticedesk.core.reading.payments import accounts_of, codes_of, tells_an_outcome
from noticedesk.core.reading.versions import VERSIONS_DIFFER
from noticedesk.core.reading.zones import Table
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.vocabulary import mentions, plain

_UNRELATED_PDF = Document(fault=Refusal(Reason.UNREADABLE, "It is a PDF that reports no return."))


def notice_of(envelope: Envelope, body: list[Document], files: list[Document], images: int = 0) -> Notice:
    has_payment = any(_gives_a_payment(part) for document in body for part in document.parts)
    if has_payment:
        # An invoice or a leaflet beside a notice has figures of its own.
        files = [_UNRELATED_PDF if file.is_pdf and not file.has_returns else file for file in files]
    subject = Document([Cell("", envelope.subject, Zone.SUBJECT)] if envelope.subject else [])
    documents = [*body, *files]
    items, remarks = divide([subject, *documents])
    unread = [file.fault for file in files if file.fault]
    fault = None
    if any(document.fault is VERSIONS_DIFFER for document in documents):
        fault = VERSIONS_DIFFER
    elif unread and not has_payment and not any(document.has_returns for document in documents):
        fault = _unreadable(documents, images, unread) or unread[0]
    elif not items[0].fault:
        fault = _unreadable(documents, images, unread)
    if fault and fault in unread and not items[0].is_row and _announces_payments(items[0]):
        items, remarks = items[:1], []
        fault = Refusal(Reason.UNSURE, f"The message reports payments in a file that was not read. {fault.explanation}")
    is_from_file = any(file.has_table for file in files)
    items = [replace(item, fault=fault or item.fault, is_from_file=is_from_file) for item in items]
    remarks += (remark for document in documents for remark in document.remarks)
    remarks += ambiguities(items) if files else ()
    said = fault.explanation if fault else ""
    remarks += (f"An attachment was not read. {why.explanation}" for why in unread if why.explanation not in said)
    may_be_a_report = next((why for why in unread if why is not _UNRELATED_PDF.fault), None)
    return Notice(envelope, tuple(items), tuple(dict.fromkeys(remarks)), may_be_a_report)


def _announces_payments(item: Item) -> bool:
    cells = item.all_cells
    return (
        any(count for count, _ in totals.stated_counts(cells)) or totals.states_a_total(cells) or bool(codes_of(cells))
    )


def _gives_a_payment(part: Cell | Table) -> bool:
    """Whether it has a payment's amount, and not only the total or fee that a covering note may give."""
    if isinstance(part, Table):
        return True
    return any(
        not mentions("layout.covering_figure", plain(f"{part.label} {figure.span.before(30)} {figure.span.after(12)}"))
        for figure in amounts_in(part)
    )


def _has_values(part: Cell | Table) -> bool:
    return isinstance(part, Table) or bool(
        amounts_in(part) or (part.label and CODE.search(part.text)) or _names_a_payment(part)
    )


def _names_a_payment(cell: Cell) -> bool:
    return bool(accounts_of([cell])) and tells_an_outcome([cell])


def _unreadable(documents: list[Document], images: int, unread: list[Refusal]) -> Refusal | None:
    parts = [part for document in documents for part in document.parts]
    if any(document.entries for document in documents) or any(map(_has_values, parts)):
        return None
    text = plain(" ".join(part.line for part in parts if isinstance(part, Cell)))
    if mentions("layout.secure_portal", text):
        return Refusal(Reason.UNREADABLE, "The message is encrypted or only points to a portal. Open it by hand.")
    words = len(text.split())
    if not unread and (not words or (images and (words < 40 or regex.search("attach|scan", text)))):
        return Refusal(Reason.UNREADABLE, "The message has no readable text about a payment. Open it by hand.")
    return None
