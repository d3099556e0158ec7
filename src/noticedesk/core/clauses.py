"""What a notice asserts, as against what it denies, supposes or recalls."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import regex

from noticedesk.core.notice import Cell
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, pattern, plain

_CLAUSE_END = regex.compile(
    r"[;:] |\s[-–—|]+\s|[—()]|,? (?:but|however|though|although)\b,? |, (?:so|and|which) (?!that|we can)"
    r"| and (?=is|has|was|we|the \w+ (?:is|has|was))"
)
_CHANGED_FROM = regex.compile(r"^[^$0-9]{1,40}(?:->|=>|→)|\((?:was|prev\w*)\b[^)]{1,40}\)")
_OLD_STATUS = regex.compile(r"\(?\b(?:was|previously):? [a-z ]{1,30}\)|\bfrom [a-z ]{1,30} (?=to\b)")
_LINK = regex.compile(r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]++@\S+")
_MODAL_WITHIN = regex.compile(r" (?:may|might|could|would) be ")  # As in "the hold may be lifted".
_REACH = 240


@dataclass(frozen=True)
class Cue:
    """A phrase of the vocabulary, with the rest of its clause."""

    before: str
    words: str
    after: str
    in_question: bool

    @property
    def clause(self) -> str:
        return f"{self.before}{self.words}{self.after}"

    @property
    def is_negated(self) -> bool:
        return ends_with("moods.negation", self.before)

    @property
    def is_denied_outright(self) -> bool:
        """As in "this is not a payout", where "we could not send the payout" is not."""
        return ends_with("moods.denial", self.before)

    @property
    def is_future(self) -> bool:
        return mentions("moods.future", self.before[-60:] + self.words)

    @property
    def is_recalled(self) -> bool:
        return ends_with("moods.past", self.before)

    @property
    def is_supposed(self) -> bool:
        """It may happen, or happens only if something else does."""
        return (
            mentions("moods.condition", self.clause if self.is_future else self.before)
            or mentions("moods.alternative", self.before)
            or ends_with("moods.modal", self.before)
            or _MODAL_WITHIN.search(self.words) is not None
        )

    @property
    def is_open(self) -> bool:
        """It has yet to be settled."""
        return (
            self.in_question
            or self.is_supposed
            or mentions("moods.awaited", self.before)
            or (self.is_future and mentions("moods.later", self.clause))
        )

    @property
    def is_asserted(self) -> bool:
        """Less than a fact: it may be a question, or still to come."""
        return not (self.is_negated or self.is_supposed or self.is_recalled)

    @property
    def is_fact(self) -> bool:
        return not (self.is_negated or self.is_open or self.is_recalled)


def cues(name: str, statement: str) -> tuple[Cue, ...]:
    """Each place where a statement has a phrase of the named list."""
    return cues_of(pattern(name), statement)


@lru_cache(maxsize=8192)
def cues_of(phrases: regex.Pattern[str], statement: str) -> tuple[Cue, ...]:
    return tuple(_cue(found, statement) for found in phrases.finditer(statement))


def _cue(found: regex.Match[str], statement: str) -> Cue:
    before = _CLAUSE_END.split(statement[max(0, found.start() - _REACH) : found.start()])[-1]
    after = _CLAUSE_END.split(statement[found.end() : found.end() + _REACH])[0]
    return Cue(before, found[0], after, statement.endswith("?"))


def says(event: str, cells: Iterable[Cell]) -> bool:
    """Whether any of the cells states the event as a fact."""
    return any(cue.is_fact for cell in cells for cue in cues(f"events.{event}", statement_of(cell)))


@lru_cache(maxsize=8192)
def statement_of(cell: Cell) -> str:
    """A cell in plain words. `docs_required=false` is "no documents required"; a replaced status is left out."""
    words = plain(_LINK.sub(" ", cell.text))
    if not cell.label:
        return words
    if mentions("labels.superseded", cell.key):
        return ""
    words = _CHANGED_FROM.sub("", words).strip()
    if is_exactly("moods.no", words.rstrip(".")):
        return f"no {cell.key}"
    if is_exactly("moods.yes", words):
        return cell.key
    if mentions("labels.status", cell.key):
        words = _OLD_STATUS.sub("", words).strip()
    return f"{cell.key}: {words}"
