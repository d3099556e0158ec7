"""Teaching on the pages: what a fixture will change, waiting cases read again, and uploaded past mail."""

import tempfile
import time
import zipfile
from dataclasses import replace
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from builders import FROM, customer_return, mbox, message, returned
from demo_site import DESK, OPERATOR, act, save_fixture, words
from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import select
from test_cli import run

from noticedesk.core.cases.people import Role
from noticedesk.demo.mail import MemoryOutbox
from noticedesk.services.fixtures import past_mail
from noticedesk.services.fixtures.from_case import CaseFixtures, digest_of
from noticedesk.services.incoming import drafting
from noticedesk.services.outgoing import delivery
from noticedesk.services.people import members
from noticedesk.store import audit
from noticedesk.store.tables import AuditEntry

CATEGORIES, PAST = f"{DESK}/categories", f"{DESK}/categories/past-mail"
PAYOUT = {"letter": "ach_return.payout", "amount": "1250.00", "last4": "0042", "return_code": "R02"}
CUSTOMER = PAYOUT | {"letter": "ach_return.customer_payment", "return_code": "R01"}


@pytest.fixture
def site(new_site):
    return new_site


def upload(client, *files):
    return client.post(PAST, data={"token": client.token()}, files=[("mail", ("past", data)) for data in files])


def suggestions(client):
    deadline = time.monotonic() + 120
    while client.get(f"{PAST}/progress").json()["running"]:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return [link.attributes["href"] for link in client.page(PAST).css(".links a")]


def teach(client, raw, answer):
    upload(client, raw)
    return save_fixture(client, suggestions(client)[0], **answer)


def entries(site, action):
    with site.desk.store.reading() as tx:
        found = tx.all(select(AuditEntry).where(AuditEntry.action == action))
        return [(entry.actor, audit.comment_on(tx, entry)) for entry in found]


def zipped(*files):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(files):
            archive.writestr(f"mail/{number}.eml", content)
    return data.getvalue()


def moved_on(desk, span):
    return replace(desk, store=replace(desk.store, clock=lambda: desk.store.clock() + span))


def fixtures():
    return sorted(Path("fixtures").glob("*.eml"))


def test_untouched_waiting_cases_are_read_again_after_saving_and_after_removing(site, sam):
    untouched, touched = (
        site.receive(returned(amount=amount, account=f"x{at}111")) for at, amount in enumerate(("$71.00", "$72.00"))
    )
    sam.get(f"{DESK}/cases/{untouched}")
    act(site, sam, touched, "step-in")
    revision = site.case(touched).revision
    shown = words(teach(sam, message(returned()), PAYOUT))
    assert "Opens Returned payout" in shown and f"Case {untouched}" in shown and f"Case {touched}" not in shown
    drafting.draft_waiting(site.desk)
    assert site.case(untouched).state == "ready"

    path = sam.page(CATEGORIES).css_first(".links a").attributes["href"]
    assert "Birch" not in site.client("audrey", Role.AUDITOR).text(path)
    assert "Closes Returned payout" in sam.text(f"{path}/remove") and fixtures()
    assert [sam.submit(f"{path}/remove").status_code for _ in range(2)] == [303, 404]
    drafting.draft_waiting(site.desk)
    assert (site.case(untouched).reason, site.case(touched).revision) == ("category_closed", revision)
    assert (list(Path("fixtures").iterdir()), entries(site, "fixture_removed")) == ([], [("sam", "")])


def test_a_fixture_added_at_the_command_line_has_waiting_cases_read_again_too(site):
    case = site.receive(returned(amount="$71.00"))
    Path("notice.eml").write_bytes(message(returned()))
    run("fixtures", "add", "notice.eml", "--yes", "--desk", "payments")
    drafting.draft_waiting(site.desk)
    assert site.case(case).state == "ready"


def test_a_case_whose_letter_was_changed_cannot_become_a_fixture_that_breaks_a_working_category(site, sam):
    teach(sam, message(customer_return()), CUSTOMER)
    (first,) = fixtures()
    case = site.receive(customer_return().replace("1,250.00", "730.10"))
    assert act(site, sam, case, "edit", template="ach_return.merchant_debit").status_code == 303
    act(site, sam, case, "send", recipient="owner@birchvale.example")
    delivery.deliver_due(replace(moved_on(site.desk, timedelta(minutes=1)), transport=MemoryOutbox()))
    path = f"{DESK}/cases/{case}/fixture"
    shown = sam.submit(path)
    assert f"clashes with {first.stem}" in words(shown) and 'name="digest"' not in shown.text
    assert first.stem in sam.text(LexborHTMLParser(shown.text).css_first("[role=alert] a").attributes["href"])
    maker = CaseFixtures(site.desk, OPERATOR, site.deployment.settings.key_file)
    assert sam.submit(path, digest=digest_of(maker.propose(case))).status_code == 422
    assert fixtures() == [first]


