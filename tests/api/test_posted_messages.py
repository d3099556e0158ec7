"""What a token vouches for when it posts a message, and what it does not."""

import pytest
from api_site import API, client_with_token, post_message
from builders import FROM, SAMPLES, SENDER, STAMP, VALUES, headed, message, returned
from demo_site import DESK, OPERATOR, Site
from harness import exported
from released.reading import noticedesk
from sqlalchemy import text

from noticedesk.core.cases.api_tokens import Scope, TokenHolder
from noticedesk.core.cases.people import Role
from noticedesk.core.reading.message import envelope_in
from noticedesk.services.incoming import drafting, posting
from noticedesk.services.review.rechecking import recheck_senders
from noticedesk.store.tables import Approval
from noticedesk.wiring.deployment import Deployment

OTHER = "returns@otherpay.example"
RELAY = TokenHolder("relay (token 1)", "payments", frozenset(), Scope.INTAKE, frozenset([SENDER]))


def test_a_posted_message_is_stored_once_and_drafted_on_the_tokens_word(new_site):
    client, raw = client_with_token(new_site, "relay", SENDER.upper()), message(returned(), headers=[FROM])
    response = post_message(client, raw)
    assert (response.status_code, response.json()) == (202, {"notice": 1, "repeat": False})
    assert new_site.case(1).state == "received"
    response = post_message(client, raw.replace(b"\n", b"\r\n"))
    assert (response.status_code, response.json()) == (202, {"notice": 1, "repeat": True})

    noticedesk("poll", "--once")
    (view,) = new_site.views().values()
    assert view.case.is_trusted and VALUES.items() <= view.fields.items()
    page = new_site.client("rita", Role.REVIEWER).text(f"{DESK}/cases/1")
    assert "relay (token 1) posted the message" in page and "relay (token 1) vouched for the sender" in page
    assert ("vouched", "relay (token 1)") in [(row["event"], row["person"]) for row in exported(new_site.desk)]


def test_a_repeat_of_mail_from_the_inbox_changes_nothing(harness):
    forged = message(returned(), headers=[FROM])
    harness.receive(forged)
    assert posting.post_message(harness.desk, RELAY, forged) == (1, False)
    assert harness.states == ["refused"]


def test_a_posted_notice_in_a_letters_thread_is_no_reply(harness):
    harness.send(harness.receive())
    with harness.desk.store.reading() as tx:
        thread = f"References: {tx.one(Approval, 1).message_id}"
    posting.post_message(harness.desk, RELAY, message(returned(amount="$77.00"), headers=[FROM, thread]))
    harness.draft()
    assert (harness.view(1).replies, harness.view(2).fields["amount"]) == (0, "77.00")


@pytest.mark.postgresql
def test_a_posted_message_is_queued_for_the_workers(harness, database):
    database.queue_work()
    posting.post_message(harness.desk, RELAY, message(returned(), headers=[FROM]))
    with database.connection(writes=False) as connection:
        assert connection.scalars(text("SELECT queueing_lock FROM procrastinate_jobs")).all() == ["payments/drafts/1"]


def test_a_message_that_is_not_plainly_from_the_tokens_source_is_turned_away(new_site):
    client = client_with_token(new_site, "relay", OTHER)
    for headers, status in [
        ([STAMP, FROM], 403),
        ([STAMP, f'From: "{OTHER}" <{SENDER}>'], 403),
        ([STAMP], 422),
        ([STAMP, f"From: {OTHER}", FROM], 422),
        ([STAMP, f"From: {OTHER}, {SENDER}"], 422),
    ]:
        response = post_message(client, message(returned(), headers=headers))
        assert (response.status_code, response.json()["field"]) == (status, "From"), headers
        assert "example" not in response.text
    assert post_message(client, b"").status_code == 422
    assert client.post(f"{API}/notices", data={"message": "x"}).status_code == 415
    assert new_site.views() == {}


def test_a_token_vouches_for_no_forward_group_or_unlisted_sender_whatever_the_headers_say(new_site, config):
    group, listed = "notices@fieldstone.example", "alerts@thirdpay.example"
    config.write_text(config.read_text().replace("senders = [", f'groups = ["{group}"]\nsenders = ["{listed}", ', 1))
    site = Site(Deployment(config))
    client = client_with_token(site, "relay", listed, group, OTHER)

    def sent_by(address, *more):
        stamp = STAMP.replace("northgatepay.example", address.partition("@")[2])
        return [stamp, f"From: {address}", *more]

    inline = f"---------- Forwarded message ---------\n{FROM}\nSubject: Notice\n\n{returned()}"
    poster = "X-Original-Authentication-Results: mx.google.com; dmarc=pass header.from=northgatepay.example"
    for raw in [
        message(inline, headers=sent_by(listed)),
        headed(b"Content-Type: message/rfc822\n\n" + message(returned()), headers=sent_by(listed)),
        message(returned(), headers=sent_by(group, f"X-Original-Sender: {SENDER}", poster)),
        message(returned(), headers=[f"From: {OTHER}"]),
    ]:
        assert post_message(client, raw).status_code == 202
    drafting.draft_waiting(site.desk)
    assert [(view.reason, view.case.is_trusted) for view in site.views().values()] == [("untrusted_sender", False)] * 4

    config.write_text(config.read_text().replace("senders = [", f'senders = ["{OTHER}", ', 1))
    recheck_senders(site.desk, OPERATOR)
    drafting.draft_waiting(site.desk)
    assert [view.case.is_trusted for view in site.views().values()] == [False, False, False, True]
    site.deployment.database.engine.dispose()


def test_what_is_out_of_scope_stays_so(new_site):
    raw = (SAMPLES / "5-bank-detail-change.eml").read_bytes()
    post_message(client_with_token(new_site, "relay", envelope_in(raw).sender), raw)
    drafting.draft_waiting(new_site.desk)
    assert new_site.case(1).reason == "out_of_scope"
