"""Options and exits that the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from noticedesk.core.gate import Gate

UNREACHABLE = 1
BAD_SETTINGS = 2
BLOCKED = 3

DEFAULT_CONFIG = Path("noticedesk.toml")
Config = Annotated[Path, typer.Option("--config", help="The settings file.", readable=False)]
Desk = Annotated[str | None, typer.Option("--desk", help="The desk, where the settings hold several.")]
Vouch = Annotated[bool, typer.Option("--vouch", help="You answer for the files' origin: skip the sender check.")]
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


def gate_of(config: Path, desk: str | None) -> "Gate":
    """The desk's gate, with the drafter that it judges."""
    from noticedesk import wiring
    from noticedesk.settings import load_settings

    with settings_must_hold():
        settings = load_settings(config)
        chosen = settings.desk(desk)
        return wiring.watch_for(chosen, wiring.model_for(settings, chosen, say_fitting)).gate()
