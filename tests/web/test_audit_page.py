"""The Audit page, and how every compliance page shows a broken chain."""

import sqlite3
from contextlib import closing

import pytest
from demo_site import DESK, PAYOUT, SENT, UNSURE, act
from harness import exported, tamper

from noticedesk.core.cases.people import Role
from noticedesk.services.compliance import audit_checks, audit_entries

AUDIT = f"{DESK}/compliance/audit"


@pytest.fixture
def auditor(site):
    return site.client("audrey", Role.AUDITOR)


CHANGES = [
    "UPDATE audit SET action = 'nothing', case_id = 999 WHERE action = 'override'",
    "UPDATE audit SET details = 'nonsense' WHERE action IN ('override', 'guard_hit')",
    "UPDATE audit SET at = substr(at, 1, 11) || '0 noon' WHERE action = 'override'",
    "UPDATE approvals SET approved_by = 'nobody', approved_at = 'never'",
    "DELETE FROM approvals",
    "UPDATE comments SET sealed_text = x'00'",
    "UPDATE versions SET sealed_content = x'00'",
    "UPDATE cases SET state = 'lost' WHERE state = 'sent'",
]


def test_a_broken_chain_shows_on_every_compliance_page_and_in_the_export(site, auditor):
    tabs, token = [tab.attributes["href"] for tab in auditor.page(AUDIT).css(".tabs a")], auditor.token()
    with closing(sqlite3.connect(site.deployment.database.file)) as live, closing(sqlite3.connect("")) as sound:
        live.backup(sound)
        for change in CHANGES:
            sound.backup(live)
            tamper(site.desk.store, change)
            for path in (*tabs, f"{DESK}/cases/{SENT}"):
                assert "does not verify" in auditor.get(path).text.lower(), (change, path)
            assert '"audit_broken"' in auditor.post(AUDIT, data={"token": token}).text.splitlines()[1], change
    assert "Case 2 was edited." in auditor.text(AUDIT)
    assert auditor.get("/health").json() == {"status": "degraded"}


def test_a_long_audit_shows_its_last_check_and_is_checked_on_demand(site, auditor, monkeypatch):
    monkeypatch.setattr(audit_checks, "SHORT_AUDIT", 0)
    assert "Not checked yet" in auditor.text(AUDIT)
    assert "Verified just now" in auditor.text(auditor.submit(f"{AUDIT}/check").headers["location"])
    tamper(site.desk.store, "UPDATE approvals SET approved_by = 'nobody' WHERE id = 2")
    site.pass_time(hours=2)
    assert "Verified 2 h ago" in auditor.text(AUDIT)
    auditor.submit(f"{AUDIT}/check")
    assert "Approval 2 was edited." in auditor.text(f"{DESK}/compliance/registry")
    assert "The audit does not verify" in site.client("sam", Role.SUPERVISOR).text(DESK)
    tamper(site.desk.store, "UPDATE approvals SET approved_by = 'demo'")
    auditor.submit(f"{AUDIT}/check")
    assert "not verify" not in auditor.text(AUDIT) + auditor.text(DESK)


def test_the_entries_are_paged_and_keep_their_filter(site, auditor, monkeypatch):
    def cases(page):
        return [link.text() for link in page.css("#entries .history a")]

    path = f"{AUDIT}?action=drafted"
    whole, paged = cases(auditor.page(path)), []
    monkeypatch.setattr(audit_entries, "PAGE_SIZE", 7)
    while path:
        page = auditor.page(path)
        links = {link.text(): link.attributes["href"] for link in page.css("a.button")}
        paged, path = paged + cases(page), links.get("Older")
    assert paged == whole and len(whole) > 14 and links["Last month"].endswith("action=drafted")


def test_a_choice_of_letter_says_which_and_in_place_of_what(site):
    rita = site.client("rita", Role.REVIEWER)
    act(site, rita, UNSURE, "edit", template="ach_return.payout")
    act(site, rita, PAYOUT, "edit", template="ach_return.merchant_debit")
    chosen, changed = (row["what_they_did"] for row in exported(site.desk) if row["person"] == "rita")
    assert "chose “Returned payout”, ach_return.payout" in chosen
    assert "ach_return.merchant_debit, in place of “Returned payout”" in changed


def test_one_file_can_be_downloaded_straight_after_the_other(visit):
    page = visit(AUDIT, "audrey", Role.AUDITOR)
    page.clock.set_fixed_time("2026-12-01")  # No time passes between the clicks.
    for kind in ("CSV", "XLSX"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download the {kind}").click()
        assert download.value.suggested_filename.endswith(kind.lower())
