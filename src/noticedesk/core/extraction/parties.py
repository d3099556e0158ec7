"""Who the names in an item are, by their labels and the words around them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

from noticedesk.core.extraction.names import names_in, party_label, same_name
from noticedesk.core.notice import Cell, Item, Span, Zone
from noticedesk.core.vocabulary import ends_with, mentions, plain, starts_with

_MOST_NAMES = 40  # A notice about one payment names a handful; the rest stay unplaced, so they cannot be the merchant.


@dataclass(frozen=True)
class Parties:
    merchants: tuple[Span, ...]  # Every name that could be the merchant's, likeliest first.
    payers: tuple[Span, ...]
    holders: tuple[Span, ...]
    staff: tuple[Span, ...]
    is_labelled: bool  # The merchant stands under a merchant's label.
    platform_originated: bool

    def outsiders(self) -> list[str]:
        """The payers, and whoever holds an account without being the merchant."""
        holders = [span for span in self.holders if self.merchants and not _is_among(span, self.merchants)]
        return [span.text for span in (*self.payers, *holders)]

    def masked(self, cell: Cell) -> Cell:
        """The cell with roles for names, so that "Clear Hold Plumbing" is no cue and "to the merchant" is one."""
        return replace(cell, text=self.with_roles(cell.text))

    def with_roles(self, text: str) -> str:
        roles = {span.text: "customer" for span in self.payers} | {span.text: "merchant" for span in self.merchants[:1]}
        return with_roles(text, roles)


def with_roles(text: str, roles: dict[str, str]) -> str:
    for name in sorted(roles, key=len, reverse=True):
        if name.lower() in text.lower():
            text = regex.sub(rf"(?i)(?<!\w){regex.escape(name)}(?!\w)", roles[name], text)
    return text


def is_platform(name: str, platform: str) -> bool:
    return plain(platform).split()[0] in regex.findall(r"[\w']+", plain(name))[:1] or same_name(name, platform)


def parties_of(item: Item, platform: str) -> Parties:
    everyone = [span for cell in item.all_cells if cell.zone is not Zone.MEMO for span in names_in(cell)]
    spans = [span for span in everyone if not is_platform(span.text, platform)]
    labelled = {
        party: [span for span in spans if party_label(span.cell) == party]
        for party in ("merchant", "originator", "payer", "holder", "staff")
    }
    own_account = any(party_label(span.cell) == "originator" and span not in spans for span in everyone)
    named = labelled["merchant"] or labelled["originator"] or (labelled["holder"] if own_account else [])
    prose = [span for span in spans if not party_label(span.cell) and not _is_among(span, named)]
    if item.is_row:
        prose = [span for span in prose if span.cell in item.cells]

    staff = labelled["staff"] + [span for span in prose if _is_staff(span)]
    prose = [span for span in _distinct_first(prose) if not _is_among(span, staff[:_MOST_NAMES])]
    payers = [span for span in labelled["payer"] if not _is_among(span, named)]
    votes: Counter[str] = Counter()
    for span in prose:
        votes[span.text] += _merchant_vote(span)
    merchants = named or sorted(
        (span for span in prose if votes[span.text] > 0 and not _is_among(span, payers)),
        key=lambda span: -votes[span.text],
    )
    payers += [
        span
        for span in prose
        if votes[span.text] <= 0 and _is_payer(span, bool(merchants)) and not _is_among(span, merchants[:1])
    ]
    return Parties(tuple(merchants), tuple(payers), tuple(labelled["holder"]), tuple(staff), bool(named), own_account)


def _is_among(span: Span, others: Iterable[Span]) -> bool:
    return any(same_name(span.text, other.text) for other in others)


def _distinct_first(spans: list[Span]) -> list[Span]:
    kept = set(list(dict.fromkeys(span.text for span in spans))[:_MOST_NAMES])
    return [span for span in spans if span.text in kept and not mentions("parties.institution", plain(span.text))]


def _is_staff(span: Span) -> bool:
    is_signature = span.cell.zone is Zone.ASIDE and span.start == 0 and len(span.cell.text.split()) <= 6
    return (
        is_signature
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
        + 2 * (span.cell.zone is Zone.SUBJECT)
        + mentions("parties.business", plain(span.text))
        - 2 * starts_with("parties.after_payer", after)
    )


def _is_payer(span: Span, merchant_is_known: bool) -> bool:
    before = plain(span.before())
    return span.cell.zone is not Zone.ASIDE and (
        ends_with("parties.before_payer", before)
        or starts_with("parties.after_payer", plain(span.after()))
        or (merchant_is_known and ends_with("parties.before_source", before))
    )
