"""From blocks to cells: labels joined to their values, prose cut into sentences, and each given its zone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import groupby

import regex

from noticedesk.core.candidates.codes import CODE
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.reading.asides import with_asides
from noticedesk.core.reading.blocks import Block, Gap, Grid, Line, Pair, flat
from noticedesk.core.reading.labels import are_labels, could_be_label, is_known_label, is_label_of, is_memo_label
from noticedesk.core.reading.shapes import MONEY, is_figure
from noticedesk.core.reading.threads import Thread
from noticedesk.core.vocabulary import ends_with, is_exactly, mentions, plain, plain_label, starts_with

_SENTENCE_END = regex.compile(
    r"""(?x) (?<= [.!?] ["”’)]? )
    (?<! \b (?i: inc|co|corp|ltd|mr|mrs|ms|dr|st|jr|sr|bros|acct|ext|approx|vs|ref|p\.s|e\.g|i\.e|[a-z]
               | jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thu|thurs|fri
               | no (?= \. [ ] (?: [0-9\#.*•] | xx | [a-z]+- ) ) ) \. )
    (?<! \.\. ) [ ] (?= \S )
    | (?<= \b (?: Inc|Co|Corp|Ltd ) \. ) [ ] (?= (?: The|We|It|They|Their|This|Our|Please|I|No|If|A ) \b )"""
)
_LETTERED = regex.compile(r"^[A-Z][.)] (?=\p{L}{2})")  # On a form, where "C. Amount" is no credit.
_FIGURES = regex.compile(
    r"\$ ?[0-9]|[0-9]\.[0-9]{2}\b|\bR[0-9]{2}\b|(?i:account|routing)\D{0,12}[0-9]{4}|[*•x][0-9]{4}\b"
)
_QUOTED_MEMO = regex.compile(
    r"(?i)\b(?:memo|(?:payer|customer|buyer)(?:['’]s)? (?:note|message|comment|wrote))\b"
    r"[^\"“]{0,60}([\"“][^\"”]{0,1000}[\"”])"
)


@dataclass(frozen=True, eq=False)  # Two tables that say the same are still two.
class Table:
    grid: Grid
    zone: Zone

    @property
    def coded_rows(self) -> int:
        """How many rows have a return code."""
        more = self.grid.more or [()] * len(self.grid.rows)
        return sum(
            any(map(CODE.search, (*row, *map(flat, own)))) for row, own in zip(self.grid.rows, more, strict=True)
        )


Part = Cell | Table


class Break(IntEnum):
    """What stands between a part and the one before it."""

    NONE = auto()
    LINE = auto()
    GAP = auto()
    ENTRY = auto()  # The part opens an entry of a list.


def zoned(blocks: list[Block]) -> tuple[list[Part], dict[int, Break]]:
    """The parts, and the break before each."""
    blocks = list(_joined(list(_alternating_pairs(with_asides(blocks)))))
    parts, breaks = _placed(blocks, "layout.past_heading")
    if any(part.zone is Zone.ASIDE for part in parts) and _body_reports_nothing(parts):
        return _placed(blocks, "layout.plainly_past_heading")
    return parts, breaks


def _placed(blocks: list[Block], past_headings: str) -> tuple[list[Part], dict[int, Break]]:
    walk = _Zones(past_headings)
    parts: list[Part] = []
    breaks: dict[int, Break] = {}
    for block in blocks:
        is_entry = isinstance(block, Line | Pair) and block.is_entry
        own = Break.GAP if isinstance(block, Gap) else Break.ENTRY if is_entry else Break.LINE
        breaks[len(parts)] = max(own, breaks.get(len(parts), own))
        parts += walk.place(block)
    return parts, {at: breaks.get(at, Break.NONE) for at in range(len(parts))}


def _body_reports_nothing(parts: list[Part]) -> bool:
    """If so, a section headed "Recent returns" or "History" is the report itself, and must not be set aside."""
    lines = {
        zone: " ".join(flat(part.grid) if isinstance(part, Table) else part.line for part in parts if part.zone is zone)
        for zone in (Zone.BODY, Zone.ASIDE)
    }
    body, aside = lines[Zone.BODY], lines[Zone.ASIDE]
    if CODE.search(body) or any(
        mentions(f"layout.{name}", plain(body)) for name in ("nothing_to_report", "review", "period")
    ):
        return False
    return not MONEY.search(body) or not (MONEY.search(aside) or mentions("layout.outcome", plain(body)))


def field_cell(label: str, value: str, zone: Zone) -> Cell:
    label = _LETTERED.sub("", label)
    return Cell(label, value, Zone.MEMO if is_memo_label(label) else zone)


def has_figures(text: str) -> bool:
    return _FIGURES.search(text) is not None


def _alternating_pairs(blocks: list[Block]) -> Iterator[Block]:
    """Pairs three or more labels with the values below them. They alternate, so the labels need not be known."""
    for is_short, group in groupby(blocks, key=_is_short_line):
        run = list(group)
        texts = list(map(flat, run))
        figures = [at for at, text in enumerate(texts) if is_figure(text)]
        start = figures[0] % 2 ^ 1 if figures else 0
        stop = start + (len(run) - start) // 2 * 2
        labels, values = texts[start:stop:2], texts[start + 1 : stop : 2]
        if is_short and len(figures) > 1 and len(labels) > 2 and are_labels(labels, values):
            is_in_step = sum(map(is_known_label, labels)) >= sum(map(is_known_label, values))
            if is_in_step:
                run[start:stop] = [
                    Pair(label, value, run[0].quoted) for label, value in zip(labels, values, strict=True)
                ]
        yield from run


def _is_short_line(block: Block) -> bool:
    is_plain = isinstance(block, Line) and not block.is_aside and not block.is_entry
    return is_plain and len(flat(block).split()) <= 8 and not flat(block).endswith((",", "!"))


def _joined(blocks: list[Block]) -> Iterator[Block]:
    """Join each label that stands alone to the value below it."""
    at = 0
    while at < len(blocks):
        block, at = blocks[at], at + 1
        if isinstance(block, Line) and could_be_label(block.text) and ends_with("labels.memo", plain_label(block.text)):
            block = Pair(block.text, "", block.quoted)
        skip = at + 1 < len(blocks) and isinstance(blocks[at], Gap)
        skip = skip and (_is_open_memo(block) or _introduces_a_memo(flat(block), flat(blocks[at + 1])))
        below = blocks[at + skip] if at < len(blocks) else None
        if isinstance(block, Line) and below and _introduces_a_memo(block.text, flat(below)):
            block, at = replace(block, text=f"{block.text} {flat(below)}"), at + skip + 1
        elif any(isinstance(one, Line | Pair) and one.is_aside for one in (block, below)) or _opens_a_list(below):
            pass
        elif isinstance(block, Pair) and not block.value:
            if (
                isinstance(below, Line)
                and (is_known_label(block.label) or is_label_of(block.label, below.text) or _is_open_memo(block))
            ) or (isinstance(below, Pair) and _is_open_memo(block)):
                value = below.text if isinstance(below, Line) else f"{below.label}: {below.value}"
                block, at = replace(block, value=value), at + skip + 1
        elif isinstance(block, Line) and isinstance(below, Line) and is_label_of(block.text, below.text):
            block, at = Pair(block.text, below.text, block.quoted, block.is_entry), at + 1
        yield block


def _introduces_a_memo(line: str, below: str) -> bool:
    return line.endswith(":") and below.startswith(('"', "“")) and _QUOTED_MEMO.search(f"{line} {below}") is not None


def _opens_a_list(block: Block | None) -> bool:
    return isinstance(block, Line) and block.is_entry and MONEY.search(block.text) is not None


def _is_open_memo(block: Block) -> bool:
    return isinstance(block, Pair) and not block.value and is_memo_label(block.label)


class _Zones:
    """Reads down a message, remembering what it has passed."""

    def __init__(self, past_headings: str) -> None:
        self._past_headings = past_headings
        self._words_seen = 0
        self._thread = Thread()
        self._signed_off = False
        self._under_past_heading = False
        self._past_entries = 0
        self._heading = self._last_label = ""
        self._columns: tuple[str, ...] = ()

    def place(self, block: Block) -> Iterator[Cell | Table]:
        if isinstance(block, Gap):
            self._under_past_heading &= self._past_entries == 0
        elif isinstance(block, Grid):
            # "Other returns", in the columns of the rows above, go on with the same report.
            self._under_past_heading &= not (self._heading.startswith("other") and block.header == self._columns)
            self._columns = block.header
            yield Table(block, self._zone(block))
            self._under_past_heading = False
        elif isinstance(block, Pair):
            yield from self._field(block)
        else:
            yield from self._prose(block)

    def _zone(self, block: Block) -> Zone:
        if block.quoted > self._thread.quotes_the_news:
            # Where quoted lines are marked, what follows them unmarked is the newest message again.
            self._thread.has_begun &= self._signed_off
            return Zone.QUOTED
        if self._thread.has_begun:
            return Zone.QUOTED
        self._past_entries += 1
        is_aside = not isinstance(block, Gap) and (block.is_aside or _is_unreached_step(block))
        return Zone.ASIDE if self._under_past_heading or is_aside else Zone.BODY

    def _note_heading(self, text: str) -> None:
        self._thread.note(text, after_text=self._words_seen > 12)
        if is_exactly(self._past_headings, plain_label(text)) and not mentions("layout.present", plain(text)):
            self._under_past_heading, self._past_entries, self._heading = True, -1, plain(text)
        elif self._past_entries > 0 and not regex.search("[0-9]", text):
            self._under_past_heading = False  # HTML has no blank line to end the section.

    def _field(self, pair: Pair) -> Iterator[Cell]:
        last_label, self._last_label = self._last_label, pair.label.lower()
        is_from = self._last_label == "from" and (self._signed_off or "@" in pair.value)
        if self._words_seen > 12 and (is_from or (last_label, self._last_label) == ("from", "sent")):
            self._thread.has_begun = True
        elif not pair.value:
            self._note_heading(f"{pair.label}:")
        zone = self._zone(pair)
        self._words_seen += len(pair.value.split()) + 1
        is_prose = len(pair.value.split()) > 10 and not pair.is_aside
        if is_prose and not (is_known_label(pair.label) or _is_named(plain_label(pair.label))):
            # "Quick one: ..." is only how a sentence starts.
            yield from self._prose(Line(f"{pair.label}: {pair.value}", pair.quoted, pair.is_entry))
            return
        for sentence in _SENTENCE_END.split(pair.value) if is_prose else [pair.value]:
            is_standing = zone is Zone.BODY and _is_boilerplate(f"{pair.label} {sentence}")
            yield field_cell(pair.label, sentence, Zone.ASIDE if is_standing else zone)

    def _prose(self, line: Line) -> Iterator[Cell]:
        if len(line.text) < 300 and not line.quoted:
            self._note_heading(line.text)
        zone, text = self._zone(line), line.text
        for memo in _QUOTED_MEMO.finditer(text):
            yield Cell("", memo[1], Zone.MEMO)
        text = _QUOTED_MEMO.sub(lambda memo: memo[0][: memo.start(1) - memo.start()] + "(…).", text)
        words = plain(text)
        if zone is Zone.BODY:
            self._signed_off |= self._words_seen > 12 and is_exactly("layout.sign_off", words.strip(",.!"))
            if self._signed_off and not has_figures(text) and not _is_an_afterthought(words, line):
                zone = Zone.ASIDE
            if not regex.match(r"[-#]{2}.*[-#]{2}$", text):
                self._words_seen += len(text.split())
        for sentence in _SENTENCE_END.split(text):
            yield Cell("", sentence, Zone.ASIDE if zone is Zone.BODY and _is_boilerplate(sentence) else zone)


def _is_unreached_step(block: Line | Pair | Grid) -> bool:
    words = "" if isinstance(block, Grid) else plain(flat(block))
    return (
        len(words) < 70
        and ends_with("layout.unreached", words)
        and any(mentions(f"layout.{name}", words) for name in ("outcome", "step"))
    )


def _is_an_afterthought(words: str, line: Line) -> bool:
    """Whether a line after the sign-off is about this case, and not a signature or boilerplate."""
    is_sentence = len(words.split()) > 4 and mentions("layout.this_case", words)
    is_topical = any(mentions(name, words) for name in ("layout.outcome", "layout.review", "terms.documents"))
    is_standing = mentions("layout.disclaimer", words) or words.startswith("if ")
    return starts_with("layout.postscript", words) or line.is_entry or (is_sentence and is_topical and not is_standing)


def _is_named(key: str) -> bool:
    return any(mentions(f"labels.{sort}", key) for sort in ("memo", "risk", "superseded", "request", "code", "status"))


def _is_boilerplate(text: str) -> bool:
    return ("©" in text or mentions("layout.boilerplate", plain(text))) and not has_figures(text)
