"""How an item differs from a fixture, and how much each difference may mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum
from functools import cached_property, lru_cache

from noticedesk.core.learning.naming import is_name_word, is_trade_word
from noticedesk.core.learning.skeleton import Line, Skeleton, overlap
from noticedesk.core.learning.tokens import ACCOUNT, AMOUNT, DAY, NAME, Token
from noticedesk.core.notice import Zone
from noticedesk.core.policy import RETURNS, Kind
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import is_exactly, mentions, pattern

_SAME_LINE = 0.5
_FEE_SIZED = 5_000  # cents


class Weight(IntEnum):
    NONE = 0  # Names, numbers, courtesies, the bank's reason.
    WORDING = 1  # Other words, of which none is known to matter.
    FIELD = 2  # Another value in a short field that may be a status.
    GRAVE = 3  # A denial, a condition, another status or sign, another holder.


@dataclass(frozen=True)
class Difference:
    """A line of the fixture and its counterpart in the item. Either may be lacking."""

    old: Line | None
    new: Line | None
    weight: Weight


@dataclass(frozen=True)
class Comparison:
    """`gaps` are the fixture's tokens that are known to be its values."""

    fixture: Skeleton
    item: Skeleton
    kind: Kind | None
    gaps: frozenset[Token]

    @cached_property
    def pairs(self) -> list[tuple[Line | None, Line]]:
        """Each line of the item with the fixture's that it is most like. Two may share one, and are then rivals."""
        pairs: list[tuple[Line | None, Line]] = []
        taken: set[Line | None] = set()
        for line in self.item.lines:
            scores = {old: score for old in self.fixture.lines if (score := _likeness(old, line)) >= _SAME_LINE}
            best = max(scores, key=lambda old: (scores[old], old not in taken), default=None)
            pairs.append((best, line))
            taken.add(best)
        return pairs

    @cached_property
    def differences(self) -> list[Difference]:
        paired = {old for old, _ in self.pairs}
        return [
            *(Difference(old, new, self._changed(old, new) if old else self._lone(new)) for old, new in self.pairs),
            *(Difference(old, None, self._lone(old)) for old in self.fixture.lines if old not in paired),
        ]

    @property
    def is_alarming(self) -> bool:
        """It has a word that may undo the rest, or names one party where the fixture names two."""
        before, now = self.fixture.namesakes, self.item.namesakes
        has_other_holder = self.kind in RETURNS and any(before[keys] != now[keys] for keys in before.keys() & now)
        return has_other_holder or not self.item.alarms <= self.fixture.alarms

    def counterparts(self, token: Token) -> list[Token]:
        """What stands in the item where the fixture has this token."""
        return [
            new.tokens[start + at - first]
            for old, new in self.pairs
            if old and token in old.tokens
            for at in [old.tokens.index(token)]
            for first, start, size in _matcher(old.shapes, new.shapes).get_matching_blocks()
            if first <= at < first + size
        ]

    def _changed(self, old: Line, new: Line) -> Weight:
        if (old.is_incidental and new.is_incidental) or old.cell.text == new.cell.text:
            return Weight.NONE
        weight = max(self._changes(old, new), default=Weight.NONE)
        return min(weight, Weight.FIELD) if old.may_have_been(new) else weight

    def _changes(self, old: Line, new: Line) -> Iterator[Weight]:
        for change, start, end, new_start, new_end in _matcher(old.shapes, new.shapes).get_opcodes():
            lost, gained = old.tokens[start:end], new.tokens[new_start:new_end]
            if change != "equal":
                yield self._replaced(old, new, lost, gained)
                continue
            for was, now in zip(lost, gained, strict=True):
                if was.shape == AMOUNT and was in self.gaps and _is_negative(was) != _is_negative(now):
                    yield Weight.FIELD
                elif was not in self.gaps and old.fixed(was) != new.fixed(now):
                    yield Weight.GRAVE if old.is_telling else Weight.FIELD

    def _replaced(self, old: Line, new: Line, lost: Sequence[Token], gained: Sequence[Token]) -> Weight:
        if (not old.is_telling and not old.has_phrase(lost) and _are_names(lost, gained)) or self._are_documents(
            old, new
        ):
            return Weight.NONE
        was, now = (list(filter(None, map(line.fixed, tokens))) for line, tokens in ((old, lost), (new, gained)))
        if not was and not now:
            return max(map(self._of_gap, (*lost, *gained)))
        if [word.removesuffix("s") for word in was] == [word.removesuffix("s") for word in now] and not old.key:
            return Weight.NONE
        if _moods(old) != _moods(new) or (old.is_telling and len(old.wording) <= 6):
            return Weight.GRAVE
        both_ask = all(mentions("terms.documents", " ".join(line.wording)) for line in (old, new))
        if self.kind is Kind.DOCUMENTS_REQUESTED and both_ask and _lists_documents(was + now):
            return Weight.NONE
        is_code = any(len(tokens) == 1 and tokens[0].span.text.isupper() for tokens in (lost, gained))
        return Weight.FIELD if old.is_short_field or (is_code and was and now) else Weight.WORDING

    def _lone(self, line: Line) -> Weight:
        """A line that only one of the two has."""
        words = " ".join(line.wording)
        is_new = line in self.item.lines
        if line.is_incidental or self._are_documents(line, line):
            return Weight.NONE
        if is_new and self.kind is Kind.OPENED and _may_ask(line):
            return Weight.GRAVE
        if not words:
            return max(map(self._of_gap, line.tokens), default=Weight.NONE)
        if line.is_telling or (is_new and "denial" in _moods(line) and _denials(self.item) > _denials(self.fixture)):
            return Weight.GRAVE
        sums = [token.value for token in line.tokens if isinstance(token.value, Money)]
        is_fee = (
            self.kind in RETURNS and mentions("variation.fee", words) and 0 < len(sums) == line.shapes.count(AMOUNT)
        )
        return Weight.NONE if is_fee and min(sum_.cents for sum_ in sums) <= _FEE_SIZED else Weight.WORDING

    def _of_gap(self, token: Token) -> Weight:
        """A value with no counterpart may be a payer, a deadline or a refund that the other notice lacks."""
        if isinstance(token.value, Money):
            matters = token.value.cents > _FEE_SIZED
        elif self.kind in RETURNS:
            matters = token.shape in (NAME, ACCOUNT)
        else:
            matters = token.shape == DAY and self.kind is Kind.OPENED
        return Weight.WORDING if matters else Weight.NONE

    def _are_documents(self, old: Line, new: Line) -> bool:
        """Each request lists its own."""
        return self.kind is Kind.DOCUMENTS_REQUESTED and all(
            mentions("terms.documents", " ".join(line.wording))
            and not _moods(line)
            and not mentions("events.request_over", " ".join([line.key, *line.wording]))
            and (mentions("labels.request", line.key) or (not line.key and line.cell.zone is Zone.BODY))
            and (line.key or len(line.tokens) <= 6)
            for line in (old, new)
        )


