"""One payment of a desk's fixture: its skeleton, its answer, and where its values stand."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import regex

from noticedesk.core.extraction.answer import Question
from noticedesk.core.extraction.gaps import is_said_to_be_missing
from noticedesk.core.extraction.names import same_name
from noticedesk.core.extraction.second_reading import second_reading
from noticedesk.core.extraction.support import not_contrary, supported
from noticedesk.core.facts import Sourced
from noticedesk.core.fixture import Fixture
from noticedesk.core.learning.differences import Comparison
from noticedesk.core.learning.labels import Labelling
from noticedesk.core.learning.naming import known_names
from noticedesk.core.learning.skeleton import MOSTLY_ALIKE, Skeleton, skeleton_of
from noticedesk.core.learning.tokens import NAME, NUMBER, Token
from noticedesk.core.notice import Cell, Span
from noticedesk.core.policy import CUSTOMER_RETURNS, Field, Kind
from noticedesk.core.reasons import Outcome, Reason
from noticedesk.core.values import Day, LastFour, Money, ReturnCode, Value
from noticedesk.core.vocabulary import mentions, plain

Choice = Kind | Reason

# The refusals that a layout can stand for. The others are about a value or the sender.
_OF_A_LAYOUT = (Reason.OUT_OF_SCOPE, Reason.NOT_A_NOTICE, Reason.UNSUPPORTED, Reason.UNSURE)
_TYPES = {Field.AMOUNT: Money, Field.LAST4: LastFour, Field.RETURN_CODE: ReturnCode, Field.RESPOND_BY: Day}
_BARE = regex.compile(r"(?:\p{L}{1,4}-?)?([0-9][0-9-]{0,20})")

# How a bare number may write a value, as only a fixture can tell.
_Form = Callable[[str], Value]
_FORMS: dict[Field, tuple[_Form, ...]] = {
    Field.AMOUNT: (lambda digits: Money(int(digits)), lambda digits: Money(int(digits) * 100)),
    Field.LAST4: (lambda digits: LastFour(digits[-4:]),),
    Field.RETURN_CODE: (lambda digits: ReturnCode(f"R{digits}"),),
}


@dataclass(frozen=True)
class Place:
    token: Token
    form: _Form | None = None

    def read(self, token: Token) -> Value | None:
        """The value of a token that stands in this place."""
        if self.form is None:
            return token.value
        with suppress(ValueError):
            # A number with more after it is one part of something else.
            if (bare := _BARE.fullmatch(token.span.text)) and not regex.match(r"[.,/ ]?[0-9]", token.span.after(2)):
                return self.form(bare[1].replace("-", ""))
        return None


@dataclass(frozen=True, eq=False)
class Example:
    """The return code alone tells the two customer returns apart, so `choice` has one kind for both."""

    question: Question
    choice: Choice
    fields: dict[Field, str]
    skeleton: Skeleton

    @property
    def kind(self) -> Kind | None:
        return self.choice if isinstance(self.choice, Kind) else None

    @property
    def kinds(self) -> frozenset[Kind]:
        return frozenset(kind for kind in Kind if _merged(kind) == self.choice)

    @cached_property
    def read_as(self) -> frozenset[Choice]:
        return choices_read(self.question)

    def is_misread_as(self, read: frozenset[Choice]) -> bool:
        """Whether the second reading makes just this of the example, and wrongly."""
        return self.kind is not None and bool(read) and self.kind not in read and read == self.read_as

    def is_twin_of(self, other: "Example") -> bool:
        """Another example with this answer, in this layout."""
        return (
            other is not self and other.choice == self.choice and other.skeleton.likeness(self.skeleton) >= MOSTLY_ALIKE
        )

    @cached_property
    def _found(self) -> dict[Field, list[Sourced]]:
        """What the general rules find of each value that the fixture gives."""
        return {name: supported(name, self.question, self.kind) for name in _TYPES if name in self.fields and self.kind}

    @cached_property
    def places(self) -> dict[Field, list[Place]]:
        return {name: self._places_of(name) for name in self._found}

    def _places_of(self, name: Field) -> list[Place]:
        places = [Place(token) for token in self._tokens if isinstance(token.value, _TYPES[name])]
        bare = [Place(token, form) for token in self._tokens if token.shape == NUMBER for form in _FORMS.get(name, ())]
        places, bare = ([at for at in some if str(at.read(at.token)) == self.fields[name]] for some in (places, bare))
        # A total or a net sum may equal the amount by chance, so what the rules accept comes first.
        accepted = {found.span for found in self._found[name]}
        if agreed := [place for place in places if place.token.span in accepted]:
            return agreed
        return [place for place in places or bare if not self._is_a_slip(name, place)]

    def _is_a_slip(self, name: Field, place: Place) -> bool:
        """An answer that points at a fee, or past a value that the rules are sure of, must fail and not be learnt."""
        span = place.token.span
        if mentions("variation.never_the_payment", span.cell.key or plain(span.before(20))):
            return True
        possible = {found.span for found in not_contrary(name, self.question, min(self.kinds))}
        return len({found.value for found in self._found[name]}) == 1 and span not in possible and not place.form

    @cached_property
    def _tokens(self) -> list[Token]:
        own = set(self.question.item.cells)
        return [token for line in self.skeleton.lines if line.cell in own for token in line.tokens]

    def compared_with(self, skeleton: Skeleton) -> Comparison:
        gaps = frozenset(place.token for places in self.places.values() for place in places)
        return Comparison(self.skeleton, skeleton, self.kind, gaps)

    def values_in(
        self, question: Question, comparison: Comparison, familiar: frozenset[Cell]
    ) -> Iterator[tuple[Field, list[Sourced]]]:
        """Each value of a like item: what stands in the fixture's places, and any rival that the rules find."""
        fresh = tuple(cell for cell in question.item.cells if cell not in familiar)
        for name, found in self._found.items():
            general = supported(name, question, min(self.kinds))
            mistaken = {entry.span for entry in found if str(entry.value) != self.fields[name]}
            needs_no_teaching = found and not mistaken and general
            if needs_no_teaching or not self.places[name] or is_said_to_be_missing(name, fresh):
                continue
            decoys = {
                other.span
                for token in self._tokens
                if token.span in mistaken
                for other in comparison.counterparts(token)
            }
            taught = [
                Sourced(value, token.span)
                for place in self.places[name]
                for token in comparison.counterparts(place.token)
                if token.span.cell in question.item.cells and (value := place.read(token))
            ]
            if taught or decoys:
                yield name, taught + [entry for entry in general if entry.span not in decoys]

    def merchant_in(self, comparison: Comparison) -> Span | None:
        name = self.fields.get(Field.MERCHANT_NAME, "")
        for old, new in comparison.pairs:
            if old and old.cell.label and same_name(old.cell.text, name) and NAME in new.shapes:
                return new.tokens[new.shapes.index(NAME)].span  # An id or an address may follow it.
        return None


def examples_in(fixture: Fixture, platform: str, labelling: Labelling) -> Iterator[Example]:
    stand_ins = frozenset(fixture.labels.stand_ins)
    for item, expected in fixture.payments:
        choice = expected.template or next((reason for reason in expected.reasons if reason in _OF_A_LAYOUT), None)
        is_unanswered = item.is_row and expected.outcome is Outcome.HELD
        if choice and not item.fault and not is_unanswered:
            question = Question(fixture.notice.envelope, item, platform, {})
            skeleton = skeleton_of(question, labelling, known_names(fixture, expected), stand_ins)
            yield Example(question, _merged(choice), expected.fields, skeleton)


def choices_read(question: Question) -> frozenset[Choice]:
    """What the second reading leaves open."""
    return frozenset(map(_merged, second_reading(question.item, question.parties, question.envelope.sent_on).kinds))


def _merged(choice: Choice) -> Choice:
    return Kind.CUSTOMER_PAYMENT if choice in CUSTOMER_RETURNS else choice
