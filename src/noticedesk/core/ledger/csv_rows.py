"""The rows of a ledger's CSV file. A slip that would hide or shift cells makes the whole file unreadable."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from noticedesk.core.ledger.rows import NO_HEADING, LedgerError, is_heading, is_total

_DELIMITERS = ",;\t|"
_TITLE_LINES = 20
_OPEN_QUOTE = 'has a quote (") that is not closed, which would hide what follows it. Close it or remove it'
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


def rows_in(blocks: Iterable[str]) -> Iterator[Sequence[str]]:
    """Of blocks of whole lines, the heading first. Raises LedgerError, which names the line and quotes nothing."""
    rest = (found[0] for block in blocks for found in _LINE.finditer(block))
    top = list(islice(rest, 2 * _TITLE_LINES))
    skipped, delimiter = _heading_in(top)
    lines: list[str] = []  # Those of the row that is being read.

    def source() -> Iterator[str]:
        # With one more line, a quote that is left open on the last runs on like any other.
        for line in chain(top[skipped:], rest, ["\n"]):
            lines.append(line)
            yield line

    number, width = skipped + 1, 0
    try:
        for row in csv.reader(source(), delimiter=delimiter, skipinitialspace=True):
            width = width or len(row)
            if "".join(lines).count('"') % 2 and _is_shifted(row, lines, delimiter):
                raise LedgerError(f"line {number:,} {_OPEN_QUOTE}")
            if (len(lines) > 1 or len(row) != width) and (fault := _fault(row, lines, delimiter, width)):
                raise LedgerError(f"line {number:,} {fault}")
            yield row
            number += len(lines)
            lines.clear()
    except csv.Error:  # A cell has grown past the reader's limit.
        raise LedgerError(f"line {number:,} {_OPEN_QUOTE if len(lines) > 1 else 'is too long'}") from None


def _heading_in(top: list[str]) -> tuple[int, str]:
    """How many lines stand above the heading, and its delimiter."""
    for at in range(min(len(top), _TITLE_LINES)):
        for delimiter in sorted(_DELIMITERS, key=top[at].count, reverse=True):
            with suppress(csv.Error):
                if is_heading(next(csv.reader(top[at:], delimiter=delimiter, skipinitialspace=True))):
                    return at, delimiter
    raise LedgerError(NO_HEADING)


def _fault(row: list[str], lines: list[str], delimiter: str, width: int) -> str | None:
    if any('"' in line for line in lines) and not _is_well_quoted(lines, delimiter):
        return _OPEN_QUOTE
    if len(lines) > 1:
        # Two stray quotes close each other. Their cell then has a row's delimiters; those of prose precede a space.
        cells = [cell for cell in row if "\n" in cell or "\r" in cell]
        inside = sum(cell.count(delimiter) for cell in cells)
        if f"{delimiter} " not in lines[0].partition('"')[0]:
            inside -= sum(cell.count(f"{delimiter} ") for cell in cells)
        if inside >= width - 1 or len(row) > width or (inside and len(row) < width):
            return _OPEN_QUOTE
    if len(row) != width and "".join(lines).count('"') % 2 and any(cell.endswith('"') for cell in row):
        return 'has a closing quote (") that was never opened. Open it or remove it'
    if any(map(str.strip, row[width:])) and not is_total(row[0]):
        return f"has more cells than the heading. Put quotes around a value that has a {delimiter!r} in it"
    return None


def _is_shifted(row: list[str], lines: list[str], delimiter: str) -> bool:
    """A stray quote, closed by a later cell's opening one, joins two cells and parts another. The count stays."""
    return not _is_well_quoted(lines, delimiter) or any(cell.rstrip(' "').endswith(delimiter) for cell in row)


def _is_well_quoted(lines: list[str], delimiter: str) -> bool:
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
