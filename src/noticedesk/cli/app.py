"""The `noticedesk` command. Each command imports the heavy parts when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from noticedesk.cli import (
    audit,
    cases,
    categories,
    check,
    db,
    denylist,
    doctor,
    draft,
    evaluate,
    fixtures,
    init,
    intake,
    model,
    oauth,
    pause,
    people,
    profiles,
    replay,
    report,
    serve,
    templates,
    tokens,
    worker,
)

app = typer.Typer(
    help="Turns a payment processor's notices into guarded letters to merchants.",
    no_args_is_help=True,
    rich_markup_mode=None,
    # A traceback with its local variables would show the notice.
    pretty_exceptions_enable=False,
)
app.command()(serve.demo)
app.command()(init.init)
app.command()(draft.draft)
app.command()(check.check)
app.command()(serve.serve)
app.command()(worker.worker)
app.command()(intake.poll)
app.command("import")(intake.import_files)
app.command()(cases.cases)
app.command()(report.report)
app.command()(pause.pause)
app.command()(pause.resume)
app.command()(doctor.doctor)
app.command()(oauth.oauth)
app.add_typer(people.app, name="people")
app.add_typer(tokens.app, name="tokens")
app.add_typer(audit.app, name="audit")
app.add_typer(denylist.app, name="denylist")
app.add_typer(db.app, name="db")
app.command()(categories.categories)
app.command("eval")(evaluate.evaluate)
app.command()(replay.replay)
app.add_typer(fixtures.app, name="fixtures")
app.add_typer(profiles.app, name="profiles")
app.add_typer(templates.app, name="templates")
app.add_typer(model.app, name="model")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"noticedesk {version('noticedesk')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    # Starting makes many objects and no garbage, and ending need not look for any.
    gc.set_threshold(100_000, 2)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not stop a batch on an ASCII terminal.
    app()
