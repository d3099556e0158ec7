"""Bounces and merchants' replies, damaged at random. Reading raises only past a limit, and gives what can be stored."""

from builders import SENDER, SERVER, headed, message, returned
from file_builders import with_files

from noticedesk.core.admission.sender import Trust
from noticedesk.core.cases.bounces import bounce_in
from noticedesk.core.cases.replies import ReplyContent, attached_file, reply_headers, with_body
from noticedesk.core.reading.limits import TooLargeError

LONGEST = 3000

TRUST = Trust(frozenset([SENDER]), SERVER)
MERCHANT = ("From: Dana <dana@birch.example>", "In-Reply-To: <1@fieldstone.example>", "References: <0@a> <1@b>")
REPORT = b"""Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b

Your message to dana@birch.example was not delivered.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example

Original-Recipient: rfc822; dana@birch.example
Final-Recipient: rfc822; <dana@birch.example>
Action: failed

--b
Content-Type: message/rfc822

Message-ID: <1@fieldstone.example>

Your payout was returned.
--b--
"""


def seeds():
    html = (
        "<p>Here it is.<table><tr><th>Amount<th>Code<tr><td>1<td>2</table><blockquote>Our new bank account</blockquote>"
    )
    yield message("Here it is.\n\n> Your payout was returned.", html=html, csv="a,b", headers=MERCHANT)
    yield message(html=html, headers=MERCHANT, subject="=?utf-8?q?Re=3A_a=C3=B1o?=")
    yield with_files(("año.pdf", "application/pdf", b"%PDF-"), ("a.txt", "text/plain", b"a"), headers=MERCHANT)
    yield headed(b"Content-Type: message/rfc822\n\n" + message(returned()), headers=MERCHANT)
    yield headed(b"\nNo such user: <1@a>", headers=("From: postmaster@mx.example", "X-Failed-Recipients: a@b, c@d"))
    for headers in (MERCHANT, ("From: MAILER-DAEMON@mx.example",)):
        yield headed(REPORT, headers=headers)


def _check_text(text):
    assert b"\0" not in text.encode(), f"a text holds a NUL: {text!r}"


def check(data):
    if bounce := bounce_in(data):
        for message_id in bounce.message_ids:
            _check_text(message_id)
    if headers := reply_headers(data, TRUST):
        _check_text("".join(headers.thread))
        try:
            content = with_body(headers.content, data, None)
        except TooLargeError:
            return
        assert ReplyContent.model_validate_json(content.model_dump_json()) == content
        for position, attachment in enumerate(content.attachments, 1):
            assert len(attached_file(data, position)) == attachment.size
