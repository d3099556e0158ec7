"""Linking a case to the earlier ones about its payment, and holding whichever a person should look at."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import select

from noticedesk.core.policy import Field
from noticedesk.core.review.evidence import Evidence
from noticedesk.core.review.holds import Hold
from noticedesk.core.review.relations import Payment, Relation, relation_of
from noticedesk.core.review.states import UNSENT, State
from noticedesk.core.review.version import Version
from noticedesk.store import lookups
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import touch, version_of, withdraw
from noticedesk.store.tables import Case, Link
from noticedesk.store.transaction import Transaction

_WINDOW = timedelta(days=75)  # A consumer has 60 days to dispute a debit.
_MOST_CANDIDATES = 200
_MOST_LINKS = 20


def relate(tx: Transaction, case: Case, version: Version, evidence: Evidence) -> bool:
    """Whether a new link was made."""
    own = Payment(version, evidence)
    if not (version.facts or evidence.is_correction):
        return False  # A statement or a newsletter may well mention the same amount.
    links = 0
    for other, theirs in _candidates(tx, case, own):
        # Mail can overtake mail, and a notice may be vouched for or filled in days later.
        is_later = _is_later((case, own), (other, theirs))
        later, earlier = (case, other) if is_later else (other, case)
        relation = relation_of(own, theirs) if is_later else relation_of(theirs, own)
        if (
            relation
            and links < _MOST_LINKS
            and not (tx.get(Link, case.id, other.id) or tx.get(Link, other.id, case.id))
        ):
            links += 1
            tx.add(Link(later_id=later.id, earlier_id=earlier.id, relation=relation))
            record(tx, Action.LINKED, later, earlier=earlier.id, relation=relation)
            _hold(tx, case, later, earlier, relation)
            touch(tx, other)
    return links > 0


def _candidates(tx: Transaction, case: Case, own: Payment) -> Iterator[tuple[Case, Payment]]:
    keys: list[lookups.Key] = [(Field.AMOUNT, amount) for amount in own.amounts]
    keys += ((lookups.REFERENCE, reference) for reference in own.evidence.references)
    if last4 := own.value(Field.LAST4):
        keys.append((Field.LAST4, last4))
    query = select(Case).where(
        Case.id.in_(lookups.cases_with(tx, keys)),
        Case.id != case.id,
        Case.is_trusted,
        Case.opened_at > tx.now - _WINDOW,
    )
    for other in tx.all(query.order_by(Case.id.desc()).limit(_MOST_CANDIDATES)):
        version, evidence = version_of(tx, other), other.evidence or Evidence()
        if version.facts or evidence.is_correction:
            yield other, Payment(version, evidence)


def _is_later(one: tuple[Case, Payment], other: tuple[Case, Payment]) -> bool:
    (case, own), (other_case, theirs) = one, other
    if own.evidence.sent_on and theirs.evidence.sent_on and own.evidence.sent_on != theirs.evidence.sent_on:
        return own.evidence.sent_on > theirs.evidence.sent_on
    return (own.evidence.is_correction, case.id) > (theirs.evidence.is_correction, other_case.id)


def _hold(tx: Transaction, new: Case, later: Case, earlier: Case, relation: Relation) -> None:
    if relation is Relation.REPEATS:
        new.hold = new.hold or Hold.POSSIBLE_DUPLICATE
        return
    _stop(tx, earlier, Hold.SUPERSEDED)
    if relation is not Relation.FOLLOWS:
        _stop(tx, later, Hold.FOLLOW_UP)


def _stop(tx: Transaction, case: Case, hold: Hold) -> None:
    if case.state in UNSENT:
        withdraw(tx, case, hold)
    elif case.state in (State.RECEIVED, State.SENDING):
        case.hold = hold  # It takes effect when the case is filed, or if the server puts the letter off.
