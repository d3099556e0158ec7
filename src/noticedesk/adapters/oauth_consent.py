"""Getting a refresh token: a person signs in with a browser, which comes back to loopback with a code (RFC 8252)."""

import queue
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urljoin

from authlib.oauth2.rfc7636 import create_s256_code_challenge

from noticedesk.adapters.oauth import MICROSOFT_AS_USER, ask_for_tokens, refusal, token_url
from noticedesk.ports import UnreachableError
from noticedesk.settings.mail import OAuthSettings

_GOOGLE_URL = "https://accounts.google.com/o/oauth2/v2/auth"
_ASKED = {
    # Without these two, Google gives a refresh token only at a user's first consent, or never.
    "google": {"scope": "https://mail.google.com/", "access_type": "offline", "prompt": "consent"},
    "microsoft": {"scope": MICROSOFT_AS_USER, "prompt": "select_account"},
}
_LOOPBACK = {"google": "127.0.0.1", "microsoft": "localhost"}  # The name for which each takes any port.
_PATIENCE = 600  # seconds


class Consent:
    """One sign-in. Its answer is the address that the browser is sent to, which comes by itself or is pasted."""

    def __init__(self, settings: OAuthSettings, user: str) -> None:
        self._settings, self._user = settings, user
        self._state, self._verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
        self._answers: queue.Queue[dict[str, str]] = queue.Queue()
        self._redirect = ""

    @contextmanager
    def listening(self, port: int) -> Iterator[str]:
        """Gives the address at which to sign in."""
        take = self.take

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                is_answer = take(self.path)
                self.send_response(200 if is_answer else 404)
                self.send_header("Content-Type", "text/plain")
                self.end_headers()
                self.wfile.write(b"Go back to the terminal." if is_answer else b"This page is not part of the sign-in.")

            def log_message(self, *_: object) -> None:
                """The address holds the code."""

        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        except OSError as error:
            raise UnreachableError(f"Cannot listen on port {port}: {error.strerror}.") from None
        with server:
            self._redirect = f"http://{_LOOPBACK[self._settings.provider]}:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield self._address()
            finally:
                server.shutdown()

    def take(self, address: str) -> bool:
        """Whether it is the answer to this sign-in."""
        answer = dict(parse_qsl(address.strip().partition("?")[2].partition("#")[0]))
        if is_answer := secrets.compare_digest(answer.get("state", "").encode(), self._state.encode()):
            self._answers.put(answer)
        return is_answer

    def refresh_token(self) -> str:
        """Waits for the answer."""
        try:
            answer = self._answers.get(timeout=_PATIENCE)
        except queue.Empty:
            raise UnreachableError(f"Nobody signed in within {_PATIENCE // 60} minutes.") from None
        if "code" not in answer:
            raise refusal(self._settings, answer)
        proof = {"code": answer["code"], "code_verifier": self._verifier, "redirect_uri": self._redirect}
        token = ask_for_tokens(self._settings, {"grant_type": "authorization_code", **proof}).get("refresh_token")
        if not isinstance(token, str):
            raise UnreachableError("The OAuth service gave no refresh token. Allow the application offline access.")
        return token

    def _address(self) -> str:
        settings = self._settings
        is_google = settings.provider == "google" and not settings.token_url
        query = _ASKED[settings.provider] | {
            "client_id": settings.client_id,
            "response_type": "code",
            "redirect_uri": self._redirect,
            "login_hint": self._user,
            "state": self._state,
            "code_challenge": create_s256_code_challenge(self._verifier),
            "code_challenge_method": "S256",
        }
        return f"{_GOOGLE_URL if is_google else urljoin(token_url(settings), 'authorize')}?{urlencode(query)}"
