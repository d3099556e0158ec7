"""Stretches of text that could be the name of a business or a person."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from noticedesk.core.notice import Cell, Span
from noticedesk.core.vocabulary import is_exactly, mentions, pattern, plain, plain_label

PARTY_LABELS = ("merchant", "originator", "payer", "holder", "staff")

SHORTEST_CUT = 11  # letters

_ACCENT_OR_APOSTROPHE = regex.compile(r"\p{M}|['’]")
_WORD_START, _WORD_END = regex.compile(r"(?<!\w)"), regex.compile(r"(?!\w)")
_WORD = r"""(?:
      (?: St | Mt | Dr | Bros | \p{Lu} ) \. (?= [ ]\p{Lu} )
    | \p{Lu} [\p{L}\p{M}]*+ (?:
        (?: - | ['’] (?! [sS]\b | ll | ve | re | m\b | d\b )
          | (?<! \bIt | \bThat | \bHere ) ['’] (?= s [ ] \p{Lu}\p{Ll} )  # "Bixby's Repair", but not "Dana's payment"
        ) [\p{L}0-9]++ )*+ (?! [\w@] )
)"""
_CAPITALISED = regex.compile(
    rf"""(?x) (?<! [\w@/.'’$,\#-] ) (?: [0-9]{{1,3}} [ ] (?= \p{{Lu}}\w+ [ ] \p{{Lu}} ) )?
    {_WORD} (?: [ ] (?: (?: & | and | of | de | van | [0-9]{{1,3}} ) [ ] )? {_WORD} ){{0,7}}
    (?: ,? [ ] (?:Inc|INC|LLC|Ltd|Co|Corp) \b )? (?: (?<= Inc|INC|Ltd|Co|CO|Corp ) \. )?"""
)
# What follows a name in a field: an id, a mask, an address or a role.
_AFTER_NAME = regex.compile(
    r"(?<! ) *+(?:[(<\[|·•*#]|(?<= )[-–—/] |,(?! *(?i:inc|llc|ltd|co|corp|jr|sr)\b)(?= \S+ )"
    r"|(?<= )(?:\S*[0-9]{4}|\S+[_@])).*"
)


def party_label(cell: Cell) -> str | None:
    return _party_label(cell.label)


@lru_cache(maxsize=4096)
def _party_label(label: str) -> str | None:
    party = next((party for party in PARTY_LABELS if is_exactly(f"labels.{party}", plain_label(label))), None)
    parent, _, rest = label.partition(".")
    return party or (_party_label(rest) if rest and is_exactly("labels.party_of", plain_label(parent)) else None)


@lru_cache(maxsize=8192)
def names_in(cell: Cell) -> tuple[Span, ...]:
    if party_label(cell):
        name = _AFTER_NAME.sub("", cell.text[:200])
        return (Span(cell, 0, len(name)),) if _could_be_name(name) else ()
    if mentions("labels.no_name", cell.key):
        return ()
    if cell.text.isupper() and len(cell.text.split()) > 8:
        return ()
    return tuple(span for found in _CAPITALISED.finditer(cell.text) for span in _trimmed(cell, *found.span()))


def _could_be_name(text: str) -> bool:
    return (
        regex.search(r"\p{L}{2}", text) is not None
        and not regex.search(r"[0-9]{4}|[_@$]", text)
        and len(text.split()) <= 8
        and not all(is_exactly("parties.common_noun", word) for word in plain_label(text).split())
    )


def _trimmed(cell: Cell, start: int, end: int) -> Iterator[Span]:
    """The name without capitalised ordinary words at either end. A single word is not taken for a name."""
    words = list(regex.finditer(r"\S+", cell.text, pos=start, endpos=end))
    for side in (0, -1):
        while words and (
            is_exactly("parties.not_a_name", words[side][0].lower())
            or words[side][0][0].islower()
            or words[side][0] == "&"
        ):
            words.pop(side)
    if len(words) > 1:
        yield Span(cell, words[0].start(), words[-1].end())


@lru_cache(maxsize=8192)
def bare_name(name: str) -> str:
    words = " ".join(filter(None, (word if word.isdecimal() else _plain_word(word) for word in name.split())))
    return "".join(pattern("parties.legal_form").sub("", words).split())


@lru_cache(maxsize=16_384)  # A ledger has many more names than words.
def _plain_word(word: str) -> str:
    return plain_label(_ACCENT_OR_APOSTROPHE.sub("", unicodedata.normalize("NFD", word)))


def same_name(one: str, other: str) -> bool:
    """Allows for case, accents, legal forms, and the cutting of names in ACH records."""
    return same_bare_name(bare_name(one), bare_name(other))


def same_bare_name(one: str, other: str) -> bool:
    shorter, longer = (one, other) if len(one) <= len(other) else (other, one)
    return bool(shorter) and (shorter == longer or (len(shorter) >= SHORTEST_CUT and longer.startswith(shorter)))


def name_stem(name: str) -> str:
    """A key that is equal for any two names that `same_name` matches."""
    return bare_name(name)[:SHORTEST_CUT]


def is_house_name(name: str, platform: str, sender: str | None) -> bool:
    """Whether it is the platform's name or the processor's, which every notice has and which is no party to it."""
    words = plain_label(name).split()
    domain = (sender or "").partition("@")[2].replace("-", "")
    is_processors = len(words) > 1 and ("".join(words[:2]) in domain or f".{words[0]}." in f".{domain}")
    return is_processors or words[:1] == plain_label(platform).split()[:1] or same_name(name, platform)


def is_a_business(name: str) -> bool:
    """Whether it is a name that no person would have."""
    return mentions("parties.business", plain(name)) or len(name.split()) > 2


def with_roles(text: str, roles: dict[str, str]) -> str:
    """The text with each name replaced by its role."""
    for name in sorted(roles, key=len, reverse=True):
        kept, done = [], 0
        for start, end in places_of(name, text):
            kept.append(text[done:start])
            done = end
        text = roles[name].join([*kept, text[done:]])
    return text


def places_of(name: str, text: str, ending: regex.Pattern[str] = _WORD_END) -> Iterator[tuple[int, int]]:
    """Where the name stands as whole words, in any case. A pattern for each name would take far longer to compile."""
    name, lowered = _lowered(name), _lowered(text)
    start = lowered.find(name)
    while start >= 0:
        end = _WORD_START.match(text, start) and ending.match(text, start + len(name))
        if end:
            yield start, end.end()
        start = lowered.find(name, max(start + 1, end.end() if end else 0))


@lru_cache(maxsize=1024)
def _lowered(text: str) -> str:
    return text.replace("İ", "i").lower()  # The one letter that grows in lower case, and would shift what follows.
