"""Fixed-width reports, whose headings and records may run over several lines, and over sections and pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, takewhile

import regex

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import Block, Gap, Grid, Line, Pair, squeezed
from noticedesk.core.reading.columns import CHUNK, WIDEST_LINE, by_column, chunks, indent, spaced_fields, split_table
from noticedesk.core.reading.fields import is_banner, is_rule
from noticedesk.core.reading.grids import are_fields, is_total, is_unit_row
from noticedesk.core.reading.labels import could_be_header, is_header, is_known_label
from noticedesk.core.reading.shapes import MONEY, Shape, is_figure, shape_of
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label

_TALLEST_HEADING = 4  # lines
_FIRST_RECORD_WITHIN = 8  # lines of the heading
_LONGEST_BREAK = 20  # lines with text between two records, as at the turn of a page
_LONGEST_PAGE = 70  # lines, blank ones too
_ALIKE = 0.5
_PIECE = regex.compile(r"\S*[0-9]\S*|[^\s0-9]++(?!\S)(?: [^\s0-9]++(?!\S))*")
_LABELLED = regex.compile(r"\s*[A-Za-z][^:=]{0,30}?(?<! {2}.*)\s*[:=]")
_MONEY_OR_CODE = regex.compile(f"{MONEY.pattern}|{CODE.pattern}")


@dataclass
class _Record:
    lines: list[str]  # One for each line of the heading, if that is stacked.
    more: list[str] = field(default_factory=list)


def fixed_width_table(
    lines: list[str], start: int, prose: Callable[[list[str]], Iterator[Block]]
) -> tuple[list[Block], int] | None:
    """A grid for each run of records, with what stands between the runs as `prose` reads it."""
    heading = _heading(lines, start)
    if not heading:
        return None
    below = start + len(heading)
    names = max(map(chunks, heading), key=len)
    first = _first_record(lines, below, len(chunks(heading[0])), is_known=is_header(names))
    if first is None:
        is_empty_table = is_header(names) and (len(names) > 4 or any(map(is_rule, lines[below : below + 1])))
        return ([Grid(tuple(names), ())], below) if is_empty_table else None
    is_stacked = _is_stacked(heading, lines[first : first + len(heading)])
    is_underlined = is_header(names) and is_rule(lines[below])
    if not is_underlined and _are_fields(
        names, [*heading[1:], *takewhile(bool, lines[first : first + _FIRST_RECORD_WITHIN])]
    ):
        return None
    if not is_header(names) and not _MONEY_OR_CODE.search(" ".join(lines[first : first + len(heading)])):
        return None
    models = lines[first : first + (len(heading) if is_stacked else 1)]
    parts, end = _Scan(heading, models).read(lines, below, first)
    records = [part for part in parts if isinstance(part, _Record)]
    limits.check(len(records), limits.TABLE_ROWS, "rows")
    header, rows = _cut(heading if is_stacked else [_filled_positions(heading)], heading, records)
    limits.check(len(header), limits.COLUMNS, "columns")
    blocks: list[Block] = []
    values = iter(rows)
    for is_record, group in groupby(parts, key=lambda part: isinstance(part, _Record)):
        run = list(group)
        if is_record:
            more = tuple(_continuation(part.more) for part in run if isinstance(part, _Record))
            blocks.append(Grid(header, tuple(next(values) for _ in run), more=more))
        else:
            blocks += (block for line in run if isinstance(line, str) for block in prose([line]))
    return [*blocks, Gap()], end


@lru_cache(maxsize=64)
def _is_heading_line(line: str) -> bool:
    is_plain = len(line) <= WIDEST_LINE and not regex.search(r"(?<!Unnamed):|=", line) and not is_rule(line)
    return is_plain and could_be_header(chunks(line))


def _heading(lines: list[str], start: int) -> list[str]:
    """The lines that name the columns. A title just above them stands over no column of its own, and is left out."""
    if "  " not in lines[start] or not _is_heading_line(lines[start]):
        return []
    if mentions("layout.page_turn", plain(lines[start])) and not is_header(chunks(lines[start])):
        return []
    heading = [lines[start]]
    for line in lines[start + 1 : start + _TALLEST_HEADING]:
        if not _is_heading_line(line) or not (is_unit_row(chunks(line)) or _stands_in_columns(line, heading)):
            break
        heading.append(line)
    if len(chunks(heading[0])) == 1 and not any(_stands_in_columns(heading[0], [line]) for line in heading[1:]):
        return []
    return heading if max(len(chunks(line)) for line in heading) >= 3 else []


def _stands_in_columns(line: str, others: list[str]) -> bool:
    own = [chunk.span() for chunk in CHUNK.finditer(line)]
    theirs = [chunk.span() for other in others for chunk in CHUNK.finditer(other)]
    if len(own) == 1:
        is_a_name = len(line.split()) == 1 or (is_known_label(line.strip()) and _is_a_column(line))
        return is_a_name and own[0][0] > theirs[0][0] and any(_lines_up(own[0], other) for other in theirs)
    if len(others) > 1 or len(own) > 2 < len(theirs):
        return True
    fewer, more = sorted((own, theirs), key=len)
    return all(sum(one[0] < other[1] and other[0] < one[1] for other in more) <= 1 for one in fewer)


def _is_a_column(line: str) -> bool:
    """A plural is taken for the title of a section, such as "RETURNED CREDITS"."""
    return not line.lower().endswith("s")


def _lines_up(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] == other[0] or one[1] == other[1]


def _first_record(lines: list[str], start: int, width: int, *, is_known: bool) -> int | None:
    for at in range(start, min(start + _FIRST_RECORD_WITHIN, len(lines))):
        line, cells = lines[at], chunks(lines[at])
        if len(line) > WIDEST_LINE or _sums_up(line) or (len(cells) > 2 and _is_heading_line(line) and at > start + 1):
            return None
        pieces = max(len(cells), len(_pieces(line)) if len(cells) > 1 else 0)
        if pieces > 1 and 2 * pieces > width and not _LABELLED.match(line) and regex.search("[0-9]", line):
            if pieces > 2 or MONEY.search(line):
                return at
        elif not is_known and at == start and _LABELLED.match(line) and MONEY.search(line):
            return None
    return None


def _are_fields(names: list[str], lines: list[str]) -> bool:
    """Two or three fields to a line, the first line's values happening to read like labels."""
    rows = [chunks(line) for line in lines if regex.search("[0-9]", line) and not _sums_up(line)]
    rows = [row for row in rows if len(row) > 1 and not _LABELLED.match(row[0])]
    if not rows or len(names) > 6:
        return False
    thirds = [row[2] for row in rows if len(names) > 3 and 2 < len(row) <= len(names)]
    if 2 * sum(bool(regex.search("[0-9]{2}", third)) for third in thirds) >= len(rows):
        return False  # A figure stands where the second label would.
    if len(names) <= 4:
        labels = [regex.sub(r" \S*[0-9].*", "", row[0]) for row in rows]  # A long one is one space from its value.
        return 2 * sum(map(is_known_label, labels)) >= len(rows) or all(are_fields(names, row) for row in rows)
    return all(are_fields(names, row) for row in rows)


