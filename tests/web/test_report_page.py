"""The report's page, and the history and events that the demo adds to its samples."""

from demo_site import DESK
from harness import cases_at
from selectolax.lexbor import LexborHTMLParser

from noticedesk.core.cases.people import Role
from noticedesk.demo.setup import seed_events, seed_history


def test_the_demos_report_has_some_weeks_of_history(site):
    # A copy's inbox has lost the messages that its cursor has passed.
    site.deployment.inboxes["payments"].messages += [b""] * max(case.notice_id for case in cases_at(site.desk))
    seed_history(site.deployment)
    client = site.client("you")
    assert "Alder Street Bakery 3 returns" in client.text(f"{DESK}/report")
    assert '"repeated_returns","Alder Street Bakery","3"' in client.get(f"{DESK}/report.csv").text
    assert "by demo, to office@ironwoodfencing.example" in client.text(f"{DESK}?lane=sent")
    assert "Give a date" in client.get(f"{DESK}/report?first=Monday").text
    assert "Guard hits" in client.text(f"{DESK}/compliance")


def test_the_demos_events_are_ready_and_one_takes_its_amount_from_the_ledger(site):
    seed_events(site.deployment)
    ready = site.client("you").text(f"{DESK}?lane=ready")
    assert "$1,864.20 Returned payout Wrenfield Bicycle Repair" in ready
    assert "$5,230.00 Payment held for review Maple Row Catering" in ready
    assert "event:lumenpay 2 of 11 open" in site.client("you").text(f"{DESK}/categories")


def test_a_period_that_makes_no_sense_stays_as_it_was_typed(new_site):
    client = new_site.client("audrey", Role.AUDITOR)
    for path in ("report", "compliance", "compliance/hits", "compliance/spot-check"):
        page = LexborHTMLParser(client.get(f"{DESK}/{path}?first=2026-03-09&last=2026-03-01").text)
        assert [box.attributes["value"] for box in page.css("[type=date]")] == ["2026-03-09", "2026-03-01"]
        assert "The first day is after the last." in page.text()
