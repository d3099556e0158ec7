"""What a matched record adds to a letter: its language, a greeting name, and the payment's date and invoice number."""

from contextlib import suppress

from noticedesk.core.cases import form_input
from noticedesk.core.cases.version import Fact, Origin, Version
from noticedesk.core.catalog import FIELDS, RECORDED_FIELDS, Field
from noticedesk.core.guard.scan import Guard
from noticedesk.core.ledger.checking import LedgerComparison


def with_language(comparison: LedgerComparison) -> Version:
    """The version in the merchant's language, unless a person chose one."""
    version, source, merchants = comparison.version, comparison.source, comparison.merchants
    if source.ledger is None or (version.language and version.language.origin is Origin.PERSON):
        return version
    languages = {record.language for record in merchants} - {""}
    is_known = len(languages) == len({record.owner for record in merchants}) == 1
    language = Fact(value=languages.pop(), origin=Origin.RECORD, source=source.name) if is_known else None
    return version.model_copy(update={"language": language})


def with_details(comparison: LedgerComparison, guard: Guard, *, may_greet: bool) -> Version:
    """The version with the details that the matched record has now, as far as the guard passes them.

    A value that a record supplied in the notice's place is never refreshed, so that a change to it holds the letter.
    """
    version, template = comparison.version, comparison.version.template
    if comparison.source.ledger is None:
        return version
    facts = {name: fact for name, fact in version.facts.items() if fact.origin is not Origin.RECORD or fact.record}
    greeting = version.greeting
    if greeting and greeting.origin is Origin.RECORD:
        greeting, may_greet = None, True
    if template and comparison.is_sure():
        for name in (name for name in RECORDED_FIELDS if name in template.fields):
            records = comparison.merchants if name is Field.BUSINESS_NAME else comparison.payments
            if fact := _fact(comparison, guard, name, {record.value(name) for record in records}):
                facts[name] = fact
        if may_greet and not greeting and template.has_salutation:
            greeting = _fact(comparison, guard, None, {record.contact_name for record in comparison.merchants} - {""})
    return version.model_copy(update={"facts": facts, "greeting": greeting})


def _fact(comparison: LedgerComparison, guard: Guard, name: Field | None, values: set[str]) -> Fact | None:
    """The one value that all matching records agree on, if it is valid. With no `name`, it is a greeting."""
    with suppress(ValueError):
        (text,) = values
        value = form_input.typed_value(name, text) if name else form_input.typed_greeting(text)
        if value and not guard.scan((FIELDS[name].label if name else "") + value, comparison.evidence.denied):
            return Fact(value=value, origin=Origin.RECORD, source=comparison.source.name)
    return None
