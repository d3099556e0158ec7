"""What programs are told of one payment, in Python and as JSON. Part of the public surface."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from noticedesk.core.guard.findings import Finding
from noticedesk.core.result import Result


@dataclass(frozen=True, kw_only=True)
class Preview:
    """The letter for one payment, or why there is none. The attributes are the keys of `noticedesk draft --json`."""

    outcome: Literal["draft", "held", "no_draft"]
    reason: str | None
    explanation: str | None
    due: date | None
    trusted: bool
    kind: str | None
    template: str | None
    tier: str | None
    candidates: tuple[str, ...]
    fields: dict[str, str]
    from_records: tuple[dict[str, str], ...] = ()  # What the notice lacks and the payment's record supplied.
    missing: tuple[str, ...]
    discarded: tuple[dict[str, str], ...]
    subject: str | None
    body: str | None
    findings: tuple[Finding, ...]
    withheld: dict[str, int]
    remarks: tuple[str, ...]


def recorded_value(name: str, value: str, source: str, reference: str) -> dict[str, str]:
    """An entry of `from_records`."""
    return {"field": str(name), "value": value, "source": source, "reference": reference}


def _from_records(result: Result) -> Iterator[dict[str, str]]:
    if record := result.from_record:
        for name, value in record.values.items():
            yield recorded_value(name, str(value), record.source, record.reference)


def preview_of(result: Result) -> Preview:
    # A letter that the guard held is not handed to programs: the findings say what was wrong with it.
    refusal, letter = result.refusal, None if result.refusal else result.draft
    return Preview(
        outcome=result.outcome.value,
        reason=str(refusal.reason) if refusal else None,
        explanation=refusal.explanation if refusal else None,
        due=result.due,
        trusted=result.is_trusted,
        kind=result.kind_name,
        template=result.template,
        tier=str(result.tier) if result.tier else None,
        candidates=result.candidates,
        fields=result.fields,
        from_records=tuple(_from_records(result)),
        missing=tuple(map(str, result.missing)),
        discarded=tuple(entry.without_value() for entry in result.discarded),
        subject=letter.subject if letter else None,
        body=letter.body if letter else None,
        findings=result.findings,
        withheld=result.withheld,
        remarks=result.remarks,
    )
