"""The settings file. Whatever is wrong with it switches drafting off."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StringConstraints, ValidationError, ValidationInfo, model_validator

from noticedesk.core.decoding import decoded
from noticedesk.core.validation import problems_in
from noticedesk.settings.desk import DeskSettings
from noticedesk.settings.desks import Table, read_desks
from noticedesk.settings.section import Location, Section, SettingsError, Text, UsageError
from noticedesk.settings.web import WebSettings

__all__ = ["DeskSettings", "Settings", "SettingsError", "UsageError", "load_settings", "read_text"]

_DeskName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]


class Settings(Section):
    database: Text = "sqlite:///noticedesk.db"
    key_file: Location = Path("noticedesk.key")
    model_folder: Location | None = None
    web: WebSettings = WebSettings()
    tools: dict[str, dict[str, Table]] = Field(default={}, repr=False)
    desk_tables: dict[_DeskName, Table] = Field(alias="desks", min_length=1, repr=False)
    _desks: dict[str, DeskSettings]
    _broken: dict[str, str]

    @model_validator(mode="after")
    def _read_desks(self, info: ValidationInfo) -> Self:
        if unknown := self.tools.keys() - DeskSettings.model_fields.keys():
            raise ValueError(f"tools.{min(unknown)}: unknown key")
        self._desks, self._broken = read_desks(self.desk_tables, self.tools, info.context)
        if not self._desks:
            raise ValueError("; ".join(self._broken.values()))
        return self

    @property
    def desks(self) -> dict[str, DeskSettings]:
        """Those whose settings are valid."""
        return self._desks

    @property
    def broken_desks(self) -> dict[str, str]:
        return {name: f"The desk's settings are bad: {why}." for name, why in self._broken.items()}

    def desk_name(self, name: str | None) -> str:
        if name in self._broken:
            raise SettingsError(self.broken_desks[name])
        if name is None and len(self.desk_tables) == 1:
            return next(iter(self.desks))
        if name is None or name not in self.desks:
            problem = "The settings hold several desks" if name is None else f"There is no desk named {name}"
            raise UsageError(f"{problem}. Choose one with --desk: {', '.join(self.desk_tables)}.")
        return name

    def desk(self, name: str | None) -> DeskSettings:
        return self.desks[self.desk_name(name)]


def load_settings(path: Path) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(read_text(path)), context={"folder": path.absolute().parent})
    except FileNotFoundError:
        raise UsageError(
            f"There is no settings file at {path}. Go to your desk's folder, or name the file with --config. "
            "For a new desk, write one with `noticedesk init`."
        ) from None
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        pasted = " It has no-break spaces, as text from a web page does." * ("\N{NO-BREAK SPACE}" in read_text(path))
        raise SettingsError(f"{path} is not valid TOML: {error}.{pasted}") from None
    except ValidationError as error:
        raise SettingsError(f"{path}: {problems_in(error)}.") from None


def read_text(path: Path) -> str:
    """A file as editors save it, with any line ends."""
    return decoded(path.read_bytes()).replace("\r\n", "\n").replace("\r", "\n")
