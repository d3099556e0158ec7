"""`noticedesk draft`"""

from typing import Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, UNREACHABLE, AsJson, Config, Desk, Vouch, fail, gate_of


def draft(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Mail (.eml, .msg, mbox), reports or folders.")],
    as_json: AsJson = False,
    vouch: Vouch = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
    language: Annotated[str | None, typer.Option(help="Such as es, in place of the desk's own.")] = None,
) -> None:
    """Draft the letter for each notice, or say why there is none. Stores and sends nothing."""
    from noticedesk import wiring

    gate = gate_of(config, desk, with_denylist=True)
    wiring.start_loading(gate.pipeline.model)
    from noticedesk.cli.batch import draft_all  # Only now, so that the model loads meanwhile.

    try:
        gate = gate.in_language(language) if language else gate
    except ValueError as error:
        fail(f"--language {error}.", BAD_SETTINGS)
    if not draft_all(gate, files, vouched=vouch, as_json=as_json):
        raise typer.Exit(UNREACHABLE)
