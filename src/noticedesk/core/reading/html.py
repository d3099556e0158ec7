"""HTML as blocks, by walking the DOM: what a reader of the mail would not see, or would see struck out, is left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

import regex
from selectolax.lexbor import LexborHTMLParser, LexborNode

from noticedesk.core.reading import limits, steps
from noticedesk.core.reading.blocks import Block, Gap, Grid, Line, Pair, as_entry, flat, squeezed, visible
from noticedesk.core.reading.fields import split_fields
from noticedesk.core.reading.grids import table_blocks
from noticedesk.core.reading.labels import could_be_label, is_bare_value, is_known_label, is_label_of, is_memo_label
from noticedesk.core.reading.styles import Look, Styles
from noticedesk.core.reading.text import text_blocks

_SPACES = regex.compile(r"\s+")
_WORD = regex.compile(r"\p{L}{2}")
_TAG = regex.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]{0,20})")
_OPENING = regex.compile(
    r"""<([a-zA-Z][^\s/>]*+)(?:[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?)*+"""
)
_NEVER_LEFT_OPEN = frozenset("area base br col hr img input link meta p li td th tr option wbr".split())  # noqa: SIM905
_WHOLE_DOLLARS = regex.compile(r"(?r)\$ ?[0-9][0-9,]*$")
_BREAK = "\n"
_JOINT = "\x00"  # Where one inline element meets the next; `visible` has removed any that the mail held.
_JOINT_IN_A_NUMBER = regex.compile(rf"(?<=[0-9]){_JOINT}++(?=[0-9])")


def html_blocks(markup: str) -> list[Block]:
    _check_open_tags(markup)
    _check_attributes(markup)
    try:
        return _seen_blocks(LexborHTMLParser(markup))
    except RecursionError:  # tinycss2 writes brackets out by recursion.
        raise limits.TooLargeError("The message's HTML or styles are nested too deeply to be read.") from None


def _seen_blocks(page: LexborHTMLParser) -> list[Block]:
    styles = Styles(page)
    outer = None if page.root is None else styles.look_of(page.root, Look())
    if page.body is None or outer is None or (look := styles.look_of(page.body, outer)) is None:
        return []
    return _Element(page.body, look, styles).blocks()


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


def _check_attributes(markup: str) -> None:
    """The parser's time also grows with the square of an element's attributes. All `body` tags are one element."""
    merged = 0
    for tag in _OPENING.finditer(markup):
        count = len(tag.starts(2))
        merged += count if tag[1].lower() in ("html", "body") else 0
        limits.check(max(count, merged), limits.HTML_ATTRIBUTES, "attributes of an HTML tag")


@dataclass
class _Element:
    node: LexborNode
    look: Look
    styles: Styles
    depth: int = 0
    quoted: int = 0  # The quotations that it is, or stands in.

    @property
    def tag(self) -> str | None:
        return self.node.tag

    def blocks(self) -> list[Block]:
        if self.tag == "pre":
            return self._placed([*text_blocks(self._verbatim()), Gap()])
        if self.tag == "table":
            return self._table()
        if bar := self._steps():
            return bar
        blocks: list[Block] = []
        run: list[str] = []
        for piece in self._pieces(run):
            if isinstance(piece, str):
                run.append(_SPACES.sub(" ", piece))
                continue
            blocks += (lines := self._placed(_lines(run)))
            run.clear()
            if piece.tag == "dd" and not lines:
                blocks[-1:] = _defined([*blocks[-1:], *piece.blocks()])
            else:
                blocks += [Gap(self.quoted)] if piece.tag == "hr" else piece.blocks()
            limits.check(len(blocks), limits.LINES, "lines of text")
        blocks += self._placed(_lines(run))
        limits.check(len(blocks), limits.LINES, "lines of text")
        if self.tag in ("ul", "ol"):
            return [*blocks, Gap(self.quoted)]
        blocks = blocks if _is_quotation(self.node) else _paired(blocks)
        return as_entry(blocks) if self.tag == "li" and blocks else blocks

    def _steps(self) -> list[Block]:
        """Its elements as a progress bar, if they are one."""
        nodes = list(islice(self.node.iter(), 2 * steps.MOST))
        if len(nodes) < steps.FEWEST or len(self.node.text()) > 20 * steps.MOST * steps.LONGEST:
            return []
        if not steps.are_steps([text for node in nodes if _WORD.search(text := squeezed(node.text()))]):
            return []
        children = list(self._children())
        if any(isinstance(child, str) and _WORD.search(child) for child in children):
            return []
        named = [(child, squeezed(child._verbatim())) for child in children if isinstance(child, _Element)]
        named = [(child, name) for child, name in named if _WORD.search(name)]
        marks = [steps.mark_in(" ".join(_states(child.node))) for child, _ in named]
        is_bold = [child.node.css_first("b, strong") is not None for child, _ in named]
        if not any(marks) and sum(is_bold) == 1 and self.tag in ("tr", "ol"):
            marks = [steps.Mark.CURRENT if bold else None for bold in is_bold]
        return self._placed(steps.marked_steps([name for _, name in named], marks))

    def _placed(self, blocks: Iterable[Block]) -> list[Block]:
        return [replace(block, quoted=block.quoted + self.quoted) if self.quoted else block for block in blocks]

    def _children(self) -> Iterator["_Element | str"]:
        """Its elements and text, with `_JOINT` in place of each that is hidden."""
        limits.check(self.depth, limits.HTML_NESTING, "levels of HTML nesting")
        is_folded = self.tag == "details" and "open" not in self.node.attributes
        for child in self.node.iter(include_text=True):
            if is_folded and child.tag != "summary":
                continue
            if child.tag == "-text":
                yield self._seen(visible(child.text_content or ""))
            elif child.tag != "-comment":
                look = self.styles.look_of(child, self.look)
                quoted = self.quoted + _is_quotation(child)
                yield _Element(child, look, self.styles, self.depth + 1, quoted) if look else _JOINT

    def _seen(self, text: str) -> str:
        if self.look.shows_text or text.isspace():
            return text
        # A dark theme may bring out a digit in the background's colour, so a number that it touches is not whole.
        return "_" if text.isdigit() and not self.look.is_tiny else _JOINT

    def _elements(self) -> Iterator["_Element"]:
        return (child for child in self._children() if isinstance(child, _Element))

    def _pieces(self, run: list[str]) -> Iterator["_Element | str"]:
        """Its text and blocks, however deep in inline elements. The marks between them go straight into `run`."""
        for child in self._children():
            if isinstance(child, str):
                yield child
            elif child.tag == "br":
                run.append(_BREAK)
            elif child.tag in ("sup", "sub"):
                is_footnote = self.tag == "a" or child.node.css_first("a") is not None
                before = "" if is_footnote else "".join(run[-6:]).replace(_JOINT, "")
                run.append(_raised(squeezed(child._verbatim()), before))
            elif child.look.is_block:
                yield child
            else:
                run.append(_JOINT)
                yield from child._pieces(run)
                run.append(_JOINT)

    def _verbatim(self) -> str:
        """Its text, with the spaces and line ends that it was written with."""
        run: list[str] = []
        for piece in self._pieces(run):
            if isinstance(piece, str):
                run.append(piece)
            else:
                start = "" if not run or run[-1].endswith(_BREAK) else _BREAK
                run.append(start + piece._verbatim().removesuffix(_BREAK) + _BREAK)
        return _marked(run).replace(_JOINT, "")

    def _rows(self) -> Iterator[list[list[Block]]]:
        spanning: dict[int, tuple[int, list[Block]]] = {}  # By column: the rows that a cell still covers, and its text.
        for child in self._elements():
            if child.tag == "tr" and (bar := child._steps()):
                yield [bar]
            elif child.tag == "tr":
                yield child._cells(spanning)
            elif child.tag == "caption":
                yield [child.blocks()]
            else:
                yield from child._rows()

    def _cells(self, spanning: dict[int, tuple[int, list[Block]]]) -> list[list[Block]]:
        """A row's cells, with any short one that reaches down from a row above."""
        cells = [(cell.blocks(), cell) for cell in self._elements() if cell.tag in ("td", "th")]
        row = [
            (blocks, _rowspan(cell.node)) for blocks, cell in cells if blocks or not cell.look.is_tiny
        ]  # No spacers.
        for at, (rows, blocks) in sorted(spanning.items()):
            row.insert(at, (blocks, rows))
        limits.check(len(spanning), limits.COLUMNS, "columns")
        spanning.clear()
        if len(row) > 3:  # In a narrower table, such a cell is layout.
            spanning.update(
                (at, (rows - 1, blocks)) for at, (blocks, rows) in enumerate(row) if rows > 1 and len(blocks) < 2
            )
        return [blocks for blocks, _ in row]

    def _table(self) -> list[Block]:
        """Rows of plain cells are data; a row with one cell, or with fields or tables in its cells, is only layout."""
        blocks: list[Block] = []
        data: list[list[str]] = []
        for row in self._rows():
            in_records = bool(data) and len(row) == len(data[0]) > 2
            is_plain = all(isinstance(block, Line) for cell in row for block in cell)
            if sum(map(bool, row)) > 1 and (is_plain or in_records or _is_field(row)):
                data.append([" ".join(map(flat, cell)).strip() for cell in row])
            elif len(row) == 1 and len(row[0]) == 1 and data and len(data[0]) > 3 and not isinstance(row[0][0], Grid):
                data.append([flat(row[0][0])])  # A section's title, across the table.
            elif any(row):
                blocks += self._placed(table_blocks(data)) if data else []
                data = []
                blocks += (block for cell in row for block in cell)
        return [*blocks, *self._placed(table_blocks(data))] if data else _paired(blocks)


def _rowspan(node: LexborNode) -> int:
    rows = node.attributes.get("rowspan") or ""
    return int(rows) if regex.fullmatch("[0-9]{1,4}", rows) else 1


def _states(node: LexborNode) -> Iterator[str]:
    for name, value in node.attributes.items():
        if name in ("class", "data-state", "data-status"):
            yield value or ""
        elif name == "aria-current" and value != "false":
            yield "current"


def _is_quotation(node: LexborNode) -> bool:
    return node.tag == "blockquote" or "gmail_quote" in (node.attributes.get("class") or "")


def _is_field(row: list[list[Block]]) -> bool:
    match row:
        case [[Line(label)], value] if not any(isinstance(block, Grid) for block in value):
            return is_known_label(label) or is_memo_label(label)
    return False


def _raised(text: str, before: str) -> str:
    """`$12<sup>50</sup>` is $12.50, and `$120<sup>1</sup>` has a footnote. Neither may join the digits before."""
    if regex.fullmatch(r"\.?[0-9]{2}", text) and _WHOLE_DOLLARS.search(before):
        return f".{text.lstrip('.')}{_JOINT}"
    if before.endswith(".") and regex.fullmatch(r"[0-9]{2}", text) and _WHOLE_DOLLARS.search(before[:-1]):
        return text + _JOINT
    return text if text in ("$", "st", "nd", "rd", "th") else f" ({text}) "


def _marked(run: list[str]) -> str:
    """Digits that meet across elements may be dollars and styled cents, or a number and its footnote.

    Marked so, neither they nor their parts are a whole token.
    """
    return _JOINT_IN_A_NUMBER.sub("_", "".join(run))


def _lines(run: list[str]) -> list[Block]:
    blocks: list[Block] = []
    for line in filter(str.strip, _marked(run).split(_BREAK)):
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
        case [Line(term, quoted), Line(definition)] if could_be_label(term):
            return [Pair(term, definition, quoted)]
    return blocks


def _paired(blocks: list[Block]) -> list[Block]:
    """An element that holds just a label and a value, one above the other, is a field."""
    if any(isinstance(block, Line) and (block.is_entry or block.is_aside) for block in blocks):
        return blocks
    match blocks:
        case [Line(label, quoted), Pair(name, account)] if is_known_label(label) and not is_known_label(name):
            return [Pair(label, f"{name}, {account}", quoted)]  # A value of two lines, which was taken for a field.
    if len(blocks) == 2 and isinstance(blocks[0], Line) and isinstance(blocks[1], Line):
        first, second = blocks[0].text, blocks[1].text
        if is_label_of(first, second) or (_is_short(first, 4) and _is_short(second, 10) and could_be_label(first)):
            return [Pair(first, second, blocks[0].quoted)]
        if is_bare_value(first) and could_be_label(second):
            return [Pair(second, first, blocks[0].quoted)]
    return blocks
