"""The registry: a desk's templates, and which of them a letter gets."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from noticedesk.core.catalog import Kind
from noticedesk.core.letter import Template
from noticedesk.core.letters.branding import Logo
from noticedesk.core.phrasebook import ENGLISH
from noticedesk.core.values import Value


@dataclass(frozen=True, eq=False)
class Registry(Mapping[Kind, Template]):
    """As a mapping, it has each built-in kind's default template, whose id names the kind's category."""

    templates: tuple[Template, ...] = ()
    language: str = ENGLISH  # Of a letter for which nothing names another.
    switched_off: Mapping[Template, str] = field(default_factory=dict)  # Each with why. They are not in `templates`.
    logo: Logo | None = None

    def __getitem__(self, kind: Kind) -> Template:
        return self._by_kind[kind]

    def __iter__(self) -> Iterator[Kind]:
        return iter(self._by_kind)

    def __len__(self) -> int:
        return len(self._by_kind)

    @cached_property
    def _by_kind(self) -> dict[Kind, Template]:
        return {kind: template for kind in Kind if (template := self.default_for(kind))}

    def default_for(self, kind: str) -> Template | None:
        """The most general one, in English if there is a choice. None if the kind has none in a usable language."""
        usable = (template for template in self.variants_of(kind) if template.language in (ENGLISH, self.language))
        return min(usable, key=lambda template: (template.when.rank, template.language != ENGLISH), default=None)

    @cached_property
    def own_kinds(self) -> list[Template]:
        """The default template of each of the desk's own kinds."""
        names = sorted({template.kind_name for template in self.templates if template.own_kind})
        return [template for name in names if (template := self.default_for(name))]

    @property
    def defaults(self) -> list[Template]:
        """The default template of each kind, the desk's own kinds included."""
        return [*self.values(), *self.own_kinds]

    @cached_property
    def ids(self) -> dict[Kind, str]:
        """For the model. A kind with no working template stays if an own kind is like it, or to say why it is off."""
        unnamed = {one.kind: str(one.kind) for one in (*self.own_kinds, *self.switched_off)}
        return unnamed | {one.kind: one.id for one in (*self.switched_off, *self.values()) if not one.own_kind}

    def with_id(self, template_id: str) -> Template | None:
        return next((template for template in self.templates if template.id == template_id), None)

    def variants_of(self, kind: str) -> list[Template]:
        variants = (template for template in self.templates if template.kind_name == kind)
        return sorted(variants, key=lambda one: (one.language != ENGLISH, one.language, one.when.rank))

    def choose(self, kind: str, code: Value | None, sender: str | None, language: str | None = None) -> Template | None:
        """None too if the one that applies is switched off: another's wording is not what the desk chose."""
        template = self._applying(kind, code, sender, language)
        return template if template not in self.switched_off and self.default_for(kind) else None

    def why_none(self, kind: str, code: Value | None, sender: str | None) -> str:
        if template := self._applying(kind, code, sender, None):
            return f"The template for this notice is switched off. {self.switched_off[template]}"
        return "The desk's registry has no template for this kind of notice with this return code and sender."

    def _applying(self, kind: str, code: Value | None, sender: str | None, language: str | None) -> Template | None:
        """A letter that cannot be written in a language is written wholly in the next."""
        own = (template for template in (*self.templates, *self.switched_off) if template.kind_name == kind)
        fitting = sorted((one for one in own if one.when.fits(code, sender)), key=lambda one: -one.when.rank)
        languages = (language, self.language, ENGLISH)
        return next((one for wanted in languages for one in fitting if one.language == wanted), None)
