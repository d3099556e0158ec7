"""The display names of kinds, fields, reasons and holds: on the pages, in the export and at the command line."""

from noticedesk.core import catalog
from noticedesk.core.cases.holds import Hold
from noticedesk.core.catalog import Field
from noticedesk.core.reasons import Reason

KINDS: dict[str, str] = {kind: spec.title for kind, spec in catalog.KINDS.items()}
PARTS: dict[str, str] = {
    **{name: spec.title for name, spec in catalog.FIELDS.items()},
    "recipient": "Recipient",
    "template": "Template",
    "language": "Language",
    "wording": "Template wording",
    "greeting": "Greeting",
    "note": "Note",
}
REASONS: dict[str, str] = {
    Reason.UNSURE: "Something is in doubt",
    Reason.GUARD: "Stopped by the guard",
    Reason.RECORD: "Contradicts your records",
    Reason.CATEGORY_CLOSED: "This category is not open yet",
    Reason.OUT_OF_SCOPE: "Out of scope: hand it on",
    Reason.NOT_A_NOTICE: "Not a notice",
    Reason.UNTRUSTED_SENDER: "Sender not proven",
    Reason.MISSING_FIELD: "A value is missing",
    Reason.CONFLICT: "The notice contradicts itself",
    Reason.UNREADABLE: "Cannot be read",
    Reason.TOO_LARGE: "Too large to read",
    Reason.EMPTY_REPORT: "An empty report",
    Reason.MODEL_UNAVAILABLE: "Not drafted yet",
    Reason.INVALID_ANSWER: "The model gave no usable answer",
    Reason.UNSUPPORTED: "No template fits",
    Reason.INTERNAL_ERROR: "noticedesk failed on it",
}
HOLDS: dict[str, str] = {
    Hold.POSSIBLE_DUPLICATE: "Possible duplicate",
    Hold.SUPERSEDED: "Overtaken by a later notice",
    Hold.FOLLOW_UP: "Follow-up to an earlier notice",
    Hold.REDRAFTED: "Drafted again: take a look",
    Hold.REOPENED: "Reopened",
    Hold.CHANGED: "Changed since it was drafted",
    Hold.OUTDATED: "Stopped before it went",
    Hold.NOT_DELIVERED: "Not delivered",
    Hold.BOUNCED: "The letter bounced",
    Hold.MAY_HAVE_BEEN_SENT: "May have been sent",
    Hold.MAY_BE_ANSWERED: "The reminder may not be needed",
}


def written(text: str, part: str) -> str:
    """A part of a letter, from its plain form to the one that people read."""
    return catalog.FIELDS[Field(part)].format(text) if part in catalog.FIELDS else text
