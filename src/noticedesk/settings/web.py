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
    port: int = Field(default=8480, ge=1, le=65535)
    public_url: SecureUrl | None = None
    metrics_token_env: Variable | None = None
    api_requests_per_minute: int = Field(default=600, ge=1)
    oidc: OidcSettings | None = None

    @property
    def url(self) -> str:
        """Where people's browsers find the pages."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (self.public_url or f"http://{host}:{self.port}").rstrip("/")

    def signs_in_by_provider(self, name: str) -> bool:
        return self.oidc is not None and "@" in name

    @model_validator(mode="after")
    def _is_private_or_encrypted(self) -> Self:
        if not is_loopback(self.host) and not self.public_url:
            raise ValueError("a host other than loopback needs public_url, the https address of the proxy in front")
        return self
