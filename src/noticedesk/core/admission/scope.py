"""What noticedesk never writes about, whoever sent it. These are constants on purpose: no setting reaches them."""

from noticedesk.core.admission import scope_wording as wording
from noticedesk.core.clauses import cues_of, statement_of
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.tokens.codes import CODE
from noticedesk.core.vocabulary import mentions

CHANGE_NOTIFICATION = Refusal(
    Reason.OUT_OF_SCOPE, "This is a notification of change, not a return. Hand it to whoever keeps the bank details."
)
BANK_DETAIL_CHANGE = Refusal(
    Reason.OUT_OF_SCOPE,
    "The message is about changing bank details, which noticedesk never handles. Verify it by another channel.",
)
CHARGEBACK = Refusal(
    Reason.OUT_OF_SCOPE, "This is a chargeback or card dispute. Hand it to whoever handles disputes; it has a deadline."
)


def out_of_scope(item: Item) -> Refusal | None:
    """Footers, payer memos and quoted threads are not looked at. A report's title does not speak for each row."""
    own = [cell for cell in item.cells if cell.is_current]
    around = [cell for cell in item.context if cell.is_current]
    has_code = any(CODE.search(cell.text) for cell in own)
    if any(_is_change_notification(cell, has_code) for cell in own):
        return CHANGE_NOTIFICATION
    if any(_changes_bank_details(cell, has_code or item.is_row) for cell in own + around):
        return BANK_DETAIL_CHANGE
    # Some processors call an ACH return a dispute, so a return code settles the rail unless a card is named too.
    if any(_is_dispute(cell, has_code) for cell in (own if has_code else own + around)):
        return CHARGEBACK
    return None


def _is_change_notification(cell: Cell, has_code: bool) -> bool:
    statement = statement_of(cell)
    if wording.CHANGE_CODE.search(cell.text) and not mentions("labels.identifier", cell.key):
        return True
    return not has_code and any(cue.is_asserted for cue in cues_of(wording.CHANGE_WORDS, statement))


def _changes_bank_details(cell: Cell, is_return: bool) -> bool:
    statement = statement_of(cell)
    if wording.NEW_DETAILS.search(statement):
        return True
    if mentions("labels.risk", cell.key) or "R12" in cell.text:  # Its very title is "account moved to another bank".
        return False
    if any(cue.is_fact for cue in cues_of(wording.REQUESTED_CHANGE, statement)):
        return True
    return not is_return and any(
        cue.is_asserted and (cell.zone is Zone.SUBJECT or not cue.is_open)
        for cue in cues_of(wording.ANY_CHANGE, statement)
    )


def _is_dispute(cell: Cell, has_code: bool) -> bool:
    statement = statement_of(cell)
    if mentions("labels.risk", cell.key) or (has_code and not wording.CARD.search(statement)):
        return False
    return any(
        cue.is_asserted and not wording.DISPUTE_IN_GENERAL.match(cue.before)
        for cue in cues_of(wording.DISPUTE, statement)
    )
