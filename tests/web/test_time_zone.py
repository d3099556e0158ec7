"""A desk's times and days are those of its own zone."""

from datetime import UTC, date, datetime

import pytest
from builders import returned
from demo_site import DESK, Site
from harness import desk_settings, exported

from noticedesk.core.cases.people import Role
from noticedesk.wiring.deployment import Deployment


@pytest.mark.parametrize("name", ["Chicago", "America", "", "../UTC", "Central Time"])
def test_a_zone_that_does_not_exist_is_refused_with_an_example(name):
    with pytest.raises(ValueError, match="America/Chicago"):
        desk_settings(timezone=name)


def test_pages_and_periods_go_by_the_desks_zone_and_name_it(config):
    config.write_text(config.read_text() + 'timezone = "America/Chicago"\n')
    site = Site(Deployment(config, lambda: datetime(2026, 11, 14, 3, tzinfo=UTC)))
    case, client = site.receive(returned()), site.client("you", *Role)
    assert "received Nov 13, 2026, 21:00 CST" in client.text(f"{DESK}/cases/{case}")
    assert site.desk.today() == date(2026, 11, 13)
    assert "read the notice" in client.text(f"{DESK}/compliance/audit?first=0001-01-01&last=2026-11-13")
    assert "from Sep 1, 2026 to Sep 30, 2026" in client.text(f"{DESK}/compliance/audit?last=2026-09-30")
    assert "21:00 CST" not in client.text(f"{DESK}/compliance/audit?first=2026-11-14&last=9999-12-31")
    (drafted,) = (row for row in exported(site.desk, with_routine=True) if row["event"] == "drafted")
    assert [drafted[name] for name in ("time_utc", "received_utc")] == ["2026-11-14 03:00:00"] * 2
    assert [drafted[name] for name in ("time_local", "received_local")] == ["2026-11-13 21:00:00"] * 2
    assert drafted["timezone"] == "America/Chicago"
    site.deployment.database.engine.dispose()
