"""All of one sender's examples, and what they show about the lines that tell its notices apart."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from noticedesk.core.fixture import Fixture
from noticedesk.core.learning.example import Choice, Example, examples_in
from noticedesk.core.learning.labels import Labelling, is_telling, labelling_of
from noticedesk.core.learning.skeleton import Line
from noticedesk.core.learning.stand_ins import BLANK
from noticedesk.core.policy import RETURNS, REVIEWS, Field, Kind

_Wording = tuple[str, ...]
# A deadline or a payer may rightly be all that one of these has over the other.
_ONE_FIELD_APART = (
    {Kind.OPENED, Kind.DOCUMENTS_REQUESTED},
    {Kind.PAYOUT, Kind.CUSTOMER_PAYMENT},
    {Kind.MERCHANT_DEBIT, Kind.CUSTOMER_PAYMENT},
)


@dataclass(frozen=True)
class Sender:
    examples: Sequence[Example]
    labelling: Labelling

    @cached_property
    def value_labels(self) -> frozenset[tuple[Field, str]]:
        return frozenset(
            (name, place.token.span.cell.key)
            for example in self.examples
            for name, places in example.places.items()
            for place in places
            if place.token.span.cell.label
        )

    @cached_property
    def _seen(self) -> dict[str, dict[_Wording, list[Choice]]]:
        """For each place, the wordings that it has had, each with the answers of the examples that have it."""
        seen: dict[str, dict[_Wording, list[Choice]]] = defaultdict(lambda: defaultdict(list))
        for example in self.examples:
            for place, wording in {(line.place, line.wording) for line in example.skeleton.lines}:
                seen[place][wording].append(example.choice)
        return seen

    @cached_property
    def is_told_in_words(self) -> bool:
        """Whether the second reading gets each of the letters right by itself."""
        return all(example.read_as == {example.choice} for example in self.examples if example.kind)

    def answers_with(self, line: Line) -> set[Choice]:
        return set(self._seen.get(line.place, {}).get(line.wording, ()))

    def own_features(self, example: Example) -> frozenset[str]:
        """Those that no example with another answer has."""
        return example.skeleton.features - self._features_against[example.choice]

    @cached_property
    def _features_against(self) -> dict[Choice, frozenset[str]]:
        return {
            choice: frozenset().union(*(other.skeleton.features for other in self.examples if other.choice != choice))
            for choice in {example.choice for example in self.examples}
        }

    def decides(self, line: Line) -> bool:
        """Whether the field, or the subject, has had each of its wordings with one answer only."""
        answers = [set(choices) for choices in self._seen.get(line.place, {}).values()]
        enough = 2 if line.is_telling else 3  # Two values may differ by chance.
        return bool(line.place) and all(len(some) == 1 for some in answers) and len(set().union(*answers)) >= enough

    def surely_decides(self, line: Line) -> bool:
        """It is no chance that its wordings differ, as one answer has come twice with the same."""
        return self.decides(line) and any(len(choices) > 1 for choices in self._seen[line.place].values())

    def is_indistinct(self, example: Example) -> bool:
        """Only a field that one has and the other lacks tells it from a rival, so scrubbing took what really did."""
        family = RETURNS if example.choice in RETURNS else REVIEWS
        alike = {
            other.choice
            for other in self.examples
            if other.choice in family and _are_confused(example, other) and _are_confused(other, example)
        }
        return bool(example.kind and alike) and {example.choice, *alike} not in _ONE_FIELD_APART

    def stands_out(self, line: Line) -> bool:
        """It has a word that each other wording of its place lacks, where those might only have had a word added."""
        words = {word for word in line.wording if BLANK not in word}
        return all(wording == line.wording or words - set(wording) for wording in self._seen[line.place])

    def never_varies(self, line: Line) -> bool:
        """Then it may be the very field that makes the message a notice."""
        answers = list(self._seen.get(line.place, {}).values())
        return bool(line.key) and len(answers) == 1 and len(answers[0]) > 1

    def is_noise(self, line: Line) -> bool:
        return not line.is_telling and line.key in self._noisy_labels

    @cached_property
    def _noisy_labels(self) -> set[str]:
        """They vary, have had one value both for a return and for a review, and no two answers depend on them."""
        return {
            line.key
            for line in {line.key: line for example in self.examples for line in example.skeleton.lines}.values()
            if line.key
            and len(self._seen[line.place]) > 1
            and any(map(_spans_families, self._seen[line.place].values()))
            if not any(
                _are_confused(one, other, but_for=line.key) and not _are_confused(one, other)
                for one, other in combinations(self.examples, 2)
            )
        }

    def is_optional(self, line: Line) -> bool:
        """It has come with several answers, and one of those has also come without it or is of the other family."""
        answers = self.answers_with(line)
        if line.is_telling or len(answers) < 2:
            return False
        having = [example for example in self.examples if example.skeleton.has(line)]
        lacking = [example for example in self.examples if not example.skeleton.has(line)]
        return bool(lacking) and (
            _spans_families(answers) or any(one.is_twin_of(other) for one in having for other in lacking)
        )


def sender_of(fixtures: Sequence[Fixture], platform: str) -> Sender:
    """A label that may hold names or references is taken to, unless nothing else would then tell two answers apart."""

    def read_with(labelling: Labelling) -> Sender:
        return Sender([example for one in fixtures for example in examples_in(one, platform, labelling)], labelling)

    strict = labelling_of(fixtures)
    possible = {key for key in strict.possible_names if not is_telling(key)}
    lax = replace(strict, names=strict.names | possible, numbers=strict.numbers | strict.possible_numbers)
    sender = read_with(lax)
    is_confused = lax != strict and any(_are_confused(one, other) for one, other in combinations(sender.examples, 2))
    return read_with(strict) if is_confused else sender


def _spans_families(answers: Collection[Choice]) -> bool:
    return not RETURNS.isdisjoint(answers) and not REVIEWS.isdisjoint(answers)


def _are_confused(one: Example, other: Example, *, but_for: str | None = None) -> bool:
    """They have different answers, yet agree in each field that both have."""
    shared = {line.key for line in one.skeleton.lines} & {line.key for line in other.skeleton.lines} - {but_for}
    return (
        one.choice != other.choice
        and one.skeleton.namesakes == other.skeleton.namesakes
        and all(
            other.skeleton.has(line) for line in one.skeleton.lines if line.key in shared and not line.is_incidental
        )
    )
