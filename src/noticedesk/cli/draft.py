"""`noticedesk draft`"""

from typing import Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, UNREACHABLE, AsJson, Config, Desk, Vouch, gate_of


def draft(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Mail (.eml, .msg, mbox), reports or folders.")],
    as_json: AsJson = False,
    vouch: Vouch = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Draft the letter for each notice, or say why there is none. Stores and sends nothing."""
    from noticedesk.cli.batch import draft_all

    if not draft_all(gate_of(config, desk), files, vouched=vouch, as_json=as_json):
        raise typer.Exit(UNREACHABLE)
