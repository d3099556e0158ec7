"""An item's skeleton: its lines, with whatever varies from one notice to the next taken out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import regex

from noticedesk.core.extraction.answer import Question
from noticedesk.core.extraction.names import party_label, same_name
from noticedesk.core.learning.labels import Labelling, is_telling
from noticedesk.core.learning.naming import names_among
from noticedesk.core.learning.stand_ins import BLANK, blanked, fills
from noticedesk.core.learning.tokens import NAME, NUMBER, Setting, Token, tokens_of
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.tokens.amounts import amounts_in
from noticedesk.core.tokens.codes import codes_in
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, pattern, plain, plain_label

MOSTLY_ALIKE = 0.6
_NUMBER_IN_A_KEY = regex.compile(r"\b[0-9]+\b(?<!last 4)")
_MOST_NAMES = 12
_SHORT = 3  # tokens
_FIELD_CODE = regex.compile(r"(?:\D*+[0-9]){1,4}+\D*+")
_CODE_VALUE = regex.compile(r"\p{Lu}{1,3}|\S*[0-9]\S*|[B-DF-HJ-NP-TV-Z]{4,6}")
_PROSE_CODE = regex.compile(r"\p{Lu}{1,4}-?[0-9]{1,3}")


@dataclass(frozen=True, eq=False)
class Line:
    """`key` is the label; for a line with no word of its own, it is the line above."""

    cell: Cell
    key: str
    tokens: tuple[Token, ...]
    labelling: Labelling
    stand_ins: frozenset[str]

    @cached_property
    def shapes(self) -> tuple[str, ...]:
        return tuple(token.shape for token in self.tokens)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """The fixed words, with each number that may be an event's code, and each sign."""
        return tuple(filter(None, map(self.fixed, self.tokens)))

    def fixed(self, token: Token) -> str | None:
        if token.is_word:
            return blanked(token.shape, self.stand_ins)
        if token.shape == NUMBER and mentions("labels.direction", f"{self.key} {plain_label(token.span.before(20))}"):
            # A transaction code also tells checking from savings, which is of no matter.
            for side in ("credit", "debit"):
                if is_exactly(f"parties.{side}", token.span.text):
                    return side
        is_code = token.shape == NUMBER and self._may_be_code(token)
        return blanked(token.span.text.lower(), self.stand_ins) if is_code else None

    @cached_property
    def has_blanks(self) -> bool:
        return any(BLANK in word for word in self.wording)

    def may_have_been(self, other: "Line") -> bool:
        """Before it was scrubbed. There is no telling whether it was."""
        return self.has_blanks and fills(" ".join(other.wording), " ".join(self.wording))

    def has_phrase(self, tokens: Sequence[Token]) -> bool:
        """Whether the tokens hold capitalised words that are known to be no name."""
        text = self.cell.text[tokens[0].span.start : tokens[-1].span.end] if tokens else ""
        return any(phrase in text for phrase in self.labelling.phrases)

    def _may_be_code(self, token: Token) -> bool:
        text, before = token.span.text, token.span.before(30).lower()
        if self.key in self.labelling.numbers:
            return False
        if self.is_telling and len(self.tokens) <= _SHORT:
            return len(regex.findall("[0-9]", text)) <= 6
        if not _FIELD_CODE.fullmatch(text) or len(text) > 9 or ":" in text or before.endswith("#"):
            return False
        if self.key and len(self.tokens) == 1:
            return not any(mentions(f"labels.{sort}", self.key) for sort in ("identifier", "account"))
        return ends_with("variation.before_event_code", before) or _PROSE_CODE.fullmatch(text) is not None

    @cached_property
    def is_telling(self) -> bool:
        return is_telling(self.key) and NAME not in self.shapes

    @property
    def place(self) -> str:
        """What a field or a subject is known by. A sentence has no place of its own."""
        return "<subject>" if self.cell.zone is Zone.SUBJECT else self.key

    @cached_property
    def is_incidental(self) -> bool:
        """Whatever it holds, it cannot tell one sort of notice from another."""
        if not self.cell.label:
            return is_exactly("variation.courtesy", plain(self.cell.text))
        return not self.is_telling and (
            party_label(self.cell) == "staff"
            or self.key in self.labelling.reasoning
            or any(mentions(labels, self.key) for labels in ("variation.incidental_label", "labels.risk"))
            or (mentions("labels.other_amount", self.key) and bool(amounts_in(self.cell)))
        )

    @property
    def is_code(self) -> bool:
        """An abbreviation or number, of which the general vocabulary can make nothing."""
        is_known = any(is_exactly(f"parties.{side}", plain(self.cell.text)) for side in ("credit", "debit"))
        return bool(self.wording) and not is_known and _CODE_VALUE.fullmatch(self.cell.text) is not None

    @property
    def is_short_field(self) -> bool:
        is_phrase = len(self.cell.text.split()) >= _SHORT and self.cell.text[1:].islower()
        return bool(self.key) and len(self.tokens) <= _SHORT and not is_phrase

    @cached_property
    def features(self) -> frozenset[str]:
        if self.is_incidental:
            return frozenset()
        words = (*self.wording, *map(" ".join, pairwise(self.wording)))
        return frozenset(
            {f"{self.key}:{word}" for word in words if BLANK not in word} | ({self.key} if self.key else set())
        )


