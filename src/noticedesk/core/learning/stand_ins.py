"""What scrubbing made up. It may have been a name, a label or a code, and only its length is left of it."""

from collections.abc import Collection

import regex

BLANK = "?"
_PIECE = regex.compile(r"[^\W_]+")


def blanked(words: str, stand_ins: Collection[str]) -> str:
    """Lower-case words, with a blank for each character that was made up."""

    def blank(found: regex.Match[str]) -> str:
        return BLANK * len(found[0]) if found[0] in stand_ins else found[0]

    # A number may have been replaced within a word, as in E4110.
    return regex.sub("[0-9]+", blank, _PIECE.sub(blank, words)) if stand_ins else words


def fills(words: str, blanked_words: str) -> bool:
    """Whether scrubbing could have made the one of the other."""
    return len(words) == len(blanked_words) and all(
        old == new or (old == BLANK and new.isalnum()) for old, new in zip(blanked_words, words, strict=True)
    )
