"""Tables: finding them in plain text, and telling rows of fields from rows of records."""

import csv
from collections.abc import Iterator

import regex

from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import Block, Gap, Grid, Pair, squeezed
from noticedesk.core.reading.columns import WIDEST_LINE, chunks, split_table
from noticedesk.core.reading.fields import split_fields, undelimited, unmarked
from noticedesk.core.reading.labels import could_be_label, is_bare_value, is_header, is_known_label, is_label_of
from noticedesk.core.vocabulary import is_exactly, plain_label, starts_with

_RULE = regex.compile(r"[-=_~*+|:─━═ ]{3,}")
_DELIMITERS = "|;\t,"


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None


def is_total(text: str) -> bool:
    """Whether a row sums up the others. "Total Comfort Heating" is a merchant, and does not."""
    key = plain_label(text)
    return starts_with("layout.total_row", key) and all(is_exactly("layout.total_word", word) for word in key.split())


def table_at(lines: list[str], start: int) -> tuple[list[Block], int] | None:
    """The table that starts at this line, if one does, and the number of the line after it."""
    first = lines[start]
    for delimiter in _DELIMITERS:
        if delimiter in first and (table := _delimited_table(lines, start, delimiter)):
            return table
    names = chunks(first) if len(first) <= WIDEST_LINE else []
    if len(names) >= 3 and ":" not in first and is_header(names):
        return _fixed_width_table(lines, start)
    return None


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [undelimited(unmarked(cell)) for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
    try:
        return [squeezed(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _delimited_table(lines: list[str], start: int, delimiter: str) -> tuple[list[Block], int] | None:
    header = _split(lines[start], delimiter)
    is_framed = lines[start].lstrip().startswith("|")
    if not is_framed and not (len(header) >= 3 and is_header(header) and not regex.search(r"[:=]", lines[start])):
        return None
    rows, at = [header], start + 1
    while at < len(lines):
        line, at = lines[at], at + 1
        while delimiter != "|" and line.count('"') % 2 and _closes_quote(lines, at):
            line, at = f"{line} {lines[at]}", at + 1
        if is_rule(line):
            continue
        if delimiter in line:
            rows.append(_split(line, delimiter))
        elif line.strip() or is_framed or not _is_row(lines, at, delimiter, len(header)):
            at -= 1
            break
    return list(table_blocks(rows)), at


def _closes_quote(lines: list[str], at: int) -> bool:
    """A quoted value may run over a few lines; a stray quote must not swallow the rows below it."""
    return any(line.count('"') % 2 for line in lines[at : at + 3])


def _is_row(lines: list[str], at: int, delimiter: str, width: int) -> bool:
    return at < len(lines) and lines[at].strip() != "" and len(_split(lines[at], delimiter)) == width


def _fixed_width_table(lines: list[str], start: int) -> tuple[list[Block], int] | None:
    width = len(chunks(lines[start]))
    rows, at = [], start + 1
    while at < len(lines) and len(line := lines[at]) <= WIDEST_LINE:
        following = lines[at + 1] if at + 1 < len(lines) else ""
        if is_rule(line) or line == lines[start] or (not line.strip() and _is_record(following, width)):
            pass
        elif _is_record(line, width) or (_is_record(following, width) and not is_total(line)):
            rows.append(line)
        else:
            break
        at += 1
    if not rows:
        return ([Grid(tuple(chunks(lines[start])), ())], at) if width > 4 else None
    first_cells = [chunks(row)[0] for row in rows]
    if width <= 4 and 2 * sum(map(is_known_label, first_cells)) >= len(rows):
        return None  # Two fields to a line, the first line's values happening to read like labels.
    return list(table_blocks(split_table(lines[start], rows))), at


def _is_record(line: str, width: int) -> bool:
    cells = chunks(line)
    return 2 * len(cells) > width and not is_total(cells[0]) and any(character.isdigit() for character in line)


def table_blocks(rows: list[list[str]]) -> Iterator[Block]:
    """A table with a header becomes a grid; any other is read row by row as fields."""
    limits.check(len(rows), limits.ROWS + 10, "rows")
    limits.check(max(map(len, rows), default=0), limits.COLUMNS, "columns")
    rows = [row for row in rows if any(row)]
    at = 0
    while at < len(rows):
        if not _names_columns(rows, at):
            yield from _row_fields([cell for cell in rows[at] if cell])
            at += 1
            continue
        end = next((later for later in range(at + 2, len(rows)) if _starts_anew(rows[later])), len(rows))
        body = rows[at + 1 : end]
        totals = [row for row in body if _sums_up(row)]
        yield Grid(tuple(rows[at]), tuple(tuple(row) for row in body if not _sums_up(row)))
        for row in totals:
            yield from _total_fields(rows[at], row)
        at = end
    yield Gap()


def _sums_up(row: list[str]) -> bool:
    return is_total(next(cell for cell in row if cell))


def _starts_anew(row: list[str]) -> bool:
    return is_header(row) or (len(row) == 1 and not any(character.isdigit() for character in row[0]))


def _names_columns(rows: list[list[str]], at: int) -> bool:
    row, below = rows[at], rows[at + 1 : at + 2]
    if not is_header(row):
        return False
    if len(row) > 4 or len(row) == 3:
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


def _row_fields(cells: list[str]) -> Iterator[Block]:
    cells = [cell for cell in cells if cell != ":"]
    labels, values = [cell.rstrip(": ") for cell in cells[::2]], cells[1::2]
    if len(cells) == 2 and (could_be_label(labels[0]) or is_bare_value(values[0])):
        yield Pair(labels[0], values[0])
    elif len(cells) % 2 == 0 and all(map(is_label_of, labels, values)):
        yield from map(Pair, labels, values)
    else:
        yield from split_fields("  ".join(cells))
