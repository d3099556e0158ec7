"""Progress bars and rows of tick boxes, of which only the marked step says where a payment stands."""

from collections.abc import Sequence
from enum import Enum, auto

import regex

from noticedesk.core.reading.blocks import Line, Pair, squeezed
from noticedesk.core.reading.shapes import MONEY
from noticedesk.core.vocabulary import mentions, plain

FEWEST, MOST = 3, 8  # steps
LONGEST = 70  # characters in one


class Mark(Enum):
    CURRENT = auto()
    DONE = auto()
    OPEN = auto()


_MARKS = {
    Mark.CURRENT: regex.compile(
        r"(?i)\[[>*!•]\]|[▶►➤◉✕✗✘❌⏳]|[(\[](?:current(?: step)?|now|in progress|you are here)[)\]]"
        r"|(?:<-+|←) ?(?:you are here|current|now)"
    ),
    Mark.DONE: regex.compile(r"(?i)\[[x✓✔]\]|\((?:x|done|completed?)\)|[✓✔✅☑☒●■]"),
    Mark.OPEN: regex.compile(r"(?i)\[ ?\]|\((?: |not yet|not started|upcoming|next)\)|[○◯☐□⬜]"),
}
_TICK = regex.compile(r"(?i)\[[x✓✔]\]|[☑☒]")
_UNTICKED = regex.compile(r"(?:\[ \]|☐)[^\[☐☑☒]*")
_ARROW = regex.compile(r" *(?:[-=]+>|[→⟶➔›»]|(?<!\[)>(?!\])) *")
_BEFORE_A_MARK = regex.compile(r"(?<=\w\W{0,3}) +(?=\[[ xX>*]?\]|[✓✔☑☒●○◯☐▶])")
_OTHER_JOINT = regex.compile(r" [|·—–] | ?[─━]+ ?| -{2,} | {2,}")


def steps_in(line: str) -> list[Line | Pair]:
    """A line's steps, if it is a progress bar. One with no marked step says nothing about this payment."""
    if len(line) > MOST * LONGEST or not regex.search(r"[^\w\s.,:'$()/-]", line):
        return []
    title, colon, rest = line.partition(": ")
    rest = rest if colon else line
    for joint in (_ARROW, _BEFORE_A_MARK, _OTHER_JOINT):
        names = [name for name in joint.split(rest.strip()) if name.strip()]
        is_a_bar = joint is _ARROW and (not colon or mentions("layout.progress", plain(title)))
        if found := marked_steps(names, is_a_bar=is_a_bar):
            return [Line(title), *found] if colon else found
    return []


def marked_steps(
    names: Sequence[str], marks: Sequence[Mark | None] = (), *, is_a_bar: bool = False
) -> list[Line | Pair]:
    """`marks` come from the markup, and are used only if the text has none."""
    if not are_steps(names):
        return []
    written = [next((mark for mark, sign in _MARKS.items() if sign.search(name)), None) for name in names]
    marks = written if any(written) or not marks else marks
    if not any(marks) and not is_a_bar:
        return []
    for sign in _MARKS.values():
        names = [squeezed(sign.sub("", name)).strip("-*• ") for name in names]
    reached = [at for at, mark in enumerate(marks) if mark is Mark.CURRENT][-1:]
    done = [at for at, mark in enumerate(marks) if mark is Mark.DONE]
    if not reached and done and Mark.OPEN in marks[done[-1] + 2 :] and marks[done[-1] + 1] is None:
        reached = [done[-1] + 1]
    if not mentions("layout.first_step", plain(names[0])) and not reached:
        return [Line(name, is_aside=at not in done) for at, name in enumerate(names)]  # Choices, and no sequence.
    current = reached or done[-1:]
    return [Pair("Current step", name) if at in current else Line(name, is_aside=True) for at, name in enumerate(names)]


def are_steps(names: Sequence[str]) -> bool:
    if not FEWEST <= len(names) <= MOST or any(len(name) > LONGEST or MONEY.search(name) for name in names):
        return False
    words = [plain(name) for name in names]
    stages = sum(any(mentions(f"layout.{sort}", own) for sort in ("first_step", "step", "outcome")) for own in words)
    return 2 * stages > len(names) >= 2 * sum(mentions("terms.documents", own) for own in words)


def ticked_only(lines: list[str], among: list[str]) -> list[str]:
    """On a form with a tick, the other boxes say nothing. In a list of documents, they say what is still wanted."""
    if not any(map(_TICK.search, among)) or any(mentions("terms.documents", plain(line)) for line in lines):
        return lines
    return [kept for line in lines if (kept := line if steps_in(line) else _UNTICKED.sub("", line).rstrip())]


def is_marked(line: str) -> bool:
    return any(sign.search(line) for sign in _MARKS.values())


def mark_in(attributes: str) -> Mark | None:
    """What an element's classes say of it."""
    words = plain(attributes)
    named = (
        mark for mark in (Mark.OPEN, Mark.CURRENT, Mark.DONE) if mentions(f"layout.{mark.name.lower()}_class", words)
    )
    return next(named, None)
