"""The trade's words, kept as data in the TOML files beside this module.

A list named `file.list` holds regular expressions over plain lower-case words, matched on word boundaries.
`<name>` in one stands for the list `terms.name`. The files are part of the package, read once and never written.
"""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import regex

_VERDICTS = 16_384  # kept, as several stages ask the same of a label, and most labels and lines come again
_CAMEL_HUMP = regex.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Za-z]{3})(?=4\b)")
_LABEL_ENDING = regex.compile(r"['’]s\b|\(s\)")
_LABEL_WORD = regex.compile(r"[^\W_]+|#")
_CONTRACTIONS = (
    (regex.compile(r"\bwon't\b"), "will not"),
    (regex.compile(r"\bcan(?:'t|not)\b"), "can not"),
    (regex.compile(r"n't\b"), " not"),
    (regex.compile(r"'ll\b"), " will"),
    (regex.compile(r"'ve\b"), " have"),
    (regex.compile(r"'re\b"), " are"),
    (regex.compile(r"\bi'm\b"), "i am"),
    (regex.compile(r"'d\b"), " would"),
    (regex.compile(r"(?<=\b(?:it|that|there|here|what|he|she|nothing|everything))'s\b"), " is"),
)
_JOINT = regex.compile(r"_|(?<=[a-z])[./-](?=[a-z])|[\"“”]")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def _alternatives(name: str) -> str:
    file, _, key = name.partition(".")
    source = "|".join(table(file)[key])
    return "(?:" + regex.sub(r"<(\w+)>", lambda term: _alternatives(f"terms.{term[1]}"), source) + ")"


def source_of(name: str) -> str:
    """A list as a regular expression, with boundaries that also hold where an entry starts or ends with a mark."""
    return rf"(?:(?<!\w)|(?!\w)){_alternatives(name)}(?:(?!\w)|(?<!\w))"


@cache
def pattern(name: str) -> regex.Pattern[str]:
    return regex.compile(source_of(name))


@cache
def _ending(name: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?r)(?:(?<!\w)|(?!\w)){_alternatives(name)}\s*$")


@lru_cache(maxsize=_VERDICTS)
def mentions(name: str, words: str) -> bool:
    return pattern(name).search(words) is not None


@lru_cache(maxsize=_VERDICTS)
def is_exactly(name: str, words: str) -> bool:
    return pattern(name).fullmatch(words.strip()) is not None


@lru_cache(maxsize=_VERDICTS)
def starts_with(name: str, words: str) -> bool:
    return pattern(name).match(words.lstrip()) is not None


@lru_cache(maxsize=_VERDICTS)
def ends_with(name: str, words: str) -> bool:
    return _ending(name).match(words) is not None


def start_of(name: str, words: str) -> str:
    """The phrase of the list that the words start with, if any."""
    found = pattern(name).match(words.lstrip())
    return found[0] if found else ""


def end_of(name: str, words: str) -> str:
    found = _ending(name).match(words)
    return found[0] if found else ""


@lru_cache(maxsize=_VERDICTS)
def is_made_of(words: str, *names: str) -> bool:
    """Whether nothing is left once the lists' phrases are taken out. "Branch code" has a word of a reason's label."""
    for name in names:
        words = pattern(name).sub("", words)
    return not words.strip()


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower-case words with contractions spelt out, so that one pattern serves "won't" and "WILL_NOT"."""
    words = _CAMEL_HUMP.sub(" ", text).lower().replace("’", "'")
    if "'" in words or "cannot" in words:
        for contraction, spelt in _CONTRACTIONS:
            words = contraction.sub(spelt, words)
    return " ".join(_JOINT.sub(" ", words).split())


@lru_cache(maxsize=4096)
def plain_label(label: str) -> str:
    abbreviations = table("labels")["abbreviations"]
    words = _LABEL_WORD.findall(_LABEL_ENDING.sub("", _CAMEL_HUMP.sub(" ", label).lower()))
    return " ".join(abbreviations.get(word, word) for word in words)
