"""Which words of a notice are names. A name may be any other in the next notice, where a status may not."""

from collections.abc import Iterable, Iterator

import regex

from noticedesk.core.extraction.names import names_in, party_label
from noticedesk.core.fixture import Expected, Fixture
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.policy import Field
from noticedesk.core.vocabulary import ends_with, is_exactly, plain, plain_label

_NAME_SHAPED = regex.compile(
    r"(?:[0-9]{1,3} )?\p{Lu}[\p{L}\p{M}0-9'’.,-]*+(?: (?:[\p{Lu}0-9&][\p{L}\p{M}0-9'’.,-]*+|and|of|de|van|la)){1,7}"
)
_LOWER_CASE_WORD = regex.compile(r"(?<!\S)\p{Ll}{2,}")


def is_name_shaped(text: str) -> bool:
    return _NAME_SHAPED.fullmatch(text) is not None and not regex.search(r"[0-9]{4}", text)


def is_name_word(word: str) -> bool:
    return regex.fullmatch(r"\p{Lu}.*|[0-9]{1,3}|&|and|of|de|van|la", word) is not None


def is_trade_word(word: str) -> bool:
    return any(is_exactly(words, word.lower()) for words in ("parties.not_a_name", "variation.status_word")) or any(
        is_exactly("labels.word", part) for part in plain_label(word).split()
    )


def names_among(cells: Iterable[Cell], name_labels: frozenset[str]) -> Iterator[str]:
    """Those under a party's label, and those that stand out by their capitals in a sentence."""
    for cell in cells:
        if cell.key in name_labels:
            yield from [cell.text] if is_name_shaped(cell.text) else (span.text for span in names_in(cell))
        elif party_label(cell):
            yield from (span.text for span in names_in(cell))
        elif cell.zone is not Zone.SUBJECT and _LOWER_CASE_WORD.search(cell.text):
            for span in names_in(cell):
                is_status = ends_with("variation.before_status", plain(span.before(30)))
                # The first word of a sentence has its capital anyway.
                opens_with_verb = not span.start and regex.match(r"\w{4,}(?:ed|ing) ", span.text)
                if not (is_status or opens_with_verb or all(map(is_trade_word, span.text.split()))):
                    yield span.text


def known_names(fixture: Fixture, expected: Expected) -> list[str]:
    names = [*filter(is_name_shaped, fixture.labels.secrets), expected.fields.get(Field.MERCHANT_NAME)]
    return list(filter(None, names))
