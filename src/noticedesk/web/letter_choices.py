"""What the case page offers for a letter: its kind, its variant and its language."""

from dataclasses import dataclass

from noticedesk.core.cases.version import Version
from noticedesk.core.catalog import FIELDS, Field
from noticedesk.core.letter import Template
from noticedesk.core.letters.registry import Registry
from noticedesk.core.phrasebook import language_name
from noticedesk.core.values import Attempt, Retry

OPTIONS = {
    name: {str(value): FIELDS[name].format(value) for value in values}
    for name, values in ((Field.ATTEMPT, list(Attempt)), (Field.RETRY, list(Retry)))
}


@dataclass(frozen=True)
class LetterChoices:
    registry: Registry
    version: Version

    @property
    def templates(self) -> list[Template]:
        """One for each kind, and for the letter's own kind each variant in its language."""
        own = self.version.template
        return [
            template
            for first in self.registry.defaults
            for template in (self._variants(own) if own and first.kind_name == own.kind_name else [first])
        ]

    @property
    def languages(self) -> dict[str, str]:
        """Names by code. Empty when there is nothing to choose."""
        own = self.version.template
        codes = sorted({one.language for one in self.registry.variants_of(own.kind_name)}) if own else []
        return {code: language_name(code) for code in codes} if len(codes) > 1 else {}

    def label(self, template: Template) -> str:
        own = self.version.template
        has_variants = own and own.kind_name == template.kind_name and len(self._variants(own)) > 1
        return f"For {template.when.described}: {template.title}" if has_variants else template.title

    def _variants(self, own: Template) -> list[Template]:
        return [one for one in self.registry.variants_of(own.kind_name) if one.language == own.language]
