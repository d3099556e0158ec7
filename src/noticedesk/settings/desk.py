"""One desk: whose mail it trusts, who signs its letters, and the tools that it is given."""

from datetime import datetime
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from noticedesk.core import catalog
from noticedesk.core.admission.sender import Trust
from noticedesk.core.admission.verdict import GOOGLE, Provider, provider_of
from noticedesk.core.cases.form_input import typed_value
from noticedesk.core.guard.scan import Guard
from noticedesk.core.phrasebook import ENGLISH, language_code
from noticedesk.core.values import Name
from noticedesk.settings.mail import InboxSettings, OutgoingSettings
from noticedesk.settings.model import ModelSettings
from noticedesk.settings.section import Address, Location, Section, Text, Variable, one_or_many


class AlertSettings(Section):
    webhook_env: Variable
    silent_hours: float = Field(default=96, gt=0, le=100_000)  # A long weekend brings no notices.
    waiting_hours: float = Field(default=24, gt=0, le=100_000)


class EventSettings(Section):
    url_env: Variable
    secret_env: Variable


class StripeSettings(Section):
    secret_env: Variable


class RecordSettings(Section):
    name: Text = Field(default="payments ledger", max_length=60)
    file: Location | None = None
    url_env: Variable | None = None
    query: Text | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.url_env is None) != (self.query is None) or (self.file is None) == (self.query is None):
            raise ValueError("give either file, or url_env and query")
        return self


def _footer(text: str) -> str:
    lines = [line.strip() for line in text.strip().splitlines()]
    if len(text) > 600 or not all(line.replace("\xa0", " ").isprintable() for line in lines):
        raise ValueError("must be plain text, of up to 600 characters")
    return "\n".join(lines)


_Language = Annotated[str, AfterValidator(language_code)]
_Footer = Annotated[str, AfterValidator(_footer)]
_Signature = Annotated[Text, AfterValidator(lambda text: str(Name(text)))]


class BrandSettings(Section):
    logo: Location | None = None
    footer: _Footer = ""
    footers: dict[_Language, _Footer] = {}  # In place of `footer`, for a letter in that language.


def _dollars(amount: object) -> str:
    return typed_value(catalog.Field.AMOUNT, f"{amount:.2f}" if type(amount) is float else str(amount))


def _timezone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError('must be the name of a time zone, such as "America/Chicago"') from None


def _merchant_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or "{id}" in parts.netloc or "{id}" not in url:
        raise ValueError('must be a link with {id} after its host, such as "https://admin.example.com/merchants/{id}"')
    return url


class DeskSettings(Section):
    platform: Text = Field(max_length=80)
    senders: list[Address]
    groups: list[Address] = []
    says_less: dict[Address, list[Literal["return_code", "last4"]]] = {}
    authserv_id: Text | None = None
    mail_provider: Provider | None = None
    trust_gateway: bool = False
    arc_sealers: list[Text] = []
    trust_dkim: list[Address] = []
    contacts: list[str] = []
    internal_domains: list[Text] = []
    fixtures: Location | None = None
    templates: Location | None = None
    language: _Language = ENGLISH
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    return_fee: Annotated[str, BeforeValidator(_dollars)] | None = None
    returned_money: Literal["unstated", "next_payout", "debit"] = "unstated"
    signatures: dict[Annotated[Text, AfterValidator(str.lower)], _Signature] = {}
    brand: BrandSettings | None = None
    merchant_url: Annotated[str, AfterValidator(_merchant_url)] | None = None
    second_person: bool = False
    retention_days: Annotated[int, Field(ge=1, le=36_500)] | None = None
    inbox: Annotated[list[InboxSettings], BeforeValidator(one_or_many)] = []
    outgoing: OutgoingSettings | None = None
    alerts: AlertSettings | None = None
    events: EventSettings | None = None
    stripe: StripeSettings | None = None
    records: RecordSettings | None = None
    model: ModelSettings | None = None

    @property
    def all_internal_domains(self) -> list[str]:
        return [*self.internal_domains, *(sender.partition("@")[2] for sender in self.senders)]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def local(self, moment: datetime) -> datetime:
        """As the desk's clocks show it. Its `date()` is the day by which deadlines are judged."""
        return moment.astimezone(self.zone)

    def guard(self) -> Guard:
        return Guard(self.contacts, self.all_internal_domains, platform=self.platform)

    def trust(self) -> Trust:
        says_less = {sender: frozenset(map(catalog.Field, names)) for sender, names in self.says_less.items()}
        return Trust(
            frozenset(self.senders),
            self.authserv_id.lower() if self.authserv_id else None,
            frozenset(self.groups),
            says_less,
            self.mail_provider,
            self.trust_gateway,
            frozenset(map(str.lower, self.arc_sealers)),
            frozenset(self.trust_dkim),
        )

    @field_validator("platform")
    @classmethod
    def _is_one_line(cls, platform: str) -> str:
        if not platform.isprintable() or not any(map(str.isalnum, platform)):
            raise ValueError("must be a name on one line")
        return platform

    @field_validator("contacts")
    @classmethod
    def _are_contacts(cls, contacts: list[str]) -> list[str]:
        Guard(contacts)
        return contacts

    @model_validator(mode="after")
    def _names_its_mail_server(self) -> Self:
        if (self.authserv_id is None) == (self.mail_provider is None):
            raise ValueError('give either authserv_id or mail_provider ("microsoft" or "fastmail")')
        server = (self.authserv_id or "").lower()
        if self.trust_gateway and server != GOOGLE and (self.mail_provider or provider_of(server)) != "microsoft":
            raise ValueError("trust_gateway works only on Gmail and Microsoft 365")
        if self.arc_sealers and not (self.trust_gateway and server == GOOGLE):
            raise ValueError("arc_sealers is for Gmail, together with trust_gateway = true")
        return self

    @model_validator(mode="after")
    def _keeps_senders_and_groups_apart(self) -> Self:
        if both := set(self.groups) & set(self.senders):
            raise ValueError(f"{min(both)} is in groups, so list its posters in senders, and not the group itself")
        if unlisted := self.says_less.keys() - self.senders:
            raise ValueError(f"says_less names {min(unlisted)}, which is not in senders")
        if unlisted := set(self.trust_dkim) - {*self.senders, *self.groups}:
            raise ValueError(f"trust_dkim names {min(unlisted)}, which is not in senders")
        return self
