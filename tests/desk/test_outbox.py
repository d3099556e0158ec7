"""Events for other systems, posted over HTTP and verified with the Standard Webhooks library."""

import logging
import sys
import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from builders import SETTINGS, returned
from event_receiver import EVENTS_LINE, SECRET, EventReceiver
from harness import MERCHANT, unique
from servers import serving, wait_for
from test_delivery import report as bounce_of
from test_groups import BIRCH, approve, report
from test_replies import reply
from typer.testing import CliRunner

from noticedesk.adapters import webhook
from noticedesk.adapters.event_endpoint import SignedWebhook
from noticedesk.cli.app import app
from noticedesk.core.cases.states import State
from noticedesk.ports import UnreachableError
from noticedesk.services.operations.scheduler import jobs_of
from noticedesk.services.outgoing import outbox
from noticedesk.services.outgoing.alarms import send_alarms
from noticedesk.services.review import actions, approving
from noticedesk.settings.desk import EventSettings
from noticedesk.store import health
from noticedesk.store.cases import move
from noticedesk.store.tables import Case
from noticedesk.wiring import doctor


@pytest.fixture
def receiver(monkeypatch):
    with serving(EventReceiver()) as receiver:
        for variable in receiver.environment.items():
            monkeypatch.setenv(*variable)
        yield receiver
        receiver.released.set()


@pytest.fixture
def endpoint(harness, receiver):
    signed = SignedWebhook(EventSettings(url_env="EVENTS_URL", secret_env="EVENTS_SECRET"))
    harness.desk = replace(harness.desk, store=replace(harness.desk.store, has_outbox=True), event_endpoint=signed)
    return receiver


def delivered(harness, endpoint):
    endpoint.taken.clear()
    with suppress(UnreachableError):
        outbox.send_events(harness.desk)
    return [(event["type"][5:], event["data"]["id"], event["data"]["state"]) for event in endpoint.taken.values()]


def problems(harness):
    return [problem.explanation for problem in health.problems(harness.desk.store)]


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_each_case_of_a_grouped_letter_is_followed_from_its_creation_to_its_close(harness, endpoint, smtp):
    harness.receive(report(BIRCH, BIRCH))
    assert delivered(harness, endpoint) == [("created", 1, "ready"), ("created", 2, "ready")]
    assert endpoint.tries[1][1] == {
        "type": "case.created",
        "timestamp": "2026-11-13T17:00:00.000000+00:00",
        "data": {"desk": "payments", "id": 2, "notice": 1, "kind": "ach_return.customer_payment", "state": "ready"},
    }
    approve(harness, 1, 2)
    harness.deliver()
    assert delivered(harness, endpoint) == [("sent", 1, "sent"), ("sent", 2, "sent")]
    harness.receive(reply(smtp.letters[0]["Message-ID"], Auto_Submitted="auto-replied"))
    harness.receive(reply(smtp.letters[0]["Message-ID"]))
    assert delivered(harness, endpoint) == [("replied", 1, "sent"), ("replied", 2, "sent")]
    harness.receive(bounce_of(smtp.letters[0]))
    harness.do(actions.close, "They have left")
    of_the_bounce = [("created", 3, "closed"), ("closed", 3, "closed")]
    bounced = [("bounced", 1, "bounced"), ("bounced", 2, "bounced")]
    assert delivered(harness, endpoint) == [*of_the_bounce, *bounced, ("closed", 1, "closed")]
    assert (outbox.backlog(harness.desk).count, endpoint.badly_signed, harness.verdict().fault) == (0, 0, None)


def test_a_case_is_created_once_and_held_whenever_it_comes_to_need_a_person(harness, endpoint, smtp):
    harness.receive(returned(amount=None))
    harness.do(actions.hand_back, "amount")
    harness.draft()
    held = ("held", 1, "needs_person")
    assert delivered(harness, endpoint) == [("created", 1, "needs_person"), held, held]
    harness.receive(returned(amount="$7.00", account="XXXX9911"))
    smtp.replies["DATA"] = "drop"
    harness.send(case=2)
    harness.receive(bounce_of(smtp.letters[0]))
    news = [(name, state) for name, case, state in delivered(harness, endpoint) if case == 2]
    assert news == [("created", "ready"), ("held", "unknown"), ("held", "needs_person"), ("bounced", "needs_person")]


def test_no_event_comes_of_a_change_that_is_undone_or_of_a_desk_without_the_setting(harness, endpoint):
    with_events = harness.desk
    harness.desk = replace(harness.desk, store=replace(harness.desk.store, has_outbox=False), event_endpoint=None)
    harness.receive()
    assert "events" in jobs_of(with_events).keys() - jobs_of(harness.desk).keys()
    with suppress(ZeroDivisionError), with_events.store.writing() as tx:
        move(tx, tx.one(Case, 1), State.CLOSED)
        raise ZeroDivisionError
    assert (harness.states, outbox.backlog(with_events).count) == (["ready"], 0)


