"""Finding the cases that one case is related to. Nothing limits how many there may be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, or_, select

from noticedesk.core.cases import link_keys
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.link_keys import Key
from noticedesk.core.cases.payment import Comparison, Payment
from noticedesk.core.cases.relations import Relation, is_later, relation_of
from noticedesk.core.cases.states import UNSENT
from noticedesk.store import lookups
from noticedesk.store.cases import version_of
from noticedesk.store.tables import Case, Link
from noticedesk.store.transaction import Transaction

# How far back a finished case is linked to. A letter that can still go is linked to at any age.
WINDOW = timedelta(days=75)  # A consumer has 60 days to dispute a debit.
_MENTION_WINDOW = timedelta(days=14)
_OVERTAKING = timedelta(days=2)  # How long before a notice its follow-up may have come in.
_MOST_PER_REFERENCE = 10  # An id on more cases than this is a batch's or the platform's.

_Conditions = Iterator[ColumnElement[bool]]
_Filter = Callable[[Transaction, Case, Payment], _Conditions]  # Called only if there is any case to narrow down.


@dataclass(frozen=True)
class Match:
    other: Case
    is_earlier: bool
    pair: Comparison
    relation: Relation


def payment_of(tx: Transaction, case: Case) -> Payment:
    return Payment(version_of(tx, case), case.evidence or Evidence())


def without_shared_references(tx: Transaction, own: Payment) -> Evidence:
    """Only for a notice that has its values to be found by."""
    if own.is_follow_up or not own.references:
        return own.evidence
    shared = {
        text.casefold()
        for text in own.identifiers.references
        if lookups.how_many(tx, link_keys.reference(text), _MOST_PER_REFERENCE) == _MOST_PER_REFERENCE
    }
    ids = {series: tuple(sorted({*texts} - shared)) for series, texts in own.identifiers.payment_ids.items()}
    kept = {
        "references": tuple(text for text in own.identifiers.references if text.casefold() not in shared),
        "payment_ids": {series: texts for series, texts in ids.items() if texts},
    }
    return own.evidence.model_copy(update={"identifiers": own.identifiers.model_copy(update=kept)})


def matches(tx: Transaction, case: Case, own: Payment) -> list[Match]:
    search = _Search(tx, case, own)
    is_of_a_payment = {link_keys.identical(own)} if own.amounts and own.is_about_a_payment else set()
    search.add(link_keys.by_reference(own) | is_of_a_payment, _is_no_held_copy)
    search.add(link_keys.same_values(own), _is_elsewhere, _is_no_held_copy, _is_no_other_payment)
    if own.identifiers.is_row and own.is_complete:
        # Each row of a corrected report is like all its others, so one that has found its payment looks no further.
        if own.evidence.is_correction and not search.found:
            search.add(link_keys.same_account(own), _is_elsewhere)
        if own.evidence.is_correction and not search.found:
            search.add(link_keys.one_value_apart(own), _is_elsewhere)
        near = set() if search.found else link_keys.same_account(own)
    else:
        search.add(link_keys.in_its_thread(own), _is_elsewhere)
        near = link_keys.mentioned_by(own) if link_keys.is_loose(own) else link_keys.one_value_apart(own)
    if own.is_follow_up:
        search.add(near, _is_elsewhere)
    else:
        search.add(near, _is_elsewhere, _is_recent_and_in_other_words, _is_no_other_payment)
    if own.may_have_a_letter:
        search.add(link_keys.mentioning(own), _is_elsewhere, _may_have_overtaken)
    earlier = _closest([match for match in search.found if match.is_earlier])
    return earlier + [match for match in search.found if not match.is_earlier and _is_closest(tx, case, match)]


class _Search:
    def __init__(self, tx: Transaction, case: Case, own: Payment) -> None:
        self._tx, self._case, self._own = tx, case, own
        self._seen = {case.id}
        self.found: list[Match] = []

    def add(self, keys: set[Key], *filters: _Filter) -> None:
        tx, case = self._tx, self._case
        for some in lookups.in_batches(keys):
            if not lookups.is_shared(tx, case, some):
                continue
            query = select(Case).where(Case.is_trusted, ~Case.is_scheduled_reminder, _is_within(case, WINDOW))
            query = query.where(*(condition for each in filters for condition in each(tx, case, self._own)))
            for other in tx.all(query.where(Case.id.in_(lookups.cases_with(tx, some))).order_by(Case.id)):
                if other.id not in self._seen:
                    self._seen.add(other.id)
                    self.found += self._match(other)

    def _match(self, other: Case) -> Iterator[Match]:
        case, own, theirs = self._case, self._own, payment_of(self._tx, other)
        came_second = (case.notice_id, case.id) > (other.notice_id, other.id)
        is_earlier = is_later(own, theirs) if came_second else not is_later(theirs, own)
        pair = Comparison(own, theirs) if is_earlier else Comparison(theirs, own)
        relation = relation_of(pair)
        is_a_guess = relation is Relation.MENTIONS and not pair.is_tied_by_more_than_a_name
        is_long_past = other.state not in UNSENT and other.opened_at <= case.opened_at - _MENTION_WINDOW
        if relation and not (is_a_guess and is_long_past):
            yield Match(other, is_earlier, pair, relation)


def _is_within(case: Case, window: timedelta) -> ColumnElement[bool]:
    return or_(Case.opened_at > case.opened_at - window, Case.state.in_(UNSENT))


def _is_elsewhere(tx: Transaction, case: Case, own: Payment) -> _Conditions:
    yield Case.notice_id != case.notice_id


def _is_no_held_copy(tx: Transaction, case: Case, own: Payment) -> _Conditions:
    """A copy that is held cannot go until someone accepts it, and it is linked again then."""
    if not own.is_follow_up:
        yield Case.hold.is_distinct_from(Hold.POSSIBLE_DUPLICATE)


def _is_no_other_payment(tx: Transaction, case: Case, own: Payment) -> _Conditions:
    """Rules out, in the index, those with another payer or another id. One with the same id is found by that."""
    if own.is_follow_up and not own.identifiers.is_row:
        return
    if series := link_keys.id_series(own):
        yield ~lookups.has_any(tx, series)
    if words := link_keys.payer_words(own):
        yield or_(~lookups.has_any(tx, [link_keys.HAS_PAYER]), lookups.has_any(tx, words))


def _is_recent_and_in_other_words(tx: Transaction, case: Case, own: Payment) -> _Conditions:
    yield ~lookups.has_any(tx, [link_keys.wording(own)])
    yield _is_within(case, _MENTION_WINDOW)


def _may_have_overtaken(tx: Transaction, case: Case, own: Payment) -> _Conditions:
    yield Case.opened_at > case.opened_at - _OVERTAKING


def _closest(earlier: list[Match]) -> list[Match]:
    """A message that picks out one case, by its id or as one row of a report, is not about those that are like it."""
    has_an_id = any(match.pair.id for match in earlier)
    reports = {match.other.notice_id for match in earlier if _is_picked_out(match.pair)}
    return [
        match
        for match in earlier
        if not (has_an_id and match.pair.id is False)
        and (_is_picked_out(match.pair) or match.other.notice_id not in reports)
    ]


def _is_closest(tx: Transaction, case: Case, match: Match) -> bool:
    """For a later message that was filed already: whether it would have passed this case over for another."""
    rivals = [Match(case, True, match.pair, match.relation)]
    if match.pair.id is False or not _is_picked_out(match.pair):
        for link in tx.all(select(Link).where(Link.later_id == match.other.id)):
            rival = tx.one(Case, link.earlier_id)
            rivals.append(Match(rival, True, Comparison(match.pair.later, payment_of(tx, rival)), link.relation))
    return any(each.other is case for each in _closest(rivals))


def _is_picked_out(pair: Comparison) -> bool:
    return bool(pair.id or pair.merchant or pair.has_a_value_in_common)
