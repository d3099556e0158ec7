"""What one case says of its payment, and how that compares with what an earlier case said."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import regex

from noticedesk.core.candidates.names import same_name
from noticedesk.core.cases.evidence import Evidence, Identifiers
from noticedesk.core.cases.merchants import processor_of
from noticedesk.core.cases.name_matching import is_named, is_same_person, words_of
from noticedesk.core.cases.version import Origin, Version
from noticedesk.core.catalog import ACCOUNT_REVIEWS, KINDS, OWN_ACCOUNT_RETURNS, RETURNS, Field, Kind
from noticedesk.core.notice import is_reply
from noticedesk.core.values import ReturnCode

_STATED = (Origin.NOTICE, Origin.PERSON)
_SUBJECT_TAGS = regex.compile(r"(?i)^(?:\s*(?:(?:re|fwd?) ?:|\[[^\]]{0,40}\]))*\s*")


@dataclass(frozen=True)
class Payment:
    version: Version
    evidence: Evidence

    @property
    def identifiers(self) -> Identifiers:
        return self.evidence.identifiers

    @property
    def kind(self) -> Kind | None:
        return self.version.kind

    @property
    def stage(self) -> int | None:
        return KINDS[self.kind].stage if self.kind else None

    @property
    def is_return(self) -> bool | None:
        """None while it could be a return or a review."""
        if self.kind:
            return self.kind in RETURNS
        return True if self.value(Field.RETURN_CODE) else None

    @property
    def is_complete(self) -> bool:
        """The message itself tells of a payment in full, where a follow-up only points at one."""
        if self.identifiers.is_row:
            return bool(self.amounts)
        if self.identifiers.event_id:  # It names its payment, whichever values its source leaves out.
            return bool(self.amounts or self.references)
        of_a_return = {Field.AMOUNT, Field.LAST4, Field.RETURN_CODE} - self.version.omits
        needed = {Field.AMOUNT} if self.is_return is False else of_a_return
        return needed <= self.evidence.found.keys()

    @property
    def is_follow_up(self) -> bool:
        return self.evidence.is_correction or not self.is_complete

    @property
    def amounts(self) -> set[str]:
        return self._values(Field.AMOUNT, self.identifiers.amounts)

    @property
    def last_fours(self) -> set[str]:
        return self._values(Field.LAST4, self.identifiers.last_fours)

    @property
    def payers(self) -> tuple[str, ...]:
        """A merchant's own account goes by the owner's name in one notice and the firm's in the next."""
        return () if self.kind in OWN_ACCOUNT_RETURNS else self.identifiers.payers

    @property
    def references(self) -> set[str]:
        return {text.casefold() for text in self.identifiers.references}

    @property
    def subject(self) -> str:
        """As it stays through a thread."""
        return _SUBJECT_TAGS.sub("", self.evidence.subject).casefold()

    @property
    def replies_by_subject(self) -> bool:
        """Some ticket systems and gateways drop the headers that make a thread."""
        return self.identifiers.is_free_text and not self.identifiers.thread and is_reply(self.evidence.subject)

    @cached_property
    def text(self) -> str:
        if self.identifiers.is_free_text:
            return "\n".join((self.evidence.subject, *self.evidence.lines))
        return self.identifiers.merchant or ""

    @property
    def points_nowhere(self) -> bool:
        """Whether it names no payment, merchant or thread, as "Please disregard our last email" names none."""
        own = self.identifiers
        has_values = self.version.facts or self.amounts or self.last_fours or own.payment_ids or own.payers
        return own.is_free_text and not (has_values or own.merchant_guesses or own.thread or self.replies_by_subject)

    @property
    def is_about_a_payment(self) -> bool:
        """A statement or a newsletter may well mention the same amount, but it is about no payment."""
        has_a_kind = self.kind is not None or bool(self.evidence.candidates)
        return bool(self.version.facts or self.evidence.is_correction or (has_a_kind and self.evidence.references))

    @property
    def may_be_an_account_review(self) -> bool:
        """Before its letter is chosen, it may be one if that is offered, or if it takes back something unnamed."""
        if self.kind:
            return self.version.is_account_review
        is_offered = not ACCOUNT_REVIEWS.isdisjoint(self.evidence.candidates)
        return is_offered or (self.evidence.is_correction and not self.version.facts)

    @property
    def may_have_a_letter(self) -> bool:
        has_one_in_view = self.kind is not None or bool(self.evidence.candidates)
        return has_one_in_view or self.is_about_a_payment

    def value(self, name: Field) -> str | None:
        return fact.value if (fact := self.version.facts.get(name)) else None

    def _values(self, name: Field, mentioned: tuple[str, ...]) -> set[str]:
        """Those by which it may name a payment. A correction gives the old value beside the new."""
        own = self.value(name)
        is_plain = own and not self.evidence.is_correction and (self.identifiers.is_labelled or name is Field.LAST4)
        return {*(() if is_plain else mentioned), *filter(None, [own])}


