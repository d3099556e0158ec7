"""Where the earlier messages of a thread begin."""

from datetime import date

import regex

from noticedesk.core.candidates.days import ANY_YEAR, days_in
from noticedesk.core.notice import Cell

_THREAD_MARK = regex.compile(
    r"""(?xi)
      (?:On|Am|Le) [ ] .{6,200} wrote:? | .{2,80} [ ] wrote:
    | [-_= ]* (?: original | previous | earlier | prior | quoted ) [ ]
      (?:messages?|comments?|replies|updates?|notes?) \b .{0,80}
    | [-_=\# ]* (?: ticket | conversation | thread | message | comment ) [ ] history \b .{0,40}
    """
)
# A helpdesk may put its newest comment in a quotation, under such a heading.
_NEWS_HEADING = regex.compile(
    r"(?i)(?:(?:new|latest|our|[a-z]+['’]s) )?(?:comment|note|message|update)(?: from .{2,60})?:?"
)
# A helpdesk heads each comment with its author and time.
_AUTHOR = regex.compile(
    r"\p{Lu}[\p{L}'’.-]+(?: \p{Lu}[\p{L}'’.-]*){0,3}(?: \([\w ]{1,30}\))?(?:,| [·|—–-]| commented(?: on| ·)?| \() ?"
)
_TIME = regex.compile(r"(?i)[,·]?(?: at)?(?: ?[0-9]{1,2}:[0-9]{2}(?: ?[ap]m)?(?: [a-z]{2,4})?)?(?:, latest)?\)?:?")
_WEEKDAY = regex.compile(r"(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?")


class Thread:
    """Follows the headings in a message. `has_begun` once what follows is older than what came before."""

    def __init__(self) -> None:
        self.has_begun = False
        self._last_line = ""  # An author may stand on a line of its own, above the time.
        self._last_comment: date | None = None

    @property
    def quotes_the_news(self) -> bool:
        return not self.has_begun and _NEWS_HEADING.fullmatch(self._last_line) is not None

    def note(self, line: str, *, after_text: bool) -> None:
        last_line, self._last_line = self._last_line, line
        if day := _comment_day(line) or _comment_day(f"{last_line}, {line}" if last_line.endswith(")") else ""):
            after_text &= _comment_day(line) is not None
            # Tickets list comments in either order. Unless the dates show that this one is older, it counts too.
            is_older = day < self._last_comment if self._last_comment else after_text
            self.has_begun |= is_older
            self._last_comment = day
        elif after_text and _THREAD_MARK.fullmatch(line):
            self.has_begun = True


def _comment_day(line: str) -> date | None:
    author = _AUTHOR.match(line) if len(line) < 120 else None
    days = days_in(Cell("", line[author.end() :]), ANY_YEAR) if author else []
    if days and _WEEKDAY.fullmatch(days[0].span.before()) and _TIME.fullmatch(days[0].span.after()):
        return date.fromisoformat(str(days[0].value))
    return None