@dataclass(frozen=True, eq=False)
class Skeleton:
    lines: tuple[Line, ...]

    @cached_property
    def features(self) -> frozenset[str]:
        return frozenset().union(*(line.features for line in self.lines))

    @cached_property
    def alarms(self) -> frozenset[str]:
        words = (" ".join([line.key, *line.wording]) for line in self.lines)
        return frozenset(found[0] for text in words for found in pattern("variation.alarming").finditer(text))

    @cached_property
    def namesakes(self) -> dict[tuple[str, str], bool]:
        """For two fields of names, whether they name one party: that alone may say whose account it was."""
        names = {
            line.key: line.cell.text
            for line in self.lines
            if line.cell.label and NAME in line.shapes and not line.is_incidental
        }
        return {(one, other): same_name(names[one], names[other]) for one, other in combinations(sorted(names), 2)}

    def has(self, line: Line) -> bool:
        return (line.place, line.wording) in self._wordings

    @cached_property
    def _wordings(self) -> set[tuple[str, tuple[str, ...]]]:
        return {(line.place, line.wording) for line in self.lines}

    def likeness(self, other: "Skeleton") -> float:
        return overlap(self.features, other.features)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def skeleton_of(
    question: Question, labelling: Labelling, known_names: Iterable[str] = (), stand_ins: frozenset[str] = frozenset()
) -> Skeleton:
    cells = _telling_cells(question.item.all_cells)
    keys = {cell: labelling.key_of(cell, stand_ins) for cell in cells}
    named = {cell for cell in cells if keys[cell] in labelling.names}
    found = names_among((cell for cell in cells if cell in named or not is_telling(cell.key)), named, labelling.phrases)
    names = {name for name in (*found, *known_names) if not _is_the_platforms(name, question.platform)}
    setting = Setting(
        question.platform,
        tuple(sorted(names, key=lambda name: (-len(name), name))[:_MOST_NAMES]),
        question.envelope.sent_on,
        has_code=any(map(codes_in, cells)),
    )
    lines: list[Line] = []
    for cell in cells:
        key = _NUMBER_IN_A_KEY.sub("#", keys[cell])
        tokens = tokens_of(cell, setting)
        if not key and lines and _is_bare_value(tokens, lines[-1]):
            key = lines[-1].key or " ".join(lines[-1].wording)
        lines.append(Line(cell, key, tokens, labelling, stand_ins))
    return Skeleton(tuple(lines))


def _is_the_platforms(name: str, platform: str) -> bool:
    """Whether the platform stands in a field may say whose entry it was, so its name is a fixed word."""
    return same_name(name, platform) or platform.lower() in name.lower()


def _telling_cells(cells: tuple[Cell, ...]) -> list[Cell]:
    """The newest message, and the thread below it only where the payment is to be found there."""
    needs_thread = not any(amounts_in(cell) for cell in cells if cell.is_current)
    return [
        cell
        for cell in cells
        if cell.is_current
        or (cell.zone is Zone.QUOTED and needs_thread)
        or (cell.zone is Zone.ASIDE and is_telling(cell.key))
    ]


def _is_bare_value(tokens: tuple[Token, ...], above: Line) -> bool:
    """A value on the line below its label, which the reader did not know for one."""
    is_label = not above.tokens if above.key else 0 < len(above.wording) == len(above.tokens) <= _SHORT
    is_value = not any(token.is_word and token.span.text.islower() for token in tokens)
    is_status = is_telling(" ".join(above.wording)) and len(tokens) <= _SHORT
    has_gap = not all(token.is_word for token in tokens)
    return above.cell.zone is Zone.BODY and is_label and (is_status or (is_value and has_gap))
