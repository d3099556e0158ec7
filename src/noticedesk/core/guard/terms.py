"""The guard's own list of what must not leave a notice, so that a model that flags nothing loses nothing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from noticedesk.core.candidates.amounts import amounts_in
from noticedesk.core.event import Event
from noticedesk.core.guard.detection import internal_details
from noticedesk.core.notice import Cell, Zone
from noticedesk.core.vocabulary import is_exactly, mentions, plain

_CONTACTS = ("link", "email_address", "phone_number")
_FLAGGED = "flagged_by_model"
_WITHHELD = "withheld_by_source"


@dataclass(frozen=True)
class Term:
    kind: str
    text: str


def build_denylist(cells: Iterable[Cell], payers: Iterable[str], staff: Iterable[str]) -> frozenset[Term]:
    terms = {Term("payer_name", name) for name in payers} | {Term("staff_name", name) for name in staff}
    lines = []
    for cell in cells:
        if any(figure.span.text == cell.text for figure in amounts_in(cell)):
            continue  # Written as `1.200,50`, the letter's own amount would pass for an id.
        lines.append(
            f"{cell.key}: {cell.text}" if cell.label else cell.text
        )  # As written, RETURN_CODE looks like an id.
        if cell.zone is Zone.MEMO and is_distinctive(cell.text):
            terms.add(Term("payer_memo", cell.text))
        elif mentions("labels.risk", cell.key) and is_distinctive(cell.text):
            terms.add(Term("risk_reasoning", cell.text))
    details = internal_details("\n".join(lines))
    return frozenset(terms | {Term(kind, text) for kind, text in details if not _is_only_a_label(text)})


def denylist_of_event(event: Event, cells: Iterable[Cell]) -> frozenset[Term]:
    """Its own lines are not searched, as `account_closed` is shaped like an id. An id that is a plain word is none."""
    payers = filter(None, [event.payer_name] if event.payer_name != event.merchant_name else [])
    terms = {Term("processor_id", text) for text in event.ids if not (text.isalpha() and text.islower())}
    terms |= {Term(_WITHHELD, text) for text in event.withhold}
    return build_denylist((cell for cell in cells if cell.zone is Zone.MEMO), payers, ()) | terms


def _is_only_a_label(text: str) -> bool:
    """A cover note's `return_code` is shaped like an id, and would hold every letter that gives a return code."""
    return not any(map(str.isdigit, text)) and all(is_exactly("labels.word", word) for word in plain(text).split())


def with_flagged(terms: frozenset[Term], flagged: Iterable[str]) -> frozenset[Term]:
    """Adds a model's denylist terms, unless they are denied already."""
    return terms | {Term(_FLAGGED, text) for text in set(flagged).difference(denied(terms))}


def denied(terms: Iterable[Term]) -> list[str]:
    """The terms for the denylist.

    Contacts and lone risk words are left to the scan, which blocks them anyway and knows the desk's own. A number of
    four digits is left out, as it may equal the last four or the year.
    """
    return [term.text for term in terms if term.kind in (_FLAGGED, _WITHHELD) or not _is_left_to_the_scan(term)]


def _is_left_to_the_scan(term: Term) -> bool:
    return (
        term.kind in _CONTACTS
        or (term.kind == "risk_reasoning" and not is_distinctive(term.text))
        or (term.text.isdigit() and len(term.text) <= 4)
    )


def is_distinctive(text: str) -> bool:
    """Whether a phrase says something of its own. "Under review" does not, and every review's letter has it."""
    words = plain(text).split()
    return len(words) > 1 and not all(is_exactly("labels.word", word) or len(word) <= 5 for word in words)


def kinds_withheld(terms: Iterable[Term]) -> dict[str, int]:
    return dict(sorted(Counter(term.kind for term in terms).items()))
