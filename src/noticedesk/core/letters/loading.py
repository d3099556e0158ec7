"""From the files of a templates folder to a registry, with every fault named."""

import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from noticedesk.core.catalog import KINDS, BlankType, Field, Kind
from noticedesk.core.letter import Correction, Draft, Letterhead, OwnKind, Reminder, Template
from noticedesk.core.letters import own_kinds, phrasebook_file, template_file
from noticedesk.core.letters.branding import Logo
from noticedesk.core.letters.registry import Registry
from noticedesk.core.letters.rendering import render
from noticedesk.core.letters.samples import sample_values, trial_values
from noticedesk.core.letters.template_file import NO_LAST4, TemplateFile
from noticedesk.core.phrasebook import ENGLISH, Phrasebook, bundled_sentences, flattened
from noticedesk.core.validation import problems_in
from noticedesk.core.values import Money

Objections = Callable[[Draft | str], list[str]]  # What the guard would say against a letter, or a sentence.

_MOST_NAMED = 5


@dataclass(frozen=True)
class LetterSettings:
    """What a desk's settings give to its letters."""

    platform: str
    omits: frozenset[Field] = frozenset()  # What any of its senders never gives.
    language: str = ENGLISH
    return_fee: Money | None = None
    returned_money: str = "unstated"  # Names a sentence in the phrasebook's table of that name.
    logo: Logo | None = None
    footer: str = ""
    footers: Mapping[str, str] = field(default_factory=dict)  # By language, in place of `footer`.


@dataclass(frozen=True)
class Loaded:
    """While there is a fault, drafting stays off, and the registry has only the templates that are sound."""

    registry: Registry
    faults: tuple[str, ...]


def load(
    files: Mapping[str, str], settings: LetterSettings, objections: Objections, tries_every_sentence: bool
) -> Loaded:
    """`files` maps each one's name to its text.

    Without `tries_every_sentence`, the guard sees only one letter for each template in the desk's language, which
    shows what the settings put in it.
    """
    folder = _Folder(settings, objections, tries_every_sentence)
    tables = dict(folder.parsed(files))
    for name in list(tables):
        if found := phrasebook_file.FILE_NAME.search(name):
            folder.add_phrasebook(name, found["language"], tables.pop(name))
        elif own_kinds.FILE_NAME.search(name):
            folder.add_kinds(name, tables.pop(name))
    for name, table in tables.items():
        folder.add_template(name, table)
    working = tuple(template for template in folder.templates.values() if template not in folder.switched_off)
    return Loaded(Registry(working, settings.language, folder.switched_off, settings.logo), tuple(folder.faults))


def _reminder_sentences(kind: Kind) -> list[str]:
    return [f"reminder.{part}" for part in vars(Reminder())] if KINDS[kind].outcomes else []


