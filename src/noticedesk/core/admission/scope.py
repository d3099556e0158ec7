"""What noticedesk never writes about, whoever sent it. These are constants on purpose: no setting reaches them."""

import regex

from noticedesk.core.admission import scope_wording as wording
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import CODE, bare_codes_in, codes_in
from noticedesk.core.clauses import cues_of, says, statement_of
from noticedesk.core.event import OutOfScope
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.return_codes import DRAFTABLE
from noticedesk.core.vocabulary import mentions, plain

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
PROOF_REQUEST = Refusal(
    Reason.OUT_OF_SCOPE, "A bank asks for proof of authorization. Hand that to whoever can get it from the merchant."
)
_OF_EVENTS: dict[OutOfScope | None, Refusal] = {
    OutOfScope.NOTIFICATION_OF_CHANGE: CHANGE_NOTIFICATION,
    OutOfScope.BANK_CHANGE: BANK_DETAIL_CHANGE,
    OutOfScope.CHARGEBACK: CHARGEBACK,
    OutOfScope.PROOF_REQUEST: PROOF_REQUEST,
}


def out_of_scope(item: Item) -> Refusal | None:
    """Footers, payer memos and quoted threads are not looked at. A report's title does not speak for each row."""
    if item.event:
        return _OF_EVENTS.get(item.event.out_of_scope)
    own = [cell for cell in item.cells if cell.is_current]
    around = [cell for cell in item.context if cell.is_current]
    stated = [cell for cell in own if rank_of(cell) < Rank.OTHER]
    has_code = any(CODE.search(cell.text) or _has_bare_code(cell) for cell in stated)
    # A return may mention an earlier notification of change that nobody acted on.
    came_back = any(CODE.search(cell.text) and says("returned", [cell]) for cell in stated)
    if not came_back and any(_is_change_notification(cell, has_code) for cell in stated):
        return CHANGE_NOTIFICATION
    # A return often advises that the account be mended. Only a request, or new details, make that a change.
    is_return = has_code or item.is_row or any(map(codes_in, stated)) or says("returned", stated)
    if any(_changes_bank_details(cell, is_return) for cell in own + around):
        return BANK_DETAIL_CHANGE
    # A return that also asks for proof is still a return, unless the request is what the message is headed with.
    has_reason = has_code or any(map(codes_in, own))
    if (not has_reason or any(_asks_for_proof(cell) for cell in own if _is_heading(cell))) and asks_for_proof(item):
        return PROOF_REQUEST
    if _is_ach(stated, around, has_code):
        return None
    # Of the text around a row, only the report's title can make the row a dispute.
    speaking = stated + [cell for cell in around if _is_heading(cell)]
    return CHARGEBACK if any(map(_is_dispute, speaking)) else None


def _has_bare_code(cell: Cell) -> bool:
    return mentions("labels.reason", cell.key) and any(code.value in DRAFTABLE for code in bare_codes_in(cell))


def asks_for_proof(item: Item) -> bool:
    """Whether a bank asks for a debit's authorization. A review that lists it among its documents does not count."""
    cells = [cell for cell in item.all_cells if cell.is_current]
    asking = [cell for cell in cells if _asks_for_proof(cell)]
    if not asking:
        return False
    words, is_headed = " ".join(map(statement_of, cells)), any(map(_is_heading, asking))
    if wording.RECEIVING_BANK.search(words):
        return is_headed or not says("held", cells)
    return (is_headed or bool(wording.ACH.search(words))) and not (says("held", cells) or wording.REVIEW.search(words))


def is_about_a_bank_payment(item: Item) -> bool:
    """Cards fail for `insufficient_funds` too, so a reason in words needs other signs that the rail is ACH."""
    words = " ".join(statement_of(cell) for cell in item.all_cells if cell.is_current and cell.text)
    return not wording.CARD.search(words) and bool(
        wording.BANK_PAYMENT.search(words) or mentions("terms.payout", words)
    )


def _asks_for_proof(cell: Cell) -> bool:
    return any(cue.is_asserted for cue in cues_of(wording.PROOF_REQUEST, statement_of(cell)))


def _is_heading(cell: Cell) -> bool:
    return cell.zone is Zone.SUBJECT or mentions("labels.event", cell.key)


def _is_ach(cells: list[Cell], around: list[Cell], has_code: bool) -> bool:
    """Some processors call an ACH return a dispute, and some card networks have reason codes that start with R."""

    def names(rail: regex.Pattern[str], some: list[Cell]) -> bool:
        return any(cue.is_asserted and not cue.in_question for cell in some for cue in cues_of(rail, plain(cell.text)))

    if names(wording.CARD, [cell for cell in cells if not mentions("labels.risk", cell.key)]):
        return has_code and names(wording.ACH, cells)
    return has_code or (names(wording.ACH, cells + around) and any(map(codes_in, cells)))  # Words could be a card's.


def _is_change_notification(cell: Cell, has_code: bool) -> bool:
    statement = statement_of(cell)
    if wording.CHANGE_CODE.search(cell.text) and not mentions("labels.identifier", cell.key):
        return True
    return not has_code and any(cue.is_asserted for cue in cues_of(wording.CHANGE_WORDS, statement))


def _changes_bank_details(cell: Cell, is_return: bool) -> bool:
    statement = statement_of(cell)
    if wording.NEW_DETAILS.search(statement) or (not is_return and wording.NEW_ACCOUNT.search(statement)):
        return True
    if mentions("labels.risk", cell.key) or "R12" in cell.text:  # Its very title is "account moved to another bank".
        return False
    if any(cue.is_fact for cue in cues_of(wording.REQUESTED_CHANGE, statement)):
        return True
    if not is_return and any(cue.is_fact for cue in cues_of(wording.REPORTED_CHANGE, statement)):
        return True
    return not is_return and any(
        cue.is_asserted and (cell.zone is Zone.SUBJECT or not cue.is_open)
        for cue in cues_of(wording.ANY_CHANGE, statement)
    )


def _is_dispute(cell: Cell) -> bool:
    """Only a dispute that has happened counts, because boilerplate often mentions disputes."""
    statement = statement_of(cell)
    is_told = cell.label or cell.zone is Zone.SUBJECT or len(statement.split()) < 8 or amounts_in(cell)
    if mentions("labels.risk", cell.key) or not (
        is_told or mentions("moods.past_tense", statement) or "disputes " in statement or "disputing" in statement
    ):
        return False
    return any(
        cue.is_asserted and not wording.DISPUTE_IN_GENERAL.match(cue.before)
        for cue in cues_of(wording.DISPUTE, statement)
    )
