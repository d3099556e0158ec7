"""The keys by which related cases find each other in the index, so that no other case has to be opened.

Every pair that `relations` would link must share a key here. A payment's values are keyed together, as a thousand
payments may share an amount, or a merchant, and have nothing to do with each other.
"""

from collections.abc import Iterable
from itertools import product

from noticedesk.core.candidates.names import name_stem
from noticedesk.core.cases.name_matching import name_keys, text_keys, words_of
from noticedesk.core.cases.payment import Payment
from noticedesk.core.catalog import Field

Key = tuple[str, ...]  # What sort of value it is, then the value.

HAS_PAYER: Key = ("payer",)
IS_COMPLETE: Key = ("complete",)  # It tells of a payment in full, and is no correction.
HAS_OWN_VALUES: Key = ("own values",)
_ANY, _UNKNOWN = "*", "?"
_MERCHANT_LETTERS = 5


def stored_keys(payment: Payment) -> set[Key]:
    keys = _under("mentions", _mentioned(payment)) if is_loose(payment) else set()
    keys |= _under("mentions", _replied_to(payment))
    keys |= by_reference(payment)
    if not (payment.may_have_a_letter or payment.amounts):
        return keys
    last_fours = (*(payment.last_fours or [_UNKNOWN]), _ANY)
    merchants = (_merchant(payment) or _UNKNOWN, _ANY)
    keys |= _payments(payment.amounts, last_fours, merchants) | _payments([_ANY], last_fours, merchants[:1])
    keys |= {identical(payment), wording(payment), *id_series(payment), *payer_words(payment)}
    keys |= {HAS_PAYER} if payment.payers else set()
    keys |= set() if payment.is_follow_up else {IS_COMPLETE}
    keys |= {HAS_OWN_VALUES} if own_values(payment) else set()
    if payment.may_have_a_letter:
        keys |= _under("has", _described(payment))
    if payment.may_be_an_account_review:
        keys |= {("account review", _merchant(payment) or _UNKNOWN), ("account review", _ANY)}
    return keys


def is_loose(payment: Payment) -> bool:
    """Whether any one name or value in it may be what ties it to a case."""
    own = payment.identifiers
    return not payment.is_complete if own.is_row else payment.is_follow_up or not own.is_labelled


def by_reference(payment: Payment) -> set[Key]:
    event_id = payment.identifiers.event_id
    return set(map(reference, payment.references)) | ({("event", event_id)} if event_id else set())


def reference(text: str) -> Key:
    return ("payment id", text.casefold())


def identical(payment: Payment) -> Key:
    """Shared by two rows of one report only if nothing tells them apart."""
    own = payment.identifiers
    ids = sorted(text for series in own.payment_ids.values() for text in series)
    values = (payment.value(name) or "" for name in (Field.AMOUNT, Field.LAST4))
    return ("identical", *values, *words_of(" ".join([own.merchant or "", *payment.payers])), *ids)


def same_values(payment: Payment) -> set[Key]:
    """Finds those with its amount whose account and merchant are the same, or are not given."""
    merchant = _merchant(payment)
    last_fours = (*payment.last_fours, _UNKNOWN) if payment.last_fours else (_ANY,)
    return _payments(payment.amounts, last_fours, (merchant, _UNKNOWN) if merchant else (_ANY,))


def same_account(payment: Payment) -> set[Key]:
    return _payments([_ANY], payment.last_fours, [_merchant(payment) or _UNKNOWN])


def one_value_apart(payment: Payment) -> set[Key]:
    keys = same_account(payment) | _payments(payment.amounts, payment.last_fours, [_ANY])
    if merchant := _merchant(payment):
        keys |= _payments(payment.amounts, [_ANY], [merchant])
        keys |= _payments([_ANY], [_UNKNOWN if payment.last_fours else _ANY], [merchant])
    return keys


def own_values(payment: Payment) -> set[Key]:
    """For a complete notice of an account. Two that share none of these are tied only by an id or a thread."""
    is_of_an_account = payment.amounts and payment.last_fours and not payment.may_be_an_account_review
    is_complete = payment.may_have_a_letter and not payment.is_follow_up
    return _under("has", _values(payment)) if is_of_an_account and is_complete else set()


def in_its_thread(payment: Payment) -> set[Key]:
    return _under("has", _replied_to(payment))


def mentioned_by(payment: Payment) -> set[Key]:
    """Finds the cases that this message may be about."""
    keys = _under("has", _mentioned(payment))
    if payment.may_be_an_account_review:
        merchant = _merchant(payment)
        keys |= {("account review", value) for value in ((merchant, _UNKNOWN) if merchant else (_ANY,))}
    if payment.evidence.is_correction and payment.points_nowhere and (day := payment.evidence.sent_on):
        days = (day.toordinal(), day.toordinal() - 1)
        keys |= {("has", "day", str(each)) for each in days}
    return keys


def mentioning(payment: Payment) -> set[Key]:
    """Finds the messages that may be about this case, and were filed before it."""
    return _under("mentions", _described(payment))


def answering(payment: Payment) -> set[Key]:
    """Finds those of them that are in its thread."""
    return _under("mentions", _thread(payment))


def wording(payment: Payment) -> Key:
    return ("wording", payment.identifiers.wording)


def id_series(payment: Payment) -> set[Key]:
    return {("id series", series) for series in payment.identifiers.payment_ids}


def payer_words(payment: Payment) -> set[Key]:
    """Two names that share none of these are two people's."""
    return {("payer", word[:3]) for name in payment.payers for word in words_of(name) if len(word) > 2}


def _described(payment: Payment) -> set[Key]:
    own, day = payment.identifiers, payment.evidence.sent_on
    names = (
        key for name in filter(None, (own.merchant, *own.merchant_guesses, *payment.payers)) for key in name_keys(name)
    )
    keys = _values(payment) | {("name", key) for key in names} | {("merchant id", text) for text in own.merchant_ids}
    if own.merchant is None:  # Its name may stand in a sentence, and not have been picked out.
        keys |= {("words", key) for key in text_keys(payment.text)}
    return keys | _thread(payment) | ({("day", str(day.toordinal()))} if day else set())


def _thread(payment: Payment) -> set[Key]:
    own = payment.identifiers
    return {("message", own.message_id), ("subject", payment.subject), *(("root", each) for each in own.thread)}


def _mentioned(payment: Payment) -> set[Key]:
    keys = _values(payment) | {("name", key) for key in text_keys(payment.text)}
    keys |= {("words", key) for name in payment.identifiers.merchant_guesses for key in name_keys(name)}
    return keys | {("merchant id", text) for text in payment.evidence.ids}


def _replied_to(payment: Payment) -> set[Key]:
    """A report's rows are tied one to one, by their values."""
    own = payment.identifiers
    sorts = () if own.is_row else ("message", "root") if payment.is_follow_up else ("message",)
    return {*product(sorts, own.thread), *([("subject", payment.subject)] if payment.replies_by_subject else [])}


def _values(payment: Payment) -> set[Key]:
    return {*product(["amount"], payment.amounts), *product(["last4"], payment.last_fours)}


def _payments(amounts: Iterable[str], last_fours: Iterable[str], merchants: Iterable[str]) -> set[Key]:
    return set(product(["payment"], amounts, last_fours, merchants))


def _merchant(payment: Payment) -> str:
    """The start of the name, which survives its being shortened."""
    return name_stem(payment.identifiers.merchant or "")[:_MERCHANT_LETTERS]


def _under(side: str, keys: Iterable[Key]) -> set[Key]:
    return {(side, *key) for key in keys}
