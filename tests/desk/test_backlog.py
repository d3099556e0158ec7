"""A backlog is stored and filed in batches, and one bad message in it costs the others nothing."""

from contextlib import suppress
from dataclasses import replace

import pytest
from builders import returned
from harness import unique

from noticedesk.core.pipeline import Pipeline
from noticedesk.demo.mail import MemoryInbox
from noticedesk.ports import UnreachableError
from noticedesk.services.incoming import drafting, filing, intake
from noticedesk.store.tables import StoredNotice


@pytest.fixture
def mail(harness, monkeypatch):
    """Six notices in the inbox, for $100.00 to $105.00. No batch ends for lack of time."""
    monkeypatch.setattr(drafting, "_BATCH_SECONDS", 600)
    monkeypatch.setattr(intake, "_BATCH_SECONDS", 600)
    inbox = MemoryInbox()
    inbox.messages += [unique(returned(amount=f"$10{n}.00", account=f"XXXXXX004{n}")) for n in range(6)]
    harness.desk = replace(harness.desk, mailboxes={"inbox": inbox})
    return inbox.messages


@pytest.mark.sqlite
@pytest.mark.postgresql
def test_a_batch_stores_a_message_once_and_keeps_what_came_before_the_server_failed(harness, mail, monkeypatch):
    def failing_at_the_end(inbox, after, fetch=MemoryInbox.fetch):
        yield from fetch(inbox, after)
        raise UnreachableError("The server hung up.")

    mail[3:3] = [mail[0], mail[3]]  # A copy of an earlier batch's message, and one of its own batch's.
    with monkeypatch.context() as patch, pytest.raises(UnreachableError):
        patch.setattr(MemoryInbox, "fetch", failing_at_the_end)
        harness.poll()
    assert (harness.draft(), harness.poll(), harness.verdict().fault) == (6, 0, None)
    assert [view.fields["amount"] for view in harness.views] == [f"10{n}.00" for n in range(6)]
    assert [entry["case"] for entry in harness.entries("received")] == [1, 2, 3, 4, 5, 6]


def test_a_message_that_keeps_stopping_the_process_is_found_and_given_up(harness, mail, monkeypatch):
    def draft(pipeline, raw, real=Pipeline.draft, **options):
        if raw == mail[3]:
            raise KeyboardInterrupt
        return real(pipeline, raw, **options)

    monkeypatch.setattr(Pipeline, "draft", draft)
    harness.poll()
    after_each_start = []
    for _ in range(7):
        with suppress(KeyboardInterrupt):
            harness.draft()
        after_each_start.append(harness.states.count("ready"))
    assert after_each_start == [0, 3, 3, 5, 5, 5, 5]
    assert "stopped noticedesk several times" in harness.case(4).explanation


def test_a_notice_that_cannot_be_filed_leaves_the_rest_of_its_batch_whole(harness, mail, monkeypatch):
    def file(tx, case, reading, real=filing._file):
        real(tx, case, reading)
        if case.id == 3 and not reading.result.refusal:
            raise ValueError("$102.00")

    monkeypatch.setattr(filing, "_file", file)
    harness.poll()
    harness.desk.meter.input_tokens = 70
    assert (harness.draft(), harness.verdict().fault) == (6, None)
    assert [state == "ready" for state in harness.states] == [True, True, False, True, True, True]
    assert harness.case(3).explanation.startswith("noticedesk failed to store this message's reading (ValueError)")
    with harness.desk.store.reading() as tx:
        assert (tx.one(StoredNotice, 1).input_tokens, tx.one(StoredNotice, 1).attempts) == (70, 0)
