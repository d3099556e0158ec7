"""The settings file. Whatever is wrong with it switches drafting off."""

import codecs
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from noticedesk.core.guard.scan import Guard
from noticedesk.core.validation import problems_in


class SettingsError(Exception):
    """Its text names the cause and, where there is one, the cure."""


def _beside_the_settings(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def _address(text: str) -> str:
    name, _, domain = text.strip().partition("@")
    if not name or "." not in domain or any(mark in name + domain for mark in " <>@,;*"):
        raise ValueError("must be one plain address, such as returns@processor.example")
    return text.strip().lower()


_Folder = Annotated[Path, AfterValidator(_beside_the_settings)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class DeskSettings(_Section):
    platform: _Text = Field(max_length=80)
    senders: list[Annotated[str, AfterValidator(_address)]]
    groups: list[Annotated[str, AfterValidator(_address)]] = []
    says_less: dict[Annotated[str, AfterValidator(_address)], list[Literal["return_code", "last4"]]] = {}
    authserv_id: _Text | None = None
    mail_provider: Literal["microsoft"] | None = None
    contacts: list[str] = []
    internal_domains: list[_Text] = []
    fixtures: _Folder | None = None
    templates: _Folder | None = None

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
            raise ValueError('give either authserv_id or mail_provider = "microsoft"')
        return self

    @model_validator(mode="after")
    def _keeps_senders_and_groups_apart(self) -> Self:
        if both := set(self.groups) & set(self.senders):
            raise ValueError(f"{min(both)} is in groups, so list its posters in senders, and not the group itself")
        if unlisted := self.says_less.keys() - self.senders:
            raise ValueError(f"says_less names {min(unlisted)}, which is not in senders")
        return self


class Settings(_Section):
    model_folder: _Folder | None = None
    desks: dict[str, DeskSettings] = Field(min_length=1)

    def desk(self, name: str | None) -> DeskSettings:
        if name is None and len(self.desks) == 1:
            return next(iter(self.desks.values()))
        if name not in self.desks:
            problem = "The settings hold several desks" if name is None else f"There is no desk named {name}"
            raise SettingsError(f"{problem}. Choose one with --desk: {', '.join(self.desks)}.")
        return self.desks[name]


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(read_text(path)), context={"folder": path.absolute().parent})
    except FileNotFoundError:
        raise SettingsError(
            f"There is no settings file at {path}. Write one with `noticedesk init`, or name yours with --config."
        ) from None
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise SettingsError(f"{path}: {problems_in(error)}.") from None


def read_text(path: Path) -> str:
    """A file as editors save it: UTF-8, or UTF-16 with a byte-order mark, with any line ends."""
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        raise SettingsError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
