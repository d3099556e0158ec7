"""What the trade's usual words say about a payment. The words themselves are in core/vocabulary/."""

from noticedesk.core.candidates.names import is_a_business, same_name
from noticedesk.core.candidates.parties import Parties
from noticedesk.core.catalog import RETURNS, Field
from noticedesk.core.notice import Span
from noticedesk.core.proposal import Proposal, Proposer, Question
from noticedesk.core.proposers.rules.accounts import account_mentions
from noticedesk.core.proposers.rules.amounts import amount_mentions
from noticedesk.core.proposers.rules.codes import code_mentions
from noticedesk.core.proposers.rules.lines import lines_of
from noticedesk.core.proposers.rules.objections import objections_to, without_those_said_missing
from noticedesk.core.proposers.rules.occurrence import occurrence_clues
from noticedesk.core.proposers.rules.requests import request_mentions
from noticedesk.core.proposers.rules.returns import return_clues
from noticedesk.core.proposers.rules.reviews import extent_by_values, review_clues


def propose(question: Question) -> Proposal:
    cells, sent_on = question.item.cells, question.envelope.sent_on
    lines = lines_of(question)
    mentions = [
        *amount_mentions(cells),
        *account_mentions(cells, question.parties, question.platform),
        *code_mentions(cells),
        *request_mentions(cells, sent_on),
    ]
    mentions = without_those_said_missing(mentions, lines)
    codes = [one for one in mentions if one.field is Field.RETURN_CODE and one.fits >= RETURNS]
    occurrence = list(occurrence_clues(lines, codes))
    # A return's own words, such as "rejected" and "held", would also pass for a review's.
    is_return = any(clue.allows <= RETURNS for clue in occurrence)
    reviews = () if is_return else (*review_clues(lines, sent_on), *extent_by_values(mentions))
    return Proposal(
        Proposer.RULES,
        clues=(*occurrence, *return_clues(lines, question.parties), *reviews),
        mentions=tuple(mentions),
        objections=tuple(objections_to(question, lines, mentions)),
        merchant=_labelled_merchant(question.parties),
    )


def _labelled_merchant(parties: Parties) -> Span | None:
    """A "client" with a person's name, or beside another name, may be the merchant's own."""
    merchant = parties.merchants[0] if parties.is_labelled and parties.merchants else None
    if merchant is None or "client" not in merchant.cell.key:
        return merchant
    others = [holder for holder in parties.holders if not same_name(holder.text, merchant.text)]
    return merchant if is_a_business(merchant.text) and not any(is_a_business(one.text) for one in others) else None
