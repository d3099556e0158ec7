"""Several payments told in sentences: each gets its own, and the rest is shared."""

from dataclasses import replace
from itertools import pairwise

import regex

from noticedesk.core.candidates.amounts import is_amount_label
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reading.payments import accounts_of, codes_of, payments_in, tells_an_outcome
from noticedesk.core.reading.zones import Break
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.vocabulary import mentions, plain, starts_with

_MOST = 50  # amounts; more are no prose
# Between two amounts in a sentence, the firmest first.
_JOINTS = tuple(
    map(
        regex.compile,
        (r"; ", r",? (?=(?:whereas|while|but) )|, (?=and |plus )", r"(?<=\)) (?=and )", r" (?=and )", r", "),
    )
)
_ORDINAL = regex.compile(r"(?i)(?:^|(?<=[;,] )(?:and |while )?)the (first|former|second|latter|third|fourth)\b")
_PLACES = {"first": 0, "former": 0, "second": 1, "latter": 1, "third": 2, "fourth": 3}
_ENTANGLED = Refusal(
    Reason.UNSURE, "The message tells of several payments together, and it is not certain which details are this one's."
)


def payments_in_prose(cells: list[Cell], breaks: list[Break]) -> tuple[list[Cell], list[Item]] | None:
    """The shared text and the payments, if there are several. `breaks` stand before the cells."""
    if not 1 < sum(len(payments_in(cell)) for cell in cells) <= _MOST:
        return None
    if any(map(_is_a_field, cells)):
        return _beside_a_record(cells)
    pieces = [
        (before if not at else Break.NONE, piece)
        for before, cell in zip(breaks, cells, strict=True)
        for at, piece in enumerate(_clauses(cell))
    ]
    breaks, cells = [before for before, _ in pieces], [cell for _, cell in pieces]
    is_announced = any(cell.is_current and mentions("layout.several", plain(cell.line)) for cell in cells)
    anchors = _first_mentions(cells, is_announced=is_announced)
    groups = _groups(cells, breaks, anchors) if len(anchors) > 1 else []
    if not is_announced:
        anchors = [
            at for at, group in zip(anchors, groups, strict=False) if tells_an_outcome([cells[own] for own in group])
        ]
        groups = _groups(cells, breaks, anchors) if len(anchors) > 1 else []
    own = [[cells[at] for at in group] for group in groups]
    if len(own) < 2 or not _are_separate(own, cells, is_announced=is_announced):
        return None
    taken = {at for group in groups for at in group}
    shared = [cell for at, cell in enumerate(cells) if at not in taken]
    fault = _ENTANGLED if _is_entangled(own, shared, cells, breaks, anchors) else None
    return shared, [Item((*_shared_values(shared, group), *group), fault=fault) for group in own]


def _is_a_field(cell: Cell) -> bool:
    return bool(cell.label and payments_in(cell)) and (len(cell.text.split()) < 4 or is_amount_label(cell.key))


def _beside_a_record(cells: list[Cell]) -> tuple[list[Cell], list[Item]] | None:
    """Beside one payment's fields, another counts only if a sentence gives its own amount, account and outcome."""
    fields = [cell for cell in cells if cell.label and len(cell.text.split()) < 10]
    amounts = {figure.money for cell in fields for figure in payments_in(cell)}
    others = [
        cell
        for cell in cells
        if cell not in fields
        and any(figure.money not in amounts for figure in payments_in(cell))
        and accounts_of([cell]) - accounts_of(fields)
        and tells_an_outcome([cell])
        and not mentions("layout.same_payment", plain(cell.line))
    ]
    if not others:
        return None
    subject = [cell for cell in cells if cell.zone is Zone.SUBJECT]
    record = Item(tuple(cell for cell in cells if cell not in others and cell not in subject))
    return subject, [record, *(Item((cell,)) for cell in others)]


def _clauses(cell: Cell) -> list[Cell]:
    """A sentence cut between its payments, and before "the second"."""
    figures = payments_in(cell)
    cuts = [found.start() for found in _ORDINAL.finditer(cell.text) if found.start()] if not figures else []
    for one, other in pairwise(figures):
        joints = (list(joint.finditer(cell.text, one.span.end, other.span.start)) for joint in _JOINTS)
        found = next(filter(None, joints), None)
        cuts += [found[-1].end()] if found else []
    if cuts and figures and (colon := cell.text.find(": ", 0, figures[0].span.start)) > 0:
        cuts.insert(0, colon + 2)
    return [replace(cell, text=cell.text[start:stop].strip()) for start, stop in pairwise([0, *cuts, None])]


def _first_mentions(cells: list[Cell], *, is_announced: bool) -> list[int]:
    """An amount that comes again is the same payment, unless it comes with another account and as another payment."""
    seen: dict[object, set[str]] = {}
    anchors = []
    for at, cell in enumerate(cells):
        for figure in payments_in(cell)[:1]:
            own, earlier = accounts_of([cell]), seen.get(figure.money)
            is_another = is_announced or starts_with("layout.next_payment", plain(cell.text))
            if earlier is None or (is_another and own and earlier and own.isdisjoint(earlier)):
                anchors.append(at)
            seen[figure.money] = own | (earlier or set())
    return anchors


