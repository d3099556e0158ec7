"""Events as a program and Stripe post them: one case for each thing that happened, and a gate for each source."""

import asyncio
import json
import runpy
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import event_builders as build
import pytest
from api_site import API, client_with_token
from builders import SAMPLES, returned
from demo_site import DESK, Site
from event_builders import CREATED, neutral, signature, stripe
from harness import SUPERVISOR, exported
from released.reading import noticedesk
from structlog.testing import capture_logs

from noticedesk.core.cases.api_tokens import Scope, TokenHolder
from noticedesk.core.cases.people import Role
from noticedesk.services.incoming import drafting, intake, posted_events
from noticedesk.services.operations import retention
from noticedesk.services.outgoing import alerts
from noticedesk.store import health
from noticedesk.web.api import limits
from noticedesk.web.api.app import create_api
from noticedesk.wiring.deployment import Deployment

JSON = {"Content-Type": "application/json"}
SECRET = "whsec_for_the_tests"
ACME = TokenHolder("acme (token 1)", "payments", frozenset(), Scope.INTAKE, frozenset(["acme"]))
LEDGER = f"""merchant,email,reference,amount,last4,type
Birch & Vale Plumbing,owner@birchvale.example,{build.CHARGE},482.10,6789,customer payment
"""


@pytest.fixture
def site(new_site, config, monkeypatch):
    monkeypatch.setenv("STRIPE_SECRET", f"whsec_of_the_other_endpoint, {SECRET}\n")
    more = 'stripe = { secret_env = "STRIPE_SECRET" }\nrecords = { file = "ledger.csv" }\n'
    config.write_text(config.read_text().replace("[desks.payments]\n", f"[desks.payments]\n{more}"))
    Path("ledger.csv").write_text(LEDGER)
    site = Site(Deployment(config))
    yield site
    site.deployment.database.engine.dispose()


def post_stripe(site, body, header=None, api=API):
    headers = JSON | {"Stripe-Signature": signature(body, SECRET) if header is None else header}
    return site.client().post(f"{api}/stripe", content=body, headers=headers)


def take(harness, *events):
    """Gives each case's state, or its hold."""
    for raw in events:
        if b"livemode" in raw:
            posted_events.post_stripe_event(harness.desk, raw)
        else:
            posted_events.post_event(harness.desk, ACME, raw)
        harness.draft()
    return [str(view.case.hold or view.case.state) for view in harness.views]


def test_a_bad_event_is_turned_away_by_its_field_with_no_value_quoted(new_site):
    client = client_with_token(new_site, "acme", "acme")
    amounts = (777.25, 777, "777", "777.2", "-777.25", "0.00", "777000000.00", "777.25\n", "７77.25", "$777.25")
    for body, status, field in [
        *((neutral(amount=amount), 422, "amount") for amount in amounts),
        (neutral(source="other777"), 403, "source"),
        (neutral(id=None), 422, "id"),
        (neutral(id=" "), 422, "id"),
        (neutral(id=777), 422, "id"),
        (neutral(kind="kind777"), 422, "kind"),
        (neutral(last4=7777), 422, "last4"),
        (neutral(return_code="X777"), 422, "return_code"),
        (neutral(respond_by="2777-02-30"), 422, "respond_by"),
        (neutral(occurred_at="2777-01-01T00:00:00"), 422, "occurred_at"),
        (neutral(merchant_name="777\0"), 422, "merchant_name"),
        (neutral(reference="777\ud800"), 422, "reference"),
        (neutral(withhold="777"), 422, "withhold"),
        (neutral(recipient="a@777.example"), 422, "recipient"),
        (neutral(**{"\ud800": "777"}), 422, None),
        (neutral()[:-1] + b', "amount": "777.25"}', 422, "amount"),
        (stripe("payout.failed", build.payout()), 422, "object"),
        *((body, 422, None) for body in (b"", b'{"id": 777', b"[777]", b"\xff777", b"[" * 100_000, b"7" * 5000)),
    ]:
        response = client.post(f"{API}/notices", content=body, headers=JSON)
        assert (response.status_code, response.json()["field"]) == (status, field), body[:200]
        assert "777" not in response.text
    assert new_site.views() == {}


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_a_repeat_makes_no_second_case_and_a_changed_event_holds_both(harness):
    respaced = json.dumps(dict(reversed(json.loads(neutral()).items())), indent=4).encode()
    with ThreadPoolExecutor(4) as pool:
        receipts = list(
            pool.map(lambda raw: posted_events.post_event(harness.desk, ACME, raw), [neutral(), respaced] * 2)
        )
    assert sorted(receipts) == [(1, False)] * 3 + [(1, True)]
    assert take(harness, respaced) == ["ready"]
    changed = neutral(amount="77.00", last4="9911", return_code="R03", merchant_name="Another Firm")
    assert take(harness, changed, changed) == ["superseded", "follow_up"]


