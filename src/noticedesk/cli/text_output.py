"""Results as a person reads them: the evidence first, then the letter."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from typing import TYPE_CHECKING

import regex
from rich.text import Text

from noticedesk.adapters.mail_files import MailFile
from noticedesk.core.cases.masking import masked
from noticedesk.core.cases.titles import PARTS, written
from noticedesk.core.catalog import FIELDS, Field, Tier
from noticedesk.core.guard.findings import Finding
from noticedesk.core.notice import Span
from noticedesk.core.reasons import Outcome
from noticedesk.core.result import Result
from noticedesk.core.values import Money

if TYPE_CHECKING:
    from noticedesk.services.queries.case_views import CaseView

_HEADINGS = {
    Outcome.DRAFT: ("✓ Draft", "bold green"),
    Outcome.HELD: ("! Held", "bold yellow"),
    Outcome.NO_DRAFT: ("✗ No draft", "bold red"),
}
_AROUND = 40  # characters of the source line shown on each side of a value
_WIDTH = 78


def printable(text: str) -> str:
    """A notice's text must not be able to steer the terminal."""
    return regex.sub(r"[\p{Cc}\p{Cf}\p{Cs}]", lambda found: ascii(found[0])[1:-1], text)


def finding_text(finding: Finding) -> str:
    return f'{finding.rule}  "{printable(finding.quote)}"  {finding.fix}'


def case_text(view: "CaseView", zone: tzinfo) -> str:
    case, amount = view.case, view.version.values.get(Field.AMOUNT)
    about = (case.template, view.fields.get(Field.MERCHANT_NAME), case.hold or case.reason)
    return printable(
        f"{case.id:>5}  {case.opened_at.astimezone(zone):%Y-%m-%d %H:%M %Z}  {case.state:16}  "
        f"{amount.written() if isinstance(amount, Money) else '':>12}  {', '.join(filter(None, about))}"
    )


def summary_text(tally: Counter[Outcome]) -> Text:
    drafts, held, refused = (tally[outcome] for outcome in Outcome)
    return Text(f"{drafts} drafted, {held} held for a person, {refused} with no draft.", style="bold")


def result_text(mail: MailFile, result: Result, row: int | None) -> Text:
    heading, style = _HEADINGS[result.outcome]
    about = [
        result.refusal and result.refusal.reason,
        result.template,
        result.tier is Tier.SENSITIVE and Tier.SENSITIVE,
    ]
    lines = [
        Text(printable(f"{mail.place}, payment {row}" if row else mail.place), style="bold"),
        Text(f"{heading}: {', '.join(str(part) for part in about if part)}", style=style),
        *(Text(f"  {printable(note)}") for note in _notes(result)),
        *_evidence(result),
        *_letter(result),
    ]
    return Text("\n").join(lines) + "\n"


def _notes(result: Result) -> Iterator[str]:
    if record := result.from_record:
        taken = " and ".join(FIELDS[name].title.lower() for name in record.values)
        yield f"The notice gives no {taken}. The {record.source} does, in record {record.reference}."
    if result.refusal:
        yield result.refusal.explanation
    if result.candidates:
        yield f"It could be: {', '.join(result.candidates)}"
    yield from result.remarks
    yield from map(finding_text, result.findings)


def _evidence(result: Result) -> Iterator[Text]:
    def entry(name: str, *text: str | Text) -> Text:
        return Text.assemble(f"  {name:13}", *text)

    for name, fact in result.facts.items():
        shown = written(str(fact.value), name)
        yield entry(PARTS[name], Text(f"{shown:24} ", style="bold"), _source(fact.span))
    if result.merchant:
        yield entry("Merchant?", f"{printable(result.merchant.text):24} ", _source(result.merchant))
    for name in result.missing:
        yield entry(PARTS[name], "missing, and the letter cannot be written without it")
    for dropped in result.discarded:
        yield entry("Discarded", printable(f"{dropped.value} as {dropped.field}: {dropped.why}"))
    if result.withheld:
        yield entry(
            "Withheld", ", ".join(f"{kind.replace('_', ' ')} ({count})" for kind, count in result.withheld.items())
        )


def _source(span: Span) -> Text:
    label = f"{span.cell.label}: " if span.cell.label else ""
    before = ("…" if span.start > _AROUND else "") + span.before(_AROUND)
    after = span.after(_AROUND) + ("…" if len(span.cell.text) - span.end > _AROUND else "")
    value = textwrap.shorten(span.text, 4 * _AROUND, placeholder="…")
    before, value, after = map(printable, masked(label + before, value, after))
    return Text.assemble(("← ", "dim"), before, (value, "underline"), after)


def _letter(result: Result) -> Iterator[Text]:
    if result.draft:
        yield Text("")
        yield Text.assemble(("  │ ", "dim"), (f"Subject: {result.draft.subject}", "bold"))
        for paragraph in ("", *result.draft.body.splitlines()):
            for line in textwrap.wrap(paragraph, _WIDTH) or [""]:
                yield Text.assemble(("  │ ", "dim"), line)
