"""The guard's own copy of a text, in which whatever reads alike is alike.

Folding changes meaning (NFKC makes $1201 of $120 with a footnote mark), so the copy is searched and never shown.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

from noticedesk.core.guard.vocabulary.characters import FILLERS, LOOKALIKES

_READ_AS = {character: plain for plain, characters in LOOKALIKES.items() for character in characters}
_UNSEEN = frozenset({"Mn", "Me", "Cf", "Cc", "Cs"})  # accents, format characters, controls, stray surrogates

_CLAUSE_MARKS = ".,;:!?"
_NOT_IN_TOKENS = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) not in _CLAUSE_MARKS)
_TO_SPACES = bytes.maketrans(_NOT_IN_TOKENS, b" " * len(_NOT_IN_TOKENS))
_TO_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_UNSPACED_SCRIPTS = "\u3040", "\u9fff"  # Chinese and Japanese, where each character counts as a word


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


def _spaced(character: str) -> str:
    if _UNSPACED_SCRIPTS[0] <= character <= _UNSPACED_SCRIPTS[1] and character.isalnum():
        return f" {character} "
    return character if character.isalnum() or character in _CLAUSE_MARKS else " "


def tokens_of(lowered: str) -> list[str]:
    """The words, and the marks that end a clause. An apostrophe splits: "payer's" is "payer", "s".

    String methods do this several times faster than a pattern would.
    """
    text = lowered.encode().translate(_TO_SPACES).decode() if lowered.isascii() else "".join(map(_spaced, lowered))
    for mark in _CLAUSE_MARKS:
        if mark in text:
            text = text.replace(mark, f" {mark} ")
    return text.split()


def words_of(folded: str) -> list[str]:
    """The lower-case words of a folded text, without its punctuation."""
    if folded.replace(" ", "").isalnum() and folded.isascii():
        return folded.lower().split()
    return [token for token in tokens_of(folded.lower()) if token not in _CLAUSE_MARKS]


def sketch(folded: str) -> str:
    """The text in lower case with each digit as 9, which is the form that a detector's cues are written in."""
    return folded.lower().encode().translate(_TO_NINES).decode()


class Folded:
    """A text, its folded copy and that copy's tokens, with the way back from each to the one before."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold(original)
        self.sketch = sketch(self.text)
        # A blank line ends a sentence. Lengths hold: the one letter that grows in lower case, İ, has been folded.
        self._lowered = self.text.lower().replace("\n\n", ".\n").replace("\n \n", ". \n")
        self.tokens = tokens_of(self._lowered)
        self.vocabulary = frozenset(self.tokens)

    @cached_property
    def _token_starts(self) -> list[int]:
        starts, position = [], 0
        for token in self.tokens:
            position = self._lowered.index(token, position)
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
