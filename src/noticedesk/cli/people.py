"""`noticedesk people`"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, Desk, at_desk, operator_at, plain_errors
from noticedesk.core.cases.people import Role

if TYPE_CHECKING:
    from noticedesk.services.desk import Desk as OpenDesk
    from noticedesk.wiring.deployment import Deployment

app = typer.Typer(help="Who may sign in to a desk's pages.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="An email address, or a short name.")]


@app.command()
def add(
    name: Name,
    role: Annotated[list[Role], typer.Option(help="Repeatable. These replace any roles that they had at the desk.")],
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Give someone roles at a desk. A new account gets a link with which to set its password."""
    from noticedesk.services.people import members

    with _managing(config, desk, name) as (deployment, chosen, account):
        desks = deployment.settings.desk_tables
        is_new = members.add(chosen, operator_at(chosen), deployment.accounts, account, role, desks)
        typer.echo(f"{account} is now {' and '.join(dict.fromkeys(role))} at {chosen.name}.")
        if is_new and (on_record := members.member(chosen, account).name) != account:
            typer.echo(f"Someone had that name before, so this person goes on record as {on_record}.")
        if is_new and deployment.settings.web.signs_in_by_provider(account):
            typer.echo("If your organisation does not verify addresses, they need a link: `noticedesk people link`.")
        elif is_new:
            _print_link(deployment, chosen, account)


@app.command()
def link(name: Name, config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Print a new link with which someone sets their password."""
    with _managing(config, desk, name) as managed:
        _print_link(*managed)


@app.command()
def remove(
    name: Name,
    stop_letters: Annotated[
        bool, typer.Option("--stop-letters", help="Undo their approvals that are waiting.")
    ] = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Take away someone's roles at a desk, at once. If it was their last desk, they can no longer sign in."""
    from noticedesk.services.people import members

    with _managing(config, desk, name) as (deployment, chosen, account):
        accounts, desks = deployment.accounts, deployment.settings.desk_tables
        letters = members.remove(chosen, operator_at(chosen), accounts, account, desks, stops_letters=stop_letters)
    typer.echo(f"{account} no longer works at {chosen.name}.")
    for letter in letters:
        outcome = "was stopped" if stop_letters else "will still go, unless someone undoes it"
        typer.echo(f"The letter that they approved in case {letter.case.id} {outcome}.")


@app.command("list")
def list_people(config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """List a desk's people and their roles."""
    from noticedesk.services.people import members

    with at_desk(config, desk) as (chosen, operator):
        staff = members.staff(chosen, operator)
    lines = [f"{name}: {', '.join(sorted(person.roles))}" for name, person in staff.items()]
    typer.echo("\n".join(lines) or "Nobody yet. Add someone with `noticedesk people add NAME --role reviewer`.")


@contextmanager
def _managing(config: Path, desk: str | None, name: str) -> Iterator[tuple["Deployment", "OpenDesk", str]]:
    from noticedesk.services.people.members import account_name
    from noticedesk.wiring.deployment import Deployment

    with plain_errors():
        deployment = Deployment(config)
        yield deployment, deployment.desk(desk), account_name(name)


def _print_link(deployment: "Deployment", desk: "OpenDesk", name: str) -> None:
    from noticedesk.services.people import invitations

    token = invitations.invite(desk, operator_at(desk), deployment.accounts, name)
    typer.echo("With this link they set their password. It works once, for three days, while `noticedesk serve` runs:")
    typer.echo(f"{deployment.settings.web.url}/invitation/{token}")