def _likeness(old: Line, new: Line) -> float:
    if old.key != new.key or (old.cell.zone is Zone.SUBJECT) != (new.cell.zone is Zone.SUBJECT):
        return 0
    is_same = old.shapes == new.shapes or old.may_have_been(new)
    shared = 1 if is_same else overlap(frozenset(old.shapes), frozenset(new.shapes)) * 0.99
    return shared + (bool(old.key) or old.cell.zone is Zone.SUBJECT)


@lru_cache(maxsize=1024)
def _matcher(old: tuple[str, ...], new: tuple[str, ...]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, old, new, autojunk=False)


def _are_names(lost: Sequence[Token], gained: Sequence[Token]) -> bool:
    """A name for capitalised words that were not seen to be one."""
    named, other = sorted((lost, gained), key=lambda side: any(token.shape != NAME for token in side))
    return (
        bool(named and other)
        and all(token.shape == NAME for token in named)
        and all(token.shape == NAME or is_name_word(token.span.text) for token in other)
        and not all(is_trade_word(token.span.text) for token in other)
    )


def _lists_documents(words: list[str]) -> bool:
    rest = pattern("terms.documents").sub("", " ".join(words)).split()
    return all(is_exactly("variation.of_documents", word) for word in rest)


def _moods(line: Line) -> list[str]:
    words = pattern("variation.harmless_denial").sub("", " ".join(line.wording))
    return [mood for mood in ("denial", "doubt") for _ in pattern(f"variation.{mood}").finditer(words)]


def _denials(skeleton: Skeleton) -> int:
    return sum(_moods(line).count("denial") for line in skeleton.lines if not line.is_incidental)


def _may_ask(line: Line) -> bool:
    """A request is often the notice of a hold with one more line."""
    words = " ".join([line.key, *line.wording])
    has_a_date = DAY in line.shapes and (not line.key or mentions("labels.deadline", line.key))
    return (has_a_date or mentions("events.documents_named", words)) and not _moods(line)


def _is_negative(amount: Token) -> bool:
    return any(mark in amount.span.before(1) + amount.span.text + amount.span.after(1) for mark in "-−(")
