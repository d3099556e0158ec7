"""A table's rows as blocks: telling records from fields, titles, units and totals."""

from collections.abc import Iterator
from itertools import zip_longest

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import Block, Gap, Grid, Line, Pair
from noticedesk.core.reading.fields import split_fields
from noticedesk.core.reading.labels import (
    are_labels,
    could_be_header,
    could_be_label,
    is_bare_value,
    is_header,
    is_known_label,
    is_label_of,
)
from noticedesk.core.reading.shapes import MONEY, Shape, is_figure, shape_of
from noticedesk.core.vocabulary import is_exactly, plain_label, starts_with


def is_total(text: str) -> bool:
    """Whether a row sums up the others. "Total Comfort Heating" is a merchant, and does not."""
    key = plain_label(text)
    return starts_with("layout.total_row", key) and all(is_exactly("layout.total_word", word) for word in key.split())


def table_blocks(rows: list[list[str]]) -> Iterator[Block]:
    """A table with a header becomes a grid; any other is read row by row as fields."""
    limits.check(len(rows), limits.TABLE_ROWS, "rows")
    limits.check(max(map(len, rows), default=0), limits.COLUMNS, "columns")
    rows = _upright([row for row in rows if any(row)])
    at = 0
    while at < len(rows):
        if not _names_columns(rows, at):
            yield from _row_fields([cell for cell in rows[at] if cell])
            at += 1
            continue
        header, at = rows[at], at + 1
        if _ends_the_heading(header, rows[at : at + 3]):
            header, at = _joined_heading(header, rows[at]), at + 1
        end = next((later for later in range(at + 1, len(rows)) if _starts_anew(rows, later, header)), len(rows))
        yield from _grid(header, rows[at:end])
        at = end
    yield Gap()


def _upright(rows: list[list[str]]) -> list[list[str]]:
    """A table with its labels down the side and a payment in each column, turned."""
    if (
        len(rows) < 3
        or len(set(map(len, rows))) > 1
        or len(rows[0]) < 3
        or not could_be_header([row[0] for row in rows])
    ):
        return rows
    across = [set(map(shape_of, row[1:])) for row in rows]
    if {Shape.MONEY} in across and ({Shape.MASKED} in across or {Shape.CODE} in across):
        return [list(column) for column in zip(*rows, strict=True)]
    return rows


def is_unit_row(row: list[str]) -> bool:
    return all(not cell or is_exactly("layout.unit", cell.lower()) for cell in row)


def _ends_the_heading(header: list[str], rows: list[list[str]]) -> bool:
    """Whether the first of these rows has the columns' units, or the rest of their names."""
    if not rows or is_unit_row(rows[0]):
        return bool(rows)
    row, below = rows[0], [cell for later in rows[1:] for cell in later]
    is_names = len(row) == len(header) > 2 and sum(map(bool, row)) > 1 and not any(map(is_figure, row))
    return is_names and could_be_header(row) and not _sums_up(row) and Shape.MONEY in map(shape_of, below)


def _joined_heading(upper: list[str], lower: list[str]) -> list[str]:
    return [f"{one} {other}".strip() for one, other in zip_longest(upper, lower, fillvalue="")]


