"""HTML as blocks, by walking the DOM: what a reader of the mail would not see, or would see struck out, is left out."""

from collections.abc import Iterator
from dataclasses import replace

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from noticedesk.core.reading import limits
from noticedesk.core.reading.blocks import Block, Gap, Line, Pair, flat, squeezed, visible
from noticedesk.core.reading.fields import split_fields
from noticedesk.core.reading.grids import table_blocks
from noticedesk.core.reading.labels import could_be_label, is_bare_value, is_known_label, is_label_of, is_memo_label
from noticedesk.core.reading.styles import hidden_selectors, is_block, is_unseen
from noticedesk.core.reading.text import text_blocks

_SPACES = regex.compile(r"\s+")
_TAG = regex.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]{0,20})")
_NEVER_LEFT_OPEN = frozenset("area base br col hr img input link meta p li td th tr option wbr".split())  # noqa: SIM905
_WHOLE_DOLLARS = regex.compile(r"(?r)\$ ?[0-9][0-9,]*$")
_BREAK = "\n"
_JOINT = "\x00"  # Where one inline element meets the next; `visible` has removed any that the mail held.
_JOINT_IN_A_NUMBER = regex.compile(rf"(?<=[0-9]){_JOINT}++(?=[0-9])")


def html_blocks(markup: str) -> list[Block]:
    _check_open_tags(markup)
    page = LexborHTMLParser(markup)
    if page.body is None:
        return []
    hidden = hidden_selectors([style.text() for style in page.css("style")])
    return _Walk(hidden).blocks(page.body, 0)


def _check_open_tags(markup: str) -> None:
    """The parser's time grows with the square of the nesting, so count before parsing."""
    limits.check(markup.count("<"), limits.HTML_TAGS, "HTML tags")
    open_tags: dict[str, int] = {}
    depth = 0
    for closing, tag in _TAG.findall(markup):
        tag = tag.lower()
        if tag not in _NEVER_LEFT_OPEN and (not closing or open_tags.get(tag)):
            step = -1 if closing else 1
            open_tags[tag] = open_tags.get(tag, 0) + step
            depth += step
            limits.check(depth, 10 * limits.HTML_NESTING, "unclosed HTML tags")


class _Walk:
    def __init__(self, hidden: frozenset[str]) -> None:
        self._hidden = hidden

    def blocks(self, node: LexborNode, depth: int) -> list[Block]:
        if node.tag == "pre":
            return [*text_blocks(self._preformatted(node, depth)), Gap()]
        if node.tag == "table":
            return self._table(node, depth)
        blocks: list[Block] = []
        run: list[str] = []
        self._gather(node, depth, blocks, run)
        blocks += _lines(run)
        limits.check(len(blocks), limits.LINES, "lines of text")
        if node.tag == "blockquote" or "gmail_quote" in (node.attributes.get("class") or ""):
            return [replace(block, quoted=block.quoted + 1) for block in blocks]
        return _paired(blocks)

    def _children(self, node: LexborNode, depth: int) -> Iterator[LexborNode]:
        limits.check(depth, limits.HTML_NESTING, "levels of HTML nesting")
        return (child for child in node.iter(include_text=True) if not is_unseen(child, self._hidden))

    def _gather(self, node: LexborNode, depth: int, blocks: list[Block], run: list[str]) -> None:
        """Add inline text to `run`, and close the run wherever a block starts."""
        for child in self._children(node, depth):
            if child.tag == "-text":
                run.append(_SPACES.sub(" ", visible(child.text_content or "")))
            elif child.tag == "br":
                run.append(_BREAK)
            elif child.tag in ("sup", "sub"):
                is_footnote = node.tag == "a" or child.css_first("a") is not None
                before = "" if is_footnote else "".join(run[-6:]).replace(_JOINT, "")
                run.append(_raised(visible(child.text()).strip(), before))
            elif child.tag == "dd" and not "".join(run).strip():
                blocks[-1:] = _defined([*blocks[-1:], *self.blocks(child, depth + 1)])
            elif is_block(child):
                blocks += _lines(run)
                run.clear()
                limits.check(len(blocks), limits.LINES, "lines of text")
                blocks += [Gap()] if child.tag == "hr" else self.blocks(child, depth + 1)
            else:
                run.append(_JOINT)
                self._gather(child, depth + 1, blocks, run)
                run.append(_JOINT)

    def _preformatted(self, node: LexborNode, depth: int) -> str:
        return "".join(
            "\n" if child.tag == "br" else child.text_content or self._preformatted(child, depth + 1)
            for child in self._children(node, depth)
        )

    def _rows(self, node: LexborNode, depth: int) -> Iterator[list[list[Block]]]:
        for child in self._children(node, depth):
            if child.tag == "tr":
                yield [
                    self.blocks(cell, depth + 2) for cell in self._children(child, depth) if cell.tag in ("td", "th")
                ]
            elif child.tag == "caption":
                yield [self.blocks(child, depth + 1)]
            elif child.tag != "-text":
                yield from self._rows(child, depth + 1)

    def _table(self, node: LexborNode, depth: int) -> list[Block]:
        """Rows of plain cells are data; a row with one cell, or with fields or tables in its cells, is only layout."""
        blocks: list[Block] = []
        data: list[list[str]] = []
        for row in self._rows(node, depth):
            in_records = bool(data) and len(row) == len(data[0]) > 2
            is_plain = all(isinstance(block, Line) for cell in row for block in cell)
            is_field = len(row) == 2 and len(row[0]) == 1 and isinstance(row[0][0], Line) and _is_label(row[0][0].text)
            if sum(map(bool, row)) > 1 and (is_plain or in_records or is_field):
                data.append([" ".join(map(flat, cell)).strip() for cell in row])
            elif any(row):
                blocks += table_blocks(data) if data else []
                data = []
                blocks += (block for cell in row for block in cell)
        return [*blocks, *table_blocks(data)] if data else _paired(blocks)


