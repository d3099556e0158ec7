"""What other systems are told about a case: its ids, its kind and its state, and nothing from its notice or letter."""

import json
from datetime import UTC, datetime
from enum import StrEnum

from noticedesk.core.cases.states import State


class EventType(StrEnum):
    """In the order in which they are told when several happen at once."""

    CREATED = "case.created"
    HELD = "case.held"
    SENT = "case.sent"
    BOUNCED = "case.bounced"
    REPLIED = "case.replied"
    CLOSED = "case.closed"


ON_ENTERING = {
    State.NEEDS_PERSON: EventType.HELD,
    State.NEEDS_SUPERVISOR: EventType.HELD,
    State.UNKNOWN: EventType.HELD,
    State.SENT: EventType.SENT,
    State.BOUNCED: EventType.BOUNCED,
    State.CLOSED: EventType.CLOSED,
}


def payload_of(
    event_type: EventType, at: datetime, *, desk: str, case: int, notice: int, kind: str | None, state: State
) -> str:
    """In the form that Standard Webhooks recommends. The names in `data` are those of `cases --json`."""
    data = {"desk": desk, "id": case, "notice": notice, "kind": kind, "state": state}
    timestamp = at.astimezone(UTC).isoformat(timespec="microseconds")
    return json.dumps({"type": event_type, "timestamp": timestamp, "data": data})
