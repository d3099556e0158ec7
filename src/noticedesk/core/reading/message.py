"""Reading a whole message, an event, or a file given alone."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from email.mime.application import MIMEApplication

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.clauses import says
from noticedesk.core.notice import Cell, Envelope, Item, Notice
from noticedesk.core.reading import limits, mime
from noticedesk.core.reading.assembly import notice_of
from noticedesk.core.reading.containers import Unpacker
from noticedesk.core.reading.documents import Document, document_of, file_documents, refusal_for, text_document
from noticedesk.core.reading.events.notice import event_in, notice_from
from noticedesk.core.reading.files.formats import BLANK_LINE, CONTAINERS, Format, UnreadableError, format_of
from noticedesk.core.reading.files.outlook import outlook_message
from noticedesk.core.reading.forwards import forward_in, is_called_a_forward, may_be_by_hand
from noticedesk.core.reading.headers import envelope_of
from noticedesk.core.reading.versions import fullest
from noticedesk.core.reasons import Reason, Refusal

_WITHDRAWN = Refusal(Reason.UNSURE, "Whoever forwarded the notice suggests that it was withdrawn or made good.")
_ATTACHED_MESSAGE = Document(fault=Refusal(Reason.UNREADABLE, "It is a message, and this one does not forward it."))
_UNOPENED = Refusal(Reason.UNREADABLE, "Attachments stay closed until someone vouches for the sender.")


def read(raw: bytes, may_open_files: Callable[[Envelope], bool] = lambda envelope: True) -> Notice:
    """Where `may_open_files` says no to a message's headers, only its text and the messages in it are read."""
    envelope = Envelope()
    try:
        limits.check(len(raw), limits.MESSAGE_BYTES, "bytes")
        if event := event_in(raw):
            return notice_from(event)
        message = _message_in(raw)
        if message is None:
            return _lone_file(raw)
        envelope = envelope_of(message)
        notice = _notice(message, envelope, 0, Unpacker() if may_open_files(envelope) else None)
        return replace(notice, remarks=(_UNOPENED.explanation,)) if notice.unread is _UNOPENED else notice
    except (UnreadableError, limits.TooLargeError) as error:
        fault = refusal_for(error)
    except (LookupError, ValueError, TypeError):
        # The standard library's parser raises these on broken MIME headers.
        fault = Refusal(Reason.UNREADABLE, "The message is too damaged to be read.")
    return Notice(envelope, (Item((), fault=fault),))


def envelope_in(raw: bytes) -> Envelope:
    """The headers of the message itself, with nothing else read. Empty where they cannot be had."""
    with suppress(UnreadableError, limits.TooLargeError, LookupError, ValueError, TypeError):
        if format_of(raw) is Format.MAIL:
            raw = BLANK_LINE.split(raw.lstrip(), maxsplit=1)[0]
        if (message := _message_in(raw)) is not None:
            return envelope_of(message)
    return Envelope()


def _lone_file(data: bytes) -> Notice:
    """A file given alone gets an empty envelope, even if it is an archive with a message in it."""
    if format_of(data) in CONTAINERS:
        return _notice(MIMEApplication(data), Envelope(), 0, Unpacker())
    return notice_of(Envelope(), [], file_documents(data, is_attached=False))


def _message_in(data: bytes) -> Message | None:
    found = format_of(data)
    return mime.parse(data) if found is Format.MAIL else outlook_message(data) if found is Format.OLE else None


def _notice(message: Message, envelope: Envelope, depth: int, unpacker: Unpacker | None) -> Notice:
    limits.check(depth, limits.FORWARDS, "forwards inside one another")
    parts = mime.parts_of(message)
    limits.check(len(parts.files) + len(parts.messages), limits.FILES, "attached files")
    files = _opened(parts, unpacker) if unpacker else _unopened(parts)
    bodies = [versions for versions in parts.texts if not versions[0].is_file]
    body = [fullest(list(map(text_document, versions))) for versions in bodies]
    unread = [_ATTACHED_MESSAGE] * len(parts.messages)
    if may_be_by_hand(message, envelope):
        for at, versions in enumerate(bodies):
            forwards = [forward for text in versions if (forward := forward_in(text, envelope.subject))]
            if forwards and _only_passes_on(envelope, note := [*body[:at], document_of(forwards[0].note)]):
                original = [fullest([document_of(forward.original) for forward in forwards]), *body[at + 1 :]]
                return _held_if_retracted(note, notice_of(forwards[0].envelope, original, files + unread, parts.images))
        if parts.messages and _only_passes_on(envelope, body):
            return _held_if_retracted(body, _enclosed(parts.messages, files, depth, unpacker))
    return notice_of(envelope, body, files + unread, parts.images)


def _opened(parts: mime.Parts, unpacker: Unpacker) -> list[Document]:
    files = [Document(fault=refusal_for(error)) for error in unpacker.unpack(parts)]
    files += (document for data in _without_messages(parts) for document in file_documents(data, is_attached=True))
    return files + [fullest(list(map(text_document, versions))) for versions in parts.texts if versions[0].is_file]


def _unopened(parts: mime.Parts) -> list[Document]:
    has_files = _without_messages(parts) or any(versions[0].is_file for versions in parts.texts)
    return [Document(fault=_UNOPENED)] if has_files else []


def _without_messages(parts: mime.Parts) -> list[bytes]:
    """The attached files. One that turns out to be a message joins `parts.messages` instead."""
    files = []
    for data in parts.files:
        with suppress(UnreadableError):
            if (message := _message_in(data)) is not None:
                parts.messages.append(message)
                continue
        files.append(data)
    return files


def _only_passes_on(envelope: Envelope, note: list[Document]) -> bool:
    """Whether it is a mere forward, and not a notice with a message attached or an automatic reply that quotes one."""
    cells = _cells(note)
    has_a_payment = any(document.has_table for document in note) or any(map(amounts_in, cells))
    return is_called_a_forward(envelope.subject) or not (has_a_payment or says("automatic_reply", cells))


def _enclosed(messages: list[Message], files: list[Document], depth: int, unpacker: Unpacker | None) -> Notice:
    # Anyone can write an attached message's headers, so its Authentication-Results prove nothing.
    envelopes = [replace(envelope_of(message), authentication_results=None, is_forwarded=True) for message in messages]
    notices = [
        _notice(message, envelope, depth + 1, unpacker) for message, envelope in zip(messages, envelopes, strict=True)
    ]
    is_a_report_beside = any(file.has_returns for file in files)
    if is_a_report_beside:
        notices.append(notice_of(Envelope(is_forwarded=True), [], files))
    items = [replace(item, envelope=item.envelope or notice.envelope) for notice in notices for item in notice.items]
    limits.check(len(items), limits.ROWS, "rows")
    remarks = [remark for notice in notices for remark in notice.remarks]
    remarks += (
        [f"Files beside the forwarded message were not read: {len(files)}."] if files and not is_a_report_beside else []
    )
    unread = [*(notice.unread for notice in notices), *(file.fault for file in files)]
    return Notice(notices[0].envelope, tuple(items), tuple(remarks), next(filter(None, unread), None))


def _held_if_retracted(note: list[Document], notice: Notice) -> Notice:
    """The forwarder's words give no values, but they can stop a letter."""
    if not says("retracted", _cells(note)):
        return notice
    return replace(notice, items=tuple(replace(item, fault=item.fault or _WITHDRAWN) for item in notice.items))


def _cells(documents: list[Document]) -> list[Cell]:
    return [part for document in documents for part in document.parts if isinstance(part, Cell) and part.is_current]
