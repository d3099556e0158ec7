"""Drafting the notices that have been taken in. It can be repeated, and cut off at any point."""

import time
from collections import deque
from dataclasses import replace

import structlog
from sqlalchemy import bindparam, select
from sqlalchemy.orm import undefer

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
from noticedesk.store.tables import Case, DeskState, StoredNotice

_log = structlog.get_logger()
_MOST_ATTEMPTS = 5
_BATCH_SECONDS = 0.25  # of drafting, after which what there is gets filed
_CUT_OFF = select(Case.id).join(StoredNotice).where(Case.state == State.RECEIVED, StoredNotice.attempts > 0).limit(1)
_IF_DUE = (
    select(StoredNotice)
    .options(undefer(StoredNotice.sealed_source))
    .where(
        StoredNotice.id == bindparam("notice"),
        select(Case.id).where(Case.notice_id == bindparam("notice"), Case.state == State.RECEIVED).exists(),
        select(DeskState.desk_id).where(DeskState.paused_at.is_(None)).exists(),
    )
)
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
    waiting = deque(undrafted(desk, met_outage=met_outage, from_strangers=from_strangers))
    # A batch counts only its first notice's attempt. So after one was cut off they go singly, to find the cause.
    seconds = _BATCH_SECONDS if len(waiting) > 1 and not _was_cut_off(desk) else 0
    drafted, outage = 0, None
    while waiting:
        try:
            drafted += _draft_batch(desk, waiting.popleft(), waiting, seconds)
        except UnreachableError as error:
            outage = error
    if outage:
        raise outage
    return drafted


def draft_notice(desk: Desk, notice_id: int) -> bool:
    """False when there was nothing to do. Raises UnreachableError when the model is out; the cases stay received."""
    return bool(_draft_batch(desk, notice_id, deque(), 0))


def _was_cut_off(desk: Desk) -> bool:
    with desk.store.reading() as tx:
        return tx.scalar(_CUT_OFF) is not None


def _draft_batch(desk: Desk, first: int, others: deque[int], seconds: float) -> int:
    """Takes from `others` as many as can be drafted in that time, and files them all together."""
    gate = desk.gate()
    desk.warm_up()  # Before an attempt is counted: being stopped during a slow start is not the message's fault.
    source = records.consult(desk)  # Once, so that a letter is checked against the very records that chose it.
    drafts: list[filing.DraftedNotice] = []
    notice_id, answers, end = first, 0, time.monotonic() + seconds
    while True:
        if opened := _open(desk, notice_id, counts_attempt=not drafts):
            notice, raw = opened
            taken = _take_if_an_answer(desk, gate, notice, raw) if isinstance(raw, bytes) else None
            if taken is None:
                drafts.append(_drafted(desk, gate, source, notice, raw))
            answers += bool(taken)
        if not others or time.monotonic() >= end:
            break
        notice_id = others.popleft()
    if drafts:
        _report(desk, _file(desk, gate, source, drafts))
    return answers + len(drafts)


def _open(desk: Desk, notice_id: int, *, counts_attempt: bool) -> tuple[StoredNotice, bytes | Refusal] | None:
    """None when it no longer waits, or the desk is paused."""
    with desk.store.bookkeeping() if counts_attempt else desk.store.reading() as tx:
        if (notice := tx.scalar(_IF_DUE, notice=notice_id)) is None:
            return None
        if counts_attempt:
            notice.attempts += 1
        try:
            return notice, _KEEPS_CRASHING if notice.attempts > _MOST_ATTEMPTS else notice.source or b""
        except BrokenSealError:
            return notice, _ALTERED


def _take_if_an_answer(desk: Desk, gate: Gate, notice: StoredNotice, raw: bytes) -> bool | None:
    """None unless it is a bounce of one of the desk's letters, or a reply to one. False when it has to wait."""
    if (bounce := bounce_in(raw)) and (taken := bounces.take(desk, notice.id, bounce, raw)) is not None:
        return taken
    return replies.adopt(desk.store, notice.id, raw, posting.trust_for(gate.pipeline.trust, notice, raw)) or None


def _drafted(
    desk: Desk, gate: Gate, source: LedgerSource | None, notice: StoredNotice, raw: bytes | Refusal
) -> filing.DraftedNotice:
    is_vouched = notice.vouched_by is not None
    if isinstance(raw, Refusal):
        results = [Result(raw, is_trusted=is_vouched)]
    else:
        pipeline = posting.pipeline_for(gate.pipeline, notice, raw)
        results = pipeline.draft(raw, vouched=is_vouched, ledger=source.ledger if source else None)
    return filing.DraftedNotice(notice.id, results, is_vouched, *desk.meter.take())


def _file(
    desk: Desk, gate: Gate, source: LedgerSource | None, drafts: list[filing.DraftedNotice]
) -> list[filing.DraftedNotice]:
    """Gives them as they were filed."""
    try:
        filing.file_notices(desk, gate, source, drafts)
    except UnreachableError:
        raise
    except Exception as error:  # One message must never hold up the rest. The error's text may quote it.
        if len(drafts) > 1:
            return [filed for each in drafts for filed in _file(desk, gate, source, [each])]
        failure = f"noticedesk failed to store this message's reading ({type(error).__name__}). Please report it."
        result = Result(Refusal(Reason.INTERNAL_ERROR, failure), is_trusted=drafts[0].was_vouched)
        drafts = [replace(drafts[0], results=[result])]
        filing.file_notices(desk, gate, source, drafts)
    return drafts


def _report(desk: Desk, filed: list[filing.DraftedNotice]) -> None:
    """Raises UnreachableError if the model was out."""
    for each in filed:
        if not any(map(filing.is_outage, each.results)):
            _log.info("drafted", desk=desk.name, notice=each.id, cases=len(each.results))
    results = [result for each in filed for result in each.results]
    if outage := next((result.refusal for result in results if filing.is_outage(result)), None):
        health.report(desk.store, "model", f"Notices are waiting for the model. {outage.explanation}")
        raise UnreachableError(outage.explanation)
    if any(result.facts and not result.item.is_of_a_known_format for result in results):
        health.report(desk.store, "model", None)
