"""Scans a text for anything that must not reach a merchant."""

from collections.abc import Iterable
from copy import copy

from noticedesk.core.guard.contacts import Contacts
from noticedesk.core.guard.denylist import Denylist, DeskTerms
from noticedesk.core.guard.detection import find_details, in_original, joined
from noticedesk.core.guard.findings import Finding, Hit, Rule
from noticedesk.core.guard.folding import Folded, fold, words_of
from noticedesk.core.guard.requests import find_requests
from noticedesk.core.guard.risk import find_remarks_on_payer
from noticedesk.core.guard.spanish import find_spanish_requests
from noticedesk.core.guard.vocabulary.placeholders import HIDING_CHARACTERS, LEFTOVERS

LANGUAGES = ("en", "es")  # Those whose wording it knows. Every text is read in both.

_IDENTIFIERS = (Rule.PROCESSOR_ID, Rule.TICKET_NUMBER, Rule.TRACE_NUMBER, Rule.ROUTING_NUMBER, Rule.ACCOUNT_NUMBER)


class Guard:
    """A desk's guard. It keeps nothing between scans, so threads may share one.

    `contacts` are the email addresses, URLs and phone numbers that a letter may give; anything else among them
    raises ValueError. Every other contact is blocked, whether or not it is on one of the `internal_domains`.
    A word of `platform`, the name that signs the letters, never stands for a flagged term that holds it.
    """

    def __init__(
        self, contacts: Iterable[str] = (), internal_domains: Iterable[str] = (), *, platform: str = ""
    ) -> None:
        self._contacts = Contacts(_strings(contacts), _strings(internal_domains))
        self._own_words = self._contacts.own_words | frozenset(words_of(fold(platform)))
        self._desk_terms = DeskTerms(())

    def with_terms(self, terms: Iterable[str]) -> "Guard":
        """A copy that also stops these terms, in every text. Each counts only as a whole."""
        guard = copy(self)
        guard._desk_terms = DeskTerms(_strings(terms))
        return guard

    def scan(self, text: str, denylist: Iterable[str] = ()) -> list[Finding]:
        """The findings in order of position; empty when the text may go out. Never raises: a failure is a finding."""
        return self._findings(text, denylist, by_rule=False)

    def scan_by_rule(self, text: str, denylist: Iterable[str] = ()) -> list[Finding]:
        """As `scan`, but no finding hides behind another rule's: a person who waives one has not waived the other."""
        return self._findings(text, denylist, by_rule=True)

    def _findings(self, text: str, denylist: Iterable[str], *, by_rule: bool) -> list[Finding]:
        try:
            hits = self._hits(text, _strings(denylist), by_rule)
        except Exception:  # the error's own message may quote the text, so it is not passed on
            return [Rule.SCAN_FAILED.finding("")]
        return [rule.finding(text[start:end], start, end) for start, end, rule in hits]

    def _hits(self, text: str, terms: Iterable[str], by_rule: bool) -> list[Hit]:
        folded = Folded(text)
        hits = find_details(folded, self._contacts, LEFTOVERS)
        hits += Denylist(terms, self._own_words).find(folded) + self._desk_terms.find(folded)
        hits += find_requests(folded) + find_spanish_requests(folded)
        # A remark is a whole sentence, and would swallow a more exact finding. It shows once those are fixed.
        if by_rule or not hits:
            hits += find_remarks_on_payer(folded)
        hits = in_original(hits, folded)
        if folded.text is not text:
            hits += [Hit(*span, Rule.HIDDEN_TEXT) for span in HIDING_CHARACTERS.spans(text)]
        if not by_rule:
            return joined(hits)
        stretches = [hit for rule in Rule for hit in joined([hit for hit in hits if hit.rule is rule])]
        return sorted(_without_repeats(stretches, text), key=lambda hit: hit.start)


def _without_repeats(hits: list[Hit], text: str) -> list[Hit]:
    """An id from the notice is on the denylist too. The rule that knows what it is has the right advice."""
    others = [hit for hit in hits if hit.rule is not Rule.FLAGGED_TERM]

    def is_repeat(term: Hit) -> bool:
        around = (hit for hit in others if hit.start <= term.start and term.end <= hit.end)
        # What else another rule's finding holds may be a name, which a person must see by itself.
        is_code = any(map(str.isdigit, text[term.start : term.end]))
        return any(
            (is_code or hit[:2] == term[:2]) if hit.rule in _IDENTIFIERS else (is_code and hit[:2] == term[:2])
            for hit in around
        )

    return [hit for hit in hits if hit.rule is not Rule.FLAGGED_TERM or not is_repeat(hit)]


def _strings(values: Iterable[str]) -> Iterable[str]:
    """A bare string is one value, not a list of its characters."""
    return (values,) if isinstance(values, str) else values