def _is_stacked(heading: list[str], record: list[str]) -> bool:
    """Whether each line of the heading names a line of the record, as against holding a part of each name."""
    if len(heading) < 2 or len(record) < 2 or _LABELLED.match(record[1]) or _sums_up(record[1]):
        return False
    names, values = ([chunk.span() for chunk in CHUNK.finditer(line)] for line in (heading[1], record[1]))
    under = sum(any(name[0] < value[1] and value[0] < name[1] for value in values) for name in names)
    is_next_record = _likeness(record[1], record[0]) > _ALIKE and all(map(MONEY.search, record[:2]))
    return 2 * under >= len(names) and len(values) >= len(names) / 2 and not is_next_record and not is_rule(record[1])


def _filled_positions(heading: list[str]) -> str:
    """One line with an `x` at each position that any line of the heading fills."""
    if len(heading) == 1:
        return heading[0]
    width = max(map(len, heading))
    spans = [chunk.span() for line in heading for chunk in CHUNK.finditer(line)]
    return "".join("x" if any(start <= at < end for start, end in spans) else " " for at in range(width))


@lru_cache(maxsize=256)
def _pieces(line: str) -> tuple[tuple[Shape, tuple[int, int]], ...]:
    shapes = ((shape_of(piece[0]), piece.span()) for piece in _PIECE.finditer(line))
    return tuple((Shape.NUMBER if shape is Shape.MASKED else shape, span) for shape, span in shapes)


def _likeness(line: str, model: str) -> float:
    """The share of values that stand where the model has one of the same shape."""
    own, theirs = _pieces(line), _pieces(model)
    edges = {(shape, side, span[side]) for shape, span in theirs for side in (0, 1)}
    same = sum((shape, 0, span[0]) in edges or (shape, 1, span[1]) in edges for shape, span in own)
    return same / max(len(own), len(theirs), 1)


@lru_cache(maxsize=64)
def _sums_up(line: str) -> bool:
    title = regex.split(r" {2}|:|(?<= )[$0-9]", line.strip(" *-="), maxsplit=1)[0].strip()
    is_named_total = regex.search(r"(?i)^(?:sub-?)?totals? (?:for|of)\b|\b(?:sub-?)?totals?$", title)
    is_count = " " in title and all(is_exactly("layout.total_word", word) for word in plain_label(title).split())
    words = plain_label(regex.sub(r"\S*[0-9]\S*", "", line)).split()
    is_of_many = not {"total", "items", "entries", "records"}.isdisjoint(words) and not CODE.search(line)
    return (
        is_total(title)
        or (is_of_many and all(is_exactly("layout.total_word", word) for word in words))
        or (is_count and mentions("layout.no_section", plain(title)))
        or (bool(is_named_total) and not CODE.search(line))
    )


