"""Whether a text names a merchant or a payer, as people write names: in any case, shortened, or cut off."""

import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import dropwhile, pairwise
from typing import NamedTuple

import regex

from noticedesk.core.guard.phrases import word_set
from noticedesk.core.guard.vocabulary import name_words
from noticedesk.core.vocabulary import is_exactly, table

_WORD = regex.compile(r"[^\W_]+")
_SILENT = regex.compile(r"\p{M}|['’][sS]\b|['’]")


class _Word(NamedTuple):
    text: str  # In lower case.
    is_capital: bool
    is_joined: bool  # Nothing but a space, a hyphen or an ampersand parts it from the word before.


def words_of(name: str) -> list[str]:
    return [word.text for word in _words(name)]


def name_keys(name: str) -> set[str]:
    """Any text that names it has one of these among its `text_keys`."""
    return {" ".join(form[:length]) for form in _forms(name) for length in (1, 2)}


def text_keys(text: str) -> set[str]:
    """An ordinary word in lower case counts only with the next, or every "first" would find First Street Deli."""
    words = _words(text)
    single = {word.text for word in words if word.is_capital or word.text not in _ordinary()}
    return single | {f"{word.text} {after.text}" for word, after in pairwise(words) if word.text in _ordinary()}


def is_named(name: str, text: str, house_words: Collection[str] = ()) -> bool:
    """`house_words` are the platform's and the processor's, which every message has."""
    words = _words(text)
    return any(
        _is_named_at(form, words, at, house_words)
        for form in _forms(name)
        for at, word in enumerate(words)
        if word.text == form[0]
    )


def is_same_person(one: str, other: str) -> bool:
    """Allows for the order of the names, initials, a missing middle name, and the cutting of names in ACH records."""
    fewer, more = sorted((words_of(one), words_of(other)), key=len)
    return all(any(_is_short_for(word, each) or _is_short_for(each, word) for each in more) for word in fewer)


def _is_named_at(name: list[str], words: tuple[_Word, ...], at: int, house_words: Collection[str]) -> bool:
    length = 1
    while length < len(name) and at + length < len(words) and _is_short_for(words[at + length].text, name[length]):
        length += 1
    first, following = words[at], words[at + length : at + length + 1]
    if length == len(name):
        return first.is_capital or length > 1 or first.text not in _ordinary()
    if following and _goes_on_with_a_name(following[0]):
        return False  # Cedar Fork Animal Clinic is not Cedar Fork Auto Body.
    if length > 1:
        return first.is_capital or not _ordinary().issuperset(name[:length])
    if not first.is_capital or first.text in house_words or first.text in _generic() or _is_no_name(first.text):
        return False
    return first.text not in _ordinary() or (at > 0 and first.is_joined and not words[at - 1].is_capital)


def _goes_on_with_a_name(word: _Word) -> bool:
    is_prose = _is_no_name(word.text) or word.text in _common() or word.text.endswith("ed")
    return word.is_capital and word.is_joined and not is_prose


def _is_no_name(word: str) -> bool:
    return any(is_exactly(name, word) for name in ("parties.not_a_name", "corrections.after_name"))


def _is_short_for(short: str, word: str) -> bool:
    """As "so" and "plbg" are for "sound" and "plumbing". A number stands only for itself."""
    letters = iter(word)
    return short == word or (short.isalpha() and short[0] == word[0] and all(letter in letters for letter in short))


def _forms(name: str) -> list[list[str]]:
    """The Law Office of Quillfeather also goes by Quillfeather."""
    words = words_of(name)
    distinctive = list(dropwhile(_generic().__contains__, words))
    return [form for form in (words, distinctive) if form]


@lru_cache(maxsize=256)
def _words(text: str) -> tuple[_Word, ...]:
    """Without "and" and the legal forms, which writers put in or leave out at will."""
    text = _SILENT.sub("", unicodedata.normalize("NFKD", text))
    words, end = [], 0
    for found in _WORD.finditer(text):
        if (word := found[0].casefold()) not in _legal_forms():
            words.append(_Word(word, not found[0][0].islower(), text[end : found.start()] in (" ", "-", " & ")))
            end = found.end()
    return tuple(words)


@cache
def _legal_forms() -> frozenset[str]:
    return frozenset(table("parties")["legal_form"])


@cache
def _generic() -> frozenset[str]:
    return word_set(name_words.GENERIC)


@cache
def _common() -> frozenset[str]:
    return word_set(name_words.COMMON)


@cache
def _ordinary() -> frozenset[str]:
    return _generic() | _common()
