"""What would have come of past mail, and which of it would make the most useful fixtures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.names import names_in, party_label
from noticedesk.core.gate import Gate
from noticedesk.core.notice import Item
from noticedesk.core.proposers.profile.lines import is_incidental, is_status_label, label_of, lines_of
from noticedesk.core.proposers.profile.proposing import DRIFTED
from noticedesk.core.proposers.profile.wording import Wording, wording_of
from noticedesk.core.reasons import Outcome, Reason
from noticedesk.core.result import Result

# A terse notice in unknown words is often taken for none, so one with an amount is worth a look too.
_TEACHABLE = (Reason.UNSURE, Reason.MISSING_FIELD, Reason.CONFLICT, Reason.NOT_A_NOTICE)
_ONE_SORT = 0.75  # How alike two layouts must be for one fixture to be likely to serve both.
_MOST_SUGGESTIONS = 200


@dataclass(frozen=True)
class ReplayOutcome:
    """What a live desk would have done with a payment."""

    sender: str | None
    template: str | None
    outcome: Outcome
    reason: Reason | None


@dataclass(frozen=True)
class _Layout:
    lines: frozenset[Wording]
    statuses: frozenset[Wording]


@dataclass
class Suggestion:
    """A message worth making a fixture of. `position` counts the replayed messages from 0."""

    position: int
    message: bytes
    result: Result
    layout: _Layout | None = None  # None when only the gate stopped it: then any notice of its category will do.
    payments: int = 1
    row: int = 1
    is_proven: bool = True  # It passes the sender check.

    def is_like(self, other: "Suggestion") -> bool:
        if (self.result.sender, self.result.template) != (other.result.sender, other.result.template):
            return False
        if self.layout is None or other.layout is None:
            return self.layout is other.layout
        shared, either = self.layout.lines & other.layout.lines, self.layout.lines | other.layout.lines
        return self.layout.statuses == other.layout.statuses and len(shared) >= _ONE_SORT * len(either)


@dataclass
class Replay:
    """`suggestions` come with those first that stand for the most payments."""

    messages: int = 0
    outcomes: Counter[ReplayOutcome] = field(default_factory=Counter)
    suggestions: list[Suggestion] = field(default_factory=list)
    drifted: int = 0
    outage: str | None = None

    def suggest(self, new: Suggestion) -> None:
        if known := next((known for known in self.suggestions if known.is_like(new)), None):
            new.payments = known.payments = known.payments + 1
            if new.is_proven and not known.is_proven:
                self.suggestions[self.suggestions.index(known)] = new
        elif len(self.suggestions) < _MOST_SUGGESTIONS:
            self.suggestions.append(new)


def replay(gate: Gate, messages: Iterable[bytes], *, vouched: bool = False, suggests_unproven: bool = False) -> Replay:
    """Stores and sends nothing, and keeps no message but those that it suggests.

    With `suggests_unproven`, a listed sender's mail that fails the sender check is counted as refused, but suggested
    as it would read if someone vouched for it.
    """
    report, pipeline = Replay(), gate.pipeline
    for position, raw in enumerate(messages):
        report.messages += 1
        results = [gate.applied(drafted) for drafted in pipeline.draft(raw, vouched=vouched)]
        for result in results:
            reason = result.refusal.reason if result.refusal else None
            report.outcomes[ReplayOutcome(result.sender, result.template, result.outcome, reason)] += 1
            report.drifted += DRIFTED in result.remarks
            if result.refusal and reason is Reason.MODEL_UNAVAILABLE:
                report.outage = result.refusal.explanation
        is_proven = results[0].is_trusted
        if suggests_unproven and not is_proven and results[0].sender in pipeline.trust.senders:
            results = [gate.applied(drafted) for drafted in pipeline.draft(raw, vouched=True)]
        for row, result in enumerate(results, 1):
            reason = result.refusal.reason if result.refusal else None
            if reason is Reason.CATEGORY_CLOSED:
                report.suggest(Suggestion(position, raw, result, row=row, is_proven=is_proven))
            elif result.item.event:
                continue  # A fixture teaches nothing of how an event is read.
            elif reason in _TEACHABLE and (
                reason is not Reason.NOT_A_NOTICE or any(map(amounts_in, result.item.cells))
            ):
                report.suggest(Suggestion(position, raw, result, _layout_of(result.item), row=row, is_proven=is_proven))
    report.suggestions.sort(key=lambda suggestion: -suggestion.payments)
    return report


def _layout_of(item: Item) -> _Layout:
    cells = [cell for cell in lines_of(item) if not is_incidental(cell)]
    names = [span.text for cell in cells if party_label(cell) or not cell.label for span in names_in(cell)]
    lines = {cell: wording_of(cell, label_of(cell), names, frozenset()) for cell in cells}
    return _Layout(frozenset(lines.values()), frozenset(lines[cell] for cell in cells if is_status_label(cell.key)))
