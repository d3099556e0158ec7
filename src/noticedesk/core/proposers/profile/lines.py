"""Which lines of a notice could tell one letter from another, and under which label each stands."""

from collections.abc import Collection
from functools import lru_cache
from itertools import combinations

import regex

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import LARGEST_FEE, amounts_in
from noticedesk.core.candidates.names import names_in, party_label, same_name
from noticedesk.core.notice import Cell, Item, Span, Zone, is_reply
from noticedesk.core.proposers.profile.wording import ANY_WORD, is_alarming, is_made_up, words_of
from noticedesk.core.vocabulary import is_exactly, mentions, plain

SUBJECT = "(subject)"

_MOST_NAMES = 20
_LONGEST_ASIDE = 14  # words
_DIGIT = regex.compile("[0-9]")


def lines_of(item: Item) -> list[Cell]:
    """The current lines. A reply's subject is left out, as it describes an earlier message."""
    cells = (cell for cell in item.all_cells if cell.is_current)
    return list(dict.fromkeys(cell for cell in cells if not (cell.zone is Zone.SUBJECT and is_reply(cell.text))))


def label_of(cell: Cell, stand_ins: frozenset[str] = frozenset()) -> str:
    """In lower case. Of a word that scrubbing replaced, only its length is left."""
    return SUBJECT if cell.zone is Zone.SUBJECT else _lowered(cell.label, stand_ins)


@lru_cache(maxsize=4096)
def _lowered(label: str, stand_ins: frozenset[str]) -> str:
    words = regex.findall(r"[^\W_]+|#", label.lower())
    return " ".join(ANY_WORD * len(word) if stand_ins and is_made_up(word, stand_ins) else word for word in words)


def known_label(cell: Cell, labels: Collection[str]) -> str:
    """The cell's label as the fixtures have it."""
    label = label_of(cell)
    if label in labels:
        return label
    alike = (one for one in labels if ANY_WORD in one and len(one) == len(label))
    return min((one for one in alike if regex.fullmatch(one.replace(ANY_WORD, r"\w"), label)), default=label)


@lru_cache(maxsize=4096)
def is_incidental(cell: Cell) -> bool:
    """Whether any notice may have it or lack it, whatever happened: a courtesy, a fee, a risk note, a reference."""
    words = plain(cell.text)
    if cell.zone is Zone.SUBJECT or is_status_label(cell.key):
        return False
    if cell.label:
        if mentions("amounts.refund", cell.key) or mentions("variation.alarming", cell.key):
            return False
        is_reference = mentions("labels.identifier", cell.key) and (len(words.split()) < 2 or _DIGIT.search(words))
        is_figure = mentions("labels.other_amount", cell.key) and not regex.search(r"\p{L}{4}", cell.text)
        is_aside = mentions("labels.risk", cell.key) or mentions("variation.incidental_label", cell.key)
        return bool(is_reference or is_figure or is_aside or party_label(cell) == "staff")
    if not words_of(cell) or is_exactly("variation.courtesy", words):
        return True
    if len(words_of(cell)) > _LONGEST_ASIDE or accounts_in(cell) or is_alarming(words):
        return False
    sums = [figure.money.cents for figure in amounts_in(cell)]
    is_fee = mentions("terms.fee", words) and (max(sums) <= LARGEST_FEE if sums else "no " in words)
    is_balance = len(sums) == 1 and mentions("variation.standing_balance", words)
    return (is_fee or is_balance) and not mentions("variation.came_back", words)


@lru_cache(maxsize=4096)
def is_status_label(key: str) -> bool:
    """Whether a label is that of a status, an event or a direction."""
    is_reference = mentions("labels.identifier", key) and not mentions("labels.status", key.rpartition(" ")[2])
    return (
        any(mentions(labels, key) for labels in ("labels.status", "labels.direction", "variation.telling_label"))
        and not is_reference
        and not mentions("labels.superseded", key)
    )


def is_direction(cell: Cell) -> bool:
    """Credit or debit, or the entry class, either of which two letters share."""
    words = plain(cell.text)
    is_side = is_exactly("parties.credit", words) or is_exactly("parties.debit", words)
    return is_side or is_entry_class(cell)


def is_entry_class(cell: Cell) -> bool:
    return mentions("labels.entry_class", cell.key) and len(cell.text) == 3


def repeats_a_name(item: Item) -> bool:
    """Whether two fields name one party, as when the merchant also holds the account."""
    fields = (cell for cell in item.cells if cell.label and cell.is_current and not is_status_label(cell.key))
    names = [name for cell in fields if (name := name_in(cell))][:_MOST_NAMES]
    return any(same_name(one.text, other.text) for one, other in combinations(names, 2))


def name_in(cell: Cell) -> Span | None:
    """The name that a field starts with, whatever its label."""
    found = (Span(cell, 0, span.end) for span in names_in(Cell("Merchant", cell.text)))
    is_party = party_label(cell) is not None
    return next((span for span in found if is_party or (" " in span.text and not is_incidental(cell))), None)
