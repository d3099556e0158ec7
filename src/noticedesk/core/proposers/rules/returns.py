"""Whose payment came back. Each clue speaks only of returns, and leaves every other choice open."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.candidates.days import is_a_date
from noticedesk.core.candidates.names import party_label, same_name
from noticedesk.core.candidates.parties import Parties
from noticedesk.core.catalog import CREDITS, CUSTOMER_RETURNS, DEBITS, OWN_ACCOUNT_RETURNS, RETURNS, Kind
from noticedesk.core.clauses import cues
from noticedesk.core.notice import Zone
from noticedesk.core.proposal import ANY_CHOICE, Clue
from noticedesk.core.proposers.rules.lines import Line
from noticedesk.core.ranking import Rank
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, pattern, plain, starts_with

_NO_RETURN = ANY_CHOICE - RETURNS
_CUSTOMERS_ACCOUNT = RETURNS - OWN_ACCOUNT_RETURNS
_NAMED_BY = {
    "payout": frozenset({Kind.PAYOUT}),
    "merchant_debit": frozenset({Kind.MERCHANT_DEBIT}),
    "customer": CUSTOMER_RETURNS,
    "refund": frozenset({Kind.REFUND}),
}
_TRANSACTION_CODE = regex.compile(r"\b(?:(?:tran|trans|transaction) code|tc) ([0-9]{2})\b")
_NEGATIVE = regex.compile(r"(?:[-−(]|\$[-−])\$?[0-9]|.*[0-9]-$")


def return_clues(lines: list[Line], parties: Parties) -> Iterator[Clue]:
    for line in lines:
        if line.rank is Rank.RECORD:
            yield from (line.clue(kinds | _NO_RETURN) for kinds in _marks(line, lines))
        words = _without_asides(line)
        if named := _named_kinds(words):
            is_telling = line.decides and _tells_of_the_return(line, words)
            yield line.clue(named | _NO_RETURN, line.rank if is_telling else Rank.OTHER)
        elif _is_about_the_payment(line) and (hinted := _named_kinds(words, "_hint")):
            # A mere word of the customer does not say which way the money went.
            hinted |= _CUSTOMERS_ACCOUNT if hinted & CUSTOMER_RETURNS else set()
            yield line.clue(hinted | _NO_RETURN, Rank.OTHER)
    yield from _holder_clues(parties)


def _is_about_the_payment(line: Line) -> bool:
    """False for "Dear Customer", or for the heading of a report whose rows are of all kinds."""
    return line.is_own and (bool(line.key) or line.cell.zone is Zone.SUBJECT or len(line.words.split()) > 3)


def _marks(line: Line, lines: list[Line]) -> Iterator[frozenset[Kind]]:
    """The entry's own marks: credit or debit, and the entry class."""
    cell, key = line.read_as, line.key
    words = plain(cell.text)
    transaction_code = _TRANSACTION_CODE.search(words)
    is_amount = is_amount_label(key) and any(figure.money.cents for figure in amounts_in(cell))
    for side, kinds in (("parties.credit", CREDITS), ("parties.debit", DEBITS)):
        if (
            (mentions("labels.direction", key) and starts_with(side, words))
            or (mentions("labels.event", key) and is_exactly(side, words) and not words.isdigit())
            or (transaction_code and is_exactly(side, transaction_code[1]))
            or (is_amount and (starts_with(side, key) or (words[-1:].isalpha() and ends_with(side, words))))
        ):
            yield kinds
    if mentions("labels.entry_class", key) and starts_with("parties.customer_class", words):
        yield CUSTOMER_RETURNS
    # A minus sign alone says nothing, as senders use it for either direction.
    if is_amount and _NEGATIVE.match(cell.text) and any(mentions("parties.negative_debit", one.words) for one in lines):
        yield DEBITS


def _holder_clues(parties: Parties) -> Iterator[Clue]:
    for holder in parties.holders:
        if parties.is_labelled:
            is_merchant = any(same_name(holder.text, merchant.text) for merchant in parties.merchants)
            kinds = OWN_ACCOUNT_RETURNS if is_merchant else _CUSTOMERS_ACCOUNT
            # A sole trader's account may be in the owner's name, so another name is only a hint.
            yield Clue(kinds | _NO_RETURN, Rank.RECORD if is_merchant else Rank.OTHER, holder.cell)
        elif parties.platform_originated:
            yield Clue(OWN_ACCOUNT_RETURNS | _NO_RETURN, Rank.OTHER, holder.cell)
    for payer in parties.payers if parties.is_labelled else ():
        if party_label(payer.cell):
            yield Clue(_CUSTOMERS_ACCOUNT | _NO_RETURN, Rank.RECORD, payer.cell)


def _tells_of_the_return(line: Line, words: str) -> bool:
    cell = line.read_as
    if line.rank is Rank.RECORD:
        is_event = is_amount_label(line.key) or mentions("labels.event", line.key)
        return is_event and not mentions("labels.identifier", line.key) and not CODE.match(cell.text)
    return (
        cell.zone is Zone.SUBJECT
        or any(cue.is_fact for cue in cues("events.returned", words))
        or bool(amounts_in(cell) and accounts_in(cell))
    ) and not (mentions("moods.general", words) and not amounts_in(cell))


def _without_asides(line: Line) -> str:
    cell = line.read_as
    is_date_or_empty = cell.label and (not cell.text or is_a_date(cell.text))
    if party_label(cell) or mentions("labels.risk", line.key) or is_date_or_empty:
        return ""
    if line.rank is Rank.RECORD and accounts_in(cell) and not mentions("accounts.used", line.key):
        return ""  # "Deposit account" heads a field of every kind of notice.
    return pattern("parties.aside").sub("~", line.words)


@lru_cache(maxsize=4096)
def _named_kinds(words: str, strength: str = "") -> frozenset[Kind]:
    named = {
        name
        for name in _NAMED_BY
        if any(not cue.is_denied_outright for cue in cues(f"parties.{name}{strength}", words))
    }
    if "refund" in named:  # A refund is described by the customer whom it was for, and by the sale that it undoes.
        named -= {"customer", "payout"}
    return frozenset().union(*(_NAMED_BY[name] for name in named))
