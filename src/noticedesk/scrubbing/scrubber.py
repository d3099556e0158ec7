"""Scrubbing a message: read all of it, choose a stand-in for each private value, then write it again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random

import regex

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.candidates.names import names_in, party_label
from noticedesk.core.notice import Cell, Notice
from noticedesk.core.proposers.profile.lines import is_status_label
from noticedesk.core.reading.message import read
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label
from noticedesk.scrubbing.amounts import Amounts
from noticedesk.scrubbing.birthdays import Birthdays
from noticedesk.scrubbing.fakes import Fakes
from noticedesk.scrubbing.identifiers import is_identifier
from noticedesk.scrubbing.leaks import SearchText, forms_of, squashed
from noticedesk.scrubbing.lexicon import allowed_words, folded, is_ordinary, is_personal
from noticedesk.scrubbing.message import rewritten, structure_of, views_of
from noticedesk.scrubbing.name_index import NameIndex
from noticedesk.scrubbing.private_fields import PrivateFields
from noticedesk.scrubbing.tokens import TokenType, is_of_a_status, kept_pattern, passage_of
from noticedesk.scrubbing.view import TextContext, TextEdit, VisibleText

_SHORT_CODE = regex.compile(r"[A-Za-z]{1,3}[0-9]{1,3}[A-Za-z]?|[A-Z]{2,3}")  # Too short to be anybody's id.
_JOINED_CODE = regex.compile(r"[A-Z]{1,6}(?:_[A-Z]{1,6}){1,3}")
_EVENT_NAME = regex.compile(r"[A-Z]++(?:[._][A-Z]++)++|[a-z]++(?:[._][a-z]++)++")


@dataclass(frozen=True)
class Allowlist:
    """What is no secret and must stay: the platform's name, and the addresses and domains by which mail is trusted."""

    platform: str
    addresses: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Replacement:
    kind: str
    old: str
    new: str

    @property
    def is_distinctive_id(self) -> bool:
        return self.kind == "id" and len(self.old) >= 6


class Scrubber:
    """The stand-ins for one message. Raises TooLargeError as the reader does."""

    def __init__(
        self, raw: bytes, allowlist: Allowlist, seed: str, *, names: Iterable[str] = (), cents: Iterable[int] = ()
    ) -> None:
        """`names` and `cents` are what a person says is in the message, however it is written there."""
        notice, random = read(raw), Random(seed)
        sender = notice.envelope.sender or ""
        self.kept = kept_pattern(_with_domains({sender, *allowlist.addresses} - {""}))
        # An unknown word that is also in a header's name or a trusted domain is a program's or a processor's.
        self._structure = SearchText(" ".join([sender.partition("@")[2], *allowlist.addresses, *structure_of(raw)]))
        passages = [passage_of(view, self.kept) for view in views_of(raw)]
        keys = {token.key for passage in passages for token in passage.tokens}
        own_words = allowed_words(allowlist.platform, sender, keys)
        self._own_names = {*own_words, squashed(allowlist.platform)}
        cells = {cell for item in notice.items for cell in item.all_cells}
        stated = list(names)
        known = [*stated, *_labelled_names(notice)]
        self._kept_codes = _abbreviated_labels(cells) | _codes(cells, known)
        self._names = NameIndex(passages, own_words | _event_words(notice, known) | self._kept_codes, known)
        self._private = PrivateFields(cells, stated, own_words, self.kept)
        self._birthdays = Birthdays(cells, random)
        self._amounts = Amounts(passages, set(cents), _bare_amounts(notice), random)
        self._fakes = Fakes(random, keys, self._names.trades())
        self._in_prose = {
            token.key for passage in passages if passage.place is TextContext.PROSE for token in passage.tokens
        }
        self._replacements: dict[Replacement, None] = {}
        self.result = rewritten(raw, self._scrubbed)
        self.replacements = tuple(self._replacements)

    def text(self, text: str) -> str:
        """Any text, with the message's stand-ins."""
        return self._scrubbed(VisibleText.of(text))

    def cents(self, cents: int) -> int:
        return self._amounts.new[cents]

    def last_four(self, digits: str) -> str:
        return self._fakes.number(digits)

    def stand_ins(self) -> list[str]:
        """Each made-up word and number. Some took the place of a label or a code, and must not be learnt as one."""
        made_up = (f"{entry.new.lower()} {plain(entry.new)}" for entry in self.replacements if entry.kind != "amount")
        return sorted({piece for text in made_up for piece in regex.findall(r"[^\W_]{2,}", text)})

    def originals(self) -> set[str]:
        """The real names, ids and numbers that are distinctive enough to be searched for."""
        ids = {entry.old for entry in self.replacements if entry.is_distinctive_id}
        return ids | {name for name in self._names.distinctive() if not self._is_kept_anyway(name)}

    def _is_kept_anyway(self, name: str) -> bool:
        """A search ignores spaces, so "Bel Air" would be found in the sender's own "Belair", which stays."""
        return self._structure.holds(name) or not self._own_names.isdisjoint(forms_of(name))

    def _scrubbed(self, view: VisibleText) -> str:
        passage = passage_of(view, self.kept)
        names = self._names.words_in(passage)
        private = self._private.tokens_in(passage)
        edits = [("date", edit) for edit in self._birthdays.edits(passage.text)]
        in_a_birthday = {at for _, edit in edits for at in range(edit.start, edit.end)}
        for token in passage.tokens:
            if not in_a_birthday.isdisjoint((token.start, token.end - 1)):
                continue
            if token in names or (token in private and token.sort is TokenType.WORD):
                kind, new = "name", self._fakes.word(token.text, names.get(token, token.key))
            elif amount := passage.place is TextContext.PROSE and self._amounts.fake(token, passage):
                kind, new = "amount", amount
            elif token in private or (
                token.key not in self._kept_codes and is_identifier(token, passage, self._in_prose)
            ):
                kind, new = "id", self._fakes.identifier(token)
            else:
                continue
            edits.append((kind, TextEdit(token.start, token.end, new)))
        if passage.place is TextContext.PROSE:
            self._replacements |= dict.fromkeys(_replacements(passage.text, edits))
        return view.edited(_aligned(edit, passage.text) for _, edit in edits)


