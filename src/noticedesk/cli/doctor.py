"""`noticedesk doctor`"""

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, UNREACHABLE, Config, OnlyDesk


def doctor(
    config: Config = DEFAULT_CONFIG,
    desk: OnlyDesk = None,
) -> None:
    """Open the inbox, connect to the mail server and load the model, and say how to fix what fails."""
    from noticedesk.cli.text_output import printable
    from noticedesk.settings import SettingsError
    from noticedesk.wiring.doctor import examine

    status = 0
    for check in examine(config, desk):
        mark = "✗ failed" if check.error else "- note  " if check.is_absent else "✓ ok    "
        typer.echo(printable(f"{mark}  {check.part}. {check.finding}"))
        if check.error:
            status = max(status, BAD_SETTINGS if isinstance(check.error, SettingsError) else UNREACHABLE)
    raise typer.Exit(status)
