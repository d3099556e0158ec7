"""Posting to a URL that an environment variable holds. The URL is a secret, so no message and no log has it."""

import logging
from collections.abc import Mapping
from functools import cached_property

import httpx2

from noticedesk.ports import PostResult
from noticedesk.settings import SettingsError
from noticedesk.settings.section import secret_in, secure_url

logging.getLogger("httpx2").setLevel(logging.WARNING)  # At INFO it logs each URL.

_TIMEOUT = 10  # seconds
_LONGEST_WAIT = 3600
_TRY_LATER = (429, 502, 503, 504)


class Webhook:
    def __init__(self, variable: str, service: str, message: str) -> None:
        """`service` and `message` are what a problem calls them, as in "Slack" and "the alert"."""
        self._variable, self._service, self._message = variable, service, message

    def url(self) -> str:
        try:
            return secure_url(secret_in(self._variable).strip())
        except ValueError:
            raise SettingsError(f"{self._variable} must hold an https URL, or an http one on loopback.") from None

    def post(self, json: str, headers: Mapping[str, str] | None = None) -> PostResult:
        headers = {"Content-Type": "application/json", **(headers or {})}
        try:
            # As a stream, so that the answer's body, which may have no end, is never read.
            with self._client.stream("POST", self.url(), content=json, headers=headers) as reply:
                return self._result_of(reply)
        except SettingsError as error:
            return PostResult(str(error), concerns_service=True)
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            return PostResult(f"Cannot reach {self._service} ({type(error).__name__}).", concerns_service=True)

    @cached_property
    def _client(self) -> httpx2.Client:
        return httpx2.Client(timeout=_TIMEOUT, follow_redirects=False)

    def _result_of(self, reply: httpx2.Response) -> PostResult:
        if reply.is_success:
            return PostResult()
        service, status = self._service[0].upper() + self._service[1:], reply.status_code
        if status == 429 or reply.is_server_error:
            asked = reply.headers.get("Retry-After", "")
            wait = min(float(asked), _LONGEST_WAIT) if asked.isdecimal() else 0
            return PostResult(f"{service} put {self._message} off ({status}).", wait, status in _TRY_LATER)
        cure = "Redirects are not followed, so put the final URL" if reply.is_redirect else "Put a working webhook"
        return PostResult(f"{service} refused {self._message} ({status}). {cure} in {self._variable}.")
