"""Spot checks: a sample of sent letters, an auditor's verdict on each, and a supervisor's answer to a fault."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, delete, func, select
from sqlalchemy.orm import aliased

from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.cases.version import Letter
from noticedesk.services.access import RejectedError, SeenCase, acting, case_numbered, require, required_comment
from noticedesk.services.desk import Desk
from noticedesk.services.periods import Period
from noticedesk.services.queries.case_views import CaseView, views_of
from noticedesk.services.queries.events import Event, events_of
from noticedesk.store import audit
from noticedesk.store.audit import Action
from noticedesk.store.cases import set_fault
from noticedesk.store.tables import Approval, AuditEntry, Case, SampledCase
from noticedesk.store.transaction import Transaction

SAMPLE_SIZE = 5
_LATEST = 20
# The actions in which a person's judgement shaped a letter.
_INTERVENTIONS = (
    *(Action.OVERRIDE, Action.OVERRULED, Action.VOUCHED, Action.EDITED, Action.ACCEPTED, Action.RELEASED),
    *(Action.NEW_ADDRESS, Action.CONFIRMED, Action.UNCHECKED),
)


@dataclass(frozen=True)
class Sampled:
    view: CaseView
    approval: Approval
    recipient: str
    interventions: list[Event]
    letter: Letter | None  # As it went, with any other cases' sections.


@dataclass(frozen=True)
class Sample:
    letters: list[Sampled]
    is_new: bool


def sample(desk: Desk, person: Person, period: Period) -> Sample:
    """What is left of this person's sample from the period. Only when nothing is, another is drawn."""
    require(desk, person, Right.AUDIT)
    drawn = select(SampledCase.case_id).where(SampledCase.person == person.name)
    left = _to_check(person, period).where(Case.id.in_(drawn)).order_by(Case.id)
    with desk.store.reading() as tx:
        if cases := tx.all(left):
            return Sample([_sampled(tx, view) for view in views_of(tx, cases)], is_new=False)
        chosen = [case.id for case in tx.all(_to_check(person, period).order_by(func.random()).limit(SAMPLE_SIZE))]
    if not chosen:
        return Sample([], is_new=False)
    with desk.store.writing(person.name) as tx:
        if tx.first(left) is None:  # Else another of their tabs was first.
            for case_id in chosen:
                tx.add(SampledCase(person=person.name, case_id=case_id))
        return Sample([_sampled(tx, view) for view in views_of(tx, tx.all(left))], is_new=True)


def record_check(desk: Desk, person: Person, case_id: int, *, is_sound: bool, comment: str) -> None:
    require(desk, person, Right.AUDIT)
    with desk.store.writing(person.name) as tx:
        case = case_numbered(tx, case_id)
        if case.state is not State.SENT:
            raise RejectedError(f"Only a sent letter can be spot-checked, and that of case {case_id} is not one now.")
        if tx.first(select(Case.id).where(Case.id == case_id, _worked_on_by(person))):
            raise RejectedError(f"You worked on the letter of case {case_id}, so someone else has to check it.")
        comment = required_comment(comment, "Say what is wrong.") if comment.strip() or not is_sound else ""
        verdict = "sound" if is_sound else "faulty"
        if not _was_said(tx, case, verdict, comment):
            audit.record(tx, Action.SPOT_CHECKED, case, comment, verdict=verdict)
            if not is_sound:
                set_fault(tx, case, is_open=True)
        tx.session.execute(delete(SampledCase).where(SampledCase.case_id == case_id))


def resolve_fault(desk: Desk, person: Person, seen: SeenCase, how: str) -> None:
    with acting(desk, person, seen, Right.SUPERVISE, set(State)) as (tx, case):
        if not case.has_open_fault:
            raise RejectedError("This case has no fault to deal with.")
        audit.record(tx, Action.FAULT_RESOLVED, case, required_comment(how, "Say what was done about it.", "remedy"))
        set_fault(tx, case, is_open=False)


def latest_checks(desk: Desk, person: Person) -> list[Event]:
    """With what was done about the faults, the newest first."""
    require(desk, person, Right.AUDIT)
    query = select(AuditEntry).where(AuditEntry.action.in_([Action.SPOT_CHECKED, Action.FAULT_RESOLVED]))
    with desk.store.reading() as tx:
        return events_of(tx, tx.all(query.order_by(AuditEntry.at.desc(), AuditEntry.number.desc()).limit(_LATEST)))


def _to_check(person: Person, period: Period) -> Select[Case]:
    sent = select(AuditEntry.case_id).where(AuditEntry.action == Action.SENT, period.entries)
    checked = select(AuditEntry.case_id).where(AuditEntry.action == Action.SPOT_CHECKED, AuditEntry.case_id > 0)
    unchecked = select(Case).where(Case.state == State.SENT, Case.id.in_(sent), Case.id.not_in(checked))
    return unchecked.where(~_worked_on_by(person))


def _worked_on_by(person: Person) -> ColumnElement[bool]:
    """For sent cases. Work on one section counts for its whole grouped letter, and a vouch for a whole report."""

    def cases_with(*actions: Action) -> Select[int | None]:
        # A vouch at import names no case, and NOT IN matches nothing once its list holds a NULL.
        own = select(AuditEntry.case_id).where(AuditEntry.actor == person.name, AuditEntry.case_id > 0)
        return own.where(AuditEntry.action.in_(actions))

    worked_on, other, section = cases_with(Action.APPROVED, *_INTERVENTIONS), aliased(Case), aliased(Approval)
    vouched_for = select(other.notice_id).where(other.id.in_(cases_with(Action.VOUCHED)))
    approvals = select(other.approval_id).where(other.id.in_(worked_on))
    letters = select(section.lead_id).where(section.id.in_(approvals))
    in_those_letters = select(Approval.id).where(Approval.lead_id.in_(letters))
    return Case.id.in_(worked_on) | Case.notice_id.in_(vouched_for) | Case.approval_id.in_(in_those_letters)


def _was_said(tx: Transaction, case: Case, verdict: str, comment: str) -> bool:
    """Reloading the page sends its form again."""
    own = select(AuditEntry).where(AuditEntry.case_id == case.id, AuditEntry.actor == tx.actor)
    last = tx.first(own.where(AuditEntry.action == Action.SPOT_CHECKED).order_by(AuditEntry.number.desc()))
    said = last and (audit.details_of(last).get("verdict"), audit.comment_on(tx, last))
    return said == (verdict, comment)


def _sampled(tx: Transaction, view: CaseView) -> Sampled:
    approval = tx.one(Approval, view.case.approval_id)
    query = select(AuditEntry).where(AuditEntry.case_id == view.case.id, AuditEntry.action.in_(_INTERVENTIONS))
    interventions = events_of(tx, tx.all(query.order_by(AuditEntry.number)))
    letter = grouped.letter if (grouped := approval.grouped) else view.version.letter
    return Sampled(view, approval, approval.addressing.recipient, interventions, letter)
