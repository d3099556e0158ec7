"""Blocks that explain or suppose, and report nothing: legends, sample rows and lists of possible outcomes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import regex

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.reading.blocks import Block, Gap, Grid, Line, Pair, flat
from noticedesk.core.reading.fields import is_code_name
from noticedesk.core.reading.shapes import MASKED, MONEY, is_figure
from noticedesk.core.vocabulary import is_exactly, mentions, plain, plain_label, starts_with

_CODES = r"[RC][0-9]{2}(?: ?(?:[/,&]|and|or) ?[RC][0-9]{2})*+"
_CODE_ENTRY = regex.compile(rf"({_CODES})(?: ?[-–—:=] ?| )(\(?\p{{L}}.*?)[;,|·]?(?: (?={_CODES}\W+\p{{L}})|$)")
_ENTRY = regex.compile(r"([A-Z0-9][A-Z0-9/_-]{0,11})(?: [-–—] |: | )(\p{L}.*)")
_OUTCOME = regex.compile(r"(.{3,30}?)(?:: | [-–—] )(\S+ \S+ \S.*)")
_VALUES = regex.compile(rf"{MONEY.pattern}|(?:{MASKED.pattern})|[0-9]{{5}}")


def with_asides(blocks: list[Block]) -> list[Block]:
    blocks = [block for _, run in groupby(blocks, key=_sort) for block in _without_heading(list(run))]
    return list(_under_headings(blocks))


def _has_values(block: Block) -> bool:
    return _VALUES.search(flat(block)) is not None


def _sort(block: Block) -> str:
    if isinstance(block, Pair) and block.is_equation:
        return "equation"
    if isinstance(block, Gap) or (isinstance(block, Line | Pair) and _has_values(block)):
        return ""
    if isinstance(block, Grid):
        return "grid"
    if _CODE_ENTRY.match(flat(block)):
        return "code"
    outcome = _OUTCOME.fullmatch(flat(block))
    return "outcome" if outcome and is_exactly("layout.possible_outcome", plain(outcome[1])) else ""


def _without_heading(run: list[Block]) -> list[Block]:
    """Marks a legend or a list of outcomes that has no heading, and is known by its form alone."""
    sort = _sort(run[0])
    if sort == "grid":
        return [entry for grid in run for entry in _table_entries(grid, is_headed=False) or [grid]]
    if sort == "equation":
        pairs = [pair for pair in run if isinstance(pair, Pair)]
        is_legend = all(is_code_name(pair.label) and not _has_values(pair) for pair in pairs)
        return list(map(_aside, run)) if is_legend and any(" " in pair.value for pair in pairs) else run
    if sort == "code":
        entries = [entry for block in run for entry in _code_entries(block)]
        return entries if len(run) > 1 and len({flat(entry)[:3] for entry in entries}) > 1 else run
    return list(map(_aside, run)) if sort == "outcome" and len(run) > 1 else run


def _aside(block: Block) -> Block:
    return block if isinstance(block, Gap) else replace(block, is_aside=True)


def _code_entries(block: Block) -> list[Block]:
    text = flat(block)
    found = _CODE_ENTRY.finditer(text) if _CODE_ENTRY.match(text) else ()
    return [Pair(entry[1], entry[2], block.quoted, is_aside=True) for entry in found]


def _table_entries(grid: Block, *, is_headed: bool) -> list[Block]:
    if not isinstance(grid, Grid) or len(grid.rows) < 2 or len(grid.header) > 4 or _has_values(grid):
        return []
    if any(len(row) < 2 or any(map(is_figure, row[1:])) for row in grid.rows):
        return []
    has_meanings = any(mentions("layout.meaning", plain_label(name)) for name in grid.header[1:])
    if not (is_headed or has_meanings or all(CODE.fullmatch(row[0]) for row in grid.rows)):
        return []
    return [Pair(row[0], ". ".join(filter(None, row[1:])), grid.quoted, is_aside=True) for row in grid.rows]


def _under_headings(blocks: list[Block]) -> Iterator[Block]:
    at = 0
    while at < len(blocks):
        block, at = blocks[at], at + 1
        sort = _heading_sort(block)
        if (
            not sort
            and isinstance(block, Pair)
            and block.value
            and is_exactly("layout.legend_heading", plain_label(block.label))
        ):
            entries = _code_entries(Line(block.value, block.quoted)) if not _has_values(block) else []
            yield from entries if len(entries) > 1 else [block]
            continue
        start = at + (at < len(blocks) and isinstance(blocks[at], Gap))
        below: list[Block] = []
        stop = start
        while sort and stop < len(blocks) and (entries := _entries(sort, blocks[stop], blocks[start])):
            below, stop = below + entries, stop + 1
        if below:
            yield from (_aside(block), *below)
            at = stop
        elif sort == "sample" and _has_values(block):
            yield _aside(block)
        else:
            yield block


def _heading_sort(block: Block) -> str:
    if isinstance(block, Gap | Grid) or len(text := flat(block).strip()) > 300:
        return ""
    if is_exactly("layout.legend_heading", plain_label(text)):
        return "legend"
    if not text.endswith(".") and mentions("layout.outcomes_heading", plain(text)) and not _has_values(block):
        return "outcomes"
    lead, colon, _ = text.partition(":")
    is_sample = mentions("layout.sample_heading", plain(lead)) and (colon or len(text.split()) < 5)
    return "sample" if is_sample and not _VALUES.search(lead) else ""


def _entries(sort: str, block: Block, first: Block) -> list[Block]:
    """The block as one or more entries under such a heading; none if it ends them."""
    if isinstance(block, Gap):
        return []
    if block.is_aside:
        return [block]
    if sort == "sample":
        is_same_form = block is first or (isinstance(block, Pair) and isinstance(first, Pair))
        return [_aside(block)] if is_same_form and (_has_values(block) or isinstance(block, Pair)) else []
    if isinstance(block, Grid):
        return _table_entries(block, is_headed=True)
    if sort == "outcomes":
        words = plain(flat(block))
        is_listed = block.is_entry or starts_with("layout.possible_outcome", words) or words.startswith("if ")
        return [_aside(block)] if is_listed else []
    if _has_values(block):
        return []
    if isinstance(block, Pair):
        return [_aside(block)] if block.is_equation or is_code_name(block.label) else []
    entry = _ENTRY.fullmatch(block.text)
    is_entry = entry and len(block.text.split()) < 12 and (len(entry[1]) < 5 or not entry[2].isupper())
    return _code_entries(block) or (
        [Pair(entry[1], entry[2], block.quoted, is_aside=True)] if entry and is_entry else []
    )
