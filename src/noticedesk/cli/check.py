"""`noticedesk check`"""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from noticedesk.cli.common import BLOCKED, DEFAULT_CONFIG, UNREACHABLE, AsJson, Config, Desk, exit_on_bad_settings, fail


def check(
    file: Annotated[str, typer.Argument(metavar="[FILE]", help="The text to scan; standard input if left out.")] = "-",
    deny: Annotated[list[str] | None, typer.Option(help="A name or term that must not appear. Repeatable.")] = None,
    as_json: AsJson = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Run the guard on any text. Exits with 3 when the text may not go out."""
    from noticedesk.cli.text_output import finding_text
    from noticedesk.core.decoding import decoded
    from noticedesk.services.queries.json_lines import finding_line
    from noticedesk.settings import load_settings
    from noticedesk.wiring.desk_terms import desk_terms

    with exit_on_bad_settings():
        settings = load_settings(config)
        guard = settings.desk(desk).guard().with_terms(desk_terms(settings, config, desk))
    try:
        text = decoded(sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes())
    except OSError as error:
        fail(f"Cannot read {file}: {error.strerror}. To check a text itself, give it on standard input.", UNREACHABLE)
    findings = guard.scan(text, deny or ())
    for finding in findings:
        typer.echo(json.dumps(finding_line(finding)) if as_json else finding_text(finding))
    if findings:
        raise typer.Exit(BLOCKED)
    if not as_json:
        typer.echo("Clear: the guard found nothing.")
