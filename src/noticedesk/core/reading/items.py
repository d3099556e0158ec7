"""Dividing a message into items, one for each payment."""

from dataclasses import replace
from itertools import chain

import regex

from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.ranking import Rank, rank_of
from noticedesk.core.reading import limits, totals
from noticedesk.core.reading.copies import is_retold, without_copies
from noticedesk.core.reading.documents import Document
from noticedesk.core.reading.leftovers import stray_lines, unaccounted
from noticedesk.core.reading.lists import payments_in_lists
from noticedesk.core.reading.payments import accounts_of, codes_of, payments_in, tells_an_outcome
from noticedesk.core.reading.prose import payments_in_prose
from noticedesk.core.reading.rows import cells_of, payment_tables, rows_of
from noticedesk.core.reading.sections import SECTION, Run, with_sections
from noticedesk.core.reading.units import in_units, says_cents
from noticedesk.core.reading.zones import Break, Table
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.vocabulary import mentions, plain

_NUMBER = regex.compile(r"[0-9][0-9,./-]*")
_BESIDE_ANOTHER = Refusal(
    Reason.UNSURE, "The message reports another payment itself, so this row may be only background to that one."
)
_LISTED_TWICE = "The message lists the same payments in more than one place. Each was read once."
_EMPTY_REPORT = Refusal(Reason.EMPTY_REPORT, "The report lists no payments, so there is nothing to write about.")


def divide(documents: list[Document]) -> tuple[list[Item], list[str]]:
    """The items, and remarks on how they were found."""
    tables = payment_tables([part for document in documents for part in document.parts])
    advices = [
        document for document in documents if document.is_pdf and document.tells_of_a_return and not document.has_table
    ]
    if len(advices) < 2:
        advices = []  # One alone is read together with the message.
    found = [_payments_in_tables(document, tables) for document in documents if document not in advices]
    cells = [cell for around, _ in found for cell in around]
    lists = [*(rows for _, rows in found), [row for one in advices for row in _payments_in_advice(one)]]
    count = sum(map(len, lists))
    limits.check(count, limits.ROWS, "rows")
    rows = without_copies(lists)
    remarks = [_LISTED_TWICE] if len(rows) < count else []
    is_report = bool(tables or advices) or any(document.entries is not None for document in documents)
    if not rows:
        _check_size(cells, [])
        cells, rows = _payments_in_text(documents) or (cells, [])
    _check_size(cells, rows)
    is_in_cents = says_cents(cells)
    cells = in_units(cells, is_in_cents=is_in_cents)
    rows = [
        row if row.entry else replace(row, cells=tuple(in_units(row.cells, is_in_cents=is_in_cents))) for row in rows
    ]
    items, gaps = _report(rows, cells) if rows else _single(cells, is_report=is_report)
    return items, [*remarks, *gaps]


def _payments_in_tables(document: Document, tables: set[Table]) -> tuple[list[Cell], list[Item]]:
    """The text around a document's payments, and the payments."""
    parts: list[Cell | Run] = []
    for part in document.parts:
        if isinstance(part, Table) and part in tables:
            parts += [list(rows_of(part))] if part.grid.rows else []
        else:
            parts += cells_of(part)
    cells, rows = with_sections(parts)
    return cells, [*(document.entries or ()), *rows]


def _payments_in_text(documents: list[Document]) -> tuple[list[Cell], list[Item]] | None:
    placed = [
        (max(document.breaks.get(at, Break.LINE), Break.NONE if at else Break.GAP), cell)
        for document in documents
        for at, part in enumerate(document.parts)
        for cell in cells_of(part)
    ]
    cells, breaks = [cell for _, cell in placed], [before for before, _ in placed]
    parts = payments_in_lists(cells, breaks)
    return with_sections(parts) if parts else payments_in_prose(cells, breaks)


def _payments_in_advice(document: Document) -> list[Item]:
    cells = [cell for part in document.parts for cell in cells_of(part)]
    _check_size(cells, [])
    found = _payments_in_text([document])
    return found[1] if found else [Item(tuple(cells))]