def test_stripes_events_about_one_failure_and_an_email_about_it_leave_one_letter(harness):
    charge, intent = stripe("charge.failed", build.charge()), stripe("payment_intent.payment_failed", build.intent())
    assert take(harness, charge, intent, charge) == ["ready"]
    # The merchant's other payments are no follow-ups, however little their events say.
    others = (
        stripe("payout.failed", build.payout()),
        stripe("review.opened", build.review() | {"charge": "ch_3Zz9Yy8Xx7"}),
    )
    assert take(harness, *others) == ["ready", "needs_person", "needs_person"]
    values = {"amount": "$482.10", "account": "XXXXXX6789", "code": "R01"}
    harness.receive(returned(f"Payment ID: {build.CHARGE}", entry="Customer payment (debit)", **values))
    assert take(harness) == ["ready", "needs_person", "needs_person", "possible_duplicate"]


def test_an_event_is_one_notice_whether_it_is_posted_or_imported(harness):
    def imported(raw):
        return intake.import_message(harness.desk, SUPERVISOR, raw, "event.json", "Sam")

    payout = stripe("payout.failed", build.payout())
    take(harness, neutral())
    assert [imported(neutral()), imported(payout)] == [(1, False), (2, True)]
    assert posted_events.post_stripe_event(harness.desk, payout) == (2, False)
    assert [imported(stripe("customer.created", {})) for _ in range(2)] == [(3, True), (4, True)]


def test_a_retry_that_fails_is_another_return_and_no_correction(harness):
    take(harness, stripe("charge.failed", build.charge()))
    harness.send()
    retry = build.charge(id="py_3Zz9Yy8Xx7Ww6Vv5", failure_code="account_closed")
    assert take(harness, stripe("charge.failed", retry, created=CREATED + 86400)) == ["sent", "ready"]
    assert not harness.view(2).version.is_correction


def test_resumed_payouts_hold_no_return_and_a_namesakes_pause_holds_nothing(harness):
    def changed(to, **account):
        return stripe("account.updated", build.account(to) | account, {"payouts_enabled": not to})

    events = stripe("charge.failed", build.charge()), changed(True), changed(False, id="acct_9Zz8Yy7Xx6")
    assert take(harness, *events) == ["ready", "ready", "needs_supervisor"]
    bank_change = stripe("account.external_account.created", {"id": "ba_7Yy6Xx5Ww4"})
    assert take(harness, bank_change) == ["ready", "ready", "needs_supervisor", "refused"]
    assert take(harness, changed(False))[:3] == ["superseded", "superseded", "needs_supervisor"]


def test_a_review_that_closes_before_it_opens_is_put_in_order(harness, slack):
    closed = stripe("review.closed", build.review("approved"), created=CREATED + 60)
    assert take(harness, closed, stripe("review.opened", build.review())) == ["needs_person", "superseded"]
    alerts.send_alerts(harness.desk)
    assert slack.posts and "Lw0aXv3RtP" not in str(slack.posts)


def test_only_stripes_fresh_signature_is_taken_and_only_live_notices_make_cases(site, monkeypatch):
    body = stripe("charge.failed", build.charge())
    for header in ("", "t=1", signature(body, "whsec_other"), signature(body, SECRET, age=400), "t=1,v1=é".encode()):
        assert post_stripe(site, body, header).status_code == 401
    assert post_stripe(site, body + b" ", signature(body, SECRET)).status_code == 401
    for desk in ("rentals", "nowhere"):
        assert post_stripe(site, body, api=API.replace("payments", desk)).status_code == 401
    assert post_stripe(site, neutral()).status_code == 422
    for ignored in (stripe("charge.failed", build.charge(), livemode=False), stripe("customer.created", {})):
        response = post_stripe(site, ignored)
        assert response.status_code == 200 and response.json()["ignored"]
    assert site.views() == {}

    assert post_stripe(site, body).json() == {"notice": 1, "repeat": False, "ignored": None}
    assert post_stripe(site, body).json()["repeat"] and site.case(1).state == "received"
    monkeypatch.setitem(sys.modules, "stripe", None)
    with capture_logs() as logs:
        response = post_stripe(site, body)
    assert response.status_code == 503 and "`api` extra" in response.json()["error"] and len(logs) == 1
    assert [problem.part for problem in health.problems(site.desk.store)] == ["stripe"]


