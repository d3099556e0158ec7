"""Alerts and alarms. Slack cannot run here, so a loopback server stands in for its webhook."""

from contextlib import suppress
from dataclasses import replace

import pytest
from making import customer_return, returned
from office import unique

from noticedesk.adapters.slack import SlackWebhook
from noticedesk.ports import UnreachableError
from noticedesk.services.outgoing.alarms import sound_alarms
from noticedesk.services.outgoing.alerts import send_alerts


def posted(office, slack, job=send_alerts):
    slack.posts.clear()
    job(office.desk)
    return [post["text"] for post in slack.posts]


def test_an_alert_gives_merchant_template_tier_and_reason_once(office, slack):
    office.receive(returned(amount=None))
    text = "Birch &amp; Vale Plumbing · ach_return.payout · standard · missing_field"
    assert posted(office, slack) == [text]
    assert slack.posts[0] == {
        "text": text,
        "mrkdwn": False,
        "blocks": [{"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}],
        "unfurl_links": False,
        "unfurl_media": False,
    }
    assert posted(office, slack) == []


@pytest.mark.parametrize(
    "body",
    [
        "A payout of $1,250.00 to Birch Vale Plumbing (account ending 0042) was returned with code R02.",
        returned().replace("Merchant: ", "Name on account: "),
        returned().replace("Birch & Vale Plumbing", "collect-now.example"),
        customer_return().replace("Birch & Vale", "Okafor"),
    ],
)
def test_the_merchant_is_named_only_under_a_merchant_label_and_past_the_guard(office, slack, body):
    office.receive(body)
    assert posted(office, slack)[0].startswith("Merchant not named · ")


def test_text_cannot_become_a_link_or_a_mention(office, slack):
    office.desk.notifier.post("<!channel> <https://x.example|here> &")
    assert slack.posts[0]["text"] == "&lt;!channel&gt; &lt;https://x.example|here&gt; &amp;"


def test_a_backlog_is_one_digest_and_a_newsletter_is_no_alert(office, slack):
    office.receive("Join our webinar next week to learn about new dashboard features.")
    for number in range(17):
        office.receive(returned(amount=f"${100 + number}.00"))
    (digest,) = posted(office, slack)
    assert digest.startswith("17 cases") and digest.endswith("and 2 more")


@pytest.mark.parametrize(("status", "wait", "again"), [(429, "30", 1), (503, "", 1), (404, "", 0), (410, "", 0)])
def test_only_what_may_yet_get_through_is_posted_again(office, slack, status, wait, again):
    office.receive()
    slack.answers.append((status, "no", {"Retry-After": wait}))
    with pytest.raises(UnreachableError, match=str(status)):
        send_alerts(office.desk)
    if wait:
        assert posted(office, slack) == []
    office.clock.advance(minutes=5)
    assert len(posted(office, slack)) == again


def test_a_webhook_must_be_https_and_is_never_quoted(monkeypatch):
    monkeypatch.setenv("HOOK", "ftp://127.0.0.1/secret-path")
    assert SlackWebhook("HOOK").post("Hi").trouble == "HOOK must hold an https URL, or an http one on loopback."


def test_a_desk_with_no_webhook_keeps_no_backlog_for_later(office, slack):
    office.receive()
    send_alerts(replace(office.desk, notifier=None))
    assert posted(office, slack) == []


def test_a_failing_inbox_raises_an_alarm_once_it_has_lasted(office, inbox, slack, monkeypatch):
    monkeypatch.delenv("MAIL_PASSWORD")
    with suppress(UnreachableError):
        office.poll()
    assert posted(office, slack, sound_alarms) == []
    office.clock.advance(minutes=10)
    assert "cannot be read" in posted(office, slack, sound_alarms)[0]
    assert posted(office, slack, sound_alarms) == []
    monkeypatch.setenv("MAIL_PASSWORD", "test")
    office.poll()
    office.clock.advance(days=2)
    assert posted(office, slack, sound_alarms) == []


def test_a_waiting_case_and_a_silent_inbox_raise_alarms(office, inbox, slack):
    inbox(unique())
    office.poll()
    office.draft()
    office.clock.advance(hours=24)
    assert posted(office, slack, sound_alarms) == [
        "Alarm: The oldest case has been waiting since 2026-11-13 17:00 UTC."
    ]
    office.send()
    office.clock.advance(hours=72)
    (alarm,) = posted(office, slack, sound_alarms)
    assert alarm.endswith("has had no mail since 2026-11-13 17:00 UTC.") and "oldest" not in alarm