def _check_size(cells: list[Cell], rows: list[Item]) -> None:
    limits.check(len(cells), limits.CELLS, "sentences and fields")
    limits.check(len(rows) * len(cells), limits.ROWS_TIMES_CELLS, "rows times lines around them")
    lengths = [len(cell.line) for cell in chain(cells, *(row.cells for row in rows))]
    limits.check(max(lengths, default=0), limits.CELL_LENGTH, "characters in one sentence or field")
    limits.check(sum(lengths[: len(cells)]), limits.CELL_CHARACTERS, "characters outside a report's rows")
    numbers = sum(len(_NUMBER.findall(cell.text)) for cell in cells)
    limits.check(numbers, limits.NUMBERS, "numbers outside a report's rows")


def _report(rows: list[Item], around: list[Cell]) -> tuple[list[Item], list[str]]:
    context, is_file = tuple(around), rows[0].entry is not None
    if (len(rows) > 1 or is_file) and _has_own_record(around, rows):
        return [Item(context), *(replace(row, is_row=True, fault=_BESIDE_ANOTHER) for row in rows)], []
    if len(rows) == 1 and is_file and is_retold(rows[0], context):
        return [Item(context)], []  # The message can say whose account it was, which the file hardly does.
    strays = stray_lines(around, rows)
    context = tuple(cell for cell in around if not any(cell in stray.cells for stray in strays))
    missing, remarks = unaccounted(context, [*rows, *strays])
    items = [*rows, *strays, *missing]
    if len(items) == 1 and not is_file and items[0].fault is None and not _has_other_sections(around):
        # With one payment, the text around the table is about that payment.
        titles = {cell.text.rstrip(":") for cell in items[0].cells if cell.label == SECTION}
        return [Item((*(cell for cell in context if cell.line.rstrip(": ") not in titles), *items[0].cells))], remarks
    return [replace(item, context=context, is_row=True) for item in items], remarks


def _has_other_sections(around: list[Cell]) -> bool:
    return _says_nothing_came(around) or any(
        mentions("layout.total_row", plain(cell.line)) and amounts_in(cell) for cell in around if cell.is_current
    )


def _has_own_record(around: list[Cell], rows: list[Item]) -> bool:
    """Whether the text around a table reports, with an account and a code, a return that is none of its rows."""
    around = [cell for cell in around if rank_of(cell) < Rank.OTHER]
    if not codes_of(around) or not accounts_of(around):
        return False
    in_rows = {figure.money for row in rows for cell in row.cells for figure in amounts_in(cell)}
    return any(
        figure.money not in in_rows
        for cell in around
        if is_amount_label(cell.key) or (codes_of([cell]) and cell.text.endswith("."))
        for figure in payments_in(cell)
    )


def _single(cells: list[Cell], *, is_report: bool) -> tuple[list[Item], list[str]]:
    """A message with no rows tells of one payment or none, unless it speaks of more than were found."""
    item = Item(tuple(cells))
    has_payment = any(map(payments_in, cells)) or (not is_report and _has_a_record(cells))
    is_empty = not has_payment and (is_report or _says_nothing_came(cells)) and not codes_of(cells)
    if has_payment:
        counts = [cell for _, cell in totals.stated_counts(cells)]
        missing, remarks = unaccounted(counts, [item])
    else:
        is_counted = any(count for count, _ in totals.stated_counts(cells))
        stated = [cell for cell in cells if is_report or is_counted or (is_empty and tells_an_outcome([cell]))]
        missing, remarks = unaccounted(stated, [])
    if not missing:
        return [replace(item, fault=_EMPTY_REPORT if is_empty else None)], remarks
    is_whole = has_payment and bool(accounts_of(cells)) and not totals.states_a_total(cells)
    first = item if is_whole else replace(item, fault=missing[0].fault)
    others = missing if has_payment else missing[1:]
    return [first, *(replace(other, context=item.cells, is_row=True) for other in others)], remarks


def _has_a_record(cells: list[Cell]) -> bool:
    fields = [cell for cell in cells if cell.label]
    return bool(accounts_of(fields)) and any(regex.search(r"\b[RC][0-9]{2}\b", cell.text) for cell in fields)


def _says_nothing_came(cells: list[Cell]) -> bool:
    return any(
        cell.zone in (Zone.SUBJECT, Zone.BODY) and mentions("layout.nothing_to_report", plain(cell.line))
        for cell in cells
    )
