"""The payer's email addresses in a notice. A letter must never go to one."""

from collections.abc import Iterator

import regex

from noticedesk.core.candidates.names import party_label
from noticedesk.core.guard.terms import Term
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.vocabulary import mentions, pattern, plain

_ADDRESS = regex.compile(r"(?<![\w.%+'-])[\w.%+'-]++@[\w-]++(?:\.[\w-]++)+")


def payer_addresses_in(cells: tuple[Cell, ...], terms: list[Term]) -> Iterator[str]:
    """By the party that its own line speaks of; failing that, by the payer's name in it or the field above it."""
    payers = [term.text for term in terms if term.kind == "payer_name"]
    name_words = {word for name in payers for word in regex.findall(r"\p{L}{4,}", name.lower())}
    name_words = {word for word in name_words if not mentions("parties.business", word)}
    below_payer = False
    for cell in cells:
        for address in _ADDRESS.finditer(cell.line):
            is_payers = _speaks_of_payer(_ADDRESS.sub(" ", cell.line[: address.start()]), payers)
            if is_payers is None:
                mailbox = address[0].lower().partition("@")[0]
                is_payers = (below_payer and bool(cell.label)) or any(word in mailbox for word in name_words)
            if is_payers or cell.zone is Zone.MEMO:
                yield address[0].lower()
        if party := party_label(cell):
            below_payer = party == "payer" or (party == "holder" and any(name in cell.text for name in payers))


def _speaks_of_payer(text: str, payers: list[str]) -> bool | None:
    """Whether the party named last is the payer. None when neither is named."""
    words = plain(text)
    ends = [found.end() for found in pattern("terms.payer").finditer(words)]
    ends += [words.rfind(name) + len(name) for name in map(plain, payers) if name in words]
    payer = max(ends, default=0)
    merchant = max((found.end() for found in pattern("terms.merchant").finditer(words)), default=0)
    return None if payer == merchant == 0 else payer >= merchant
