"""What a person may change in a letter: its template, its values, a greeting and a note. Never its wording."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from noticedesk.core.cases import form_input
from noticedesk.core.cases.changes import changes_between
from noticedesk.core.cases.composing import findings_in_text
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.cases.pointing import NoticeText
from noticedesk.core.cases.states import UNSENT, State
from noticedesk.core.cases.version import AMONG_RIVALS, NEVER_WAIVED, Fact, Origin, Version
from noticedesk.core.catalog import Field, optional_fields, required_fields, retry_fields
from noticedesk.core.guard.findings import Finding
from noticedesk.core.ledger.checking import LedgerSource
from noticedesk.core.pipeline import Pipeline
from noticedesk.core.reasons import Reason
from noticedesk.services.access import (
    RejectedError,
    SeenCase,
    acting,
    case_numbered,
    evidence_for_a_letter,
    parse_input,
    require,
    required_comment,
)
from noticedesk.services.desk import Desk
from noticedesk.services.incoming import relating, waits
from noticedesk.services.review import records
from noticedesk.services.review.choosing import named_template, with_choices
from noticedesk.services.review.next_state import advance
from noticedesk.store.audit import Action, record
from noticedesk.store.cases import add_version, version_of


@dataclass(frozen=True)
class Edit:
    """None, or a field left out, keeps what the case has. An empty text removes it."""

    template: str | None = None
    values: Mapping[Field, str] = field(default_factory=dict)
    source: str = ""  # Where the person found the values that they typed.
    greeting: str | None = None
    note: str | None = None
    language: str | None = None
    pointed: Mapping[Field, str] = field(default_factory=dict)  # The line in which each value was pointed at.


def edit(desk: Desk, person: Person, seen: SeenCase, change: Edit) -> SeenCase:
    """Gives the case as this left it."""
    require(desk, person, Right.REVIEW)
    return _save(desk, person, seen, change, records.consult(desk, quickly=True))


def check_records(desk: Desk, person: Person, seen: SeenCase) -> None:
    require(desk, person, Right.REVIEW)
    source = records.consult(desk)
    if source and source.ledger is None:
        raise RejectedError(f"The {source.name} could not be read, so nothing was checked.")
    _save(desk, person, seen, Edit(), source)


def edited(
    old: Version, change: Edit, person: Person, pipeline: Pipeline, evidence: Evidence, source: LedgerSource | None
) -> Version:
    """The version that the change would make, with its letter."""
    may_greet = old.letter is None and change.greeting is None
    new = _edited(old, change, person, pipeline, evidence)
    return records.with_letter(new, evidence, pipeline, source, may_greet=may_greet)


def _save(desk: Desk, person: Person, seen: SeenCase, change: Edit, source: LedgerSource | None) -> SeenCase:
    pipeline = desk.with_denylist(desk.pipeline())
    with acting(desk, person, seen, Right.REVIEW, UNSENT) as (tx, case):
        old, evidence = version_of(tx, case), evidence_for_a_letter(case)
        new = edited(old, change, person, pipeline, evidence, source)
        if new == old:
            return seen
        asked_for = [found.what for found in changes_between(old, new, set()) if found.what != "wording"]
        add_version(tx, case, new, asked_for)
        record(tx, Action.EDITED, case, version=case.version, parts=",".join(asked_for), template=case.template)
        if new.missing and all(name in evidence.rivals for name in new.missing):
            case.reason, case.explanation = Reason.CONFLICT, "The notice gives more than one value. Choose one."
        elif new.missing:
            case.reason, case.explanation = Reason.MISSING_FIELD, "The letter needs a value that it does not have yet."
        relating.relate(tx, case)
        advance(tx, case, new)
        waits.update_for_notice(tx, case, pipeline.guard)
        relating.reword(tx, case, pipeline.guard)
        return SeenCase(case.id, case.revision)


def try_text(desk: Desk, person: Person, case_id: int, greeting: str, note: str) -> list[Finding]:
    """What the guard would say of a greeting and a note. Changes nothing."""
    require(desk, person, Right.REVIEW)
    with desk.store.reading() as tx:
        terms = evidence_for_a_letter(case_numbered(tx, case_id)).denylist or ()
    text = f"{_greeting(greeting)}\n\n{_note(note)}"
    return findings_in_text(text, desk.with_denylist(desk.pipeline()).guard, terms)


def waive(desk: Desk, person: Person, seen: SeenCase, reason: str) -> None:
    """Acknowledges the guard's findings in this very letter as false alarms."""
    with acting(desk, person, seen, Right.REVIEW, {State.NEEDS_PERSON}) as (tx, case):
        version = version_of(tx, case)
        if not version.open_findings:
            raise RejectedError("The guard has found nothing in this letter.")
        if barred := next((found for found in version.open_findings if found.rule in NEVER_WAIVED), None):
            raise RejectedError(f"{barred.rule} cannot be overridden. {barred.fix}")
        reason = required_comment(reason, "Say why this is a false alarm.")
        waived = version.overridden()
        add_version(tx, case, waived)
        for finding in version.open_findings:
            record(tx, Action.OVERRIDE, case, reason, rule=finding.rule, template=case.template, version=case.version)
        advance(tx, case, waived)


