"""`noticedesk tokens`"""

from datetime import datetime
from typing import Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, Desk, at_desk
from noticedesk.cli.tables import print_table
from noticedesk.core.cases.api_tokens import Scope

app = typer.Typer(help="The tokens with which programs call a desk's API.", no_args_is_help=True, rich_markup_mode=None)
Name = Annotated[str, typer.Argument(help="A short name, such as that of the program.")]
_SOURCE_HELP = "Repeatable. An event's source or a From address that an intake token posts for; by default NAME."


@app.command()
def add(
    name: Name,
    scope: Annotated[Scope, typer.Option(help="To post notices, or to read cases and the report.")],
    source: Annotated[list[str] | None, typer.Option(help=_SOURCE_HELP)] = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Make a token, and print it once, as the last word."""
    from noticedesk.services.people import api_tokens

    with at_desk(config, desk) as (chosen, operator):
        token, secret = api_tokens.add(chosen, operator, name, scope, source or ())
    for address in api_tokens.unlisted_senders(chosen, token):
        typer.echo(f"Warning: {address} is not among the desk's senders, so its messages will be refused.", err=True)
    may = f"post notices from {token.sources.replace(',', ', ')} to" if token.sources else "read the cases of"
    typer.echo(f"{token.name} may {may} {chosen.name}. Copy its token now, as it is not shown again:", err=True)
    typer.echo(secret)


@app.command("list")
def list_tokens(config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """List the tokens that are in force, and when each was last used."""
    from noticedesk.services.people import api_tokens

    def when(moment: datetime | None) -> str:
        return f"{chosen.settings.local(moment):%Y-%m-%d %H:%M %Z}" if moment else "never"

    with at_desk(config, desk) as (chosen, operator):
        tokens = api_tokens.in_force(chosen, operator)
    rows = [(one.name, one.scope, one.sources or None, when(one.made_at), when(one.used_at)) for one in tokens]
    if rows:
        print_table(("name", "scope", "sources", "made", "last used"), rows)
    else:
        typer.echo("No tokens. Make one with `noticedesk tokens add NAME --scope read`.")


@app.command()
def revoke(name: Name, config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Stop a token from working, at once."""
    from noticedesk.services.people import api_tokens

    with at_desk(config, desk) as (chosen, operator):
        api_tokens.revoke(chosen, operator, name)
    typer.echo("Revoked.")
