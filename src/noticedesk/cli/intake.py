"""`noticedesk poll` and `noticedesk import`"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import (
    BAD_SETTINGS,
    DEFAULT_CONFIG,
    UNREACHABLE,
    Config,
    Desk,
    OnlyDesk,
    at_desk,
    fail,
    plain_errors,
)

if TYPE_CHECKING:
    from noticedesk.services.desk import Desk as OpenDesk


def poll(
    once: Annotated[bool, typer.Option("--once", help="Required: one round, then exit.")] = False,
    config: Config = DEFAULT_CONFIG,
    desk: OnlyDesk = None,
) -> None:
    """Take in all new mail, draft it, post the alerts and events that are due, and exit. Sends no letter."""
    from noticedesk.services.incoming import intake, refetching
    from noticedesk.wiring.deployment import Deployment

    if not once:
        fail("Give --once for one round. To keep polling, run `noticedesk serve`.", BAD_SETTINGS)
    with plain_errors():
        deployment = Deployment(config)
        desks = [deployment.desk(desk)] if desk else list(deployment.desks().values())
    status = 0
    for name, why in ({} if desk else deployment.settings.broken_desks).items():
        typer.echo(f"{name}: {why}", err=True)
        status = BAD_SETTINGS
    for each in desks:
        if not each.mailboxes:
            typer.echo(f"{each.name}: no inbox is set, so there is no mail to fetch.", err=True)
        polls = (partial(intake.poll, each, name) for name in each.mailboxes)
        status = max(status, _poll_once(each, *polls, partial(refetching.fetch_due, each, waits=False)))
    # Last, so that a slow endpoint keeps no other desk's mail waiting.
    raise typer.Exit(max([status, *map(_send_events, desks)]))


def import_files(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Messages, mbox files, reports or folders.")],
    vouched_by: Annotated[
        str, typer.Option("--vouched-by", metavar="NAME", help="Who vouches for the files. It goes on record.")
    ],
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Store files as notices and draft them. A person vouches for them, in place of the sender check."""
    from noticedesk.adapters.mail_files import files_under, messages_in
    from noticedesk.cli.text_output import printable
    from noticedesk.services.incoming import intake

    name = " ".join(vouched_by.split())
    if not (0 < len(name) <= 100 and name.isprintable()):
        fail("--vouched-by needs a person's name.", BAD_SETTINGS)
    status = 0
    with at_desk(config, desk) as (chosen, operator):
        for mail in (mail for path in files_under(files) for mail in messages_in(path)):
            if mail.error:
                typer.echo(printable(f"Cannot read {mail.place}: {mail.error}."), err=True)
                status = UNREACHABLE
            else:
                notice, is_new = intake.import_message(chosen, operator, mail.raw, mail.place, name)
                typer.echo(printable(f"{mail.place}: {'stored' if is_new else 'already here'} as notice {notice}."))
    raise typer.Exit(max(status, _poll_once(chosen), _send_events(chosen)))


def _poll_once(desk: "OpenDesk", *polls: Callable[[], object]) -> int:
    from noticedesk.services.compliance import audit_checks
    from noticedesk.services.incoming import drafting
    from noticedesk.services.operations import ledger, retention, scheduler
    from noticedesk.services.outgoing import alarms, alerts, reminders

    def draft(desk: "OpenDesk") -> None:
        count = drafting.draft_waiting(desk)
        with desk.store.reading() as tx:
            paused_by = tx.desk.paused_by
        filed = f"{count} {'message' if count == 1 else 'messages'} read and filed"
        typer.echo(f"{desk.name}: {f'paused by {paused_by}; new mail is kept' if paused_by else filed}.")

    def watch_ledger(desk: "OpenDesk") -> None:
        if warning := ledger.watch(desk):
            typer.echo(f"{desk.name}: {warning}", err=True)

    def sound_alarms(desk: "OpenDesk") -> None:
        alarms.send_alarms(desk, database_grace=timedelta(0))  # No later run will know how long it has lasted.

    steps = (
        scheduler.check_settings,
        watch_ledger,
        draft,
        reminders.follow_up,
        alerts.send_alerts,
        audit_checks.check_when_due,
        scheduler.probe,
        sound_alarms,
        retention.purge,
    )
    return _try_each(desk, *polls, *(partial(step, desk) for step in steps))


def _send_events(desk: "OpenDesk") -> int:
    from noticedesk.services.outgoing import outbox

    return _try_each(desk, partial(outbox.drop_old, desk), partial(outbox.send_events, desk))


def _try_each(desk: "OpenDesk", *steps: Callable[[], object]) -> int:
    """Every step is tried, even if an earlier one failed. Gives the exit status."""
    from noticedesk.ports import UnreachableError
    from noticedesk.settings import SettingsError
    from noticedesk.store import health
    from noticedesk.store.database import DatabaseError

    failures: dict[str, int] = {}
    for step in steps:
        try:
            step()
        except SettingsError as error:
            failures[f"Drafting and sending are off. {error}"] = BAD_SETTINGS
        except UnreachableError as error:
            failures[str(error)] = UNREACHABLE
            if isinstance(error, DatabaseError):
                health.report_job(desk.store, "poll", error)
    for failure in failures:
        typer.echo(f"{desk.name}: {failure}", err=True)
    return max(failures.values(), default=0)
