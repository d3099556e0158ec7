"""Options and exits that the commands share."""

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from noticedesk.core.cases.people import Person, Role

if TYPE_CHECKING:
    from noticedesk.core.gate import Gate
    from noticedesk.services.desk import Desk as OpenDesk

UNREACHABLE = 1
BAD_SETTINGS = 2
BLOCKED = 3

DEFAULT_CONFIG = Path("noticedesk.toml")
Config = Annotated[Path, typer.Option("--config", help="The settings file.", readable=False)]
Desk = Annotated[str | None, typer.Option("--desk", help="The desk, where the settings hold several.")]
OnlyDesk = Annotated[str | None, typer.Option("--desk", help="Only this desk; by default all.")]
Vouch = Annotated[bool, typer.Option("--vouch", help="Skip the sender check, as you trust the files' origin.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def fail(message: str, status: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(status)


def is_confirmed(question: str, if_unanswered: str) -> bool:
    """Fails when there is nobody to answer, as in a script."""
    try:
        return typer.confirm(question)
    except typer.Abort:
        fail(f"\n{if_unanswered}", BAD_SETTINGS)


@contextmanager
def exit_on_bad_settings() -> Iterator[None]:
    from noticedesk.settings import SettingsError, UsageError

    try:
        yield
    except UsageError as error:
        fail(str(error), BAD_SETTINGS)
    except SettingsError as error:
        fail(f"Drafting and sending are off. {error}", BAD_SETTINGS)


@contextmanager
def plain_errors() -> Iterator[None]:
    """For the commands that use the database."""
    from noticedesk.ports import UnreachableError
    from noticedesk.secret_key import BrokenSealError
    from noticedesk.services.access import RejectedError

    log_to_stderr("warning")
    try:
        with exit_on_bad_settings():
            yield
    except RejectedError as error:
        fail(str(error), BAD_SETTINGS)
    except UnreachableError as error:
        fail(str(error), UNREACHABLE)
    except BrokenSealError as error:
        fail(f"A stored value was altered and cannot be opened: {error}.", UNREACHABLE)


@contextmanager
def at_desk(config: Path, name: str | None) -> Iterator[tuple["OpenDesk", Person]]:
    from noticedesk.wiring.deployment import Deployment

    with plain_errors():
        desk = Deployment(config).desk(name)
        yield desk, operator_at(desk)


def operator_at(desk: "OpenDesk") -> Person:
    """Whoever runs the command. They can read the key, so they have every role."""
    return Person(operator(), desk.name, frozenset(Role))


def operator() -> str:
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = "someone"
    return f"{user} (command line)"


def log_to_stderr(level: str) -> None:
    import structlog

    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "event"]),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )


def gate_of(config: Path, desk: str | None, *, with_denylist: bool = False) -> "Gate":
    """The desk's gate, with the pipeline that it judges."""
    from noticedesk import wiring

    with exit_on_bad_settings():
        return wiring.gate_for(config, desk, with_denylist=with_denylist)
