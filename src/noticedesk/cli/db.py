"""`noticedesk db`"""

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, Config, Desk, plain_errors

app = typer.Typer(help="The database.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def upgrade(config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Create or migrate the database, as its owner. All desks share it."""
    from noticedesk.settings import load_settings
    from noticedesk.wiring.deployment import database_for

    with plain_errors():
        database_for(load_settings(config), config).upgrade()
    typer.echo("The database is up to date.")
