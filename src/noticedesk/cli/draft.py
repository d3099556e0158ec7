"""`noticedesk draft`"""

from typing import Annotated

import typer

from noticedesk.cli.common import DEFAULT_CONFIG, UNREACHABLE, AsJson, Config, Desk, say_fitting, settings_must_hold


def draft(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Mail (.eml, .msg, mbox), reports or folders.")],
    as_json: AsJson = False,
    vouch: Annotated[
        bool, typer.Option("--vouch", help="You answer for the files' origin: skip the sender check.")
    ] = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Draft the letter for each notice, or say why there is none. Stores and sends nothing."""
    from noticedesk import wiring
    from noticedesk.cli.batch import draft_all
    from noticedesk.settings import load_settings

    with settings_must_hold():
        settings = load_settings(config)
        chosen = settings.desk(desk)
        drafter = wiring.drafter_for(chosen, wiring.model_for(settings, chosen, say_fitting))
    if not draft_all(drafter, files, vouched=vouch, as_json=as_json):
        raise typer.Exit(UNREACHABLE)
