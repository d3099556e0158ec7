"""Where the pages are served, and who may sign people in."""

from typing import Self

from pydantic import Field, model_validator

from noticedesk.settings.section import Section, SecureUrl, Text, Variable, is_loopback


class OidcSettings(Section):
    issuer: SecureUrl
    client_id: Text
    client_secret_env: Variable


class WebSettings(Section):
    host: Text = "127.0.0.1"
    port: int = Field(default=8480, ge=0, le=65535)
    public_url: SecureUrl | None = None
    metrics_token_env: Variable | None = None
    oidc: OidcSettings | None = None

    @model_validator(mode="after")
    def _is_private_or_encrypted(self) -> Self:
        if not is_loopback(self.host) and not self.public_url:
            raise ValueError("a host other than loopback needs public_url, the https address of the proxy in front")
        return self
