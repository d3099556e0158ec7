"""The desk's own count of how often a debit has come back. It can only raise what the notice says."""

from datetime import timedelta

from noticedesk.core.candidates.names import same_name
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.relations import Relation
from noticedesk.core.cases.states import State
from noticedesk.core.cases.version import Fact, Origin, Version
from noticedesk.core.catalog import DEBITS, KINDS, Field
from noticedesk.core.return_codes import remedy_for
from noticedesk.core.values import Attempt, ReturnCode
from noticedesk.store import lookups
from noticedesk.store.cases import links_of, version_of
from noticedesk.store.tables import Case
from noticedesk.store.transaction import Transaction

RETRY_WINDOW = timedelta(days=180)  # Nacha's, for presenting a debit again.
_WITHIN_A_MONTH = timedelta(days=25)  # Further apart, one amount on one account may well be the next month's bill.
_MOST_LOOKED_AT = 20
_AT_LEAST = {Attempt.NOT_FIRST: 2, Attempt.SECOND: 2, Attempt.LAST: 3}


def with_desks_count(tx: Transaction, case: Case, version: Version, evidence: Evidence) -> Version:
    """The desk may have missed a try, so short of the last one its count gives no remainder."""
    code, stated = version.values.get(Field.RETURN_CODE), version.facts.get(Field.ATTEMPT)
    is_retried = isinstance(code, ReturnCode) and version.kind in (*DEBITS, None) and remedy_for(code) == "retry"
    if not is_retried or evidence.is_correction or (stated and stated.origin is Origin.PERSON):
        return version
    earlier = _earlier_tries(tx, case, version, evidence)
    tries = 1 + max([len(earlier), *map(_tries_at_least, earlier.values())])
    if tries <= _tries_at_least(version):
        return version
    attempt = Attempt.LAST if tries >= _AT_LEAST[Attempt.LAST] else Attempt.NOT_FIRST
    source = f"{'cases' if len(earlier) > 1 else 'case'} {', '.join(map(str, sorted(earlier)))}"
    facts = version.facts | {Field.ATTEMPT: Fact(value=attempt, origin=Origin.CASES, source=source)}
    return version.model_copy(update={"facts": facts})


def _tries_at_least(version: Version) -> int:
    attempt = version.values.get(Field.ATTEMPT)
    return _AT_LEAST.get(attempt, 1) if isinstance(attempt, Attempt) else 1


def _earlier_tries(tx: Transaction, case: Case, version: Version, evidence: Evidence) -> dict[int, Version]:
    """By the number of each one's case."""
    if Field.AMOUNT not in version.facts:
        return {}
    keys: list[lookups.Key] = [
        (name, version.facts[name].value) for name in (Field.AMOUNT, Field.LAST4) if name in version.facts
    ]
    tries, latest = {}, case
    numbers = lookups.newest_with(tx, keys, _MOST_LOOKED_AT)
    for other in (tx.one(Case, number) for number in numbers if number < case.id):
        if other.notice_id == case.notice_id:
            continue
        if not (other.is_trusted and other.evidence and case.opened_at - other.opened_at < RETRY_WINDOW):
            continue
        theirs = version_of(tx, other)
        is_soon = latest.opened_at - other.opened_at < _WITHIN_A_MONTH
        is_a_try = _is_debit_like(theirs, version) and _is_one_payment(version, evidence, other.evidence, is_soon)
        if is_a_try and _counts_as_a_try(tx, other):
            tries[other.id], latest = theirs, other
    return tries


def _is_debit_like(earlier: Version, version: Version) -> bool:
    if earlier.kind not in DEBITS or Field.RETURN_CODE not in earlier.facts:
        return False
    return version.kind is None or KINDS[version.kind].holder is KINDS[earlier.kind].holder


def _is_one_payment(version: Version, evidence: Evidence, earlier: Evidence, is_soon: bool) -> bool:
    """A retry often gets a new id. Unless the notice says that it is one, another id is another payment."""
    if not set(evidence.references).isdisjoint(earlier.references):
        return True
    attempt = version.values.get(Field.ATTEMPT)
    has_another_id = bool(evidence.references and earlier.references)
    may_be_a_retry = attempt is Attempt.NOT_FIRST or (attempt is None and not has_another_id)
    one, other = evidence.merchant, earlier.merchant
    is_same_account = Field.LAST4 in version.facts and bool(one and other and same_name(one.text, other.text))
    return may_be_a_retry and is_same_account and is_soon


def _counts_as_a_try(tx: Transaction, case: Case) -> bool:
    """Stricter than `repeats.IS_COUNTED`, as one too many would make a letter wrong: either of two may be the copy."""
    links = links_of(tx, case)
    is_corrected = any(link.earlier_id == case.id and link.relation is Relation.CORRECTS for link in links)
    is_closed_copy = case.state is State.CLOSED and any(link.relation is Relation.REPEATS for link in links)
    return not (is_corrected or is_closed_copy or case.hold is Hold.POSSIBLE_DUPLICATE)
