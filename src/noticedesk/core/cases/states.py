"""The states of a case, and the one table of the moves between them."""

from enum import StrEnum

from noticedesk.core.reasons import Reason


class State(StrEnum):
    RECEIVED = "received"
    REFUSED = "refused"
    NEEDS_PERSON = "needs_person"
    NEEDS_SUPERVISOR = "needs_supervisor"
    READY = "ready"
    APPROVED = "approved"
    SENDING = "sending"
    UNKNOWN = "unknown"
    SENT = "sent"
    BOUNCED = "bounced"
    CLOSED = "closed"


MOVES: dict[State, set[State]] = {
    State.RECEIVED: {State.REFUSED, State.NEEDS_PERSON, State.NEEDS_SUPERVISOR, State.READY},
    State.REFUSED: {State.RECEIVED, State.CLOSED},
    State.NEEDS_PERSON: {State.NEEDS_SUPERVISOR, State.READY, State.RECEIVED, State.CLOSED},
    State.NEEDS_SUPERVISOR: {State.READY, State.NEEDS_PERSON, State.CLOSED},
    State.READY: {State.APPROVED, State.NEEDS_PERSON, State.CLOSED},
    State.APPROVED: {State.SENDING, State.READY, State.NEEDS_PERSON},
    State.SENDING: {State.SENT, State.APPROVED, State.NEEDS_PERSON, State.UNKNOWN},
    State.UNKNOWN: {State.SENT, State.NEEDS_PERSON},
    State.SENT: {State.BOUNCED},
    State.BOUNCED: {State.NEEDS_PERSON, State.CLOSED},
    State.CLOSED: {State.NEEDS_PERSON, State.REFUSED},
}

# The letter can still be changed or withdrawn.
UNSENT = frozenset({State.NEEDS_PERSON, State.NEEDS_SUPERVISOR, State.READY, State.APPROVED, State.BOUNCED})
# The case page offers to change the letter. An approved one is undone first.
EDITABLE = UNSENT - {State.APPROVED}
# The merchant has the letter, or may have it.
TOLD = frozenset({State.SENDING, State.UNKNOWN, State.SENT})

# There is nothing to write about, unless a person says otherwise.
NO_NOTICE = frozenset({Reason.NOT_A_NOTICE, Reason.EMPTY_REPORT})


def is_refused(reason: Reason | None, *, is_trusted: bool) -> bool:
    """Whether such a case can have no letter, even from a person."""
    return not is_trusted or reason is Reason.OUT_OF_SCOPE or reason in NO_NOTICE


class Lane(StrEnum):
    """Where a case stands in the queue."""

    READY = "ready"
    PERSON = "person"
    SUPERVISOR = "supervisor"
    WAITING = "waiting"
    SENT = "sent"
    CLOSED = "closed"
    REFUSED = "refused"


OPEN_LANES = (Lane.READY, Lane.PERSON, Lane.SUPERVISOR)
UNFINISHED_LANES = tuple(lane for lane in Lane if lane not in (Lane.SENT, Lane.CLOSED, Lane.REFUSED))
_LANES = {
    State.READY: Lane.READY,
    State.NEEDS_SUPERVISOR: Lane.SUPERVISOR,
    State.UNKNOWN: Lane.SUPERVISOR,
    State.APPROVED: Lane.SENT,
    State.SENDING: Lane.SENT,
    State.SENT: Lane.SENT,
    State.CLOSED: Lane.CLOSED,
}


def lane_of(state: State, reason: Reason | None, *, wants_a_look: bool) -> Lane:
    """Spam and newsletters are kept apart. Other refusals need someone, if only to hand them on."""
    if state is State.REFUSED and reason is Reason.UNTRUSTED_SENDER:
        return Lane.SUPERVISOR if wants_a_look else Lane.REFUSED
    if state is State.REFUSED and reason in NO_NOTICE and not wants_a_look:
        return Lane.REFUSED
    return _LANES.get(state, Lane.PERSON)
