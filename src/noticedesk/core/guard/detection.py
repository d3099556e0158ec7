"""What scanning a letter and reading a notice share: the detectors for internal details, and how hits are joined."""

from noticedesk.core.guard.contacts import Contacts
from noticedesk.core.guard.findings import Hit
from noticedesk.core.guard.folding import Folded
from noticedesk.core.guard.identifiers import find_identifiers
from noticedesk.core.guard.risk import find_risk_reasoning


def find_details(folded: Folded, contacts: Contacts) -> tuple[list[Hit], str]:
    """Foreign contacts, ids and risk reasoning, and the folded text with its links and addresses masked."""
    hits, text = contacts.find(folded)
    return hits + find_identifiers(folded, text, contacts) + find_risk_reasoning(folded), text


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
