"""A merchant's reply joins the case whose letter it answers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from sqlalchemy import select

from noticedesk.core.admission.sender import Trust
from noticedesk.core.cases.case_events import EventType
from noticedesk.core.cases.recipient import is_from_a_copy
from noticedesk.core.cases.replies import ReplyContent, ReplyHeaders, reply_headers, with_body
from noticedesk.core.cases.states import State
from noticedesk.core.reading.limits import TooLargeError
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.secret_key import BrokenSealError
from noticedesk.services.incoming import waits
from noticedesk.store import outbox
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import approvals_of_letter, move, place
from noticedesk.store.tables import Approval, Case, Reply, StoredNotice, StoredVersion
from noticedesk.store.transaction import Store, Transaction

_LONGEST_THREAD = 500


@dataclass(frozen=True)
class Answer:
    """A message that answers one of the desk's letters, as far as its headers tell."""

    approval_id: int
    headers: ReplyHeaders


def answer_in(store: Store, raw: bytes, trust: Trust) -> Answer | None:
    try:
        headers = reply_headers(raw, trust)
    except Exception:  # Nothing in a message may keep it from being stored.
        return None
    if headers is None:
        return None
    thread = headers.thread[-_LONGEST_THREAD:]
    with store.reading() as tx:
        letters = tx.all(select(Approval).where(Approval.message_id.in_(thread)))
        if (nearest := max(letters, key=lambda letter: thread.index(letter.message_id), default=None)) is None:
            return None
        with suppress(BrokenSealError):
            if is_from_a_copy(headers.content.sender or "", nearest.addressing):
                headers = replace(headers, is_automatic=True)  # It is shown, but is not the merchant's answer.
    return Answer(nearest.id, headers)


def join(tx: Transaction, notice: StoredNotice, answer: Answer, own_case: Case | None = None) -> None:
    """`own_case` was opened for the message before it was known for a reply. If a person closed it, it was read."""
    case = waits.original_of(tx, tx.one(Case, tx.one(Approval, answer.approval_id).case_id))
    is_automatic, was_read = answer.headers.is_automatic, own_case is not None and own_case.state is State.CLOSED
    if own_case and not was_read:
        own_case.reason, own_case.explanation = Reason.NOT_A_NOTICE, f"This is a reply to case {case.id}'s letter."
        own_case.alert_at = None
        if own_case.state is State.RECEIVED:
            move(tx, own_case, State.REFUSED)
        move(tx, own_case, State.CLOSED)
        record(tx, Action.CLOSED, own_case, reply_to=case.id)
    if tx.get(Reply, notice.id):
        return
    reply = Reply(notice_id=notice.id, case_id=case.id, approval_id=answer.approval_id, is_automatic=is_automatic)
    reply.had_a_case = own_case is not None
    tx.add(reply, content=answer.headers.content)
    others = _others_in_letter(tx, answer)
    for each in (case, *others):
        record(tx, Action.AUTO_REPLIED if is_automatic else Action.REPLIED, each, notice=notice.id)
    if not (is_automatic or was_read):
        for each in (case, *others):
            outbox.note(tx, each, EventType.REPLIED)
        # Nothing tells which sections of a grouped letter it answers, so none that waits is reminded unread.
        for each in (case, *(other for other in others if other.waiting_since)):
            each.has_new_reply, each.alert_at = True, tx.now
            place(tx, each)
            waits.hold_reminders(tx, each)


def _others_in_letter(tx: Transaction, answer: Answer) -> list[Case]:
    _, *others = approvals_of_letter(tx, tx.one(Approval, answer.approval_id))
    cases = ((approval.id, tx.one(Case, approval.case_id)) for approval in others)
    return [case for number, case in cases if case.approval_id == number]


def read(store: Store, notice_id: int, raw: bytes | Refusal) -> None:
    """Tried once, after the reply is stored. Whatever goes wrong, a person is shown that it came."""
    with store.reading() as tx:
        reply = tx.one(Reply, notice_id)
        approval, content = tx.one(Approval, reply.approval_id), reply.content or ReplyContent()
        letter = tx.one(StoredVersion, approval.case_id, approval.version).content.letter
        letter = grouped.letter if (grouped := approval.grouped) else letter
    try:
        content = with_body(content, raw, letter) if isinstance(raw, bytes) else _unread(content, raw.explanation)
    except TooLargeError as error:
        content = _unread(content, str(error))
    except Exception:
        return
    with store.writing() as tx:
        if tx.one(StoredNotice, notice_id).purged_at is None:
            tx.one(Reply, notice_id).content = content


def _unread(content: ReplyContent, why: str) -> ReplyContent:
    return content.model_copy(update={"unread": why})


def adopt(store: Store, notice_id: int, raw: bytes, trust: Trust) -> bool:
    """For a message that has a case of its own. Whether it is a reply, and has joined its letter's case instead."""
    if (answer := answer_in(store, raw, trust)) is None:
        return False
    with store.writing() as tx:
        notice = tx.one(StoredNotice, notice_id)
        cases = tx.all(select(Case).where(Case.notice_id == notice_id))
        if any(case.state not in (State.RECEIVED, State.REFUSED, State.CLOSED) for case in cases):
            return False  # A supervisor vouched for it as a notice, and letters have come of it.
        notice.attempts = 0
        for case in cases:
            join(tx, notice, answer, case)
    read(store, notice_id, raw)
    return True


def catch_up(store: Store, trust: Trust, today: date) -> None:
    """Release 0.1.0 refused every reply, and waited for none. This can be cut off, and is then done again."""
    with store.reading() as tx:
        if not tx.desk.has_unlinked_replies:
            return
        refused = select(Case.notice_id).where(Case.state.in_([State.REFUSED, State.CLOSED]), ~Case.is_trusted)
        notice_ids = sorted({*tx.all(refused)} - {*tx.all(select(Reply.notice_id))})
        still_due = tx.all(select(Case.id).where(Case.state == State.SENT, Case.due_on >= today))
    store.in_short_transactions(still_due, partial(_begin_wait, today))
    for notice_id in notice_ids:
        with suppress(BrokenSealError):  # Its page says that it was altered.
            with store.reading() as tx:
                raw = tx.one(StoredNotice, notice_id).source
            if raw:
                adopt(store, notice_id, raw, trust)
    with store.writing() as tx:
        tx.desk.has_unlinked_replies = False


def _begin_wait(today: date, tx: Transaction, case_id: int) -> None:
    with suppress(BrokenSealError):
        waits.begin(tx, tx.one(Case, case_id), today)
