"""An entry of a NACHA file. Its values stand at fixed places, so it needs neither the rules nor a model.

The file gives the direction, but seldom whose account it was. Where it does not, the records or a person must say.
"""

from collections.abc import Iterator

import regex

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import codes_in
from noticedesk.core.candidates.names import is_house_name, same_name
from noticedesk.core.catalog import CREDITS, CUSTOMER_RETURNS, DEBITS, OWN_ACCOUNT_RETURNS, RETURNS, Field, Kind
from noticedesk.core.clauses import says
from noticedesk.core.notice import Entry, Span
from noticedesk.core.proposal import Clue, Mention, Objection, Proposal, Proposer, Question
from noticedesk.core.ranking import Rank
from noticedesk.core.reasons import OTHER_CURRENCY, Reason, Refusal
from noticedesk.core.values import LastFour, Value
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label

_LAST_FOUR = regex.compile(r"(?r)(?:[ .-]*[0-9]){4}$")
_NO_PAYMENT = Refusal(Reason.UNSUPPORTED, "The entry was a test or a reversal, and no template fits.")
_WITHDRAWN = Refusal(Reason.UNSURE, "The message around the file suggests that a return in it was withdrawn.")


def propose(question: Question, entry: Entry) -> Proposal:
    direction = Clue(CREDITS if entry.direction.text == "credit" else DEBITS, Rank.RECORD, entry.direction)
    said = _kinds_in_header(entry, question)
    name = entry.receiver if said <= OWN_ACCOUNT_RETURNS else entry.company
    is_merchant = said and name.text and not is_house_name(name.text, question.platform, question.envelope.sender)
    return Proposal(
        Proposer.FORMAT,
        clues=(direction, Clue(said, Rank.RECORD, entry.description)) if said else (direction,),
        mentions=tuple(Mention(*found, Rank.RECORD, fits=RETURNS) for found in _values(entry)),
        objections=tuple(_objections(entry, question)),
        merchant=Span.whole(name) if is_merchant else None,
    )


def _values(entry: Entry) -> Iterator[tuple[Field, Value, Span]]:
    yield from ((Field.AMOUNT, figure.money, figure.span) for figure in amounts_in(entry.amount))
    # Hyphens and spaces only lay a number out. A mask or a letter near its end leaves no four digits.
    if ending := _LAST_FOUR.search(entry.account.text):
        yield Field.LAST4, LastFour(regex.sub("[^0-9]", "", ending[0])), Span.whole(entry.account)
    yield from ((Field.RETURN_CODE, code.value, code.span) for code in codes_in(entry.code))


def _objections(entry: Entry, question: Question) -> Iterator[Objection]:
    if not set(entry.currencies.text.split()) <= {"USD"}:
        yield Objection(OTHER_CURRENCY, entry.currencies)
    if mentions("entries.no_payment", plain_label(entry.description.text)):
        yield Objection(_NO_PAYMENT, entry.description)
    for cell in question.item.context:
        if cell.is_current and (says("retracted", [cell]) or says("sent_in_error", [cell])):
            yield Objection(_WITHDRAWN, cell)


def _kinds_in_header(entry: Entry, question: Question) -> frozenset[Kind]:
    """The kinds that the batch header points to, or none if it does not say."""
    words, company = plain_label(entry.description.text), entry.company.text
    is_ours = is_house_name(company, question.platform, question.envelope.sender)
    is_own_account = same_name(company, entry.receiver.text)
    if is_ours and is_own_account:
        return frozenset()
    is_merchants_entry = bool(company) and not is_ours and not is_own_account
    if entry.direction.text == "credit":
        if mentions("entries.refund", words):
            # The platform's own refund may be of a merchant's fees, for which there is no letter.
            return frozenset({Kind.REFUND} if is_merchants_entry else ())
        return frozenset({Kind.PAYOUT} if (is_ours or is_own_account) and is_exactly("entries.payout", words) else ())
    is_consumers = is_exactly("parties.customer_class", plain(entry.entry_class.text))
    if is_ours and mentions("entries.merchant_debit", words):
        return frozenset(() if is_consumers else {Kind.MERCHANT_DEBIT})
    # The platform may debit a sole trader online, and bills its merchants as they bill their customers.
    is_customers = mentions("entries.customer", words) or (is_merchants_entry and is_consumers)
    return CUSTOMER_RETURNS if is_customers and not is_own_account else frozenset()
