"""Access tokens for IMAP and SMTP on Microsoft 365 and Gmail."""

import threading
import time
from collections.abc import Mapping
from typing import Any

import httpx2
import regex

from noticedesk.ports import TokenStore, UnreachableError
from noticedesk.settings.mail import OAuthSettings
from noticedesk.settings.section import secret_in

_TOKEN_URLS = {
    "google": "https://oauth2.googleapis.com/token",
    "microsoft": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token",
}
MICROSOFT_AS_USER = (
    "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access"
)
_MICROSOFT_AS_APPLICATION = "https://outlook.office365.com/.default"
_NO_CONSENT = frozenset({"consent_required", "admin_policy_enforced", "AADSTS65001", "AADSTS90094"})
_MARGIN = 120  # seconds before its end at which a token is renewed


class AccessTokens:
    def __init__(self, settings: OAuthSettings, token_store: TokenStore) -> None:
        self._settings = settings
        self._token_store = token_store
        self._lock = threading.Lock()
        self._token = ""
        self._good_until = 0.0

    def current(self) -> str:
        with self._lock:
            if time.time() >= self._good_until:
                self._renew()
            return self._token

    def discard(self) -> None:
        """After a refused sign-in: a token can be revoked before its end."""
        self._good_until = 0.0

    def _renew(self) -> None:
        settings = self._settings
        configured = secret_in(settings.refresh_token_env) if settings.refresh_token_env else None
        if configured:
            form = {"grant_type": "refresh_token", "refresh_token": self._token_store.latest(configured)}
        else:
            form = {"grant_type": "client_credentials"}
        if settings.provider == "microsoft":
            form["scope"] = MICROSOFT_AS_USER if configured else _MICROSOFT_AS_APPLICATION
        grant = ask_for_tokens(settings, form)
        if configured and isinstance(grant.get("refresh_token"), str):
            self._token_store.keep(configured, grant["refresh_token"])
        lifetime = str(grant.get("expires_in"))
        self._token = grant["access_token"]
        self._good_until = time.time() + (int(lifetime) if lifetime.isdecimal() else 0) - _MARGIN


def token_url(settings: OAuthSettings) -> str:
    return settings.token_url or _TOKEN_URLS[settings.provider].format(tenant=settings.tenant)


def ask_for_tokens(settings: OAuthSettings, form: dict[str, str]) -> dict[str, Any]:
    client = {"client_id": settings.client_id}
    if settings.client_secret_env:
        client["client_secret"] = secret_in(settings.client_secret_env)
    try:
        grant = httpx2.post(token_url(settings), data=client | form, timeout=30).json()
    except (httpx2.HTTPError, ValueError) as error:
        raise UnreachableError(f"The OAuth token service gave no answer ({type(error).__name__}).") from None
    if isinstance(grant, dict) and isinstance(grant.get("access_token"), str):
        return grant
    raise refusal(settings, grant if isinstance(grant, dict) else {})


def refusal(settings: OAuthSettings, reply: Mapping[str, object]) -> UnreachableError:
    """Only the codes are passed on, as the rest may quote a token."""
    found = (
        regex.match(r"[a-z_]{1,40}", str(reply.get("error", ""))),
        regex.search(r"AADSTS[0-9]{1,10}", str(reply.get("error_description", ""))),
    )
    codes, variable = [code[0] for code in found if code], settings.refresh_token_env
    if _NO_CONSENT.intersection(codes):
        advice = "The application's permissions need an administrator's consent."
    elif "invalid_grant" in codes:
        advice = f"The token has expired or was revoked. Run `noticedesk oauth`, and put a new one in {variable}."
    elif "access_denied" in codes:
        advice = "The sign-in was cancelled, or this user may not use the application."
    else:
        advice = "Check the oauth settings."
    return UnreachableError(f"The OAuth service refused ({', '.join(codes) or 'no reason given'}). {advice}")
