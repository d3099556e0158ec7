"""What the pages call things."""

from typing import NamedTuple

from noticedesk.core.policy import Field, Kind
from noticedesk.core.reasons import Reason
from noticedesk.core.review.claims import Standing
from noticedesk.core.review.holds import Hold
from noticedesk.core.review.relations import Relation
from noticedesk.core.review.states import Lane, State
from noticedesk.store.audit import Action


class Status(NamedTuple):
    """A glyph and a word, so that colour is never the only sign."""

    glyph: str
    word: str
    tone: str


STATES = {
    State.RECEIVED: Status("◌", "Being drafted", "plain"),
    State.REFUSED: Status("⊘", "Refused", "bad"),
    State.NEEDS_PERSON: Status("!", "Needs a person", "warn"),
    State.NEEDS_SUPERVISOR: Status("◆", "Waiting for a supervisor", "special"),
    State.READY: Status("✓", "Ready", "good"),
    State.APPROVED: Status("◔", "About to be sent", "info"),
    State.SENDING: Status("◑", "Being sent", "info"),
    State.UNKNOWN: Status("?", "May have been sent", "bad"),
    State.SENT: Status("➤", "Sent", "info"),
    State.BOUNCED: Status("↩", "Bounced", "bad"),
    State.CLOSED: Status("■", "Closed", "plain"),
}
STANDINGS = {
    Standing.MATCHES: Status("✓", "Matches", "good"),
    Standing.CONTRADICTS: Status("✕", "Contradicts", "bad"),
    Standing.ABSENT: Status("○", "Absent from", "plain"),
    Standing.UNCHECKED: Status("?", "Unchecked against", "warn"),
}
LANES = {
    Lane.READY: ("Ready", "No letter is waiting to be sent."),
    Lane.PERSON: ("Needs a person", "Nothing needs a person."),
    Lane.SUPERVISOR: ("Waiting for a supervisor", "Nothing is waiting for a supervisor."),
    Lane.SENT: ("Sent", "No letter has been sent yet."),
    Lane.CLOSED: ("Closed", "No case has been closed yet."),
    Lane.REFUSED: ("Refused", "Mail from unlisted senders, and mail that is no notice, is kept here. There is none."),
}
KINDS = {
    Kind.PAYOUT: "Returned payout",
    Kind.MERCHANT_DEBIT: "Returned debit of the merchant",
    Kind.CUSTOMER_PAYMENT: "Returned customer payment",
    Kind.CUSTOMER_UNAUTHORIZED: "Unauthorized customer payment",
    Kind.OPENED: "Payment held for review",
    Kind.DOCUMENTS_REQUESTED: "Documents requested",
    Kind.RELEASED: "Payment released",
    Kind.DECLINED: "Payment declined",
}
PARTS = {
    Field.AMOUNT: "Amount",
    Field.LAST4: "Last four",
    Field.RETURN_CODE: "Return code",
    Field.RESPOND_BY: "Respond by",
    Field.DOCUMENTS: "Documents",
    Field.MERCHANT_NAME: "Merchant",
    Field.PAID_ON: "Payment date",
    Field.INVOICE: "Invoice",
    "recipient": "Recipient",
    "template": "Template",
    "wording": "Template wording",
    "greeting": "Greeting",
    "note": "Note",
}
REASONS = {
    Reason.UNSURE: "Which letter is in doubt",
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
HOLDS = {
    Hold.POSSIBLE_DUPLICATE: "Possible duplicate",
    Hold.SUPERSEDED: "Overtaken by a later notice",
    Hold.FOLLOW_UP: "Follow-up to an earlier notice",
    Hold.REDRAFTED: "Drafted again: take a look",
    Hold.REOPENED: "Reopened",
    Hold.CHANGED: "Changed since it was drafted",
    Hold.NOT_DELIVERED: "Not delivered",
    Hold.BOUNCED: "The letter bounced",
}
# What this case does to an earlier one, and what a later one does to it.
RELATIONS = {
    Relation.REPEATS: ("May repeat", "May be repeated by"),
    Relation.FOLLOWS: ("Follows", "Followed by"),
    Relation.REVERSES: ("Reverses", "Reversed by"),
    Relation.CORRECTS: ("Corrects", "Corrected by"),
}
TERMS = {
    "payer_name": "Names the payer, or an account holder who is not the merchant",
    "staff_name": "Names someone at the processor",
    "payer_memo": "Is the payer's own memo",
    "risk_reasoning": "Says why the payment was doubted",
    "processor_id": "Looks like an internal id",
    "flagged_by_model": "Was flagged by the model",
}
ACTIONS = {
    Action.RECEIVED: "took the message in",
    Action.DRAFTED: "read the notice",
    Action.GUARD_HIT: "made a version that the guard stopped",
    Action.OVERRIDE: "overrode a finding",
    Action.OVERRULED: "overruled the records",
    Action.NEW_ADDRESS: "used an address that is new for the merchant",
    Action.UNCHECKED: "approved while the records could not be read",
    Action.FIXTURE_ADDED: "made a fixture of the notice",
    Action.LINKED: "linked it to an earlier case",
    Action.WITHDRAWN: "voided the approval",
    Action.VOUCHED: "vouched for the sender",
    Action.CALLED_A_NOTICE: "said that it is a notice",
    Action.EDITED: "changed the letter",
    Action.ACCEPTED: "looked, and let the letter stand",
    Action.STEPPED_IN: "stepped in",
    Action.HANDED_BACK: "handed it back",
    Action.RELEASED: "released the letter",
    Action.APPROVED: "typed the recipient and approved",
    Action.UNDONE: "undid the approval",
    Action.SENDING: "began to send",
    Action.SENT: "recorded the letter as sent",
    Action.DEFERRED: "will try again later",
    Action.NOT_DELIVERED: "recorded the letter as not delivered",
    Action.UNKNOWN: "lost track of the letter",
    Action.BOUNCED: "received a bounce",
    Action.CLOSED: "closed the case",
    Action.REOPENED: "reopened the case",
    Action.NOTED: "added a recovery note",
    Action.PURGED: "purged a notice",
    Action.PAUSED: "paused the desk",
    Action.RESUMED: "resumed the desk",
    Action.EXPORTED: "exported the audit",
    Action.SAW_DENYLIST: "viewed the denylist",
    Action.SPOT_CHECKED: "spot-checked the letter",
    Action.ROLES_SET: "set someone's roles",
    Action.INVITED: "made a password link",
}
DONE = {
    "saved": "Saved.",
    "undone": "The letter was not sent. Type the recipient again when you are ready.",
    "released": "Released. The letter can be sent now.",
    "overridden": "Your override is on record.",
    "closed": "The case is closed.",
    "noted": "Your note is on record.",
    "paused": "The desk is paused.",
    "resumed": "The desk drafts and sends again.",
    "checked": "Your check is on record.",
    "fixture": "The fixture is saved, and counts from the next notice on.",
    "signed_out": "You are signed out.",
}
