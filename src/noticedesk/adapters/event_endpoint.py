"""The endpoint that is sent a desk's events, signed as Standard Webhooks."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import regex

from noticedesk.adapters.webhook import Webhook
from noticedesk.ports import PostResult
from noticedesk.settings import SettingsError
from noticedesk.settings.desk import EventSettings
from noticedesk.settings.section import secret_in

if TYPE_CHECKING:
    import standardwebhooks

# The library would skip any other character, and sign with a key that the receiver's library may not arrive at.
_SECRET = regex.compile(r"(?:whsec_)?+(?=.)(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}(?:==)?|[A-Za-z0-9+/]{3}=?)?")


class SignedWebhook:
    def __init__(self, settings: EventSettings) -> None:
        self._webhook = Webhook(settings.url_env, "the events endpoint", "an event")
        self._secret_env = settings.secret_env

    def check_settings(self) -> None:
        self._webhook.url()
        self._signer()

    def post(self, event_id: str, payload: str) -> PostResult:
        now = datetime.now(UTC)  # Of this try: a receiver refuses an old signature.
        headers = {
            "webhook-id": event_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer().sign(event_id, now, payload),
        }
        return self._webhook.post(payload, headers)

    def _signer(self) -> "standardwebhooks.Webhook":
        try:
            import standardwebhooks
        except ImportError:
            raise SettingsError("Signing them needs a library. Install noticedesk with the `api` extra.") from None
        if not _SECRET.fullmatch(secret := secret_in(self._secret_env).strip()):
            raise SettingsError(
                f"{self._secret_env} must hold whsec_ and a key in base64. "
                "Make one with `echo whsec_$(openssl rand -base64 32)`, and give the endpoint the same."
            )
        return standardwebhooks.Webhook(secret)
