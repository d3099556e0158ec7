"""Whether a message comes from a listed processor."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from noticedesk.core.admission.authentication import Results, parse_results
from noticedesk.core.admission.scope import is_about_a_bank_payment
from noticedesk.core.admission.verdict import (
    GOOGLE,
    Provider,
    Verdict,
    provider_of,
    sealer_of,
    topmost_results,
    verdict_on,
)
from noticedesk.core.catalog import Field
from noticedesk.core.event import source_of
from noticedesk.core.notice import Envelope, Item
from noticedesk.core.reasons import Reason, Refusal

_LONGEST_NAME = 100
_WHY_UNPROVEN = {
    Verdict.FAIL: "The message did not pass DMARC for its From domain, so it may be forged.",
    Verdict.ECHO: "Its envelope sender is written so as to pass for the mail server's verdict, so it may be forged.",
    Verdict.GATEWAY: (
        "The message came through a gateway, which says that it passed DMARC. Your own mail server could not confirm "
        "that. If the gateway is yours, see the setting trust_gateway."
    ),
    Verdict.DKIM_ONLY: (
        "The From domain signed the message, but your mail server found no DMARC record for it. Ask the processor to "
        "publish one, or see the setting trust_dkim."
    ),
}
_NOT_VOUCHED = "The token that posted the message does not vouch for whoever wrote it. A supervisor can."
_LONE_FILE = "A file on its own has no sender. A supervisor can vouch for it; on the command line, use --vouch."
_NOT_POSTED = "No token or signature came with the event. A supervisor can vouch; on the command line, use --vouch."
_OTHER_SEALER = "The message came through a gateway that is not among arc_sealers, so it may be forged."


@dataclass(frozen=True)
class Trust:
    """`authserv_id` or `provider` names the desk's own mail server."""

    senders: frozenset[str]
    authserv_id: str | None
    groups: frozenset[str] = frozenset()
    says_less: Mapping[str, frozenset[Field]] = field(default_factory=dict)
    provider: Provider | None = None
    believes_gateway: bool = False
    arc_sealers: frozenset[str] = frozenset()  # With none, any.
    dkim_senders: frozenset[str] = frozenset()
    posted_for: str | None = None  # For a posted message, whose headers prove nothing: whom its token vouched for.

    def is_own(self, server: str | None) -> bool:
        return provider_of(server) == self.provider if self.provider else server == self.authserv_id

    def lists(self, address: str | None) -> bool:
        """Whether the address is a listed sender or group. That does not prove that the mail is from it."""
        return address in self.senders or address in self.groups

    def has_categories(self, sender: str | None) -> bool:
        """An event's source has categories without being listed, since a token or a signature proves it."""
        return sender in self.senders or source_of(sender) is not None


def distrust(envelope: Envelope, trust: Trust) -> Refusal | None:
    why = _why_not(envelope, trust)
    return Refusal(Reason.UNTRUSTED_SENDER, why) if why else None


def remark_on_stamp(envelope: Envelope, trust: Trust) -> str | None:
    """A hint for when another server than the desk's checked a listed sender's mail, as after a mistyped setting."""
    results = parse_results(envelope.authentication_results or "")
    if results is None or trust.posted_for or trust.is_own(results.server) or not trust.lists(envelope.sender):
        return None
    stamper = results.server[:_LONGEST_NAME] if results.server else "a server that gives no name, as Microsoft 365's do"
    setting = f'authserv_id = "{trust.authserv_id}"' if trust.authserv_id else f'mail_provider = "{trust.provider}"'
    cure = f'set mail_provider = "{provider}"' if (provider := provider_of(results.server)) else "correct them"
    return f"It was stamped by {stamper}, and the settings say {setting}. If that server is your own, {cure}."


def from_its_author(envelope: Envelope, item: Item, trust: Trust) -> tuple[Envelope, Item]:
    """The envelope and item, with a group's poster as the sender, and marked with what that sender leaves out.

    This only names the author. Whether to believe it is for `distrust` to say, of the envelope as it was read.
    """
    envelope = item.envelope or envelope
    sender = envelope.poster if envelope.sender in trust.groups and envelope.poster else envelope.sender
    return saying_less(replace(envelope, sender=sender), item, trust.says_less.get(sender or "", frozenset()))


def saying_less(envelope: Envelope, item: Item, omits: frozenset[Field]) -> tuple[Envelope, Item]:
    if Field.RETURN_CODE in omits and is_about_a_bank_payment(item):
        item = replace(item, cells=tuple(replace(cell, has_worded_reasons=True) for cell in item.cells))
    return replace(envelope, omits=omits), item


def _why_not(envelope: Envelope, trust: Trust) -> str | None:
    if envelope.is_forwarded:
        return "The notice was forwarded by hand, so nothing proves who wrote it. A supervisor can vouch for it."
    if envelope == Envelope() or source_of(envelope.sender):
        return _NOT_POSTED if envelope.sender else _LONE_FILE
    if envelope.sender is None:
        return "The message does not have exactly one From address."
    if not trust.lists(envelope.sender):
        return "The From address is not among the desk's senders."
    if trust.posted_for is not None:
        return None if envelope.sender == trust.posted_for and envelope.sender not in trust.groups else _NOT_VOUCHED
    results = topmost_results(envelope)
    if results is None or not trust.is_own(results.server):
        return "The topmost Authentication-Results is not from the mail server in the settings, so nothing is proven."
    why = _why_unproven(envelope.sender, envelope, results, trust)
    return why or (_why_not_the_poster(envelope, trust) if envelope.sender in trust.groups else None)


def _why_unproven(sender: str, envelope: Envelope, results: Results, trust: Trust) -> str | None:
    verdict = verdict_on(sender, results, envelope.return_path)
    if verdict is Verdict.GATEWAY and trust.believes_gateway:
        is_any_sealer = results.server != GOOGLE or not trust.arc_sealers  # Microsoft keeps that list itself.
        return None if is_any_sealer or sealer_of(envelope, results) in trust.arc_sealers else _OTHER_SEALER
    return None if _suffices(verdict, sender, trust) else _WHY_UNPROVEN[verdict]


def _why_not_the_poster(envelope: Envelope, trust: Trust) -> str | None:
    """A group's DMARC pass proves only the group. Its signature covers the headers about the poster, so we use them."""
    if envelope.poster is None or envelope.poster not in trust.senders:
        return "Whoever posted the message to the group is not among the desk's senders."
    results = parse_results(envelope.poster_results or "")
    verdict = verdict_on(envelope.poster, results) if results and results.server == GOOGLE else Verdict.FAIL
    if _suffices(verdict, envelope.poster, trust):
        return None
    if verdict is Verdict.DKIM_ONLY:
        return _WHY_UNPROVEN[verdict]
    return "The message did not pass DMARC when it reached the group, so it may be forged."


def _suffices(verdict: Verdict, sender: str, trust: Trust) -> bool:
    return verdict is Verdict.PASS or (verdict is Verdict.DKIM_ONLY and sender in trust.dkim_senders)
