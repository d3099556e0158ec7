"""An event as a notice: one item, whose lines the case page shows as it shows a mail's."""

import regex

from noticedesk.core.event import MERCHANT_LABEL, REFERENCE_LABEL, TYPE_LABEL, VALUE_LABELS, Event
from noticedesk.core.notice import Cell, Envelope, Item, Notice, Zone
from noticedesk.core.reading.events.document import BadEventError, document_in
from noticedesk.core.reading.events.neutral import KINDS, neutral_event
from noticedesk.core.reading.events.stripe import stripe_event
from noticedesk.core.values import Money

_HEAD = 4000  # bytes
# A pasted one may follow a comment or a code fence, and is then refused as bad JSON.
_OBJECT = regex.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*+(?:(?://|```).*+\s*+)?\{")
_BROKEN_EVENT = regex.compile(rb'"kind"\s*:\s*"(?:ach_return|review)\.|"object"\s*:\s*"event"')


def event_in(raw: bytes) -> Event | None:
    """None for any other file. Raises BadEventError for one that was meant as an event."""
    head = raw[:_HEAD].replace(b"\0", b"")  # As Windows saves it, in UTF-16.
    if not _OBJECT.match(raw.replace(b"\0", b"") if head.isspace() else head):
        return None
    try:
        document = document_in(raw)
    except BadEventError:
        if _BROKEN_EVENT.search(head):
            raise
        return None
    if document.get("object") in ("event", "v2.core.event"):
        return stripe_event(document)
    # A processor's own JSON may well have an id and a kind, and is read as any other text is.
    is_neutral = document.get("kind") in KINDS or {"source", "id", "kind"} <= document.keys()
    return neutral_event(document) if is_neutral else None


def is_event(raw: bytes) -> bool:
    """True for a faulty event too."""
    try:
        return event_in(raw) is not None
    except BadEventError:
        return True


def notice_from(event: Event) -> Notice:
    time = event.occurred_at
    envelope = Envelope(sender=event.sender, subject=event.type, sent_on=time.date() if time else None, sent_at=time)
    values = ((label, event.values.get(name)) for name, label in VALUE_LABELS.items())
    lines = [
        (TYPE_LABEL, event.type),
        (MERCHANT_LABEL, event.merchant_name),
        ("Merchant id", event.merchant_id),
        ("Customer", event.payer_name),
        ("Customer email", event.payer_email),
        *((label, value.written() if isinstance(value, Money) else str(value or "")) for label, value in values),
        *((REFERENCE_LABEL, text) for text in event.references),
    ]
    cells = [
        *(Cell(label, text) for label, text in lines),
        Cell("Description", event.memo, Zone.MEMO),
        *(Cell(label, text, Zone.ASIDE) for label, text in (*event.details, ("Event id", event.id))),
    ]
    fault = None if event.is_notice else event.objection
    item = Item(tuple(cell for cell in cells if cell.text), fault=fault, event=event)
    return Notice(envelope, (item,), event.remarks)
