"""Pointing out that an account has had returns before."""

from sqlalchemy import bindparam, exists, or_, select

from noticedesk.core.cases import link_keys
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.payment import Comparison, Payment
from noticedesk.core.cases.relations import Relation, is_same_account
from noticedesk.core.cases.states import State
from noticedesk.core.catalog import Field
from noticedesk.core.values import Attempt
from noticedesk.services.incoming.attempts import RETRY_WINDOW
from noticedesk.services.incoming.matching import payment_of
from noticedesk.store import lookups
from noticedesk.store.cases import opened_after
from noticedesk.store.tables import Case, Link, Lookup
from noticedesk.store.transaction import Transaction

_ORDINALS = {2: "second", 3: "third", 4: "fourth", 5: "fifth"}
_MOST_COUNTED = 50

# Not a case that was corrected, nor a copy that nobody has taken for a return of its own.
_LINKS = exists().where(Link.desk_id == Case.desk_id)
IS_COUNTED = ~_LINKS.where(Link.earlier_id == Case.id, Link.relation == Relation.CORRECTS) & ~_LINKS.where(
    Link.later_id == Case.id,
    Link.relation == Relation.REPEATS,
    or_(Case.hold == Hold.POSSIBLE_DUPLICATE, Case.state == State.CLOSED),
)
_EARLIER = (
    select(Case)
    # The bound goes on the lookups. On the cases, SQLite would walk through every earlier one.
    .where(Case.id.in_(lookups.CASES_WITH_TOKENS.where(Lookup.case_id < bindparam("case"))))
    .where(opened_after("since"), IS_COUNTED)
    .order_by(Case.id.desc())
    .limit(_MOST_COUNTED)
)


def repeat_remark(tx: Transaction, case: Case, own: Payment) -> str | None:
    last4 = own.value(Field.LAST4)
    if not (last4 and own.value(Field.RETURN_CODE)):
        return None
    tokens = lookups.tokens(tx, link_keys.same_account(own))
    if not lookups.is_shared(tx, case, tokens):
        return None
    others = tx.all(_EARLIER, tokens=tokens, case=case.id, since=case.opened_at - RETRY_WINDOW)
    payments = (payment_of(tx, other) for other in others)
    earlier = [each for each in payments if each.value(Field.RETURN_CODE) and is_same_account(Comparison(own, each))]
    if not earlier:
        return None
    count = len(earlier) + 1
    lead = "Unless it is a duplicate, this" if case.hold is Hold.POSSIBLE_DUPLICATE else "This"
    remark = f"{lead} is the {_ORDINALS.get(count) or f'latest of {count}'} return on this account"
    return f"{remark}: no tries left." if own.value(Field.ATTEMPT) == Attempt.LAST else f"{remark}."
