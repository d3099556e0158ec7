"""A table's rows as payments."""

from collections.abc import Iterator

from noticedesk.core.candidates.accounts import is_account_label
from noticedesk.core.candidates.amounts import is_amount_label
from noticedesk.core.candidates.codes import CODE
from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reading.blocks import Grid, Pair
from noticedesk.core.reading.labels import is_bare_value
from noticedesk.core.reading.payments import speaks_of_a_pause
from noticedesk.core.reading.shapes import Shape, is_account, is_figure, shape_of
from noticedesk.core.reading.zones import Part, Table, field_cell
from noticedesk.core.reasons import Reason, Refusal
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label

_RAGGED_ROW = Refusal(
    Reason.UNSURE, "This row has another number of values than the report has columns, so none of them is certain."
)


def lists_payments(tables: list[Table]) -> bool:
    """Whether tables with the same columns list payments, as against a summary, or one payment's amount and fee."""
    keys = [plain_label(name) for name in tables[0].grid.header]
    rows = [row for table in tables for row in table.grid.rows]
    columns = [[row[at] for row in rows if at < len(row) and row[at]] for at in range(len(keys))]
    named = list(zip(keys, columns, strict=True))
    coded = sum(table.coded_rows for table in tables)
    has_account = any(_holds_accounts(key, values) for key, values in named)
    has_amount = any(
        (is_amount_label(key) or mentions("layout.net_amount", key))
        and (not values or any(character.isdigit() for value in values for character in value))
        for key, values in named
    )
    if not has_amount and not any(shape_of(value) is Shape.MONEY for values in columns for value in values):
        is_changes = any(is_exactly("labels.change_code", key) for key in keys)
        return len(rows) > 1 and (is_changes or (has_account and coded > 0) or (coded == len(rows) and len(keys) > 4))
    if any(is_exactly(f"labels.{party}", key) for key in keys for party in ("merchant", "holder", "payer")):
        return has_amount or has_account or coded > 0
    has_fee = len(keys) <= 4 and any(mentions("terms.fee", plain(cell)) for row in rows for cell in row)
    if len(keys) < 3 or (has_fee and not has_account):
        return False
    if not has_account and any(mentions("layout.count_label", key) for key in keys):
        return False
    if has_account and coded > 0:
        return True
    has_outcome = any(mentions("layout.outcome", plain(cell)) for row in rows[:200] for cell in row)
    return coded >= max(1, len(rows) - 1) or (len(keys) > 3 and (has_account or has_outcome or coded > 0))


def _holds_accounts(key: str, values: list[str]) -> bool:
    masked = sum(shape_of(value) is Shape.MASKED for value in values)
    is_possible = is_account_label(key) or not mentions("labels.identifier", key)
    return 2 * masked > len(values) or (is_possible and 2 * sum(map(is_account, values)) > len(values))


def rows_of(table: Table) -> Iterator[Item]:
    grid, width = table.grid, len(table.grid.header)
    shapes = _column_shapes(grid)
    for at, row in enumerate(grid.rows):
        more = tuple(
            field_cell(block.label, block.value, table.zone)
            if isinstance(block, Pair)
            else Cell("", block.text, table.zone)
            for block in (grid.more[at] if grid.more else ())
        )
        is_whole = len(row) >= width or _only_ends_early(row, grid.header, shapes, is_last=at == len(grid.rows) - 1)
        if not is_whole or any(row[width:]):
            yield Item((Cell("", " | ".join(row), table.zone), *more), fault=_RAGGED_ROW)
        else:
            values = _without_filler(grid.header, [*row[:width], *[""] * (width - len(row))])
            yield Item((*map(field_cell, grid.header, values, [table.zone] * width), *more))


def _column_shapes(grid: Grid) -> list[set[Shape]]:
    longest = min(len(grid.header), max(map(len, grid.rows), default=0))
    whole = [row for row in grid.rows if len(row) == longest]
    shapes = [{shape_of(row[at]) for row in whole} for at in range(longest)]
    return shapes if longest == len(grid.header) or all(map(_fits_its_name, grid.header, shapes)) else []


def _fits_its_name(name: str, shapes: set[Shape]) -> bool:
    key = plain_label(name)
    if is_amount_label(key):
        return shapes <= {Shape.MONEY, Shape.NUMBER, Shape.EMPTY}
    return not (Shape.MONEY in shapes and is_account_label(key)) and (
        Shape.CODE not in shapes or mentions("labels.code", key)
    )


def _only_ends_early(row: tuple[str, ...], header: tuple[str, ...], shapes: list[set[Shape]], *, is_last: bool) -> bool:
    """Some programs leave out a row's last empty values. Figures in their own columns show that none is lost before."""
    if not shapes or not any(map(is_figure, row)):
        return False
    if is_last and any(map(CODE.search, row)) and shape_of(row[-1]) in (Shape.MONEY, Shape.NUMBER):
        return False  # The file may have been cut off in the middle of that number.
    if any(is_amount_label(plain_label(name)) for name in header[len(row) :]) and Shape.MONEY not in map(shape_of, row):
        return False
    return all(
        shape_of(value) is Shape.EMPTY or seen <= {Shape.EMPTY} or shape_of(value) in seen
        for value, seen in zip(row, shapes, strict=False)
    )


def _without_filler(header: tuple[str, ...], values: list[str]) -> list[str]:
    """With a column for each direction, a zero or a dash beside an amount only fills the other."""
    sides = [at for at, name in enumerate(header) if is_exactly("layout.side_column", plain_label(name))]
    zeros = [at for at in sides if not values[at].strip("$0.,-–— ")]
    return ["" if at in zeros and len(zeros) < len(sides) else value for at, value in enumerate(values)]


def cells_of(part: Part) -> Iterator[Cell]:
    if isinstance(part, Cell):
        yield part
    if not isinstance(part, Table):
        return
    for row, item in zip(part.grid.rows, rows_of(part), strict=True):
        words = " ".join(value for value in row if not is_bare_value(value))
        for cell in item.cells:
            # In a breakdown, the row's own words say what its figure is.
            is_figure = len(part.grid.rows) > 1 and is_bare_value(cell.text)
            yield Cell(f"{words} {cell.label}", cell.text, cell.zone) if is_figure else cell


def payment_tables(parts: list[Part]) -> set[Table]:
    alike: dict[tuple[str, ...], list[Table]] = {}
    for part in parts:
        if isinstance(part, Table) and part.zone is Zone.BODY:
            alike.setdefault(part.grid.header, []).append(part)
    is_a_pause = speaks_of_a_pause(part for part in parts if isinstance(part, Cell))
    listing = (
        tables for tables in alike.values() if lists_payments(tables) or (is_a_pause and _lists_merchants(tables))
    )
    return {table for tables in listing for table in tables}


def _lists_merchants(tables: list[Table]) -> bool:
    has_names = any(is_exactly("labels.merchant", plain_label(name)) for name in tables[0].grid.header)
    return has_names and sum(len(table.grid.rows) for table in tables) > 1
