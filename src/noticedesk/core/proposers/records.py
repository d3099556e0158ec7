"""What the team's own records say of a payment: its type, and the record with its reference."""

import regex

from noticedesk.core.candidates.names import same_name
from noticedesk.core.candidates.references import Reference, references_of
from noticedesk.core.candidates.search import candidates
from noticedesk.core.catalog import CUSTOMER_RETURNS, PAYMENT_REVIEWS, Field, Kind
from noticedesk.core.ledger.contradictions import contradiction, mentioned_in
from noticedesk.core.ledger.records import Ledger, Record
from noticedesk.core.proposal import Clue, Proposal, Proposer, Question, ReferencedRecord
from noticedesk.core.ranking import Rank

_REFERENCE = regex.compile(r"\w[\w-]{4,}")
_MOST_PAIRS = 100


def propose(question: Question, ledger: Ledger) -> Proposal:
    kinds = None if question.item.event else _kinds(question, ledger)  # An event says whose account it was.
    clues = (Clue(kinds, Rank.OTHER),) if kinds else ()
    return Proposal(Proposer.RECORDS, clues=clues, referenced=_referenced(question, ledger))


def _referenced(question: Question, ledger: Ledger) -> ReferencedRecord | None:
    found = [(one, record) for one in references_of(question.item) for record in ledger.with_reference(one.text)]
    if not found:
        return None
    reference, record = found[0]
    cells = [cell for cell in question.item.cells if cell.may_give_values]
    if len({other for _, other in found}) > 1 or len(ledger.with_reference(reference.text)) > 1:
        obstacle = "it is not the only one"
    elif record.reference != reference.text:
        obstacle = "it has the reference in other capitals"
    elif reference.text in question.shared_ids:
        obstacle = "several payments in the message have that reference"
    else:
        obstacle = contradiction(ledger, record, cells, question.parties, question.envelope.sent_on)
    fits = _fits(reference, record)
    return ReferencedRecord(
        ledger.name, record, reference.span, reference.is_labelled, fits, mentioned_in(cells), obstacle
    )


def _fits(reference: Reference, record: Record) -> frozenset[Kind]:
    """A record's type outranks the words before the reference. Only a customer's payment is reviewed."""
    if not record.kinds:
        return reference.kinds
    return record.kinds | PAYMENT_REVIEWS if record.kinds == CUSTOMER_RETURNS else record.kinds


def _kinds(question: Question, ledger: Ledger) -> frozenset[Kind]:
    """It only breaks a tie. A record that contradicts the letter holds the case later, with both in view."""
    cells, parties = question.item.cells, question.parties
    amounts = {str(found.value) for found in candidates(Field.AMOUNT, cells)}
    accounts = {str(found.value) for found in candidates(Field.LAST4, cells)}
    if len(amounts) * len(accounts) > _MOST_PAIRS:
        return frozenset()
    references = [word for cell in cells if cell.may_give_values for word in _REFERENCE.findall(cell.text)]
    merchant = parties.merchants[0].text if parties.is_labelled and parties.merchants else ""
    payments = {
        record
        for amount in amounts
        for last4 in accounts or {""}
        for record in ledger.payments(references, merchant, amount, last4)
        if record.amount == amount and record.last4 in (last4, "")
    }
    verdicts = {(record.owner, record.kinds) for record in payments}
    if len(verdicts) != 1 or (merchant and not any(same_name(record.merchant, merchant) for record in payments)):
        return frozenset()
    return verdicts.pop()[1]