def overrule(desk: Desk, person: Person, seen: SeenCase, reason: str) -> None:
    """Lets the letter stand although the records contradict it."""
    with acting(desk, person, seen, Right.REVIEW, {State.NEEDS_PERSON}) as (tx, case):
        version = version_of(tx, case)
        if not (claims := version.contradictions):
            raise RejectedError("The records contradict nothing in this letter.")
        reason = required_comment(reason, "Say why the letter is right and the record is not.")
        overruled = version.model_copy(update={"overruled": (*version.overruled, *claims)})
        add_version(tx, case, overruled)
        parts = ",".join(dict.fromkeys(claim.what for claim in claims))
        record(tx, Action.OVERRULED, case, reason, parts=parts, template=case.template, version=case.version)
        advance(tx, case, overruled)


def _edited(old: Version, change: Edit, person: Person, pipeline: Pipeline, evidence: Evidence) -> Version:
    template = named_template(pipeline.registry, change.template, old)
    facts = dict(old.facts)
    if old.is_account_review and template.kind is not old.kind:  # That letter had no place for the notice's values.
        facts = {name: Fact(value=found.value) for name, found in evidence.found.items()} | facts
    for name, text in change.values.items():
        if name not in (*required_fields(template.kind), *optional_fields(template.kind), *retry_fields(template.kind)):
            continue
        if not text.strip():
            facts.pop(name, None)
            continue
        value = parse_input(name, partial(form_input.typed_value, name, text))
        if change.pointed.get(name) and (place := NoticeText(evidence).place_of(name, value, change.pointed[name])):
            facts[name] = Fact(value=value, origin=Origin.PERSON, by=person.name, source="the notice", place=place)
        elif name not in facts or facts[name].value != value:
            facts[name] = _fact(name, value, change.source, person, evidence)
    greeting = old.greeting if change.greeting is None else _added(_greeting(change.greeting), old.greeting, person)
    if greeting and not template.has_salutation:
        raise RejectedError("This template has no greeting to which a name could be added.", "greeting")
    note = old.note if change.note is None else _added(_note(change.note), old.note, person)
    parts = {"template": template, "platform": pipeline.platform, "facts": facts, "greeting": greeting, "note": note}
    is_same_letter = old.template is not None and old.template.id == template.id
    new = old.model_copy(update=parts | {"chosen_by": old.chosen_by if is_same_letter else person.name})
    if invalid_value := form_input.invalid_value(new):
        raise RejectedError(invalid_value[1], invalid_value[0])
    return with_choices(old, new, change.language, person, pipeline.registry, evidence.sender)


def _fact(name: Field, value: str, source: str, person: Person, evidence: Evidence) -> Fact:
    if name in evidence.found and evidence.found[name].value == value:
        return Fact(value=value)
    if evidence.rival(name, value):
        return Fact(value=value, origin=Origin.PERSON, by=person.name, source=AMONG_RIVALS)
    source = required_comment(source, "Say where you found the values that you typed.", "source")
    return Fact(value=value, origin=Origin.PERSON, by=person.name, source=source)


def _added(text: str, old: Fact | None, person: Person) -> Fact | None:
    if old and old.value == text:
        return old
    return Fact(value=text, origin=Origin.PERSON, by=person.name) if text else None


def _greeting(text: str) -> str:
    return parse_input("greeting", lambda: form_input.typed_greeting(text))


def _note(text: str) -> str:
    return parse_input("note", lambda: form_input.typed_text(text, form_input.LONGEST_NOTE))
