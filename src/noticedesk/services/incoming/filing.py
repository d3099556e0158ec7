"""Turning what the pipeline made of a notice into its cases."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import bindparam, func, select

from noticedesk.core.cases.build_evidence import evidence_of
from noticedesk.core.cases.build_identifiers import identifiers_of
from noticedesk.core.cases.composing import carried_over, first_version
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.holds import Hold
from noticedesk.core.cases.payment import Payment
from noticedesk.core.cases.states import NO_NOTICE, State, is_refused
from noticedesk.core.cases.version import Version
from noticedesk.core.gate import Gate
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.proposal import Proposer
from noticedesk.core.reading.forwards import is_called_a_forward
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import relating, waits
from noticedesk.services.incoming.attempts import with_desks_count
from noticedesk.services.incoming.matching import without_shared_references
from noticedesk.services.incoming.repeats import repeat_remark
from noticedesk.services.review import records
from noticedesk.services.review.next_state import advance
from noticedesk.store import denylist
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, move, open_case, touch, version_of
from noticedesk.store.tables import Case, StoredNotice
from noticedesk.store.transaction import Transaction

_NOT_FOUND_AGAIN = Refusal(Reason.UNSURE, "This payment was not found when the notice was read again.")
_MAY_BE_A_NOTICE = Refusal(Reason.UNSURE, "No letter was found for this message, so a person must choose one.")
_CASE_AT = select(Case).where(Case.notice_id == bindparam("notice"), Case.position == bindparam("position"))
_WAITING_AT = (
    _CASE_AT.join(StoredNotice)
    .where(Case.state == State.RECEIVED, StoredNotice.vouched_by.is_not(None) == bindparam("was_vouched"))
    .execution_options(autoflush=False)  # The last case's audit entry can be written together with this one's version.
)
_NOTICES = select(StoredNotice).where(StoredNotice.id.in_(bindparam("notices")))
_LAST_POSITIONS = (
    select(Case.notice_id, func.max(Case.position))
    .where(Case.notice_id.in_(bindparam("notices")))
    .group_by(Case.notice_id)
)


@dataclass(frozen=True)
class DraftedNotice:
    id: int
    results: list[Result]
    was_vouched: bool
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class _Reading:
    """All that can be worked out about a payment before the desk is locked."""

    result: Result
    evidence: Evidence
    version: Version
    is_expected: bool  # It claims to be from a listed sender, or someone forwarded it.
    pipeline: Pipeline
    source: LedgerSource | None

    def finished(self, version: Version, *, may_greet: bool) -> Version:
        refusal = self.result.refusal
        if refusal and refusal.reason is not Reason.GUARD:
            return records.checked_against(self.source, version, self.evidence)
        return records.with_letter(version, self.evidence, self.pipeline, self.source, may_greet=may_greet)


def is_outage(result: Result) -> bool:
    return result.refusal is not None and result.refusal.reason is Reason.MODEL_UNAVAILABLE


def file_notices(desk: Desk, gate: Gate, source: LedgerSource | None, notices: Sequence[DraftedNotice]) -> None:
    """Only the cases that are still `received` change.

    A long report takes many transactions. All its cases are opened before any is filed, so that if it is cut off the
    notice is drafted again, and meanwhile no letter leaves that a later row might withdraw.
    """
    with desk.store.reading() as tx:
        pipeline = denylist.with_denylist(tx, gate.pipeline)
        opened = dict(tx.session.execute(_LAST_POSITIONS, {"notices": [notice.id for notice in notices]}).all())
    steps: list[Callable[[Transaction], None]] = []
    for notice in notices:
        results = _with_lost_payments(notice.results, opened[notice.id])
        readings = [_reading(gate, pipeline, source, result) for result in results]
        steps += (partial(_open, notice, position) for position in range(opened[notice.id] + 1, len(readings) + 1))
        steps += (partial(_file_waiting, notice, *each) for each in enumerate(readings, 1))
    steps.append(partial(_note_finished, notices))
    desk.store.in_short_transactions(steps, lambda tx, step: step(tx))


def _with_lost_payments(results: list[Result], cases: int) -> list[Result]:
    """One for each case that an earlier reading opened."""
    has_failed = results[0].refusal is not None and results[0].refusal.reason is Reason.INTERNAL_ERROR
    lost = results[0] if has_failed else Result(_NOT_FOUND_AGAIN, is_trusted=results[0].is_trusted)
    return results + [lost] * (cases - len(results))


def _open(notice: DraftedNotice, position: int, tx: Transaction) -> None:
    if tx.scalar(_CASE_AT, notice=notice.id, position=position) is None:  # Else another process was first.
        open_case(tx, tx.one(StoredNotice, notice.id), position)


def _file_waiting(notice: DraftedNotice, position: int, reading: _Reading, tx: Transaction) -> None:
    """If a supervisor has vouched meanwhile, the notice must be read again."""
    if case := tx.scalar(_WAITING_AT, notice=notice.id, position=position, was_vouched=notice.was_vouched):
        _file(tx, case, reading)


def _note_finished(notices: Sequence[DraftedNotice], tx: Transaction) -> None:
    """Last of all, so that no tokens are counted twice if the notices have to be filed again one by one."""
    by_id = {notice.id: notice for notice in notices}
    for stored in tx.all(_NOTICES, notices=list(by_id)):
        stored.attempts = 0
        stored.input_tokens += by_id[stored.id].input_tokens
        stored.output_tokens += by_id[stored.id].output_tokens


def _reading(gate: Gate, pipeline: Pipeline, source: LedgerSource | None, result: Result) -> _Reading:
    evidence = evidence_of(result)
    if source and result.template and Proposer.RECORDS in evidence.chosen_by:
        remark = f"The {source.name} says whose account it was."
        evidence = evidence.model_copy(update={"remarks": (*evidence.remarks, remark)})
    if result.is_trusted:
        identifiers = identifiers_of(result.envelope, result.item, evidence, pipeline.platform)
        evidence = evidence.model_copy(update={"identifiers": identifiers})
    result = gate.applied(result)
    version = first_version(result, pipeline.registry.with_id(result.template or ""), pipeline.platform)
    # A forward inside winmail.dat or an archive stays closed, and is known only by its subject.
    is_forward = result.envelope.is_forwarded or is_called_a_forward(result.envelope.subject)
    is_expected = pipeline.trust.lists(result.sender) or is_forward
    reading = _Reading(result, evidence, version, is_expected, pipeline, source)
    return replace(reading, version=reading.finished(version, may_greet=True))


def _file(tx: Transaction, case: Case, reading: _Reading) -> None:
    result, version = reading.result, reading.version
    evidence = without_shared_references(tx, Payment(version, reading.evidence))
    if not (is_outage(result) and case.version):  # Else what was read before is better than nothing.
        case.evidence = evidence
    case.is_trusted, case.due_on, case.is_from_stranger = result.is_trusted, result.due, False
    _give_reason(case, result.refusal)
    if is_outage(result):
        return
    if case.version:
        version = reading.finished(carried_over(version_of(tx, case), version, case.hole), may_greet=True)
    if case.is_trusted and (counted := with_desks_count(tx, case, version, evidence)) is not version:
        version = reading.finished(counted, may_greet=False)
    add_version(tx, case, version, [case.hole] if case.hole else [])
    if case.hole:
        case.hold, case.hole = case.hold or Hold.REDRAFTED, None

    is_related = case.is_trusted and (
        relating.relate(tx, case) if case.version > 1 else relating.add_links(tx, case, Payment(version, evidence))
    )
    if is_related:
        waits.update_for_notice(tx, case, reading.pipeline.guard)
        relating.reword(tx, case, reading.pipeline.guard)
        version = version_of(tx, case)
    if remark := repeat_remark(tx, case, Payment(version, evidence)):
        case.evidence = evidence.model_copy(update={"repeat": remark})
    _put_in_the_queue(tx, case, version, reading, is_related)


def _put_in_the_queue(tx: Transaction, case: Case, version: Version, reading: _Reading, is_related: bool) -> None:
    evidence = reading.evidence
    if case.reason in NO_NOTICE and evidence.doubts:  # A message with a doubt in it is not put aside unseen.
        _give_reason(case, Refusal(Reason.UNSURE, evidence.doubts[0].explanation))
    elif case.reason in NO_NOTICE and (is_related or case.is_said_to_be_notice):
        _give_reason(case, _MAY_BE_A_NOTICE)
    # A retraction that names no payment is no notice, and yet somebody has to find the letter that it is about.
    case.wants_a_look = evidence.is_correction if case.is_trusted else reading.is_expected
    if is_refused(case.reason, is_trusted=case.is_trusted):
        case.hold = None
        move(tx, case, State.REFUSED)
    else:
        advance(tx, case, version)
    case.alert_at = None if case.reason in NO_NOTICE and not case.wants_a_look else tx.now
    touch(tx, case)
    outcome = {"state": case.state, "reason": case.reason, "hold": case.hold, "template": case.template}
    record(tx, Action.DRAFTED, case, "", version=case.version, **outcome)


def _give_reason(case: Case, refusal: Refusal | None) -> None:
    case.reason, case.explanation = (refusal.reason, refusal.explanation) if refusal else (None, "")
