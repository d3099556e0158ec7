"""Drafting the notices that have been taken in. It can be repeated, and cut off at any point."""

from dataclasses import replace

import structlog
from sqlalchemy import select

from noticedesk.core.cases.bounces import bounce_in
from noticedesk.core.cases.states import State
from noticedesk.core.gate import Gate
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.result import Result
from noticedesk.ports import UnreachableError
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import bounces, filing, posting, replies
from noticedesk.services.review import records
from noticedesk.store import health
from noticedesk.store.tables import Case, StoredNotice

_log = structlog.get_logger()
_MOST_ATTEMPTS = 5
_KEEPS_CRASHING = Refusal(
    Reason.INTERNAL_ERROR, "Reading this message stopped noticedesk several times. Open it by hand."
)
_ALTERED = Refusal(Reason.INTERNAL_ERROR, "The stored message was altered and cannot be opened. Find it in the inbox.")


def undrafted(desk: Desk, *, met_outage: bool | None = None, from_strangers: bool | None = None) -> list[int]:
    """Notices in order, but for those that were cut off twice, which go last: one of them may be the cause."""
    with desk.store.reading() as tx:
        waiting = select(Case.notice_id).where(Case.state == State.RECEIVED)
        if met_outage is not None:
            waiting = waiting.where(Case.reason.is_not_distinct_from(Reason.MODEL_UNAVAILABLE) == met_outage)
        if from_strangers is not None:
            waiting = waiting.where(Case.is_from_stranger == from_strangers)
        query = (
            select(StoredNotice.id)
            .where(StoredNotice.id.in_(waiting))
            .order_by(StoredNotice.attempts > 1, StoredNotice.id)
        )
        return [] if tx.desk.paused_at else list(tx.all(query))


def draft_waiting(desk: Desk, *, met_outage: bool | None = None, from_strangers: bool | None = None) -> int:
    """How many notices were drafted. Raises UnreachableError at the end if the model was out.

    `met_outage` picks only those for which the model was out before, or only the others. `from_strangers` does
    the same for the mail whose headers failed the sender check.
    """
    drafted, outage = 0, None
    for notice_id in undrafted(desk, met_outage=met_outage, from_strangers=from_strangers):
        try:
            drafted += draft_notice(desk, notice_id)
        except UnreachableError as error:
            outage = error
    if outage:
        raise outage
    return drafted


def draft_notice(desk: Desk, notice_id: int) -> bool:
    """False when there was nothing to do. Raises UnreachableError when the model is out; the cases stay received."""
    gate = desk.gate()
    desk.warm_up()  # Before the attempt is counted: being stopped during a slow start is not the message's fault.
    with desk.store.bookkeeping() as tx:
        notice = tx.one(StoredNotice, notice_id)
        if tx.desk.paused_at or not filing.waiting_cases(tx, notice):
            return False
        notice.attempts += 1
        is_vouched = notice.vouched_by is not None
        try:
            raw = _KEEPS_CRASHING if notice.attempts > _MOST_ATTEMPTS else notice.source or b""
        except BrokenSealError:
            raw = _ALTERED

    if isinstance(raw, bytes) and (bounce := bounce_in(raw)):
        taken = bounces.take(desk, notice_id, bounce, raw)
        if taken is not None:
            return taken
    if isinstance(raw, bytes) and replies.adopt(desk.store, notice_id, raw, gate.pipeline.trust):
        return True
    source = records.consult(desk)  # Once, so that a letter is checked against the very records that chose it.
    if isinstance(raw, Refusal):
        results = [Result(raw, is_trusted=is_vouched)]
    else:
        pipeline = posting.pipeline_for(gate.pipeline, notice, raw)
        results = pipeline.draft(raw, vouched=is_vouched, ledger=source.ledger if source else None)
    results = _file(desk, gate, source, notice_id, results, is_vouched)

    outage = next((result.refusal for result in results if filing.is_outage(result)), None)
    if outage:
        health.report(desk.store, "model", f"Notices are waiting for the model. {outage.explanation}")
        raise UnreachableError(outage.explanation)
    if any(result.facts for result in results):
        health.report(desk.store, "model", None)
    _log.info("drafted", desk=desk.name, notice=notice_id, cases=len(results))
    return True


def _file(
    desk: Desk, gate: Gate, source: LedgerSource | None, notice_id: int, results: list[Result], was_vouched: bool
) -> list[Result]:
    try:
        return filing.file_results(desk, gate, source, notice_id, results, was_vouched)
    except UnreachableError:
        raise
    except Exception as error:  # One message must never hold up the rest. The error's text may quote it.
        failure = f"noticedesk failed to store this message's reading ({type(error).__name__}). Please report it."
        result = Result(replace(_KEEPS_CRASHING, explanation=failure), is_trusted=was_vouched)
        return filing.file_results(desk, gate, source, notice_id, [result], was_vouched)
