"""The demo's inbox and outbox, which are lists in memory."""

from collections.abc import Generator, Sequence
from email import message_from_bytes, policy

from fastapi import APIRouter, Response

from noticedesk.core.cases.people import Right
from noticedesk.ports import Cursor, DeliveryStatus, Fetched, Receipt
from noticedesk.services.access import require
from noticedesk.web.rendering import render
from noticedesk.web.visitor import AtDesk

router = APIRouter()


class MemoryInbox:
    def __init__(self) -> None:
        self.messages: list[bytes] = []

    def fetch(self, after: Cursor | None) -> Generator[Fetched, None, None]:
        last = after.uid if after else 0
        return (Fetched(Cursor(1, uid), raw) for uid, raw in enumerate(self.messages[last:], last + 1))

    def fetch_one(self, cursor: Cursor) -> Fetched | None:
        return next(self.fetch(Cursor(1, cursor.uid - 1)), None)

    def newest(self, most: int) -> tuple[int, list[bytes]]:
        return len(self.messages), self.messages[-most:]


class MemoryOutbox:
    def __init__(self) -> None:
        self.messages: list[bytes] = []

    def send(self, message: bytes, from_address: str, recipient: str, bcc: Sequence[str] = ()) -> Receipt:
        self.messages.append(message)
        return Receipt(DeliveryStatus.ACCEPTED)

    def check_connection(self) -> None:
        """There is no server to connect to."""


@router.get("/desks/{desk_name}/outbox")
def outbox(visitor: AtDesk) -> Response:
    require(visitor.desk, visitor.person, Right.READ)
    messages = visitor.request.app.state.outboxes[visitor.desk.name].messages
    letters = [message_from_bytes(raw, policy=policy.default) for raw in reversed(messages)]
    return render(visitor.request, "outbox.html", letters=letters)
