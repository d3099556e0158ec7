"""What one sender's fixtures show, taken together."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from noticedesk.core.catalog import ACCOUNT_REVIEWS, CUSTOMER_RETURNS, DEBITS, RETURNS, Field, Kind
from noticedesk.core.fixture import Fixture
from noticedesk.core.notice import Cell
from noticedesk.core.proposal import ANY_KIND, Choice
from noticedesk.core.proposers.profile.examples import Example, examples_in
from noticedesk.core.proposers.profile.lines import SUBJECT, known_label
from noticedesk.core.proposers.profile.long_reports import distinct_rows
from noticedesk.core.proposers.profile.slots import Slot
from noticedesk.core.proposers.profile.wording import Wording, words_of

# Letters for which a sender may well use one status. A letter belongs to the first group that has it.
_ALIKE = (
    frozenset({Kind.OPENED, Kind.DOCUMENTS_REQUESTED}),
    frozenset({Kind.RELEASED, Kind.DECLINED}),
    ACCOUNT_REVIEWS,
    DEBITS,
    RETURNS,
)


@dataclass(frozen=True)
class SenderProfile:
    examples: Sequence[Example] = ()
    omits: frozenset[Field] = frozenset()  # The values that a fixture of a return leaves out.

    @classmethod
    def of(cls, fixtures: Sequence[Fixture]) -> "SenderProfile":
        omits = frozenset(name for fixture in fixtures for expected in fixture.labels.items for name in expected.omits)
        return cls([example for fixture in fixtures for example in distinct_rows(list(examples_in(fixture)))], omits)

    @cached_property
    def meanings(self) -> Mapping[Wording, set[Choice]]:
        """The answers with which each line has come."""
        meanings = defaultdict(set)
        for example in self.examples:
            for wording in example.wordings:
                meanings[wording].add(example.choice)
        return dict(meanings)

    @cached_property
    def boilerplate(self) -> frozenset[Wording]:
        """Lines that have come in two fixtures that got a letter, so they stop none."""
        fixtures = defaultdict(set)
        for example in (example for example in self.examples if isinstance(example.choice, Kind)):
            for wording in example.wordings:
                fixtures[wording].add(example.fixture)
        return frozenset(wording for wording, names in fixtures.items() if len(names) > 1 and wording.has_words)

    @cached_property
    def by_label(self) -> Mapping[str, list[Wording]]:
        wordings = defaultdict(list)
        for wording in self.meanings:
            wordings[wording.label].append(wording)
        return dict(wordings)

    def wordings_of(self, cell: Cell) -> frozenset[Wording]:
        """Those of the fixtures' lines that the cell repeats."""
        known = self.by_label.get(known_label(cell, self.by_label), ())
        return frozenset(wording for wording in known if wording.fits(words_of(cell)))

    @cached_property
    def status_labels(self) -> frozenset[str]:
        """The fields that say what happened: by their labels, or because each of their codes has had one answer."""
        named = {label for example in self.examples for label in example.status_labels}
        codes = {code for example in self.examples for code in example.codes if self._tells_answers_apart(code.label)}
        # A score differs from one fixture to the next as well, so a number counts only where no word does.
        worded = {code for code in codes if not code.is_a_number}
        return frozenset(named | {code.label for code in worded or codes})

    def _tells_answers_apart(self, label: str) -> bool:
        answers = [self.meanings[wording] for wording in self.by_label[label]]
        return label != SUBJECT and all(len(some) == 1 for some in answers) and len(set().union(*answers)) > 1

    def is_named_status(self, label: str) -> bool:
        return any(label in example.status_labels for example in self.examples)

    def settles(self, code: Wording, choice: Choice) -> bool:
        """Whether a code has come with this answer alone, and another code with the letter that is most like it."""
        alike = next((group for group in _ALIKE if choice in group), ANY_KIND)
        others = {one for wording in self.by_label[code.label] if wording != code for one in self.meanings[wording]}
        is_status = code.label in self.status_labels
        return is_status and self.meanings[code] == {choice} and not alike.isdisjoint(others - {choice})

    @cached_property
    def slots(self) -> Mapping[Slot, frozenset[Kind]]:
        """Each place of a value, with the letters for which it has always given the right one."""
        right, wrong = self._kinds_by_slot(lambda one: one.slots), self.other_slots
        slots = {slot: kinds - wrong.get(slot, frozenset()) for slot, kinds in right.items()}
        # A code is read before the letter is known.
        return {slot: RETURNS if slot.field is Field.RETURN_CODE else kinds for slot, kinds in slots.items() if kinds}

    @cached_property
    def other_slots(self) -> Mapping[Slot, frozenset[Kind]]:
        """Each place of a fee, another account or the like, with the letters beside which it has stood."""
        return self._kinds_by_slot(lambda one: one.other_slots)

    def _kinds_by_slot(self, slots_of: Callable[[Example], frozenset[Slot]]) -> dict[Slot, frozenset[Kind]]:
        kinds = defaultdict[Slot, frozenset[Kind]](frozenset)
        for example in self.examples:
            for slot in slots_of(example):
                kinds[slot] |= kinds_of(example.choice)
        return dict(kinds)


def kinds_of(choice: Choice) -> frozenset[Kind]:
    if choice in CUSTOMER_RETURNS:
        return CUSTOMER_RETURNS
    return frozenset({choice} if isinstance(choice, Kind) else ())