def _with_domains(addresses: set[str]) -> set[str]:
    """DMARC may pass for a domain above the sender's."""
    domains = [address.rpartition("@")[2].split(".") for address in addresses]
    return addresses | {".".join(labels[at:]) for labels in domains for at in range(len(labels) - 1)}


def _labelled_names(notice: Notice) -> set[str]:
    cells = {cell for item in notice.items for cell in item.all_cells if party_label(cell)}
    return {span.text for cell in cells for span in names_in(cell) if _is_a_name(span.text)}


def _event_words(notice: Notice, names: list[str]) -> set[str]:
    """The parts of an event's name, such as RSK.HOLD.DOCREQ, which may be all that tells one template from another."""
    cells = {cell for item in notice.items for cell in item.all_cells if cell.is_current and is_status_label(cell.key)}
    words = {word for cell in cells if _EVENT_NAME.fullmatch(cell.text) for word in regex.split("[._]", cell.text)}
    named = folded(" ".join(names))
    return {word for word in map(folded, words) if word not in named and not is_personal(word)}


def _abbreviated_labels(cells: set[Cell]) -> set[str]:
    """Labels such as ISO 20022's RtrdIntrBkSttlmAmt, which look like ids."""
    words = {word for cell in cells for word in regex.findall(r"\b(?:\p{Lu}\p{Ll}++){2,}\b", cell.label)}
    humps = {word: regex.findall(r"\p{Lu}\p{Ll}+", word) for word in words}
    return {
        folded(word)
        for word, parts in humps.items()
        if is_exactly("labels.word", plain_label(parts[-1])) and all(map(_could_be_in_a_label, map(folded, parts)))
    }


def _could_be_in_a_label(word: str) -> bool:
    return not is_personal(word) and (is_ordinary(word) or len(regex.findall("[aeiouy]", word)) <= 1)


def _codes(cells: set[Cell], names: list[str]) -> set[str]:
    """The words of a type or status such as RT30, SAL or W_PASS, without which a fixture would teach nothing."""
    fields = [cell for cell in cells if cell.is_current and cell.label and not party_label(cell)]
    short = {cell.text for cell in fields if is_of_a_status(cell.key) and _SHORT_CODE.fullmatch(cell.text)}
    joined = (regex.findall("[a-z]+", folded(cell.text)) for cell in fields if _JOINED_CODE.fullmatch(cell.text))
    words = {word for code in joined if not any(map(is_personal, code)) for word in code}
    return ({*map(folded, short)} | words) - set(regex.findall(r"\w+", folded(" ".join(names))))


def _is_a_name(text: str) -> bool:
    """A party's field may hold "not given" or "see below"."""
    words = regex.findall(r"\p{L}+", text)
    is_titled = len(words) > 1 and text.istitle() and not mentions("parties.institution", plain(text))
    return is_titled or not all(is_ordinary(word.lower()) for word in words)


def _bare_amounts(notice: Notice) -> dict[str, int]:
    cells = {cell for item in notice.items for cell in item.all_cells if cell.text.lstrip("-").isdigit()}
    return {cell.text.lstrip("-0"): figure.money.cents for cell in cells for figure in amounts_in(cell)}


def _aligned(edit: TextEdit, text: str) -> TextEdit:
    """An amount in a column keeps its right edge."""
    growth = len(edit.new) - (edit.end - edit.start)
    padding = regex.search(r"(?r) {2,}(?P<sign>[-($]*)$", text[max(0, edit.start - 20) : edit.start])
    if not growth or not padding or len(padding[0]) - len(padding["sign"]) <= growth:
        return edit
    start = edit.start - len(padding[0])
    return TextEdit(start, edit.end, (padding["sign"] + edit.new).rjust(edit.end - start))


def _replacements(text: str, edits: list[tuple[str, TextEdit]]) -> Iterator[Replacement]:
    """With the words of one name joined."""
    joined: list[tuple[str, TextEdit]] = []
    for kind, edit in edits:
        last_kind, last = joined[-1] if joined else ("", edit)
        if kind == last_kind == "name" and regex.fullmatch(r"[ '’-]| & ", gap := text[last.end : edit.start]):
            joined[-1] = kind, TextEdit(last.start, edit.end, last.new + gap + edit.new)
        else:
            joined.append((kind, edit))
    return (Replacement(kind, text[edit.start : edit.end], edit.new) for kind, edit in joined)
