"""Finding the cases that one case is related to. Nothing limits how many there may be."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, cached_property

from sqlalchemy import ColumnElement, Select, bindparam, or_, select

from noticedesk.core.cases import link_keys
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.link_keys import Key
from noticedesk.core.cases.payment import Comparison, Payment
from noticedesk.core.cases.relations import Relation, is_later, relation_of
from noticedesk.core.cases.states import UNSENT
from noticedesk.store import lookups
from noticedesk.store.cases import opened_after, version_of
from noticedesk.store.tables import Case, Link, Lookup
from noticedesk.store.transaction import Transaction

# How far back a finished case is linked to. A letter that can still go is linked to at any age.
WINDOW = timedelta(days=75)  # A consumer has 60 days to dispute a debit.
_MENTION_WINDOW = timedelta(days=14)
_OVERTAKING = timedelta(days=2)  # How long before a notice its follow-up may have come in.
_MOST_PER_REFERENCE = 10  # An id on more cases than this is a batch's or the platform's.

# What a search may ask of another case. `_Search` gives the values.
_IS_UNSENT = or_(*(Case.state == state for state in sorted(UNSENT)))
_IS_RECENT = or_(opened_after("mention_window"), _IS_UNSENT)
_MAY_HAVE_OVERTAKEN = opened_after("overtaking")
_IS_ELSEWHERE = Case.notice_id != bindparam("notice")
# A copy that is held cannot go until someone accepts it, and it is linked again then.
_IS_NO_HELD_COPY = Case.hold.is_distinct_from(Hold.POSSIBLE_DUPLICATE)
_IS_IN_OTHER_WORDS = ~lookups.has_any("wording")
# Rules out, in the index, those with another payer or another id. One with the same id is found by that.
_IS_NO_OTHER_PAYMENT = ~lookups.has_any("id_series") & (~lookups.has_any("has_payer") | lookups.has_any("payer"))
_MAY_SHARE_A_VALUE = ~lookups.has_any("has_own_values") | lookups.has_any("own_values")
_MAY_BE_RESTATED = _MAY_SHARE_A_VALUE & _IS_IN_OTHER_WORDS & _IS_NO_OTHER_PAYMENT
# A complete notice that came first is passed over just as it would have passed over this one, had it come second.
_WOULD_HAVE_LOOKED = ~lookups.has_any("is_complete") | _MAY_BE_RESTATED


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
    """Changes to other cases must have been flushed. Those to this one can wait, which saves a write."""
    search = _Search(tx, case, own)
    plainly = [] if own.is_follow_up else [_IS_NO_HELD_COPY]
    is_of_a_payment = {link_keys.identical(own)} if own.amounts and own.is_about_a_payment else set()
    search.add(link_keys.by_reference(own) | is_of_a_payment, *plainly)
    search.add(link_keys.same_values(own), _IS_ELSEWHERE, _IS_NO_OTHER_PAYMENT, *plainly)
    if own.identifiers.is_row and own.is_complete:
        # Each row of a corrected report is like all its others, so one that has found its payment looks no further.
        if own.evidence.is_correction and not search.found:
            search.add(link_keys.same_account(own), _IS_ELSEWHERE)
        if own.evidence.is_correction and not search.found:
            search.add(link_keys.one_value_apart(own), _IS_ELSEWHERE)
        near = set() if search.found else link_keys.same_account(own)
    else:
        search.add(link_keys.in_its_thread(own), _IS_ELSEWHERE)
        near = link_keys.mentioned_by(own) if link_keys.is_loose(own) else link_keys.one_value_apart(own)
    if own.is_follow_up:
        search.add(near, _IS_ELSEWHERE)
    else:
        search.add(near, _IS_ELSEWHERE, _IS_RECENT, _MAY_BE_RESTATED)
    if own.may_have_a_letter:
        search.add(link_keys.answering(own), _IS_ELSEWHERE, _MAY_HAVE_OVERTAKEN)
        search.add(link_keys.mentioning(own), _IS_ELSEWHERE, _MAY_HAVE_OVERTAKEN, _WOULD_HAVE_LOOKED)
    earlier = _closest([match for match in search.found if match.is_earlier])
    return earlier + [match for match in search.found if not match.is_earlier and _is_closest(tx, case, match)]


class _Search:
    def __init__(self, tx: Transaction, case: Case, own: Payment) -> None:
        self._tx, self._case, self._own = tx, case, own
        self._seen: set[int] = set()
        self.found: list[Match] = []

    @cached_property
    def _values(self) -> dict[str, object]:
        tx, case, own = self._tx, self._case, self._own
        may_be_told_apart = not own.is_follow_up or own.identifiers.is_row
        payer = link_keys.payer_words(own) if may_be_told_apart else set()
        values = link_keys.own_values(own)
        return {
            "case": case.id,
            "notice": case.notice_id,
            "window": case.opened_at - WINDOW,
            "mention_window": case.opened_at - _MENTION_WINDOW,
            "overtaking": case.opened_at - _OVERTAKING,
            "wording": lookups.tokens(tx, [link_keys.wording(own)]),
            "id_series": lookups.tokens(tx, link_keys.id_series(own) if may_be_told_apart else ()),
            "payer": lookups.tokens(tx, payer),
            "has_payer": lookups.tokens(tx, [link_keys.HAS_PAYER] if payer else ()),
            "own_values": lookups.tokens(tx, values),
            "has_own_values": lookups.tokens(tx, [link_keys.HAS_OWN_VALUES] if values else ()),
            "is_complete": lookups.tokens(tx, [link_keys.IS_COMPLETE]),
        }

    def add(self, keys: set[Key], *conditions: ColumnElement[bool]) -> None:
        for tokens in lookups.in_batches(self._tx, keys):
            if not lookups.is_shared(self._tx, self._case, tokens):
                continue
            for other in self._tx.all(_query(*conditions), tokens=tokens, **self._values):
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


@cache
def _query(*conditions: ColumnElement[bool]) -> Select[Case]:
    found = Case.id.in_(lookups.CASES_WITH_TOKENS.where(Lookup.case_id != bindparam("case")))
    is_within = or_(opened_after("window"), _IS_UNSENT)
    query = select(Case).where(Case.is_trusted, ~Case.is_scheduled_reminder, is_within, found, *conditions)
    return query.order_by(Case.id).execution_options(autoflush=False)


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
