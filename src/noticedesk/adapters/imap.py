"""An IMAP folder, read by UID and never changed."""

import difflib
import logging
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from datetime import date

import regex
from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError, LoginError

from noticedesk.adapters.oauth import AccessTokens
from noticedesk.adapters.tls import connection_problem, verifying
from noticedesk.core.reading.limits import MESSAGE_BYTES
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.ports import NOT_SERVED, Cursor, Fetched, ThrottledError, UnreachableError
from noticedesk.settings import SettingsError
from noticedesk.settings.mail import InboxSettings
from noticedesk.settings.section import secret_in

logging.getLogger("imapclient").setLevel(logging.WARNING)  # At DEBUG it prints whole messages.

_TIMEOUT = 60
_WINDOW = 50_000  # UIDs searched at once: imaplib refuses a reply line of over 1,000,000 bytes.
_BATCH = 200  # messages whose sizes are asked for at once
_HEAD = 64_000  # bytes kept of a message that is too large
_EXCHANGE_FAILURE = b"Subject: Retrieval using the IMAP4 protocol failed"  # Served in place of a message.

_TOO_LARGE = Refusal(
    Reason.TOO_LARGE, f"The message is past the limit of {MESSAGE_BYTES:,} bytes. Open it in the inbox."
)
# A server's own words may quote a message, so they are looked at and never passed on.
_BUSY = regex.compile(r"(?i)\[(?:unavailable|inuse|limit)\]|server unavailable|temporar|try again")
_THROTTLED = regex.compile(r"(?is)throttled(?:.*?backoff time: *(?P<milliseconds>[0-9]{1,9}))?")
_NOT_CONNECTED = "authenticated but not connected"


class _FetchError(Exception):
    """One message was not served. `other_uids` are messages to try, which shows if the server is at fault."""

    def __init__(self, cursor: Cursor, cause: Exception | None) -> None:
        self.cursor, self.cause = cursor, cause
        self.other_uids: list[int] = []

    @property
    def looks_like_an_outage(self) -> bool:
        return isinstance(self.cause, OSError | IMAPClientAbortError) or bool(_BUSY.search(str(self.cause)))


class ImapMailbox:
    """Connects afresh each time: a connection kept open misses new mail, and can die unnoticed."""

    def __init__(self, settings: InboxSettings, tokens: AccessTokens | None) -> None:
        self._settings = settings
        self._tokens = tokens
        self._port = settings.port or (993 if settings.security == "tls" else 143)

    def newest(self, most: int) -> tuple[int, list[bytes]]:
        with self._folder() as (client, status):
            count = status[b"EXISTS"]
            uids = client.search([f"{max(1, count - most + 1)}:{count}"]) if count else []
            replies = client.fetch(uids, ["BODY.PEEK[HEADER]"])
            return count, [replies[uid].get(b"BODY[HEADER]") or b"" for uid in sorted(replies)]

    def fetch(self, after: Cursor | None) -> Generator[Fetched, None, None]:
        while True:
            try:
                for fetched in self._fetch(after):
                    yield fetched
                    after = fetched.cursor
                return
            except _FetchError as error:
                failure = error
            if again := self._tried_again(failure):
                yield again
            after = failure.cursor

    def fetch_one(self, cursor: Cursor) -> Fetched | None:
        try:
            return self._fetch_one(cursor)
        except _FetchError:
            return Fetched(cursor, b"", NOT_SERVED)

    def _fetch(self, after: Cursor | None) -> Iterator[Fetched]:
        with self._folder() as (client, status):
            if not status[b"EXISTS"]:
                return
            validity = status[b"UIDVALIDITY"]
            last = after.uid if after and after.uid_validity == validity else 0
            oldest, newest = min(client.search(["1"]), default=0), max(client.search(["UID", "*"]), default=0)
            for uids in _batches(client, max(last + 1, oldest), newest, self._settings.since):
                sizes = _sizes(client, uids)
                for at, uid in enumerate(uids):
                    try:
                        fetched = _message(client, Cursor(validity, uid), sizes.get(uid, 0))
                    except _FetchError as error:
                        error.other_uids = [newest, *uids[at + 1 : at + 3], last, oldest]
                        raise
                    if fetched:
                        yield fetched
                    last = uid

    def _fetch_one(self, cursor: Cursor) -> Fetched | None:
        with self._folder() as (client, status):
            if status[b"UIDVALIDITY"] != cursor.uid_validity or not client.search(["UID", str(cursor.uid)]):
                return None
            return _message(client, cursor, _sizes(client, [cursor.uid]).get(cursor.uid, 0))

    def _tried_again(self, failure: _FetchError) -> Fetched | None:
        """A message is passed over only while the server serves others. Anything else is an outage."""
        cursor = failure.cursor
        with suppress(_FetchError):
            return self._fetch_one(cursor)
        # What looks like an outage is waited out, unless that would hold up later mail.
        floor = cursor.uid if failure.looks_like_an_outage else 0
        other_uids = [uid for uid in dict.fromkeys(failure.other_uids) if uid > floor and uid != cursor.uid]
        if (other_uids or failure.looks_like_an_outage) and not self._serves_any(cursor.uid_validity, other_uids):
            raise UnreachableError(f"{self._settings.host} is failing to serve messages. They wait in the inbox.")
        return self.fetch_one(cursor)

    def _serves_any(self, validity: int, uids: list[int]) -> bool:
        for uid in uids:
            try:
                if self._fetch_one(Cursor(validity, uid)):
                    return True
            except _FetchError as error:
                if isinstance(error.cause, TimeoutError):  # Each further one would take as long.
                    break
        return False

    @contextmanager
    def _folder(self) -> Iterator[tuple[IMAPClient, dict[bytes, int]]]:
        settings = self._settings
        trust = None if settings.security == "none" else verifying(settings.ca_file)
        client = None
        try:
            is_tls = settings.security == "tls"
            client = IMAPClient(settings.host, self._port, ssl=is_tls, ssl_context=trust, timeout=_TIMEOUT)
            client.normalise_times = False  # Else they lose their zone.
            if settings.security == "starttls":
                client.starttls(trust)
            self._sign_in(client)
            yield client, self._select(client)
        except SettingsError as error:
            raise UnreachableError(str(error)) from None
        except OSError as error:
            raise UnreachableError(connection_problem(error, settings.host, self._port)) from None
        except (IMAPClientError, UnicodeError) as error:
            raise self._explained(error) from None
        finally:
            if client:
                _hang_up(client)

    def _explained(self, error: Exception) -> UnreachableError:
        host, reply = self._settings.host, str(error)
        if throttled := _THROTTLED.search(reply):
            wait = int(throttled["milliseconds"] or 0) / 1000
            return ThrottledError(f"{host} is throttling this account. The mail waits in the inbox.", wait)
        if _NOT_CONNECTED in reply:
            if self._tokens:
                self._tokens.discard()
            return UnreachableError(
                f'{host} took the sign-in but will not open the mailbox ("User is authenticated but not connected"). '
                f"Check that IMAP is on for {self._settings.user}, and that the token is that user's, or that the "
                "application has full access to the mailbox. If it worked before, Exchange may only be busy."
            )
        if _BUSY.search(reply):
            return UnreachableError(f"{host} says that it is unavailable for now. The mail waits in the inbox.")
        return UnreachableError(f"The connection to {host} was lost ({type(error).__name__}).")

    def _sign_in(self, client: IMAPClient) -> None:
        user = self._settings.user
        try:
            if self._tokens:
                client.oauth2_login(user, self._tokens.current())
            elif (password := secret_in(self._settings.password_env or "")).isascii() and user.isascii():
                client.login(user, password)
            else:
                client.plain_login(user, password)  # LOGIN takes only ASCII.
        except LoginError as error:
            if isinstance(error.__context__, IMAPClientAbortError):  # A lost link is reported as a refusal too.
                raise error.__context__ from None
            if _is_about_the_server(error):
                raise
            if self._tokens:
                self._tokens.discard()
            secret = self._settings.password_env or "the oauth settings"
            raise UnreachableError(f"{self._settings.host} refused the sign-in. Check user and {secret}.") from None

    def _select(self, client: IMAPClient) -> dict[bytes, int]:
        try:
            return dict(client.select_folder(self._settings.folder, readonly=True))
        except IMAPClientError as error:
            if isinstance(error, IMAPClientAbortError) or _is_about_the_server(error):
                raise
            folder = self._settings.folder
            others = {name.lower(): name for *_, name in client.list_folders() if name != folder}
            alike = difflib.get_close_matches(folder.lower(), others, n=1)
            advice = f"Did you mean {others[alike[0]]}?" if alike else "Check its name, and that the user may read it."
            raise UnreachableError(f"Cannot open the folder {folder}. {advice}") from None


