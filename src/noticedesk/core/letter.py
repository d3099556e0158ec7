"""Templates, their typed blanks, and the drafts made from them."""

from collections.abc import Container, Mapping, Set
from dataclasses import dataclass, field, replace

import regex
from pydantic import ConfigDict

from noticedesk.core.catalog import FILLED_FROM, KINDS, BlankType, Field, Kind, Tier, required_fields, tier_of
from noticedesk.core.phrasebook import ENGLISH, Phrasebook, bundled_sentences
from noticedesk.core.values import ReturnCode, Value

BLANK = regex.compile(r"\{\{ ?(\w+) ?\}\}")
PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True)
class When:
    """The notices that a variant is for. With neither list, it is its kind's general template."""

    codes: tuple[str, ...] = ()
    senders: tuple[str, ...] = ()

    @property
    def rank(self) -> int:
        """A match by code beats one by sender, and both beat either."""
        return 2 * bool(self.codes) + bool(self.senders)

    @property
    def described(self) -> str:
        senders = f"from {' or '.join(self.senders)}" if self.senders else ""
        return f"{', '.join(self.codes) or 'any notice'} {senders}".strip()

    def fits(self, code: Value | None, sender: str | None) -> bool:
        return self.fits_code(code) and (not self.senders or (sender or "").lower() in self.senders)

    def fits_code(self, code: Value | None) -> bool:
        return not self.codes or (isinstance(code, ReturnCode) and code.code in self.codes)

    def ties_with(self, other: "When") -> bool:
        pairs = ((self.codes, other.codes), (self.senders, other.senders))
        return all(own == theirs or set(own) & set(theirs) for own, theirs in pairs)


@dataclass(frozen=True)
class OwnKind:
    """A desk's own. It narrows a built-in kind, whose checks all still hold, and it is always sensitive."""

    name: str
    title: str
    description: str  # When it applies, as a language model is told.
    required: tuple[Field, ...]


@dataclass(frozen=True)
class Letterhead:
    footer: str = ""
    logo_digest: str = ""


@dataclass(frozen=True)
class Correction:
    """What a letter says besides, when it corrects one that was sent. Literal text, with no blanks."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    subject: str = bundled_sentences(ENGLISH)["correction.subject"]
    paragraph: str = bundled_sentences(ENGLISH)["correction.paragraph"]


@dataclass(frozen=True)
class Reminder:
    """What a letter says besides, when it asks for something a second time. Literal text, with no blanks."""

    subject: str = bundled_sentences(ENGLISH)["reminder.subject"]
    paragraph: str = bundled_sentences(ENGLISH)["reminder.paragraph"]


@dataclass(frozen=True)
class Template:
    """A file's wording, with what the desk's phrasebook and settings give to it. A change to any is a new template."""

    id: str
    kind: Kind
    subject: str
    body: str
    blanks: Mapping[str, BlankType]
    body_without_last4: str | None = None  # For a return from a sender that gives no digits.
    correction: Correction = Correction()
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    when: When = When()
    drop_lines: bool = False
    settings: Mapping[BlankType, str] = field(default_factory=dict)  # The text of each blank that a setting fills.
    own_kind: OwnKind | None = None  # Then `kind` is the built-in one that it is like.
    letterhead: Letterhead | None = None  # None for a letter in plain text alone.
    reminder: Reminder = Reminder()

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def language(self) -> str:
        return self.phrasebook.language

    @property
    def kind_name(self) -> str:
        return self.own_kind.name if self.own_kind else self.kind

    @property
    def title(self) -> str:
        return self.own_kind.title if self.own_kind else KINDS[self.kind].title

    def tier(self, code: Value | None) -> Tier:
        return Tier.SENSITIVE if self.own_kind else tier_of(self.kind, code if isinstance(code, ReturnCode) else None)

    def parts(self) -> list[str]:
        """Each is left out whole when a blank in it has no value."""
        return [part for paragraph in self.body.split(PARAGRAPH_BREAK) for part in self._parts_of(paragraph)]

    def paragraphs(self, filled: Set[str]) -> list[str]:
        """Those of the body, as they are left when only these blanks have values."""
        paragraphs = []
        for parts in map(self._parts_of, self.body.split(PARAGRAPH_BREAK)):
            kept = [part for part in parts if filled >= set(BLANK.findall(part))]
            if kept == parts or any(kept):
                paragraphs.append("\n".join(kept))
        return paragraphs

    def _parts_of(self, paragraph: str) -> list[str]:
        """A line with no blank introduces the others, and must not be left behind alone."""
        lines = paragraph.split("\n")
        return lines if self.drop_lines and all(BLANK.search(line) for line in lines if line) else [paragraph]

    def as_correction(self) -> "Template":
        return self._prefaced(self.correction)

    def as_reminder(self) -> "Template":
        """A desk's own letter may be worded as one already."""
        is_one = self.subject.casefold().startswith(self.reminder.subject.casefold().rstrip(":"))
        return self if is_one else self._prefaced(self.reminder)

    def _prefaced(self, words: Correction | Reminder) -> "Template":
        """With their subject before its own, and their paragraph after any salutation."""

        def prefaced(body: str) -> str:
            paragraphs = body.split(PARAGRAPH_BREAK)
            paragraphs.insert(int(self.has_salutation), words.paragraph)
            return PARAGRAPH_BREAK.join(paragraphs)

        return replace(
            self,
            subject=f"{words.subject} {self.subject}",
            body=prefaced(self.body),
            body_without_last4=self.body_without_last4 and prefaced(self.body_without_last4),
        )

    def worded_for(self, fields: Container[Field]) -> "Template":
        """With the body that is used when only these fields have values."""
        lacks_last4 = self.body_without_last4 and Field.LAST4 not in fields
        return replace(self, body=self.body_without_last4 or "") if lacks_last4 else self

    def required(self, omits: frozenset[Field]) -> tuple[Field, ...]:
        """`omits` is what the notice's sender never gives."""
        usual = required_fields(self.kind, omits if self.body_without_last4 else frozenset())
        own = self.own_kind.required if self.own_kind else ()
        return (*usual, *(name for name in own if name not in required_fields(self.kind)))

    @property
    def fields(self) -> set[Field]:
        return {FILLED_FROM[blank] for blank in self.blanks.values() if blank in FILLED_FROM}

    @property
    def stops_payouts(self) -> bool:
        return KINDS[self.kind].stops_payouts

    @property
    def has_salutation(self) -> bool:
        """Whether the body opens with a line such as "Hello,", to which a person may add a name."""
        opening = self.body.partition(PARAGRAPH_BREAK)[0]
        return opening.endswith(",") and opening[:-1].replace(" ", "").isalpha()


@dataclass(frozen=True)
class Draft:
    template: Template
    values: Mapping[Field, Value]
    platform: str
    subject: str
    body: str


def written_blanks(template: Template, values: Mapping[Field, Value], platform: str) -> dict[str, str]:
    """The text of each blank that has a value."""
    written = {name: _written(blank, template, values, platform) for name, blank in template.blanks.items()}
    return {name: text for name, text in written.items() if text is not None}


def _written(blank: BlankType, template: Template, values: Mapping[Field, Value], platform: str) -> str | None:
    if blank is BlankType.PLATFORM:
        return platform
    if blank not in FILLED_FROM:
        return template.settings.get(blank)
    if (value := values.get(FILLED_FROM[blank])) is None:
        return None
    if blank is BlankType.NEXT_STEP:
        return template.phrasebook.next_step(template.kind, values)
    return template.phrasebook.written(value)
