"""The audit: what its chain covers, when it is checked, and what its export says."""

import io
from datetime import date, datetime

import pytest
from builders import returned
from harness import ADMIN, AUDITOR, MERCHANT, REVIEWER, SUPERVISOR, tamper, unique
from openpyxl import load_workbook

from noticedesk.core.cases.people import Role
from noticedesk.services.access import ForbiddenError
from noticedesk.services.compliance import audit_checks, audit_export, spreadsheets
from noticedesk.services.compliance.audit_export import exporting
from noticedesk.services.incoming import intake
from noticedesk.services.operations import pausing, scheduler
from noticedesk.services.outgoing import alarms
from noticedesk.services.people import members
from noticedesk.services.periods import Period
from noticedesk.services.queries.events import ACTIONS
from noticedesk.services.review import actions, editing
from noticedesk.store import audit
from noticedesk.store.audit import Action
from noticedesk.store.tables import Case, Comment

ALWAYS = Period(date.min, date.max)
REASON = "It is their own job number"


def override_and_send(harness, note="This was for job 7731905."):
    harness.receive()
    harness.do(editing.edit, editing.Edit(note=note))
    harness.do(editing.waive, REASON, by=SUPERVISOR)
    harness.send()


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE audit SET actor = 'nobody' WHERE number = 3", "Entry 3 was edited."),
        ("UPDATE audit SET details = '{}' WHERE number = 2", "Entry 2 was edited."),
        ("UPDATE audit SET at = '2020-01-01 00:00:00' WHERE number = 1", "Entry 1 was edited."),
        ("UPDATE audit SET case_id = 7 WHERE number = 1", "Entry 1 was edited."),
        ("DELETE FROM audit WHERE number = 2", "Entry 2 was removed."),
        ("DELETE FROM comments", "The comment on entry 3 was removed."),
        ("DELETE FROM audit WHERE number = 3", "The audit was cut short: it ends at entry 2, and had 3."),
    ],
)
def test_verify_finds_an_edited_or_removed_entry(harness, statement, fault):
    harness.receive()
    harness.do(actions.close, "Told them by phone")
    tamper(harness.desk.store, statement)
    assert harness.verdict().fault == fault


def pause_and_undo(harness):
    """Pauses the desk, and gives the statements that leave no trace of it."""
    harness.receive()
    pausing.set_paused(harness.desk, SUPERVISOR, paused=True)
    head = "audit_length = 2, audit_head = (SELECT mac FROM audit WHERE number = 2)"
    return "DELETE FROM audit WHERE number = 3", f"UPDATE desks SET {head}, paused_at = NULL, paused_by = NULL"


@pytest.mark.sqlite
def test_a_cut_tail_shows_against_an_exported_head_even_after_the_chain_grew_back(harness):
    rewind = pause_and_undo(harness)
    head = harness.verdict().head
    tamper(harness.desk.store, *rewind)
    assert harness.verdict().fault is None
    assert "cut short" in harness.verdict(head).fault
    harness.receive(returned(amount="$5.00"))
    assert "not the one that the exported head names" in harness.verdict(head).fault


def test_the_export_says_who_sent_what_to_whom_and_stays_text(harness):
    harness.receive()
    harness.do(editing.edit, editing.Edit(note="This was for job 7731905."))
    harness.do(editing.waive, '=HYPERLINK("https://x.example","ok")', by=SUPERVISOR)
    harness.clock.advance(days=1)
    harness.send(to="+owner@birchvale.example")

    rows = harness.exported
    hit, edit, override, sent = rows()
    assert (hit["event"], hit["rule"], hit["person"], edit["event"]) == ("guard_hit", "G04", "rita", "edited")
    assert (override["person"], override["comment"][:11]) == ("sam", "'=HYPERLINK")
    assert "7731905" in override["what_they_did"] and "7731905" not in hit["what_they_did"]
    assert {(row["merchant_hint"], row["amount"]) for row in rows()} == {("Birch & Vale Plumbing", "1250.00")}
    assert (sent["time_utc"], sent["approved_by"]) == ("2026-11-14 17:00:21", "rita")
    assert (sent["template"], sent["recipient"]) == ("ach_return.payout", "'+owner@birchvale.example")
    assert [row["event"] for row in rows(date(2026, 11, 14), date(2026, 11, 14))] == ["sent"]
    assert len(rows(last=date(2026, 11, 13))) == 3
    assert (sent["return_code"], sent["received_utc"]) == ("R02", "2026-11-13 17:00:00")
    assert sent["sender"] == "returns@northgatepay.example"
    with pytest.raises(ForbiddenError), exporting(harness.desk, REVIEWER, ALWAYS):
        pass


