"""A text cut into the tokens that are scrubbed in different ways."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import regex

from noticedesk.core.candidates.amounts import OTHER_CURRENCIES
from noticedesk.core.candidates.days import MONTH
from noticedesk.core.vocabulary import plain_label
from noticedesk.scrubbing.amount_formats import SPELT
from noticedesk.scrubbing.lexicon import folded, is_english, is_ordinary, is_personal
from noticedesk.scrubbing.view import TextContext, VisibleText

_TOKEN = regex.compile(
    rf"""(?x)
    (?(DEFINE) (?P<year> 20[2-4][0-9] ) (?P<two> [0-3]?[0-9] ) (?P<unit> USD | {OTHER_CURRENCIES} )
               (?P<end> (?! [^\W_] ) ) )
    (?P<id> \p{{AHex}}{{8}} (?: -\p{{AHex}}{{4}} ){{3}} -\p{{AHex}}{{12}} (?&end) )
    | (?P<stays> (?: (?&year) [-/.] (?&two) [-/.] (?&two)
          (?: T[0-9:]{{5,8}} (?:\.[0-9]++)? (?:Z|[-+][0-9:]{{4,5}})? )?
        | (?&year) (?:0[1-9]|1[0-2]) [0-3][0-9]
        | (?&two) [-/.] (?&two) [-/.] (?: (?&year) | [2-4][0-9] ) (?! [-.][0-9] )
        | (?: (?&two) [ -]? )? (?i: {MONTH} ) \.? (?: [\s-]{{1,2}} (?&two) (?:st|nd|rd|th)? )? ,? [\s-]{{0,2}} (?&year)
        | (?<= (?:©|\([cC]\)|(?i:copyright)) [ ]? ) (?&year)
        | [0-2]?[0-9] : [0-5][0-9] (?: :[0-5][0-9] )? (?: [ ]?[-+][01][0-9][03]0 | (?i:[ap]m) )?
        | [RC][0-9]{{2}} | [0-9]{{1,3}} (?i: st|nd|rd|th|[ap]m|d|h|bit )
        | (?i: base64 | sha256 | iso-8859-[0-9]{{1,2}} | windows-125[0-8] | [a-z_]{{0,30}}last4 )
        ) (?&end) )
    | (?P<ip_address> (?<! [0-9.] ) [0-9]{{1,3}} (?: \.[0-9]{{1,3}} ){{3}} (?&end) )
    | (?<! [0-9]\. ) (?P<amount>
          (?: [0-9]{{1,3}} (?:,[0-9]{{3}})++ | (?<= \$ ) [0-9]{{1,3}} (?:[ '’][0-9]{{3}})++ | [0-9]{{1,12}} )
          \.[0-9]{{2}}
        | (?<! [0-9], ) (?: [0-9]{{1,3}} (?:[. ][0-9]{{3}})++ | (?<! , ) [0-9]++ ) ,[0-9]{{2}} (?! [,/:-]?[0-9] | , )
        | (?<! [0-9], ) [0-9]{{1,3}} (?:,[0-9]{{3}})++ (?! [,.][0-9] )
        | (?<= (?: [$€£] | (?&unit) ) [ ]?[-−(]? ) [0-9]{{1,10}} (?! [,.][0-9] )
        | [0-9]{{1,10}} (?= [ ]? (?: (?&unit) | (?i:dollars) ) \b ) | [0-9]{{3,10}} \.[0-9]
        ) (?= (?:USD|CR|DR|DB|[CD])? (?&end) ) (?! \.[0-9] | [ ]?% )
    | (?P<spelt> {SPELT} )
    | (?P<number> (?: \( [0-9]{{3}} \) [ ]? | [0-9]{{3}} [-. ] ) [0-9]{{3}} [-. ] [0-9]{{4}} (?&end)
        | (?: [0-9]{{3,6}} [ ] ){{2,4}} [0-9]{{1,3}} (?! [.,/:-]?\w ) | [0-9]++ (?: -[0-9]++ )*+ (?&end) )
    | (?P<word> (?&unit) (?= [0-9][0-9,]*+\.[0-9] ) | \p{{L}}++ (?&end) )
    | (?P<id> [^\W_]++ )"""
)
_TAGGED_NUMBER = regex.compile(r"(?P<word>\p{L}*+)(?P<number>[0-9]++)(?P<word>\p{L}*+)")
_LABEL = regex.compile(r"""(?r)(\w(?:\w| (?! ))*)["*]{0,2} *(?:[:=\t]|\.{3,})[ "'*\[]*$""")
# Narrower than a sender's profile takes a status label to be, since a value under one of these is not scrubbed.
_OF_A_STATUS = regex.compile(
    r"\b(?:event|type|kind|category|nature|class|status|stage|phase|decision|outcome|result|disposition|verdict"
    r"|action|direction|flow|movement|position|posture|condition)(?: code)?$|\b(?:reason|response) code$"
)
_HUMP = regex.compile(r"\p{Lu}?\p{Ll}++|\p{Lu}+(?!\p{Ll})")
_LINK = regex.compile(
    r"""(?xi) \b (?: https?:// | www\. ) [^\s<>"'\])|,;]++ | (?<! [\w.+-] ) [\w.+-]++ @ [\w.-]++
    | (?<! [\w.-] ) (?: [\w-]++ \. ){1,6} (?: com|net|org|io|biz|us|example ) \b"""
)


class TokenType(StrEnum):
    AMOUNT = auto()
    SPELT = auto()  # An amount in words.
    NUMBER = auto()
    IP_ADDRESS = auto()
    ID = auto()
    WORD = auto()


@dataclass(frozen=True)
class Token:
    sort: TokenType
    start: int
    end: int
    text: str
    in_link: bool

    @cached_property
    def key(self) -> str:
        return folded(self.text)


@dataclass(frozen=True)
class Passage:
    """One text of a message. Dates, times, return codes and whatever is to be kept are no tokens."""

    text: str
    place: TextContext
    tokens: tuple[Token, ...]

    @cached_property
    def words(self) -> list[Token]:
        return [token for token in self.tokens if token.sort is TokenType.WORD]

    def before(self, token: Token) -> str:
        return self.text[max(0, token.start - 60) : token.start]

    def after(self, token: Token) -> str:
        return self.text[token.end : token.end + 60]

    def label(self, token: Token) -> str:
        """In plain words, the label of the field that starts with the token. Empty when there is none."""
        found = _LABEL.search(self.before(token))
        return plain_label(found[1]) if found else ""

    def is_status(self, token: Token) -> bool:
        """Whether it starts a field that tells what happened. There even an odd word or number may be the cue."""
        return is_of_a_status(self.label(token))


def is_of_a_status(label: str) -> bool:
    return _OF_A_STATUS.search(label) is not None


def kept_pattern(kept: Iterable[str]) -> regex.Pattern[str]:
    """Finds whole addresses and domains."""
    choices = "|".join(map(regex.escape, sorted(kept, key=len, reverse=True))) or "(*FAIL)"
    return regex.compile(rf"(?i)(?<![\w-])(?:{choices})(?![\w-])")


def passage_of(view: VisibleText, kept: regex.Pattern[str]) -> Passage:
    text = view.text
    linked = {at for link in _LINK.finditer(text) for at in range(*link.span())}
    tokens = [
        Token(sort, start, end, text[start:end], start in linked)
        for found in _TOKEN.finditer(kept.sub(lambda kept: "\0" * len(kept[0]), text))
        if not found["stays"]
        for sort, start, end in _pieces(found)
    ]
    return Passage(text, view.place, tuple(tokens))


def _pieces(found: regex.Match[str]) -> Iterator[tuple[TokenType, int, int]]:
    """`amountCents` is two words, and `XXXX1234` a word and a number."""
    sort, at = next(sort for sort in TokenType if found[sort]), found.start()
    humps = list(_HUMP.finditer(found[0])) if sort is TokenType.WORD and not _is_uncommon_english(found[0]) else []
    tagged = _TAGGED_NUMBER.fullmatch(found[0]) if sort is TokenType.ID else None
    if len(humps) > 1 and "".join(hump[0] for hump in humps) == found[0] and _are_words([hump[0] for hump in humps]):
        yield from ((sort, at + hump.start(), at + hump.end()) for hump in humps)
    elif tagged and _is_tag(tagged):
        spans = sorted((*span, sort) for sort in (TokenType.WORD, TokenType.NUMBER) for span in tagged.spans(sort))
        yield from ((sort, at + start, at + end) for start, end, sort in spans if start < end)
    else:
        yield sort, at, found.end()


def _is_uncommon_english(word: str) -> bool:
    return is_english(folded(word)) and len(word) > 2 and not is_ordinary(folded(word))


def _are_words(humps: list[str]) -> bool:
    """All of them, since a random id has humps too, and some spell a word."""
    words = list(map(folded, humps))
    return max(map(len, words)) > 3 and all(
        is_ordinary(word) or (len(word) > 3 and (is_personal(word) or is_english(word))) for word in words
    )


def _is_tag(tagged: regex.Match[str]) -> bool:
    """Whether the letters around a number are a word or a mask, and not more of an id."""
    words = [folded(word) for word in tagged.captures("word") if word]
    if len(tagged["number"]) >= 4 or (len(words) == 1 and len(words[0]) > 2 and is_ordinary(words[0])):
        return True
    return len(tagged[0]) <= 3 or set("".join(words)) == {"x"}
