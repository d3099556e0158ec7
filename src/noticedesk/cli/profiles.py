"""`noticedesk profiles`"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from noticedesk.cli.common import BAD_SETTINGS, DEFAULT_CONFIG, AsJson, Config, Desk, fail, gate_of

if TYPE_CHECKING:
    from noticedesk.core.proposers.profile.summary import Place, ProfileSummary

app = typer.Typer(help="What the desk has learnt about each sender.", no_args_is_help=True, rich_markup_mode=None)

_FORMS = {"cents": ", in cents", "dollars": ", in dollars", "words": ", in words"}
_OMISSIONS = {"last4": "A return may have no last four.", "return_code": "A reason may be in words, with no code."}


@app.command()
def show(
    sender: Annotated[str, typer.Argument(metavar="SENDER", help="The From address.")],
    as_json: AsJson = False,
    config: Config = DEFAULT_CONFIG,
    desk: Desk = None,
) -> None:
    """Show where a sender's values are found, which of its words mean which letter, and what is boilerplate."""
    from noticedesk.cli.text_output import printable
    from noticedesk.core.event import source_of

    if source_of(sender.strip()):
        fail("An event names its own values, so its source has no profile. See `noticedesk categories`.", BAD_SETTINGS)
    pipeline = gate_of(config, desk).pipeline
    summary = pipeline.profiles.summary(sender.strip().lower())
    if not summary.fixtures and summary.sender not in pipeline.trust.senders:
        fail(f"{printable(sender)} is not among the desk's senders, and no fixture is from it.", BAD_SETTINGS)
    for line in [json.dumps(asdict(summary))] if as_json else map(printable, _lines(summary)):
        typer.echo(line)


def _lines(summary: "ProfileSummary") -> Iterator[str]:
    if not summary.fixtures:
        yield f"{summary.sender} has no fixtures yet. Add one with: noticedesk fixtures add FILE"
        return
    yield f"{summary.sender}, from {', '.join(summary.fixtures)}"
    records = [f"A record starts at {columns[0]}, and has: {', '.join(columns)}" for columns in summary.records]
    sections = {
        "Not learnt": list(summary.not_learnt),
        "Records": records or ["A message tells of one payment."],
        "Values": [*map(_place, summary.places), *(_OMISSIONS[name] for name in summary.says_less)],
    }
    for answer, meanings in groupby(summary.meanings, lambda meaning: meaning.answer):
        sections[f"Means {answer}"] = [
            (f"{one.label}: " if one.label else "") + one.text + ("  (by itself)" if one.is_status else "")
            for one in meanings
        ]
    for heading, lines in (sections | {"Boilerplate": list(summary.boilerplate)}).items():
        yield from ("", heading, *(f"  {line}" for line in lines)) if lines else ()


def _place(place: "Place") -> str:
    where = f'in "{place.sentence}"' if place.sentence else f'under "{place.label}"'
    kinds = "" if place.field == "return_code" else f"  (for {', '.join(place.kinds)})"
    return f"{place.field:15}{where}{_FORMS.get(place.form, '')}{kinds}"
