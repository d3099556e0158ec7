"""`noticedesk report`"""

import json
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, Config, Desk, at_desk, fail
from noticedesk.cli.tables import print_table

if TYPE_CHECKING:
    from noticedesk.core.return_rates import ReturnRate
    from noticedesk.services.queries.report import Report

_DAY = ["%Y-%m-%d"]
_FIRST_HELP = "The first day. By default, the period is 30 days long."


def report(
    first: Annotated[datetime | None, typer.Option("--from", formats=_DAY, help=_FIRST_HELP)] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=_DAY, help="The last day; by default today.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Report volumes, the time from notice to letter, and return rates, for days in the desk's time zone."""
    from noticedesk.services.periods import period_for
    from noticedesk.services.queries import report_formats
    from noticedesk.services.queries.report import report_of

    if as_json and as_csv:
        fail("Give either --json or --csv.", BAD_SETTINGS)
    with at_desk(config, desk) as (chosen, operator):
        period = period_for(chosen, first.date() if first else None, last.date() if last else None)
        made = report_of(chosen, operator, period)
    if as_json:
        typer.echo(json.dumps(report_formats.as_json(made)))
    elif as_csv:
        typer.echo(report_formats.as_csv(made), nl=False)
    else:
        _print(made)


def _print(made: "Report") -> None:
    period = made.period
    typer.echo(f"From {period.first} to {period.last} ({period.zone}). Cases: {made.cases:,}. Sent: {made.sent:,}.")
    if made.median_wait is not None and made.ninetieth_wait is not None:
        median, ninetieth = (wait / timedelta(hours=1) for wait in (made.median_wait, made.ninetieth_wait))
        typer.echo(f"From notice to letter: median {median:,.1f} h, 90th percentile {ninetieth:,.1f} h.")
    tables: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("kind", "cases"): [(made.kind_titles[kind], count) for kind, count in made.by_kind.most_common()],
        ("code", "cases"): [*made.by_code.most_common()],
        ("processor", "cases", "drafted with no correction"): [
            (name, share.payments, f"{share.percent:g}%") for name, share in made.uncorrected.items()
        ],
        ("merchant with repeated returns", "returns", "amount"): [
            (each.merchant, each.returns, each.amount.written()) for each in made.repeated
        ],
        ("returned debits", "returns", "Nacha's level", "rate"): [
            (each.name, each.returns, f"{each.level:g}%", _rate(each)) for each in made.rates
        ],
    }
    for headings, rows in tables.items():
        if rows:
            typer.echo()
            print_table(headings, rows)
    typer.echo(made.about_rates)


def _rate(rate: "ReturnRate") -> str | None:
    return None if rate.percent is None else f"{rate.percent:g}%{', over the level' if rate.is_over else ''}"
