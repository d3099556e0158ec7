"""Payments that a message lists without a table: an entry or a line for each, or a block of fields."""

from collections import Counter
from itertools import pairwise

import regex

from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.names import party_label
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reading.labels import is_known_label
from noticedesk.core.reading.payments import accounts_of, codes_of, payments_in, speaks_of_a_pause, tells_an_outcome
from noticedesk.core.reading.sections import Run, is_title
from noticedesk.core.reading.shapes import Shape, shape_of
from noticedesk.core.reading.totals import stated_counts
from noticedesk.core.reading.zones import Break
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.vocabulary import mentions, plain

_Range = tuple[int, int]
_UNNAMED = Refusal(Reason.UNSURE, "No heading names this row's values, so its account is not certain.")
_RUN_TOGETHER = Refusal(Reason.UNSURE, "Nothing shows where one payment ends, so an account or code may be another's.")
_NUMBER = regex.compile(r"(?<![0-9.,/-])[0-9]{4,17}(?![0-9./-])")
_NAME = regex.compile(r"\p{Lu}[\p{L}'’]+(?: (?:& )?\p{Lu}[\p{L}'’]+)+")


def payments_in_lists(cells: list[Cell], breaks: list[Break]) -> list[Cell | Run] | None:
    """The cells with each payment's gathered into an item, if they list several. `breaks` stand before the cells."""
    entries = _entries(cells, breaks)
    spans = entries or _blocks(cells, breaks) or _paused_merchants(cells, breaks)
    if len(spans) < 2 or _is_told_twice([cells[slice(*span)] for span in spans]):
        return None
    parts: list[Cell | Run] = []
    position, doubts = 0, set() if entries else _in_doubt(spans, cells, breaks)
    for start, stop in spans:
        parts += cells[position:start]
        own, position = cells[start:stop], stop
        is_unnamed = breaks[start] < Break.ENTRY and _is_an_unnamed_row(own)
        item = Item(tuple(own), fault=_RUN_TOGETHER if start in doubts else _UNNAMED if is_unnamed else None)
        if parts and isinstance(parts[-1], list):
            parts[-1].append(item)
        else:
            parts.append([item])
    return [*parts, *cells[position:]]


def _is_told_twice(blocks: list[list[Cell]]) -> bool:
    labels = set.intersection(*({cell.label for cell in block} for block in blocks)) - {""}
    fields = {frozenset(cell.line for cell in block if cell.label in labels) for block in blocks}
    return len(labels) > 2 and len(fields) == 1


def _entries(cells: list[Cell], breaks: list[Break]) -> list[_Range]:
    spans: list[_Range] = []
    pauses: list[_Range] = []
    heading: list[Cell] = []
    for start, stop in _units(breaks):
        own, is_entry = cells[start:stop], breaks[start] is Break.ENTRY
        if _is_a_payment(own, heading, is_entry=is_entry):
            spans.append((start, stop))
        elif is_entry and _is_a_pause(own, heading):
            pauses.append((start, stop))
        elif not is_entry or is_title(own[0]):
            heading = own
    taken = {at for span in (*spans, *pauses) for at in range(*span)}
    others = [cell for at, cell in enumerate(cells) if at not in taken]
    if any(_is_amount_field(cell) and is_amount_label(cell.key) for cell in others):
        return []
    if len(spans) < 2:
        # Beside a single payment, a pause for the same merchant is only its consequence.
        known = " ".join(
            cell.line for at, cell in enumerate(cells) if at not in taken or any(a <= at < z for a, z in spans)
        )
        pauses = [span for span in pauses if any(name not in known for name in _names(cells[slice(*span)]))]
    marks = {_payment_key(cells[slice(*span)]) for span in spans}
    return sorted(spans + pauses) if len(marks) + len(pauses) > 1 else []


def _is_a_pause(cells: list[Cell], heading: list[Cell]) -> bool:
    """An entry with no amount, about all of one merchant's payouts."""
    told = (cell for cell in (*cells, *filter(is_title, heading[-1:])) if cell.zone is Zone.BODY)
    return speaks_of_a_pause(told) and bool(_names(cells))


def _names(cells: list[Cell]) -> list[str]:
    return [name for cell in cells for name in _NAME.findall(cell.line) if not is_known_label(name)]


def _payment_key(cells: list[Cell]) -> tuple[object, ...]:
    """One payment's lines in a log have the same amount, and the same account or none."""
    return frozenset(figure.money for cell in cells for figure in payments_in(cell) or amounts_in(cell)), *sorted(
        accounts_of(cells)
    )


def _units(breaks: list[Break]) -> list[_Range]:
    """Each entry of a list with the lines under it, and each other line."""
    starts: list[int] = []
    for at, before in enumerate(breaks):
        is_in_entry = bool(starts) and breaks[starts[-1]] is Break.ENTRY
        if not at or before > (Break.LINE if is_in_entry else Break.NONE):
            starts.append(at)
    return list(pairwise([*starts, len(breaks)]))


