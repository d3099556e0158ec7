"""`noticedesk replay`"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import (
    BAD_SETTINGS,
    DEFAULT_CONFIG,
    UNREACHABLE,
    Config,
    Desk,
    Vouch,
    fail,
    gate_of,
    plain_errors,
)
from noticedesk.cli.tables import print_table

if TYPE_CHECKING:
    from noticedesk.adapters.mail_files import MailFile
    from noticedesk.core.replay import Replay, ReplayOutcome, Suggestion

_SHOWN = 20  # suggestions


def replay(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="FILE...", help="Mbox files, folders or messages (.eml).")
    ] = None,
    folder: Annotated[str | None, typer.Option(help="A folder of the desk's mail account, such as Archive.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    vouch: Vouch = False,
    save_to: Annotated[
        Path | None,
        typer.Option("--save-to", help="Copy the suggested messages, unscrubbed, into this folder for `fixtures add`."),
    ] = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Report what the desk would have done with past mail, and which notices would make the best fixtures."""
    from rich.console import Console

    from noticedesk.cli.text_output import printable
    from noticedesk.core import replay as replaying

    if not (files or folder):
        fail("Give files to replay, or --folder.", BAD_SETTINGS)
    gate = gate_of(config, desk)
    places: list[str] = []
    errors: list[str] = []

    def messages() -> Iterator[bytes]:
        for mail in _past_mail(files or [], folder, config, desk):
            if mail.error:
                errors.append(f"Cannot read {mail.path}: {mail.error}.")
                continue
            places.append(mail.place)
            status.update(f"Replaying message {len(places)}")
            yield mail.raw

    with Console(stderr=True).status("Replaying") as status:
        report = replaying.replay(gate, messages(), vouched=vouch)
    show(report, places, as_json=as_json, save_to=save_to)
    if errors := errors + ([report.outage] if report.outage else []):
        fail("\n".join(map(printable, errors)), UNREACHABLE)


def _past_mail(files: list[str], folder: str | None, config: Path, desk: str | None) -> Iterator["MailFile"]:
    from noticedesk.adapters.mail_files import MailFile, files_under, messages_in

    yield from (mail for path in files_under(files) for mail in messages_in(path))
    if folder is None:
        return
    from noticedesk.wiring.deployment import Deployment

    with plain_errors():
        for fetched in Deployment(config).folder(desk, folder).fetch(None):
            error = fetched.fault.explanation.rstrip(".") if fetched.fault else None
            yield MailFile(f"{folder}, UID {fetched.cursor.uid}", fetched.raw, error=error)


def show(report: "Replay", places: Sequence[str], *, as_json: bool, save_to: Path | None) -> None:
    """`places` says where each replayed message is to be found."""
    from noticedesk.core.reasons import Outcome, Reason

    suggested = [
        (_saved(suggestion, save_to) if save_to else places[suggestion.position], suggestion)
        for suggestion in report.suggestions[:_SHOWN]
    ]
    outcomes = sorted(report.outcomes.items(), key=lambda entry: (str(entry[0].sender), -entry[1]))
    tally = Counter(entry.outcome for entry in report.outcomes.elements())
    if as_json:
        summary = {
            "messages": report.messages,
            **{outcome.value: tally[outcome] for outcome in Outcome},
            "drifted": report.drifted,
            "fates": [asdict(entry) | {"payments": count} for entry, count in outcomes],
            "suggestions": [_line(place, suggestion) for place, suggestion in suggested],
        }
        typer.echo(json.dumps(summary))
    else:
        from noticedesk.cli.text_output import summary_text

        _print(outcomes, suggested)
        drifted = f" {report.drifted} unlike their sender's fixtures." if report.drifted else ""
        typer.echo(f"Messages: {report.messages}. Payments: {summary_text(tally).plain}{drifted}")
        if any(entry.reason is Reason.UNTRUSTED_SENDER for entry, _ in outcomes):
            typer.echo("`noticedesk draft FILE` says why a sender is not trusted. --vouch skips that check.")


def _saved(suggestion: "Suggestion", folder: Path) -> str:
    """Named for its content, so that another replay never writes over a different message."""
    import hashlib

    from noticedesk.core.fixture import suffix_for

    path = folder / f"notice-{hashlib.sha256(suggestion.message).hexdigest()[:8]}{suffix_for(suggestion.message)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_bytes(suggestion.message)
    except OSError as error:
        fail(f"Cannot write {path}: {error.strerror}.", UNREACHABLE)
    return str(path)


def _line(place: str, suggestion: "Suggestion") -> dict[str, object]:
    result = suggestion.result
    return {
        "place": place,
        "payments": suggestion.payments,
        "sender": result.sender,
        "template": result.template,
        "reason": result.refusal and result.refusal.reason,
        "candidates": result.candidates,
        "fields": result.fields,
    }


def _print(outcomes: list[tuple["ReplayOutcome", int]], suggested: list[tuple[str, "Suggestion"]]) -> None:
    if outcomes:
        rows = ((entry.sender, entry.template, entry.reason or entry.outcome, count) for entry, count in outcomes)
        print_table(("Sender", "Template", "Would be", "Payments"), rows)
        typer.echo()
    if suggested:
        typer.echo("The most useful fixtures, for `noticedesk fixtures add`:")
        lines = [_line(place, suggestion) for place, suggestion in suggested]
        keys = ("payments", "template", "reason", "place")
        print_table(("Like it", "Template", "Now", "Message"), ([line[key] for key in keys] for line in lines))
        typer.echo()
