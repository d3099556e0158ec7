"""Finds risk reasoning: why a payment was doubted, who doubted it, or that the doubt was lifted."""

from collections.abc import Iterator
from itertools import pairwise

from noticedesk.core.guard.findings import Hit, Rule
from noticedesk.core.guard.folding import Folded
from noticedesk.core.guard.phrases import Phrases, Sentences, ends_sentence, word_set
from noticedesk.core.guard.vocabulary import risk_wording as wording
from noticedesk.core.guard.vocabulary.word_classes import CLASSES

_REASONING = Phrases(wording.REASONING + wording.ALARM_WORDS, CLASSES)
_WARNINGS = Phrases(wording.WARNINGS, CLASSES)
_HARMLESS = Phrases(wording.HARMLESS, CLASSES)
_HINT_GROUPS = {word: group for group, words in enumerate(wording.HINTS) for word in word_set(words)}
_HINTS = frozenset(_HINT_GROUPS)
_WARNING_WORDS = word_set(wording.ALARM_WORDS.replace("|", " ") + wording.WARNING_WORDS) | _HINTS
_PAYER_SUBJECTS = word_set(wording.PAYER_SUBJECTS)
_SAID_OF_PAYERS = word_set(wording.SAID_OF_PAYERS)
_CASE_WORDS = word_set(wording.CASE_WORDS)
_NAME_WORDS = word_set(wording.NAME_WORDS)
_OFFICE_WORDS = word_set(wording.OFFICE_WORDS)


def find_risk_reasoning(folded: Folded) -> list[Hit]:
    found = {*_REASONING.find(folded), *_paired_hints(folded)}
    if not found:
        return []
    excused = {index for first, last in _HARMLESS.find(folded) for index in range(first, last + 1)}
    excused |= _in_warnings(folded)
    return [
        Hit(*folded.span(first, last), Rule.RISK_REASONING)
        for first, last in found
        if not (first in excused and last in excused) and not _is_in_business_name(folded, first, last)
    ]


def _paired_hints(folded: Folded) -> Iterator[tuple[int, int]]:
    """The stretch between two hints of different groups in one sentence."""
    present = _HINTS & folded.vocabulary
    if len(present) < 2:
        return
    sentence = Sentences(folded).of_token
    for first, last in pairwise(sorted(index for word in present for index in folded.positions[word])):
        differ = _HINT_GROUPS[folded.tokens[first]] != _HINT_GROUPS[folded.tokens[last]]
        if differ and sentence[first] == sentence[last]:
            yield first, last


def find_remarks_on_payer(folded: Folded) -> Iterator[Hit]:
    """Each sentence that opens "The payer" and says none of the things that a letter says of one."""
    for subject in _PAYER_SUBJECTS & folded.vocabulary:
        for index in folded.positions[subject]:
            if folded.token(index - 1) in ("the", "this") and ends_sentence(folded.token(index - 2)):
                end = index
                while not ends_sentence(folded.token(end)):
                    end += 1
                remark = folded.tokens[index + 1 : end]
                if remark and _SAID_OF_PAYERS.isdisjoint(remark):
                    yield Hit(*folded.span(index - 1, end - 1), Rule.RISK_REASONING)


def _in_warnings(folded: Folded) -> set[int]:
    """The tokens such as "scam" that stand in a warning about false messages."""
    alarms = [index for word in _WARNING_WORDS & folded.vocabulary for index in folded.positions[word]]
    if not alarms:
        return set()
    sentences = Sentences(folded)
    warnings = {sentences.of_token[first] for first, _ in _WARNINGS.find(folded)}
    general = {sentence for sentence in warnings if _CASE_WORDS.isdisjoint(sentences.words[sentence])}
    return {index for index in alarms if sentences.of_token[index] in general}


def _is_in_business_name(folded: Folded, first: int, last: int) -> bool:
    if _NAME_WORDS.isdisjoint(folded.tokens[first : last + 1]):
        return False
    if not all(_is_capitalised(folded, index) for index in range(first, last + 1)):
        return False
    # "Hi Velocity Auto team" greets a business; "the Risk Team" is a department.
    beside = [index for index in (first - 1, last + 1) if _is_capitalised(folded, index)]
    if any(folded.token(index) in _OFFICE_WORDS for index in beside):
        return False
    return last + 1 in beside or (first - 1 in beside and folded.token(first - 2)[0].isalnum())


def _is_capitalised(folded: Folded, index: int) -> bool:
    if not folded.token(index)[0].isalpha():
        return False
    start, end = folded.span(index, index)
    return folded.text[start:end].istitle()
