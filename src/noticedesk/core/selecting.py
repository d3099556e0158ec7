"""From the kind that was decided on to the template that the letter gets."""

from dataclasses import dataclass

from noticedesk.core.catalog import FIELDS, Field, Kind
from noticedesk.core.decide import Decision
from noticedesk.core.letter import Template
from noticedesk.core.letters.registry import Registry
from noticedesk.core.phrasebook import language_name
from noticedesk.core.proposal import Question
from noticedesk.core.proposers.profile.own_kinds import own_kind_signs
from noticedesk.core.proposers.profile.sender import SenderProfile
from noticedesk.core.reasons import Reason, Refusal

_WHICH_KIND = Refusal(Reason.UNSURE, "It may be of one of the desk's own kinds. A person must choose.")


@dataclass(frozen=True)
class Selection:
    template: Template | None
    refusal: Refusal | None
    candidates: tuple[str, ...] = ()
    missing: tuple[Field, ...] = ()
    remarks: tuple[str, ...] = ()


def select(
    question: Question, decision: Decision, registry: Registry, profile: SenderProfile, answered: str | None
) -> Selection:
    """`answered` is the template id that the model gave."""
    if decision.kind is None:
        return Selection(None, decision.refusal, _ids(registry, list(decision.candidates)), decision.missing)
    kind, *others = _kinds(question, decision.kind, registry, profile, answered)
    if others:
        return Selection(None, decision.refusal or _WHICH_KIND, _ids(registry, [kind, *others]), decision.missing)
    found, sender = decision.facts.get(Field.RETURN_CODE), question.envelope.sender
    code = found.value if found else None
    template = registry.choose(kind, code, sender)
    if template is None:
        refusal = decision.refusal or Refusal(Reason.UNSUPPORTED, registry.why_none(kind, code, sender))
        return Selection(None, refusal, missing=decision.missing)
    required = template.required(question.envelope.omits)
    if not decision.refusal and (lacking := tuple(name for name in required if name not in decision.values)):
        titles = " and ".join(FIELDS[name].title for name in lacking)
        refusal = Refusal(Reason.MISSING_FIELD, f"This letter also needs what the notice does not give: {titles}.")
        return Selection(template, refusal, missing=lacking)
    return Selection(template, decision.refusal, (), decision.missing, _on_language(template, registry.language))


def _kinds(
    question: Question, kind: Kind, registry: Registry, profile: SenderProfile, answered: str | None
) -> list[str]:
    """The names of those that it may be. The sender's fixtures outrank the model, but may not contradict it."""
    own = {one.kind_name: one.id for one in registry.own_kinds if one.kind is kind}
    if not own:
        return [kind]
    signs = own_kind_signs(question.item, kind, profile)
    if shown := sorted(signs.shown & own.keys()):
        return shown
    picked = [name for name, template_id in own.items() if template_id == answered]
    hinted = sorted(signs.hinted & own.keys())
    if picked and signs.taught.isdisjoint(picked) and not hinted:
        return picked
    return list(dict.fromkeys([*picked, *hinted, kind]))


def _ids(registry: Registry, kinds: list[str]) -> tuple[str, ...]:
    return tuple(template.id for kind in kinds if (template := registry.default_for(kind)))


def _on_language(template: Template, language: str) -> tuple[str, ...]:
    if template.language == language:
        return ()
    return (f"No template in {language_name(language)} fits, so the letter is in {language_name(template.language)}.",)
