"""One letter out of several cases' letters: a section for each, and around them only the phrasebook's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from noticedesk.core.cases.composing import findings_in_text, without_the_amount
from noticedesk.core.cases.evidence import Evidence, Stored
from noticedesk.core.cases.link_keys import Key
from noticedesk.core.cases.merchant_match import Identity, Match, identity_of
from noticedesk.core.cases.segments import joined, segments_due
from noticedesk.core.cases.version import Letter, Version
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.letter_check import links_in
from noticedesk.core.guard.scan import Guard
from noticedesk.core.letter import PARAGRAPH_BREAK, Template

MOST_SECTIONS = 30
_RULE = "-" * 30 + "\n"  # Plain text has no other way to make a heading stand out.


class GroupedLetter(Stored):
    """What went, or is to go, in place of each case's own letter."""

    case_ids: tuple[int, ...]
    letter: Letter


@dataclass(frozen=True)
class Section:
    version: Version
    evidence: Evidence

    @cached_property
    def merchant(self) -> Identity:
        return identity_of(self.version, self.evidence)

    @property
    def template(self) -> Template:
        if self.version.template is None:
            raise ValueError("a section needs a letter")
        return self.version.template

    @cached_property
    def goes_alone(self) -> bool:
        """A correction or a reminder must show in the subject. An override was given for one text and denylist."""
        version = self.version
        if version.letter is None or version.is_account_review or version.waived:
            return True
        return version.is_correction or version.is_reminder or not self.template.phrasebook.group_sentences()

    @property
    def keys(self) -> list[Key]:
        """By which the index finds those that it may share a letter with."""
        return self._in_the_index(self.merchant.keys)

    @property
    def stored_keys(self) -> list[Key]:
        return self._in_the_index(self.merchant.keys + self.merchant.marks)

    def keys_named(self, *names: str) -> list[Key]:
        """Such as "id", or "has id"."""
        return self._in_the_index([key for key in self.merchant.keys + self.merchant.marks if key[0] in names])

    def _in_the_index(self, keys: list[Key]) -> list[Key]:
        return [] if self.goes_alone else [("group", self.template.language, *key) for key in keys]

    def may_go_with(self, other: "Section") -> bool:
        if self.goes_alone or other.goes_alone or self.merchant.match(other.merchant) is Match.DIFFERENT:
            return False
        own, theirs = self.template, other.template
        return (own.language, own.letterhead) == (theirs.language, theirs.letterhead)


def letter_of(sections: Sequence[Section]) -> Letter:
    return _assembled(sections, [section.version.letter or Letter(subject="", body="") for section in sections])


def findings_of_whole(letter: Letter, sections: Sequence[Section], guard: Guard) -> list[Finding]:
    """The proof, from the templates and without the renderer, and then one scan against every case's denylist."""
    if letter != _assembled(sections, [joined(*segments_due(section.version)) for section in sections]):
        return [Rule.PROOF.finding("")]
    if any(section.evidence.denylist is None for section in sections):
        return [Rule.SCAN_FAILED.finding("")]
    terms = list(dict.fromkeys(term for section in sections for term in section.evidence.denylist or ()))
    for section in sections:
        terms = without_the_amount(terms, section.version)
    bars_links = any(section.template.stops_payouts for section in sections)
    links = links_in(letter.text, sections[0].version.platform) if bars_links else []
    return findings_in_text(letter.text, guard, terms) + links


def _assembled(sections: Sequence[Section], letters: Sequence[Letter]) -> Letter:
    if len(letters) == 1:
        return letters[0]
    words, count = sections[0].template.phrasebook.group_sentences(), len(letters)
    bodies = [letter.body.strip("\n").split(PARAGRAPH_BREAK) for letter in letters]
    salutations = [body.pop(0) for body, one in zip(bodies, sections, strict=True) if one.template.has_salutation]
    # Only a sign-off is said once. Advice that all share would seem to be the last section's alone.
    last = {body[-1] if len(body) > 1 else "" for body in bodies}
    has_sign_off = len(last) == 1 and sections[0].version.platform in min(last)
    paragraphs = [max(salutations, key=len)] if salutations else []  # The one with a name, if any has.
    paragraphs.append(words["opening"].format(count=count))
    for number, (letter, body) in enumerate(zip(letters, bodies, strict=True), 1):
        paragraphs.append(_RULE + words["heading"].format(number=number, count=count, subject=letter.subject))
        paragraphs += body[:-1] if has_sign_off else body
    paragraphs += last if has_sign_off else ()
    return Letter(subject=words["subject"].format(count=count), body=PARAGRAPH_BREAK.join(paragraphs) + "\n")
