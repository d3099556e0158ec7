"""Finding cases by values that are sealed, through MACs of those values."""

from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, insert, select
from sqlalchemy.orm import aliased

from noticedesk.core.cases import link_keys, search_keys
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.grouping import Section
from noticedesk.core.cases.merchants import Merchant
from noticedesk.core.cases.payment import Payment
from noticedesk.core.cases.version import Version
from noticedesk.store.tables import Approval, Case, Lookup
from noticedesk.store.transaction import Transaction

_MANY = 2000  # cases, past which one key is as common as another
_BATCH = 5000  # keys in one query, which may have only so many parameters
_ALSO = aliased(Lookup)

# These run on the connection, which spares the session a flush. So each names the desk itself.
_OF_DESK = Lookup.desk_id == bindparam("desk")
_ADD = insert(Lookup)
_REMOVE = delete(Lookup).where(_OF_DESK, Lookup.case_id == bindparam("case"))
_WITH_TOKEN = select(Lookup.case_id).where(_OF_DESK, Lookup.token == bindparam("token")).limit(bindparam("most"))
_COUNT = select(func.count()).select_from(_WITH_TOKEN.subquery())
_ANOTHER = (
    select(Lookup.case_id)
    .where(_OF_DESK, Lookup.token.in_(bindparam("tokens")), Lookup.case_id != bindparam("case"))
    .limit(1)
)

Key = link_keys.Key


def index(tx: Transaction, case: Case, version: Version) -> None:
    """For the search box, and for linking."""
    evidence = case.evidence or Evidence()
    keys = search_keys.stored_keys(version, evidence)
    if case.is_trusted:
        keys |= {*Merchant.of(evidence).keys, *Section(version, evidence).keys}
    if case.is_trusted and not case.is_scheduled_reminder:
        keys |= link_keys.stored_keys(Payment(version, evidence))
    if case.approval_id or case.version > 1:  # Filing a long report is spared the query.
        approvals = tx.all(select(Approval).where(Approval.case_id == case.id))
        keys |= {search_keys.recipient(approval.addressing.recipient) for approval in approvals}
    connection = tx.session.connection()
    connection.execute(_REMOVE, {"desk": tx.desk_id, "case": case.id})
    if keys:
        rows = [{"desk_id": tx.desk_id, "token": _token(tx, key), "case_id": case.id} for key in keys]
        connection.execute(_ADD, rows)


def cases_with(tx: Transaction, any_of: Iterable[Key]) -> Select[int]:
    return select(Lookup.case_id).where(Lookup.token.in_([_token(tx, key) for key in any_of]))


def is_shared(tx: Transaction, case: Case, any_of: Iterable[Key]) -> bool:
    """Whether another case has one of these keys. Mostly none has, and this says so far sooner than a search."""
    values = {"desk": tx.desk_id, "case": case.id, "tokens": [_token(tx, key) for key in any_of]}
    return bool(values["tokens"] and tx.session.connection().scalar(_ANOTHER, values))


def in_batches(keys: set[Key]) -> Iterator[list[Key]]:
    listed = list(keys)
    return (listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH))


def has_any(tx: Transaction, keys: Iterable[Key]) -> ColumnElement[bool]:
    """A condition on cases, which costs one step in the index for each key."""
    tokens = [_token(tx, key) for key in keys]
    return exists().where(_ALSO.desk_id == tx.desk_id, _ALSO.token.in_(tokens), _ALSO.case_id == Case.id)


def newest_with(tx: Transaction, all_of: Sequence[Key], most: int) -> Sequence[int]:
    return newest_matching(tx, [[key] for key in all_of], most)


def newest_matching(tx: Transaction, terms: Sequence[search_keys.Term], most: int) -> list[int]:
    """Walks back through the rarest term's cases, so that a word in many names is no slower than a word in few."""
    if len(terms) > 1:
        terms = sorted(terms, key=lambda term: sum(how_many(tx, key, _MANY) for key in term))
    rarest, *others = terms
    conditions = []
    for term in others:
        also, tokens = aliased(Lookup), [_token(tx, key) for key in term]
        conditions.append(
            exists().where(also.case_id == Lookup.case_id, also.token.in_(tokens), also.desk_id == tx.desk_id)
        )
    queries = (cases_with(tx, [key]).where(*conditions).order_by(Lookup.case_id.desc()).limit(most) for key in rarest)
    return sorted({case_id for query in queries for case_id in tx.all(query)}, reverse=True)[:most]


def how_many(tx: Transaction, key: Key, at_most: int) -> int:
    return tx.session.connection().scalar(_COUNT, {"desk": tx.desk_id, "token": _token(tx, key), "most": at_most}) or 0


def _token(tx: Transaction, key: Key) -> str:
    return tx.key.mac("lookup", "\n".join((tx.desk_id, *key)).encode())[:20]