def test_whatever_the_export_rests_on_is_covered_and_nothing_is_taken_from_an_altered_row(harness):
    """Each change comes on top of those before, and is named beside them."""
    override_and_send(harness)
    harness.receive(returned(amount="$5.00"))
    harness.do(actions.close, "Told them by phone", case=2)
    members.set_roles(harness.desk, ADMIN, "tess", [Role.REVIEWER])
    assert harness.verdict().faults == []
    swap = "UPDATE comments SET sealed_text = (SELECT sealed_text FROM comments WHERE entry > 5) WHERE entry = 5"
    changes = [
        ("UPDATE approvals SET approved_by = 'nobody'", "Approval 1 was edited.", "nobody"),
        ("DELETE FROM approvals", "Approval 1 was removed.", MERCHANT),
        (swap, "The comment on entry 5 was edited.", REASON),
        ("UPDATE versions SET made_by = 'nobody' WHERE number = 2", "Version 2 of case 1 was edited.", "1250.00"),
        ("UPDATE cases SET opened_at = '2020-01-01 00:00:00' WHERE id = 1", "Case 1 was edited.", "2020"),
        ("UPDATE cases SET sealed_evidence = NULL WHERE id = 2", "Case 2 was edited.", "Birch"),
        ("UPDATE notices SET vouched_by = 'nobody' WHERE id = 1", "Notice 1 was edited.", "nobody"),
        ("UPDATE memberships SET person = 'eve'", "The membership of eve was added outside noticedesk.", "nobody"),
        ("UPDATE audit SET actor = 'nobody' WHERE action = 'closed'", "Entry 11 was edited.", "nobody"),
    ]
    for statement, fault, untold in changes:
        tamper(harness.desk.store, statement)
        rows = harness.exported()
        assert fault in " ".join(row["what_they_did"] for row in rows if row["event"] == "audit_broken")
        assert rows[0]["event"] == "audit_broken"
        assert [row["head"] for row in rows if row["event"] == "sent"] == ["does not verify"]
        assert untold not in str([{**row, "head": ""} for row in rows])


def test_an_honest_change_does_not_vouch_for_an_altered_row(harness):
    harness.receive()
    tamper(harness.desk.store, "UPDATE cases SET released_by = 'sam'")
    harness.do(actions.close, "Told them by phone")
    assert harness.verdict().fault == "Case 1 was edited."


def test_a_row_cannot_be_removed_together_with_its_digest_nor_pass_for_an_older_releases(harness):
    harness.receive()
    harness.send()
    forget = "DELETE FROM row_digests", "UPDATE desks SET digests_length = 0, digests_head = ''"
    tamper(harness.desk.store, "DELETE FROM approvals", *forget)
    harness.desk.store.prepare()
    assert harness.verdict().fault == "The digests of the rows that entry 1 covers were removed."
    tamper(harness.desk.store, "UPDATE audit SET digests_head = NULL")
    harness.desk.store.prepare()
    assert harness.verdict().fault == "Entry 1 was edited."


@pytest.mark.sqlite
def test_a_row_is_covered_also_when_no_entry_follows_it_and_only_the_writer_may_change_one(harness):
    harness.receive()
    with harness.desk.store.writing() as tx:
        tx.add(Comment(entry=2), text="Late")
    with pytest.raises(RuntimeError, match="cases/1"), harness.desk.store.bookkeeping() as tx:
        tx.one(Case, 1).released_by = "sam"
    assert harness.verdict().fault is None
    tamper(harness.desk.store, "DELETE FROM comments")
    assert harness.verdict().fault == "The comment on entry 2 was removed."


