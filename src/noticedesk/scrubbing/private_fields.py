"""Values that go because of their label, however harmless their words look: memos, ids, names and addresses."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import regex

from noticedesk.core.candidates.names import names_in, party_label
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.reading.labels import is_memo_label
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label
from noticedesk.scrubbing.addresses import addresses_in
from noticedesk.scrubbing.lexicon import is_ordinary, return_code_wording
from noticedesk.scrubbing.name_detection import is_business_word
from noticedesk.scrubbing.tokens import Passage, Token, TokenType, passage_of
from noticedesk.scrubbing.view import TextContext, VisibleText

_OF_AN_ID = regex.compile(
    r"(?<!\b(?:type|status|reason|code|template) )"
    r"\b(?:id|identifier|identification|user ?(?:name|id)|user|login|handle|alias|number|reference)$"
)
_OF_A_NAME_OR_PLACE = regex.compile(
    r"^name$|\b(?:(?:first|last|given|family|middle|full|nick|contact) ?name|surname|city|town|locality|county|street"
    r"|city state(?: zip)?|(?<!\b(?:e ?mail|ip|web) )addr(?:ess)?(?: ?line)? ?[12]?)$"
)
_OF_ADDENDA = regex.compile(
    r"\baddend(?:a|um)(?: (?:[0-9]{1,2}|info|information|text|data|record))*$|\bpayment related info(?:rmation)?$"
)
_NO_VALUE = regex.compile(r"(?:n ?a|none|null|nil|unknown|same|(?:not|no|see|as|on|same as) \w+(?: \w+)?|yes|no)\W*")
_INLINE = regex.compile(
    r"""(?x) (?<! [\w'’] ) (?P<label> \w++ (?: ['’]s )? (?: [ ]\w++ ){0,3} ) ["*]{0,2} [ ]* (?: [:=] | \.{3,} ) [ \t*]*+
    (?= " (?P<value> [^"\n]*+ ) | (?P<value> [^\n\t]++ ) )"""
)
_NEXT_FIELD = regex.compile(r"(?:  |[;|]| \w+=).*")
_FIELD_START = regex.compile(r"""(?r)(?:^|[\n\t:=;|,"“\[]|\.\.\.|  )[ '*]*\Z""")
_FIELD_END = regex.compile(r"""[.!'*]*(?: ?(?:[\n\t;|,"”\](]|$)|  | \w+=)""")


class PrivateFields:
    def __init__(
        self, cells: Collection[Cell], names: Iterable[str], allowed: frozenset[str], kept: regex.Pattern[str]
    ) -> None:
        """`names` were given by a person, and go wherever they stand. `allowed` words stay, except in a memo."""
        self._allowed, self._kept = allowed, kept
        # By a value's first token: its tokens, which of them go, and whether it must fill a field to count.
        self._values: dict[str, set[tuple[tuple[str, ...], tuple[int, ...], bool]]] = defaultdict(set)
        private = {cell: going for cell in cells if (going := self._going(cell))}
        needed = {plain(text) for cell in cells for text in (cell.label, "" if cell in private else cell.text)}
        for cell, going in private.items():
            is_plain = all(is_ordinary(token.key) or token.text.isdigit() for token in going)
            if not (is_plain and plain(cell.text) in needed):  # A memo of "Refund" must not take a type with it.
                self._note(self._tokens(cell.text), going, is_plain)
        for name in names:
            tokens = self._tokens(name)
            self._note(tokens, self._own(tokens), False)

    def tokens_in(self, passage: Passage) -> set[Token]:
        """Those that must go."""
        if passage.place is TextContext.CODE:
            return set()
        going, tokens = set(), passage.tokens
        for at, first in enumerate(tokens):
            for keys, places, fills_a_field in self._values.get(first.key, ()):
                run = tokens[at : at + len(keys)]
                if tuple(token.key for token in run) == keys and (not fills_a_field or _is_a_field(run, passage)):
                    going |= {run[place] for place in places}
        if passage.place is TextContext.ROUTING:
            return going
        starts = set(self._inline(passage.text))
        in_address = {at for span in addresses_in(passage.text) for at in range(*span)}
        going |= {token for token in tokens if token.start in in_address and token.key not in self._allowed}
        return going | {token for token in tokens if token.start in starts}

    def _inline(self, text: str) -> Iterator[int]:
        """The reader gives cells for only one version of a body, and none for hidden text."""
        for field in _INLINE.finditer(text):
            is_memo = is_memo_label(field["label"])
            is_whole = is_memo or _OF_ADDENDA.search(plain_label(field["label"]))
            value = field["value"] if is_whole else _NEXT_FIELD.sub("", field["value"][:200])
            cell = Cell(field["label"], value, Zone.MEMO if is_memo else Zone.BODY)
            yield from (field.start("value") + token.start for token in self._going(cell))

    def _going(self, cell: Cell) -> list[Token]:
        if _NO_VALUE.fullmatch(plain(cell.text)):
            return []
        if cell.zone is Zone.MEMO or _is_free_addenda(cell):
            return list(self._tokens(cell.text))
        if party_label(cell):
            names = [span.text for span in names_in(cell) if not span.text.islower() or " " not in span.text]
            is_named = names and not mentions("parties.institution", plain(names[0]))
            return self._own(self._tokens(names[0])) if is_named and len(names[0].split()) <= 2 else []
        if _OF_A_NAME_OR_PLACE.search(cell.key) and len(cell.text.split()) <= 12:
            return self._own(self._tokens(cell.text))
        if _OF_AN_ID.search(cell.key) and len(cell.text.split()) <= 2:
            words = [token for token in self._own(self._tokens(cell.text)) if token.sort is TokenType.WORD]
            if regex.search("[0-9]", cell.text) or cell.key.endswith(("reference", "number")):
                # A prefix such as `po_` or a word such as REFUND may tell the kind of payment.
                shortest = 4 if regex.search("[0-9]", cell.text) else 2
                return [word for word in words if len(word.key) >= shortest and not _is_plain_or_a_mask(word)]
            return words
        return []

    def _own(self, tokens: Iterable[Token]) -> list[Token]:
        return [
            token
            for token in tokens
            if not (token.key in self._allowed or token.key == "s" or token.in_link or is_business_word(token.key))
            and not is_exactly("terms.merchant", token.key)
            and not is_exactly("terms.payer", token.key)
        ]

    def _tokens(self, text: str) -> tuple[Token, ...]:
        return passage_of(VisibleText.of(text), self._kept).tokens

    def _note(self, tokens: tuple[Token, ...], going: list[Token], fills_a_field: bool) -> None:
        starts = {token.start for token in going}
        if places := tuple(at for at, token in enumerate(tokens) if token.start in starts):
            self._values[tokens[0].key].add((tuple(token.key for token in tokens), places, fills_a_field))


def _is_free_addenda(cell: Cell) -> bool:
    """An entry's addenda is the originator's own text, as a memo is. A bank may put the return's reason there."""
    words = " ".join(regex.findall(r"\b[a-z]+\b", cell.text.lower()))
    return _OF_ADDENDA.search(cell.key) is not None and not (words and f" {words} " in return_code_wording())


def _is_plain_or_a_mask(word: Token) -> bool:
    return is_ordinary(word.key) or set(word.key) == {"x"}


def _is_a_field(run: tuple[Token, ...], passage: Passage) -> bool:
    return bool(_FIELD_START.search(passage.before(run[0])) and _FIELD_END.match(passage.after(run[-1])))
