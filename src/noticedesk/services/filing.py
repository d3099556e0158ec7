"""Turning what the pipeline made of a notice into its cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from noticedesk.core.pipeline import Drafter
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.core.review.composing import carried_over, composed, first_version
from noticedesk.core.review.evidence import Evidence
from noticedesk.core.review.gathering import evidence_of
from noticedesk.core.review.holds import Hold
from noticedesk.core.review.states import NO_NOTICE, State, is_refused
from noticedesk.core.review.version import Version
from noticedesk.services import relating
from noticedesk.services.desk import Desk
from noticedesk.services.settling import settle
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, move, open_case, touch, version_of
from noticedesk.store.tables import Case, Notice
from noticedesk.store.transaction import Transaction

_NOT_FOUND_AGAIN = Refusal(Reason.UNSURE, "This payment was not found when the notice was read again.")
_MAY_BE_A_NOTICE = Refusal(Reason.UNSURE, "No letter was found for this message, so a person must choose one.")


@dataclass(frozen=True)
class _Reading:
    result: Result
    evidence: Evidence
    version: Version


def is_outage(result: Result) -> bool:
    return result.refusal is not None and result.refusal.reason is Reason.MODEL_UNAVAILABLE


def waiting_cases(tx: Transaction, notice: Notice) -> Sequence[Case]:
    return tx.all(select(Case).where(Case.notice_id == notice.id, Case.state == State.RECEIVED))


def file_results(desk: Desk, drafter: Drafter, notice_id: int, results: list[Result], was_vouched: bool) -> None:
    """All of a message's cases in one transaction. Only those still `received` are changed."""
    readings = [_reading(drafter, result) for result in results]
    with desk.store.writing() as tx:
        notice = tx.one(Notice, notice_id)
        notice.attempts = 0
        if not waiting_cases(tx, notice) or was_vouched != (notice.vouched_by is not None):
            return  # Another process was first, or a supervisor vouched meanwhile and it must be read again.
        cases = list(tx.all(select(Case).where(Case.notice_id == notice_id).order_by(Case.position)))
        cases += (open_case(tx, notice, position) for position in range(len(cases) + 1, len(results) + 1))
        lost = Result(_NOT_FOUND_AGAIN, is_trusted=results[0].is_trusted)
        readings += [_reading(drafter, lost)] * (len(cases) - len(results))
        for case, reading in zip(cases, readings, strict=True):
            if case.state is State.RECEIVED:
                _file(tx, drafter, case, reading)


def _reading(drafter: Drafter, result: Result) -> _Reading:
    evidence = evidence_of(result)
    template = next((entry for entry in drafter.registry.values() if entry.id == result.template), None)
    version = first_version(result, template, drafter.platform)
    return _Reading(result, evidence, composed(version, drafter.guard, evidence.denylist) if result.draft else version)


def _file(tx: Transaction, drafter: Drafter, case: Case, reading: _Reading) -> None:
    result, version = reading.result, reading.version
    if is_outage(result) and case.version:
        return  # What was read before is better than nothing.
    case.evidence = reading.evidence
    case.is_trusted, case.due_on = result.is_trusted, result.due
    _give_reason(case, result.refusal)
    if is_outage(result):
        return
    if case.version:
        version = carried_over(version_of(tx, case), version, case.hole)
        if result.draft:
            version = composed(version, drafter.guard, reading.evidence.denylist)
    add_version(tx, case, version, [case.hole] if case.hole else [])
    if case.hole:
        case.hold, case.hole = case.hold or Hold.REDRAFTED, None

    is_related = case.is_trusted and relating.relate(tx, case, version, reading.evidence)
    if case.reason in NO_NOTICE and (is_related or case.is_said_to_be_notice):
        _give_reason(case, _MAY_BE_A_NOTICE)
    if is_refused(case.reason, is_trusted=case.is_trusted):
        move(tx, case, State.REFUSED)
    else:
        settle(tx, case, version)
    case.alert_at = None if case.reason in NO_NOTICE else tx.now
    touch(tx, case)
    record(tx, Action.DRAFTED, case, state=case.state, reason=case.reason, template=case.template, version=case.version)


def _give_reason(case: Case, refusal: Refusal | None) -> None:
    case.reason, case.explanation = (refusal.reason, refusal.explanation) if refusal else (None, "")
