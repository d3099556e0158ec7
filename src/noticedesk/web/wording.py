"""What the pages call things."""

from typing import NamedTuple

from noticedesk.core.cases.claims import MatchStatus
from noticedesk.core.cases.relations import Relation
from noticedesk.core.cases.states import Lane, State
from noticedesk.core.guard.findings import Rule
from noticedesk.core.proposal import Proposer
from noticedesk.services.compliance import audit_checks
from noticedesk.services.compliance.guard_counts import RECORDS
from noticedesk.services.compliance.guard_hits import HitOutcome
from noticedesk.services.queries.queue import View
from noticedesk.services.queries.sends import Progress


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
# Each completes "The letter ...".
PROGRESS = {
    Progress.WAITING: Status("◔", "is waiting to go", "info"),
    Progress.PAUSED: Status("‖", "waits until the desk is resumed", "warn"),
    Progress.DEFERRED: Status("◔", "was deferred by the mail server, and will be tried again", "warn"),
    Progress.SENDING: Status("◑", "is being sent", "info"),
    Progress.SENT: Status("➤", "was sent", "good"),
    Progress.UNDONE: Status("■", "is no longer waiting to go", "plain"),
    Progress.STOPPED: Status("!", "was stopped, and needs a person", "bad"),
    Progress.NOT_DELIVERED: Status("✕", "was not delivered: the mail server did not take it", "bad"),
    Progress.BOUNCED: Status("↩", "bounced", "bad"),
    Progress.UNKNOWN: Status("?", "may or may not have gone", "bad"),
}
MATCH_STATUSES = {
    MatchStatus.MATCHES: Status("✓", "Matches", "good"),
    MatchStatus.CONTRADICTS: Status("✕", "Contradicts", "bad"),
    MatchStatus.ABSENT: Status("○", "Absent from", "plain"),
    MatchStatus.UNCHECKED: Status("?", "Unchecked against", "warn"),
    MatchStatus.SUPPLIED: Status("→", "Taken from", "info"),
}
LANES = {
    Lane.READY: ("Ready", "No letter is waiting to be sent."),
    Lane.PERSON: ("Needs a person", "Nothing needs a person."),
    Lane.SUPERVISOR: ("Waiting for a supervisor", "Nothing is waiting for a supervisor."),
    Lane.WAITING: ("Waiting for the merchant", "No letter is waiting for an answer."),
    Lane.SENT: ("Sent", "No letter has been sent yet."),
    Lane.CLOSED: ("Closed", "No case has been closed yet."),
    Lane.REFUSED: ("Refused", "Nothing was refused. Mail from unlisted senders and other stray mail is kept here."),
}
VIEWS = {
    View.MINE: ("Mine", "No case is assigned to you."),
    View.SNOOZED: ("Snoozed", "No case is snoozed."),
}
# What this case does to an earlier one, and what a later one does to it.
RELATIONS = {
    Relation.REPEATS: ("May repeat", "May be repeated by"),
    Relation.FOLLOWS: ("Follows", "Followed by"),
    Relation.REVERSES: ("Reverses", "Reversed by"),
    Relation.CORRECTS: ("Corrects", "Corrected by"),
    Relation.MENTIONS: ("May be about", "May be changed by"),
}
PROPOSERS: dict[str, str] = {
    Proposer.PROFILE: "the sender's profile",
    Proposer.FORMAT: "the notice's format",
    Proposer.RULES: "the rules",
    Proposer.MODEL: "the model",
    Proposer.RECORDS: "your records",
}
RULES = {rule.number: f"{rule.number} {rule.title}" for rule in Rule} | {RECORDS: "Your records"}
OUTCOMES = {
    HitOutcome.WAITING: Status("!", "Still stopped", "warn"),
    HitOutcome.REWORDED: Status("✓", "Removed from the letter", "good"),
    HitOutcome.OVERRIDDEN: Status("◔", "Overridden, not yet sent", "special"),
    HitOutcome.SENT: Status("➤", "Overridden and sent", "bad"),
    HitOutcome.CLOSED: Status("■", "Closed without a letter", "plain"),
    HitOutcome.LIFTED: Status("○", "The guard no longer objects", "plain"),
    HitOutcome.ALTERED: Status("✕", "Its record was altered", "bad"),
}
OUTCOME_WORDS = {outcome: status.word for outcome, status in OUTCOMES.items()}
TERMS = {
    "payer_name": "Names the payer, or an account holder who is not the merchant",
    "staff_name": "Names someone at the processor",
    "payer_memo": "Is the payer's own memo",
    "risk_reasoning": "Says why the payment was doubted",
    "processor_id": "Looks like an internal id",
    "withheld_by_source": "Is a term that the event asks to have withheld",
    "flagged_by_model": "Was flagged by the model",
}
AUDIT_BROKEN = audit_checks.EXPLANATION  # The compliance pages say more in its place.
INTERRUPTED = "What you typed is back on this page, except any recipient. Check it, and press the button again."
DONE = {
    "saved": "Saved.",
    "undone": "The letter was not sent. Type the recipient again when you are ready.",
    "released": "Released. The letter can be sent now.",
    "released_several": "Released. Those letters can be sent now.",
    "overridden": "Your override is on record.",
    "closed": "The case is closed.",
    "noted": "Your note is on record.",
    "reply_read": "The reply is marked as read.",
    "wait_ended": "The case is no longer waiting for the merchant.",
    "commented": "Your comment is added.",
    "woken": "The case is back in its lane.",
    "paused": "The desk is paused.",
    "resumed": "The desk drafts and sends again.",
    "term_added": "The term is on the denylist.",
    "term_removed": "The term is removed. Any letter that it alone stopped can be approved again.",
    "fault_found": "The fault is on record, and the case is with the supervisors.",
    "fault_resolved": "What was done about the fault is on record.",
    "checked": "Your check is on record.",
    "verified": "Everything was checked, and verifies.",
    "rechecked": "The messages whose senders now pass are being drafted.",
    "fetched": "The message was fetched.",
    "records_read": "The records were read again.",
    "rows_drafted": "The rows are drafted. Each waits in the queue for its recipient, a supervisor or a review.",
    "fixture": "The fixture is saved. Any waiting case that it changes is being read again.",
    "fixture_removed": "The fixture is removed. Any waiting case that this changes is being read again.",
    "mail_deleted": "The uploaded mail is deleted.",
    "added_for_provider": (
        "Added. They can sign in through your organisation. If it does not verify addresses, as Microsoft Entra does "
        "not, make them a password link to begin from."
    ),
    "removed": "They no longer work at this desk.",
    "removed_and_stopped": "They no longer work at this desk, and their letters are back in the Ready lane.",
    "token_revoked": "The token is revoked.",
    "signed_out": "You are signed out.",
}
