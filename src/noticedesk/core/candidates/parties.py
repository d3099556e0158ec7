"""Who the names in an item are, by their labels and the words around them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from noticedesk.core.candidates.names import is_house_name, names_in, party_label, same_name, with_roles
from noticedesk.core.notice import Cell, Item, Span, Zone
from noticedesk.core.vocabulary import ends_with, mentions, plain, starts_with

_MOST_NAMES = 40  # A notice about one payment names a handful; the rest stay unplaced, so they cannot be the merchant.
_CLIENT = regex.compile(r"(?i)\bclient(?=s?\b)")
_YOUR = regex.compile(r"(?i)\byour\b")
_MERCHANTS_CLIENT = regex.compile(
    r"(?i)(?<=\b(?:their|its|\w+['’]s?) (?:own )?)client(?=s?\b)|(?<=\ba )client(?= of\b)"
)


@dataclass(frozen=True)
class Parties:
    merchants: tuple[Span, ...]  # Every name that could be the merchant's, likeliest first.
    payers: tuple[Span, ...]
    holders: tuple[Span, ...]
    staff: tuple[Span, ...]
    is_labelled: bool  # The merchant stands under a merchant's label.
    platform_originated: bool
    platform_holds: bool  # The account is the platform's own.
    clients_pay: bool  # A processor's "client" is a merchant to some, and a merchant's customer to others.
    doubtful: tuple[Span, ...]  # Not known to be payers, but never to be named.
    addresses_merchant: bool = False  # Then "your account" is the merchant's, and not the platform's.

    def outsiders(self) -> list[str]:
        """The payers, and whoever holds an account without being the merchant."""
        holders = [span for span in self.holders if self.merchants and not is_among(span, self.merchants)]
        return [span.text for span in (*self.payers, *self.doubtful, *holders)]

    def masked(self, cell: Cell) -> Cell:
        """The cell with roles for names, so that "Clear Hold Plumbing" is no cue and "to the merchant" is one."""
        label, text = self.with_roles(cell.label), self.with_roles(cell.text)
        return cell if (label, text) == (cell.label, cell.text) else replace(cell, label=label, text=text)

    def with_roles(self, text: str) -> str:
        text = (_CLIENT if self.clients_pay else _MERCHANTS_CLIENT).sub("customer", with_roles(text, self._roles))
        return _YOUR.sub("merchant's", text) if self.addresses_merchant else text

    @cached_property
    def _roles(self) -> dict[str, str]:
        return {span.text: "customer" for span in self.payers} | {span.text: "merchant" for span in self.merchants[:1]}


def parties_of(item: Item, platform: str, sender: str | None) -> Parties:
    cells = [cell for cell in item.all_cells if cell.zone is not Zone.MEMO]
    everyone = [span for cell in cells for span in names_in(cell)]
    spans = [span for span in everyone if not is_house_name(span.text, platform, sender)]
    clients_pay = _clients_pay(cells)

    def labelled(party: str) -> list[Span]:
        return [span for span in spans if _party(span.cell, clients_pay) == party]

    originators = [span for span in everyone if party_label(span.cell) == "originator"]
    # A bank may head every notice with the platform as its originator. Beside a company id, it is the entry's own.
    is_entrys = any(cell.key in ("company id", "originator id") for cell in item.cells)
    platform_originated = not labelled("originator") and any(
        is_entrys or "company" in span.cell.key for span in originators
    )
    # If another label names the merchant, a "client" with a different name may be that merchant's customer.
    plainly = [span for span in labelled("merchant") if "client" not in span.cell.key]
    doubtful = [span for span in labelled("merchant") if plainly and not is_among(span, plainly[:_MOST_NAMES])]
    named = [span for span in labelled("merchant") if span not in doubtful] or labelled("originator")
    prose = [span for span in spans if not party_label(span.cell) and not is_among(span, named[:_MOST_NAMES])]
    prose = _first_few([span for span in prose if not item.is_row or span.cell in item.cells])
    staff = labelled("staff") + [span for span in prose if _is_staff(span)]
    prose = [span for span in prose if not is_among(span, staff[:_MOST_NAMES])]
    payers = [span for span in labelled("payer") if not is_among(span, named[:_MOST_NAMES])]

    votes: Counter[str] = Counter()
    for span in prose:
        votes[span.text] += _merchant_vote(span)
    likely = [span for span in prose if votes[span.text] > 0 and not is_among(span, payers[:_MOST_NAMES])]
    merchants = named or (labelled("holder") if platform_originated else [])
    merchants = merchants or sorted(likely, key=lambda span: (-votes[span.text], -len(span.text)))
    payers += [span for span in prose if not is_among(span, merchants[:1]) and _is_payer(span, bool(merchants))]
    merchants = [span for span in merchants if not is_among(span, payers[:_MOST_NAMES])]
    holders = tuple(labelled("holder"))
    platform_holds = not holders and any(
        party_label(span.cell) == "holder" and span.cell in item.cells for span in everyone
    )
    return Parties(
        tuple(merchants),
        tuple(payers),
        holders,
        tuple(staff),
        bool(named),
        platform_originated,
        platform_holds,
        clients_pay,
        tuple(doubtful),
        not (named or holders or payers) and _addresses_merchant(cells, platform, merchants),
    )


def _addresses_merchant(cells: list[Cell], platform: str, merchants: list[Span]) -> bool:
    """Mail that was written for a merchant neither greets the platform nor speaks of merchants as others."""
    if any(span.before().endswith(" to ") and not _YOUR.search(span.cell.text) for span in merchants):
        return False
    lines = [plain(with_roles(cell.line, {platform: "platform"})) for cell in cells if cell.is_current]
    return not any(mentions("parties.to_platform", line) for line in lines)


def _clients_pay(cells: list[Cell]) -> bool:
    """Whether "client" means a payer here: the merchant is called something else, and no client is "yours"."""
    words = " ".join(plain(cell.line) for cell in cells if cell.is_current)
    return mentions("parties.not_a_client", words) and not mentions("parties.our_client", words)


def _party(cell: Cell, clients_pay: bool) -> str | None:
    party = party_label(cell)
    return "payer" if party == "merchant" and clients_pay and "client" in cell.key else party


def is_among(span: Span, others: Iterable[Span]) -> bool:
    return any(same_name(span.text, other.text) for other in others)


def _first_few(spans: list[Span]) -> list[Span]:
    spans = [span for span in spans if not mentions("parties.institution", plain(span.text))]
    kept = set(list(dict.fromkeys(span.text for span in spans))[:_MOST_NAMES])
    return [span for span in spans if span.text in kept][: 10 * _MOST_NAMES]


def _is_staff(span: Span) -> bool:
    is_signature = not span.cell.label and span.cell.zone is not Zone.SUBJECT and len(span.text.split()) == 2
    return (
        (is_signature and span.start == 0 and not regex.match(r"['’]s| \p{Ll}|: ", span.after()))
        or span.cell.key == "from"
        or starts_with("parties.staff", plain(span.after()))
        or ends_with("parties.before_staff", plain(span.before()))
    ) and not mentions("parties.business", plain(span.text))


def _merchant_vote(span: Span) -> int:
    before, after = plain(span.before()), plain(span.after())
    if span.cell.zone is Zone.ASIDE:
        return 0
    if ends_with("parties.before_payer", before):
        return -3
    return (
        2 * ends_with("parties.before_merchant", before)
        + 2 * starts_with("parties.after_merchant", after)
        + 2 * (span.cell.zone is Zone.SUBJECT and not span.cell.text.isupper())
        + (mentions("parties.business", plain(span.text)) or (len(span.text.split()) > 2 and not span.text.isupper()))
        - 3 * starts_with("parties.after_payer", after)
    )


def _is_payer(span: Span, merchant_is_known: bool) -> bool:
    before = plain(span.before())
    return span.cell.zone is not Zone.ASIDE and (
        ends_with("parties.before_payer", before)
        or starts_with("parties.after_payer", plain(span.after()))
        or (merchant_is_known and ends_with("parties.before_source", before))
    )
