"""How a later message bears on an earlier case.

A message in a case's thread, or one that names its merchant, bears on it unless it is plainly about another payment.
No phrase is needed for that. A false link costs a look; a missed one, a wrong letter.
"""

from datetime import timedelta
from enum import StrEnum

from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.payment import Comparison, Payment
from noticedesk.core.catalog import KINDS, Field, Kind

_ONE_DAY = timedelta(days=1)


class Relation(StrEnum):
    """What the later case does to the earlier one."""

    REPEATS = "repeats"
    FOLLOWS = "follows"  # The review took its usual next step.
    REVERSES = "reverses"
    CORRECTS = "corrects"
    MENTIONS = "mentions"  # It may be about the same payment, and only a person can tell what it does.

    @property
    def holds(self) -> tuple[Hold | None, Hold]:
        """Why it holds the later case, and why the earlier. Of two that repeat each other, one may go."""
        if self is Relation.REPEATS:
            return Hold.POSSIBLE_DUPLICATE, Hold.POSSIBLE_DUPLICATE
        return None if self is Relation.FOLLOWS else Hold.FOLLOW_UP, Hold.SUPERSEDED


def is_later(new: Payment, old: Payment) -> bool:
    """Whether the one that arrived second was also written second. Mail can overtake mail, and clocks differ."""
    own, theirs = new.identifiers, old.identifiers
    if theirs.message_id in own.thread or own.message_id in theirs.thread:
        return theirs.message_id in own.thread
    if own.sent_at and theirs.sent_at:
        lead = own.sent_at - theirs.sent_at
    else:
        days = new.evidence.sent_on, old.evidence.sent_on
        lead = days[0] - days[1] if days[0] and days[1] else timedelta()
    if lead and not (new.is_follow_up and not own.event_id and -_ONE_DAY <= lead < timedelta()):
        return lead > timedelta()
    return new.evidence.is_correction >= old.evidence.is_correction


def relation_of(pair: Comparison) -> Relation | None:
    later, earlier = pair.later, pair.earlier
    if pair.is_same_event:
        return Relation.CORRECTS
    if not earlier.may_have_a_letter:
        return None
    if later.version.is_account_review or earlier.version.is_account_review:
        return _of_account_reviews(pair)
    if later.evidence.is_correction and not (pair.has_same_wording and _is_copy(pair)):
        return _of_a_correction(pair)
    if _is_same_payment(pair):
        return _of_one_payment(pair)
    if not (_may_restate(pair) if later.is_complete else _may_point_at(pair)):
        return None
    is_rewritten = later.kind is earlier.kind and pair.changed and pair.differences < 2
    return Relation.CORRECTS if is_rewritten and (pair.is_in_thread or not later.is_complete) else Relation.MENTIONS


def would_correct_its_letter(pair: Comparison) -> bool:
    """For a case that corrects another: whether the same merchant would now be told something else of that event."""
    says_otherwise = bool(pair.changed) or pair.later.kind is not pair.earlier.kind
    is_sequel = pair.is_next_stage or (pair.later.version.is_account_review and not pair.changed)
    return says_otherwise and not is_sequel and pair.merchant is not False


def is_same_account(pair: Comparison) -> bool:
    one, other = pair.later, pair.earlier
    holders = {KINDS[kind].holder for kind in (one.kind, other.kind) if kind} - {None}
    return len(holders) < 2 and one.value(Field.LAST4) == other.value(Field.LAST4) and bool(pair.merchant)


def _is_same_payment(pair: Comparison) -> bool:
    if pair.id:  # With so much else at odds, it is the id of a batch or the like.
        return pair.differences < (2 if pair.later.identifiers.is_row else 3)
    if pair.differences or pair.is_of_another_sort or not pair.later.is_about_a_payment:
        return False
    return bool(pair.amount or (pair.last4 and pair.has_same_wording))


def _is_copy(pair: Comparison) -> bool:
    """It gives the same facts, and has nothing else to say."""
    later, earlier = pair.later, pair.earlier
    is_another_kind = len({later.kind, earlier.kind} - {None}) > 1
    if pair.changed or is_another_kind or later.identifiers.quotes or not _is_same_payment(pair):
        return False
    if pair.has_same_wording:
        return not pair.differences
    is_same_event = all(each.value(Field.RETURN_CODE) for each in (later, earlier))
    is_same_event |= later.kind is earlier.kind is not None
    has_news = pair.is_in_thread or any(doubt.line for doubt in later.evidence.doubts)
    return is_same_event and later.is_complete and not (has_news or pair.differences)


def _of_one_payment(pair: Comparison) -> Relation:
    later, earlier = pair.later, pair.earlier
    if _is_copy(pair):
        return Relation.REPEATS
    if pair.changed & {Field.AMOUNT, Field.LAST4} or pair.merchant is False:
        return Relation.CORRECTS
    if pair.is_next_stage:
        return Relation.FOLLOWS
    if not (later.kind and earlier.kind) or (later.kind is earlier.kind and not pair.changed):
        return Relation.MENTIONS
    # With no id to go by, another code may be that of a retry.
    is_same_event = (later.kind is earlier.kind or later.is_return) and not pair.is_of_another_sort
    is_retry = Field.RETURN_CODE in pair.changed and not (pair.id or pair.is_in_thread)
    is_retry |= Field.ATTEMPT in later.evidence.found and later.value(Field.ATTEMPT) != earlier.value(Field.ATTEMPT)
    return Relation.CORRECTS if is_same_event and not is_retry else Relation.REVERSES


