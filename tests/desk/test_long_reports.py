"""A long report holds nobody up, and hides no case."""

import threading
import time

import pytest
from builders import returned
from harness import MERCHANT, REVIEWER, unique

from noticedesk.services.incoming import filing, matching
from noticedesk.services.outgoing import delivery
from noticedesk.services.review import approving
from noticedesk.store import transaction, undo_requests
from noticedesk.store.database import DatabaseError


def report(rows, heading="Merchant,Type,Account,Amount,Return code"):
    return unique("These ACH payments were returned today.", csv="\n".join([heading, *rows]))


def subscriptions(count, start=1000):
    return report(f"Inkwell Yoga,Customer payment,XXXX{start + row},149.00,R01" for row in range(count))


@pytest.fixture
def opened(monkeypatch):
    """The cases that were unsealed in the search for related ones."""
    cases, real = [], matching.payment_of
    monkeypatch.setattr(matching, "payment_of", lambda tx, case: cases.append(case.id) or real(tx, case))
    return cases


def test_rows_that_share_a_merchant_and_an_amount_do_not_open_each_other(harness, opened):
    harness.receive(subscriptions(8))
    harness.receive(subscriptions(8, start=2000))
    assert (opened, harness.states) == ([], ["ready"] * 16)


def test_copies_are_linked_to_the_original_and_not_each_to_all(harness, opened):
    harness.receive(report(["Inkwell Yoga,Customer payment,XXXX1126,149.00,R01"] * 6))
    assert (opened, harness.states) == ([1] * 5, ["ready"] + ["needs_person"] * 5)


def test_an_id_on_every_notice_stops_counting_as_a_payments(harness, opened, monkeypatch):
    monkeypatch.setattr(matching, "_MOST_PER_REFERENCE", 1)
    for amount in ("$10.00", "$20.00"):
        harness.receive(returned("Reference: ref_8Kq2LmXw91Zc", amount=amount))
    assert opened == []


def test_complete_notices_that_only_share_a_word_do_not_open_each_other(harness, opened):
    for n, (trade, verb) in enumerate(
        (("Roofing", "was returned"), ("Plumbing", "came back"), ("Pools", "was returned"))
    ):
        harness.receive(f"The payout of $1{n}0.00 to Garcia {trade}, account ending in 442{n}, {verb} with code R02.")
    assert (opened, harness.states) == ([], ["ready"] * 3)


def test_a_message_holds_every_letter_that_it_may_be_about(harness):
    harness.receive(subscriptions(25))
    harness.receive("A word about Inkwell Yoga.")
    assert [view.case.hold for view in harness.views[:25]] == ["superseded"] * 25


def test_filing_that_is_cut_off_goes_on_from_there_and_no_letter_leaves_meanwhile(harness, smtp, monkeypatch):
    real = filing._file

    def file_until_stopped(tx, case, reading):
        if case.position == 3:
            raise KeyboardInterrupt
        real(tx, case, reading)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(transaction, "_TURN", 0)
        patch.setattr(transaction, "_SQLITE_RETRY", 0)
        patch.setattr(filing, "_file", file_until_stopped)
        harness.receive(subscriptions(4))
    harness.send()
    assert (harness.states, smtp.letters) == (["approved", "ready", "received", "received"], [])
    harness.draft()
    harness.deliver()
    assert (harness.states, harness.verdict().fault) == (["sent", "ready", "ready", "ready"], None)


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_a_letter_stays_while_its_undo_waits_for_the_lock(harness, smtp, monkeypatch):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    undo = threading.Thread(target=approving.undo, args=(harness.desk, REVIEWER, harness.seen()))
    real = delivery._checked_again

    def undo_comes_meanwhile(desk, *checks):
        undo.start()
        deadline = time.monotonic() + 20
        while not is_announced(desk.store) and time.monotonic() < deadline:
            time.sleep(0.01)
        return real(desk, *checks)

    def is_announced(store):
        with store.reading() as tx:
            return undo_requests.is_waiting(store, tx, 1)

    monkeypatch.setattr(delivery, "_checked_again", undo_comes_meanwhile)
    harness.deliver()
    undo.join()
    assert (harness.states, smtp.letters) == (["ready"], [])


def test_an_undo_that_gave_up_waiting_is_carried_out_and_only_once(harness, smtp, monkeypatch):
    def locked(*_):
        raise DatabaseError("The database is locked.")

    harness.receive()
    harness.do(approving.approve, MERCHANT)
    with monkeypatch.context() as patch, pytest.raises(DatabaseError):
        patch.setattr(transaction.Store, "writing", locked)
        harness.do(approving.undo)
    harness.deliver()
    assert (harness.states, [entry["actor"] for entry in harness.entries("undone")]) == (["ready"], ["rita"])
    harness.send()
    assert len(smtp.letters) == 1


def test_a_copy_that_comes_in_does_not_make_the_undo_stale(harness):
    harness.receive()
    harness.do(approving.approve, MERCHANT)
    seen = harness.seen()
    harness.receive()
    approving.undo(harness.desk, REVIEWER, seen)
    assert harness.states[0] == "ready"