def _is_a_payment(cells: list[Cell], heading: list[Cell], *, is_entry: bool) -> bool:
    found = [cell for cell in cells if payments_in(cell)]
    has_account, has_code = bool(accounts_of(cells)), bool(codes_of(cells))
    if not found:
        return is_entry and has_account and has_code  # What came back may be a fee, or have no amount.
    if len(cells) == 1 and is_known_label(cells[0].label) and _is_amount_field(cells[0]):
        return False
    if is_entry:
        return has_account or has_code or tells_an_outcome([*cells, *heading[-1:]])
    is_terse = not any(cell.text.endswith(".") for cell in cells) and sum(map(len, map(payments_in, found))) == 1
    return is_terse and ((has_account and (has_code or not found[0].label)) or _is_an_unnamed_row(cells))


def _is_an_unnamed_row(cells: list[Cell]) -> bool:
    """With no heading over it, nothing says which of a line's numbers is the account."""
    is_bare = len(cells) == 1 and not cells[0].label and _NUMBER.search(cells[0].text) is not None
    return is_bare and bool(codes_of(cells)) and not accounts_of(cells)


def _is_amount_field(cell: Cell) -> bool:
    if not cell.label or cell.zone is not Zone.BODY:
        return False
    is_money = shape_of(cell.text) is Shape.MONEY or (bool(amounts_in(cell)) and len(cell.text.split()) < 4)
    return (is_money and not mentions("layout.other_figure", cell.key)) or (
        is_amount_label(cell.key) and not cell.text.isalpha()
    )


def _blocks(cells: list[Cell], breaks: list[Break]) -> list[_Range]:
    """A report may repeat one block of fields for each payment."""
    keys = _labels(cells)
    counts = Counter(filter(None, keys))
    amounts = Counter(cell.label for cell in cells if _is_amount_field(cell))
    repeated = {key for key, count in counts.items() if count > 1}
    if len(repeated) < 2 or not repeated & amounts.keys():
        return []
    key = max((own for own in amounts if own in repeated), key=amounts.__getitem__)
    spans = _blocks_around([at for at, own in enumerate(keys) if own == key], cells, breaks)
    # Two fields given twice may be a conflict, unless their accounts differ too.
    accounts = {frozenset(accounts_of(cells[slice(*span)])) for span in spans}
    return spans if len(repeated) > 2 or (all(accounts) and len(accounts) == len(spans)) else []


def _paused_merchants(cells: list[Cell], breaks: list[Break]) -> list[_Range]:
    named = [at for at, cell in enumerate(cells) if cell.zone is Zone.BODY and party_label(cell) == "merchant"]
    anchors = [at for at in named if cells[at].label == cells[named[0]].label]
    has_several = len({cells[at].text for at in anchors} - {""}) > 1
    return _blocks_around(anchors, cells, breaks) if has_several and speaks_of_a_pause(cells) else []


def _labels(cells: list[Cell]) -> list[str]:
    return [cell.label if cell.zone is Zone.BODY else "" for cell in cells]


def _blocks_around(anchors: list[int], cells: list[Cell], breaks: list[Break]) -> list[_Range]:
    """The block that each of these fields stands in."""
    keys = _labels(cells)
    # The first field of a block is the earliest that comes once before each anchor.
    opener = next(own for own in keys if own and _alternates(keys, own, anchors))
    starts = [max(at for at in range(anchor + 1) if keys[at] == opener) for anchor in anchors]
    starts = _widened(_with_leading_values(starts, anchors, cells, breaks), anchors, cells, breaks)
    stops = [_end(cells, breaks, anchor, stop) for anchor, stop in zip(anchors, [*starts[1:], len(cells)], strict=True)]
    if starts[0] and is_title(cells[starts[0] - 1]):
        stops[:-1] = (stop - _is_a_sections_title(cells[stop - 1]) for stop in stops[:-1])
    stops[-1] = _last_end(cells, breaks, anchors[-1], stops[-1], list(zip(starts[:-1], stops, strict=False)))
    return list(zip(starts, stops, strict=True))


def _is_a_sections_title(cell: Cell) -> bool:
    return is_title(cell) and not codes_of([cell]) and mentions("layout.section_topic", plain(cell.line))


def _alternates(keys: list[str], key: str, anchors: list[int]) -> bool:
    stretches = [keys[start + 1 : stop + 1] for start, stop in pairwise([-1, *anchors])]
    is_a_trailer_too = key in keys[anchors[-1] + 1 :]  # Then the first is the report's own, as "Date" may be.
    return all(key in stretch for stretch in stretches) and (not is_a_trailer_too or key == keys[anchors[0]])


