"""Linking a case to the others about its payment, and holding whichever a person should look at.

A link keeps, for each of its two cases, the hold that nobody has looked at yet. A case shows the gravest of those.
"""

from collections.abc import Container

from sqlalchemy import select

from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import BY_A_LINK, Hold
from noticedesk.core.cases.payment import Comparison, Payment
from noticedesk.core.cases.relations import Relation, relation_of, would_correct_its_letter
from noticedesk.core.cases.states import TOLD, UNSENT, Lane, State
from noticedesk.core.cases.version import Version
from noticedesk.core.guard.scan import Guard
from noticedesk.core.reasons import Reason
from noticedesk.services.incoming.matching import Match, matches, payment_of
from noticedesk.services.review.next_state import advance
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, links_of, touch, version_of, withdraw
from noticedesk.store.tables import Case, Link, StoredVersion
from noticedesk.store.transaction import Transaction

_MOST_UNREAD = 200  # With more, every letter waits.
_UNDRAFTED = select(Case).where(Case.state == State.RECEIVED, ~Case.is_from_stranger).order_by(Case.id.desc())


def relate(tx: Transaction, case: Case) -> bool:
    """Works the case's links out afresh, and says whether it has any. The caller moves the case on."""
    if case.is_scheduled_reminder:  # It is no message, and follows the case that it reminds of.
        return False
    links = {link.other_than(case.id): link for link in links_of(tx, case)}
    kept = [_revise(tx, case, link) for link in links.values()]
    tx.session.flush()
    return add_links(tx, case, payment_of(tx, case), links) or any(kept)


def add_links(tx: Transaction, case: Case, own: Payment, already_linked: Container[int] = ()) -> bool:
    """Whether there were any to add. It is all that `relate` has to do for a case that is filed for the first time."""
    new = [match for match in matches(tx, case, own) if match.other.id not in already_linked]
    for match in new:
        _link(tx, case, match)
    return bool(new)


def clear_hold(tx: Transaction, case: Case) -> None:
    """A person has looked at the hold that the case shows. Any other that is due takes its place."""
    if case.hold in BY_A_LINK:
        for link in links_of(tx, case):
            link.set_hold(case.id, None)
    case.hold = _gravest_hold(tx, case)
    relate(tx, case)


def hold_related(tx: Transaction, case: Case, guard: Guard) -> None:
    """This letter is going. Whoever let a related one stand did not know that, so it needs another look."""
    for link in links_of(tx, case):
        other = tx.one(Case, link.other_than(case.id))
        if other.state is not State.APPROVED:  # Else it held this one when it was approved, and that has had its look.
            later_hold, earlier_hold = link.relation.holds
            _hold(tx, link, other, later_hold if other.id == link.later_id else earlier_hold)
            reword(tx, other, guard)


def reword(tx: Transaction, case: Case, guard: Guard) -> None:
    """Has the letter say that it is a correction for just as long as it is one."""
    if case.state not in UNSENT | {State.RECEIVED} or (evidence := case.evidence) is None:
        return
    version = version_of(tx, case)
    if version.is_correction != (is_correction := corrects_a_sent_letter(tx, case, version)):
        version = composed(version.model_copy(update={"is_correction": is_correction}), guard, evidence.denylist)
        add_version(tx, case, version)
        if case.state is not State.RECEIVED:
            advance(tx, case, version)


def corrects_a_sent_letter(tx: Transaction, case: Case, version: Version) -> bool:
    others = [(link, tx.one(Case, link.other_than(case.id))) for link in links_of(tx, case)]
    told = {other.id for _, other in others if other.state in TOLD | {State.APPROVED}}
    if version.correction_set_by or not told:
        return version.is_correction and bool(told)
    own = Payment(version, case.evidence or Evidence())
    corrected = {
        other.id: Comparison(own, payment_of(tx, other))
        for link, other in others
        if link.relation is Relation.CORRECTS and link.later_id == case.id and other.template
    }
    # Where it may correct several of a merchant's cases, more than the name must say which.
    return not version.is_reminder and any(
        would_correct_its_letter(pair) and (len(corrected) == 1 or pair.is_tied_by_more_than_a_name)
        for number, pair in corrected.items()
        if number in told
    )


def is_behind(tx: Transaction) -> bool:
    """Whether mail is stored of which nothing is known yet, so that it might withdraw any letter."""
    return tx.first(_UNDRAFTED.where(Case.reason.is_distinct_from(Reason.MODEL_UNAVAILABLE))) is not None


