"""A person's choice of template and language."""

from noticedesk.core.cases.people import Person
from noticedesk.core.cases.variants import with_current_template
from noticedesk.core.cases.version import Fact, Origin, Version
from noticedesk.core.catalog import Field
from noticedesk.core.letter import Template
from noticedesk.core.letters.registry import Registry
from noticedesk.core.phrasebook import language_name
from noticedesk.services.access import RejectedError


def named_template(registry: Registry, template_id: str | None, old: Version) -> Template:
    template = registry.with_id(template_id or (old.template.id if old.template else ""))
    if template and registry.default_for(template.kind_name):
        return template
    raise RejectedError("Choose one of the desk's templates.", "template")


def with_choices(
    old: Version, new: Version, language: str | None, person: Person, registry: Registry, sender: str | None
) -> Version:
    """`new` has the template that was named. To name only a kind leaves the variant to the code and the language."""
    if (named := new.template) is None:
        return new
    if language and language != (old.template.language if old.template else None):
        if not any(one.language == language for one in registry.variants_of(named.kind_name)):
            raise RejectedError(f"The desk has no letter of this kind in {language_name(language)}.", "language")
        is_chosen = named.language == language and _is_variant_chosen(old, new, named, registry)
    else:
        is_chosen = _is_variant_chosen(old, new, named, registry)
        language = named.language if is_chosen and named.language != _language_of(old, registry) else None
    chosen = Fact(value=language, origin=Origin.PERSON, by=person.name) if language else old.language
    new = new.model_copy(update={"language": chosen, "is_variant_chosen": is_chosen})
    new = with_current_template(new, registry, sender)
    if new.template is None or (language and new.template.language != language):
        where = f" in {language_name(language)}" if language else ""
        raise RejectedError(f"No template of this kind{where} applies to this return code and sender.", "template")
    return new


def _is_variant_chosen(old: Version, new: Version, named: Template, registry: Registry) -> bool:
    if old.template is None or old.template.kind_name != named.kind_name:
        return named.when.rank > 0 or named != registry.default_for(named.kind_name)
    if old.template.id != named.id:
        return True
    # A variant was chosen for the code that the case had then.
    return old.is_variant_chosen and old.facts.get(Field.RETURN_CODE) == new.facts.get(Field.RETURN_CODE)


def _language_of(version: Version, registry: Registry) -> str:
    return version.template.language if version.template else registry.language