@pytest.mark.sqlite
def test_a_long_audit_is_checked_on_a_schedule_and_a_cut_tail_is_an_alarm(harness, slack, monkeypatch):
    monkeypatch.setattr(audit_checks, "SHORT_AUDIT", 0)
    job = scheduler.jobs_of(harness.desk)["verify"].run
    rewind = pause_and_undo(harness)
    assert audit_checks.latest_check(harness.desk, AUDITOR) is None
    job(harness.desk)
    tamper(harness.desk.store, *rewind)
    job(harness.desk)
    assert audit_checks.latest_check(harness.desk, AUDITOR).faults == ()
    for _ in range(2):  # Nor does the second check take the shortened audit for the true one.
        harness.clock.advance(hours=6)
        job(harness.desk)
        assert "cut short" in audit_checks.latest_check(harness.desk, AUDITOR).faults[0]
    alarms.send_alarms(harness.desk)
    assert "The audit does not verify" in str(slack.posts)


@pytest.mark.sqlite
def test_every_kind_of_event_has_words_and_is_exported(harness):
    with harness.desk.store.writing("sam") as tx:
        for action in Action:
            audit.record(tx, action)
    everything, usual = harness.exported(with_routine=True), {row["event"] for row in harness.exported()}
    assert [(row["event"], row["what_they_did"]) for row in everything[:-1]] == [(a, ACTIONS[a]) for a in Action]
    assert usual >= {"roles_set", "invited", "paused", "resumed", "undone", "saw_denylist"} and "drafted" not in usual


@pytest.mark.sqlite
def test_one_override_is_one_row_however_many_findings_it_was_of(harness, monkeypatch):
    monkeypatch.setattr(audit_export, "_BATCH", 1)
    override_and_send(harness, "For job 7731905 and job 8841906. Call 212-555-0188.")
    (row,) = (row for row in harness.exported() if row["event"] == "override")
    assert len(harness.entries("override")) == 3 and len(row["rule"].split(", ")) == 2
    assert [row["what_they_did"].count(quote) for quote in ("7731905", "8841906", "555-0188")] == [1, 1, 1]


def test_a_vouch_by_import_names_its_case_also_as_the_first_release_stored_it(harness):
    intake.import_message(harness.desk, SUPERVISOR, unique(), "a.eml", "Priya Nair")
    with harness.desk.store.writing("sam") as tx:
        audit.record(tx, Action.VOUCHED, notice=1, vouched_by="Priya Nair")
    harness.clock.advance(seconds=1)
    harness.draft()
    assert [entry["case"] for entry in harness.entries("vouched")] == [1, None]
    assert [(row["case"], row["amount"]) for row in harness.exported()] == [("1", "1250.00")] * 2


@pytest.mark.sqlite
def test_in_the_xlsx_text_stays_text_and_times_and_amounts_can_be_reckoned_with(harness):
    typed = ["00123", "3/4", "=1+1", "#N/A", "1e5"]
    harness.receive()
    harness.send()
    for note in typed:
        harness.do(actions.add_recovery_note, note)
    with exporting(harness.desk, AUDITOR, ALWAYS) as export:
        export.write_xlsx(file := io.BytesIO())
    book = load_workbook(file)
    header, sent, *notes = book["Audit"].rows
    assert tuple(cell.value for cell in header) == audit_export.COLUMNS
    assert [(row[7].value, row[7].data_type) for row in notes] == [(note, "s") for note in typed]
    assert (sent[0].value, sent[4].value) == (datetime(2026, 11, 13, 17, 0, 21), 1250)
    assert book["About"]["A1"].value == "The audit verifies."


def test_an_xlsx_goes_on_in_another_sheet_and_takes_any_character(monkeypatch):
    monkeypatch.setattr(spreadsheets, "_ROWS_TO_A_SHEET", 2)
    spreadsheets.write_xlsx(file := io.BytesIO(), "T", ["a"], ({"a": text} for text in ("x", "y", "z\x07")), [])
    sheets = [[cell for (cell,) in sheet.values] for sheet in load_workbook(file)]
    assert sheets[:2] == [["a", "x", "y"], ["a", "z\ufffd"]]