def may_be_overtaken(tx: Transaction, case: Case) -> bool:
    """Whether mail that is stored but not drafted yet might withdraw this letter, as after a pause or an outage."""
    if is_behind(tx):
        return True
    unread, own = tx.all(_UNDRAFTED.limit(_MOST_UNREAD)), payment_of(tx, case)
    return len(unread) == _MOST_UNREAD or any(relation_of(Comparison(payment_of(tx, other), own)) for other in unread)


def hold_on_return(tx: Transaction, case: Case, usual: Hold) -> Hold:
    """For a case that comes back to a person: that it was overtaken meanwhile matters more than why it is back."""
    later = tx.first(select(Link).where(Link.earlier_id == case.id, Link.relation != Relation.REPEATS))
    return Hold.SUPERSEDED if later else case.hold or usual


def _link(tx: Transaction, case: Case, match: Match) -> None:
    later, earlier = (case, match.other) if match.is_earlier else (match.other, case)
    link = tx.add(Link(later_id=later.id, earlier_id=earlier.id, relation=match.relation))
    record(tx, Action.LINKED, later, earlier=earlier.id, relation=match.relation)
    _hold_both(tx, link, case, (None, None))
    if later.state is State.REFUSED:
        later.wants_a_look, later.lane, later.alert_at = True, Lane.PERSON, tx.now
    if match.other.state is not State.APPROVED:  # A new revision would make its Undo stale.
        touch(tx, match.other)


def _revise(tx: Transaction, case: Case, link: Link) -> bool:
    """Whether the link stays. No edit undoes one that the notices themselves give."""
    later, earlier = both = tx.one(Case, link.later_id), tx.one(Case, link.earlier_id)
    if later.sealed_evidence is None or earlier.sealed_evidence is None:
        return True
    relation = relation_of(Comparison(payment_of(tx, later), payment_of(tx, earlier)))
    relation = relation or relation_of(Comparison(_as_read(tx, later), _as_read(tx, earlier)))
    if relation is link.relation:
        return True
    old_holds = link.relation.holds
    for each, old, new in zip(both, old_holds, relation.holds if relation else (None, None), strict=True):
        if old is not new and link.hold_on(each.id):
            link.set_hold(each.id, None)
            _lift_hold(tx, each, old, is_moved_on=each is not case)
    if relation:
        link.relation = relation
        record(tx, Action.LINKED, later, earlier=earlier.id, relation=relation)
        _hold_both(tx, link, case, old_holds)
    else:
        tx.session.delete(link)
        record(tx, Action.UNLINKED, later, earlier=earlier.id)
    return relation is not None


def _as_read(tx: Transaction, case: Case) -> Payment:
    return Payment(tx.one(StoredVersion, case.id, 1).content, case.evidence or Evidence())


def _hold_both(tx: Transaction, link: Link, changed: Case, already: tuple[Hold | None, Hold | None]) -> None:
    for case_id, hold, old in zip((link.later_id, link.earlier_id), link.relation.holds, already, strict=True):
        if hold is not old and (link.relation is not Relation.REPEATS or case_id == changed.id):
            _hold(tx, link, tx.one(Case, case_id), hold)


def _hold(tx: Transaction, link: Link, case: Case, hold: Hold | None) -> None:
    if hold is None:
        return
    link.set_hold(case.id, hold)
    # A hold of another sort, such as a bounce, keeps its turn.
    is_graver = case.hold is None or (case.hold in BY_A_LINK and BY_A_LINK.index(hold) < BY_A_LINK.index(case.hold))
    if is_graver and case.state in UNSENT:
        withdraw(tx, case, hold)
    elif is_graver and case.state in (State.RECEIVED, State.SENDING):
        case.hold = hold  # It takes effect when the case is filed, or if the server puts the letter off.
    elif case.state in UNSENT:
        touch(tx, case)  # So that a page from before cannot accept it.


def _lift_hold(tx: Transaction, case: Case, hold: Hold | None, *, is_moved_on: bool) -> None:
    if case.hold is hold and case.state in (State.NEEDS_PERSON, State.RECEIVED):
        case.hold = _gravest_hold(tx, case)
        if is_moved_on and case.state is State.NEEDS_PERSON:
            advance(tx, case, version_of(tx, case))


def _gravest_hold(tx: Transaction, case: Case) -> Hold | None:
    due = {link.hold_on(case.id) for link in links_of(tx, case)}
    return next((hold for hold in BY_A_LINK if hold in due), None)