class Comparison:
    """Each value is True where the two agree, False where they differ, and None where either does not say."""

    def __init__(self, later: Payment, earlier: Payment) -> None:
        self.later, self.earlier = later, earlier
        self.amount = _overlap(later.amounts, earlier.amounts)
        self.last4 = _overlap(later.last_fours, earlier.last_fours)
        self.id = self._compare_ids()
        self.merchant = self._compare_merchants()
        self.payer = self._compare_payers()

    @property
    def differences(self) -> int:
        return [self.id, self.merchant, self.payer, self.amount, self.last4].count(False)

    @property
    def has_a_value_in_common(self) -> bool:
        return True in (self.payer, self.amount, self.last4)

    @property
    def is_tied_by_more_than_a_name(self) -> bool:
        return bool(self.id or self.is_in_thread or self.has_a_value_in_common)

    @property
    def is_same_event(self) -> bool:
        """One id from one source. What was posted differs, or it would have made no second case."""
        return "" != self.later.identifiers.event_id == self.earlier.identifiers.event_id

    @property
    def is_reply(self) -> bool:
        return self.earlier.identifiers.message_id in self.later.identifiers.thread

    @property
    def is_in_thread(self) -> bool:
        """Some senders put all their notices in one thread, so a shared root counts only for a follow-up."""
        later, earlier = self.later, self.earlier
        shares_a_root = later.is_follow_up and _overlap(set(later.identifiers.thread), set(earlier.identifiers.thread))
        by_subject = later.replies_by_subject and later.subject and later.subject == earlier.subject
        return bool(self.is_reply or shares_a_root or by_subject)

    @property
    def is_from_elsewhere(self) -> bool:
        """From another processor. One writes from several addresses and subdomains."""
        senders = (each.evidence.sender for each in (self.later, self.earlier))
        return len({processor_of(sender) for sender in senders if sender}) > 1

    @property
    def has_same_wording(self) -> bool:
        return self.later.identifiers.wording == self.earlier.identifiers.wording

    @property
    def changed(self) -> set[Field]:
        """The values that the two give differently, other than those that the desk counted or merely added."""
        later, earlier = (
            {name: fact.value for name, fact in each.version.facts.items() if fact.origin in _STATED or fact.record}
            for each in (self.later, self.earlier)
        )
        return {
            name
            for name in later.keys() & earlier.keys()
            if _meaning(name, later[name]) != _meaning(name, earlier[name])
        }

    @property
    def is_next_stage(self) -> bool:
        return (self.later.stage or 0) > (self.earlier.stage or 0) > 0

    @property
    def is_of_another_sort(self) -> bool:
        """A return and a review, or a refund and the payment that it gives back, which often has all its values."""
        kinds = {self.later.kind, self.earlier.kind} - {None}
        is_one_a_refund = len(kinds) == 2 and Kind.REFUND in kinds
        return is_one_a_refund or {self.later.is_return, self.earlier.is_return} == {True, False}

    @property
    def _are_events_of_one_source(self) -> bool:
        return self.later.evidence.is_of_an_event and self.later.evidence.sender == self.earlier.evidence.sender

    def _compare_ids(self) -> bool | None:
        own, theirs = self.later.identifiers.payment_ids, self.earlier.identifiers.payment_ids
        if self._are_events_of_one_source:
            # The first is the payment's own. Stripe's retry is another charge, under the same payment intent.
            firsts = {
                text.casefold() for each in (self.later, self.earlier) for text in each.identifiers.references[:1]
            }
            if len(firsts) == 2 and any(
                firsts <= {*own[series], *theirs[series]} for series in own.keys() & theirs.keys()
            ):
                return False
        by_series = [_overlap(set(own[series]), set(theirs[series])) for series in own.keys() & theirs.keys()]
        return any(by_series) if by_series else _overlap(self.later.references, self.earlier.references) or None

    def _compare_merchants(self) -> bool | None:
        later, own, theirs = self.later, self.later.identifiers.merchant, self.earlier.identifiers.merchant
        by_id = _overlap(set(later.identifiers.merchant_ids), set(self.earlier.identifiers.merchant_ids))
        if self._are_events_of_one_source and by_id is False:  # Two of its merchants may have one name.
            return False
        if own and theirs and (same_name(own, theirs) or is_named(own, theirs)):
            return True
        is_settled = own and later.identifiers.is_labelled and not later.is_follow_up
        if theirs and is_named(theirs, own if own and is_settled else later.text, self._house_words):
            return True
        if own and theirs:
            return False
        if not theirs and any(is_named(name, self.earlier.text) for name in later.identifiers.merchant_guesses):
            return True
        guesses = self.earlier.identifiers.merchant_guesses
        if not theirs and any(is_named(name, later.text, self._house_words) for name in guesses):
            return True
        has_its_id = not later.evidence.ids.isdisjoint(self.earlier.identifiers.merchant_ids)
        return (has_its_id and later.may_have_a_letter) or None

    def _compare_payers(self) -> bool | None:
        later, theirs = self.later, self.earlier.payers
        if any(is_same_person(*pair) for pair in product(later.payers, theirs)):
            return True
        if not later.payers:
            text = " ".join(words_of(later.text)) if later.is_follow_up else ""
            return any(f" {' '.join(words_of(name))} " in f" {text} " for name in theirs) or None
        is_one_household = self.last4 and _overlap(*({*words_of(" ".join(each))} for each in (later.payers, theirs)))
        return None if is_one_household or not theirs else False

    @property
    def _house_words(self) -> list[str]:
        return words_of(f"{self.earlier.version.platform} {(self.later.evidence.sender or '').partition('@')[2]}")


def _meaning(name: Field, value: str) -> str:
    """An event's account_closed is the R02 of the email about it."""
    return ReturnCode(value).code if name is Field.RETURN_CODE else value


def _overlap(one: Set[str], other: Set[str]) -> bool | None:
    return not one.isdisjoint(other) if one and other else None