def _grid(header: list[str], body: list[list[str]]) -> Iterator[Block]:
    """A title or a total among the rows parts them into several grids."""
    if len(header) > 3 and len(body) > 2:
        body = [["Total", *row[1:]] if not row[0] and _is_lone_figure(row) else row for row in body]
    records: list[tuple[str, ...]] = []
    more: list[tuple[Line | Pair, ...]] = []
    has_rows = False
    body = [row for row in body if row != header]
    turns = [not any(row[1:]) for row in body if not _sums_up(row)]
    has_remarks = len(turns) > 3 and turns == [False, True] * (len(turns) // 2)  # One under every row.
    for row in body:
        if records and (_is_continuation(row, header) or (has_remarks and not any(row[1:]) and not _sums_up(row))):
            more[-1] += tuple(_row_fields([cell for cell in row if cell]))
        elif _sums_up(row) or (len(header) > 2 and _is_note(row)):
            yield from [Grid(tuple(header), tuple(records), more=tuple(more))] if records else []
            yield from _total_fields(header, row) if _sums_up(row) else split_fields(row[0])
            records, more = [], []
        else:
            records.append(tuple(row))
            more.append(())
            has_rows = True
    if records or not has_rows:
        yield Grid(tuple(header), tuple(records), more=tuple(more))


def _is_continuation(row: list[str], header: list[str]) -> bool:
    """A remark on the row above, which leaves the first column empty or gives that row's code."""
    filled = [cell for cell in row if cell]
    if len(header) < 4 or len(filled) > 1 or _sums_up(row):
        return False
    if row[0]:
        return CODE.search(row[0]) is not None and not MONEY.search(row[0]) and is_known_label(row[0].partition(":")[0])
    return shape_of(filled[0]) in (Shape.WORDS, Shape.CODE)


def _is_lone_figure(row: list[str]) -> bool:
    filled = [cell for cell in row if cell]
    return len(filled) == 1 and is_bare_value(filled[0])


def _is_note(row: list[str]) -> bool:
    """A spreadsheet pads a line of text, such as a footer, to the table's width."""
    return not any(row[1:]) and not is_bare_value(row[0]) and not CODE.search(row[0])


def _sums_up(row: list[str]) -> bool:
    title = next(cell for cell in row if cell)
    is_subtotal = title.lower().endswith((" total", " subtotal")) and len(row) > 2 and not any(map(CODE.search, row))
    return is_total(title) or is_subtotal


def _starts_anew(rows: list[list[str]], at: int, header: list[str]) -> bool:
    row, below = rows[at], rows[at + 1 : at + 3]
    if len(row) == 1:
        is_title = len(header) > 2 and any(len(later) == len(header) for later in below)
        return not is_title and not any(character.isdigit() for character in row[0])
    is_over_figures = any(is_figure(cell) for later in below for cell in later) or len(row) != len(header)
    return row != header and (
        (is_header(row) and is_over_figures) or (len(row) != len(header) and heads_values(row, below))
    )


def heads_values(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row has only names, in whatever words, over a row with an amount or a code in it."""
    of_a_payment = {Shape.MONEY, Shape.CODE}  # An amount in cents looks like any number.
    records = [later for later in below if 2 * len(later) > len(row) and of_a_payment & set(map(shape_of, later))]
    names = sum(map(bool, row))
    if not records or names < 3 or 2 * names <= len(records[0]) or not could_be_header(row):
        return False
    return not any(name.endswith(":") for name in row) and not are_fields(row, records[0])


def are_fields(names: list[str], values: list[str]) -> bool:
    """Two or three fields to a line, the first line's values happening to read like labels."""
    if len(names) not in (4, 6) or len(values) % 2 or any(map(is_figure, values[::2])):
        return len(names) <= 4 and is_known_label(values[0]) and not is_header(names)
    if sum(map(is_known_label, names[1::2])) == len(names) // 2 and not is_known_label(values[0]):
        return False
    return is_known_label(values[0].rstrip(":")) or all(is_known_label(label) for label in values[2::2])


def _names_columns(rows: list[list[str]], at: int) -> bool:
    row, below = rows[at], rows[at + 1 : at + 2]
    if not is_header(row):
        is_upper_line = _ends_the_heading(row, rows[at + 1 : at + 4]) and len(row) > 4 and any(row[2:])
        names = _joined_heading(row, below[0]) if is_upper_line else row
        is_over_another = bool(below) and not is_upper_line and could_be_header(below[0]) and len(below[0]) > 1
        return not is_over_another and heads_values(names, rows[at + 1 : at + 5])
    if len(row) > 4 or len(row) == 3 or (len(row) == 4 and any(is_figure(cell) for own in below for cell in own[::2])):
        return True
    if len(row) == 4 and _ends_the_heading(row, rows[at + 1 : at + 4]) and all(map(is_known_label, below[0])):
        return True
    if len(row) == 4 and is_known_label(row[1]) and is_exactly("labels.never_a_value", plain_label(row[3])):
        return True
    # Two or four cells may as well be labels beside their values, as in "Type | Payout".
    return (
        bool(below)
        and len(below[0]) == len(row)
        and not is_known_label(below[0][0].rstrip(":"))
        and (len(row) == 4 or is_exactly("labels.never_a_value", plain_label(row[1])))
    )


def _total_fields(header: list[str], row: list[str]) -> Iterator[Block]:
    title = next(cell for cell in row if cell)
    yield from split_fields(title)
    names = header if len(header) == len(row) else [""] * len(row)
    yield from (
        Pair(f"{title} {name}".strip(), cell) for name, cell in zip(names, row, strict=True) if cell not in ("", title)
    )


def _row_fields(cells: list[str]) -> Iterator[Line | Pair]:
    cells = [cell for cell in cells if cell != ":"]
    labels, values = [cell.rstrip(": ") for cell in cells[::2]], cells[1::2]
    if len(cells) > 1 and ": " in cells[0] and is_known_label(cells[0].partition(": ")[0]):
        yield from (block for cell in cells for block in split_fields(cell))
    elif len(cells) == 2 and (could_be_label(labels[0]) or is_bare_value(values[0])):
        yield Pair(labels[0], values[0])
    elif len(cells) % 2 == 0 and (all(map(is_label_of, labels, values)) or are_labels(labels, values)):
        yield from map(Pair, labels, values)
    else:
        yield from split_fields("  ".join(cells))
