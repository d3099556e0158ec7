"""Tables in plain text whose values are separated by commas, semicolons, tabs or bars."""

import csv

import regex

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.reading.blocks import Block, squeezed
from noticedesk.core.reading.fields import is_rule, undelimited, unmarked
from noticedesk.core.reading.grids import heads_values, table_blocks
from noticedesk.core.reading.labels import could_be_header, is_header
from noticedesk.core.reading.shapes import Shape, shape_of

_DELIMITERS = "|;\t,"
_WRAPPED_LINES = 3  # over which a quoted value may go on


def delimited_table(lines: list[str], start: int) -> tuple[list[Block], int] | None:
    """The table that starts at this line, if one does, and the number of the line after it."""
    tables = (_delimited_table(lines, start, delimiter) for delimiter in _DELIMITERS if delimiter in lines[start])
    return next(filter(None, tables), None)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return [undelimited(unmarked(cell)) for cell in line.strip().split("|")]
    try:
        return [squeezed(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _delimited_table(lines: list[str], start: int, delimiter: str) -> tuple[list[Block], int] | None:
    header = _split(lines[start], delimiter)
    is_framed = delimiter == "|" and not header[0] and not is_rule(lines[start])
    if not is_framed and not _names_columns(lines, start, delimiter):
        return None
    rows, at = [header], start + 1
    while at < len(lines):
        line, at = lines[at], at + 1
        while _runs_on(line, lines[at : at + _WRAPPED_LINES], delimiter, len(header)):
            line, at = f"{line} {lines[at]}", at + 1
        if is_rule(line):
            continue
        if delimiter in line:
            rows.append(_split(line, delimiter))
        elif not is_framed and _goes_on(lines, at, delimiter, header):
            rows.append([squeezed(line), *[""] * (len(header) - 1)])
        elif line.strip() or is_framed or not _is_row(lines, at, delimiter, len(header)):
            at -= 1
            break
    return list(table_blocks(_unframed(rows) if delimiter == "|" else rows)), at


def _names_columns(lines: list[str], start: int, delimiter: str) -> bool:
    header = _split(lines[start], delimiter)
    if len(header) < 3 or regex.search(r"(?<!Unnamed): |=", lines[start]) or not could_be_header(header):
        return False
    below = [
        _split(line, delimiter) for line in lines[start + 1 : start + 6] if delimiter in line and not is_rule(line)
    ]
    # A sentence has commas too, with more words between them.
    is_terse = all(len(name.split()) <= (2 if ", " in lines[start] else 5) for name in header)
    return is_header(header) or (is_terse and heads_values(header, [row for row in below if len(row) == len(header)]))


def _unframed(rows: list[list[str]]) -> list[list[str]]:
    """A bar at a line's end is a frame only if the heading has one there. Otherwise it follows an empty value."""
    if not any(row[0] for row in rows):
        rows = [row[1:] for row in rows]
    elif not rows[0][0] and not rows[0][-1]:
        rows = [row if row[0] else row[1:] for row in rows]
    return rows if rows[0][-1] else [row if row[-1] else row[:-1] for row in rows]


def _ends_in_quotes(line: str, delimiter: str) -> bool:
    """A quote opens a value only at its start; in `6" Pipes` it is inches."""
    return line.count('"') % 2 == 1 and regex.search(rf'(?:^|{delimiter}) *"(?:[^"]|"")*+$', line) is not None


def _runs_on(line: str, below: list[str], delimiter: str, width: int) -> bool:
    """Whether a quoted value goes on in the next line. Stray quotes, even two that pair up, must swallow no row."""
    if delimiter == "|" or not _ends_in_quotes(line, delimiter):
        return False
    closing = next((at for at, later in enumerate(below) if later.count('"') % 2), None)
    if closing is None:
        return False
    pieces = (_split(piece.replace('"', ""), delimiter) for piece in (line, *below[: closing + 1]))
    return sum(len(cells) >= max(3, width - 1) and _has_a_payment(cells) for cells in pieces) < 2


def _has_a_payment(cells: list[str]) -> bool:
    return any(CODE.search(cell) or shape_of(cell) is Shape.MONEY for cell in cells)


def _goes_on(lines: list[str], at: int, delimiter: str, header: list[str]) -> bool:
    """Whether more returns follow a blank line or a section's title."""
    below = next((later for later in range(at, min(at + 3, len(lines))) if delimiter in lines[later]), len(lines))
    if not _is_row(lines, below, delimiter, len(header)):
        return False
    return _has_a_payment(_split(lines[below], delimiter))


def _is_row(lines: list[str], at: int, delimiter: str, width: int) -> bool:
    if at >= len(lines) or not lines[at].strip():
        return False
    # The tabs before a row's last, empty values are trimmed off like any space at a line's end.
    fewest = width // 2 + 1 if delimiter == "\t" else width
    return fewest <= len(_split(lines[at], delimiter)) <= width
