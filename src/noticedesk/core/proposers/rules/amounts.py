"""Which amount is the payment's own."""

from enum import Enum, auto

import regex

from noticedesk.core.candidates.amounts import LARGEST_FEE, is_amount_label
from noticedesk.core.candidates.search import candidates
from noticedesk.core.catalog import PAYMENT_REVIEWS, RETURNS, Field, Kind
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span, Zone
from noticedesk.core.proposal import Mention
from noticedesk.core.proposers.rules.roles import mentions_by_role
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import (
    end_of,
    ends_with,
    is_made_of,
    mentions,
    plain,
    plain_label,
    start_of,
    starts_with,
)

_PHRASE_END = regex.compile(r"[;:] | [-–—] |, (?:and|but|so|with|plus)\b|[0-9]\.[0-9]{2}\b|\$[0-9,.]*[0-9]")
_GLOSS = regex.compile(r"\((?:[^() ]+ ){3,}[^() ]+\)")  # As in "Net (+ to the merchant, - from them)".


class _Role(Enum):
    SUPERSEDED = auto()
    OTHER = auto()  # A balance, a limit, or another payment.
    FEE = auto()
    UNSAID = auto()
    UNLIKELY = auto()  # Its sentence speaks of a balance or the like, though not right beside it.
    LOOSE = auto()  # Under a label that yields to a plainer one, such as "Gross".
    PAYMENT = auto()
    SALE = auto()
    CHARGE = auto()  # A card payment beside a review, but a fee beside a return.
    PAYOUT = auto()
    REFUND = auto()
    COLLECTED = auto()  # Fees or a shortfall, which may be what a merchant was debited for.


_NAMED = (_Role.PAYMENT, _Role.SALE, _Role.PAYOUT, _Role.REFUND)
_FITTING = {
    **dict.fromkeys(RETURNS, ({_Role.PAYMENT, _Role.SALE}, {_Role.LOOSE})),
    **dict.fromkeys(PAYMENT_REVIEWS, ({_Role.PAYMENT, _Role.SALE, _Role.CHARGE}, {_Role.LOOSE})),
    Kind.PAYOUT: ({_Role.PAYMENT, _Role.PAYOUT}, {_Role.SALE}, {_Role.LOOSE}),
    Kind.MERCHANT_DEBIT: ({_Role.PAYMENT}, {_Role.COLLECTED}, {_Role.SALE}, {_Role.LOOSE}),
    Kind.REFUND: ({_Role.PAYMENT, _Role.REFUND}, {_Role.LOOSE}),
    Kind.DECLINED: ({_Role.PAYMENT, _Role.SALE, _Role.CHARGE, _Role.REFUND}, {_Role.LOOSE}),
}
_POSSIBLE: dict[Kind, tuple[_Role, ...]] = {
    **dict.fromkeys(RETURNS, (_Role.UNSAID, _Role.UNLIKELY, _Role.COLLECTED)),
    **dict.fromkeys(PAYMENT_REVIEWS, (_Role.UNSAID, _Role.UNLIKELY, _Role.PAYOUT)),
    Kind.MERCHANT_DEBIT: (_Role.UNSAID, _Role.UNLIKELY, _Role.PAYOUT, _Role.REFUND, _Role.FEE, _Role.CHARGE),
}


def amount_mentions(cells: tuple[Cell, ...]) -> list[Mention]:
    subjects = {cell.text for cell in cells if cell.zone is Zone.SUBJECT}
    roles = [(found, _role(found.span, subjects)) for found in candidates(Field.AMOUNT, cells)]
    current = [(_cents(found), role) for found, role in roles if rank_of(found.span.cell) <= Rank.STATEMENT]
    roles = [(found, _beside_others(found, role, current)) for found, role in roles]
    return mentions_by_role(Field.AMOUNT, roles, _FITTING, _POSSIBLE)


def _cents(found: Sourced) -> int:
    return found.value.cents if isinstance(found.value, Money) else 0


