"""The same payments told twice, as when a report comes in the body, as a CSV file and as a PDF."""

from collections import Counter

from noticedesk.core.candidates.accounts import accounts_in
from noticedesk.core.candidates.amounts import amounts_in, is_amount_label
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.notice import Cell, Item, Zone


def without_copies(lists: list[list[Item]]) -> list[Item]:
    """The rows of all lists but those that another holds whole. Two like rows in one list are two payments."""
    lists = [rows for rows in lists if rows]
    if len(lists) < 2:
        return lists[0] if lists else []
    marks = [Counter(_payment_key(row.cells) for row in rows) for rows in lists]

    def is_copy(at: int) -> bool:
        is_told_apart = all(all(mark) for mark in marks[at])
        return is_told_apart and (marks[at] in marks[:at] or any(marks[at] < other for other in marks))

    return [row for at, rows in enumerate(lists) if not is_copy(at) for row in rows]


def is_retold(row: Item, cells: tuple[Cell, ...]) -> bool:
    body = tuple(cell for cell in cells if cell.zone is Zone.BODY)
    return all(own and own <= told for own, told in zip(_payment_key(row.cells), _payment_key(body), strict=True))


def _payment_key(cells: tuple[Cell, ...]) -> tuple[frozenset[str], ...]:
    """What tells one payment from another: its amount, code and account."""
    named = [cell for cell in cells if is_amount_label(cell.key) or not cell.label]
    return (
        frozenset(str(figure.money) for cell in named for figure in amounts_in(cell)),
        frozenset(code for cell in cells for code in CODE.findall(cell.text)),
        frozenset(str(found.value) for cell in cells for found in accounts_in(cell)),
    )
