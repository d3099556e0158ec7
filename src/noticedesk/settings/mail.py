"""A desk's mail servers."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from noticedesk.settings.section import Address, Location, Section, SecureUrl, Text, Variable, is_loopback, one_or_many


class OAuthSettings(Section):
    """With no refresh token, the application signs in as itself, which only Microsoft 365 allows."""

    provider: Literal["microsoft", "google"]
    client_id: Text
    client_secret_env: Variable | None = None
    refresh_token_env: Variable | None = None
    tenant: Annotated[str, Field(pattern=r"^[\w.-]+$")] | None = None
    token_url: SecureUrl | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.provider == "microsoft" and not self.tenant:
            raise ValueError("Microsoft 365 needs tenant")
        if self.provider == "google" and not (self.refresh_token_env and self.client_secret_env):
            raise ValueError("Google needs client_secret_env and refresh_token_env")
        if not (self.refresh_token_env or self.client_secret_env):
            raise ValueError("give refresh_token_env, client_secret_env or both")
        return self


class ServerSettings(Section):
    host: Text
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    security: Literal["tls", "starttls", "none"] = "tls"
    ca_file: Location | None = None
    user: Text | None = None
    password_env: Variable | None = None
    oauth: OAuthSettings | None = None

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if self.security == "none" and not is_loopback(self.host):
            raise ValueError('security = "none" is allowed on loopback only')
        if (self.password_env is not None) + (self.oauth is not None) != (self.user is not None):
            raise ValueError("give user together with either password_env or an oauth table")
        return self


class InboxSettings(ServerSettings):
    user: Text
    folder: Text = "INBOX"
    since: date | None = None  # Mail that the server received before this day is not read.
    poll_seconds: float = Field(default=30, ge=0.1, le=3600)
    addresses: list[Address] = []  # With none, all of the folder's mail is the desk's.
    _addresses_of_others: frozenset[str] = frozenset()

    @field_validator("since")
    @classmethod
    def _has_come(cls, since: date | None) -> date | None:
        if since and since > date.today() + timedelta(days=1):
            raise ValueError("is in the future, so no mail would be read")
        return since

    @property
    def name(self) -> str:
        """A UID means something only in this account and folder."""
        return f"{self.user}/{self.folder} at {self.host}"

    @property
    def known_addresses(self) -> frozenset[str]:
        """Of all the desks that read this folder."""
        return self._addresses_of_others.union(self.addresses)

    def shared_with(self, inboxes_of_others: Iterable["InboxSettings"]) -> Self:
        same = (other for other in inboxes_of_others if other.name.lower() == self.name.lower())
        shared = self.model_copy()
        shared._addresses_of_others = frozenset(address for other in same for address in other.addresses)
        if shared.known_addresses and not self.addresses:
            raise ValueError(f"inbox: another desk reads {self.name} by address, so this one needs `addresses` too")
        return shared


class OutgoingSettings(ServerSettings):
    security: Literal["tls", "starttls", "none"] = "starttls"
    from_address: Address
    reply_to: Address | None = None
    bcc: Annotated[list[Address], BeforeValidator(one_or_many), Field(max_length=10)] = []
    undo_seconds: float = Field(default=20, ge=0, le=3600)

    @field_validator("bcc")
    @classmethod
    def _in_order(cls, bcc: list[str]) -> list[str]:
        """So that listing the same addresses in another order voids no approval."""
        if not all(map(str.isascii, bcc)):
            raise ValueError("must be in ASCII, with an international domain in its xn-- form")
        return sorted(set(bcc))
