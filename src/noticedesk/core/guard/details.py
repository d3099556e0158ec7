"""Lists the internal details that a source notice carries."""

from noticedesk.core.guard.contacts import Contacts
from noticedesk.core.guard.detection import find_details, in_original, joined
from noticedesk.core.guard.folding import Folded


def internal_details(text: str) -> list[tuple[str, str]]:
    """The kind and the text, as written, of each detail in order. A kind is a rule's name in lower case.

    Raises TimeoutError if a pattern runs out of time: a partial list would look like a whole one.
    """
    folded = Folded(text)
    hits = find_details(folded, Contacts())
    return [(rule.name.lower(), text[start:end]) for start, end, rule in joined(in_original(hits, folded))]
