"""The message that goes to the merchant: fresh text, never a reply or a quote."""

from datetime import datetime
from email import message_from_bytes, policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime

from noticedesk.core.cases.evidence import Stored
from noticedesk.core.cases.version import Letter
from noticedesk.core.letter import Letterhead, Template
from noticedesk.core.letters.branding import LOGO_ID, Logo, html_of, with_footer

# Folding a long display name loses its quotes, and it then reads as several addresses.
_UNFOLDED = policy.SMTP.clone(max_line_length=998, cte_type="7bit")


class Addressing(Stored):
    """All that is sent besides the letter. An approval is bound to it."""

    recipient: str
    from_name: str
    from_address: str
    reply_to: str | None
    message_id: str
    bcc: tuple[str, ...] = ()  # In the envelope only, and never in a header.


def message_of(
    letter: Letter, addressing: Addressing, now: datetime, template: Template | None = None, logo: Logo | None = None
) -> bytes:
    """Branded if the template has a letterhead. Raises ValueError unless it reads back as what was approved."""
    headers = {
        "From": str(Address(addressing.from_name, addr_spec=addressing.from_address)),
        "To": addressing.recipient,
        **({"Reply-To": addressing.reply_to} if addressing.reply_to else {}),
        "Subject": letter.subject,
        "Date": format_datetime(now),
        "Message-ID": addressing.message_id,
    }
    if any("=?" in value or not value.isprintable() for value in headers.values()):
        raise ValueError("a header holds a control character or an encoded word")
    message = EmailMessage(_UNFOLDED)
    for name, value in headers.items():
        message[name] = value
    text = with_footer(letter.body, template.letterhead) if template and template.letterhead else letter.body
    message.set_content(text, cte="quoted-printable")
    if template and template.letterhead:
        html = html_of(letter.body, template.letterhead, addressing.from_name, template.language)
        _add_html(message, html, template.letterhead, logo)
    raw = message.as_bytes()

    read_back = message_from_bytes(raw, policy=policy.default)
    if (
        read_back.keys() != message.keys()
        or any(str(read_back[name]) != value for name, value in headers.items())
        or _plain_text(read_back).splitlines() != text.splitlines()
    ):
        raise ValueError("the message does not read back as it was written")
    return raw


def _add_html(message: EmailMessage, html: str, letterhead: Letterhead, logo: Logo | None) -> None:
    if letterhead.logo_digest != (logo.digest if logo else ""):
        raise ValueError("the logo is not the one that was approved")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    if logo:
        _, part = message.iter_parts()
        part.add_related(logo.data, "image", logo.format, cid=f"<{LOGO_ID}>", disposition="inline")


def _plain_text(message: EmailMessage) -> str:
    part = message.get_body(("plain",))
    return str(part.get_content()) if part else ""
