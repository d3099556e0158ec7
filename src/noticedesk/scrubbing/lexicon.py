"""What a word is, out of its context: the trade's, plain English, a person's name, or unknown."""

import unicodedata
from collections.abc import Container
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations

import regex

from noticedesk.core import vocabulary
from noticedesk.core.phrasebook import bundled_sentences


@lru_cache(maxsize=65536)
def folded(text: str) -> str:
    """Lower case, without accents, so that "Renée" and "RENEE" are one name."""
    return regex.sub(r"[\p{M}\p{Cf}]", "", unicodedata.normalize("NFKD", text).casefold())


@cache
def cues() -> frozenset[str]:
    """The words by which notices are read, so that a word added to the vocabulary is also kept in fixtures."""
    names = [file.name.removesuffix(".toml") for file in files(vocabulary).iterdir() if file.name.endswith(".toml")]
    tables = (vocabulary.table(name) for name in names if name not in ("return_codes", "replies", "references"))
    lists = [words for table in tables for key, words in table.items() if key not in ("business", "street")]
    source = regex.sub(r"\\+[a-z]", " ", str(lists).lower())  # Less the patterns' escapes.
    return frozenset(regex.findall("[a-z]{2,}", f"{source} {regex.sub('[a-z][?]', '', source)}"))


@cache
def return_code_wording() -> str:
    """All that the vocabulary says of return codes, as lower-case words with a space on each side."""
    return regex.sub("[^a-z]+", " ", str([vocabulary.table("return_codes"), bundled_sentences("en")]).lower())


@cache
def ordinary() -> frozenset[str]:
    """Words that are at home in a notice, however they are capitalised."""
    lines = files(__package__).joinpath("ordinary_words.txt").read_text(encoding="utf-8").splitlines()
    return cues() | {word for line in lines if not line.startswith("#") for word in line.split()}


@cache
def _english() -> frozenset[str]:
    from spellchecker import SpellChecker

    return frozenset(SpellChecker().word_frequency.dictionary) | ordinary()


@cache
def first_names() -> frozenset[str]:
    from faker.providers.person import en

    return frozenset(map(folded, en.Provider.first_names)) | common_first_names()


@cache
def common_first_names() -> frozenset[str]:
    from faker.providers.person import en_US

    return frozenset(map(folded, en_US.Provider.first_names))


@cache
def surnames() -> frozenset[str]:
    from faker.providers.person import en, en_US

    return frozenset(map(folded, [*en.Provider.last_names, *en_US.Provider.last_names]))


@lru_cache(maxsize=65536)
def is_english(word: str) -> bool:
    """Also in British spelling. The word list has some proper names too."""
    american = regex.sub(r"(?<=\w{3})our", "or", regex.sub(r"(?<=\w{4})is(?=e[ds]?$|ing$|ation)", "iz", word))
    return not _english().isdisjoint((word, american, regex.sub(r"^un(?=\w{5})", "", word)))


def is_inflected(word: str) -> bool:
    """Whether it has the other forms of an everyday word, which a proper name in the word list lacks."""
    has_ending = regex.search(r"\w{4}(?:ing|ory|ion|ment|able|ive)s?$", word) is not None
    forms = (word + ending for ending in ("s", "d", "ed", "ly", "er"))
    return is_english(word) and not is_personal(word) and (has_ending or not _english().isdisjoint(forms))


def is_personal(word: str) -> bool:
    return word in first_names() or word in surnames()


def is_ordinary(word: str) -> bool:
    return word in ordinary() or (word.endswith("s") and word[:-1] in ordinary() and not is_personal(word))


@lru_cache(maxsize=4096)
def is_abbreviation(word: str) -> bool:
    """Such as RSN or BENEF: short and without vowels, or the start of one of the trade's words."""
    if is_personal(word) or not word.isascii():
        return False
    is_cut = len(word) <= 6 and (not is_english(word) or len(word) <= 3) and any(c.startswith(word) for c in cues())
    lacks_vowels = regex.fullmatch("[a-z][^aeiouy]{2,4}", word) is not None and not is_english(word)
    return is_cut or lacks_vowels or len(word) <= 2


def is_run_together(word: str) -> bool:
    """Such as RETURNCODE."""
    return not is_personal(word) and any(
        word[:cut] in cues() and word[cut:] in cues() for cut in range(3, min(len(word) - 1, 15)) if len(word) > 6
    )


def allowed_words(platform: str, sender: str, used: Container[str]) -> frozenset[str]:
    """The words of the platform's name and the sender's domain, which stay. `used` are the message's own words.

    "ach@firstharbor.example" gives "harbor", but "ach@marketpay.example" does not give "mark".
    """
    labels = regex.findall("[a-z]{1,63}", sender.partition("@")[2])
    words = {*regex.findall(r"\p{L}+", folded(platform)), *labels}
    for label in labels:
        for start, end in combinations(range(len(label) + 1), 2):
            rests = filter(None, (label[:start], label[end:]))
            if end - start > 3 and all(len(rest) > 2 and (is_english(rest) or rest in used) for rest in rests):
                words.add(label[start:end])
    return frozenset(words)