def _may_restate(pair: Comparison) -> bool:
    """For a complete notice: whether it may be the earlier one again, with a value changed."""
    later = pair.later.identifiers
    if pair.id is False or pair.payer is False:
        return pair.is_in_thread and pair.differences < 2 and not pair.has_same_wording
    if pair.is_in_thread:
        return pair.differences < 2 or pair.merchant is not False
    if pair.changed >= {Field.LAST4, Field.RETURN_CODE}:
        return False  # Another account, returned for another reason.
    if later.is_labelled and pair.is_of_another_sort:  # But a payment that was under review may come back.
        return bool(pair.amount and pair.last4 and pair.later.is_return != pair.earlier.is_return)
    if pair.has_same_wording or not (pair.earlier.kind or pair.earlier.version.facts):
        return False  # A routine notice means what it says, and a mere remark has nothing to restate.
    if pair.differences and (pair.is_from_elsewhere or (later.is_row and not pair.earlier.identifiers.is_row)):
        return False  # Its wording would differ anyway.
    if pair.merchant is None:
        return pair.differences < 2 and bool(pair.payer or pair.last4)
    return pair.differences < 2 and bool(pair.merchant or (pair.amount and pair.last4))


def _may_point_at(pair: Comparison) -> bool:
    """For a message that gives only part of a payment, or nothing of one."""
    if _is_plainly_another(pair, most_differences=1):
        return False
    if pair.is_in_thread or pair.merchant or (pair.amount and pair.last4):
        return True
    return pair.merchant is None and bool(pair.payer or pair.last4 or (pair.amount and not pair.differences))


def _is_plainly_another(pair: Comparison, most_differences: int) -> bool:
    """A new amount or a new last four is what a correction gives, so either alone is not enough."""
    later = pair.later.identifiers
    if pair.id is False or pair.payer is False:
        has_only_its_own_id = pair.id is False and not (pair.has_a_value_in_common or pair.is_in_thread)
        return has_only_its_own_id or pair.differences > most_differences
    if pair.is_in_thread or pair.has_a_value_in_common or pair.later.evidence.is_correction:
        return False
    if later.has_return_code and pair.earlier.is_return is False:
        return False in (pair.amount, pair.last4)
    return pair.amount is pair.last4 is False and (later.is_labelled or pair.later.is_about_a_payment)


def _of_a_correction(pair: Comparison) -> Relation | None:
    """Any one value may be the wrong one, the id and the payer too, so the others have to do."""
    later, earlier = pair.later, pair.earlier
    if pair.id:
        return Relation.CORRECTS
    if _is_plainly_another(pair, most_differences=2 if pair.has_a_value_in_common or pair.is_in_thread else 1):
        return Relation.MENTIONS if _may_replace(pair) else None
    if pair.is_in_thread or pair.merchant or (pair.amount and pair.last4):
        return Relation.CORRECTS
    if pair.merchant is None and pair.has_a_value_in_common:
        return Relation.CORRECTS
    own_day, their_day = later.evidence.sent_on, earlier.evidence.sent_on
    is_just_after = own_day and their_day and own_day - their_day <= _ONE_DAY
    is_from_its_sender = later.evidence.sender == earlier.evidence.sender
    return Relation.MENTIONS if later.points_nowhere and is_just_after and is_from_its_sender else None


def _may_replace(pair: Comparison) -> bool:
    """A correction with an id of its own. Had it given the old amount too, that would show whose it is."""
    later = pair.later
    if later.identifiers.is_row or not pair.merchant or pair.has_a_value_in_common or len(later.amounts) != 1:
        return False
    return pair.differences <= 2 or (later.identifiers.is_labelled and later.is_complete)


def _of_account_reviews(pair: Comparison) -> Relation | None:
    """Pauses and resumptions alternate, so each is the usual sequel to the other."""
    later, earlier = pair.later, pair.earlier
    if not (later.may_be_an_account_review and earlier.may_be_an_account_review and _may_be_one_merchant(pair)):
        if later.identifiers.event_id and later.kind is Kind.PAYOUTS_RESUMED:
            return None  # An event says no more than that, and it makes no letter about a payment untrue.
        is_of_a_payment = later.is_complete and later.identifiers.is_labelled
        return Relation.MENTIONS if pair.is_in_thread or (pair.merchant and not is_of_a_payment) else None
    if later.evidence.is_correction:
        return Relation.CORRECTS
    if later.kind is None or earlier.kind is None:
        return Relation.REVERSES
    if later.kind is not earlier.kind:
        return Relation.FOLLOWS
    return Relation.MENTIONS if pair.changed or pair.is_reply else Relation.REPEATS


def _may_be_one_merchant(pair: Comparison) -> bool:
    """Names decide before ids, as the platform's own id stands on every merchant's notice."""
    if pair.merchant is not None:
        return pair.merchant or bool(pair.id)
    ids, other_ids = pair.later.evidence.ids, pair.earlier.evidence.ids
    return not (ids and other_ids and ids.isdisjoint(other_ids))
