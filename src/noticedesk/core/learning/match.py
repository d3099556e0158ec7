"""Whether an item may follow one of its sender's examples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from noticedesk.core.extraction.answer import Question
from noticedesk.core.extraction.gaps import is_said_to_be_missing
from noticedesk.core.extraction.names import same_name
from noticedesk.core.extraction.second_reading import Reading, veto
from noticedesk.core.extraction.support import supported
from noticedesk.core.facts import Sourced
from noticedesk.core.learning.comparison import Comparison, Difference, Weight
from noticedesk.core.learning.example import Choice, Example, choices_read
from noticedesk.core.learning.line import Line
from noticedesk.core.learning.sender import Sender
from noticedesk.core.learning.skeleton import Skeleton
from noticedesk.core.learning.tokens import NAME
from noticedesk.core.notice import Cell, Span
from noticedesk.core.policy import RETURNS, REVIEWS, Field, Kind

_SOMEWHAT_ALIKE = 0.2
# Shares of the features that only one answer has, and how many of them are enough to go on.
_SOME, _MOST, _NEARLY_ALL = 0.3, 0.6, 0.9
_ENOUGH_FEATURES = 4


class Fit(IntEnum):
    """How surely an item has an example's answer."""

    NONE = 0
    BY_SUBJECT = 1  # Only its subject shows it, so the model must agree.
    REWORDED = 2
    SAME = 3


