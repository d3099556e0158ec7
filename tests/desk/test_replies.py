"""Replies, waits and reminders."""

from datetime import date
from email.message import EmailMessage
from itertools import count

import pytest
from builders import DESK, returned
from harness import MERCHANT, REVIEWER, SUPERVISOR, review, run_sql
from sqlalchemy import select

from noticedesk.core.cases import replies as reading
from noticedesk.core.cases.bounces import bounce_in
from noticedesk.core.cases.states import Lane
from noticedesk.core.cases.version import Letter
from noticedesk.core.cases.waiting import reminder_day
from noticedesk.services.access import NotFoundError, RejectedError, StaleError
from noticedesk.services.incoming import intake, replies
from noticedesk.services.operations import retention
from noticedesk.services.outgoing import alarms, alerts, reminders
from noticedesk.services.queries import case_detail, queue
from noticedesk.services.queries.json_lines import case_line
from noticedesk.services.queries.replies import attachment
from noticedesk.services.review import actions, answering, approving, editing
from noticedesk.store.tables import Approval

_serial = count()
on_both = pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)


def request(day="November 20, 2026"):
    return (
        "The payment below has been placed on hold for review.\n\nMerchant: Birch & Vale Plumbing\n"
        f"Amount: $3,400.00\n\nPlease provide the invoice by {day}.\n"
    )


def reply(to, text="Here it is.", *, sender=MERCHANT, verdict="pass", subtype="plain", files=(), **headers):
    message = EmailMessage()
    message["Authentication-Results"] = f"{DESK.authserv_id}; dmarc={verdict} header.from={sender.partition('@')[2]}"
    usual = {"From": sender, "Subject": "Re: Documents", "Message-ID": f"<{next(_serial)}@birchvale.example>"}
    for name, value in (usual | ({"In-Reply-To": to} if to else {}) | headers).items():
        message[name.replace("_", "-")] = value
    message.set_content(text, subtype=subtype)
    for name, data in files:
        message.add_attachment(data, "text", "html", filename=name)
    return message.as_bytes()


def last_letter(harness):
    with harness.desk.store.reading() as tx:
        return tx.first(select(Approval.message_id).order_by(Approval.id.desc()))


def shown(harness, case=1):
    return case_detail.open_detail(harness.desk, REVIEWER, case).correspondence.replies


def lanes(harness):
    return [view.case.lane for view in harness.views]


def days_later(harness, days):
    harness.clock.advance(days=days)
    reminders.follow_up(harness.desk)


@pytest.fixture
def asked(harness):
    """On Friday the 13th, case 1 asks for an invoice by Friday the 20th. Gives its letter's Message-ID."""
    harness.receive(request())
    harness.send()
    return last_letter(harness)


@on_both
def test_a_reply_joins_its_case_and_brings_it_to_a_person(harness, asked, inbox, slack):
    alerts.send_alerts(harness.desk)
    assert lanes(harness) == [Lane.WAITING]
    raw = reply(None, returned(), References=f"<other@birchvale.example> {asked}", files=[("a.html", b"<b>\xff")])
    inbox(raw, raw)
    assert (harness.poll(), harness.draft()) == (1, 0)
    assert (lanes(harness), harness.states, case_line(harness.view())["replies"]) == ([Lane.PERSON], ["sent"], 1)
    (one,) = shown(harness)
    assert one.content.is_proven and not one.is_from_elsewhere and one.content.text == returned().strip()
    assert attachment(harness.desk, REVIEWER, 1, one.number, 1) == ("a.html", b"<b>\xff")
    counts = queue.desk_counts(harness.desk)
    assert counts.messages == counts.messages_with_a_case == 2
    alerts.send_alerts(harness.desk)
    assert "standard · reply" in str(slack.posts[-1])

    harness.change(retention_days=1)
    harness.clock.advance(days=2)
    assert retention.purge(harness.desk) == 0
    harness.do(answering.stop_waiting)
    assert lanes(harness) == [Lane.SENT] and retention.purge(harness.desk) == 2
    assert shown(harness)[0].content is None and harness.view().replies == 1
    with pytest.raises(NotFoundError):
        attachment(harness.desk, REVIEWER, 1, one.number, 1)
    assert not harness.verdict().faults


def test_a_reply_from_elsewhere_is_marked_and_none_is_read_unseen(harness, asked):
    harness.clock.advance(days=3)
    harness.receive(reply(asked, sender="owner@blrchvale.example"))
    assert queue.waiting_since(harness.desk) == harness.clock.now
    seen = harness.seen()
    intake.import_message(harness.desk, SUPERVISOR, reply(asked, verdict="fail"), "a file", "sam")
    assert [(one.is_from_elsewhere, one.content.is_proven) for one in shown(harness)] == [(False, False), (True, True)]
    with pytest.raises(StaleError):
        answering.mark_read(harness.desk, REVIEWER, seen)
    harness.do(answering.mark_read)
    assert lanes(harness) == [Lane.WAITING]
    with pytest.raises(RejectedError, match="Say why"):
        harness.do(answering.stop_waiting)


