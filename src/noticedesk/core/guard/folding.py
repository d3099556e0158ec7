"""The guard's own copy of a text, in which whatever reads alike is alike.

Folding changes meaning (NFKC makes $1201 of $120 with a footnote mark), so the copy is searched and never shown.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

from noticedesk.core.guard.patterns import Pattern
from noticedesk.core.guard.vocabulary.characters import FILLERS, LOOKALIKES

_READ_AS = {character: plain for plain, characters in LOOKALIKES.items() for character in characters}
_UNSEEN = frozenset({"Mn", "Me", "Cf", "Cc", "Cs"})  # accents, format characters, controls, stray surrogates

# A word, or a mark that ends a clause. An apostrophe splits: "payer's" is "payer", "s".
_ASCII_TOKEN = Pattern(r"[a-z0-9]++ | [.,;:!?] | \n[ ]*+\n")
# Chinese and Japanese have no spaces, so each of their characters is a word.
_TOKEN = Pattern(r"[\p{Han}\p{Hiragana}\p{Katakana}] | [^\W_\p{Han}\p{Hiragana}\p{Katakana}]++ | [.,;:!?] | \n[ ]*+\n")


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in _READ_AS:
        return _READ_AS[character]
    if character == "\n":
        return character
    category = unicodedata.category(character)
    if category in _UNSEEN or character in FILLERS:
        return ""
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    if category == "Pd":
        return "-"
    if category == "Zs":
        return " "
    parts = unicodedata.normalize("NFKD", character)
    return character if parts == character else "".join(map(_fold_character, parts))


def fold(text: str) -> str:
    """Drop accents and invisible characters, and read look-alikes as ASCII. Letter case is kept."""
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    return "".join(map(_fold_character, text))


def _tokenizer(lowered: str) -> Pattern:
    return _ASCII_TOKEN if lowered.isascii() else _TOKEN


def words_of(folded: str) -> list[str]:
    """The lower-case words of a folded text, without its punctuation."""
    lowered = folded.lower()
    return [token for token in _tokenizer(lowered).findall(lowered) if token[0].isalnum()]


class Folded:
    """A text, its folded copy and that copy's tokens, with the way back from each to the one before."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold(original)
        self.lowered = self.text.lower()  # as long as `text`: the one letter that grows, a dotted I, has been folded
        self.tokens = _tokenizer(self.lowered).findall(self.lowered)
        self.vocabulary = frozenset(self.tokens)

    @cached_property
    def _token_starts(self) -> list[int]:
        starts, position = [], 0
        for token in self.tokens:
            position = self.lowered.index(token, position)
            starts.append(position)
            position += len(token)
        return starts

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Where in `tokens` each token occurs."""
        positions: dict[str, list[int]] = {}
        for index, token in enumerate(self.tokens):
            positions.setdefault(token, []).append(index)
        return positions

    @cached_property
    def _folded_ends(self) -> list[int]:
        return list(accumulate(map(len, map(_fold_character, self.original))))

    def token(self, index: int) -> str:
        """The token at an index. Beyond either end of the text there are full stops."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else "."

    def span(self, first: int, last: int) -> tuple[int, int]:
        """The span in the folded copy from one token to another, both included."""
        return self._token_starts[first], self._token_starts[last] + len(self.tokens[last])

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The span in the original that a span of the folded copy came from, with its last letter's accents."""
        if self.text is self.original:
            return start, end
        ends = self._folded_ends
        return bisect_right(ends, start), bisect_right(ends, ends[bisect_left(ends, end)])

    def as_written(self, start: int, end: int) -> str:
        start, end = self.original_span(start, end)
        return self.original[start:end]

    def gap_before(self, index: int) -> str:
        """What stands between a token and the one before it: spaces, dashes, quotes or brackets."""
        return self.text[self.span(index - 1, index - 1)[1] if index else 0 : self._token_starts[index]]
