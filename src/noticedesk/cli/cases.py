"""`noticedesk cases`"""

import json
from typing import Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, AsJson, Config, Desk, at_desk
from noticedesk.core.cases.states import State


def cases(
    state: Annotated[State | None, typer.Option(help="Only the cases in this state.")] = None,
    as_json: AsJson = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """List the stored cases, oldest first."""
    from noticedesk.cli.text_output import case_text
    from noticedesk.services.queries.case_views import all_cases
    from noticedesk.services.queries.json_lines import case_line

    listed = False
    with at_desk(config, desk) as (chosen, operator):
        for view in all_cases(chosen, operator, state):
            typer.echo(json.dumps(case_line(view)) if as_json else case_text(view, chosen.settings.zone))
            listed = True
    if not listed and not as_json:
        typer.echo("There are no such cases." if state else "There are no cases yet.")