class _Scan:
    """Sorts the lines under a heading into records and the text between them. `models` is the first record."""

    def __init__(self, heading: list[str], models: list[str]) -> None:
        self._heading = heading
        self._width = max(len(chunks(line)) for line in heading)
        self._models = models
        self._margin = min(map(indent, (models[0], *heading[:1])))

    def read(self, lines: list[str], start: int, first: int) -> tuple[list[_Record | str], int]:
        parts: list[_Record | str] = [line for line in lines[start:first] if line and not is_rule(line)]
        titles = {_label(line) for line in lines[max(0, start - 6) : first] if _LABELLED.match(line)}
        record, waiting, end = _Record([lines[first]]), list[str](), first + 1
        parts.append(record)
        for at in range(first + 1, len(lines)):
            line = lines[at]
            if at > end + _LONGEST_PAGE:
                break
            if not line or is_rule(line) or line in self._heading:
                continue
            if len(line) > WIDEST_LINE or len(waiting) > _LONGEST_BREAK or self._heads_another(lines, at):
                break
            is_next = at == end
            if _sums_up(line) or is_banner(line) or mentions("layout.page_turn", plain(line)):
                waiting.append(line)
                continue
            if self._goes_on(record, line, is_next=is_next):
                record.lines.append(line)
            elif self._starts_a_record(line, is_next=is_next):
                record = _Record([line])
                parts += (*waiting, record)
                waiting = []
            elif is_next and self._is_continuation(lines, at, titles, parts):
                record.more.append(line)
            else:
                waiting.append(line)
                continue
            end = at + 1
        return parts, end

    def _heads_another(self, lines: list[str], at: int) -> bool:
        names = chunks(lines[at])
        if names == chunks(self._heading[0]):
            return True  # The same columns, at other widths.
        is_heading = len(names) > 2 and _is_heading_line(lines[at]) and not regex.search("[0-9]{2}", lines[at])
        is_ruled = any(map(is_rule, lines[at + 1 : at + 2]))
        return is_heading and (is_header(names) or is_ruled) and not (lines[at - 1] and indent(lines[at]))

    def _goes_on(self, record: _Record, line: str, *, is_next: bool) -> bool:
        """Whether this is the record's next line under a stacked heading, even on the next page."""
        if len(record.lines) >= len(self._models) or record.more:
            return False
        likeness = _likeness(line, self._models[len(record.lines)])
        as_first = _likeness(line, self._models[0])
        if is_next:
            return not _LABELLED.match(line) and (likeness >= as_first or as_first < _ALIKE)
        return likeness > max(_ALIKE, as_first)

    def _starts_a_record(self, line: str, *, is_next: bool) -> bool:
        likeness = _likeness(line, self._models[0])
        if not regex.search("[0-9]", line) or (_LABELLED.match(line) and likeness <= _ALIKE):
            return False
        has_money, cells = MONEY.search(line) is not None, len(chunks(line))
        is_filled = cells > 2 or cells == self._width - 1 > 1  # Even of three columns, one may be blank.
        if has_money and is_filled and (CODE.search(line) or (len(self._models) == 1 and 2 * cells > self._width)):
            return likeness >= _ALIKE or indent(line) <= self._margin + 2 or cells >= self._width - 1
        has_figures = sum(map(is_figure, line.split())) > (not is_next)
        return likeness >= _ALIKE and cells > 1 and (has_money or has_figures)

    def _is_continuation(self, lines: list[str], at: int, titles: set[str], parts: list[_Record | str]) -> bool:
        """A line right under a record is part of it, unless it is the title of what follows."""
        line = lines[at]
        if indent(line) > max(self._margin, indent(self._models[0])):
            return True
        if _LABELLED.match(line) and _label(line) in titles:
            return False
        first = next(part for part in parts if isinstance(part, _Record))
        if first is not parts[-1]:
            has_like = any(indent(other) <= indent(line) for other in first.more)
            return has_like or (bool(_LABELLED.match(line)) and not isinstance(parts[0], str))
        return bool(_LABELLED.match(line) or CODE.search(line)) or not isinstance(parts[0], str)


def _label(line: str) -> str:
    return regex.split("[:=]", line, maxsplit=1)[0].strip()


def _cut(tiers: list[str], heading: list[str], records: list[_Record]) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """The names of all columns, and each record's values. A tier is a line of the heading with its line of a record."""
    header: list[str] = []
    rows: list[list[str]] = [[] for _ in records]
    for at, tier in enumerate(tiers):
        lines = [record.lines[at] if at < len(record.lines) else "" for record in records]
        names, *values = split_table(tier, lines) if tier in heading else _under_wrapped(tier, heading, lines)
        header += names
        for row, own in zip(rows, values, strict=True):
            row += own
    return tuple(header), list(map(tuple, rows))


def _under_wrapped(ink: str, heading: list[str], lines: list[str]) -> list[list[str]]:
    columns = [run.span() for run in regex.finditer(r"x+", ink)]
    parts = [by_column(CHUNK.finditer(line), columns) for line in heading]
    names = [squeezed(" ".join(words)) for words in zip(*parts, strict=True)]
    return [names, *split_table(ink, lines, columns)[1:]]


def _continuation(lines: list[str]) -> tuple[Line | Pair, ...]:
    return tuple(block for line in lines for block in spaced_fields(line))