def _is_about_the_server(error: Exception) -> bool:
    return _stops_the_account(error) or bool(_BUSY.search(str(error)))


def _stops_the_account(error: Exception) -> bool:
    return _NOT_CONNECTED in str(error) or bool(_THROTTLED.search(str(error)))


def _batches(client: IMAPClient, first: int, last: int, since: date | None) -> Iterator[list[int]]:
    recent = ["SINCE", since] if since else []
    for start in range(first, last + 1, _WINDOW):
        uids = sorted(uid for uid in client.search(["UID", f"{start}:{start + _WINDOW - 1}", *recent]) if uid >= start)
        yield from (uids[at : at + _BATCH] for at in range(0, len(uids), _BATCH))


def _sizes(client: IMAPClient, uids: list[int]) -> dict[int, int]:
    try:
        return {uid: reply.get(b"RFC822.SIZE") or 0 for uid, reply in client.fetch(uids, ["RFC822.SIZE"]).items()}
    except IMAPClientError as error:
        if _stops_the_account(error):
            raise
        return {}  # One bad message may fail them all.


def _message(client: IMAPClient, cursor: Cursor, size: int) -> Fetched | None:
    """None when the message was deleted meanwhile."""
    wanted = _HEAD if size > MESSAGE_BYTES else MESSAGE_BYTES + 1  # Always bounded: the stated size may be wrong.
    try:
        reply = client.fetch([cursor.uid], ["INTERNALDATE", f"BODY.PEEK[]<0.{wanted}>"]).get(cursor.uid, {})
        raw = reply.get(b"BODY[]<0>") or reply.get(b"BODY[]")
        if not raw and cursor.uid not in client.search(["UID", str(cursor.uid)]):
            return None
    except (IMAPClientError, OSError) as error:
        if _stops_the_account(error):
            raise
        raise _FetchError(cursor, error) from None
    if not raw or _EXCHANGE_FAILURE in raw.partition(b"\r\n\r\n")[0]:
        raise _FetchError(cursor, None)
    if max(size, len(raw)) > MESSAGE_BYTES:
        return Fetched(cursor, raw[:_HEAD], _TOO_LARGE, reply.get(b"INTERNALDATE"))
    return Fetched(cursor, raw, None, reply.get(b"INTERNALDATE"))


def _hang_up(client: IMAPClient) -> None:
    with suppress(OSError, IMAPClientError):
        client.logout()
    with suppress(OSError, IMAPClientError):
        client.shutdown()
