"""Which ready cases could go in one letter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, func, select

from noticedesk.core.cases.grouping import MOST_SECTIONS, Section
from noticedesk.core.cases.merchant_match import Match
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.services.access import case_numbered
from noticedesk.services.desk import Desk
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.services.queries.queue import is_awake
from noticedesk.store import lookups
from noticedesk.store.cases import linked_cases
from noticedesk.store.tables import Case, Lookup
from noticedesk.store.transaction import Transaction

_LOOKED_THROUGH = 4 * MOST_SECTIONS
_KEY_NAMES = ("record", "id", "stem", "has record", "has id", "has name")
_has = lookups.has_any
# As much of `Identity.match` as the index can tell. Else the platform's own id would have every ready case opened.
_MAY_BE_THE_SAME = (_has("id") | ~_has("has_id")) & (
    _has("record") | (~_has("has_record") & (_has("stem") | ~_has("has_name")))
)
_IS_SURE = _has("record") | _has("id")


@dataclass(frozen=True)
class Member:
    view: CaseView
    match: Match | None  # With the case that the group was opened from. None for that case.

    @property
    def needs_a_tick(self) -> bool:
        return self.match is Match.LIKE_NAME


@dataclass(frozen=True)
class QueueGroup:
    first: CaseView
    count: int
    is_by_name: bool


def section_of(view: CaseView) -> Section:
    return Section(view.version, view.evidence)


def group_of(desk: Desk, person: Person, case_id: int) -> list[Member]:
    """The case, and then those that this person could send with it. Empty unless it can be grouped itself."""
    if not person.may(Right.REVIEW):
        return []
    with desk.store.reading() as tx:
        (first,) = views_of(tx, [case_numbered(tx, case_id)])
        own = section_of(first)
        if first.case.state is not State.READY or not own.keys:
            return []
        members, sections = [Member(first, None)], [own]
        for view, linked in _candidates(desk, tx, person, first.case, own):
            section = section_of(view)
            match = own.merchant.match(section.merchant)
            fits = match is not Match.UNRELATED and all(map(section.may_go_with, sections))
            if fits and linked.isdisjoint(member.view.case.id for member in members):
                members.append(Member(view, match))
                sections.append(section)
            if len(members) == MOST_SECTIONS:
                break
        return members


def _candidates(
    desk: Desk, tx: Transaction, person: Person, case: Case, own: Section
) -> Iterator[tuple[CaseView, set[int]]]:
    """Each with the cases that it is linked to. The sure ones come first, and no more are opened than are taken."""
    values = {name.replace(" ", "_"): lookups.tokens(tx, own.keys_named(name)) for name in _KEY_NAMES}
    query = _ready_with(desk, tx, own.keys).where(Case.id != case.id, _MAY_BE_THE_SAME)
    found = tx.all(query.order_by(~_IS_SURE, Case.id).limit(_LOOKED_THROUGH), **values)
    free = [other for other in found if desk.is_free_for(other, person.name)]
    for start in range(0, len(free), MOST_SECTIONS):
        some = free[start : start + MOST_SECTIONS]
        linked = linked_cases(tx, some)
        yield from ((view, linked[view.case.id]) for view in views_of(tx, some))


def groups_among(desk: Desk, person: Person, views: Sequence[CaseView]) -> list[QueueGroup]:
    """For a page of the queue. It counts in the index and opens no other case, so `group_of` may find fewer."""
    if not person.may(Right.REVIEW):
        return []
    groups: dict[lookups.Key, QueueGroup] = {}
    with desk.store.reading() as tx:
        for view in (view for view in views if view.case.state is State.READY):
            section = section_of(view)
            if section.keys and (key := section.keys[0]) not in groups:
                ready = _ready_with(desk, tx, [key]).with_only_columns(Case.id).limit(_LOOKED_THROUGH)
                count = tx.first(select(func.count()).select_from(ready.subquery())) or 0
                groups[key] = QueueGroup(view, count, not (section.merchant.record or section.merchant.ids))
    return [group for group in groups.values() if group.count > 1]


def is_linked(tx: Transaction, case: Case, others: Sequence[Case]) -> bool:
    """Sending one of two cases about a payment holds the other for a look, so they cannot go together."""
    return not linked_cases(tx, [case])[case.id].isdisjoint(other.id for other in others)


def _ready_with(desk: Desk, tx: Transaction, keys: Sequence[lookups.Key]) -> Select[Case]:
    """A merchant's past, from before the oldest ready case, is not read."""
    oldest = select(func.min(Case.id)).where(Case.state == State.READY).correlate(None).scalar_subquery()
    recent = lookups.cases_with(tx, keys).where(Lookup.case_id >= oldest)
    return select(Case).where(Case.state == State.READY, Case.id.in_(recent), is_awake(desk))