def _is_about_all(cell: Cell) -> bool:
    return not payments_in(cell) and any(mentions(f"layout.{name}", plain(cell.line)) for name in ("several", "each"))


def _cut(cells: list[Cell], breaks: list[Break], one: int, other: int) -> int:
    """Where the later payment's sentences begin: at the widest break, else at "Separately", else at its amount."""
    return max(
        range(one + 1, other + 1),
        key=lambda at: (breaks[at], starts_with("layout.next_payment", plain(cells[at].text)), at),
    )


def _groups(cells: list[Cell], breaks: list[Break], anchors: list[int]) -> list[list[int]]:
    cuts = [_cut(cells, breaks, one, other) for one, other in pairwise(anchors)]
    first = anchors[0]
    if any(cut < anchor for cut, anchor in zip(cuts, anchors[1:], strict=True)):
        while first and breaks[first] is Break.NONE:
            first -= 1
    # A payment's text ends with its paragraph, unless the next payment's starts only at a wider break.
    widest = max(Break.LINE, min(breaks[cut] for cut in cuts))
    groups: list[list[int]] = []
    for start, anchor, stop in zip([first, *cuts], anchors, [*cuts, len(cells)], strict=True):
        stop = next((at for at in range(anchor + 1, stop) if breaks[at] >= widest), stop)
        groups.append([at for at in range(start, stop) if cells[at].zone is Zone.BODY and not _is_about_all(cells[at])])
    for at, cell in enumerate(cells):
        place = _place(cell, [cells[anchor] for anchor in anchors]) if at > anchors[0] and at not in anchors else None
        if place is not None:
            groups = [
                sorted({*group, at} if number == place else {*group} - {at}) for number, group in enumerate(groups)
            ]
    return groups


def _place(cell: Cell, anchors: list[Cell]) -> int | None:
    """Which payment a later sentence goes back to, by its amount or as "the first"."""
    amounts = {figure.money for figure in payments_in(cell)}
    places = [at for at, anchor in enumerate(anchors) if payments_in(anchor)[0].money in amounts]
    if (
        not amounts
        and cell.zone is Zone.BODY
        and (ordinal := _ORDINAL.match(regex.sub("^(?:and|while) ", "", cell.text)))
    ):
        places = [_PLACES[ordinal[1].lower()]]
    return places[0] if len(places) == 1 and places[0] < len(anchors) else None


def _are_separate(groups: list[list[Cell]], cells: list[Cell], *, is_announced: bool) -> bool:
    """Whether these are several payments, and not two figures for one payment, or a payment and its parts."""
    if not tells_an_outcome(cells):
        return False
    accounts = [accounts_of(group) for group in groups]
    if all(accounts) and len(set(map(frozenset, accounts))) > 1:
        return True
    if any(cell.zone is Zone.BODY and mentions("layout.same_payment", plain(cell.line)) for cell in cells):
        return False
    is_each_named = all(any(mentions("layout.payment_noun", plain(cell.line)) for cell in group) for group in groups)
    return is_announced or (is_each_named and (all(map(codes_of, groups)) or not codes_of(cells)))


def _shared_values(shared: list[Cell], group: list[Cell]) -> list[Cell]:
    """A sentence such as "Both came back R01" gives each its code."""
    return [
        cell
        for cell in shared
        if _is_about_all(cell) and any(len(of([cell])) == 1 and not of(group) for of in (codes_of, accounts_of))
    ]


def _is_entangled(
    groups: list[list[Cell]], shared: list[Cell], cells: list[Cell], breaks: list[Break], anchors: list[int]
) -> bool:
    loose = [cell for cell in shared if not cell.label and not _is_about_all(cell)]
    for of in (codes_of, accounts_of):
        counts = [len(of(group)) for group in groups]
        if 0 in counts and (max(counts) > 1 or of(loose)):
            return True
    if any(mentions("layout.respectively", plain(cell.line)) for group in groups for cell in group):
        return True
    if not tells_an_outcome(shared) and not all(map(tells_an_outcome, groups)):
        return True  # As in "$10.00 and $20.00 came back", where the verb is in the last clause alone.
    for one, other in pairwise(anchors):
        is_marked = breaks[cut := _cut(cells, breaks, one, other)] > Break.NONE or starts_with(
            "layout.next_payment", plain(cells[cut].text)
        )
        # A sentence between two amounts may end the one payment's story or begin the other's.
        between = [cell for cell in cells[one + 1 : other] if not _is_about_all(cell)]
        if (
            not is_marked
            and tells_an_outcome(between)
            and not tells_an_outcome([cells[other]])
            and tells_an_outcome(loose)
        ):
            return True
    return False
