"""The base class, field types and errors that all settings tables share."""

import ipaddress
import os
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationInfo


class SettingsError(Exception):
    """Its text names the cause and, if possible, how to fix it."""


class UsageError(SettingsError):
    """A command asked for what the settings do not have. The desks themselves may be running well."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)


def secret_in(variable: str) -> str:
    """Secrets stay out of the settings file, which only names the environment variables that hold them."""
    if not (secret := os.environ.get(variable)):
        raise SettingsError(
            f"The environment variable {variable}, which the settings name, is not set. "
            f"Set it, as with `export {variable}=...`, and start noticedesk again."
        )
    return secret


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def secure_url(url: str) -> str:
    parts = urlsplit(url)
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname))):
        raise ValueError("must be an https URL, or an http one on loopback")
    return url


def one_or_many(given: object) -> object:
    return [given] if isinstance(given, dict | str) else given


def _beside_the_settings(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("folder", ""), path.expanduser())


def _address(text: str) -> str:
    name, _, domain = text.strip().partition("@")
    if not name or "." not in domain or not text.strip().isprintable() or set(" <>@,;*") & set(name + domain):
        raise ValueError("must be one plain address, such as returns@processor.example")
    return text.strip().lower()


Location = Annotated[Path, AfterValidator(_beside_the_settings)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Address = Annotated[str, AfterValidator(_address)]
SecureUrl = Annotated[Text, AfterValidator(secure_url)]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
