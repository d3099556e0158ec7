"""Regular expressions that compile on first use and always run under a time-out."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import regex

from noticedesk.core.guard.findings import Hit, Rule

Match = regex.Match[str]
Span = tuple[int, int]

# Stands in for text that has been dealt with. Folding drops control characters, so no input can supply it.
MASK = "\0"


def _time_allowed(text: str) -> float:
    """Seconds for one pass. Every pattern is linear, so this is a backstop, far above what a pass needs."""
    return 2 + len(text) / 20_000


class Pattern:
    """A verbose pattern. Each method raises TimeoutError when its time is up.

    To stay linear, a pattern bounds each repeat, or makes it possessive and starts only where its run starts.
    `skip` saves time: it matches text where no match can start, which `spans` then passes over in one step.
    """

    def __init__(self, source: str, skip: str = "") -> None:
        self._source = source
        self._skip = skip

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self._source, regex.VERBOSE)

    @cached_property
    def _skipping(self) -> regex.Pattern[str]:
        # Always matches, so that the skipped text is never read twice.
        source = f"(?: {self._skip} )*+ (?: ( {self._source}\n ) | \\w++ | (?s: . ) | $ )"
        return regex.compile(source, regex.VERBOSE)

    def search(self, text: str) -> Match | None:
        return self._compiled.search(text, timeout=_time_allowed(text))

    def match(self, text: str, position: int = 0) -> Match | None:
        return self._compiled.match(text, pos=position, timeout=_time_allowed(text))

    def fullmatch(self, text: str) -> Match | None:
        return self._compiled.fullmatch(text, timeout=_time_allowed(text))

    def spans(self, text: str) -> list[Span]:
        if not self._skip:
            return [match.span() for match in self._compiled.finditer(text, timeout=_time_allowed(text))]
        spans = []
        for match in self._skipping.finditer(text, timeout=_time_allowed(text)):
            if match[1]:
                spans.append(match.span(1))
            if match.end() == len(text):  # each further step would read the clock, which costs more than a match
                break
        return spans


@dataclass(frozen=True)
class Shape:
    """A pattern, with the examples that the tests hold it to.

    `cues` saves time: the pattern runs only on a text whose sketch (lower case, each digit a 9) holds one of them.
    """

    pattern: Pattern
    _: KW_ONLY
    hits: tuple[str, ...]
    misses: tuple[str, ...]
    cues: tuple[str, ...] = ("",)

    def spans(self, text: str, sketch: str) -> list[Span]:
        for cue in self.cues:
            if cue in sketch:
                return self.pattern.spans(text)
        return []


@dataclass(frozen=True, kw_only=True)
class Detector(Shape):
    """A shape that breaks a rule."""

    rule: Rule


def detect(detectors: Iterable[Detector], text: str, sketch: str) -> list[Hit]:
    return [Hit(*span, detector.rule) for detector in detectors for span in detector.spans(text, sketch)]


def mask(text: str, spans: list[Span], blank: str = MASK) -> str:
    """The text with the spans blanked out. They may overlap."""
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], blank * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])
