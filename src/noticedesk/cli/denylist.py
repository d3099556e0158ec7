"""`noticedesk denylist`"""

from typing import Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, Config, Desk, at_desk, fail, is_confirmed

app = typer.Typer(
    help="The desk's own terms, which no letter may contain.", no_args_is_help=True, rich_markup_mode=None
)
Term = Annotated[str, typer.Argument(help="A word, a name or a number. Put several words in quotes.")]


@app.command()
def add(
    term: Term,
    yes: Annotated[bool, typer.Option("--yes", help="Add it even if a template contains it.")] = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Add a term, and stop the waiting and approved letters that contain it."""
    from noticedesk.services.compliance import denylist

    with at_desk(config, desk) as (chosen, operator):
        try:
            stopped = denylist.add(chosen, operator, term, despite_templates=yes)
        except denylist.InTemplatesError as warning:
            typer.echo(f"Warning: {warning}", err=True)
            not_added = "It was not added. To add it anyway, give --yes."
            if not is_confirmed("Add it anyway?", not_added):
                fail(not_added, BAD_SETTINGS)
            stopped = denylist.add(chosen, operator, term, despite_templates=True)
    typer.echo(f"Added. {f'It stopped {_letters(stopped)}' if stopped else 'No waiting letter contains it'}.")


@app.command()
def remove(term: Term, config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """Remove a term. Letters that only this term stopped can be approved again."""
    from noticedesk.services.compliance import denylist

    with at_desk(config, desk) as (chosen, operator):
        freed = denylist.remove(chosen, operator, term)
    typer.echo(f"Removed. It no longer stops {_letters(freed)}." if freed else "Removed.")


@app.command("list")
def list_terms(config: Config = DEFAULT_CONFIG, desk: Desk = None) -> None:
    """List the terms, one a line."""
    from noticedesk.cli.text_output import printable
    from noticedesk.services.compliance import denylist

    with at_desk(config, desk) as (chosen, operator):
        terms = denylist.terms(chosen, operator)
    for term in terms:
        typer.echo(printable(term.text))
    if not terms:
        typer.echo("No terms yet. Add one with `noticedesk denylist add TERM`.", err=True)


def _letters(cases: list[int]) -> str:
    if len(cases) > 10:
        return f"{len(cases):,} letters"
    return f"the {'letter of case' if len(cases) == 1 else 'letters of cases'} {', '.join(map(str, cases))}"