def test_a_failing_event_keeps_its_id_backs_off_shows_in_health_and_holds_up_no_other(harness, endpoint, caplog):
    caplog.set_level(logging.INFO)
    harness.receive(report(BIRCH, BIRCH))
    endpoint.answers += [(307, {"Location": endpoint.environment["EVENTS_URL"]})]
    assert delivered(harness, endpoint) == [("created", 2, "ready")]
    assert "(307). Redirects are not followed" in problems(harness)[0]
    endpoint.answers += [(500, {}), "drop", (429, {"Retry-After": "600"})]
    for wait in (5, 15, 600):
        tries = len(endpoint.tries)
        assert delivered(harness, endpoint) == []
        harness.clock.advance(seconds=wait - 1)
        assert (delivered(harness, endpoint), len(endpoint.tries)) == ([], tries + 1)
        assert "hidden-path" not in problems(harness)[0] + caplog.text
        harness.clock.advance(seconds=1)
    assert (delivered(harness, endpoint), problems(harness)) == ([("created", 1, "ready")], [])
    assert len({event_id for event_id, _ in endpoint.tries}) == 2


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_a_hanging_endpoint_shows_in_health_and_delays_no_letter_and_no_intake(harness, endpoint, smtp):
    harness.receive()
    endpoint.answers.append("hang")
    poster = threading.Thread(target=delivered, args=(harness, endpoint))
    poster.start()
    wait_for(lambda: endpoint.tries)
    harness.do(approving.approve, MERCHANT)
    harness.deliver()
    harness.receive(returned(amount="$7.00", account="XXXX9911"))
    assert delivered(harness, endpoint) == [("sent", 1, "sent"), ("created", 2, "ready")]  # As another worker.
    harness.clock.advance(minutes=1)
    assert ["has not answered" in problem for problem in problems(harness)] == [True]
    assert delivered(harness, endpoint) == [("created", 1, "ready")]  # Its lease is over.
    endpoint.released.set()
    poster.join()
    assert (delivered(harness, endpoint), problems(harness), len(smtp.letters)) == ([], [], 1)


def test_an_endpoint_that_is_down_is_asked_once_a_round_and_its_backlog_is_bounded(harness, endpoint, monkeypatch):
    harness.receive(report(BIRCH, BIRCH, BIRCH))
    monkeypatch.setattr(webhook, "_TIMEOUT", 0.05)
    endpoint.answers.append("hang")
    assert delivered(harness, endpoint) == []
    assert "Timeout" in problems(harness)[0] and len(endpoint.tries) <= 1
    monkeypatch.setattr(outbox, "MOST_KEPT", 2)
    outbox.drop_old(harness.desk)
    assert outbox.backlog(harness.desk).count == 2
    harness.clock.advance(days=7, seconds=1)
    outbox.drop_old(harness.desk)
    assert [entry["why"] for entry in harness.entries("events_dropped")] == ["1 of them", "2 of them"]
    send_alarms(replace(harness.desk, event_endpoint=None))
    assert (outbox.backlog(harness.desk).count, problems(harness)) == (0, [])


def test_bad_settings_are_named_without_their_values_and_lose_no_event(harness, endpoint, monkeypatch):
    harness.receive()
    slips = [
        (lambda patch: patch.setenv("EVENTS_SECRET", "whsec_hidden-key!"), "EVENTS_SECRET must hold whsec_ and a key"),
        (lambda patch: patch.setenv("EVENTS_SECRET", "whsec_"), "EVENTS_SECRET must hold whsec_ and a key"),
        (lambda patch: patch.delenv("EVENTS_SECRET"), "EVENTS_SECRET, which the settings name, is not set"),
        (lambda patch: patch.setenv("EVENTS_URL", "ftp://127.0.0.1/hidden"), "EVENTS_URL must hold an https URL"),
        (lambda patch: patch.setitem(sys.modules, "standardwebhooks", None), "with the `api` extra"),
    ]
    for slip, saying in slips:
        with monkeypatch.context() as patch, pytest.raises(UnreachableError, match=saying) as raised:
            slip(patch)
            outbox.send_events(harness.desk)
        assert problems(harness) == [str(raised.value)] and "hidden" not in str(raised.value)
    monkeypatch.setenv("EVENTS_SECRET", f" {SECRET}\n")
    assert (delivered(harness, endpoint), problems(harness)) == ([("created", 1, "ready")], [])


def test_a_failure_shows_in_doctor_and_metrics_until_a_poll_delivers(new_site, config, receiver):
    config.write_text(f"{SETTINGS}{EVENTS_LINE}\n")
    config.with_name("notice.eml").write_bytes(unique("Join our webinar next week.", headers=["From: a@b.example"]))
    client = new_site.client()
    receiver.answers.append((503, {}))
    imported = CliRunner().invoke(app, ["import", "notice.eml", "--vouched-by", "Priya Nair"])
    assert (imported.exit_code, "put an event off (503)" in imported.stderr) == (1, True)
    assert 'noticedesk_events_waiting{desk="payments"} 1' in client.get("/metrics").text
    diagnosis = next(each for each in doctor.examine(config, None) if each.part == "payments: events")
    assert diagnosis.error and diagnosis.finding.endswith("(503). Events in the outbox: 1.")
    assert CliRunner().invoke(app, ["poll", "--once"]).exit_code == 0
    assert [event["type"] for event in receiver.taken.values()] == ["case.created"]
    assert 'noticedesk_events_waiting{desk="payments"} 0' in client.get("/metrics").text