def _beside_others(found: Sourced, role: _Role, amounts: list[tuple[int, _Role]]) -> _Role:
    """What the notice's other amounts show about this one."""
    cents, stated = _cents(found), {cents for cents, _ in amounts}
    if (cents, _Role.SUPERSEDED) in amounts:
        return _Role.SUPERSEDED
    if not cents and any(size and other in _NAMED for size, other in amounts):
        return _Role.OTHER  # The empty one of a debit column and a credit column.
    if role in (_Role.FEE, _Role.COLLECTED) and cents <= LARGEST_FEE and stated != {cents}:
        return _Role.OTHER
    if role is _Role.FEE and cents <= LARGEST_FEE:
        return _Role.OTHER  # It is the fee for the return. A larger one may be what the merchant was debited for.
    if role not in (_Role.UNSAID, _Role.UNLIKELY):
        return role
    fees = {fee for fee, other in amounts if other not in _NAMED and 0 < fee <= LARGEST_FEE}
    is_sum_with_fee = any(cents - fee in stated - fees for fee in fees)
    if is_sum_with_fee or (cents <= LARGEST_FEE and stated != {cents}) or (cents, _Role.OTHER) in amounts:
        return _Role.OTHER
    # A figure in prose of about the payment's size may be a rival amount, unless the notice explains the gap.
    named = [size for size, other in amounts if other in _NAMED and size]
    is_near = any(0.5 < cents / size < 2 and abs(cents - size) not in stated for size in named)
    is_in_subject = found.span.cell.zone is Zone.SUBJECT
    return _Role.PAYMENT if role is _Role.UNSAID and (is_near or is_in_subject) and not found.span.cell.label else role


def _role(span: Span, subjects: set[str]) -> _Role:
    key, before, after = plain_label(_GLOSS.sub("", span.cell.label)), plain(span.before()), plain(span.after())
    if ends_with("amounts.superseded_before", before) or starts_with("amounts.superseded_after", after):
        return _Role.SUPERSEDED
    if mentions("labels.superseded", key) or (mentions("labels.risk", key) and not is_amount_label(key)):
        return _Role.OTHER
    role = _role_in_prose(before, after)
    is_fields_value = key and not regex.search(r"[0-9]|\w+ \w+ \w+", before)
    if not is_fields_value:
        return _Role.OTHER if mentions("labels.other_amount", key) else role
    is_headline = span.cell.label in subjects and span.text == span.cell.text
    return _other(before, after) or _role_of_label(key) or (_Role.PAYMENT if is_headline else role)


def _other(before: str, after: str) -> _Role | None:
    """What the words right beside it call it, if that is not the payment."""
    words = end_of("amounts.other_before", before) or start_of("amounts.other_after", after)
    return (_Role.FEE if mentions("terms.fee", words) else _Role.OTHER) if words else None


def _role_of_label(key: str) -> _Role | None:
    if mentions("amounts.collected_label", key) and not mentions("amounts.of_the_return", key):
        return _Role.COLLECTED
    if mentions("amounts.net_payout_label", key):
        return _Role.PAYOUT if mentions("terms.payout", key) else _Role.LOOSE
    if mentions("labels.other_amount", key):
        # With nothing plainer beside it, a "Total" may well be the payment.
        is_vague = is_made_of(key, "amounts.vague_label", "labels.amount", "labels.plain_word")
        return _Role.UNSAID if is_vague else _Role.FEE if mentions("terms.fee", key) else _Role.OTHER
    if not is_amount_label(key) or not is_made_of(key, "labels.amount", "labels.plain_word"):
        return None
    return _role_of_noun(key) or (_Role.LOOSE if mentions("amounts.loose_label", key) else _Role.PAYMENT)


def _role_of_noun(words: str) -> _Role | None:
    nouns = {"refund": _Role.REFUND, "payout": _Role.PAYOUT, "charge": _Role.CHARGE, "sale": _Role.SALE}
    return next((role for noun, role in nouns.items() if mentions(f"amounts.{noun}", words)), None)


def _role_in_prose(before: str, after: str) -> _Role:
    phrase = f"{_PHRASE_END.split(before)[-1]} ~ {_PHRASE_END.split(after)[0]}"
    other = _other(before, after)
    if mentions("amounts.collected", phrase) and not (other and mentions("amounts.of_the_return", phrase)):
        return _Role.COLLECTED
    if other or mentions("amounts.other_nearby", " ".join(phrase.partition("~")[0].split()[-3:])):
        return other or _Role.OTHER
    for noun in (start_of("amounts.payment_after", after), end_of("amounts.payment_before", before)):
        if noun:
            return _role_of_noun(noun) or _Role.PAYMENT
    return _Role.UNLIKELY if mentions("amounts.other_nearby", phrase.partition("~")[0]) else _Role.UNSAID