def _with_leading_values(starts: list[int], anchors: list[int], cells: list[Cell], breaks: list[Break]) -> list[int]:
    """An account or code that only some blocks open with is their own, and not that of the block above."""
    trailing = {cell.label for cell in cells[anchors[-1] : _run_end(cells, breaks, anchors[-1])]}
    moved = []
    for floor, start in zip([-1, *anchors], starts, strict=False):
        top = start
        while top > floor + 1 and breaks[top] <= Break.LINE and cells[top - 1].label and cells[top - 1].text:
            top -= 1
        is_set_apart = floor < 0 or breaks[top] > Break.LINE or is_title(cells[top - 1])
        own = (at for at in range(top, start) if cells[at].label not in trailing and _has_account_or_code(cells[at]))
        moved.append(next(own, start) if is_set_apart else start)
    return moved


def _run_end(cells: list[Cell], breaks: list[Break], start: int) -> int:
    return next((at for at in range(start + 1, len(cells)) if breaks[at] > Break.LINE), len(cells))


def _has_account_or_code(cell: Cell) -> bool:
    return bool(accounts_of([cell]) or codes_of([cell]))


def _in_doubt(spans: list[_Range], cells: list[Cell], breaks: list[Break]) -> set[int]:
    """The starts of blocks that run together at an account or code which could end one or open the next."""
    endings = {cell.label for cell in _from_the_amount(cells[slice(*spans[-1])])}
    doubts = set()
    for (start, stop), (following, _) in pairwise(spans):
        is_run_on = stop == following and breaks[stop] <= Break.LINE and not is_title(cells[stop])
        odd = (cell for cell in _from_the_amount(cells[start:stop]) if cell.label and cell.label not in endings)
        if is_run_on and any(map(_has_account_or_code, odd)):
            doubts |= {start, following}
    return doubts


def _from_the_amount(block: list[Cell]) -> list[Cell]:
    return block[next((at for at, cell in enumerate(block) if _is_amount_field(cell)), 0) :]


def _widened(starts: list[int], anchors: list[int], cells: list[Cell], breaks: list[Break]) -> list[int]:
    """A block starts with its title, where each has one, and with any field that only some have."""
    while all(at and _may_open_a_block(cells[at - 1]) and breaks[at] < Break.ENTRY for at in starts):
        starts = [at - 1 for at in starts]
    widened = starts[:1]
    for anchor, start in zip(anchors, starts[1:], strict=False):
        opening = max(range(anchor + 1, start + 1), key=lambda at: (max(breaks[at], Break.LINE), at))
        is_own = all(cell.label for cell in cells[opening:start]) and not _heads_a_section(
            cells[opening], cells[: starts[0]]
        )
        widened.append(opening if is_own else start)
    return widened


def _may_open_a_block(cell: Cell) -> bool:
    return is_title(cell) or (not cell.label and shape_of(cell.text) is Shape.DAY)


def _heads_a_section(cell: Cell, above: list[Cell]) -> bool:
    return any(cell.key == other.key for other in above) or mentions("layout.no_section", cell.key)


def _end(cells: list[Cell], breaks: list[Break], anchor: int, stop: int) -> int:
    """Before any total, and before what is set apart at the end, such as the next section's heading."""
    stop = next(
        (
            at
            for at in range(anchor + 1, stop)
            if mentions("layout.total_row", cells[at].key) and breaks[at] > Break.LINE
        ),
        stop,
    )
    keys = Counter(cell.key for cell in cells[:anchor])
    while stop > anchor + 1:
        last = max(range(anchor + 1, stop), key=lambda at: (breaks[at] > Break.LINE, at))
        tail = cells[last:stop]
        is_heading = all(is_title(cell) or (cell.label and keys[cell.key]) for cell in tail) and len(tail) < 3
        if breaks[last] <= Break.LINE or not is_heading or codes_of(tail) or accounts_of(tail):
            break
        stop = last
    return stop


def _last_end(cells: list[Cell], breaks: list[Break], anchor: int, stop: int, others: list[_Range]) -> int:
    """The last block has the fields that follow it closely, and as many other lines as the blocks before it."""
    keys = {cell.label for start, end in others for cell in cells[start:end]} - {""}
    end = max(at for at in range(anchor, len(cells)) if cells[at].label in keys) + 1
    lines = min(_trailing_lines(cells[start:end]) for start, end in others)
    while end < stop and breaks[end] <= Break.LINE and not _sums_up(cells[end]):
        lines -= not cells[end].label and breaks[end] is Break.LINE
        if lines < 0:
            break
        end += 1
    return end


def _trailing_lines(cells: list[Cell]) -> int:
    return next(count for count, cell in enumerate(reversed(cells)) if cell.label)


def _sums_up(cell: Cell) -> bool:
    return mentions("layout.total_row", cell.key) or any(stated_counts([cell]))
