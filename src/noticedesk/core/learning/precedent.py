"""Whether an item may follow one of its sender's fixtures."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from noticedesk.core.extraction.answer import Question
from noticedesk.core.extraction.second_reading import Reading, veto
from noticedesk.core.learning.differences import Comparison, Difference, Weight
from noticedesk.core.learning.example import Choice, Example, choices_read
from noticedesk.core.learning.sender import Sender
from noticedesk.core.learning.skeleton import MOSTLY_ALIKE, Line, Skeleton
from noticedesk.core.notice import Cell
from noticedesk.core.policy import RETURNS, REVIEWS, Kind

_SOMEWHAT_ALIKE = 0.2
_MOST = 0.6
_NEARLY_ALL = 0.9
_FEWEST_OF_ITS_OWN = 4


class Likeness(IntEnum):
    """How surely an item has an example's answer."""

    UNSHOWN = 0
    BY_SUBJECT = 1  # Only its subject shows it, so the model must agree.
    REWORDED = 2
    SAME = 3


@dataclass(frozen=True)
class Precedent:
    """An item beside one of its sender's examples."""

    question: Question
    skeleton: Skeleton
    example: Example
    sender: Sender

    @cached_property
    def comparison(self) -> Comparison:
        return self.example.compared_with(self.skeleton)

    @cached_property
    def differences(self) -> list[Difference]:
        """Those that neither the vocabulary nor the sender's other examples explain."""
        return [found for found in self.comparison.differences if self._counts(found) and not self._is_explained(found)]

    def _counts(self, found: Difference) -> bool:
        """What scrubbing blanked does not, in a sentence common to several answers, or where the rest of it tells."""
        old, new = found.old, found.new
        if old and new and found.weight and old.may_have_been(new):
            is_stock = found.weight is Weight.WORDING and len(self.sender.answers_with(old)) > 1
            return not (is_stock or (self.sender.decides(old) and self.sender.stands_out(old)))
        return bool(found.weight)

    @cached_property
    def _kept(self) -> list[tuple[Line, Line]]:
        return [
            (found.old, found.new)
            for found in self.comparison.differences
            if found.old and found.new and not self._counts(found)
        ]

    @property
    def familiar(self) -> frozenset[Cell]:
        return frozenset(new.cell for _, new in self._kept)

    @property
    def is_grave(self) -> bool:
        return self.comparison.is_alarming or any(found.weight is Weight.GRAVE for found in self.differences)

    @property
    def has_its_status(self) -> bool:
        """It agrees with the example in a field by which the sender's answers are told apart."""
        return any(line.key for line in self._deciding)

    @property
    def contradicts_its_status(self) -> bool:
        """Its words speak against the answer that its status has had."""
        return any(line.key and self._is_the_status(line) for line in self._deciding) and self.veto is not None

    @property
    def has_unseen_status(self) -> bool:
        """A code that no fixture has, in the field by which the sender's answers are told apart."""
        return not any(line.is_telling for line in self._deciding) and any(
            found.new and found.new.is_code and not self.sender.answers_with(found.new)
            for found in self.differences
            if found.old and found.old.key and not found.old.has_blanks and self._is_the_status(found.old)
        )

    def _is_the_status(self, line: Line) -> bool:
        """Any number may differ from one fixture to the next, so it is taken for one only where no words will do."""
        is_needed = not self._deciding and not self.sender.is_told_in_words
        return line.is_telling or self.sender.surely_decides(line) or (is_needed and self.sender.decides(line))

    def _is_explained(self, found: Difference) -> bool:
        old, new = found.old, found.new
        twins = [other.skeleton for other in self.sender.examples if self.example.is_twin_of(other)]
        if new and any(twin.has(new) for twin in twins) and not self.example.skeleton.has(new):
            return True
        if old and new:
            return self.sender.is_noise(old) and (found.weight < Weight.GRAVE or bool(self.sender.answers_with(new)))
        return any(self.sender.is_noise(line) or self.sender.is_optional(line) for line in (old, new) if line)

    @cached_property
    def likeness(self) -> Likeness:
        if self.is_grave or self.sender.is_indistinct(self.example):
            return Likeness.UNSHOWN
        if not self.differences:
            return Likeness.SAME
        if self.example.kind is None or any(map(self._may_be_another_status, self.differences)):
            return Likeness.UNSHOWN
        return self._in_other_words(self.example.kind)

    def _in_other_words(self, kind: Kind) -> Likeness:
        """Each other letter must be ruled out: by the second reading, or by a fixture that the item is unlike."""
        own, has = self.sender.own_features(self.example), self.skeleton.features
        kept = len(own & has)
        theirs = [features for features in map(self.sender.own_features, self._rivals) if features]
        leads = kept > max((2 * len(features & has) for features in theirs), default=0)
        read = choices_read(self.question)
        if any(rival.is_misread_as(read) for rival in self._rivals):
            read = frozenset()  # It is no witness here.
        if read == {kind}:
            return Likeness.REWORDED if self._deciding or (leads and kept > 1) else Likeness.UNSHOWN
        family = RETURNS - {Kind.CUSTOMER_UNAUTHORIZED} if kind in RETURNS else REVIEWS
        if not (read if kind in read else family) - {kind} <= {rival.choice for rival in self._rivals}:
            return Likeness.UNSHOWN
        # With few words of its own, the example may be only the common part of a longer rival.
        too_many = _NEARLY_ALL if kept >= _FEWEST_OF_ITS_OWN else _MOST / 2
        has_all = kept == len(own) and all(len(features & has) < too_many * len(features) for features in theirs)
        has_most = leads and kept >= max(_FEWEST_OF_ITS_OWN, _MOST * len(own))
        is_alike = self.skeleton.likeness(self.example.skeleton) >= MOSTLY_ALIKE
        if self.has_its_status or (is_alike and (has_all or has_most)):
            return Likeness.REWORDED
        return Likeness.BY_SUBJECT if self._deciding else Likeness.UNSHOWN

    @cached_property
    def _rivals(self) -> list[Example]:
        """Only a fixture in this layout shows how it would give another answer."""
        return [
            other
            for other in self.sender.examples
            if other.choice != self.example.choice and other.skeleton.likeness(self.example.skeleton) >= _SOMEWHAT_ALIKE
        ]

    @cached_property
    def _deciding(self) -> list[Line]:
        """The lines that the item shares with the example, and that alone tell the sender's answers apart."""
        return [
            old
            for old, new in self._kept
            if (old.wording == new.wording or old.may_have_been(new))
            and not old.is_incidental
            and self.sender.decides(old)
            if old.wording and (old.key or self.sender.stands_out(old))
        ]

    def _may_be_another_status(self, found: Difference) -> bool:
        old, new = found.old, found.new
        answers = self.sender.answers_with(new) if new else set()
        is_a_rivals = bool(answers) and self.example.choice not in answers
        if new and is_a_rivals and (self.sender.decides(new) or (old and not old.place and not self._deciding)):
            return True
        if found.weight is not Weight.FIELD or old is None:
            return False
        if old.has_blanks:
            return not self._deciding and choices_read(self.question) != {self.example.choice}
        if self.sender.never_varies(old) or (old.key and self.sender.surely_decides(old)):
            return True
        if self.sender.decides(old) or not old.key:
            return not self.has_its_status
        return not self._deciding and len(self.sender.answers_with(old)) > 1

    @cached_property
    def veto(self) -> Reading | None:
        """What the second reading holds against the example's answer, for this item."""
        against = _veto(self.example.choice, self.question)
        if not against or not self.is_misread:
            return against
        if against.is_torn and self.example.choice in against.kinds:
            # The fixture's answer settles what its own lines mean, so only the item's other lines can speak against it.
            return _veto(self.example.choice, _without(self.familiar, self.question))
        if against == Reading(frozenset({Kind.OPENED})) and Kind.OPENED in self.told_from:
            return None  # Every stage of a review mentions the hold.
        # Lines that have come with other answers too cannot speak against this one.
        stock = frozenset(new.cell for old, new in self._kept if len(self.sender.answers_with(old)) > 1)
        return _veto(self.example.choice, _without(stock, self.question))

    @property
    def told_from(self) -> frozenset[Choice]:
        """The answers that its status rules out."""
        return frozenset(rival.choice for rival in self._rivals if self.has_its_status)

    @cached_property
    def is_misread(self) -> bool:
        """Whether the second reading speaks against the example itself."""
        return _veto(self.example.choice, self.example.question) is not None


def _veto(choice: Choice, question: Question) -> Reading | None:
    if isinstance(choice, Kind):
        return veto(choice, question.item, question.parties, question.envelope.sent_on)
    return None


def _without(left_out: frozenset[Cell], question: Question) -> Question:
    item = question.item
    cells, context = (tuple(cell for cell in some if cell not in left_out) for some in (item.cells, item.context))
    return replace(question, item=replace(item, cells=cells, context=context))
