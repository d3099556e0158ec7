"""The state that a case moves to after its letter has changed."""

from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.states import State
from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import Tier
from noticedesk.core.reasons import HELD_BY_GUARD, Reason
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import cases_in_letter, move, withdraw
from noticedesk.store.restores import may_have_been_sent
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Transaction


def advance(tx: Transaction, case: Case, version: Version) -> None:
    """Apart from a release, the only way to `ready`, so a sensitive letter never gets there by itself."""
    withdraw(tx, case)
    if not case.hold and may_have_been_sent(tx, case):  # Asked here, so that no other hold can take its place for good.
        case.hold = Hold.MAY_HAVE_BEEN_SENT
    if version.is_cleared:
        case.reason, case.explanation = None, ""
    elif version.letter and version.check and version.is_do_not_contact:
        why = f"This merchant is marked do-not-contact in the {version.check.source}."
        case.reason, case.explanation = Reason.RECORD, why
    elif version.letter and version.check and version.has_lost_its_record and not version.open_findings:
        why = f"The letter has a value from a record that has since changed or gone from the {version.check.source}."
        case.reason, case.explanation = Reason.RECORD, why
    elif version.letter and version.check and not version.open_findings:
        case.reason, case.explanation = Reason.RECORD, f"The letter contradicts the {version.check.source}."
    elif version.letter:
        case.reason, case.explanation = HELD_BY_GUARD.reason, HELD_BY_GUARD.explanation
    if version.is_cleared and not case.hold:
        move(tx, case, State.NEEDS_SUPERVISOR if version.tier is Tier.SENSITIVE else State.READY)


def undo_approval(tx: Transaction, case: Case) -> None:
    """Back to `ready`, with the rest of its grouped letter."""
    for each in cases_in_letter(tx, case):
        each.explanation = ""  # It may say why the mail server deferred the letter.
    record(tx, Action.UNDONE, case, approval=case.approval_id)
    move(tx, case, State.READY)
