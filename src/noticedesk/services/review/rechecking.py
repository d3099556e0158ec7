"""Looking again at mail that was refused for its sender, after the settings were corrected."""

from sqlalchemy import select

from noticedesk.core.admission.sender import Trust, distrust
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.states import State
from noticedesk.core.reading.message import envelope_in
from noticedesk.core.reasons import Reason
from noticedesk.services.access import RejectedError, require
from noticedesk.services.desk import Desk
from noticedesk.services.incoming.posting import trust_for
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import move
from noticedesk.store.tables import Case, StoredNotice

_UNPROVEN = select(Case).where(Case.state == State.REFUSED, Case.reason == Reason.UNTRUSTED_SENDER)


def recheck_senders(desk: Desk, person: Person) -> None:
    """All of the desk's that now pass are drafted again. Nobody vouches: drafting makes the same check once more."""
    require(desk, person, Right.SUPERVISE)
    trust = desk.pipeline().trust
    with desk.store.reading() as tx:
        cases = ((case.notice_id, case.evidence) for case in tx.all(_UNPROVEN))
        listed = {notice for notice, evidence in cases if evidence and trust.lists(evidence.sender)}
        proven = [notice for notice in sorted(listed) if _is_proven(tx.one(StoredNotice, notice), trust)]
    if not proven:
        raise RejectedError("With the settings as they are now, every refused sender is still unproven.")
    for notice in proven:
        with desk.store.writing(person.name) as tx:
            for case in tx.all(_UNPROVEN.where(Case.notice_id == notice)):
                move(tx, case, State.RECEIVED)
                record(tx, Action.RECHECKED, case)


def _is_proven(notice: StoredNotice, trust: Trust) -> bool:
    raw = notice.source or b""
    return not distrust(envelope_in(raw), trust_for(trust, notice, raw))