def test_an_upload_touches_no_disk_makes_no_case_and_counts_each_message_once(site, sam, monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda _: pytest.fail("It went to disk."))
    one, two, three = (message(returned(amount=f"${amount}.00")) for amount in (71, 72, 73))
    assert upload(sam, mbox(one, two), zipped(two, three, b"%PDF-1.7"), one, b"\x01" * 2_000_000).status_code == 303
    assert len(suggestions(sam)) == 1
    assert "Messages: 3. Files left out as they are not email: 2." in sam.text(PAST)
    assert site.views() == {}
    assert not any(b"Birch" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_what_is_not_mail_or_is_past_a_limit_is_refused_with_its_cause(sam, monkeypatch):
    monkeypatch.setattr(past_mail, "MOST_MESSAGES", 1)
    monkeypatch.setattr(past_mail, "LARGEST_UNPACKED", 1_000_000)
    causes = {
        b"": "empty",
        b"Merchant,Amount\nOkoro,12.00": "no email",
        zipped(message(returned()))[:60]: "damaged",
        zipped(b"\0" * 1_000_001): "more than 1 MB",
        mbox(message("One"), message("Two")): "more than 1 messages",
    }
    for data, cause in causes.items():
        assert cause in LexborHTMLParser(upload(sam, data).text).css_first("[role=alert]").text()
    assert upload(sam, b"x" * 53_000_000).status_code == 413
    assert "Your upload" not in sam.text(PAST)


def test_an_upload_is_its_supervisors_alone_and_goes_when_replaced_deleted_or_old(site, sam):
    upload(sam, message(returned()))
    (path,) = suggestions(sam)
    members.set_roles(site.deployment.desk("rentals"), replace(OPERATOR, desk="rentals"), "sam", [Role.SUPERVISOR])
    assert sam.get(path.replace("payments", "rentals")).status_code == 404
    assert site.client("sue", Role.SUPERVISOR).get(path).status_code == 404
    assert upload(site.client("rita", Role.REVIEWER), message(returned())).status_code == 403
    assert sam.post(PAST, files={"mail": ("past", message(returned()))}).status_code == 403
    old = moved_on(site.desk, past_mail.KEPT_FOR)
    for end in (
        lambda: upload(sam, message(customer_return())),
        lambda: sam.submit(f"{PAST}/delete"),
        lambda: site.app.state.past_mail.current(old, replace(OPERATOR, name="sam")),
    ):
        upload(sam, message(returned()))
        (path,) = suggestions(sam)
        assert sam.get(path).status_code == 200
        end()
        assert sam.get(path).status_code == 404


def test_mail_that_fails_the_sender_check_teaches_only_on_a_supervisors_recorded_word(site, sam):
    upload(sam, message(returned(), headers=[FROM]), message(returned(), headers=["From: a@elsewhere.example"]))
    (path,) = suggestions(sam)
    assert "Say how you made sure" in words(sam.submit(path, **PAYOUT))
    shown = save_fixture(sam, path, vouching="It is in the processor's portal.", **PAYOUT)
    digest = LexborHTMLParser(shown.text).css_first("[name=digest]").attributes["value"]
    assert sam.submit(path, digest=digest, vouching="Pressed twice.", **PAYOUT).status_code == 303
    assert entries(site, "vouched") == [("sam", "It is in the processor's portal.")]
    assert len(entries(site, "fixture_added")) == len(fixtures()) == 1


def test_values_in_an_unknown_form_can_be_chosen_and_a_slip_is_named(site, sam):
    layout = "ACH return\nLeg: OUTB\nWorth: {}\nTail: 0042\nWhy: R02"
    upload(sam, message(layout.format(125000)))
    (path,) = suggestions(sam)
    offered = {(one.attributes["name"], one.attributes["value"]) for one in sam.page(path).css("[type=radio]")}
    assert offered >= {(name, value) for name, value in PAYOUT.items() if name != "letter"}
    slips = {"Choose the letter": {"letter": ""}, "needs a value": {"last4": ""}, "not hold": {"typed_amount": "9.99"}}
    for cause, slip in slips.items():
        assert cause in words(sam.submit(path, **PAYOUT | slip))
    save_fixture(sam, path, **PAYOUT)
    assert "Under worth, in cents" in sam.text(CATEGORIES)
    assert site.case(site.receive(layout.format(73010))).state == "ready"


def test_a_drifted_layout_is_pointed_out(site, sam):
    teach(sam, message(returned()), PAYOUT)
    site.receive(returned(amount="$71.00"))
    assert "drifted" not in sam.text(CATEGORIES)
    case = site.receive("A payout of $730.10 to the account ending 5518 came back with return code R03.", "Oops")
    assert f"drifted. These notices are unlike the sender's fixtures: case {case}." in sam.text(CATEGORIES)


def test_a_skipped_notice_is_not_suggested_again(sam):
    upload(sam, message(returned()), message(returned(amount=None)))
    sound, faulty = sorted(suggestions(sam))
    assert sam.submit(faulty, skip="yes").status_code == 303
    save_fixture(sam, sound, **PAYOUT)
    assert suggestions(sam) == [] and len(fixtures()) == 1


def test_the_page_says_when_an_answer_would_not_be_learnt(sam):
    teach(sam, message(returned()), PAYOUT)
    upload(sam, message(returned("Amount: $1,205.00", "This notice was sent in error.", account="x5518")))
    assert "Not learnt" in words(sam.submit(suggestions(sam)[0], **PAYOUT | {"last4": "5518"}))
