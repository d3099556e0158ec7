"""Account and card numbers, of which only the last four digits are kept."""

from functools import lru_cache

import regex

from noticedesk.core.candidates.days import ANY_YEAR, days_in
from noticedesk.core.facts import Sourced
from noticedesk.core.notice import Cell, Span
from noticedesk.core.values import LastFour
from noticedesk.core.vocabulary import mentions

_WHOLE = r"(?![\w%]|[.,/-][0-9]|\p{N})"
_MASKED = regex.compile(
    rf"""(?xi)
    (?: (?: [*∗＊•●·∙×\#…]{{2}} | \.\.\.? | (?<![a-z]) x{{2,20}} ) [ -]? | [*∗＊•●…] | (?<![a-z0-9]) x -?
      | \b (?: (?: end(?:ing|s|g) | (?:finish|terminat)(?:ing|es) ) (?:[ ](?:in|with))?
             | (?:last|final) [ -]? (?: (?:4|four) (?:[ ]digits)? | digits ) (?:[ ](?:of|are|is))? ) [ :\#(-]{{0,3}}
    ) \K [0-9]{{4}} {_WHOLE}"""
)
_NAMED = regex.compile(
    rf"""(?xi) \b (?: account | acct\.? | a/c | checking | savings | dda
                    | card | visa | mastercard | mc | amex | discover )
    (?: [ ] \(? (?:number|no\.?|is|was|entered|given|supplied|provided|as) ){{0,3}} ,? [ :\#(/–-]{{1,3}}
    \K [0-9] (?: -? [0-9] ){{3,18}}+ {_WHOLE}
    (?! [ ] [0-9]++ (?! [/.,-][0-9] ) )  # not the first part of a number that was spaced or wrapped"""
)
_WHOLE_FIELD = regex.compile(
    r"""(?x) (?: [\p{L}.&'’ ]{1,40} [ (/,–-]{1,3} )? \#? \K [0-9] (?: [ -]? [0-9] ){3,18}+
    (?= \)? (?: ,? [ ] [(·/|–-]? [ ]? \p{L} [\p{L} .&']* \)? )? $ )"""
)
_MASK_FOLLOWS = regex.compile(r"[*•]{2}")  # As after the first six digits of a card.
# By itself, after a routing number, in quotes, or in brackets after a name.
_DIGITS_ALONE = regex.compile(r"""(?:[0-9]{9} ?[/|] ?|['"]|[\p{L} ]+\()?([0-9]{4,17})['")]?""")


@lru_cache(maxsize=8192)
def accounts_in(cell: Cell) -> tuple[Sourced, ...]:
    """A masked number, or a whole one that is called an account or card."""
    found = [*_MASKED.finditer(cell.text), *_NAMED.finditer(cell.text)]
    if not found and is_account_label(cell.key) and not days_in(cell, ANY_YEAR):
        found += filter(None, [_WHOLE_FIELD.match(cell.text)])
    found = [match for match in found if not _MASK_FOLLOWS.match(cell.text, match.end())]
    digits = {match.span(): regex.sub("[ -]", "", match[0]) for match in found}
    return tuple(Sourced(LastFour(digits[span][-4:]), Span(cell, *span)) for span in sorted(digits))


def numbers_in(cell: Cell) -> tuple[Sourced, ...]:
    """A field of digits alone, under any label. Only the label can tell whether it is an account."""
    found = _DIGITS_ALONE.fullmatch(cell.text) if cell.label and not days_in(cell, ANY_YEAR) else None
    return (Sourced(LastFour(found[1][-4:]), Span(cell, *found.span(1))),) if found else ()


def is_account_label(key: str) -> bool:
    return mentions("labels.account_number", key) and not mentions("labels.identifier", key)
