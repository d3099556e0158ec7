"""The one address that a person typed. Nothing here, or anywhere, supplies one."""

from collections.abc import Iterable
from dataclasses import dataclass

from email_validator import EmailNotValidError, validate_email

from noticedesk.core.cases.domains import organisation_of
from noticedesk.core.cases.evidence import Evidence
from noticedesk.core.cases.outgoing import Addressing

# Anyone can have a mailbox at these, so a desk that writes from one shares it with its merchants.
_MAIL_PROVIDERS = {
    *("aol", "fastmail", "gmail", "gmx", "googlemail", "hey", "hotmail", "icloud", "live", "mac", "mail", "me", "msn"),
    *("onmicrosoft", "outlook", "pm", "proton", "protonmail", "yahoo", "ymail", "zoho", "zohomail"),
}


@dataclass(frozen=True)
class BlockedRecipients:
    """Where no letter of a desk may go."""

    domains: frozenset[str]
    own_addresses: frozenset[str]


def own_domains(from_address: str) -> list[str]:
    """The domain that the desk writes from, unless it is a mail provider's."""
    domain = from_address.rpartition("@")[2].lower()
    return [] if organisation_of(domain).partition(".")[0] in _MAIL_PROVIDERS else [domain]


def typed_recipient(text: str, blocked: BlockedRecipients, evidence: Evidence) -> str:
    """The address as it is sent, with its domain in ASCII. Raises ValueError with the words to show."""
    address = _address(text)
    mailbox = _mailbox(address)
    if _is_among(mailbox, blocked.own_addresses):
        raise ValueError("That is one of our own addresses. Type the merchant's.")
    if any(_is_related(mailbox.rpartition("@")[2], _ascii(domain)) for domain in blocked.domains):
        raise ValueError("That address is internal or the processor's. Type the merchant's.")
    if _is_among(mailbox, [evidence.sender or ""]):
        raise ValueError("That address sent the notice. Type the merchant's.")
    if _is_among(mailbox, evidence.payer_addresses):
        raise ValueError("The notice gives that address as the payer's. Type the merchant's.")
    return address


def is_from_a_copy(sender: str, addressing: Addressing) -> bool:
    """Whether mail is from whoever got a blind copy. A helpdesk may answer from another address at its own domain."""
    if not addressing.bcc or _is_among(mailbox := _mailbox(sender), [addressing.recipient]):
        return False
    helpdesks = {domain for address in addressing.bcc for domain in own_domains(address)}
    helpdesks -= {*own_domains(addressing.from_address), *own_domains(addressing.recipient)}
    return _is_among(mailbox, addressing.bcc) or mailbox.rpartition("@")[2] in helpdesks


def _address(text: str) -> str:
    typed = text.strip(" ")
    if not typed:
        raise ValueError("Type the merchant's email address.")
    if typed.count("@") > 1 or any(mark in typed for mark in ",; <>"):
        raise ValueError("Type exactly one address, with no name beside it.")
    # An encoded word would be decoded into header text; `%` and `!` make some servers relay to another address.
    if any(mark in typed for mark in ("=?", "%", "!")) or not typed.isprintable():
        raise ValueError("The address holds characters that are not allowed. If you pasted it, type it instead.")
    try:
        checked = validate_email(typed, check_deliverability=False, allow_smtputf8=False)
    except EmailNotValidError as error:
        raise ValueError(str(error)) from None
    return f"{checked.local_part}@{checked.ascii_domain}"


def _ascii(domain: str) -> str:
    domain = domain.lower().strip(".@")
    try:
        return validate_email(f"a@{domain}", check_deliverability=False).ascii_domain
    except EmailNotValidError:
        return domain


def _mailbox(address: str) -> str:
    """Without what leads to the same inbox anyway: letter case, dots and a `+tag`."""
    name, _, domain = address.lower().rpartition("@")
    return f"{name.partition('+')[0].replace('.', '')}@{_ascii(domain)}"


def _is_among(mailbox: str, addresses: Iterable[str]) -> bool:
    return mailbox in map(_mailbox, addresses)


def _is_related(domain: str, internal: str) -> bool:
    """A processor that writes from notify.pay.example is also at pay.example and help.pay.example."""
    return f".{domain}".endswith(f".{organisation_of(internal)}")
