"""Making a version: the template is filled, a person's greeting and note are put in, and the guard checks it."""

from collections.abc import Collection

from noticedesk.core.cases.changes import TEMPLATE
from noticedesk.core.cases.segments import Part, joined, segments_due
from noticedesk.core.cases.version import Fact, Letter, Origin, SourceRecord, Version
from noticedesk.core.catalog import Field, Tier, optional_fields, recorded_fields, tier_of
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.letter_check import links_barred
from noticedesk.core.guard.private_numbers import with_private_numbers
from noticedesk.core.guard.proof import prove
from noticedesk.core.guard.scan import LANGUAGES, Guard
from noticedesk.core.guard.terms import Term
from noticedesk.core.letter import PARAGRAPH_BREAK, Draft, Template
from noticedesk.core.letters.rendering import render
from noticedesk.core.result import Result
from noticedesk.core.values import ReturnCode


def first_version(result: Result, template: Template | None, platform: str) -> Version:
    """What the pipeline found. It has no letter yet: `composed` writes one."""
    facts = {name: Fact(value=str(fact.value)) for name, fact in result.facts.items()}
    if recorded := result.from_record:
        record = SourceRecord(reference=recorded.reference, merchant=recorded.merchant)
        for name, value in recorded.values.items():
            facts[name] = Fact(value=str(value), origin=Origin.RECORD, source=recorded.source, record=record)
    version = Version(template=template, platform=platform, facts=facts, omits=result.envelope.omits)
    return _without_payment_values(_with_tier(version))


def carried_over(old: Version, new: Version, hole: str | None) -> Version:
    """A fresh reading, with what people had put into the last. For the part named by `hole`, the reading wins."""
    entered = {name: fact for name, fact in old.facts.items() if fact.origin is Origin.PERSON}
    facts = new.facts | {name: fact for name, fact in entered.items() if name != hole or name not in new.facts}
    tier = Tier.SENSITIVE if Tier.SENSITIVE in (old.tier, new.tier) else Tier.STANDARD
    template = new.template or (old.template if hole or old.chosen_by else None)
    is_same_kind = template and old.template and template.kind_name == old.template.kind_name
    keeps_variant = bool(is_same_kind and old.is_variant_chosen and hole not in (TEMPLATE, Field.RETURN_CODE))
    merged = new.model_copy(
        update={
            "template": old.template if keeps_variant else template,
            "chosen_by": "" if new.template and not keeps_variant else old.chosen_by,
            "is_variant_chosen": keeps_variant,
            "language": old.language,
            "facts": facts,
            "greeting": old.greeting or new.greeting,
            "note": old.note,
            "is_correction": old.is_correction,
            "correction_set_by": old.correction_set_by,
            "tier": tier,
        }
    )
    return _without_payment_values(merged)


def composed(version: Version, guard: Guard, denylist: Collection[Term] | None) -> Version:
    """With its letter written afresh, if it has what that takes. Waivers last only while the letter stays the same."""
    letter = _letter(version)
    written = _without_payment_values(_with_tier(version)).model_copy(update={"letter": letter})
    findings = tuple(findings_of(written, guard, denylist)) if letter else ()
    waived = tuple(found for found in version.waived if found in findings) if letter == version.letter else ()
    return written.model_copy(update={"findings": findings, "waived": waived})


def findings_of(version: Version, guard: Guard, denylist: Collection[Term] | None) -> list[Finding]:
    """The proof and the scan of the letter as it is stored."""
    if version.wording is None or version.letter is None:
        return [Rule.PROOF.finding("")]
    subject, body = segments_due(version)
    if joined(subject, body) != version.letter:
        return [Rule.PROOF.finding("")]
    without_additions = "".join(segment.text for segment in body if segment.part not in (Part.GREETING, Part.NOTE))
    template = version.wording.worded_for(version.facts)
    draft = Draft(template, version.values, version.platform, version.letter.subject, without_additions)
    if denylist is None:
        return [Rule.SCAN_FAILED.finding("")]
    text = version.letter.text
    findings = findings_in_text(text, guard, without_the_amount(denylist, version))
    return list(dict.fromkeys(prove(draft) + findings + links_barred(text, draft)))


def findings_in_text(text: str, guard: Guard, denylist: Collection[Term]) -> list[Finding]:
    findings = guard.scan_by_rule(text, [term.text for term in denylist])
    return with_private_numbers(findings, text, denylist) if findings else []


def without_the_amount(denylist: Collection[Term], version: Version) -> list[Term]:
    """An amount written in cents passes for an id, until a person points at it."""
    amount = version.facts.get(Field.AMOUNT)
    bare = (amount.value.replace(".", ""), amount.value.removesuffix(".00")) if amount and amount.place else ()
    return [term for term in denylist if term.text not in bare]


def _with_tier(version: Version) -> Version:
    """Once sensitive, always so: another template or code must not get a case past its supervisor."""
    code = version.values.get(Field.RETURN_CODE)
    by_code = tier_of(None, code if isinstance(code, ReturnCode) else None)
    tier = version.template.tier(code) if version.template else by_code
    has_unread_note = version.note and version.template and version.template.language not in LANGUAGES
    is_sensitive = tier is Tier.SENSITIVE or has_unread_note
    return version.model_copy(update={"tier": Tier.SENSITIVE}) if is_sensitive else version


def _without_payment_values(version: Version) -> Version:
    """An amount in an account review's notice is a balance or the like. Kept, it would pass for a payment's."""
    if version.kind is None or not version.is_account_review:
        return version
    kept = (*optional_fields(version.kind), *recorded_fields(version.kind), Field.SENDER_NAME)
    facts = {name: fact for name, fact in version.facts.items() if name in kept}
    return version.model_copy(update={"facts": facts})


def _letter(version: Version) -> Letter | None:
    if version.wording is None or version.missing:
        return None
    draft = render(version.wording, version.values, version.platform, version.omits)
    paragraphs = draft.body.split(PARAGRAPH_BREAK)
    if version.greeting and version.wording.has_salutation:
        paragraphs[0] = f"{paragraphs[0][:-1]} {version.greeting.value},"
    if version.note:
        paragraphs.insert(max(1, len(paragraphs) - 1), version.note.value)
    return Letter(subject=draft.subject, body=PARAGRAPH_BREAK.join(paragraphs))
