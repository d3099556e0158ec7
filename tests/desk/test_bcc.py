"""A blind copy of each letter, sent through a real aiosmtpd."""

import pytest
from builders import returned
from demo_site import act
from harness import MERCHANT, REVIEWER
from pydantic import ValidationError
from test_delivery import outgoing
from test_delivery import report as bounce_of
from test_groups import BIRCH, approve, report
from test_replies import reply, shown

from noticedesk.core.cases.bounces import bounce_in
from noticedesk.core.cases.outgoing import Addressing
from noticedesk.services.access import RejectedError
from noticedesk.services.queries import case_detail
from noticedesk.services.review import actions, approving
from noticedesk.settings.mail import OutgoingSettings
from noticedesk.store import health

ARCHIVE, HELPDESK = "archive@fieldstone.example", "tickets@fieldstone.helpdesk.example"


@pytest.fixture
def copied(harness):
    outgoing(harness, bcc=[ARCHIVE, HELPDESK])
    return harness


def failed_copies(harness, case=1):
    return case_detail.open_detail(harness.desk, REVIEWER, case).failed_copies


def test_bcc_is_one_address_or_a_list():
    def read(bcc):
        return OutgoingSettings(host="127.0.0.1", from_address="letters@fieldstone.example", bcc=bcc).bcc

    assert (read(ARCHIVE.title()), read([HELPDESK, ARCHIVE, HELPDESK])) == ([ARCHIVE], [ARCHIVE, HELPDESK])
    for slip in (f"{ARCHIVE}, {HELPDESK}", f"Help <{HELPDESK}>", "", "ayuda@español.example", [f"{ARCHIVE}\nDATA"]):
        with pytest.raises(ValidationError, match="must be"):
            read(slip)


def test_the_copy_is_in_the_envelope_the_approval_and_the_audit_but_not_in_the_message(copied, smtp):
    copied.receive()
    with pytest.raises(RejectedError, match="our own addresses"):
        copied.do(approving.approve, HELPDESK)
    copied.do(approving.approve, MERCHANT)
    outgoing(copied, bcc=[HELPDESK])
    copied.deliver()
    assert (copied.states, copied.case().hold, smtp.envelopes) == (["needs_person"], "changed", [])
    copied.do(actions.accept)
    copied.send()
    (envelope,) = smtp.envelopes
    assert envelope.rcpt_tos == [MERCHANT, HELPDESK]
    assert b"helpdesk" not in envelope.content and "Bcc" not in smtp.letters[0]
    assert f"to {MERCHANT}, with a blind copy to {HELPDESK}" in copied.exported()[-1]["what_they_did"]


def test_a_server_that_refuses_only_a_copy_takes_the_letter_once_and_the_case_says_so(copied, smtp):
    refusals = {"550 5.1.1 Unknown": "(550 5.1.1)", "452 Too many": "(452)", "421 Closing": "(421)", "drop": "hung up"}
    for case, (refusal, saying) in enumerate(refusals.items(), 1):
        smtp.reset()
        smtp.replies[ARCHIVE] = refusal
        copied.send(copied.receive(returned(amount=f"${case}.00", account=f"XXXX100{case}")))
        copied.deliver(hours=2)
        assert [envelope.rcpt_tos for envelope in smtp.envelopes] == [[MERCHANT, HELPDESK]]
        (why,) = failed_copies(copied, case)
        assert (copied.case(case).state, copied.view(case).explanation) == ("sent", why)
        assert ARCHIVE in why and saying in why
    assert [problem.part for problem in health.problems(copied.desk.store)] == ["bcc"]
    smtp.reset()
    copied.send(copied.receive())
    assert (failed_copies(copied, 5), health.problems(copied.desk.store)) == ([], [])


def test_the_copy_never_goes_without_the_letter(copied, smtp):
    copied.receive()
    smtp.replies[MERCHANT] = "451 Try later"
    copied.send()
    smtp.replies[MERCHANT] = "550 5.1.1 Unknown"
    copied.deliver(minutes=2)
    assert (copied.case().hold, smtp.envelopes, len(copied.entries("deferred"))) == ("not_delivered", [], 1)


