"""A fault that a spot check found reaches someone."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from harness import AUDITOR, SUPERVISOR

from noticedesk.ports import UnreachableError
from noticedesk.services.compliance import spot_checks
from noticedesk.services.outgoing import alarms
from noticedesk.services.periods import Period
from noticedesk.store.database import Database


@pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)
def test_an_alarm_is_posted_at_once_and_daily_until_the_fault_is_dealt_with(harness, slack):
    def posts_after(**span):
        harness.clock.advance(**span)
        alarms.send_alarms(harness.desk)
        return len(slack.posts)

    harness.receive()
    harness.send()
    harness.clock.advance(days=20)
    (letter,) = spot_checks.sample(harness.desk, AUDITOR, Period(date.min, date.max)).letters
    spot_checks.record_check(harness.desk, AUDITOR, letter.view.case.id, is_sound=False, comment="It names Okafor")
    slack.answers.append((500, "", {}))
    with pytest.raises(UnreachableError):
        alarms.send_alarms(harness.desk)
    slack.posts.clear()
    assert [posts_after(seconds=1), posts_after(hours=23), posts_after(hours=1)] == [1, 1, 2]
    assert "found a fault in case 1" in str(slack.posts[0]) and "Okafor" not in str(slack.posts)
    harness.do(spot_checks.resolve_fault, "Called them", by=SUPERVISOR)
    assert posts_after(days=2) == 2 and not harness.verdict().faults


def test_the_upgrade_raises_an_old_fault_that_no_recovery_note_followed(tmp_path):
    file = shutil.copy(Path(__file__).parents[1] / "released" / "0.1.0" / "noticedesk.db", tmp_path)
    found = '{"verdict": "faulty"}'
    with closing(sqlite3.connect(file)) as old, old:
        for number, entry in enumerate([("spot_checked", 1, found), ("spot_checked", 2, found), ("noted", 2, "{}")]):
            columns = "desk_id, at, actor, mac, number, action, case_id, details"
            values = "'payments', '2026-12-01', 'audrey', '', ?, ?, ?, ?"
            old.execute(f"INSERT INTO audit ({columns}) VALUES ({values})", (1000 + number, *entry))
    database = Database("sqlite:///noticedesk.db", tmp_path)
    database.open()
    database.engine.dispose()
    with closing(sqlite3.connect(file)) as new:
        raised = new.execute("SELECT desk_id, id, lane FROM cases WHERE has_open_fault").fetchall()
    assert raised == [("payments", 1, "supervisor")]
