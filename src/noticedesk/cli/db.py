"""`noticedesk db`"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, UNREACHABLE, Config, Desk, fail, operator, plain_errors

if TYPE_CHECKING:
    from noticedesk.settings import Settings
    from noticedesk.store.database import Database

app = typer.Typer(help="The database, which all desks share.", no_args_is_help=True, rich_markup_mode=None)

_OWNER_HELP = "The environment variable that holds the URL of PostgreSQL's owner; by default `database` is the owner's."
Owner = Annotated[str | None, typer.Option("--owner-env", metavar="VARIABLE", help=_OWNER_HELP)]
_GRANT_HELP = "The PostgreSQL role that the service runs as. With --owner-env, by default the one in `database`."
GrantTo = Annotated[str | None, typer.Option(metavar="ROLE", help=_GRANT_HELP)]
_CHECK_HELD = "Close the cases whose letters you find in the mail server's log, and let the others go on."


@app.command()
def upgrade(owner: Owner = None, grant_to: GrantTo = None, config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Create or migrate the database, as its owner. On PostgreSQL, also set up row-level security and grants."""
    from noticedesk.adapters.secret_key import load_key
    from noticedesk.store.transaction import Store
    from noticedesk.wiring.known_databases import check_not_lost

    with _as_owner(config, owner, desk) as (settings, database, role):
        check_not_lost(database, settings.key_file)
        if grant_to and database.file:
            fail("--grant-to is for PostgreSQL. SQLite has no roles.", BAD_SETTINGS)
        role = grant_to or role
        database.upgrade(role)
        # The owner need not have the key. Without it, the audit covers the older rows from the next start on.
        if database.has_key() and os.access(settings.key_file, os.R_OK):
            database.bind_to(key := load_key(settings.key_file, create=False))
            for name in settings.desks:
                Store(database, key, name).prepare()
    typer.echo(f"The database is up to date{f', and {role} may use it' if role else ''}.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The file to write, which must not exist.")],
    owner: Owner = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Copy every desk, as of one moment, into a file. The desks may go on working."""
    from noticedesk.store.copying import back_up, scratch_copy
    from noticedesk.store.database import REVISION

    with _as_owner(config, owner, desk) as (settings, database, _):
        if database.file and not database.file.exists():
            fail(f"There is no database at {database.file}.", UNREACHABLE)
        if database.file and database.revision() not in (None, REVISION):  # As before an upgrade: it is left as it is.
            with scratch_copy(database.file) as migrated:
                back_up(migrated, file)
        else:
            database.check_revision()
            back_up(database, file)
    typer.echo(f"Backed up to {file}. It opens only with the secret key, {settings.key_file}: keep a copy elsewhere.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `db backup`, from either kind of database.")],
    owner: Owner = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Fill a new, empty database from a backup. The desks come back paused, with their unsent cases held."""
    from noticedesk.adapters.secret_key import load_key
    from noticedesk.services.operations import restoring
    from noticedesk.store.copying import scratch_copy

    with _as_owner(config, owner, desk) as (settings, database, role), scratch_copy(file) as source:
        key = load_key(settings.key_file, create=False)
        database.upgrade(role)
        desks = restoring.restore(source, database, key, operator())
    typer.echo(
        f"Restored and paused: {', '.join(desks) or 'no desk'}. Letters sent since the backup are not on record, so "
        f"each unsent case is held, and so is each notice that is in an inbox now. {_CHECK_HELD} "
        "People and API tokens are as they were at the backup, so remove again any that were removed since. "
        "Run `noticedesk resume` for each desk."
    )


@app.command("start-anew")
def start_anew(owner: Owner = None, config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Begin with an empty database, when the old one is lost and there is no backup."""
    from noticedesk.adapters.secret_key import load_key
    from noticedesk.services.operations import restoring

    with _as_owner(config, owner, desk) as (settings, database, role):
        if database.has_key():
            fail("The database is there and in use, so nothing was done.", BAD_SETTINGS)
        key = load_key(settings.key_file, create=True)
        database.upgrade(role)
        restoring.start_anew(database, key)
    typer.echo(
        f"Started anew. Each notice that is in an inbox now will be held, as its letter may have gone. {_CHECK_HELD} "
        "Add the people again with `noticedesk people add`."
    )


@app.command()
def move(
    file: Annotated[Path, typer.Argument(help="The SQLite database that was in use until now.")],
    owner: Owner = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Move from SQLite into the new, empty database that the settings name. Stop `serve` first."""
    from noticedesk.adapters.secret_key import load_key
    from noticedesk.services.operations import restoring
    from noticedesk.store.copying import existing
    from noticedesk.wiring.service import exclusive_lock

    with _as_owner(config, owner, desk) as (settings, database, role):
        if database.file and database.file.resolve() == file.resolve():
            fail(f"The settings still name {file}. Set `database` to the new one first.", BAD_SETTINGS)
        key = load_key(settings.key_file, create=False)
        with existing(file) as source, exclusive_lock(file):
            database.upgrade(role)
            desks = restoring.move(source, database, key, operator())
    typer.echo(f"Moved: {', '.join(desks) or 'no desk'}. They are left paused in {file}, which is no longer needed.")


@contextmanager
def _as_owner(
    config: Path, variable: str | None, desk: str | None
) -> Iterator[tuple["Settings", "Database", str | None]]:
    """The settings, the database as its owner, and the service's role if that is another."""
    from noticedesk.settings import SettingsError, load_settings
    from noticedesk.store.database import Database
    from noticedesk.wiring.deployment import database_for

    with plain_errors():
        try:
            settings = load_settings(config)
            if desk:
                settings.desk(desk)
            database = service = database_for(settings, config)
            if variable:
                if not os.environ.get(variable):
                    fail("--owner-env must name an environment variable that is set.", BAD_SETTINGS)
                database = Database(os.environ[variable], Path())
                if service.file or database.url.database != service.url.database:
                    fail("The owner's URL and `database` must name the same PostgreSQL database.", BAD_SETTINGS)
            yield settings, database, service.url.username if service.url.username != database.url.username else None
        except SettingsError as error:  # Not worded as by `plain_errors`: the desks may well be running.
            fail(str(error), BAD_SETTINGS)
