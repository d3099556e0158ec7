"""Putting the name of whoever sends a letter into it."""

from collections.abc import Collection, Mapping

import regex

from noticedesk.core.cases.composing import composed
from noticedesk.core.cases.version import Fact, Origin, Version
from noticedesk.core.catalog import Field
from noticedesk.core.guard.scan import Guard
from noticedesk.core.guard.terms import Term


def signature_of(person: str, signatures: Mapping[str, str]) -> str:
    """From the desk's `signatures`, or else the words of the sign-in name: Ana Lopez for ana.lopez@example.com."""
    words = regex.findall(r"[\p{L}\p{M}'’-]+", person.partition("@")[0])
    return signatures.get(person.lower()) or " ".join(word[0].upper() + word[1:] for word in words)


def signed(version: Version, person: str, signature: str, guard: Guard, denylist: Collection[Term] | None) -> Version:
    """Unsigned, if the guard would block the name: a reviewer may share a payer's."""
    if version.letter is None or version.template is None or Field.SENDER_NAME not in version.template.fields:
        return version
    facts = dict(version.facts)
    facts.pop(Field.SENDER_NAME, None)
    if regex.fullmatch(r"\p{L}.{0,79}", signature) and not guard.scan(signature, [one.text for one in denylist or ()]):
        facts[Field.SENDER_NAME] = Fact(value=signature, origin=Origin.PERSON, by=person)
    if facts == version.facts:
        return version
    new = composed(version.model_copy(update={"facts": facts}), guard, denylist)
    # A name moves what was overridden, and does not change it.
    waived = {(finding.rule, finding.quote) for finding in version.waived}
    return new.model_copy(update={"waived": tuple(one for one in new.findings if (one.rule, one.quote) in waived)})
