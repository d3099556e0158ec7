"""The guard's verdict on a whole letter: the proof, then the scan."""

from collections.abc import Iterable

import regex

from noticedesk.core.guard.findings import Finding, Rule
from noticedesk.core.guard.proof import prove
from noticedesk.core.guard.scan import Guard
from noticedesk.core.letter import Draft
from noticedesk.core.policy import Kind

_ANY_LINK = regex.compile(r"(?i)\b(?:https?://\S+|(?<![@\w.-])(?:[\w-]++\.)+[a-z]{2,}\b(?![\w.-]*@))")


def findings_in(draft: Draft, guard: Guard, denylist: Iterable[str] = ()) -> list[Finding]:
    """Empty when the letter is cleared. Spans index the subject and the body, joined by a blank line."""
    text = f"{draft.subject}\n\n{draft.body}"
    findings = prove(draft) or guard.scan(text, denylist)
    if not findings and draft.template.kind is Kind.PAYOUT:
        # "Your deposit failed, click here" is what phishing looks like, so here even our own links are out.
        links = (link for link in _ANY_LINK.finditer(text) if link[0] not in draft.platform)
        findings = [Rule.LINK.finding(link[0], *link.span()) for link in links]
    return findings
