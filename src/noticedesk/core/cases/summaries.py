"""The few parts of a stored version and of a case's evidence that a long list needs, to load faster."""

from dataclasses import dataclass, field

from noticedesk.core.cases.masking import mask_private_numbers
from noticedesk.core.cases.titles import PARTS, written


@dataclass(frozen=True, slots=True)
class _OwnKind:
    name: str
    title: str


@dataclass(frozen=True, slots=True)
class _Template:
    id: str
    kind: str
    own_kind: _OwnKind | None = None


@dataclass(frozen=True, slots=True)
class _SourceRecord:
    reference: str


@dataclass(frozen=True, slots=True)
class _Fact:
    value: str
    origin: str = "notice"
    source: str = ""
    record: _SourceRecord | None = None


@dataclass(frozen=True, slots=True)
class _Letter:
    subject: str


@dataclass(frozen=True, slots=True)
class _Quote:
    text: str


@dataclass(frozen=True, slots=True)
class VersionSummary:
    tier: str
    template: _Template | None = None
    facts: dict[str, _Fact] = field(default_factory=dict)
    letter: _Letter | None = None
    chosen_by: str = ""

    def from_records(self) -> list[str]:
        """Each value that a record supplied in the notice's place, in words."""
        return [
            f"{PARTS[name].lower()} {written(fact.value, name)} from the {fact.source}, "
            f"record {mask_private_numbers(fact.record.reference)}"
            for name, fact in self.facts.items()
            if fact.record
        ]


@dataclass(frozen=True, slots=True)
class EvidenceSummary:
    sender: str | None = None
    merchant: _Quote | None = None
