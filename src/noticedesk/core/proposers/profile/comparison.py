"""A payment beside one of its sender's examples: what they share, and whether the rest could change the letter."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from noticedesk.core.catalog import CREDITS, Kind
from noticedesk.core.notice import Cell, Item
from noticedesk.core.proposers.profile.examples import Example
from noticedesk.core.proposers.profile.lines import SUBJECT, is_incidental, known_label, lines_of, repeats_a_name
from noticedesk.core.proposers.profile.sender import SenderProfile
from noticedesk.core.proposers.profile.wording import Wording, is_alarming, words_of
from noticedesk.core.vocabulary import plain

SAME_SENDER, SAME_LAYOUT = 0.3, 0.6  # Of `Comparison.likeness`.

_MOST_SENTENCES = 2  # That a layout changes from one letter to another.
_LONGEST_CODE = 5  # words; a longer value is a sentence that happens to have a label


@dataclass(frozen=True)
class Payment:
    """An item as a profile reads it."""

    item: Item
    profile: SenderProfile

    @cached_property
    def wordings(self) -> Mapping[Cell, frozenset[Wording]]:
        """For each line, the fixtures' lines that it repeats."""
        return {cell: self.profile.wordings_of(cell) for cell in lines_of(self.item)}

    @cached_property
    def labels(self) -> Mapping[Cell, str]:
        return {cell: known_label(cell, self.profile.by_label) for cell in self.wordings}

    @cached_property
    def repeated(self) -> frozenset[Wording]:
        return frozenset().union(*self.wordings.values())

    @cached_property
    def telling(self) -> list[Cell]:
        return [cell for cell in self.wordings if not is_incidental(cell)]

    @cached_property
    def unknown(self) -> list[Cell]:
        return [cell for cell in self.telling if not self.wordings[cell]]

    @cached_property
    def alarming(self) -> list[Cell]:
        """Its own lines that no fixture has, and that deny something or take it back."""
        own = (cell for cell in self.unknown if cell in self.item.cells)
        return [cell for cell in own if is_alarming(plain(" ".join([cell.key, *(one.text for one in words_of(cell))])))]

    @cached_property
    def repeats_a_name(self) -> bool:
        return repeats_a_name(self.item)