def _is_label(text: str) -> bool:
    return is_known_label(text) or is_memo_label(text)


def _raised(text: str, before: str) -> str:
    """`$12<sup>50</sup>` is $12.50, and `$120<sup>1</sup>` has a footnote. Neither may join the digits before."""
    if regex.fullmatch(r"\.?[0-9]{2}", text) and _WHOLE_DOLLARS.search(before):
        return "." + text.lstrip(".")
    if before.endswith(".") and regex.fullmatch(r"[0-9]{2}", text) and _WHOLE_DOLLARS.search(before[:-1]):
        return text
    return text if text in ("$", "st", "nd", "rd", "th") else f" ({text}) "


def _lines(run: list[str]) -> list[Block]:
    blocks: list[Block] = []
    # Digits that meet across elements may be dollars and styled cents, or a number and its footnote. Marked so,
    # neither they nor their parts are a whole token.
    for line in _JOINT_IN_A_NUMBER.sub("_", "".join(run)).split(_BREAK):
        pieces = [piece for piece in map(squeezed, line.split(_JOINT)) if piece]
        if len(pieces) == 2 and is_label_of(*pieces) and not pieces[0].endswith(":"):
            blocks.append(Pair(pieces[0], pieces[1]))
        else:
            blocks += split_fields(squeezed(line.replace(_JOINT, "")))
    return blocks


def _is_short(text: str, words: int) -> bool:
    """Too short for a sentence, and not ended like one."""
    return len(text.split()) <= words and not regex.search(r"(?<!Inc|Co|Ltd)[.!?]$", text)


def _defined(blocks: list[Block]) -> list[Block]:
    """A term and its definition are a field, whatever the term."""
    match blocks:
        case [Line(term), Line(definition)] if could_be_label(term):
            return [Pair(term, definition)]
    return blocks


def _paired(blocks: list[Block]) -> list[Block]:
    """An element that holds just a label and a value, one above the other, is a field."""
    if len(blocks) == 2 and isinstance(blocks[0], Line) and isinstance(blocks[1], Line):
        first, second = blocks[0].text, blocks[1].text
        if is_label_of(first, second) or (_is_short(first, 4) and _is_short(second, 10) and could_be_label(first)):
            return [Pair(first, second, blocks[0].quoted)]
        if is_bare_value(first) and could_be_label(second):
            return [Pair(second, first, blocks[0].quoted)]
    return blocks
