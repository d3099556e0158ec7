"""Options and exits that the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer

UNREACHABLE = 1
BAD_SETTINGS = 2
BLOCKED = 3

DEFAULT_CONFIG = Path("noticedesk.toml")
Config = Annotated[Path, typer.Option("--config", help="The settings file.", readable=False)]
Desk = Annotated[str | None, typer.Option("--desk", help="The desk, where the settings hold several.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def fail(message: str, status: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(status)


def say_fitting() -> None:
    typer.echo("Fitting the model to the fixtures. This takes some seconds, and is done only once.", err=True)


@contextmanager
def settings_must_hold() -> Iterator[None]:
    from noticedesk.settings import SettingsError

    try:
        yield
    except SettingsError as error:
        fail(f"Drafting is off. {error}", BAD_SETTINGS)
