"""What scanning a letter and reading a notice share: the detectors for internal details, and how hits are joined."""

from collections.abc import Iterable

from noticedesk.core.guard.contacts import Contacts
from noticedesk.core.guard.findings import Hit
from noticedesk.core.guard.folding import Folded, sketch
from noticedesk.core.guard.identifiers import find_identifiers
from noticedesk.core.guard.patterns import Detector, detect, mask
from noticedesk.core.guard.risk import find_risk_reasoning
from noticedesk.core.guard.spanish import with_spanish_reasoning
from noticedesk.core.guard.vocabulary.number_shapes import USUAL_VALUES


def find_details(folded: Folded, contacts: Contacts, further: Iterable[Detector] = ()) -> list[Hit]:
    """Foreign contacts, ids and risk reasoning, and what `further` detectors find outside links and addresses."""
    hits, text = contacts.find(folded)
    text = mask(text, USUAL_VALUES.spans(text, folded.sketch))
    left = sketch(text)
    hits += detect(further, text, left)
    reasoning = with_spanish_reasoning(folded, find_risk_reasoning(folded))
    return hits + find_identifiers(folded, text, left, contacts) + reasoning


def internal_details(text: str) -> list[tuple[str, str]]:
    """The kind and the text, as written, of each detail in order. A kind is a rule's name in lower case.

    Raises TimeoutError if a pattern runs out of time: a partial list would look like a whole one.
    """
    folded = Folded(text)
    hits = find_details(folded, Contacts())
    return [(rule.name.lower(), text[start:end]) for start, end, rule in joined(in_original(hits, folded))]


def in_original(hits: list[Hit], folded: Folded) -> list[Hit]:
    return [Hit(*folded.original_span(start, end), rule) for start, end, rule in hits]


def joined(hits: list[Hit]) -> list[Hit]:
    """One hit for each stretch of overlapping hits, in order. The longest names it; of equals, the first given."""
    stretches: list[Hit] = []
    longest = 0
    for hit in sorted(hits, key=lambda hit: hit.start):
        length = hit.end - hit.start
        if stretches and hit.start < stretches[-1].end:
            start, end, rule = stretches[-1]
            stretches[-1] = Hit(start, max(end, hit.end), hit.rule if length > longest else rule)
            longest = max(longest, length)
        else:
            stretches.append(hit)
            longest = length
    return stretches
