"""What a desk needs from the outside world. The `Model` port is in core/proposers/answer.py."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from noticedesk.core.ledger.rows import ParsedLedger
from noticedesk.core.reasons import Reason, Refusal


class UnreachableError(Exception):
    """A service could not be used. The text says how to mend it, and quotes no mail and no secret."""


class ThrottledError(UnreachableError):
    def __init__(self, text: str, retry_after: float) -> None:
        """`retry_after` is the least wait that the service asked for, in seconds."""
        super().__init__(text)
        self.retry_after = retry_after


NOT_SERVED = Refusal(Reason.UNREADABLE, "The mail server lists this message but will not serve it.")


@dataclass(frozen=True)
class Cursor:
    uid_validity: int
    uid: int


@dataclass(frozen=True)
class Fetched:
    """One message, with the cursor just past it. With a `fault`, `raw` is whatever could be had of it."""

    cursor: Cursor
    raw: bytes
    fault: Refusal | None = None
    arrived_at: datetime | None = None  # In the folder, by the server's clock.


class Mailbox(Protocol):
    def fetch(self, after: Cursor | None) -> Generator[Fetched, None, None]:
        """The messages past the cursor, oldest first; all of them if the folder was made anew. Changes nothing."""

    def fetch_one(self, cursor: Cursor) -> Fetched | None:
        """The message that was `NOT_SERVED` at this cursor. None when it is no longer there."""

    def newest(self, most: int) -> tuple[int, list[bytes]]:
        """How many messages the folder holds, and the headers of the newest."""


class DeliveryStatus(StrEnum):
    ACCEPTED = "accepted"
    DEFERRED = "deferred"  # Surely not accepted, and worth trying again.
    REFUSED = "refused"  # Surely not accepted, and not worth it.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Receipt:
    status: DeliveryStatus
    why: str = ""  # In our words, as a server's may quote the message.
    concerns_server: bool = False  # Any other letter would have fared the same.
    failed_copies: tuple[str, ...] = ()  # Of a letter that was accepted: why each copy that did not go did not.


class MailTransport(Protocol):
    def send(self, message: bytes, from_address: str, recipient: str, bcc: Sequence[str] = ()) -> Receipt:
        """A copy goes only together with the letter, and never keeps it from going."""

    def check_connection(self) -> None:
        """Connects and signs in, and sends nothing."""


@dataclass(frozen=True)
class PostResult:
    """With no `problem`, the text was posted. `retry_after` is the least wait that the service asked for."""

    problem: str | None = None
    retry_after: float = 0
    concerns_service: bool = False  # Anything else that was posted now would have fared the same.


class Notifier(Protocol):
    def check_settings(self) -> None:
        """Raises SettingsError, and posts nothing."""

    def post(self, text: str) -> PostResult: ...


class EventEndpoint(Protocol):
    def check_settings(self) -> None:
        """Raises SettingsError, and posts nothing."""

    def post(self, event_id: str, payload: str) -> PostResult:
        """Only once `check_settings` has passed."""


class Records(Protocol):
    name: str

    def read(self) -> ParsedLedger:
        """As they are now, or were within the minute. Raises UnreachableError."""

    def read_quickly(self) -> ParsedLedger:
        """The same, but the last copy that could be read while a new one is being loaded."""


class TokenStore(Protocol):
    """Where the newest refresh token is kept, as a provider may replace it at each use."""

    def latest(self, configured: str) -> str: ...

    def keep(self, configured: str, latest: str) -> None: ...
