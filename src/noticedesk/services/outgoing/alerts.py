"""Telling the team that a case is waiting: merchant, template, tier and reason, and nothing else."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import select, update

from noticedesk.core.cases.states import State
from noticedesk.core.guard.scan import Guard
from noticedesk.core.reasons import Reason
from noticedesk.ports import Notifier, PostResult, UnreachableError
from noticedesk.services.desk import Desk
from noticedesk.store import health
from noticedesk.store.tables import Case

_BACKLOG = 3  # With more alerts than this, they go as one digest: Slack takes about one message a second.
_LISTED = 15  # cases in a digest
_GATHERING = timedelta(minutes=1)  # How long an alert waits for the rest of a backlog to be drafted.
LEASE = timedelta(minutes=2)  # After it, alerts whose poster died are posted by another.


def send_alerts(desk: Desk) -> None:
    """Raises UnreachableError when Slack could not be told. The alerts then stay due, whatever it answered."""
    with desk.store.reading() as tx:
        oldest = tx.first(select(Case.alert_at).where(Case.alert_at <= tx.now).order_by(Case.alert_at))
        more_to_come = tx.first(select(Case.id).where(Case.state == State.RECEIVED, Case.reason.is_(None)))
        if oldest is None or (more_to_come and not tx.desk.paused_at and tx.now - oldest < _GATHERING):
            return
    guard = desk.pipeline().guard
    with desk.store.writing() as tx:
        cases = tx.all(select(Case).where(Case.alert_at <= tx.now).order_by(Case.id))
        lines = [_line(case, guard) for case in cases[:_LISTED]] if desk.notifier else []
        lease = tx.now + LEASE
        for case in cases:
            case.alert_at = lease if desk.notifier else None
    if desk.notifier is None:
        return
    ids = [case.id for case in cases]
    if len(ids) > _BACKLOG:
        posts = [(_digest(lines, len(ids)), ids)]
    else:
        posts = [(line, [case_id]) for line, case_id in zip(lines, ids, strict=True)]
    for turn, (text, told) in enumerate(posts):
        posted = post(desk, desk.notifier, text)
        if posted.problem:
            _reschedule(desk, [id for _, untold in posts[turn:] for id in untold], lease, posted.retry_after)
            raise UnreachableError(posted.problem)
        _reschedule(desk, told, lease, None)


def post(desk: Desk, notifier: Notifier, text: str) -> PostResult:
    """A failure is shown on the pages, as it cannot be posted to Slack."""
    posted = notifier.post(text)
    health.report(desk.store, "alerts", posted.problem and f"Alerts cannot be posted. {posted.problem}")
    return posted


def _line(case: Case, guard: Guard) -> str:
    reason = case.state if case.state is State.UNKNOWN else case.hold or case.reason or case.state
    news = "reply" if case.has_new_reply else "reminder" if case.reminder_of and reason is State.READY else reason
    facts = [_merchant(case, guard) or "Merchant not named", case.template or "no template", case.tier, news]
    if case.reason is Reason.OUT_OF_SCOPE and not case.is_trusted:
        facts.append("sender not proven")
    return " · ".join(str(fact) for fact in facts if fact)


def _merchant(case: Case, guard: Guard) -> str | None:
    evidence = case.evidence
    if not (evidence and evidence.merchant and evidence.merchant_is_labelled) or evidence.denylist is None:
        return None
    name = " ".join(evidence.merchant.text.split())[:100]
    return None if guard.scan(name, evidence.denied) else name


def _digest(lines: list[str], total: int) -> str:
    rest = [f"and {total - len(lines)} more"] if total > len(lines) else []
    return "\n".join([f"{total} cases have come in or changed:", *lines, *rest])


def _reschedule(desk: Desk, ids: Sequence[int], lease: datetime, seconds: float | None) -> None:
    """Only those still under this lease: a case may have had news since."""
    with desk.store.writing() as tx:
        at = None if seconds is None else tx.now + timedelta(seconds=seconds)
        leased = update(Case).where(Case.id.between(ids[0], ids[-1]), Case.alert_at == lease)
        tx.session.execute(leased.values(alert_at=at))
