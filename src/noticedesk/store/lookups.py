"""Finding cases by values that are sealed, through MACs of those values."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, select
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
CASES_WITH_TOKENS = select(Lookup.case_id).where(Lookup.token.in_(bindparam("tokens")))


# These run on the connection, which spares the session a flush. So each names the desk itself.
_OF_DESK = Lookup.desk_id == bindparam("desk")
_REMOVE = delete(Lookup).where(_OF_DESK, Lookup.case_id == bindparam("case"))
_WITH_TOKEN = select(Lookup.case_id).where(_OF_DESK, Lookup.token == bindparam("token")).limit(bindparam("most"))
_COUNT = select(func.count()).select_from(_WITH_TOKEN.subquery())
_ANOTHER = CASES_WITH_TOKENS.where(_OF_DESK, Lookup.case_id != bindparam("case")).limit(1)

Key = link_keys.Key


def index(tx: Transaction, case: Case, version: Version) -> None:
    """For the search box, and for linking."""
    evidence = case.evidence or Evidence()
    keys = search_keys.stored_keys(version, evidence)
    if case.is_trusted:
        keys |= {*Merchant.of(evidence).keys, *Section(version, evidence).stored_keys}
    if case.is_trusted and not case.is_scheduled_reminder:
        keys |= link_keys.stored_keys(Payment(version, evidence))
    if case.approval_id or case.version > 1:  # Filing a long report is spared the query.
        approvals = tx.all(select(Approval).where(Approval.case_id == case.id))
        keys |= {search_keys.recipient(approval.addressing.recipient) for approval in approvals}
    connection = tx.session.connection()
    connection.execute(_REMOVE, {"desk": tx.desk_id, "case": case.id})
    if keys:
        # A case has a hundred, and SQLAlchemy takes as long to pass each on as the database does to store it.
        marks = "?, ?, ?" if connection.dialect.name == "sqlite" else "%s, %s, %s"
        rows = [(tx.desk_id, token, case.id) for token in tokens(tx, keys)]
        connection.exec_driver_sql(f"INSERT INTO lookups (desk_id, token, case_id) VALUES ({marks})", rows)


def tokens(tx: Transaction, keys: Iterable[Key]) -> list[str]:
    return [_token(tx, key) for key in keys]


def cases_with(tx: Transaction, any_of: Iterable[Key]) -> Select[int]:
    return select(Lookup.case_id).where(Lookup.token.in_(tokens(tx, any_of)))


def is_shared(tx: Transaction, case: Case, any_of: list[str]) -> bool:
    """Whether another case has one of these tokens. Mostly none has, and this says so far sooner than a search."""
    return bool(tx.session.connection().scalar(_ANOTHER, {"desk": tx.desk_id, "case": case.id, "tokens": any_of}))


def in_batches(tx: Transaction, keys: set[Key]) -> Iterator[list[str]]:
    """Their tokens."""
    listed = tokens(tx, keys)
    return (listed[start : start + _BATCH] for start in range(0, len(listed), _BATCH))


def has_any(parameter: str) -> ColumnElement[bool]:
    """A condition on cases, which costs one step in the index for each of the tokens given under that name."""
    is_one = _ALSO.token.in_(bindparam(parameter))
    return exists().where(_ALSO.desk_id == Case.desk_id, is_one, _ALSO.case_id == Case.id)


def newest_with(tx: Transaction, all_of: Sequence[Key], most: int) -> Sequence[int]:
    return newest_matching(tx, [[key] for key in all_of], most)


def newest_matching(tx: Transaction, terms: Sequence[search_keys.SearchTerm], most: int) -> list[int]:
    """Walks back through the rarest term's cases, so that a word in many names is no slower than a word in few."""
    if len(terms) > 1:
        terms = sorted(terms, key=lambda term: sum(how_many(tx, key, _MANY) for key in term))
    rarest, *others = terms
    values = {f"term_{at}": tokens(tx, term) for at, term in enumerate(others)}
    found = (tx.all(_newest(len(others)), token=token, most=most, **values) for token in tokens(tx, rarest))
    return sorted({case_id for some in found for case_id in some}, reverse=True)[:most]


@cache
def _newest(other_terms: int) -> Select[int]:
    of_the_case = exists().where(_ALSO.desk_id == Lookup.desk_id, _ALSO.case_id == Lookup.case_id)
    conditions = (of_the_case.where(_ALSO.token.in_(bindparam(f"term_{at}"))) for at in range(other_terms))
    query = select(Lookup.case_id).where(Lookup.token == bindparam("token"), *conditions)
    return query.order_by(Lookup.case_id.desc()).limit(bindparam("most"))


def how_many(tx: Transaction, key: Key, at_most: int) -> int:
    return tx.session.connection().scalar(_COUNT, {"desk": tx.desk_id, "token": _token(tx, key), "most": at_most}) or 0


def _token(tx: Transaction, key: Key) -> str:
    return tx.key.mac("lookup", "\n".join((tx.desk_id, *key)).encode())[:20]