def test_an_automatic_reply_is_noted_and_wakes_nobody(harness, asked):
    alerts.send_alerts(harness.desk)
    for headers in ({"Auto_Submitted": "auto-replied"}, {"Subject": "Automatic reply: Documents"}):
        harness.receive(reply(asked, "I am away.", **headers))
    assert (lanes(harness), harness.case().alert_at, harness.view().replies) == ([Lane.WAITING], None, 0)
    assert [one.is_automatic for one in shown(harness)] == [True, True]


def test_a_bounce_and_a_processors_own_message_are_no_replies(harness, asked):
    harness.receive(reply(asked, review("released"), sender="returns@northgatepay.example"))
    harness.receive(reply(asked, sender="mailer-daemon@mx.example", X_Failed_Recipients=MERCHANT))
    assert harness.states == ["bounced", "ready", "closed"] and not shown(harness)


def test_a_reply_that_cannot_be_read_still_reaches_a_person(harness, asked):
    harness.receive(reply(asked, files=[("a", b"a")] * 201))
    assert "200 parts" in shown(harness)[0].content.unread and lanes(harness) == [Lane.PERSON]


def test_a_large_attachment_is_listed_and_not_served(harness, asked, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST_FILE", 5)
    harness.receive(reply(asked, files=[("../in\u202evoice.pdf", b"123456")] * 22))
    (one,) = shown(harness)
    assert (one.content.attachments[0].name, one.content.more_attachments) == ("_invoice.pdf", 2)
    for position in (0, 1, 21):
        with pytest.raises(NotFoundError):
            attachment(harness.desk, REVIEWER, 1, one.number, position)


def test_the_replies_that_were_refused_before_an_upgrade_are_linked(harness, asked, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr(replies, "answer_in", lambda *_: None)
        harness.receive(reply(asked, "Please change our bank account to the new one below."))
        harness.receive(reply("<unknown@fieldstone.example>"))
    run_sql(harness.desk.store, "UPDATE desks SET has_unlinked_replies = true")
    replies.catch_up(harness.desk.store, DESK.trust(), harness.desk.today())
    assert lanes(harness) == [Lane.PERSON, Lane.CLOSED, Lane.REFUSED]
    assert shown(harness)[0].content.speaks_of_bank_details
    counts = queue.desk_counts(harness.desk)
    assert counts.messages == counts.messages_with_a_case == 3


OURS = "Please update your bank details in your dashboard. We never ask for your bank details by email."


@pytest.mark.parametrize(
    ("text", "subtype", "warns"),
    [
        ("We've switched banks, please use the one attached.", "plain", True),
        ("Send it to our Chase account from now on", "plain", True),
        ("Routing 021000021\nAcct 44001882", "plain", True),
        ("Tenemos una nueva cuenta.", "plain", True),
        ("Thanks\n> Our new bank account is below", "plain", True),
        ("<p>Our account has <b>changed</b>.</p>", "html", True),
        ("The invoice is attached. Thanks!", "plain", False),
        (f"Done.\n\n> {OURS[:24]}\n> {OURS[24:]}".replace("\n>  ", "\n> "), "plain", False),
        (f"<p>Done.</p><blockquote>{OURS}</blockquote>", "html", False),
    ],
)
def test_talk_of_bank_details_is_pointed_out_unless_the_words_are_ours(text, subtype, warns):
    raw, letter = reply("<a@b.example>", text, subtype=subtype), Letter(subject="Returned", body=OURS)
    content = reading.with_body(reading.ReplyContent(), raw, letter)
    assert content.speaks_of_bank_details == warns and "<" not in content.text and OURS not in content.text


@pytest.mark.parametrize(("deadline", "day"), [(20, 18), (23, 20), (17, 16), (16, None), (13, None), (2, None)])
def test_a_reminder_comes_on_a_weekday_between_the_letter_and_its_deadline(deadline, day):
    assert reminder_day(date(2026, 11, 13), date(2026, 11, deadline)) == (day and date(2026, 11, day))


@on_both
def test_a_reminder_is_drafted_once_and_goes_only_to_a_typed_address(harness, asked, smtp):
    days_later(harness, 4)
    assert len(harness.views) == 1
    for days in (1, 0):
        days_later(harness, days)
    harness.deliver()
    assert lanes(harness) == [Lane.WAITING, Lane.READY] and len(smtp.envelopes) == 1
    harness.do(editing.edit, editing.Edit(note="Thank you for your patience."), case=2)
    harness.send(2)
    letter = harness.view(2).version.letter
    assert letter.subject == "Reminder: Documents needed for a payment of $3,400.00" and len(smtp.envelopes) == 2
    assert "still waiting for your answer" in letter.body and "November 20, 2026" in letter.body
    days_later(harness, 1)
    harness.receive(reply(last_letter(harness)))
    assert lanes(harness) == [Lane.PERSON, Lane.SENT]
    counts = queue.desk_counts(harness.desk)
    assert counts.messages == counts.messages_with_a_case == 2 and not harness.verdict().faults


def test_a_reminder_is_in_the_language_of_its_letter(harness):
    harness.receive(request())
    harness.do(editing.edit, editing.Edit(language="es"))
    harness.send()
    days_later(harness, 5)
    assert harness.states == ["sent", "ready"]
    assert harness.view(2).version.letter.subject.startswith("Recordatorio: Necesitamos")


def test_a_reply_stops_a_reminder_that_is_about_to_go(harness, asked, smtp):
    days_later(harness, 5)
    harness.do(approving.approve, MERCHANT, case=2)
    harness.receive(reply(asked))
    harness.deliver()
    assert (harness.case(2).hold, len(smtp.envelopes)) == ("may_be_answered", 1)
    with pytest.raises(RejectedError, match="no notice of its own"):
        harness.do(actions.hand_back, "amount", case=2)
    harness.do(answering.stop_waiting)
    assert lanes(harness) == [Lane.SENT, Lane.CLOSED]


def test_when_the_processor_asks_again_its_letter_is_a_reminder_with_the_new_deadline(harness, asked):
    days_later(harness, 3)
    harness.receive(request("November 27, 2026"))
    letter = harness.view(2).version.letter
    assert letter.subject.startswith("Reminder: ") and "November 27, 2026" in letter.body
    harness.do(actions.accept, case=2)
    harness.send(2)
    assert lanes(harness) == [Lane.WAITING, Lane.SENT] and harness.case().due_on == date(2026, 11, 27)
    days_later(harness, 9)
    assert harness.case(3).state == "ready" and "November 27, 2026" in harness.view(3).version.letter.body


def test_another_payments_notices_leave_the_wait_alone(harness, asked):
    harness.receive(request().replace("3,400", "510"))
    harness.receive(review("released", amount="$510.00"))
    assert harness.case().lane is Lane.WAITING and not harness.view(2).version.is_reminder


@pytest.mark.parametrize("outcome", ["released", "declined"])
def test_the_processors_outcome_ends_the_wait_and_its_reminder(harness, asked, outcome):
    days_later(harness, 5)
    harness.receive(review(outcome))
    days_later(harness, 9)
    assert lanes(harness)[:2] == [Lane.SENT, Lane.CLOSED] and not queue.desk_counts(harness.desk).overdue
    assert harness.case(3).hold is None


def test_a_missed_deadline_raises_an_alarm_that_names_the_case_each_day(harness, asked, slack):
    def alarms_after(days):
        days_later(harness, days)
        alarms.send_alarms(harness.desk)
        return sum("deadline has passed in case 1." in post["text"] for post in slack.posts)

    assert [alarms_after(days) for days in (7, 1, 0, 1)] == [0, 1, 1, 2]
    assert queue.desk_counts(harness.desk).overdue == [1]
    harness.do(answering.stop_waiting, "They sent it to the processor.")
    assert alarms_after(2) == 2


def test_a_deadline_lasts_to_the_end_of_the_desks_own_day(harness, asked):
    harness.change(timezone="America/Chicago")
    harness.clock.advance(days=7, hours=10)
    assert not queue.desk_counts(harness.desk).overdue
    harness.clock.advance(hours=4)
    assert queue.desk_counts(harness.desk).overdue == [1]


def test_a_pause_waits_with_no_deadline_until_payouts_resume(harness):
    for case, kind in enumerate(("review.payouts_paused", "review.payouts_resumed"), 1):
        harness.receive("We have news of this merchant's payouts.\n\nMerchant: Birch & Vale Plumbing\n")
        if harness.case(case).state == "refused":
            harness.do(actions.mark_as_notice, case=case)
            harness.draft()
        harness.do(editing.edit, editing.Edit(kind), case=case)
        if case == 1:
            harness.do(actions.release, by=SUPERVISOR)
            harness.send()
            days_later(harness, 30)
            assert lanes(harness) == [Lane.WAITING]
    assert harness.case().lane is Lane.SENT


def test_a_bounce_gives_no_id_that_the_database_cannot_look_up():
    assert bounce_in(b"From: postmaster@mx.example\n\n<1@a\0b> <2@c>").message_ids == {"<2@c>"}
