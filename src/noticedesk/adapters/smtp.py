"""Handing one message to an SMTP server, and knowing whether it took it."""

import smtplib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

import regex

from noticedesk.adapters.oauth import AccessTokens
from noticedesk.adapters.tls import connection_problem, verifying
from noticedesk.ports import DeliveryStatus, Receipt, UnreachableError
from noticedesk.settings import SettingsError
from noticedesk.settings.mail import OutgoingSettings
from noticedesk.settings.section import secret_in

_TIMEOUT = 30
_DATA_TIMEOUT = 600  # RFC 5321 gives the server ten minutes for its last reply.
_CLOSING = 421
_PORTS = {"tls": 465, "starttls": 587, "none": 25}
_STATUS = regex.compile(rb"[245]\.[0-9]{1,3}\.[0-9]{1,3}")
# Not signed in, password sign-in switched off, or over the sending quota: the account's trouble, not the letter's.
_OF_THE_ACCOUNT = regex.compile(r"53[0458]|5.. 5\.(?:7\.(?:30|57|139)|4\.5|1\.90|2\.0)\b")

_NOT_ITS_ADDRESS = regex.compile(r"(?i)^5.. 5\.(?:2\.252|7\.60)\b|SendAsDenied|not owned by user")


class SmtpTransport:
    def __init__(self, settings: OutgoingSettings, tokens: AccessTokens | None) -> None:
        self._settings = settings
        self._tokens = tokens
        self._port = settings.port or _PORTS[settings.security]

    def check_connection(self) -> None:
        with self._session():
            pass

    def send(self, message: bytes, from_address: str, recipient: str, bcc: Sequence[str] = ()) -> Receipt:
        failed: dict[str, str] = {}
        try:
            while True:  # Again only if the server hung up at a copy, and then without that one.
                with self._session() as server:
                    # One command at a time, since a lost link raises the same before DATA as after it.
                    code, text = server.mail(from_address)
                    if code != 250:
                        raise UnreachableError(f"The mail server refused from_address ({_status(code, text)}).")
                    code, text = server.rcpt(recipient)
                    if code not in (250, 251):
                        return _declined(code, text, "the recipient")
                    if all(_add_copy(server, address, failed) for address in bcc if address not in failed):
                        return replace(_data(server, message), failed_copies=tuple(failed.values()))
        except UnreachableError as error:
            return Receipt(DeliveryStatus.DEFERRED, str(error), concerns_server=True)

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        host, security = self._settings.host, self._settings.security
        trust = verifying(self._settings.ca_file)
        name = self._settings.from_address.rpartition("@")[2]  # By default smtplib would give away the host's name.
        server: smtplib.SMTP | None = None
        try:
            if security == "tls":
                server = smtplib.SMTP_SSL(host, self._port, name, timeout=_TIMEOUT, context=trust)
            else:
                server = smtplib.SMTP(host, self._port, name, timeout=_TIMEOUT)
            if security == "starttls":
                server.starttls(context=trust)
            server.ehlo_or_helo_if_needed()
            self._sign_in(server)
            yield server
        except SettingsError as error:
            raise UnreachableError(str(error)) from None
        except smtplib.SMTPNotSupportedError:
            raise UnreachableError(f"{host} does not offer STARTTLS or sign-in. Check port and security.") from None
        except OSError as error:
            raise UnreachableError(connection_problem(error, host, self._port)) from None
        finally:
            if server:
                _hang_up(server)

    def _sign_in(self, server: smtplib.SMTP) -> None:
        user = self._settings.user
        try:
            if self._tokens:
                greeting = f"user={user}\x01auth=Bearer {self._tokens.current()}\x01\x01"
                # A challenge reports a bad token, and wants an empty reply.
                server.auth("XOAUTH2", lambda challenge=None: greeting if challenge is None else "")
            elif user:
                server.login(user, secret_in(self._settings.password_env or ""))
        except smtplib.SMTPAuthenticationError as error:
            if self._tokens:
                self._tokens.discard()
            raise UnreachableError(
                f"{self._settings.host} refused the sign-in ({error.smtp_code}). "
                f"Check user and {self._settings.password_env or 'the oauth settings'}."
            ) from None
        except UnicodeEncodeError:
            raise UnreachableError("The SMTP user and password must be ASCII.") from None


def _add_copy(server: smtplib.SMTP, address: str, failed: dict[str, str]) -> bool:
    """Whether the link is still open. If the server does not take the address, `failed` is told why."""
    try:
        code, text = server.rcpt(address)
    except OSError:
        failed[address] = f"The mail server hung up when asked for the copy to {address}."
        return False
    if code not in (250, 251):
        failed[address] = f"The mail server refused the copy to {address} ({_status(code, text)})."
    return code != _CLOSING


def _data(server: smtplib.SMTP, message: bytes) -> Receipt:
    try:
        if server.sock:
            server.sock.settimeout(_DATA_TIMEOUT)
        code, text = server.data(message)
    except smtplib.SMTPDataError as error:  # DATA itself was declined, so nothing was sent.
        return _declined(error.smtp_code, error.smtp_error, "the message")
    except OSError:
        code, text = 0, b""
    if 400 <= code < 600:
        return _declined(code, text, "the message")
    if 200 <= code < 300:
        return Receipt(DeliveryStatus.ACCEPTED)
    return Receipt(DeliveryStatus.UNKNOWN, "The connection to the mail server was lost before it confirmed the letter.")


def _declined(code: int, text: bytes | str, what: str) -> Receipt:
    status = _status(code, text)
    if _NOT_ITS_ADDRESS.search(f"{status} {text!r}"):
        why = f"The account may not send as from_address ({status}). Give it that right, or use its own address."
        return Receipt(DeliveryStatus.DEFERRED, why, True)
    if _OF_THE_ACCOUNT.match(status):
        return Receipt(DeliveryStatus.DEFERRED, f"The mail server will not let this account send ({status}).", True)
    if code >= 500:
        return Receipt(DeliveryStatus.REFUSED, f"The mail server refused {what} ({status}).")
    return Receipt(DeliveryStatus.DEFERRED, f"The mail server deferred {what} ({status}).")


def _status(code: int, text: bytes | str) -> str:
    enhanced = _STATUS.match(text if isinstance(text, bytes) else text.encode())
    return f"{code} {enhanced[0].decode()}" if enhanced else str(code)


def _hang_up(server: smtplib.SMTP) -> None:
    """Whatever the server says to QUIT, it changes nothing about the letter."""
    with suppress(OSError):
        if server.sock:
            server.sock.settimeout(5)
        server.quit()
    server.close()
