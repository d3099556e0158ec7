"""A line of a notice less what varies from one payment to the next: figures, dates, ids, names, the bank's reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.candidates.days import ANY_YEAR, days_in
from noticedesk.core.candidates.names import places_of
from noticedesk.core.notice import Cell
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, pattern, plain, source_of

NAME = "<name>"  # Stands for a run of capitalised words.
ANY_WORD = "?"  # Stands for a word or code that scrubbing replaced.

_LONGEST_NAME = 8  # words
_WORD = regex.compile(r"[^\W_]++(?:['’](?![sS]\b)[^\W_]++)*+|[✓✔✗✘✅❌☐☑☒●○◯]|^[+-]$")
_NOISE = regex.compile(
    r"""(?x) (?: https?:// | www\. ) \S+ | (?<!\S) [^\s@]++ @ \S+ | ['’][sS]\b | \b [xX]{2,} \b
    | \b [A-Za-z]{1,8} _ (?= \w* [0-9] | [a-z]* [A-Z]+ [a-z]+ [A-Z] ) \w{6,}"""
)
_SHORT_CODE = regex.compile(r"[A-Za-z]{0,4}[-_]?[0-9]{1,4}[A-Za-z]{0,2}")
_REASON = regex.compile(source_of("variation.reason"), regex.IGNORECASE)
_DOCUMENT = rf"(?:(?:an?|the|some|their|signed|recent|of) )*{source_of('terms.documents')}"
_DOCUMENTS = regex.compile(rf"\b{_DOCUMENT}(?:(?:,|,? and|,? or)? {_DOCUMENT})*")  # Any list is as good as another.
_BESIDE_CODE = regex.compile(
    r"""(?x) R[0-9]{2} \)? (?: [ ]?[,:/(–—-][ ]? | [ ](?=\p{Lu}) ) ["“]? (?P<title> [\p{L}'’/ -]{3,70}+ )
    | (?: ^ | ["“] ) (?P<title> [\p{L}'’/ _-]{3,70}+ ) ["”]? [ ]? [(\[] R[0-9]{2}"""
)


@dataclass(frozen=True)
class Word:
    text: str  # In lower case.
    start: int
    end: int
    may_be_a_name: bool


@dataclass(frozen=True)
class Wording:
    """A fixture's line. `label` is empty for a sentence, and `shown` is the line as a person reads it."""

    label: str
    words: tuple[str, ...] | None  # None for a field that holds a name or a value, so that only its label counts.
    shown: str = field(default="", compare=False)

    @property
    def has_words(self) -> bool:
        return not {NAME, ANY_WORD}.issuperset(self.words or ())

    @property
    def is_a_number(self) -> bool:
        return "".join(self.words or ()).isdigit()

    def fits(self, words: Sequence[Word]) -> bool:
        if self.words is None:
            return not mentions("variation.alarming", " ".join(word.text for word in words))
        if self.words and self.words[0] not in (NAME, ANY_WORD, words[0].text if words else ""):
            return False  # As most are, among a sender's sentences.
        ends = {0}
        for fixed in self.words:
            ends = {end for start in ends for end in _ends(fixed, words, start)}
            if not ends:
                return False
        return len(words) in ends


def _ends(fixed: str, words: Sequence[Word], start: int) -> Iterator[int]:
    if fixed != NAME:
        if start < len(words) and fixed in (ANY_WORD, words[start].text):
            yield start + 1
        return
    yield start
    for end, word in enumerate(words[start : start + _LONGEST_NAME], start + 1):
        if not word.may_be_a_name:
            return
        yield end


@lru_cache(maxsize=4096)
def words_of(cell: Cell) -> tuple[Word, ...]:
    text = list(cell.text)
    for start, end in _varying(cell):
        text[start:end] = " " * (end - start)
    is_code = bool(cell.label) and _SHORT_CODE.fullmatch(cell.text) is not None
    words = []
    for listed in _DOCUMENTS.finditer(cell.text):
        text[listed.start() : listed.end()] = " " * len(listed[0])
        words.append(Word("documents", *listed.span(), may_be_a_name=False))
    for found in _WORD.finditer("".join(text)):
        word = found[0].lower().replace("’", "'")
        if any(map(str.isdigit, word)):
            before = plain(cell.text[: found.start()][-30:])
            is_kept = is_code or (_SHORT_CODE.fullmatch(word) and ends_with("variation.before_event_code", before))
        else:
            is_kept = cell.text.lower() == "a" or not is_exactly("variation.incidental_word", word)
        if is_kept:
            is_name = (found[0][0].isupper() or word in ("and", "of", "de", "van")) and not is_alarming(plain(word))
            words.append(Word(word, *found.span(), is_name))
    return tuple(sorted(words, key=lambda word: word.start))


def _varying(cell: Cell) -> Iterator[tuple[int, int]]:
    spans = [figure.span for figure in amounts_in(cell) if figure.is_dollars]
    spans += (found.span for found in (*accounts_in(cell), *days_in(cell, ANY_YEAR)))
    yield from ((span.start, span.end) for span in spans)
    yield from (found.span() for sort in (_NOISE, CODE, _REASON) for found in sort.finditer(cell.text))
    for found in _BESIDE_CODE.finditer(cell.text):
        title = plain(found["title"])
        is_reason = mentions("variation.reason_word", title) and not mentions("variation.alarming", title)
        if is_reason and len(title.split()) <= 8:
            yield found.span("title")


def is_alarming(words: str) -> bool:
    """Whether plain words deny something or take it back."""
    rest = pattern("variation.harmless_denial").sub("", words)
    return mentions("variation.denial", rest) or mentions("variation.alarming", rest)


def wording_of(cell: Cell, label: str, names: Sequence[str], stand_ins: frozenset[str]) -> Wording:
    """With blanks for the fixture's `names`, and for what scrubbing made up."""
    places = [place for name in names for place in places_of(name, cell.text)]
    words, fixed = words_of(cell), []
    for word in words:
        if any(start <= word.start < end for start, end in places):
            fixed.append(NAME)
        elif is_made_up(word.text, stand_ins):
            fixed.append(NAME if word.may_be_a_name and word.text.isalpha() else ANY_WORD)
        else:
            fixed.append(word.text)
    # Scrubbing leaves a name's initials, trade and legal form.
    for at in (*range(len(words)), *reversed(range(len(words)))):
        if NAME in fixed[max(0, at - 1) : at + 2] and words[at].may_be_a_name and _goes_with_a_name(words[at].text):
            fixed[at] = NAME
    shown = cell.text
    blanks = [(word.start, word.end) for word, one in zip(words, fixed, strict=True) if one in (NAME, ANY_WORD)]
    for start, end in (*blanks, *_varying(cell)):
        shown = shown[:start] + "\0" * (end - start) + shown[end:]
    return Wording(
        label,
        tuple(one for at, one in enumerate(fixed) if one != NAME or fixed[at - 1 : at] != [NAME]),
        regex.sub(r"\0(?:[\0 &,.]*\0)?", "…", shown),
    )


def is_made_up(word: str, stand_ins: frozenset[str]) -> bool:
    """A number may have been replaced within a word, as in E4110."""
    return word in stand_ins or not stand_ins.isdisjoint(regex.findall(r"[0-9]+|\p{L}{3,}", word))


def _goes_with_a_name(word: str) -> bool:
    return len(word) == 1 or is_exactly("parties.business", word) or is_exactly("parties.legal_form", word)