@dataclass
class _Folder:
    settings: LetterSettings
    objections: Objections
    tries_every_sentence: bool
    faults: list[str] = field(default_factory=list)
    sentences: dict[str, dict[str, str]] = field(default_factory=dict)  # By language.
    kinds: dict[str, tuple[Kind, OwnKind]] = field(default_factory=dict)  # By name, each with the kind that it is like.
    templates: dict[str, Template] = field(default_factory=dict)  # By file.
    switched_off: dict[Template, str] = field(default_factory=dict)

    def parsed(self, files: Mapping[str, str]) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, text in files.items():
            try:
                yield name, tomllib.loads(text)
            except tomllib.TOMLDecodeError as error:
                self._note(name, [f"not valid TOML: {error}"])

    def add_phrasebook(self, name: str, language: str, table: dict[str, Any]) -> None:
        for key, sentence in flattened(table).items():
            faults = list(phrasebook_file.faults_of_sentence(key, sentence)) or [
                f"{key}: the guard would block this sentence: {objection}"
                for objection in self.objections(phrasebook_file.without_placeholders(sentence))
            ]
            if not self._note(name, faults):
                self.sentences.setdefault(language, {})[key] = sentence.strip()

    def add_kinds(self, name: str, file: dict[str, Any]) -> None:
        for kind, given in own_kinds.tables_in(file):
            try:
                table = own_kinds.KindTable.model_validate(given)
            except ValidationError as error:
                self._note(f"{name}: {kind}", [problems_in(error)])
            else:
                if not self._note(f"{name}: {kind}", own_kinds.faults_of_kind(kind, table)):
                    self.kinds[kind] = table.like, table.own_kind(kind)

    def add_template(self, name: str, table: dict[str, Any]) -> None:
        kind, own_kind = self.kinds.get(str(table.get("kind")), (table.get("kind"), None))
        if isinstance(kind, str) and kind not in set(Kind):
            self._note(name, [f"the kind {kind} is neither a sound one of kinds.toml nor one of {', '.join(Kind)}"])
            return
        try:
            file = TemplateFile.model_validate(table | ({"kind": kind} if own_kind else {}))
        except ValidationError as error:
            self._note(name, [problems_in(error)])
            return
        is_malformed = self._note(name, template_file.faults_of_form(file))
        if self._note(name, template_file.faults_of_text(file)):
            return
        if self._note(name, self._untranslated(file, table.get("correction", {}))):
            return
        template = self._completed(file, own_kind, table.get("correction", {}))
        faults = [*template_file.faults_of_blanks(template, self.settings.omits), *self._clashes(template)]
        if self._note(name, faults or self._blocked(template)) or is_malformed:
            return
        self.templates[name] = template
        if why := template_file.second_money_blank(template):
            self.switched_off[template] = f"{name}: {why}."

    def _note(self, name: str, faults: Iterable[str]) -> bool:
        """Whether there were any."""
        found = [f"{name}: {fault}" for fault in dict.fromkeys(faults)]
        self.faults += found
        return bool(found)

    def _all_sentences(self, language: str) -> dict[str, str]:
        return {**bundled_sentences(language), **self.sentences.get(language, {})}

    def _untranslated(self, file: TemplateFile, correction: dict[str, str]) -> Iterator[str]:
        needed = [*phrasebook_file.used_by(file.template(), bundled_sentences(ENGLISH))]
        needed += [f"correction.{part}" for part in vars(Correction()) if part not in correction]
        needed += _reminder_sentences(file.kind)
        if BlankType.RETURNED_MONEY in file.blanks.values():
            needed.append(f"returned_money.{self.settings.returned_money}")
        if lacking := [name for name in needed if name not in self._all_sentences(file.language)]:
            more = f" and {len(lacking) - _MOST_NAMED} more" if len(lacking) > _MOST_NAMED else ""
            yield (
                f"it would be half translated, as phrasebook.{file.language}.toml lacks "
                f"{', '.join(lacking[:_MOST_NAMED])}{more}. `noticedesk templates phrasebook` prints them all"
            )

    def _completed(self, file: TemplateFile, own_kind: OwnKind | None, correction: dict[str, str]) -> Template:
        template, sentences = file.template(own_kind), self._all_sentences(file.language)
        fee, logo = self.settings.return_fee, self.settings.logo
        footer = self.settings.footers.get(file.language, self.settings.footer)
        settings = {
            BlankType.FEE: fee.written() if fee else None,
            BlankType.RETURNED_MONEY: sentences.get(f"returned_money.{self.settings.returned_money}"),
        }
        words = {part: correction.get(part) or sentences[f"correction.{part}"] for part in vars(Correction())}
        own = phrasebook_file.used_by(template, self.sentences.get(file.language, {}))
        own |= {name: text for name, text in self.sentences.get(file.language, {}).items() if name.startswith("group.")}
        return replace(
            template,
            correction=Correction(**words),
            reminder=Reminder(*(sentences[name] for name in _reminder_sentences(file.kind))),
            letterhead=Letterhead(footer, logo.digest if logo else "") if footer or logo else None,
            phrasebook=Phrasebook(file.language, own),
            settings={blank: text for blank, text in settings.items() if text and blank in file.blanks.values()},
        )

    def _clashes(self, template: Template) -> Iterator[str]:
        if template.own_kind and template.id in set(Kind):
            yield "its id is the name of a built-in kind"
        for name, other in self.templates.items():
            is_alike = (other.kind_name, other.language) == (template.kind_name, template.language)
            if other.id == template.id:
                yield f"{name} has the same id"
            elif is_alike and other.when.ties_with(template.when):
                yield f"it ties with {name}: both would apply to one notice. Give one of them a narrower `when`"

    def _blocked(self, template: Template) -> Iterator[str]:
        platform = self.settings.platform
        if not self.tries_every_sentence and template.language != self.settings.language:
            return
        trials = trial_values(template) if self.tries_every_sentence else [sample_values(template)]
        drafts = (render(template, values, platform, NO_LAST4) for values in trials)
        found = [objection for draft in drafts for objection in self.objections(draft)]
        yield from (f"the guard would block this letter: {objection}" for objection in found)
        if self.tries_every_sentence:
            correction = render(template.as_correction(), sample_values(template), platform)
            new = (objection for objection in self.objections(correction) if objection not in found)
            yield from (f"the guard would block this letter as a correction: {objection}" for objection in new)
