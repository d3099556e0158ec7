"""Whether a message comes from a listed processor."""

from dataclasses import dataclass

from noticedesk.core.admission.authentication import parse_results
from noticedesk.core.notice import Envelope
from noticedesk.core.reasons import Reason, Refusal


@dataclass(frozen=True)
class Trust:
    """`authserv_id` is the desk's own mail server; None for Microsoft 365, whose header names no server."""

    senders: frozenset[str]
    authserv_id: str | None


def distrust(envelope: Envelope, trust: Trust) -> Refusal | None:
    why = _why_not(envelope, trust)
    return Refusal(Reason.UNTRUSTED_SENDER, why) if why else None


def _why_not(envelope: Envelope, trust: Trust) -> str | None:
    if envelope.sender is None:
        return "The message does not have exactly one From address."
    if envelope.sender not in trust.senders:
        return "The From address is not among the desk's senders."
    # Only the topmost header is our own server's; a sender can write any below it.
    results = parse_results(envelope.authentication_results or "")
    if results is None or results.server != trust.authserv_id:
        return "The desk's mail server did not stamp the topmost Authentication-Results, so the sender is unproven."
    domain = envelope.sender.rpartition("@")[2]
    if not results.dmarc or not all(
        result == "pass" and "." in checked and f".{domain}".endswith(f".{checked}")
        for result, checked in results.dmarc
    ):
        return "The message did not pass DMARC for its From domain, so it may be forged."
    return None