def test_a_missing_stripe_secret_shows_in_health_before_any_event_is_lost(site, monkeypatch):
    with monkeypatch.context() as unset:
        unset.delenv("STRIPE_SECRET")
        create_api(site.deployment)
    (problem,) = health.problems(site.desk.store)
    assert "STRIPE_SECRET" in problem.explanation
    create_api(site.deployment)
    assert health.problems(site.desk.store) == []


def test_an_event_does_not_wait_for_the_messages_before_it():
    app = SimpleNamespace(state=SimpleNamespace(turns=defaultdict(asyncio.Lock)))
    is_stored = threading.Event()

    def posted(media_type, store):
        return limits.in_turn(SimpleNamespace(app=app, headers={"Content-Type": media_type}), "payments", store)

    async def both():
        message = posted("message/rfc822", lambda: is_stored.wait(10))
        return await asyncio.gather(message, posted("application/json", is_stored.set))

    assert asyncio.run(both())[0]


def test_a_fixture_opens_one_kind_from_one_source_and_a_record_gives_what_the_event_lacks(site):
    opened = stripe("review.opened", build.review())
    post_stripe(site, opened)
    client = client_with_token(site, "acme", "acme")
    client.post(f"{API}/notices", content=neutral(kind="review.opened", return_code=None), headers=JSON)
    drafting.draft_waiting(site.desk)
    assert [view.case.reason for view in site.views().values()] == ["category_closed"] * 2
    assert site.views()[1].version.facts["amount"].origin == "record"

    Path("event.json").write_bytes(opened)
    add = ("fixtures", "add", "event.json", "--desk", "payments", "--yes", "--template")
    noticedesk(*add, "review.released", status=2)
    assert "It opens review.opened." in noticedesk(*add, "review.opened", "--field", "amount=482.10")
    assert not any(b"Lw0aXv3RtP" in path.read_bytes() for path in Path("fixtures").iterdir())
    noticedesk("fixtures", "check", "--desk", "payments")
    site = Site(Deployment(Path("noticedesk.toml")))
    drafting.draft_waiting(site.desk)
    assert [view.case.reason for view in site.views().values()] == [None, "category_closed"]

    person = site.client("sam", Role.SUPERVISOR)
    assert "$482.10" in person.text(f"{DESK}/cases/1") and "event:stripe 1 of" in person.text(f"{DESK}/categories")
    (fixture,) = site.desk.pipeline().profiles.fixtures
    assert "review.opened" in person.text(f"{DESK}/categories/fixtures/{fixture.digest}")
    assert ("vouched", "acme (token 1)") in [(row["event"], row["person"]) for row in exported(site.desk)]


def test_two_events_with_one_id_are_two_fixtures_and_only_says_less_drops_the_last_four(config):
    def lacking(*options, **changes):
        Path("event.json").write_bytes(neutral(last4=None, **changes))
        noticedesk("fixtures", "add", "event.json", "--yes", *options)
        return json.loads(noticedesk("draft", "--json", "--vouch", "event.json"))["missing"]

    assert lacking() == ["last4"]
    assert lacking("--says-less", kind="ach_return.refund") == []
    assert noticedesk("categories").count(" open ") == 2


def test_a_purged_event_is_not_taken_again(harness):
    take(harness, neutral())
    harness.send()
    harness.change(retention_days=1)
    harness.clock.advance(days=2)
    retention.purge(harness.desk)
    assert harness.view().case.sealed_evidence is None
    assert take(harness, neutral()) == ["sent"]


def test_the_manuals_handler_posts_an_event_that_drafts(harness, web_service, monkeypatch):
    monkeypatch.setenv("NOTICEDESK_URL", web_service.url)
    monkeypatch.setenv("NOTICEDESK_TOKEN", "a-token")
    transfer = {"id": "tr_8Hq2", "direction": "debit", "amount_in_cents": 31005, "return_code": "R01"}
    transfer |= {
        "account_number": "900010042",
        "account_holder": "Dana Okafor",
        "seller": {"id": "s_77", "name": "Birch"},
    }
    forward = runpy.run_path(str(SAMPLES / "webhook_handler.py"))["forward"]
    forward({"id": "wh_1", "type": "transfer.returned", "transfer": transfer})
    (posted,) = web_service.posts
    assert take(harness, json.dumps(posted).encode()) == ["ready"]
    assert "$310.05" in harness.view().version.letter.body and "Dana Okafor" in harness.view().evidence.denied
