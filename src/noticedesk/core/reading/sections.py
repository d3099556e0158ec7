"""Giving each row of a report the headings that govern it."""

from dataclasses import replace
from itertools import takewhile

import regex

from noticedesk.core.notice import Cell, Item, Zone
from noticedesk.core.reading.shapes import MONEY
from noticedesk.core.vocabulary import mentions, plain

Run = list[Item]  # Payments with nothing between them.
SECTION = "Section"
_LONGEST_TITLE = 9  # words


def with_sections(parts: list[Cell | Run]) -> tuple[list[Cell], list[Item]]:
    """The text that all rows share, and the rows. A heading over only some rows moves into those."""
    runs = [part for part in parts if isinstance(part, list)]
    above: list[list[Cell]] = [[]]
    for part in parts:
        if isinstance(part, Cell):
            above[-1].append(part)
        else:
            above.append([])
    below = above.pop()
    if not runs:
        return below, []
    keys = _governing_keys(above)
    shared: list[Cell] = []
    rows: list[Item] = []
    headings: dict[str, Cell] = {}  # Outermost first.
    running_head = ""
    for cells, run in zip(above, runs, strict=True):
        cells = [cell for cell in cells if cell.key in keys or not _is_repeated(cell, running_head)]
        news = [cell for cell in cells if cell.key not in keys and not _cannot_be_a_heading(cell)]
        title = _title(news, is_only=len(runs) == 1, is_first=not rows)
        if title and title is not cells[-1] and not rows and not mentions("layout.section_topic", plain(title.line)):
            title = None
        if news and not title:
            headings.pop(SECTION, None)
        for cell in cells:
            if cell is title or cell.key in keys:
                headings = _under(headings, cell.key if cell.key in keys else SECTION, _as_heading(cell), cells)
        rest = [cell for cell in cells if cell.key not in keys and (cell is not title or len(runs) == 1)]
        running_head = running_head or " ".join(map(_without_page, rest)) + " "
        shared += _empty_sections_aside(rest)
        rows += (replace(row, cells=(*row.cells, *headings.values())) for row in run)
    return [*shared, *_empty_sections_aside(below)], rows


def _under(headings: dict[str, Cell], key: str, heading: Cell, beside: list[Cell]) -> dict[str, Cell]:
    """A new heading ends the old one of its rank and all below it, as a new company ends the last one's batch."""
    if headings.get(key) == heading:
        return headings
    if key in headings:
        headings = dict(takewhile(lambda entry: entry[0] != key, headings.items()))
    elif not any(_as_heading(cell) in headings.values() for cell in beside):
        headings = {}  # With nothing to show which ranks higher, they are taken for equals.
    return {**headings, key: heading}


def _as_heading(cell: Cell) -> Cell:
    return cell if cell.label and cell.text else Cell(SECTION, (cell.text or cell.label).strip(" *=-#:"))


def is_title(cell: Cell) -> bool:
    text = cell.text or cell.label
    if cell.zone is not Zone.BODY or (cell.label and cell.text) or MONEY.search(text) or text.endswith((",", "!", "?")):
        return False
    is_sentence = text.endswith(".") and not regex.search(r"(?i)\b(?:inc|co|ltd|corp)\.$", text)
    is_short = len(text.split()) <= _LONGEST_TITLE or text.endswith(":")
    return is_short and not is_sentence and regex.search(r"\p{L}{2}", text) is not None


def _governing_keys(above: list[list[Cell]]) -> list[str]:
    """The labels that stand over the first rows, and again with another value over later ones."""
    first = {cell.key: cell.text for cell in above[0] if cell.label and cell.text and cell.zone is Zone.BODY}
    changed = {cell.key for cells in above[1:] for cell in cells if first.get(cell.key, cell.text) != cell.text}
    return [key for key in first if key in changed and not mentions("layout.no_section", key)]


def _title(cells: list[Cell], *, is_only: bool, is_first: bool) -> Cell | None:
    """The nearest heading, which a sentence or two may explain. One over all rows counts if it tells their sort."""
    for cell in reversed(cells[-3:]):
        is_topical = mentions("layout.section_topic", plain(cell.line))
        if _says_none(cell):
            break
        if is_title(cell):
            return cell if is_topical or not is_only else None
        if cell.label and cell is cells[-1] and not is_only and is_title(Cell("", cell.text)):
            return cell if is_topical or not is_first else None
    return None


def _cannot_be_a_heading(cell: Cell) -> bool:
    words = plain(cell.line)
    return cell.zone is not Zone.BODY or mentions("layout.page_turn", words) or mentions("layout.no_section", words)


def _is_repeated(cell: Cell, running_head: str) -> bool:
    return f" {_without_page(cell)} " in f" {running_head}" and not _says_none(cell)


def _without_page(cell: Cell) -> str:
    """A page's head is the same on each but for its number."""
    return regex.sub(r"(?i)(?<=page\W{0,6})[0-9]+", "", cell.line)


def _says_none(cell: Cell) -> bool:
    words = plain(cell.text)
    return words.strip(" .*-()") == "none" or mentions("layout.nothing_to_report", words)


def _empty_sections_aside(cells: list[Cell]) -> list[Cell]:
    """A section with no rows says nothing about the rows of another."""
    empty = {at for at, cell in enumerate(cells) if cell.zone is Zone.BODY and _says_none(cell)}
    empty = {at for at in empty if is_title(cells[at]) and at and is_title(cells[at - 1])}
    return [replace(cell, zone=Zone.ASIDE) if {at, at + 1} & empty else cell for at, cell in enumerate(cells)]
