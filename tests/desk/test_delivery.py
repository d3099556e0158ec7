"""Sending through a real aiosmtpd."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from email.header import Header
from functools import partialmethod
from itertools import count
from types import SimpleNamespace

import pytest
from builders import FROM, StandInModel, answer, returned
from harness import MERCHANT, REVIEWER, SUPERVISOR, unique
from servers import free_port, wait_for
from sqlalchemy import text
from worker_processes import payout

from noticedesk import Guard
from noticedesk.adapters.smtp import SmtpTransport
from noticedesk.core.cases.outgoing import Addressing, message_of
from noticedesk.core.cases.version import Letter
from noticedesk.core.letters.registry import Registry
from noticedesk.services.access import RejectedError, StaleError
from noticedesk.services.incoming import drafting
from noticedesk.services.operations import pausing
from noticedesk.services.operations.scheduler import Runner, jobs_of
from noticedesk.services.outgoing import delivery
from noticedesk.services.outgoing.alarms import send_alarms
from noticedesk.services.review import actions, approving, editing
from noticedesk.settings import SettingsError
from noticedesk.store import health
from noticedesk.store.tables import Approval, Case
from noticedesk.store.transaction import Store


@pytest.fixture
def approved(harness):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    return harness


def outgoing(harness, **changes):
    harness.change(outgoing=harness.desk.settings.outgoing.model_copy(update=changes))
    harness.desk = replace(harness.desk, transport=SmtpTransport(harness.desk.settings.outgoing, None))


def test_the_letter_is_fresh_plain_text_to_the_one_typed_address(approved, smtp):
    approved.deliver()
    (letter,), (envelope,) = smtp.letters, smtp.envelopes
    assert (envelope.mail_from, envelope.rcpt_tos) == ("letters@fieldstone.example", [MERCHANT])
    assert letter.keys()[:5] == ["From", "To", "Subject", "Date", "Message-ID"]
    assert set(letter.keys()[5:]) == {"Content-Type", "Content-Transfer-Encoding", "MIME-Version"}
    assert letter.get_content_type() == "text/plain"
    assert letter.get_content().replace("\r\n", "\n") == approved.view().version.letter.body


def test_nothing_goes_during_the_undo_delay_or_after_an_undo(approved, smtp):
    approved.deliver(seconds=19)
    approved.do(approving.undo)
    approved.deliver()
    assert (approved.states, smtp.letters) == (["ready"], [])


def test_a_pause_stops_sending_and_drafting_and_loses_nothing(approved, smtp):
    pausing.set_paused(approved.desk, SUPERVISOR, paused=True)
    approved.receive(returned(amount="$5.00"))
    approved.deliver()
    delivery.deliver(approved.desk, 1)
    assert (approved.states, smtp.letters) == (["approved", "received"], [])
    pausing.set_paused(approved.desk, SUPERVISOR, paused=False)
    approved.draft()
    approved.deliver()
    assert approved.states == ["sent", "ready"]


def test_nothing_is_sent_while_the_desk_is_off(approved, smtp):
    def off():
        raise SettingsError("The registry is unreadable.")

    approved.desk = replace(approved.desk, gate=off)
    with pytest.raises(SettingsError):
        approved.deliver()
    assert (approved.states, smtp.letters) == (["approved"], [])


def _swap_recipient(harness):
    with harness.desk.store.writing() as tx:
        approval = tx.one(Approval, 1)
        names = ("case_id", "version", "approved_at", "approved_by", "digest")
        copy = Approval(id=2, message_id="<x@y.example>", **{name: getattr(approval, name) for name in names})
        tx.add(copy, addressing=approval.addressing.model_copy(update={"recipient": "thief@elsewhere.example"}))
        tx.one(Case, 1).approval_id = 2


@pytest.mark.parametrize(
    "change",
    [
        lambda harness: outgoing(harness, from_address="other@fieldstone.example"),
        lambda harness: outgoing(harness, reply_to="other@fieldstone.example"),
        lambda harness: harness.change(internal_domains=["birchvale.example"]),
        lambda harness: harness.use(platform="Another Name"),
        lambda harness: harness.use(registry=Registry()),
        _swap_recipient,
    ],
)
def test_any_change_since_the_approval_stops_the_letter(approved, smtp, change):
    change(approved)
    approved.deliver()
    assert (approved.states, approved.case().hold, smtp.letters) == (["needs_person"], "changed", [])


def test_the_guard_scans_again_just_before_sending(harness, smtp):
    harness.receive()
    harness.do(editing.edit, editing.Edit(note="Call us at (800) 555-0142."))
    harness.do(approving.approve, MERCHANT)
    harness.use(guard=Guard())
    harness.deliver()
    assert (harness.view().reason, smtp.letters) == ("guard", [])


@pytest.mark.parametrize("approval", ["NULL", "1"])
def test_writing_to_the_database_sends_nothing_new_or_again(approved, smtp, approval):
    approved.deliver()
    with approved.desk.store.writing() as tx:
        tx.session.execute(text(f"UPDATE cases SET state = 'approved', approval_id = {approval}"))
    approved.deliver()
    assert (approved.states, len(smtp.letters)) == (["needs_person"], 1)


def test_a_link_dropped_after_data_is_unknown_and_never_retried(approved, smtp):
    smtp.replies["DATA"] = "drop"
    approved.deliver()
    smtp.replies.clear()
    approved.deliver(days=3)
    assert (approved.states, len(smtp.letters)) == (["unknown"], 1)
    with pytest.raises(RejectedError, match="supervisor"):
        approved.do(actions.decide_unknown, was_sent=False, how="A guess")
    approved.do(actions.decide_unknown, was_sent=True, how="It is in the server's log", by=SUPERVISOR)
    assert approved.states == ["sent"]


def test_a_letter_that_is_accepted_after_it_was_given_up_is_not_called_undelivered(approved, monkeypatch):
    def send(*message, real=approved.desk.transport.send):
        approved.clock.advance(hours=1)
        delivery.recover(approved.desk)
        approved.do(actions.decide_unknown, was_sent=False, how="Not in the log", by=SUPERVISOR)
        return real(*message)

    monkeypatch.setattr(approved.desk.transport, "send", send)
    approved.deliver()
    assert approved.case().hold == "possible_duplicate"


def test_a_letter_found_not_to_have_gone_needs_a_new_approval(approved, smtp):
    smtp.replies["DATA"] = "drop"
    approved.deliver()
    approved.do(actions.decide_unknown, was_sent=False, how="Not in the log", by=SUPERVISOR)
    approved.deliver()
    assert (approved.states, approved.case().approval_id, len(smtp.letters)) == (["needs_person"], None, 1)


@pytest.mark.parametrize(
    "replies",
    [{"RCPT": "451 4.7.1 Later"}, {"RCPT": "drop"}, {"DATA": "452 4.3.1 Full"}, {"DATA": "550 5.4.5 Over quota"}],
)
def test_a_temporary_failure_backs_off(approved, smtp, replies):
    smtp.replies |= replies
    waits = []
    for _ in range(3):
        approved.deliver(minutes=5)
        waits.append(approved.case().send_at - approved.clock())
    assert waits == [timedelta(minutes=minutes) for minutes in (1, 2, 4)]
    smtp.replies.clear()
    approved.deliver(minutes=5)
    assert (approved.states, len(smtp.letters)) == (["sent"], 1)


@pytest.mark.parametrize(
    "reply",
    [
        "554 5.2.252 SendAsDenied; desk@fieldstone.example not allowed to send as letters@fieldstone.example",
        "550 5.7.60 SMTP; Client does not have permissions to send as this sender",
    ],
)
def test_an_account_that_may_not_send_as_the_desk_keeps_the_letter_and_raises_the_alarm(approved, smtp, slack, reply):
    smtp.replies["DATA"] = reply
    for _ in range(2):
        approved.deliver(minutes=10)
    send_alarms(approved.desk)
    assert approved.states == ["approved"] and "may not send as from_address" in slack.posts[0]["text"]


def test_a_letter_passes_one_that_hangs_after_data_and_the_hang_is_told(approved, smtp, slack):
    smtp.hangs = 1
    approved.clock.advance(seconds=21)
    with Runner(lambda: {"payments": approved.desk}, lambda desk: {"deliver": jobs_of(desk)["deliver"]}):
        try:
            wait_for(lambda: smtp.envelopes)
            approved.do(approving.approve, "ap@vale.example", case=approved.receive(payout(1)))
            approved.clock.advance(seconds=21)
            wait_for(lambda: approved.states == ["sending", "sent"])
            send_alarms(approved.desk)
        finally:
            smtp.released.set()
    assert "has not answered about case 1" in slack.posts[0]["text"]
    assert (approved.states, len(smtp.letters), health.problems(approved.desk.store)) == (["sent"] * 2, 2, [])


def test_no_letter_or_notice_waits_for_a_strangers_mail(approved, inbox):
    inbox(unique(headers=["From: anyone@elsewhere.example"]), unique(headers=[FROM]), payout(1))
    approved.poll()
    jobs_of(approved.desk)["draft"].run(approved.desk)
    approved.deliver()
    assert approved.states == ["sent", "received", "received", "ready"]
    jobs_of(approved.desk)["refuse"].run(approved.desk)
    assert approved.states == ["sent", "refused", "refused", "ready"]


@pytest.mark.parametrize("change", [{"ca_file": None}, {"port": free_port()}, {"password_env": "HOME"}])
def test_a_server_that_cannot_be_used_keeps_the_letter_for_two_days(approved, smtp, change):
    outgoing(approved, **change)
    approved.deliver()
    assert approved.states == ["approved"]
    approved.deliver(days=2)
    assert (approved.states, approved.case().hold, smtp.letters) == (["needs_person"], "not_delivered", [])


def test_a_refusal_goes_back_to_a_person_without_the_servers_words(approved, smtp):
    smtp.replies["RCPT"] = f"550 5.1.1 {MERCHANT} is unknown"
    approved.deliver()
    assert approved.states == ["needs_person"]
    assert approved.case().explanation == "The mail server refused the recipient (550 5.1.1)."


def test_an_error_at_quit_does_not_undo_a_delivery(approved, smtp):
    smtp.replies["QUIT"] = "421 Going down"
    approved.deliver()
    assert approved.states == ["sent"]


def report(letter, action="failed"):
    return (
        "From: MAILER-DAEMON@mx.fieldstone.example\nSubject: Undelivered\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\n\nSorry.\n--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; mx\n\n"
        f"Final-Recipient: rfc822; {MERCHANT}\nAction: {action}\nStatus: 5.1.1\n\n"
        f"--b\nContent-Type: message/rfc822\n\n{letter}\n--b--\n"
    ).encode()


def _with_another_id(letter):
    letter.replace_header("Message-ID", "<replaced@provider.example>")
    return report(letter)


def _with_an_encoded_subject(letter):
    subject = Header(letter["Subject"], "utf-8", maxlinelen=40).encode()
    return report(f"Message-ID: <replaced@provider.example>\nSubject: {subject}\n\nHello")


def _from_exim(letter):
    return f"X-Failed-Recipients: {MERCHANT}\n\nSorry\n{letter}".encode()


@pytest.mark.parametrize("bounce", [report, _with_another_id, _with_an_encoded_subject, _from_exim])
def test_a_bounce_reopens_the_case(approved, smtp, bounce):
    approved.deliver()
    approved.receive(bounce(smtp.letters[0]))
    assert approved.states == ["bounced", "closed"]
    approved.do(actions.accept)
    approved.send(to="office@birchvale.example")
    assert (approved.states[0], smtp.letters[1]["To"]) == ("sent", "office@birchvale.example")


def test_a_delay_or_another_letters_bounce_reopens_nothing(approved, smtp):
    approved.deliver()
    approved.receive(report(smtp.letters[0], action="delayed"))
    approved.receive(report("Message-ID: <other@fieldstone.example>\nSubject: Your invoice\n\nHello"))
    assert approved.states == ["sent", "refused", "refused"]


@pytest.mark.parametrize("value", ["a\nBcc: x@y.example", "a\n", "a\u2028b", "=?utf-8?q?a=0AX-T:_1?="])
@pytest.mark.parametrize("header", ["subject", "from_name", "recipient"])
def test_no_text_can_inject_a_header(harness, header, value):
    parts = {"subject": "Hi", "from_name": "Fieldstone", "recipient": MERCHANT} | {header: value}
    letter = Letter(subject=parts.pop("subject"), body="Hello\n")
    addressing = Addressing(**parts, from_address="a@b.example", reply_to=None, message_id="<1@b.example>")
    with pytest.raises(ValueError, match=r"header|CR or LF"):
        message_of(letter, addressing, harness.clock())


@pytest.mark.parametrize("name", ["Fieldstone, Inc. " + "Payments " * 6 + "Group", "Félix & Søn"])
def test_an_awkward_platform_name_stays_one_sender(harness, smtp, name):
    harness.change(platform=name)
    harness.receive()
    harness.send()
    assert [address.display_name for address in smtp.letters[0]["From"].addresses] == [name]


def test_of_two_people_approving_at_once_one_is_told_and_one_letter_goes(harness, smtp):
    harness.receive()
    seen, gate = harness.seen(), threading.Barrier(2)

    def approve(who):
        gate.wait()
        with suppress(StaleError):
            approving.approve(harness.desk, who, seen, f"{who.name}@birchvale.example")
            return f"{who.name}@birchvale.example"

    with ThreadPoolExecutor(4) as pool:
        winners = list(filter(None, pool.map(approve, [REVIEWER, SUPERVISOR])))
        harness.clock.advance(minutes=1)
        list(pool.map(lambda _: delivery.deliver(harness.desk, 1), range(4)))
    assert len(winners) == 1
    assert [letter["To"] for letter in smtp.letters] == winners


def test_a_message_that_keeps_killing_the_process_is_set_aside(harness):
    harness.use(model=SimpleNamespace(answer=sys.exit, needs_second_reading=True))
    for attempt in range(5):
        with pytest.raises(SystemExit):
            harness.draft() if attempt else harness.receive()
    assert drafting.draft_waiting(harness.desk) == 1
    assert harness.view().reason == "internal_error"


def _work(harness, recipient):
    harness.poll()
    harness.draft()
    if harness.states[-1] == "ready":
        harness.do(approving.approve, recipient, case=len(harness.states))
    harness.deliver(minutes=5)


def _killed_at(step, harness, recipient):
    """Works in a child that gets SIGKILL at that step: before or after a commit, or on either side of the sending."""
    engine = harness.desk.store.database.engine
    engine.dispose()  # A connection must not cross a fork.
    if child := os.fork():
        return os.waitpid(child, 0)[1] == signal.SIGKILL
    steps = count()

    def tick(*_):
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def around(function):
        def ticking(*arguments):
            tick()
            result = function(*arguments)
            tick()
            return result

        return ticking

    def watch_commits(store, *arguments, real=Store.writing):
        class Watched:
            def __enter__(self):
                self.inner = real(store, *arguments)
                return self.inner.__enter__()

            def __exit__(self, *error):
                return around(self.inner.__exit__)(*error)

        return Watched()

    try:
        Store.writing, Store.bookkeeping = watch_commits, partialmethod(watch_commits, real=Store.bookkeeping)
        harness.desk.transport.send = around(harness.desk.transport.send)
        _work(harness, recipient)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_loses_no_message_and_sends_no_letter_twice(harness, inbox, smtp):
    endings = set()
    for step in count():
        amount, recipient = f"{100 + step}.00", f"m{step}@birchvale.example"
        harness.use(model=StandInModel(answer(amount=amount)))  # The encoder's threads do not survive a fork.
        inbox(unique(returned(amount=f"${amount}")))
        was_killed = _killed_at(step, harness, recipient)
        harness.clock.advance(hours=1)
        delivery.recover(harness.desk)
        _work(harness, recipient)
        assert len(harness.views) == step + 1
        endings.add((harness.states[-1], sum(letter["To"] == recipient for letter in smtp.letters)))
        if not was_killed:
            break
    assert step > 15
    assert endings == {("sent", 1), ("unknown", 0), ("unknown", 1)}
    assert len(harness.entries("approved")) == step + 1
    assert harness.verdict().fault is None