@dataclass(frozen=True)
class Match:
    """An item beside one of its sender's examples. In a pair of lines, `old` is the example's and `new` the item's."""

    question: Question
    skeleton: Skeleton
    example: Example
    sender: Sender

    # What differs, and what is shared.

    @cached_property
    def comparison(self) -> Comparison:
        values = frozenset(slot.token for lesson in self.example.lessons.values() for slot in lesson.slots)
        return Comparison(self.example.skeleton, self.skeleton, self.example.kind, values)

    @cached_property
    def _differences(self) -> list[Difference]:
        """Those that neither the vocabulary nor the sender's other examples explain."""
        return [found for found in self.comparison.differences if self._counts(found) and not self._is_explained(found)]

    @cached_property
    def _shared(self) -> list[tuple[Line, Line]]:
        same = (found for found in self.comparison.differences if not self._counts(found))
        return [(found.old, found.new) for found in same if found.old and found.new]

    def _counts(self, found: Difference) -> bool:
        """A word that scrubbing blanked does not, in boilerplate or where the rest of its line decides."""
        old, new = found.old, found.new
        if old and new and found.weight and old.may_have_been(new):
            is_boilerplate = found.weight is Weight.WORDING and self.sender.is_boilerplate(old)
            return not (is_boilerplate or (self.sender.decides(old) and self.sender.has_own_word(old)))
        return bool(found.weight)

    def _is_explained(self, found: Difference) -> bool:
        old, new = found.old, found.new
        variants = (other.skeleton for other in self.sender.examples if self.example.is_variant_of(other))
        if new and any(variant.has(new) for variant in variants) and not self.example.skeleton.has(new):
            return True
        if old and new:
            return self.sender.is_noise(old) and (found.weight < Weight.MEANING or bool(self.sender.answers_with(new)))
        return any(self.sender.is_noise(line) or self.sender.is_optional(line) for line in (old, new) if line)

    @property
    def familiar(self) -> frozenset[Cell]:
        return frozenset(new.cell for _, new in self._shared)

    @property
    def differs_in_meaning(self) -> bool:
        return self.comparison.is_alarming or any(found.weight is Weight.MEANING for found in self._differences)

    # The status.

    @cached_property
    def _deciding(self) -> list[Line]:
        """The shared fields, or subject, that alone tell the sender's answers apart."""
        same = (
            old for old, new in self._shared if old.wording and (old.wording == new.wording or old.may_have_been(new))
        )
        deciding = (line for line in same if not line.is_incidental and self.sender.decides(line))
        return [line for line in deciding if line.key or self.sender.has_own_word(line)]

    @property
    def _shares_its_status(self) -> bool:
        return any(line.key for line in self._deciding)

    @property
    def contradicts_its_status(self) -> bool:
        """Its words speak against the answer that its status has had."""
        return any(map(self._is_status_field, self._deciding)) and self.veto is not None

    @property
    def has_unseen_status(self) -> bool:
        """A code that no fixture has, in the field by which the sender's answers are told apart."""
        return not any(line.is_telling for line in self._deciding) and any(
            found.new and found.new.is_code and not self.sender.answers_with(found.new)
            for found in self._differences
            if found.old and not found.old.has_blanks and self._is_status_field(found.old)
        )

    def _is_status_field(self, line: Line) -> bool:
        """Any number may differ from one fixture to the next, so it is a status only where no words will do."""
        is_needed = not self._deciding and not self.sender.is_read_rightly
        is_status = line.is_telling or self.sender.surely_decides(line) or (is_needed and self.sender.decides(line))
        return bool(line.key) and is_status

    def _may_be_another_status(self, found: Difference) -> bool:
        old, new = found.old, found.new
        if new and (answers := self.sender.answers_with(new)) and self.example.choice not in answers:
            is_deciding_sentence = old and not old.place and not self._deciding
            if self.sender.decides(new) or is_deciding_sentence:
                return True
        if found.weight is not Weight.FIELD or old is None:
            return False
        if old.has_blanks:
            return not self._deciding and choices_read(self.question) != {self.example.choice}
        if self.sender.is_constant(old) or (old.key and self.sender.surely_decides(old)):
            return True
        if self.sender.decides(old) or not old.key:
            return not self._shares_its_status
        return not self._deciding and self.sender.is_boilerplate(old)

    # The fit.

    @cached_property
    def fit(self) -> Fit:
        if self.differs_in_meaning or self.sender.is_indistinct(self.example):
            return Fit.NONE
        if not self._differences:
            return Fit.SAME
        if self.example.kind is None or any(map(self._may_be_another_status, self._differences)):
            return Fit.NONE
        return self._fit_in_other_words(self.example.kind)

    def _fit_in_other_words(self, kind: Kind) -> Fit:
        """Each other letter must be ruled out: by the second reading, or by a fixture that the item is unlike."""
        own, has = self.sender.own_features(self.example), self.skeleton.features
        theirs = [features for features in map(self.sender.own_features, self._alternatives) if features]
        kept = len(own & has)
        leads = kept > 2 * max((len(features & has) for features in theirs), default=0)
        read = choices_read(self.question)
        if any(other.is_misread_as(read) for other in self._alternatives):
            read = frozenset()  # It is known to go wrong in just this way.
        if read == {kind}:
            return Fit.REWORDED if self._deciding or (leads and kept > 1) else Fit.NONE
        family = RETURNS - {Kind.CUSTOMER_UNAUTHORIZED} if kind in RETURNS else REVIEWS
        still_open = (read if kind in read else family) - {kind}
        if not still_open <= {other.choice for other in self._alternatives}:
            return Fit.NONE
        # With few words of its own, the example may be only the common part of a longer alternative.
        too_many = _NEARLY_ALL if kept >= _ENOUGH_FEATURES else _SOME
        has_all = kept == len(own) and all(len(features & has) < too_many * len(features) for features in theirs)
        has_most = leads and kept >= max(_ENOUGH_FEATURES, _MOST * len(own))
        if self._shares_its_status or (self.skeleton.is_mostly_like(self.example.skeleton) and (has_all or has_most)):
            return Fit.REWORDED
        return Fit.BY_SUBJECT if self._deciding else Fit.NONE

    @cached_property
    def _alternatives(self) -> list[Example]:
        """The examples with other answers. Only one in this layout shows how the layout would give that answer."""
        return [
            other
            for other in self.sender.examples
            if other.choice != self.example.choice and other.skeleton.likeness(self.example.skeleton) >= _SOMEWHAT_ALIKE
        ]

    @property
    def told_from(self) -> frozenset[Choice]:
        """The answers that its status rules out."""
        return frozenset(other.choice for other in self._alternatives if self._shares_its_status)

    # The second reading.

    @cached_property
    def is_misread(self) -> bool:
        """Whether the second reading speaks against the example itself."""
        return self._veto_of(self.example.question) is not None

    @property
    def is_misread_alike(self) -> bool:
        """The second reading takes the item for what it wrongly takes the example for, so it cannot be relied on."""
        is_alike = self.skeleton.is_mostly_like(self.example.skeleton)
        return is_alike and self.example.is_misread_as(choices_read(self.question))

    @cached_property
    def veto(self) -> Reading | None:
        """What the second reading holds against the example's answer, for this item."""
        against = self._veto_of(self.question)
        if not against or not self.is_misread:
            return against
        if against.is_torn and self.example.choice in against.kinds:
            # The fixture's answer settles what its own lines mean, so only the item's other lines can speak against it.
            return self._veto_of(_without(self.familiar, self.question))
        if against == Reading(frozenset({Kind.OPENED})) and Kind.OPENED in self.told_from:
            return None  # Every stage of a review mentions the hold.
        # Lines that have come with other answers too cannot speak against this one.
        boilerplate = frozenset(new.cell for old, new in self._shared if self.sender.is_boilerplate(old))
        return self._veto_of(_without(boilerplate, self.question))

    def _veto_of(self, question: Question) -> Reading | None:
        kind = self.example.kind
        return veto(kind, question.item, question.parties, question.envelope.sent_on) if kind else None

    # The values.

    def values(self) -> Iterator[tuple[Field, list[Sourced]]]:
        """Each field for which the example shows more than the general rules find."""
        fresh = _without(self.familiar, self.question).item.cells
        for name, lesson in self.example.lessons.items():
            general = supported(name, self.question, min(self.example.kinds))
            found = lesson.values_in(self.question, self.comparison, general)
            if found is not None and not is_said_to_be_missing(name, fresh):
                yield name, found

    @property
    def merchant(self) -> Span | None:
        name = self.example.fields.get(Field.MERCHANT_NAME, "")
        for old, new in self.comparison.pairs:
            if old and old.cell.label and same_name(old.cell.text, name) and NAME in new.shapes:
                return new.tokens[new.shapes.index(NAME)].span  # An id or an address may follow it.
        return None


def _without(left_out: frozenset[Cell], question: Question) -> Question:
    item = question.item
    cells, context = (tuple(cell for cell in some if cell not in left_out) for some in (item.cells, item.context))
    return replace(question, item=replace(item, cells=cells, context=context))
