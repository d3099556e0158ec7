"""One version of a case's letter: what it is made of, and what the guard said. Versions are never changed.

These models are a stored format, as those of `evidence` are.
"""

from enum import StrEnum

from noticedesk.core.cases.claims import Check, Claim, MatchStatus
from noticedesk.core.cases.evidence import Place, Stored
from noticedesk.core.catalog import ACCOUNT_REVIEWS, KINDS, PARSERS, Field, Kind, Tier
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.private_numbers import PRIVATE_RULES
from noticedesk.core.letter import Template
from noticedesk.core.values import Value

# No person may override these.
NEVER_WAIVED = frozenset(
    rule.number for rule in (Rule.PROOF, Rule.SCAN_FAILED, Rule.BANK_DETAILS_REQUEST, Rule.HIDDEN_TEXT, *PRIVATE_RULES)
)
# One person's word is not enough for these: overriding one makes the letter sensitive.
SENSITIVE_IF_WAIVED = frozenset(rule.number for rule in (Rule.FLAGGED_TERM, Rule.RISK_REASONING, Rule.DESK_TERM))
# The `source` of a value that a person chose from among the notice's own.
AMONG_RIVALS = "the notice, which gives more than one value"


class Origin(StrEnum):
    NOTICE = "notice"
    RECORD = "record"
    PERSON = "person"
    CASES = "cases"  # The desk's own earlier ones.


class SourceRecord(Stored):
    """The record that supplied a value which the notice lacks."""

    reference: str
    merchant: str


class Fact(Stored):
    """A value in its plain form, or a short text, with whoever answers for it."""

    value: str
    origin: Origin = Origin.NOTICE
    by: str = ""
    source: str = ""  # Where the person found it, or the name of the records.
    place: Place | None = None  # Where in the notice the person pointed.
    record: SourceRecord | None = None

    @property
    def is_chosen(self) -> bool:
        return self.origin is Origin.PERSON and self.source == AMONG_RIVALS


class Letter(Stored):
    subject: str
    body: str

    @property
    def text(self) -> str:
        return f"{self.subject}\n\n{self.body}"


class Version(Stored):
    template: Template | None = None  # A snapshot, so that rewording the registry changes no stored letter.
    chosen_by: str = ""  # The person who chose the template, if one did.
    is_variant_chosen: bool = False  # By that person. Else it follows the return code, the sender and the language.
    language: Fact | None = None  # From the records or a person. None: the desk's.
    platform: str = ""
    facts: dict[Field, Fact] = {}
    omits: frozenset[Field] = frozenset()  # What the sender never gives.
    greeting: Fact | None = None
    note: Fact | None = None
    is_correction: bool = False  # Of a letter that was sent.
    correction_set_by: str = ""  # The person who said whether it is one, if one did.
    is_reminder: bool = False
    tier: Tier = Tier.STANDARD
    letter: Letter | None = None
    findings: tuple[Finding, ...] = ()
    waived: tuple[Finding, ...] = ()
    check: Check | None = None  # None at a desk with no records.
    overruled: tuple[Claim, ...] = ()

    @property
    def kind(self) -> Kind | None:
        return self.template.kind if self.template else None

    @property
    def wording(self) -> Template | None:
        """The template as this letter uses it."""
        if self.template and self.is_correction:
            return self.template.as_correction()
        is_reminder = self.is_reminder and self.asks_for_something
        return self.template.as_reminder() if self.template and is_reminder else self.template

    @property
    def asks_for_something(self) -> bool:
        return self.kind is not None and bool(KINDS[self.kind].outcomes)

    @property
    def is_account_review(self) -> bool:
        return self.kind in ACCOUNT_REVIEWS

    @property
    def values(self) -> dict[Field, Value]:
        return {name: PARSERS[name](fact.value) for name, fact in self.facts.items()}

    @property
    def source_record(self) -> SourceRecord | None:
        return next((fact.record for fact in self.facts.values() if fact.record), None)

    @property
    def missing(self) -> list[Field]:
        required = self.template.required(self.omits) if self.template else ()
        return [name for name in required if name not in self.facts]

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding not in self.waived or finding.rule in NEVER_WAIVED]

    def findings_since(self, earlier: "Version") -> list[Finding]:
        known = {(finding.rule, finding.quote) for finding in earlier.findings}
        return [finding for finding in self.findings if (finding.rule, finding.quote) not in known]

    def overridden(self) -> "Version":
        """A copy in which a person has called all its findings false alarms."""
        needs_supervisor = any(finding.rule in SENSITIVE_IF_WAIVED for finding in self.findings)
        return self.model_copy(
            update={"waived": self.findings, "tier": Tier.SENSITIVE if needs_supervisor else self.tier}
        )

    @property
    def contradictions(self) -> list[Claim]:
        claims = self.check.claims_with(MatchStatus.CONTRADICTS) if self.check else []
        return [claim for claim in claims if claim not in self.overruled]

    @property
    def has_lost_its_record(self) -> bool:
        """The record that supplied one of its values has since changed or gone."""
        supplied = {name for name, fact in self.facts.items() if fact.record}
        return any(claim.what in supplied and not claim.is_in_note for claim in self.contradictions)

    @property
    def is_do_not_contact(self) -> bool:
        return self.check is not None and self.check.do_not_contact

    @property
    def passes_the_guard(self) -> bool:
        return self.letter is not None and not self.open_findings

    @property
    def is_cleared(self) -> bool:
        return self.passes_the_guard and not self.contradictions and not self.is_do_not_contact
