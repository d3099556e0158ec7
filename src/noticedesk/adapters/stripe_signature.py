"""Checking that a webhook is Stripe's, with Stripe's own library. It calls nobody."""

from contextlib import suppress

from noticedesk.settings import SettingsError
from noticedesk.settings.section import secret_in


def signing_secrets(variable: str) -> list[str]:
    """A platform has one endpoint for its own events and one for its connected accounts', each with a secret."""
    return secret_in(variable).replace(",", " ").split()


def is_signed(body: bytes, header: str, secrets: list[str]) -> bool:
    """With one of the secrets, and in the last five minutes. Raises SettingsError without the library."""
    try:
        from stripe import SignatureVerificationError, Webhook, WebhookSignature
    except ImportError:
        raise SettingsError("Stripe's events need its library. Install noticedesk with the `api` extra.") from None
    for secret in secrets if header.isascii() else ():  # The library's comparison raises on anything else.
        with suppress(SignatureVerificationError, UnicodeDecodeError):
            WebhookSignature.verify_header(body.decode(), header, secret, Webhook.DEFAULT_TOLERANCE)
            return True
    return False
