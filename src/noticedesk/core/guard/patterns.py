"""Regular expressions that compile on first use and always run under a time-out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import regex

from noticedesk.core.guard.findings import Hit, Rule

Match = regex.Match[str]

# Stands in for text that has been dealt with. Folding drops control characters, so no input can supply it.
MASK = "\0"


def time_allowed(text: str) -> float:
    """Seconds for one pass. Every pattern is linear, so this is a backstop, far above what a pass needs."""
    return 2 + len(text) / 50_000


class Pattern:
    """A verbose pattern. Each method raises TimeoutError when its time is up.

    To stay linear, a pattern bounds each repeat, or makes it possessive and starts only where its run starts.
    """

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self.source, regex.VERBOSE)

    def search(self, text: str) -> Match | None:
        return self._compiled.search(text, timeout=time_allowed(text))

    def match(self, text: str, position: int = 0) -> Match | None:
        return self._compiled.match(text, pos=position, timeout=time_allowed(text))

    def fullmatch(self, text: str) -> Match | None:
        return self._compiled.fullmatch(text, timeout=time_allowed(text))

    def finditer(self, text: str) -> Iterator[Match]:
        return self._compiled.finditer(text, timeout=time_allowed(text))

    def findall(self, text: str) -> list[str]:
        return self._compiled.findall(text, timeout=time_allowed(text))

    def mask(self, text: str) -> str:
        """The text with each match blanked out, so that positions stay as they were."""
        return self._compiled.sub(lambda match: MASK * len(match[0]), text, timeout=time_allowed(text))


@dataclass(frozen=True)
class Detector:
    """A pattern for one rule, with the examples that the tests hold it to.

    `cues` saves time: the pattern runs only on a text whose lower-case form holds one of them.
    """

    rule: Rule
    pattern: Pattern
    hits: tuple[str, ...]
    misses: tuple[str, ...]
    cues: tuple[str, ...] = ("",)

    def find(self, text: str, lowered: str) -> list[Hit]:
        for cue in self.cues:
            if cue in lowered:
                return [Hit(*match.span(), self.rule) for match in self.pattern.finditer(text)]
        return []


def mask(text: str, spans: list[tuple[int, int]], blank: str = MASK) -> str:
    """The text with the spans blanked out. They may overlap."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], blank * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])