def test_what_comes_back_from_the_copy_is_not_the_merchants_bounce_or_reply(copied, smtp):
    copied.receive(report(BIRCH, BIRCH))
    approve(copied, 1, 2)
    copied.deliver()
    (letter,) = smtp.letters
    copied.receive(bounce_of(letter).replace(MERCHANT.encode(), HELPDESK.encode(), 1))
    for sender in (HELPDESK, "archive+ticket7@fieldstone.example", "no-reply@fieldstone.helpdesk.example"):
        copied.receive(reply(letter["Message-ID"], "We have opened a ticket.", sender=sender))
    assert (copied.states, copied.view().replies, copied.case().lane) == (["sent", "sent", "closed"], 0, "sent")
    assert failed_copies(copied, 1) == failed_copies(copied, 2) == [f"The copy to {HELPDESK} bounced."]
    assert [each.is_from_a_copy for each in shown(copied)] == [True] * 3
    for sender in (MERCHANT, "bookkeeper@elsewhere.example"):
        copied.receive(reply(letter["Message-ID"], sender=sender))
    copied.receive(bounce_of(letter))
    assert (copied.states[:2], copied.view().replies) == (["bounced", "bounced"], 2)


_FORWARDED = "Final-Recipient: rfc822; box7@elsewhere.example\nOriginal-Recipient: rfc822; {}"


@pytest.mark.parametrize(
    ("failed", "copies"),
    [
        ([_FORWARDED.format(HELPDESK)], [HELPDESK]),
        ([_FORWARDED.format(MERCHANT)], []),
        ([f"Final-Recipient: rfc822; {HELPDESK}", _FORWARDED.format(MERCHANT)], []),
        (["Final-Recipient: rfc822; box7@elsewhere.example"], []),
        (f"<{HELPDESK}>:\nNo mailbox here by that name.", [HELPDESK]),
        (f"<{HELPDESK}>:\n<{MERCHANT}>:\nNo mailbox here by that name.", []),
        ("Your message could not be delivered.", []),
    ],
)
def test_a_bounce_is_the_merchants_unless_it_is_plainly_a_copys(failed, copies):
    letter = f"Message-ID: <1@fieldstone.example>\nTo: {MERCHANT}\n\nWrite to {HELPDESK}."
    raw = f"From: MAILER-DAEMON@mx.fieldstone.example\n\n{failed}\n\n{letter}".encode()
    if isinstance(failed, list):
        blocks = "\nAction: failed\n\n".join(failed)
        raw = bounce_of(letter).replace(f"Final-Recipient: rfc822; {MERCHANT}".encode(), blocks.encode())
    sender = {"from_name": "Fieldstone", "from_address": "letters@fieldstone.example", "reply_to": None}
    addressing = Addressing(recipient=MERCHANT, message_id="<1@fieldstone.example>", bcc=(HELPDESK,), **sender)
    assert bounce_in(raw).failed_copies(addressing) == copies


def test_the_page_shows_the_copy_before_send_and_sends_no_other(new_site, config):
    config.write_text(config.read_text().replace("outgoing = {", f'outgoing = {{ bcc = "{HELPDESK}",'))
    client, case = new_site.client("rita", "reviewer"), new_site.receive(returned())
    act(new_site, client, case, "edit", template="ach_return.payout")
    assert f"A blind copy goes to {HELPDESK}. Send this letter" in client.text(f"/desks/payments/cases/{case}")
    stale = act(new_site, client, case, "send", recipient=MERCHANT, bcc="")
    assert "Who gets a copy has changed" in stale.text and MERCHANT in stale.text
    assert new_site.case(case).state == "ready"
    act(new_site, client, case, "send", recipient=MERCHANT, bcc=HELPDESK)
    assert f"Bcc {HELPDESK}" in client.text(f"/desks/payments/cases/{case}")
