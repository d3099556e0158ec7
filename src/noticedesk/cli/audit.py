"""`noticedesk audit`"""

import re
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, BLOCKED, DEFAULT_CONFIG, UNREACHABLE, Config, Desk, at_desk, fail

if TYPE_CHECKING:
    from noticedesk.services.compliance.audit_export import Export
    from noticedesk.store.verification import Fault

app = typer.Typer(help="The record of who did what.", no_args_is_help=True, rich_markup_mode=None)
_DAY = ["%Y-%m-%d"]
_OUTPUT_HELP = "The file to write: XLSX if its name ends in .xlsx, or else CSV. By default, standard output."
_MOST_FAULTS = 20


@app.command()
def verify(
    head: Annotated[str | None, typer.Option(help="A head printed earlier, to detect deleted entries.")] = None,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Check the entries and the rows that they cover, and print the head. Exits with 3 when one was altered."""
    from noticedesk.services.compliance import audit_checks
    from noticedesk.store.audit import AuditHead
    from noticedesk.store.verification import check_head

    parts = re.fullmatch(r"([0-9]{1,10}):([0-9a-f]{64})|0:", (head or "0:").strip())
    if parts is None:
        fail("--head must be as `audit verify` printed it: a number, a colon and a MAC.", BAD_SETTINGS)
    with at_desk(config, desk) as (chosen, _), chosen.store.reading() as tx:
        found, note = audit_checks.check_in(chosen, tx)[1], audit_checks.coverage_note(tx)
        # A separate job, so that a mistyped head raises no alarm.
        faults = [*found.faults, *check_head(tx, AuditHead(int(parts[1] or 0), parts[2] or ""))]
    _conclude(faults, note)
    typer.echo(f"All {found.head.length:,} entries verify. Keep this head somewhere else: {found.head}")


@app.command()
def export(
    first: Annotated[datetime | None, typer.Option("--from", formats=_DAY, help="The first day.")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=_DAY, help="The last day.")] = None,
    output: Annotated[Path | None, typer.Option(help=_OUTPUT_HELP)] = None,
    with_routine: Annotated[bool, typer.Option("--all", help="Also the routine entries, such as `drafted`.")] = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Export who sent what to whom, and each decision by a person. Exits with 3 when the audit does not verify."""
    from noticedesk.services.compliance import audit_export
    from noticedesk.services.periods import Period

    with at_desk(config, desk) as (chosen, operator):
        period = Period((first or datetime.min).date(), (last or datetime.max).date(), chosen.settings.zone)
        with audit_export.exporting(chosen, operator, period, with_routine=with_routine) as made:
            if output is None:
                for chunk in made.csv_chunks():
                    typer.echo(chunk, nl=False)
            else:
                _write(made, output)
    _conclude(made.faults, made.note)
    typer.echo(f"Keep this head somewhere else: {made.head}", err=True)


def _write(made: "Export", output: Path) -> None:
    try:
        if output.suffix.lower() == ".xlsx":
            with output.open("wb") as book:
                made.write_xlsx(book)
        else:
            with output.open("w", encoding="utf-8-sig", newline="") as sheet:  # Excel needs the mark to read UTF-8.
                sheet.writelines(made.csv_chunks())
    except OSError as error:
        fail(f"Cannot write {output}: {error.strerror}.", UNREACHABLE)


def _conclude(faults: "list[Fault]", note: str | None) -> None:
    if note:
        typer.echo(note, err=True)
    if faults:
        from noticedesk.cli.text_output import printable

        texts = list(dict.fromkeys(printable(fault.text) for fault in faults))
        more = [f"There are {len(texts) - _MOST_FAULTS:,} more."] if len(texts) > _MOST_FAULTS else []
        fail("The audit does not verify. " + "\n".join(texts[:_MOST_FAULTS] + more), BLOCKED)
