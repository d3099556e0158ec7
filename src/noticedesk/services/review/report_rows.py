"""Drafting all the held rows of a report, once a person has named its columns and said what its type codes mean."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from sqlalchemy import select

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.pointing import FIELDS
from noticedesk.core.cases.report_rows import ROLES, TYPE, Row, RowReading, TypeCode
from noticedesk.core.cases.states import State
from noticedesk.core.cases.titles import REASONS
from noticedesk.core.catalog import CUSTOMER_RETURNS, Field, Kind
from noticedesk.core.letter import Template
from noticedesk.core.proposers.profile.lines import is_status_label
from noticedesk.core.reasons import Reason
from noticedesk.core.vocabulary import plain_label
from noticedesk.services.access import RejectedError, SeenCase, StaleError, case_numbered, require
from noticedesk.services.desk import Desk
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.services.review import editing
from noticedesk.store.tables import Case

MOST_ROWS = 200  # at a time, as a person is waiting for the page
MOST_TYPES = 40

_WAITING = (State.NEEDS_PERSON, State.NEEDS_SUPERVISOR, State.READY)
_MAY_FOLLOW = (
    *(None, Reason.UNSURE, Reason.MISSING_FIELD, Reason.CONFLICT),
    *(Reason.CATEGORY_CLOSED, Reason.GUARD, Reason.RECORD),
)


class Effect(Enum):
    DRAFTS = auto()
    AGREES = auto()  # It has that very letter already.
    DIFFERS = auto()  # The desk or a person has settled on another letter or value.
    LEFT = auto()


@dataclass(frozen=True)
class PlannedRow:
    view: CaseView
    reading: RowReading
    effect: Effect

    @property
    def kind_name(self) -> str | None:
        return _kind_name(self.reading.letter)

    @property
    def values_now(self) -> dict[Field, str]:
        return {name: fact.value for name, fact in self.view.version.facts.items() if name in FIELDS}

    @property
    def values(self) -> dict[Field, str]:
        return self.values_now | {name: option.value for name, option in self.reading.pointed.items()}


@dataclass(frozen=True)
class Plan:
    rows: list[PlannedRow]
    overwrites: bool

    @property
    def following(self) -> list[PlannedRow]:
        effects = (Effect.DRAFTS, Effect.DIFFERS) if self.overwrites else (Effect.DRAFTS,)
        return [row for row in self.rows if row.effect in effects]

    @property
    def digest(self) -> str:
        """So that what is drafted is what was shown."""
        shown = [(row.view.case.id, row.view.case.version, row.kind_name, row.values) for row in self.following]
        return hashlib.sha256(repr(shown).encode()).hexdigest()


class ReportRows:
    """The waiting rows of a case's report. Of a long one, those that need a person come first."""

    def __init__(self, desk: Desk, person: Person, case_id: int) -> None:
        require(desk, person, Right.REVIEW)
        self._desk, self._person, self._registry = desk, person, desk.pipeline().registry
        with desk.store.reading() as tx:
            case = case_numbered(tx, case_id)
            others = select(Case).where(Case.notice_id == case.notice_id, Case.id != case.id, Case.state.in_(_WAITING))
            in_order = others.order_by(Case.state != State.NEEDS_PERSON, Case.position < case.position, Case.position)
            cases = [case, *tx.all(in_order.limit(MOST_ROWS))]
            views = {view.case.id: view for view in views_of(tx, cases[:MOST_ROWS])}
        self.has_more = len(cases) > MOST_ROWS
        self._own = Row(views[case_id].evidence, views[case_id].version)
        if not self._own.columns:
            raise RejectedError("This case is not a row of a report, or its notice is no longer kept.")
        in_place = sorted(views.values(), key=lambda view: view.case.position)
        self._rows = [(view, Row(view.evidence, view.version)) for view in in_place]

    @property
    def columns(self) -> list[str]:
        return list(self._own.columns)

    def samples(self, column: str) -> list[str]:
        return list(dict.fromkeys(text for _, row in self._rows if (text := row.text(column))))

    def roles_for(self, column: str) -> list[str]:
        """Those that some row's value could have."""
        options = [option for _, row in self._rows for option in row.options(column)]
        return [key for key, role in ROLES.items() if key == TYPE or any(map(role.fits, options))]

    def known_roles(self) -> dict[str, str]:
        known = dict(self._own.known_roles())
        return {column: known[column] for column in self.columns if column in known}

    def type_codes(self, roles: Mapping[str, str]) -> Counter[TypeCode]:
        """With the number of rows that have each."""
        return Counter(row.type_code(roles) for _, row in self._rows if roles.keys() <= row.columns.keys())

    def unnamed_statuses(self, plan: Plan, roles: Mapping[str, str]) -> list[str]:
        """Columns that look like a status, and that differ between rows which would get one letter."""
        following = {row.view.case.id for row in plan.following}
        rows = [row for view, row in self._rows if view.case.id in following]
        types = {row.type_code(roles) for row in rows}
        statuses = (name for name in self.columns if name not in roles and is_status_label(plain_label(name)))
        return [name for name in statuses if len({(row.type_code(roles), row.text(name)) for row in rows}) > len(types)]

    @property
    def letters(self) -> dict[str, Template]:
        """Those that a type can mean, by kind. One stands for both of a customer's returns."""
        return {one.kind_name: one for one in self._registry.defaults if one.kind_name != Kind.CUSTOMER_UNAUTHORIZED}

    def known_kind(self, roles: Mapping[str, str], code: TypeCode) -> str | None:
        """That of a type's rows, if each has one and it is the same."""
        kinds = {_kind_name(view.version.template) for view, row in self._rows if row.type_code(roles) == code}
        kinds = {Kind.CUSTOMER_PAYMENT if kind in CUSTOMER_RETURNS else kind for kind in kinds}
        return kinds.pop() if len(kinds) == 1 else None

    def plan(self, roles: Mapping[str, str], letters: Mapping[TypeCode, Template], *, overwrites: bool) -> Plan:
        """What would come of each row. Changes nothing."""
        return Plan(
            [self._planned(view, row.read(roles, letters, self._registry)) for view, row in self._rows], overwrites
        )

    def draft(self, plan: Plan, shown: str) -> dict[int, str]:
        """Gives the cases that could not be drafted after all, each with why."""
        if plan.digest != shown:
            raise StaleError("The rows are not as they were shown, so nothing was drafted. Read them again.")
        if not plan.following:
            raise RejectedError("No row would get a letter. Name the columns, and choose a letter for a type.")
        failures = {}
        for row in plan.following:
            try:
                self._draft(row)
            except RejectedError as error:
                failures[row.view.case.id] = str(error)
        return failures

    def _planned(self, view: CaseView, reading: RowReading) -> PlannedRow:
        case, version = view.case, view.version
        obstacle = reading.obstacle
        if case.state not in _WAITING:
            obstacle = "It is not waiting for a letter."
        elif case.taken_by not in (None, self._person.name):
            obstacle = f"{case.taken_by} has this case."
        elif case.reason and case.reason not in _MAY_FOLLOW:
            obstacle = f"{REASONS[case.reason]}."
        if obstacle:
            return PlannedRow(view, RowReading(obstacle=obstacle), Effect.LEFT)
        differs = _kind_name(version.template) not in (None, _kind_name(reading.letter)) or any(
            (fact := version.facts.get(name))
            and fact.value != one.value
            and (fact.by or not view.evidence.is_in_doubt(name, fact.value))
            for name, one in reading.pointed.items()
        )
        return PlannedRow(
            view, reading, Effect.DIFFERS if differs else Effect.AGREES if version.letter else Effect.DRAFTS
        )

    def _draft(self, row: PlannedRow) -> None:
        planned, reading = row.view.case, row.reading
        with self._desk.store.reading() as tx:
            case = tx.one(Case, planned.id)
        # Not by its revision, which also goes up when the row before it is linked to it.
        if case.state not in _WAITING or (case.version, case.taken_by) != (planned.version, planned.taken_by):
            raise StaleError("Someone worked on it meanwhile.")
        assert reading.letter is not None  # It would not be following.
        is_its_kind = row.kind_name == _kind_name(row.view.version.template)  # Then it keeps its variant.
        change = editing.Edit(
            None if is_its_kind else reading.letter.id,
            values={name: option.value for name, option in reading.pointed.items()},
            pointed={name: str(option.place.line) for name, option in reading.pointed.items()},
        )
        editing.edit(self._desk, self._person, SeenCase(case.id, case.revision), change)


def _kind_name(template: Template | None) -> str | None:
    return template.kind_name if template else None
