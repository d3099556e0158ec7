"""The desk's own denylist."""

import json
from pathlib import Path

import pytest
from builders import SAMPLES, returned
from harness import AUDITOR, MERCHANT, REVIEWER, SUPERVISOR
from released.reading import noticedesk

from noticedesk.core.guard.scan import Guard
from noticedesk.services.access import ForbiddenError, RejectedError, StaleError
from noticedesk.services.compliance import denylist
from noticedesk.services.review import approving, editing
from noticedesk.services.review.editing import Edit
from noticedesk.store.audit import Action, record

NOTE = Edit(note="This is part of project  BLUE-bird's rollout.")
TERM = "Project Bluebird"


def rules(harness, case=1):
    return [finding.rule for finding in harness.view(case).version.open_findings]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"], indirect=True)
def test_a_new_term_stops_the_waiting_and_approved_letters_that_hold_it_until_it_is_removed(harness, smtp):
    for number in range(1, 5):
        harness.receive(returned(amount=f"${number}00.00", account=f"XXXXXX004{number}"))
    for case in (1, 2, 3):
        harness.do(editing.edit, NOTE, case=case)
    harness.send(1)
    harness.do(approving.approve, "other@birchvale.example", case=2)
    assert denylist.add(harness.desk, AUDITOR, TERM) == [2, 3]
    harness.deliver()
    assert harness.states == ["sent", "needs_person", "needs_person", "ready"]
    assert rules(harness, 2) == rules(harness, 3) == ["G20"] and harness.case(2).alert_at

    assert denylist.remove(harness.desk, SUPERVISOR, "project bluebird") == [2, 3]
    harness.deliver()
    assert harness.states == ["sent", "needs_person", "ready", "ready"]  # An approval stays void.
    assert denylist.terms(harness.desk, AUDITOR) == []
    changes = harness.entries("term_added") + harness.entries("term_removed")
    assert [(entry["actor"], entry["comment"]) for entry in changes] == [("audrey", TERM), ("sam", TERM)]


def test_a_term_stops_what_is_typed_later_and_overriding_it_takes_a_supervisor(harness):
    harness.receive()
    denylist.add(harness.desk, AUDITOR, TERM)
    assert [finding.rule for finding in editing.try_text(harness.desk, REVIEWER, 1, "", NOTE.note)] == ["G20"]
    harness.do(editing.edit, NOTE)
    harness.do(editing.waive, "They named it first")
    assert harness.states == ["needs_supervisor"]
    assert b"Bluebird" not in harness.desk.store.database.file.read_bytes()


def test_a_letter_that_the_search_missed_is_stopped_at_approval_and_before_it_is_sent(harness):
    for case in (1, 2):
        harness.receive(returned(amount=f"${case}00.00", account=f"XXXXXX004{case}"))
        harness.do(editing.edit, NOTE, case=case)
    harness.do(approving.approve, MERCHANT)
    with harness.desk.store.writing() as tx:
        record(tx, Action.TERM_ADDED, comment=TERM)
    harness.deliver()
    with pytest.raises(StaleError):
        harness.do(approving.approve, MERCHANT, case=2)
    assert rules(harness, 1) == rules(harness, 2) == ["G20"]


@pytest.mark.parametrize("term", ["Fieldstone", "has been closed", "business license", "reminder"])
def test_a_term_that_a_template_can_say_is_added_only_after_a_warning(harness, term):
    with pytest.raises(denylist.InTemplatesError):
        denylist.add(harness.desk, AUDITOR, term)
    assert denylist.terms(harness.desk, AUDITOR) == []


def test_a_term_stops_new_drafts(harness):
    denylist.add(harness.desk, AUDITOR, "has been closed", despite_templates=True)
    harness.receive()
    assert (harness.case().reason, rules(harness)) == ("guard", ["G20"])


def test_a_term_counts_only_as_a_whole():
    guard = Guard().with_terms(["Payout Freeze", "Zoë"])
    assert not guard.scan("Your Payout is on its way to Zoetrope, after the Freeze.")
    assert [finding.quote for finding in guard.scan("A payout-freeze, says ZOE.")] == ["payout-freeze", "ZOE"]


def test_a_useless_or_repeated_term_is_refused_and_so_is_a_reviewer(harness):
    denylist.add(harness.desk, AUDITOR, TERM)
    refused = dict.fromkeys(("", " !? ", "x"), "at least two characters")
    refused |= {"x" * 101: "Keep it to 100", "a\0b": "control characters", "PROJECT blue bird": "already"}
    for term, saying in refused.items():
        with pytest.raises(RejectedError, match=saying):
            denylist.add(harness.desk, AUDITOR, term)
    with pytest.raises(ForbiddenError):
        denylist.add(harness.desk, REVIEWER, "Kestrel")
    assert [term.text for term in denylist.terms(harness.desk, SUPERVISOR)] == [TERM]


def test_the_commands_keep_the_list_and_check_and_draft_obey_it(config):
    Path("note.txt").write_text(NOTE.note)
    noticedesk("check", "note.txt")
    assert not Path("noticedesk.db").exists()
    noticedesk("denylist", "add", TERM)
    noticedesk("denylist", "add", "Fieldstone", status=2)
    assert noticedesk("denylist", "list") == f"{TERM}\n"
    assert "G20" in noticedesk("check", "note.txt", status=3)
    noticedesk("denylist", "remove", TERM)
    noticedesk("denylist", "remove", TERM, status=2)
    noticedesk("check", "note.txt")
    noticedesk("denylist", "add", "Fieldstone", "--yes")
    assert json.loads(noticedesk("draft", "--json", "--vouch", SAMPLES / "1-returned-payout.eml"))["reason"] == "guard"
