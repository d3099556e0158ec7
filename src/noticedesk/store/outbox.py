"""Writing a case's events in the transaction that changes it, so that there is never one without the other."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from noticedesk.core.cases.case_events import ON_ENTERING, EventType, payload_of
from noticedesk.core.cases.states import State
from noticedesk.secret_key import BrokenSealError
from noticedesk.store.tables import Case, OutboxEvent, StoredVersion

if TYPE_CHECKING:
    from noticedesk.store.transaction import Transaction


@dataclass
class _News:
    state_before: State
    types: set[EventType] = field(default_factory=set)


def note(tx: "Transaction", case: Case, *types: EventType) -> None:
    """Called before the case's state changes. `types` are for what its new state will not show."""
    _news_in(tx).setdefault(case, _News(case.state)).types.update(types)


def save(tx: "Transaction") -> None:
    """Only the state in which the transaction leaves a case counts: every ready case has passed `needs_person`."""
    if not (noted := _news_in(tx)):
        return
    number = tx.next_number(OutboxEvent.number)
    for case, news in noted.items():
        entered = ON_ENTERING.get(case.state) if case.state is not news.state_before else None
        if not (types := [each for each in EventType if each in news.types or each is entered]):
            continue
        kind = _kind_of(tx, case)
        for each in types:
            payload = payload_of(
                each, tx.now, desk=tx.desk_id, case=case.id, notice=case.notice_id, kind=kind, state=case.state
            )
            event = OutboxEvent(desk_id=tx.desk_id, number=number, payload=payload, made_at=tx.now, due_at=tx.now)
            event.id = f"msg_{secrets.token_hex(16)}"
            tx.session.add(event)
            number += 1


def _news_in(tx: "Transaction") -> dict[Case, _News]:
    news: dict[Case, _News] = tx.session.info.setdefault("case news", {})
    return news


def _kind_of(tx: "Transaction", case: Case) -> str | None:
    with suppress(BrokenSealError):  # A case that was altered can still be closed.
        version = tx.get(StoredVersion, case.id, case.version) if case.template else None
        if version and (template := version.summary.template):
            return template.own_kind.name if template.own_kind else template.kind
    return None
