"""A desk's own fixtures, each of which speaks only for mail from its own sender address."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from noticedesk.core.extraction.advice import Advice
from noticedesk.core.extraction.answer import Question
from noticedesk.core.fixture import Fixture
from noticedesk.core.learning.example import choices_read
from noticedesk.core.learning.precedent import Likeness, Precedent
from noticedesk.core.learning.sender import Sender, sender_of
from noticedesk.core.learning.skeleton import MOSTLY_ALIKE, skeleton_of
from noticedesk.core.policy import RETURNS, Kind

_NEAREST = 8  # How many examples are compared line by line.
_SAME_LAYOUT = 0.3
_MOST_CELLS = 300  # Comparing takes time by the square of the lines, and no layout of one payment has so many.
_ANY_ANSWER = frozenset({*Kind, None})
_DISPUTED = Advice(is_disputed=True)


@dataclass(frozen=True)
class Casebook:
    fixtures: Sequence[Fixture] = ()
    _senders: dict[tuple[str | None, str], Sender] = field(default_factory=dict, init=False, compare=False)

    def without(self, fixture: Fixture) -> "Casebook":
        return Casebook([other for other in self.fixtures if other.message != fixture.message])

    def knows(self, address: str | None) -> bool:
        return address is not None and any(fixture.sender == address for fixture in self.fixtures)

    def advice(self, question: Question) -> Advice:
        sender = self._sender(question.envelope.sender, question.platform)
        if not sender.examples or len(question.item.all_cells) > _MOST_CELLS:
            return Advice()
        skeleton = skeleton_of(question, sender.labelling)
        likeness = {example: skeleton.likeness(example.skeleton) for example in sender.examples}
        nearest = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_NEAREST]
        precedents = [
            Precedent(question, skeleton, example, sender) for example in nearest if likeness[example] >= _SAME_LAYOUT
        ]
        if not precedents:
            return Advice(labels=sender.value_labels, has_drifted=True)
        labels = frozenset() if precedents[0].comparison.is_alarming else sender.value_labels
        is_like_a_notice = nearest[0].kind is not None and likeness[nearest[0]] >= MOSTLY_ALIKE
        return replace(_advice_from(precedents), labels=labels, is_like_a_notice=is_like_a_notice)

    def _sender(self, address: str | None, platform: str) -> Sender:
        if (address, platform) not in self._senders:
            own = [fixture for fixture in self.fixtures if fixture.sender == address]
            self._senders[address, platform] = sender_of(own, platform)
        return self._senders[address, platform]


def _advice_from(precedents: list[Precedent]) -> Advice:
    """`precedents` come nearest first."""
    best = max(one.likeness for one in precedents)
    alike = [one for one in precedents if one.likeness is best and best]
    if unopposed := [one for one in alike if not one.veto]:
        if len({one.example.choice for one in unopposed}) == 1:
            return _following(unopposed[0])
        # Fixtures that cannot be told apart, as when scrubbing took their codes, leave it to the general rules.
        needs_no_help = all(one.example.kind and not one.is_misread for one in unopposed)
        return _values_from(*unopposed) if needs_no_help else _DISPUTED
    if misread := next((one for one in alike if one.is_misread), None):
        return _overruling(misread)
    nearest = precedents[0]
    is_contradicted = any(one.contradicts_its_status for one in (*alike, nearest))
    if is_contradicted or nearest.has_unseen_status or any(map(_is_misread_alike, precedents)):
        return _DISPUTED
    return Advice() if nearest.is_grave else _values_from(*(one for one in precedents if not one.is_grave))


def _overruling(precedent: Precedent) -> Advice:
    """The second reading takes the fixture itself for another letter. The model has the casting vote.

    A processor may have its own word for whose payment it was, so there it is enough that the model does not side
    with the reading. How a review ended is too grave for that.
    """
    veto, kind = precedent.veto, precedent.example.kind
    if veto is None or veto.objection or not veto.kinds:
        return _DISPUTED
    if veto.kinds <= RETURNS and kind in RETURNS and precedent.likeness > Likeness.BY_SUBJECT:
        return replace(_following(precedent), rivals=veto.kinds)
    if precedent.likeness is Likeness.SAME:
        return replace(_following(precedent), rivals=_ANY_ANSWER - precedent.example.kinds)
    return _DISPUTED


def _is_misread_alike(precedent: Precedent) -> bool:
    """The second reading takes the item for what it wrongly takes a like fixture for, so it is no witness here."""
    example = precedent.example
    is_alike = precedent.skeleton.likeness(example.skeleton) >= MOSTLY_ALIKE
    return is_alike and example.is_misread_as(choices_read(precedent.question))


def _following(precedent: Precedent) -> Advice:
    example = precedent.example
    rivals = _ANY_ANSWER - example.kinds if precedent.likeness is Likeness.BY_SUBJECT else frozenset()
    return replace(
        _values_from(precedent),
        choice=example.choice,
        rivals=rivals,
        told_from=precedent.told_from,
        familiar=precedent.familiar,
    )


def _values_from(*precedents: Precedent) -> Advice:
    """The nearest has the last word."""
    values = {
        (kind, name): found
        for one in reversed(precedents)
        for name, found in one.example.values_in(one.question, one.comparison, one.familiar)
        for kind in one.example.kinds
    }
    return Advice(values=values, merchant=precedents[0].example.merchant_in(precedents[0].comparison))
