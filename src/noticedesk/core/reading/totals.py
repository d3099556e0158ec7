"""Reconciling the payments that were read with the counts and totals that the message states."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations

import regex

from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.spelt_amounts import WORTH
from noticedesk.core.notice import Cell, Item, Zone, is_reply
from noticedesk.core.reading.payments import codes_of, payments_in, tells_an_outcome
from noticedesk.core.values import Money
from noticedesk.core.vocabulary import mentions, plain, plain_label

_WORDS = {word: number for word, number in WORTH.items() if 2 <= number <= 10} | {"both": 2}
_THINGS = r"(?:items?|entries|entry|returns?|records?|rows?|transactions?|rejects|exceptions)"
_LABELLED_COUNT = regex.compile(
    rf"""(?ix) (?: total [ _] (?:returned[ ])? {_THINGS} (?:[ ]returned)? | {_THINGS} [ _]
          (?:count|returned|in[ ](?:this[ ])?(?:report|file|export))
        | (?:number|no\.?|\#) [ ] of [ ] {_THINGS}
        | ^ (?:(?:returned[ ]|failed[ ])?{_THINGS}(?<=s)|count) )
    [ :=.]+ (?P<number> [0-9]{{1,6}} ) (?! [.,/-]? [0-9] )"""
)
_TOLD_COUNT = regex.compile(
    rf"""(?ix) (?<! [0-9$.,/\#*:-] | \b(?:of|ending|in|last|first|next|page|than|to)[ ] )
    \b (?P<number> [0-9]{{1,3}} | {"|".join(_WORDS)} ) [ ] (?: of [ ] (?: [\w'’]+ [ ] ){{1,3}}? )?
    (?: (?:new|returned|failed|rejected|ach|bank|merchant|customer|separate|held) [ ] )*
    (?: (?P<plain> items|entries|returns|records|rows|rejects|exceptions|(?:item|return)\(s\) )
      | payments|payouts|deposits|debits|credits|refunds|transfers|transactions|sales|installments|e-?checks ) (?!\w)"""
)
_TOTAL = regex.compile(r"(?i)total")
_NOT_ITS_NAME = regex.compile(r"\b(?:debits?|credits?|items?|count|[0-9]+)\b|\W")
_SIDES = {"debit": regex.compile(r"(?i)\b(?:d|dr|db|debits?)\b"), "credit": regex.compile(r"(?i)\b(?:c|cr|credits?)\b")}
_FEW = 12  # values in a column that sorts the rows, or columns of money


@dataclass(frozen=True)
class Shortfall:
    """A difference between what a message says that it holds and what was read, with the cell that says so."""

    explanation: str
    cell: Cell
    missing: int  # Payments, at the least.


@dataclass(frozen=True)
class _Total:
    cell: Cell
    name: str
    side: str
    cents: int


def shortfalls(around: Sequence[Cell], rows: list[Item]) -> Iterator[Shortfall]:
    counts = dict(stated_counts(around))
    if counts and len(rows) not in counts and (most := max(counts)) > len(rows):
        words = f"The report counts {most} items, but {len(rows)} could be found. Check it for a missing payment."
        yield Shortfall(words, counts[most], most - len(rows))
    totals = list(dict.fromkeys(_stated_totals(around)))
    amounts = [_own_amount(row) for row in rows] if totals else []
    if not totals or any(row.fault and not cents for row, cents in zip(rows, amounts, strict=True)):
        return
    whole, sums = sum(amounts), _sums(rows, amounts, around)
    running = set(accumulate(amounts, initial=0))
    sides = [_side_of(row) for row in rows]
    if rows and any(total.cents == whole and not total.side for total in totals):
        return
    for total in totals:
        if total.cents in sums or any(start + total.cents in running for start in running):
            continue
        is_by_side = bool(total.side) and all(sides)
        own = sum(cents for cents, side in zip(amounts, sides, strict=True) if not is_by_side or side == total.side)
        stated = total.cents if is_by_side else sum(other.cents for other in totals if other.name == total.name)
        words = (
            f"The report gives a {total.side + ' ' if is_by_side else ''}total of {Money(stated).written()}, but its "
            f"rows add up to {Money(own).written()}: a gap of {Money(abs(stated - own)).written()}."
        )
        if stated != own:
            yield Shortfall(words, total.cell, int(stated > own))


def stated_counts(cells: Sequence[Cell]) -> Iterator[tuple[int, Cell]]:
    """How many payments the message says that it reports."""
    if any(cell.zone is Zone.SUBJECT and mentions("layout.period", plain(cell.text)) for cell in cells):
        return
    for cell in cells:
        words = plain(cell.line)
        if (
            not cell.is_current
            or (cell.zone is Zone.SUBJECT and is_reply(cell.text))
            or _is_about_other_payments(words)
        ):
            continue
        for found in (*_LABELLED_COUNT.finditer(cell.line), *_TOLD_COUNT.finditer(cell.line)):
            nearby = plain(cell.line[max(0, found.start() - 12) : found.end() + 16])
            is_of_payments = found.re is _LABELLED_COUNT or found["plain"] or _has_an_outcome(cell.line, found)
            if is_of_payments and not mentions("layout.not_listed", nearby):
                yield _WORDS.get(found["number"].lower()) or int(found["number"]), cell


def _has_an_outcome(line: str, count: regex.Match[str]) -> bool:
    clause = regex.split(r"[,;]| and ", line[count.start() :], maxsplit=1)[0]
    return tells_an_outcome([Cell("", f"{line[max(0, count.start() - 12) : count.start()]}{clause}")])


def states_a_total(cells: Sequence[Cell]) -> bool:
    return any(_stated_totals(cells))


def _is_about_other_payments(words: str) -> bool:
    return any(mentions(f"layout.{name}", words) for name in ("period", "past", "background"))


def _stated_totals(cells: Sequence[Cell]) -> Iterator[_Total]:
    for cell in cells:
        position = 0
        for figure in amounts_in(cell) if cell.zone is Zone.BODY else ():
            label = f"{cell.label if position == 0 else ''} {cell.text[position : figure.span.start][-60:]}"
            position, key = figure.span.end, plain_label(label)
            is_of_rows = not any(mentions(f"layout.{name}", key) for name in ("not_a_total", "not_listed", "period"))
            if _TOTAL.search(label) and is_of_rows and figure.money.cents:
                yield _Total(
                    cell,
                    _NOT_ITS_NAME.sub("", key[max(0, key.rfind("total") - 8) :]),
                    _side(label.replace("_", " ")),
                    figure.money.cents,
                )


def _side(text: str) -> str:
    named = [side for side, words in _SIDES.items() if words.search(text)]
    return named[0] if len(named) == 1 else ""


def _amount_cell(row: Item) -> Cell | None:
    named = (cell for cell in row.cells if is_amount_label(cell.key) and amounts_in(cell))
    others = (cell for cells in (filter(payments_in, row.cells), filter(amounts_in, row.cells)) for cell in cells)
    return next(named, None) or next(others, None)


def _own_amount(row: Item) -> int:
    cell = _amount_cell(row)
    return (payments_in(cell) or amounts_in(cell))[0].money.cents if cell else 0


def _side_of(row: Item) -> str:
    marks = [cell.text for cell in row.cells if mentions("labels.direction", cell.key)]
    return _side(" ".join([cell.line if (cell := _amount_cell(row)) else "", *marks]))


def _sums(rows: list[Item], amounts: list[int], around: Sequence[Cell]) -> set[int]:
    """What a total may fairly be: of any column, over all rows or those of one sort, net or with fees."""
    columns: dict[str, Counter[int]] = defaultdict(Counter)
    sorts: dict[str, dict[object, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, row in enumerate(rows):
        side, has_code, cell = _side_of(row), bool(codes_of(row.cells)), _amount_cell(row)
        is_negative = cell is not None and regex.search(r"[-−(]", cell.text) is not None
        for name, sort in {" side": side, " code": has_code, " both": (side, has_code), " sign": is_negative}.items():
            sorts[name][sort].append(at)
        for cell in row.cells:
            if figures := amounts_in(cell):
                columns[cell.key][at] = figures[0].money.cents
            else:
                sorts[cell.key][cell.text].append(at)
    subsets = [subset for values in sorts.values() if len(values) <= _FEW for subset in values.values()]
    sums: set[int] = set()
    wholes = []
    for column in (Counter(dict(enumerate(amounts))), *list(columns.values())[:_FEW]):
        wholes.append(whole := column.total())
        parts = [sum(column[at] for at in subset) for subset in subsets]
        sums |= {whole, *parts, *(whole - part for part in parts), *(abs(whole - 2 * part) for part in parts)}
    fees = {
        figure.money.cents * times
        for cell in around
        if mentions("terms.fee", plain(cell.line))
        for figure in amounts_in(cell)
        for times in (1, len(rows))
    }
    pairs = [*combinations(wholes[1:], 2), *((wholes[0], fee) for fee in fees if rows)]
    return sums | {abs(one + sign * other) for one, other in pairs for sign in (1, -1)}
