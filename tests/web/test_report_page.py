"""The report's page, over the demo's history."""

from demo_site import DESK
from harness import cases_at

from noticedesk.demo.setup import seed_history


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
