"""A desk's templates, as a compliance reviewer sees them."""

import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass

from noticedesk import bundled
from noticedesk.adapters.folders import fixtures_in
from noticedesk.core.cases.people import Person, Right
from noticedesk.core.catalog import FIELDS, RETURNS, Field, Tier
from noticedesk.core.gate import Category, Gate
from noticedesk.core.letter import Draft, Template
from noticedesk.core.letters.loading import Loaded
from noticedesk.core.letters.registry import Registry
from noticedesk.core.letters.rendering import render
from noticedesk.core.letters.samples import codes_of, sample_values, tries_of
from noticedesk.core.values import ReturnCode
from noticedesk.services.access import require
from noticedesk.services.desk import Desk
from noticedesk.services.templates import load_templates
from noticedesk.settings import SettingsError


@dataclass(frozen=True)
class VariantSummary:
    template: Template
    platform: str

    @property
    def version(self) -> str:
        return wording_version(self.template)

    @property
    def sample(self) -> Draft:
        return render(self.template, sample_values(self.template), self.platform)

    @property
    def by_code(self) -> dict[tuple[str, str], list[ReturnCode]]:
        """What the reason and the next step can say, each with the codes for which it is said."""
        said, phrasebook = defaultdict(list), self.template.phrasebook
        for code in codes_of(self.template):
            step = phrasebook.next_step(self.template.kind, {Field.RETURN_CODE: code})
            said[phrasebook.reason(code), step].append(code)
        return said

    @property
    def by_tries(self) -> dict[str, str]:
        """The next steps that take the place of those, each by what is known of a debit's tries."""
        template, steps = self.template, {}
        for code in codes_of(template)[:1]:
            for known in tries_of(template, code):
                name, value = next(iter(known.items()))
                title = f"{FIELDS[name].title}: {FIELDS[name].format(str(value)).lower()}"
                steps[title] = template.phrasebook.next_step(template.kind, {Field.RETURN_CODE: code, **known})
        return steps


@dataclass(frozen=True)
class KindSummary:
    template: Template  # The kind's default.
    variants: list[VariantSummary]
    real_fixtures: int
    synthetic_fixtures: int
    categories: list[Category]  # One for each sender.

    @property
    def tier(self) -> str:
        tier = self.template.tier(None)
        by_code = tier is Tier.STANDARD and self.template.kind in RETURNS
        return "standard; sensitive with an unauthorized or delicate code" if by_code else tier


@dataclass(frozen=True)
class Overview:
    kinds: list[KindSummary]
    loaded: Loaded


def wording_version(template: Template) -> str:
    """Made from the words themselves, so that nobody can forget to raise it."""
    words = f"{template.subject}\n{template.body}\n{template.body_without_last4}"
    more = [template.phrasebook.own, template.settings, template.letterhead and asdict(template.letterhead)]
    return hashlib.sha256((words + (json.dumps(more, sort_keys=True) if any(more) else "")).encode()).hexdigest()[:8]


def overview(desk: Desk, person: Person) -> Overview:
    """Also while the desk is off, as it is then that the faults are wanted."""
    require(desk, person, Right.AUDIT)
    gate: Gate | None = None
    try:
        gate = desk.gate()
        loaded = Loaded(gate.pipeline.registry, ())
    except SettingsError:
        loaded = _loaded_with_faults(desk)
    categories = gate.categories() if gate else []
    counts = Counter(
        (kind, fixture.labels.synthetic)
        for fixture in (*fixtures_in(bundled.FIXTURES), *(gate.pipeline.profiles.fixtures if gate else ()))
        for kind in {answer.kind_name for answer in fixture.labels.items}
    )
    kinds = [
        KindSummary(
            template,
            [VariantSummary(one, desk.settings.platform) for one in loaded.registry.variants_of(template.kind_name)],
            counts[template.kind_name, False],
            counts[template.kind_name, True],
            [one for one in categories if one.template == template.id],
        )
        for template in loaded.registry.defaults
    ]
    return Overview(kinds, loaded)


def _loaded_with_faults(desk: Desk) -> Loaded:
    try:
        return load_templates(desk.settings)
    except SettingsError as error:
        return Loaded(Registry(), (str(error),))
