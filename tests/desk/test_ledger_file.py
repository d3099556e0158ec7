"""A slip in the ledger's file is named, and never hides a row."""

import csv
import io
import random

import pytest
from demo_site import DESK

from noticedesk.core.candidates.names import same_name
from noticedesk.core.cases.people import Role
from noticedesk.core.ledger import index
from noticedesk.core.ledger.csv_rows import rows_in
from noticedesk.core.ledger.records import Ledger, Record
from noticedesk.core.ledger.rows import LedgerError, ledger_of
from noticedesk.demo.setup import DemoDeployment
from noticedesk.services.operations import ledger

HEADING = "merchant,email,notes,do_not_contact"


def text_of(changes, size=300):
    """`changes` are lines, by their number in the file."""
    lines = [HEADING, *(f"Shop {number},shop{number}@mail.example,,yes" for number in range(2, size + 2))]
    return "\n".join(changes.get(number, line) for number, line in enumerate(lines, 1))


def read(text):
    return ledger_of(rows_in([text])).ledger


@pytest.mark.parametrize(
    ("changes", "size"),
    [
        ({5: "\"Bob's Pipes,bob@mail.example,,no"}, 300),
        ({5: "\"Bob's Pipes,bob@mail.example,,no"}, 5000),  # Past the longest cell that Python reads.
        ({5: 'Bob,bob@mail.example,"call first,yes'}, 4),  # On the last line.
        ({5: '"Bob,bob@mail.example,,no', 9: '"Vale, Inc",vale@mail.example,,no'}, 300),
        ({5: 'Bob,bob@mail.example,",no', 6: 'Vale,vale@mail.example,",yes'}, 300),  # Ditto marks.
        ({5: 'Bob,bob@mail.example,,"no', 6: 'Pipes 6",vale@mail.example,,yes'}, 300),
        ({5: '"Bob,bob@mail.example,"call, or write",yes'}, 300),
        ({5: '"Bob,"bob@mail.example, vale@mail.example",,yes'}, 4),  # It has the right number of cells.
        ({5: '"Bob,",bob@mail.example",,yes'}, 4),
        ({5: 'call first",bob@mail.example,"or\nwrite"'}, 4),  # The end of a cell whose start was closed early.
        ({5: "Bob, Inc,bob@mail.example,,yes"}, 300),
    ],
)
def test_a_slip_that_would_hide_a_mark_is_named_by_its_line(changes, size):
    with pytest.raises(LedgerError, match=r"^line 5 has") as raised:
        read(text_of(changes, size))
    assert "Bob" not in str(raised.value)


@pytest.mark.parametrize(
    "line",
    [
        '6" Pipes,bob@mail.example,,yes',
        '"Best" Pipes,bob@mail.example,,yes',
        '"Bob ""The Pipe"", Inc",bob@mail.example,,yes,,',
        'Bob,bob@mail.example,"12 Main St,\nSuite 4, Springfield, IL, USA",yes',
        'Bob,"ann@mail.example,\nbob@mail.example",,yes',
    ],
)
def test_quotes_that_hide_nothing_are_read(line):
    found = read(text_of({5: line}))
    assert (found.size, found.with_address("bob@mail.example")[0].do_not_contact) == (300, True)


def test_with_any_one_quote_dropped_every_mark_is_read_or_the_file_is_refused():
    rows = [[f"Shop {number}, Inc", f"shop{number}@mail.example", "Ask,\nor call", "yes"] for number in range(4)]
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
        file = io.StringIO()
        csv.writer(file, quoting=quoting).writerows(rows)
        text = file.getvalue()
        for at in (at for at, character in enumerate(text) if character == '"'):
            try:
                found = read(f"{HEADING}\n{text[:at]}{text[at + 1 :]}")
            except LedgerError:
                continue
            assert all(record.do_not_contact for row in rows for record in found.named(row[0]) or [None]), at


def test_a_title_with_a_quote_and_a_heading_of_other_words_are_read():
    assert read('"Payments, 2026\nBusiness;E-mail\nBob;bob@mail.example\n').named("Bob")


def test_an_id_in_the_amounts_place_and_an_address_with_no_merchant_are_counted_as_unread():
    parsed = ledger_of(rows_in(["merchant,email,amount\nBob,,091000017611242\n,vale@mail.example,\n,,12.00\n"]))
    assert (parsed.unread, parsed.ledger.named("Bob")[0].amount) == ({"amount": 1, "merchant": 1}, "")


def test_lookups_are_exact_even_when_every_hash_is_the_same(monkeypatch):
    monkeypatch.setattr(index, "_HASH_MASK", 0)
    chance = random.Random(1)
    names = ["Harbor Roofing", "HARBOR ROOFIN", "Harbor Roofing & Siding LLC", "Harbor Roofers", "Harbor", "Vale"]
    records = [
        Record(chance.choice(names), emails=(f"{number % 7}@x.example",), reference=f"r{number}", amount=f"{number}.00")
        for number in range(60)
    ]
    found = Ledger(records)
    for name in names:
        assert sorted(found.named(name)) == sorted(record for record in records if same_name(record.merchant, name))
    assert found.with_address("3@x.example") == records[3::7]
    assert found.payments(["R5"], "", "", "") == [records[5]]


def test_a_sharp_shrinking_is_warned_of_across_a_restart_until_a_supervisor_accepts_it(site, tmp_path):
    path, client = tmp_path / "demo" / "ledger.csv", site.client("sam", Role.SUPERVISOR)
    for size in (300, 200):
        path.write_text(text_of({}, size))
        assert ledger.watch(site.desk) is None
    path.write_text(text_of({}, 4))
    restarted = DemoDeployment(tmp_path / "demo" / "noticedesk.toml")
    assert "shrunk from 200 rows to 4" in ledger.watch(restarted.desk("payments"))
    restarted.database.engine.dispose()
    assert "shrunk" in client.text(DESK)
    assert client.submit(f"{DESK}/records/size", rows="5").status_code == 409
    assert client.submit(f"{DESK}/records/size", rows="4").status_code == 303
    assert "shrunk" not in client.text(DESK)


def test_the_records_page_shows_ignored_columns_and_why_the_file_cannot_be_read(site, tmp_path):
    path, client = tmp_path / "demo" / "ledger.csv", site.client("rita", Role.REVIEWER)
    path.write_text("merchant,amount,<b>Never write</b>\nBob,1.250,yes\n")
    page = client.text(f"{DESK}/records")
    assert "<b>Never write</b> ⊘ Ignored" in page and "left out as unclear: 1" in page
    path.write_text(text_of({5: '"Bob,bob@mail.example,,no'}))
    assert "line 5 has a quote" in client.text(f"{DESK}/records")