@dataclass(frozen=True)
class Comparison:
    payment: Payment
    example: Example

    @cached_property
    def likeness(self) -> float:
        """The share of the example's labels and sentences that the payment has too. Of a row, only its columns."""
        labels = set(self.payment.labels.values()) - {"", SUBJECT}
        if self.example.columns or self.payment.item.is_row:
            own = {self.payment.labels.get(cell) for cell in self.payment.item.cells} & labels
            columns = set(self.example.columns or (one.label for one in self.example.wordings)) - {"", SUBJECT}
            return len(own & columns) / max(1, len(own), len(columns))
        shared = sum(one.label in labels or one in self.payment.repeated for one in self.example.wordings)
        return shared / max(1, len(self.example.wordings))

    @cached_property
    def _new_for_this_answer(self) -> list[Cell]:
        """The payment's lines that have never come with the example's answer."""
        meanings, choice = self.payment.profile.meanings, self.example.choice
        wordings = self.payment.wordings
        return [cell for cell in self.payment.telling if not any(choice in meanings[one] for one in wordings[cell])]

    @cached_property
    def changed(self) -> list[Cell]:
        """Fields of the example's that hold another code."""
        labels = {one.label for one in self.example.telling} - {"", SUBJECT}
        fields = (cell for cell in self._new_for_this_answer if self.payment.labels[cell] in labels)
        return [cell for cell in fields if cell in self.payment.item.cells and len(words_of(cell)) <= _LONGEST_CODE]

    @cached_property
    def added(self) -> list[Cell]:
        """Other lines that no fixture has."""
        return [cell for cell in self.payment.unknown if cell not in self.changed]

    @cached_property
    def borrowed(self) -> list[Cell]:
        """Other lines that have come only with other answers."""
        return [cell for cell in self._new_for_this_answer if cell not in self.changed and cell not in self.added]

    @cached_property
    def cues(self) -> frozenset[Wording]:
        """The example's lines that have come with no other answer."""
        return frozenset(one for one in self.example.telling if len(self.payment.profile.meanings[one]) == 1)

    @cached_property
    def missing(self) -> frozenset[Wording]:
        """The cues that the payment lacks, but for a field that it has with another value."""
        labels = set(self.payment.labels.values()) - {""}
        return frozenset(one for one in self.cues - self.payment.repeated if one.label not in labels)

    @cached_property
    def statuses(self) -> list[Wording]:
        """The codes that the two share and that settle the letter."""
        shared = self.example.codes & self.payment.repeated
        return [code for code in shared if self.payment.profile.settles(code, self.example.choice)]

    @cached_property
    def doubtful(self) -> list[Cell]:
        """The changed fields that could change the letter."""
        return [cell for cell in self.changed if not self._is_noise(self.payment.labels[cell])]

    def _is_noise(self, label: str) -> bool:
        """Beside a status, a field is ignored if only one fixture has it, or if it varies while the answer does not."""
        profile = self.payment.profile
        if profile.is_named_status(label):
            return False
        if self.statuses and sum(label in {one.label for one in other.wordings} for other in profile.examples) == 1:
            return True
        if any(profile.is_named_status(code.label) for code in self.statuses):
            return len(profile.by_label[label]) > 1
        is_a_score = all(one.is_a_number for one in profile.by_label[label]) and bool(profile.status_labels)
        has_a_cue = is_a_score or bool(self.statuses) or (not self.missing and any(not one.label for one in self.cues))
        return has_a_cue and len(profile.by_label[label]) > 1 and label not in profile.status_labels

    @cached_property
    def has_other_holder(self) -> bool:
        """One of the two names a party twice, as when the merchant holds the account, and the other does not."""
        # A payout and a refund are both money going out, and may share a code.
        needs_its_holder = not self.statuses or self.example.choice in CREDITS
        return needs_its_holder and self.payment.repeats_a_name != self.example.repeats_a_name

    @cached_property
    def agrees(self) -> bool:
        """Nothing in the payment's fields speaks against the example's answer."""
        return not (self.doubtful or self.payment.alarming or self.has_other_holder)

    @cached_property
    def is_reworded(self) -> bool:
        """Whether a sentence that set the example apart has been replaced by another."""
        return any(one.has_words for one in self.missing) and bool(self.added or self.borrowed)

    @property
    def is_written_afresh(self) -> bool:
        """Whether so many sentences differ that the notice is free prose, about which the fixtures say nothing."""
        return sum(one.has_words and not one.label for one in self.missing) > _MOST_SENTENCES

    @cached_property
    def keeps_a_cue(self) -> bool:
        """Whether the payment has most of the words that tell the example from like ones with other answers."""
        kept, lost = (
            sum(len(one.words or ()) for one in some) for some in (self.cues & self.payment.repeated, self.missing)
        )
        return bool(self._rivals) and kept > 2 * lost

    @cached_property
    def _rivals(self) -> list[Example]:
        others = (one for one in self.payment.profile.examples if one.choice != self.example.choice)
        return [one for one in others if Comparison(self.payment, one).likeness >= SAME_LAYOUT]

    @cached_property
    def follows(self) -> bool:
        """Whether the example's answer applies: the payment has its status, or all its cues and no unknown line."""
        if not self.agrees:
            return False
        profile = self.payment.profile
        if self.statuses and (not self.is_reworded or any(profile.is_named_status(one.label) for one in self.statuses)):
            return True
        has_other_subject = any(self.payment.labels[cell] == SUBJECT for cell in self.borrowed)
        has_a_cue = any(one.has_words for one in self.cues & self.payment.repeated)
        is_whole = has_a_cue and not (self.missing or self.added or has_other_subject)
        return is_whole and self._survives_scrubbing and not self._has_a_twin

    @property
    def _has_a_twin(self) -> bool:
        """Whether an example with another answer fits too, and has no words of its own to tell the two apart.

        An opened review is no twin of a request for documents, which may be the same notice with a line added.
        """
        rivals = (
            one for one in self._rivals if (one.choice, self.example.choice) != (Kind.OPENED, Kind.DOCUMENTS_REQUESTED)
        )
        twins = (Comparison(self.payment, one) for one in rivals)
        return any(one.agrees and not one.missing and not any(cue.has_words for cue in one.cues) for one in twins)

    @property
    def _survives_scrubbing(self) -> bool:
        """Where scrubbing took a code, only another example can show that the words which are left tell the letter."""
        if not self.example.has_scrubbed_code:
            return True
        labels = {one.label for one in self.cues if one.has_words}
        theirs = (one for rival in self._rivals for one in rival.telling - self.example.telling)
        return any(one.label in labels and one.has_words for one in theirs)
