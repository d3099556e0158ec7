"""The amounts of a message, in every spelling."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import regex

from noticedesk.scrubbing import amount_formats
from noticedesk.scrubbing.jitter import AmountLine, jittered
from noticedesk.scrubbing.tokens import Passage, Token, TokenType
from noticedesk.scrubbing.view import TextContext

_LABEL = regex.compile(r"""(?ri)(?:(?P<cents>cents|minor|pennies)|amount|amt|total|fee|usd)[a-z_]*["':=>)\s.\[*-]+$""")


class Amounts:
    def __init__(self, passages: Sequence[Passage], stated: set[int], bare: dict[str, int], random: Random) -> None:
        """`stated` amounts are known to be there. `bare` holds plain digits that the reader took for amounts."""
        self._bare = bare
        prose = [passage for passage in passages if passage.place is TextContext.PROSE]
        written = {self._cents(token, passage) for passage in prose for token in passage.tokens}
        for cents in sorted(filter(None, stated | written)):
            # Four digits could as well be a last four.
            spellings = (str(cents), *([str(cents // 100)] if cents % 100 == 0 else []))
            self._bare = {digits: cents for digits in spellings if len(digits) > 4 or cents not in written} | self._bare
        lines = [line for passage in prose for line in self._lines(passage)]
        self.new = jittered(
            [*lines, *(AmountLine((cents,), frozenset()) for cents in sorted(stated - written))], random
        )

    def fake(self, token: Token, passage: Passage) -> str | None:
        """None when the token is no amount."""
        cents = self._cents(token, passage)
        if cents is None or cents not in self.new:
            return None
        if token.sort is TokenType.SPELT:
            return amount_formats.respelt_in_words(token.text, self.new[cents])
        if token.sort is TokenType.NUMBER and int(token.text) == cents:
            return str(self.new[cents]).zfill(len(token.text) if token.text.startswith("0") else 0)
        return amount_formats.respelt(token.text, self.new[cents])

    def _cents(self, token: Token, passage: Passage) -> int | None:
        if token.sort is TokenType.AMOUNT:
            return amount_formats.cents_in(token.text)
        if token.sort is TokenType.SPELT:
            return amount_formats.cents_in_words(token.text)
        if token.sort is not TokenType.NUMBER or not token.text.isdigit() or len(token.text) > 12:
            return None
        if known := self._bare.get(token.text.lstrip("0")):
            return known
        label = _LABEL.search(passage.before(token))
        is_count = label and label[0].lower().startswith("total")
        return int(token.text) * (1 if label["cents"] else 100) if label and not is_count else None

    def _lines(self, passage: Passage) -> Iterator[AmountLine]:
        ends = [found.start() for found in regex.finditer("\n", passage.text)]
        lines = defaultdict(list)
        for token in passage.tokens:
            lines[bisect(ends, token.start)].append(token)
        for tokens in lines.values():
            read = [(token, self._cents(token, passage)) for token in tokens]
            if cents := tuple(cents for _, cents in read if cents is not None):
                yield AmountLine(cents, frozenset(token.key for token, cents in read if cents is None))
