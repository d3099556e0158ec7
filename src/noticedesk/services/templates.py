"""Loading a desk's templates folder and its brand, as its settings and its guard would have them."""

from collections.abc import Iterator
from dataclasses import replace

from noticedesk import bundled
from noticedesk.adapters.folders import logo_in, template_files
from noticedesk.core.catalog import Field
from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.letter_check import findings_in, links_in
from noticedesk.core.letter import Draft
from noticedesk.core.letters.branding import Logo
from noticedesk.core.letters.loading import LetterSettings, Loaded, load
from noticedesk.core.values import Money
from noticedesk.settings import DeskSettings

# A licence number looks like any of these.
_ALLOWED_IN_A_FOOTER = (Rule.PROCESSOR_ID.number, Rule.TICKET_NUMBER.number)


def load_templates(desk: DeskSettings, *, tries_every_sentence: bool = True) -> Loaded:
    """Raises SettingsError only if the folder or the logo cannot be read."""
    guard, brand = desk.guard(), desk.brand

    def objections(text: Draft | str) -> list[str]:
        return list(map(_objection, guard.scan(text) if isinstance(text, str) else findings_in(text, guard)))

    settings = LetterSettings(
        desk.platform,
        omits=frozenset(Field(name) for names in desk.says_less.values() for name in names),
        language=desk.language,
        return_fee=Money.parse(desk.return_fee) if desk.return_fee else None,
        returned_money=desk.returned_money,
        logo=logo_of(desk),
        footer=brand.footer if brand else "",
        footers=brand.footers if brand else {},
    )
    loaded = load(template_files(desk.templates or bundled.TEMPLATES), settings, objections, tries_every_sentence)
    return replace(loaded, faults=(*loaded.faults, *_faults_of_footers(desk, settings)))


def logo_of(desk: DeskSettings) -> Logo | None:
    return logo_in(desk.brand.logo) if desk.brand and desk.brand.logo else None


def _faults_of_footers(desk: DeskSettings, settings: LetterSettings) -> Iterator[str]:
    for footer in filter(None, (settings.footer, *settings.footers.values())):
        for link in links_in(footer, desk.platform):
            yield f'brand: the footer has the link "{link.quote}", and the letter about a payout may have none'
        for found in desk.guard().scan_by_rule(footer):
            if found.rule not in (*_ALLOWED_IN_A_FOOTER, Rule.LINK.number):
                yield f"brand: the guard would block the footer: {_objection(found)}"


def _objection(found: Finding) -> str:
    return f'{found.rule} at "{found.quote}". {found.fix}'
